#include "advice/patch/initializers.h"

#include "advice/intent.h"

#include <ctype.h>

// Words that neither read nor change anything by themselves, even with arguments.
#define INERT_WORDS                                                                                \
    BUILT_IN_TYPE_WORDS " " TYPE_OPERATORS " true false nullptr const std static_cast const_cast " \
                        "reinterpret_cast new min max move forward numeric_limits"
#define ASSIGNMENTS "++ -- = += -= *= /= %= &= |= ^= <<= >>="

// What running an initialiser may do.
struct behaviour {
    bool calls;         // code that may read or change anything outside the object
    bool reads_outside; // a name that is no member, parameter or constant
    bool changes_names; // it assigns to or moves from something that it names
    bool uses_object;   // through `this` or a member function, so any member
};

// Where a statement's initialisers start, or 0. Those of an anonymous union lie inside its braces,
// and those after an annotation such as GUARDED_BY(lock) look like a function's body.
static uint32_t start_of_initializers(const struct source_file *file,
                                      const struct statement *statement, uint32_t name)
{
    uint32_t from = name ? name : statement->first + 2;

    if (statement->initializer)
        return statement->initializer + token_is(file, statement->initializer, "=");
    for (uint32_t at = from; at < statement->last; at++)
        if (token_is_any(file, at, "= {"))
            return at + 1;
    return 0;
}

void list_default_initializers(const struct class_body *body, struct initializer *initializers)
{
    for (size_t i = 0; i < body->members.count; i++) {
        const struct written_member *written = &body->members.items[i];
        const struct statement *statement = &body->statements.items[written->statement];
        uint32_t first = start_of_initializers(body->file, statement, written->name);

        // A macro may hide an initialiser, made of any of its arguments.
        first = statement->is_macro_made ? statement->first : first;
        initializers[i] = (struct initializer){body->file, first, first ? statement->last : 0, 0};
    }
}

size_t find_member_position(const struct class_body *body, struct span name)
{
    AUTO(free) char *word = xstrndup(name.start, name.length);

    for (size_t i = 0; i < body->members.count; i++)
        if (member_answers_to(body->shapes, body->members.items[i].member, word))
            return i;
    return SIZE_MAX;
}

static bool follows_this(const struct source_file *file, uint32_t at)
{
    return token_is(file, at - 1, "->") && token_is(file, at - 2, "this");
}

// Whether a word is looked up in the class, rather than in some other object.
static bool is_own_name(const struct source_file *file, uint32_t at)
{
    return token_is_word(file, at) &&
           (!token_is_any(file, at - 1, ". ->") || follows_this(file, at));
}

// The token that declares a word as a parameter, or 0. A parameter hides a member of the same name,
// as in `size(size)`.
static uint32_t find_parameter(const struct initializer *initializer, uint32_t word)
{
    const struct source_file *file = initializer->file;
    uint32_t close = token_at(file, initializer->parameters)->partner;

    if (!initializer->parameters || follows_this(file, word) || token_is(file, word - 1, "::"))
        return 0;
    for (uint32_t at = initializer->parameters + 1; at < close; at++)
        if (spans_equal(token_text(file, at), token_text(file, word)) &&
            token_is_any(file, at + 1, ", ) = ["))
            return at;
    return 0;
}

static size_t member_named_at(const struct class_body *body, const struct initializer *initializer,
                              uint32_t at)
{
    if (!is_own_name(initializer->file, at) || find_parameter(initializer, at))
        return SIZE_MAX;
    return find_member_position(body, token_text(initializer->file, at));
}

static bool is_member_function(const struct class_body *body, struct span name)
{
    VECTOR_EACH (statement, &body->statements)
        if (statement->kind == STATEMENT_FUNCTION && !statement->is_static &&
            spans_equal(token_text(body->file, statement->parameters - 1), name))
            return true;
    return false;
}

// size_t and its like.
static bool has_type_suffix(struct span word)
{
    return word.length > 2 && starts_with(span_end(word) - 2, "_t");
}

// By the usual conventions: LIMIT, kLimit and Color::Red.
static bool is_constant_or_type(const struct source_file *file, uint32_t at)
{
    struct span word = token_text(file, at);

    return isupper((unsigned char)word.start[word.start[0] == 'k']) ||
           token_is(file, at + 1, "::") || has_type_suffix(word);
}

static bool is_call(const struct source_file *file, uint32_t word)
{
    uint32_t next = token_is(file, word + 1, "<") ? token_after_angles(file, word + 1) : word + 1;

    return token_is_any(file, next, "( {") && !has_type_suffix(token_text(file, word));
}

static struct behaviour behaviour_of(const struct class_body *body,
                                     const struct initializer *initializer)
{
    const struct source_file *file = initializer->file;
    struct behaviour found = {0};

    for (uint32_t at = initializer->first; at < initializer->end; at++) {
        // What a pointer leads to lies outside.
        found.reads_outside |=
            (token_is(file, at, "->") && !follows_this(file, at + 1)) ||
            (token_is(file, at, "*") && token_at(file, at - 1)->kind == TOKEN_SYMBOL &&
             !token_is_any(file, at - 1, ") ] >"));
        found.changes_names |= token_is_any(file, at, ASSIGNMENTS " move forward");
        if (!token_is_word(file, at) || token_is_any(file, at, INERT_WORDS))
            continue;
        if (token_is(file, at, "this")) {
            found.uses_object |= !token_is(file, at + 1, "->");
        } else if (is_call(file, at)) {
            found.calls = true;
            found.uses_object |= is_own_name(file, at) && !find_parameter(initializer, at) &&
                                 is_member_function(body, token_text(file, at));
        } else if (is_own_name(file, at) && !find_parameter(initializer, at)) {
            found.reads_outside |= !is_constant_or_type(file, at) &&
                                   member_named_at(body, initializer, at) == SIZE_MAX;
        }
    }
    return found;
}

// Whether a word names something that nobody who is handed it can change.
static bool is_read_only(const struct class_body *body, const struct initializer *initializer,
                         uint32_t word)
{
    const struct source_file *file = initializer->file;
    size_t member = member_named_at(body, initializer, word);
    unsigned qualifiers = 0;

    if (member != SIZE_MAX)
        return !type_is_pointer(
                   type_bare_qualified(body->members.items[member].member->type, &qualifiers)) &&
               (qualifiers & QUALIFIER_CONST);

    uint32_t at = find_parameter(initializer, word);
    if (!at)
        return token_is_any(file, word, INERT_WORDS) || is_constant_or_type(file, word);
    while (at > initializer->parameters && !token_is_any(file, at, ", const *"))
        at--;
    return token_is(file, at, "const") && !token_is(file, at - 1, "*");
}

static bool share_a_variable(const struct class_body *body, const struct initializer *a,
                             const struct initializer *b)
{
    for (uint32_t i = a->first; i < a->end; i++)
        for (uint32_t k = b->first; k < b->end; k++)
            if (is_own_name(a->file, i) && is_own_name(b->file, k) &&
                spans_equal(token_text(a->file, i), token_text(b->file, k)) &&
                (!is_read_only(body, a, i) || token_is_any(a->file, i + 1, ASSIGNMENTS) ||
                 token_is_any(a->file, i - 1, "++ --")))
                return true;
    return false;
}

static bool mentions_member(const struct class_body *body, const struct initializer *initializer,
                            size_t position)
{
    for (uint32_t at = initializer->first; at < initializer->end; at++)
        if (member_named_at(body, initializer, at) == position)
            return true;
    return false;
}

// The constructor of a member's own class is a call that no initialiser shows. Those of the
// standard library are taken to keep to themselves.
static bool runs_own_constructor(struct advisor *advisor, const struct member *member)
{
    const struct shape *shape =
        shape_of_type(advisor->layouts->shapes, type_innermost(member->type));

    return shape && is_nontrivial(advisor, member->type) && !advisor->is_foreign(shape->record);
}

static bool body_runs_code(const struct class_body *body)
{
    AUTO(free) struct initializer *defaults = xcalloc(body->members.count, sizeof *defaults);

    list_default_initializers(body, defaults);
    ARRAY_EACH (initializer, defaults, body->members.count) {
        struct behaviour does = behaviour_of(body, initializer);

        if (does.calls || does.changes_names)
            return true;
    }
    return class_body_has_constructor(body);
}

// Default initialisers and constructor templates leave no sign in the debug info, so the order does
// not allow for them. The source of the member's class shows them.
static bool hides_constructor(const struct class_body *user, struct advisor *advisor,
                              const struct type *type)
{
    const struct shape *shape = shape_of_type(user->shapes, type_innermost(type));

    if (!shape || advisor->is_foreign(shape->record))
        return false;

    uint64_t key = advisor_key(FACT_HIDES_CONSTRUCTOR, shape, 0);
    bool *hides = map_get(&advisor->facts, key);
    if (hides)
        return *hides;
    hides = ARENA_NEW(&advisor->arena, bool);
    map_put(&advisor->facts, key, hides);

    const struct record *record = shape->record;
    SCOPED(class_body_free)
    struct class_body body = {
        .tree = user->tree, .record = record, .shapes = user->shapes, .arena = user->arena};
    *hides = !class_body_open(&body) && !class_body_read(&body) && body_runs_code(&body);
    ARRAY_EACH (base, record->bases, record->base_count)
        *hides = *hides || hides_constructor(user, advisor, base->type);
    ARRAY_EACH (member, record->members, record->member_count)
        *hides = *hides || hides_constructor(user, advisor, member->type);
    return *hides;
}

struct member_start {
    const struct initializer *initializer;
    struct behaviour does;
    bool runs_constructor;
};

static bool may_disturb(const struct class_body *body, const struct member_start *writer,
                        const struct member_start *reader)
{
    bool looks_outside = reader->does.calls || reader->does.reads_outside;

    if ((writer->does.calls || writer->runs_constructor) && looks_outside)
        return true;
    if (writer->does.changes_names && writer->does.reads_outside && reader->does.calls)
        return true;
    return (writer->does.calls || writer->does.changes_names) &&
           share_a_variable(body, writer->initializer, reader->initializer);
}

// `early` is now initialised before `late`, and would be after it.
static const char *check_pair(const struct class_body *body, const struct member_start *starts,
                              size_t early, size_t late)
{
    const struct member_start *first = &starts[early];
    const struct member_start *second = &starts[late];
    const char *verb = NULL;

    if (mentions_member(body, second->initializer, early))
        verb = "uses";
    else if (second->does.uses_object)
        verb = "can reach";
    if (verb)
        return arena_printf(body->arena,
                            "the initialiser of `%s` at %s:%u %s `%s`, which would move behind it",
                            class_body_label(body, late), second->initializer->file->path,
                            token_at(second->initializer->file, second->initializer->first)->line,
                            verb, class_body_label(body, early));
    if (!may_disturb(body, first, second) && !may_disturb(body, second, first))
        return NULL;
    return arena_printf(body->arena,
                        "the initialisers of `%s` and `%s` would trade places, and one may affect "
                        "the other",
                        class_body_label(body, early), class_body_label(body, late));
}

const char *check_initializers(const struct class_body *body, struct advisor *advisor,
                               const struct initializer *initializers)
{
    const struct written_member *members = body->members.items;
    AUTO(free) struct member_start *starts = xcalloc(body->members.count, sizeof *starts);
    const char *obstacle = NULL;

    for (size_t i = 0; i < body->members.count; i++) {
        const struct type *type = members[i].member->type;

        starts[i] = (struct member_start){&initializers[i], behaviour_of(body, &initializers[i]),
                                          runs_own_constructor(advisor, members[i].member)};
        starts[i].does.calls |=
            !is_nontrivial(advisor, type) && hides_constructor(body, advisor, type);
    }
    for (size_t late = 0; late < body->members.count; late++)
        for (size_t early = 0; !obstacle && early < late; early++)
            if (members[early].new_position > members[late].new_position)
                obstacle = check_pair(body, starts, early, late);
    return obstacle;
}
