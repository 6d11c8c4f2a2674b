#include "advice/local_names.h"

#include "model/name_match.h"
#include "model/spelling.h"

#include <ctype.h>

// Where the qualified name that ends `text` starts; no earlier than `limit`.
static size_t start_of_last_name(const struct text *text, size_t limit)
{
    size_t at = text->length;

    for (unsigned depth = 0; at > limit; at--) {
        char character = text->data[at - 1];

        if (character == '>' || character == ')')
            depth++;
        else if (depth && (character == '<' || character == '('))
            depth--;
        else if (!depth && character != ':' && character != '~' && !is_name_character(character))
            break;
    }
    return at;
}

void text_add_spellable_name(struct text *text, const struct store *store, const char *name)
{
    SCOPED(text_free) struct text readable = {0};
    size_t start = text->length;

    text_add_readable(&readable, store, name);
    for (const char *at = text_string(&readable), *rest; *at;) {
        if ((rest = after_prefix(at, ANONYMOUS_NAMESPACE "::"))) {
            at = rest;
        } else if ((rest = after_prefix(at, "()::"))) {
            text_truncate(text, start_of_last_name(text, start));
            at = rest;
        } else {
            text_add_char(text, *at++);
        }
    }
}

// Copies `name`, with `replacement` for each `scope` that starts a qualified name in it.
static void replace_scope(struct text *text, const char *name, const char *scope,
                          const char *replacement)
{
    for (const char *at = name, *rest; *at;) {
        bool starts_name = at == name || (!is_name_character(at[-1]) && at[-1] != ':');

        if (starts_name && (rest = after_prefix(at, scope)) && starts_with(rest, "::") &&
            rest[2] != '*') {
            text_add(text, replacement);
            at = rest + 2;
        } else {
            text_add_char(text, *at++);
        }
    }
}

// Namespaces stay, since a shorter name might mean something else inside the class.
static void add_cxx_name(struct text *text, const struct store *store, const struct record *record,
                         const char *name)
{
    SCOPED(text_free) struct text spellable = {0};
    SCOPED(text_free) struct text scope = {0};

    if (!strpbrk(name, ":<")) {
        text_add(text, name);
        return;
    }
    text_add_spellable_name(&spellable, store, name);
    text_add_spellable_name(&scope, store, record->name);
    replace_scope(text, text_string(&spellable), text_string(&scope), "");
}

static void add_rust_name(struct text *text, const struct record *record, const char *name)
{
    AUTO(free) char *crate = xstrndup(record->name, strcspn(record->name, ":"));

    replace_scope(text, name, crate, "crate::");
}

// "net/http.Header": an import path, a dot and a name. Go escapes dots in the path's last part.
static struct span go_word_at(const char *at)
{
    const char *end = at;

    while (is_name_character(*end) || (end > at && *end && strchr("./%-~", *end) && end[1] != '.'))
        end++;
    return span_between(at, end);
}

static struct span last_path_part(struct span path)
{
    const char *start = span_end(path);

    while (start > path.start && start[-1] != '/')
        start--;
    return span_between(start, span_end(path));
}

// The import path of a word, or an empty span if it has none.
static struct span go_package_of(struct span word)
{
    struct span last = last_path_part(word);
    const char *dot = memchr(last.start, '.', last.length);

    return span_between(word.start, dot ? dot : word.start);
}

// By custom a package is named after the last part of its path that is no major version:
// "math/rand/v2" is rand, and "gopkg.in/yaml%2ev3" is yaml.
static void add_go_package_name(struct text *text, struct span path)
{
    struct span last = last_path_part(path);

    if (last.start > path.start && last.start[0] == 'v' && isdigit((unsigned char)last.start[1]))
        last = last_path_part(span_between(path.start, last.start - 1));
    if (span_starts_with(last, "go-"))
        last = span_between(last.start + strlen("go-"), span_end(last));
    for (size_t i = 0; i < last.length && is_name_character(last.start[i]); i++)
        text_add_char(text, last.start[i]);
}

static void add_go_word(struct text *text, struct span word, struct span own_package)
{
    struct span package = go_package_of(word);
    const char *name = package.length ? span_end(package) + 1 : word.start;
    // A type that is declared in a function has a middle dot and a number after its name.
    const char *number = memmem(name, (size_t)(span_end(word) - name), "\xc2\xb7", 2);

    if (package.length && !spans_equal(package, own_package)) {
        add_go_package_name(text, package);
        text_add_char(text, '.');
    }
    text_add_span(text, name, (size_t)((number ? number : span_end(word)) - name));
}

static void add_go_name(struct text *text, const struct record *record, const char *name)
{
    struct span own_package = go_package_of(go_word_at(record->name));
    bool is_in_tag = false; // a quoted field tag, in a struct that has no name

    while (*name) {
        struct span word = go_word_at(name);

        if (word.length && !is_in_tag) {
            add_go_word(text, word, own_package);
            name = span_end(word);
            continue;
        }
        is_in_tag ^= *name == '"';
        if (*name == '\\' && name[1])
            text_add_char(text, *name++);
        text_add_char(text, *name++);
    }
}

void text_add_local_name(struct text *text, const struct store *store, const struct record *record,
                         const char *name)
{
    if (record->toolchain->language == LANGUAGE_GO)
        add_go_name(text, record, name);
    else if (record->toolchain->language == LANGUAGE_RUST)
        add_rust_name(text, record, name);
    else
        add_cxx_name(text, store, record, name);
}
