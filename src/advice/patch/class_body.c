#include "advice/patch/class_body.h"

#include "advice/declaration.h"
#include "model/spelling.h"

void class_body_free(struct class_body *body)
{
    VECTOR_FREE(&body->statements);
    VECTOR_FREE(&body->members);
}

const char *class_body_label(const struct class_body *body, size_t position)
{
    struct declaration_scope scope = {body->shapes, NULL, body->record};

    return member_label(&scope, body->members.items[position].member, body->arena);
}

// The build may have run in another copy of the tree, so the path below its directory is tried too.
const char *class_body_open(struct class_body *body)
{
    const struct record *record = body->record;

    if (!is_c_family(record->toolchain))
        return "only C and C++ sources are patched";
    if (!record->path || !record->line ||
        (record->member_count &&
         !first_named_member(body->shapes, &record->members[record->member_count - 1])->line))
        return "the debug info does not say where its members are declared";

    const char *fault = source_tree_open(body->tree, record->path, &body->file);
    if (fault && (!record->file || source_tree_open(body->tree, record->file, &body->file)))
        return arena_printf(body->arena, "%s %s", record->path, fault);
    return NULL;
}

// Whether the tokens before a `{` are the head of this record: `struct NAME : bases`.
static bool is_head_of(const struct source_file *file, uint32_t open, const struct record *record)
{
    bool has_name = record->naming != NAMED_BY_TAG;

    for (uint32_t at = open - 1; at > 0 && !token_is_any(file, at, "; { }"); at--) {
        has_name |= spans_equal(token_text(file, at), class_stem(record->name));
        if (has_name && token_is_any(file, at, "struct class union"))
            return true;
    }
    return false;
}

// Compilers give the line of the keyword, the name or the brace.
static uint32_t find_opening(const struct source_file *file, const struct record *record)
{
    uint32_t at = first_token_from_line(file, record->line);

    if (token_at(file, at)->line != record->line)
        return 0;
    for (; token_at(file, at)->kind != TOKEN_EDGE; at++) {
        if (token_is(file, at, "{") && token_at(file, at)->partner && is_head_of(file, at, record))
            return at;
        if (token_is_any(file, at, "; { }") && token_at(file, at + 1)->line > record->line)
            break;
    }
    return 0;
}

// Whether a word is being declared, as in `int name[2]` or `int (*name)(void)`, and not used, as in
// `FIELD(int, name)`.
static bool is_declarator(const struct class_body *body, uint32_t at)
{
    const struct source_file *file = body->file;
    uint32_t parent = token_at(file, at)->parent;
    uint32_t before = at - 1;

    if (token_is_any(file, before, ". -> :: = struct class union enum") ||
        token_is_any(file, at + 1, "( :: < * &") ||
        spans_equal(token_text(file, at), token_text(file, at + 1)))
        return false;
    if (parent == body->open)
        return true;
    while (token_is_any(file, before, "const volatile restrict __restrict __restrict__"))
        before--;
    while (token_is(file, parent, "("))
        parent = token_at(file, parent)->parent;
    return parent == body->open && token_is_any(file, before, "* & ^");
}

// Sets `written->name`, and returns whether the statement spells the member out. An anonymous
// struct or union is found by the first name inside it.
static bool declares(const struct class_body *body, const struct statement *statement,
                     struct written_member *written)
{
    const struct source_file *file = body->file;
    const struct member *named = first_named_member(body->shapes, written->member);
    bool is_anonymous = named != written->member;
    uint32_t keyword = statement->first + token_is(file, statement->first, "__extension__");

    if (!named->name || (is_anonymous && !token_is_any(file, keyword, "struct union class")) ||
        (!is_anonymous && (statement->kind == STATEMENT_NO_DATA &&
                           !token_is_any(file, keyword, "struct union class enum"))))
        return false;
    for (uint32_t at = MAX(statement->first, first_token_from_line(file, named->line));
         at <= statement->last && token_at(file, at)->line == named->line; at++)
        if (token_is(file, at, named->name) && (is_anonymous || is_declarator(body, at))) {
            written->name = is_anonymous ? 0 : at;
            return true;
        }
    return false;
}

// `HEADER;`, or anything with arguments.
static bool may_be_macro(const struct statement *statement)
{
    return statement->kind == STATEMENT_MACRO || statement->parameters ||
           (statement->kind == STATEMENT_DATA && statement->last == statement->first + 1);
}

// Looks from statement `from` on. Returns false if nothing on the member's line can declare it.
static bool find_member(struct class_body *body, uint32_t from, struct written_member *written)
{
    uint32_t line = first_named_member(body->shapes, written->member)->line;
    struct statement *found = NULL;
    bool is_written_out = false;

    for (uint32_t i = from; !is_written_out && i < body->statements.count; i++) {
        struct statement *statement = &body->statements.items[i];

        if (token_at(body->file, statement->first)->line > line)
            break;
        if (token_at(body->file, statement->last)->line < line)
            continue;
        is_written_out = declares(body, statement, written);
        if (is_written_out || (!found && may_be_macro(statement)))
            found = statement;
    }
    if (!found)
        return false;
    written->statement = (uint32_t)(found - body->statements.items);
    found->member_count++;
    found->is_macro_made |= !is_written_out;
    found->kind = is_written_out ? STATEMENT_DATA : found->kind;
    return true;
}

static bool differs_from_literal(const struct source_file *file, uint32_t at, uint64_t value)
{
    char *end;
    uint64_t written = strtoull(token_text(file, at).start, &end, 0);

    return token_at(file, at)->kind == TOKEN_NUMBER && token_is_any(file, at + 1, "] ; =") &&
           end == span_end(token_text(file, at)) && written != value;
}

static bool mentions_type(const struct source_file *file, uint32_t first, uint32_t end,
                          const struct type *type)
{
    for (; type; type = type->target)
        for (uint32_t at = first; type->name && at < end; at++)
            if (spans_equal(token_text(file, at), class_stem(type->name)))
                return true;
    return false;
}

static bool is_macro_of_file(const struct source_file *file, uint32_t word)
{
    struct span macro;

    for (uint32_t at = 1; at < word; at++)
        if (token_at(file, at)->kind == TOKEN_DIRECTIVE &&
            span_is(directive_name(file, at, &macro), "define") &&
            spans_equal(macro, token_text(file, word)))
            return true;
    return false;
}

// Compares the words before a member's name with its type.
static bool specifiers_agree(const struct class_body *body, uint32_t first, uint32_t name,
                             const struct type *type)
{
    const struct source_file *file = body->file;
    const struct type *bare = type_bare(type);
    SCOPED(text_free) struct text words = {0};
    SCOPED(text_free) struct text canonical = {0};

    for (uint32_t at = first; at < name; at = token_after(file, at)) {
        struct span word = token_text(file, at);

        if (token_is_any(file, at, BUILT_IN_TYPE_WORDS))
            text_printf(&words, "%.*s ", (int)word.length, word.start);
        // A macro or a template's parameter may stand for any type.
        else if (!token_is_any(file, at, ATTRIBUTE_WORDS " ( [ const volatile mutable"))
            return !body->may_be_edited || strchr(body->record->name, '<') || nameless_core(type) ||
                   mentions_type(file, first, name, type) || is_macro_of_file(file, at);
    }
    text_add_canonical(&canonical, text_string(&words));
    return !body->may_be_edited ||
           (bare->kind == TYPE_SCALAR && bare->scalar == SCALAR_BOOLEAN
                ? strcasestr(text_string(&words), "bool") != NULL
                : strings_equal(bare->name, text_string(&canonical)) ||
                      mentions_type(file, first, name, type->kind == TYPE_TYPEDEF ? type : NULL));
}

static bool declaration_agrees(const struct class_body *body, const struct written_member *written)
{
    const struct source_file *file = body->file;
    const struct statement *statement = &body->statements.items[written->statement];
    const struct type *type = written->member->type;
    uint32_t at = written->name + 1;
    uint32_t before = written->name - 1;

    for (; token_is(file, at, "[") && !token_is(file, at + 1, "["); at = token_after(file, at)) {
        type = type_bare(type);
        if (type->kind != TYPE_ARRAY ||
            differs_from_literal(file, at + 1, type->count == UNKNOWN ? 0 : type->count))
            return false;
        type = type->target;
    }
    if (token_is(file, at, ":") ? !written->member->bit_size ||
                                      differs_from_literal(file, at + 1, written->member->bit_size)
                                : written->member->bit_size && token_is(file, at, ";"))
        return false;
    while (token_is_any(file, before, "const volatile restrict __restrict __restrict__"))
        before--;
    if (token_is_any(file, before, "* & &&"))
        return type_is_pointer(type_innermost(type)) ||
               type_innermost(type)->kind == TYPE_MEMBER_POINTER;
    return statement->member_count > 1 ||
           ((type->kind != TYPE_ARRAY || strchr(body->record->name, '<') || !body->may_be_edited) &&
            specifiers_agree(body, statement->first, written->name, type));
}

static const char *has_changed(const struct class_body *body, const char *sign, const char *name,
                               uint32_t line)
{
    return arena_printf(body->arena,
                        "%s has changed since the build, or a macro writes the type: "
                        "`%s` %s line %u",
                        body->file->path, name, sign, line);
}

// Under an #if, a statement that the debug info lacks was simply not compiled.
static const char *find_extra_member(const struct class_body *body)
{
    const struct source_file *file = body->file;

    VECTOR_EACH (statement, &body->statements) {
        uint32_t line = token_at(file, statement->first)->line;

        if (statement->kind != STATEMENT_DATA || statement->is_conditional ||
            statement->member_count > statement->comma_count || may_be_macro(statement))
            continue;
        if (token_is(file, statement->last - 2, ":"))
            return arena_printf(body->arena,
                                "line %u has a bit-field that the debug info does not show", line);
        return arena_printf(body->arena,
                            "%s has changed since the build: line %u declares a new member",
                            file->path, line);
    }
    return NULL;
}

const char *class_body_read(struct class_body *body)
{
    const struct record *record = body->record;

    body->open = find_opening(body->file, record);
    if (!body->open)
        return has_changed(body, "is not defined at", record->name, record->line);
    split_statements(body->file, body->open, record, &body->statements);
    ARRAY_EACH (member, record->members, record->member_count) {
        uint32_t from = body->members.count ? VECTOR_LAST(&body->members)->statement : 0;

        if (member->is_vfptr)
            continue;
        VECTOR_PUSH(&body->members, (struct written_member){.member = member});
        if (!find_member(body, from, VECTOR_LAST(&body->members)))
            return has_changed(body, "is not declared at",
                               class_body_label(body, body->members.count - 1),
                               first_named_member(body->shapes, member)->line);
    }
    VECTOR_EACH (written, &body->members)
        if (written->name && !declaration_agrees(body, written))
            return has_changed(body, "has another type at", written->member->name,
                               written->member->line);
    return find_extra_member(body);
}

bool is_constructor(const struct class_body *body, const struct statement *statement)
{
    return statement->kind == STATEMENT_FUNCTION &&
           spans_equal(token_text(body->file, statement->parameters - 1),
                       class_stem(body->record->name)) &&
           !token_is_any(body->file, statement->parameters - 2, "~ operator");
}

bool class_body_has_constructor(const struct class_body *body)
{
    VECTOR_EACH (statement, &body->statements)
        if (is_constructor(body, statement) && !statement->initializer)
            return true;
    return false;
}
