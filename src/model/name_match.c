#include "model/name_match.h"

#include "base/hash.h"
#include "base/vector.h"

enum {
    MAX_NESTING_DEPTH = 64,
};

static const char *const standard_aliases[][2] = {
    {"string", "std::basic_string<char>"},
    {"wstring", "std::basic_string<wchar_t>"},
    {"u8string", "std::basic_string<char8_t>"},
    {"u16string", "std::basic_string<char16_t>"},
    {"u32string", "std::basic_string<char32_t>"},
    {"string_view", "std::basic_string_view<char>"},
    {"wstring_view", "std::basic_string_view<wchar_t>"},
    {"ios", "std::basic_ios<char>"},
    {"istream", "std::basic_istream<char>"},
    {"ostream", "std::basic_ostream<char>"},
    {"iostream", "std::basic_iostream<char>"},
    {"streambuf", "std::basic_streambuf<char>"},
    {"filebuf", "std::basic_filebuf<char>"},
    {"fstream", "std::basic_fstream<char>"},
    {"ifstream", "std::basic_ifstream<char>"},
    {"ofstream", "std::basic_ofstream<char>"},
    {"stringbuf", "std::basic_stringbuf<char>"},
    {"stringstream", "std::basic_stringstream<char>"},
    {"istringstream", "std::basic_istringstream<char>"},
    {"ostringstream", "std::basic_ostringstream<char>"},
    {"regex", "std::basic_regex<char>"},
};

const char *standard_alias_meaning(struct span name)
{
    if (span_starts_with(name, "std::"))
        name = span_between(name.start + strlen("std::"), span_end(name));
    for (size_t i = 0; i < ARRAY_LENGTH(standard_aliases); i++)
        if (span_is(name, standard_aliases[i][0]))
            return standard_aliases[i][1];
    return NULL;
}

static bool span_is_one_of(struct span span, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_is(span, words[i]))
            return true;
    return false;
}

// Debug info does not always mark the standard libraries' own.
static bool is_inline_namespace(const struct store *store, struct span part)
{
    static const char *const standard[] = {"__cxx11", "__1", "__ndk1", "_V2"};

    return span_is_one_of(part, standard, ARRAY_LENGTH(standard)) ||
           shared_map_get(&store->inline_namespaces, hash_span(part.start, part.length));
}

// Compilers do not always mark defaults, so the standard containers' are also known by sight.
static bool is_standard_default(struct span instance, struct span argument)
{
    static const char *const policies[] = {"allocator", "char_traits",    "less",        "hash",
                                           "equal_to",  "default_delete", "regex_traits"};
    static const char *const without_defaults[] = {"tuple", "pair", "variant"};

    if (!span_starts_with(instance, "std::") || !span_starts_with(argument, "std::"))
        return false;

    struct span policy = name_last_part(argument, NULL);
    return span_is_one_of(part_stem(policy), policies, ARRAY_LENGTH(policies)) &&
           !span_is(part_arguments(policy), "void") &&
           !span_is_one_of(part_stem(name_last_part(instance, NULL)), without_defaults,
                           ARRAY_LENGTH(without_defaults));
}

// How many of an instance's arguments the source must give.
static size_t required_arguments(const struct store *store, struct span instance,
                                 struct span arguments)
{
    size_t required = 0;
    size_t count = 0;

    for (struct span argument; name_next_argument(&arguments, &argument);) {
        count++;
        if (count == 1 || !is_standard_default(instance, argument))
            required = count;
    }
    return MIN(store_required_arguments(store, instance, count), required);
}

// The qualified name that starts at `at`, which may be empty.
static struct span leading_name(const char *at, const char *end)
{
    const char *start = at;

    while (at < end) {
        struct span rest = span_between(at, end);

        if (!is_name_character(*at) && *at != ':' && *at != '<' &&
            !span_starts_with(rest, "(anonymous ") && !span_starts_with(rest, "()::"))
            break;
        at = name_step(at, end);
    }
    return span_between(start, at);
}

struct matcher {
    const struct name_context *context;
    unsigned depth;
    bool is_loose;
};

static bool match_name(struct matcher *matcher, struct span pattern, struct span name,
                       bool *is_whole);
static bool match_argument(struct matcher *matcher, struct span pattern, struct span argument);

static bool match_through_typedef(struct matcher *matcher, struct span word, struct span pattern,
                                  struct span argument)
{
    const struct name_context *context = matcher->context;
    const char *meaning = standard_alias_meaning(word);
    SCOPED(text_free) struct text expanded = {0};

    if (!meaning && context->expand_typedef)
        meaning = context->expand_typedef(context->data, word);
    if (!meaning || span_is(word, meaning))
        return false;
    text_add(&expanded, meaning);
    text_add_span(&expanded, span_end(word), (size_t)(span_end(pattern) - span_end(word)));
    return match_argument(matcher, span_of(text_string(&expanded)), argument);
}

// Walks both in step: names are matched as names, and all between them must be equal.
static bool match_sequence(struct matcher *matcher, struct span pattern, struct span argument)
{
    while (pattern.length && argument.length) {
        struct span word = leading_name(pattern.start, span_end(pattern));
        struct span actual = leading_name(argument.start, span_end(argument));
        bool is_whole = true;

        if (word.length == 0) {
            if (*pattern.start != *argument.start)
                return false;
            word.length = actual.length = 1;
        } else if (!match_name(matcher, word, actual, &is_whole)) {
            return match_through_typedef(matcher, word, pattern, argument);
        }
        matcher->is_loose |= !is_whole;
        pattern = span_between(span_end(word), span_end(pattern));
        argument = span_between(span_end(actual), span_end(argument));
    }
    return pattern.length == argument.length;
}

static bool match_argument(struct matcher *matcher, struct span pattern, struct span argument)
{
    if (spans_equal(pattern, argument))
        return true;
    if (matcher->depth >= MAX_NESTING_DEPTH)
        return false;
    matcher->depth++;
    bool matches = match_sequence(matcher, pattern, argument);
    matcher->depth--;
    return matches;
}

// `instance` is the name up to the end of `part`.
static bool match_part(struct matcher *matcher, struct span pattern, struct span part,
                       struct span instance)
{
    struct span wanted = part_arguments(pattern);
    struct span actual = part_arguments(part);
    size_t given = 0;

    if (!spans_equal(part_stem(pattern), part_stem(part)))
        return false;
    if (!wanted.start || !actual.start)
        return !wanted.start;
    for (struct span one, other; name_next_argument(&wanted, &one); given++)
        if (!name_next_argument(&actual, &other) || !match_argument(matcher, one, other))
            return false;
    return actual.length == 0 ||
           given >= required_arguments(matcher->context->store, instance, part_arguments(part));
}

static bool is_transparent(const struct matcher *matcher, struct span part)
{
    return is_inline_namespace(matcher->context->store, part) ||
           span_is(part, "(anonymous namespace)");
}

// Matches from the last part backwards. `is_whole` tells whether no scope was left over.
static bool match_name(struct matcher *matcher, struct span pattern, struct span name,
                       bool *is_whole)
{
    for (bool is_last = true; pattern.length; is_last = false) {
        struct span wanted = name_last_part(pattern, &pattern);

        for (;;) {
            struct span instance = name;
            if (name.length == 0)
                return false;

            struct span part = name_last_part(instance, &name);
            if (match_part(matcher, wanted, part, instance))
                break;
            if (is_last || !is_transparent(matcher, part))
                return false;
        }
    }
    *is_whole = true;
    for (struct span part; name_next_part(&name, &part);)
        *is_whole = *is_whole && is_transparent(matcher, part);
    return true;
}

// Go joins a package's path with slashes, and the package to its type with a dot.
static bool match_go_name(const char *pattern, const char *name)
{
    size_t length = strlen(pattern);
    const char *stem_end = name + strcspn(name, "[");
    const char *end = strchr(pattern, '[') ? name + strlen(name) : stem_end;
    const char *start = (size_t)(end - name) >= length ? end - length : NULL;

    return start && length && starts_with(start, pattern) &&
           (start == name || (start <= stem_end && (start[-1] == '.' || start[-1] == '/')));
}

enum match_quality name_match(const struct name_context *context, const char *pattern,
                              const char *name)
{
    struct matcher matcher = {.context = context};
    const char *from_root = after_prefix(pattern, "::");
    bool is_whole = false;

    if (match_name(&matcher, span_of(from_root ? from_root : pattern), span_of(name), &is_whole) &&
        (is_whole || !from_root))
        return matcher.is_loose ? MATCH_LOOSE : MATCH_EXACT;
    return !strstr(name, "::") && match_go_name(pattern, name) ? MATCH_EXACT : MATCH_NONE;
}

static void add_readable_sequence(struct text *text, const struct store *store, struct span rest,
                                  unsigned depth);

static void use_standard_alias(struct text *text, size_t start)
{
    for (size_t i = 0; i < ARRAY_LENGTH(standard_aliases); i++)
        if (strings_equal(text_string(text) + start, standard_aliases[i][1])) {
            text_truncate(text, start + strlen("std::"));
            text_add(text, standard_aliases[i][0]);
        }
}

static void add_readable_name(struct text *text, const struct store *store, struct span name,
                              unsigned depth)
{
    size_t start = text->length;
    struct span rest = name;

    for (struct span part; name_next_part(&rest, &part);) {
        struct span arguments = part_arguments(part);
        if (rest.length && is_inline_namespace(store, part))
            continue;

        text_add_span(text, part.start, part_stem(part).length);
        if (arguments.start) {
            struct span argument;
            size_t required =
                required_arguments(store, span_between(name.start, span_end(part)), arguments);

            text_add(text, "<");
            for (size_t i = 0; i < required && name_next_argument(&arguments, &argument); i++) {
                text_add(text, i ? ", " : "");
                add_readable_sequence(text, store, argument, depth + 1);
            }
            text_add(text, ">");
            use_standard_alias(text, start);
        }
        text_add(text, span_end(part) < span_end(name) ? "::" : "");
    }
}

static void add_readable_sequence(struct text *text, const struct store *store, struct span rest,
                                  unsigned depth)
{
    while (rest.length) {
        struct span name = leading_name(rest.start, span_end(rest));

        if (name.length && depth < MAX_NESTING_DEPTH) {
            add_readable_name(text, store, name, depth);
        } else {
            name.length = MAX(name.length, 1);
            text_add_span(text, name.start, name.length);
        }
        rest = span_between(span_end(name), span_end(rest));
    }
}

void text_add_readable(struct text *text, const struct store *store, const char *spelling)
{
    add_readable_sequence(text, store, span_of(spelling), 0);
}
