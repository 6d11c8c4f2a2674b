#include "advice/patch/constructors.h"

#include "advice/patch/initializer_list.h"
#include "advice/patch/initializers.h"

typedef VECTOR(struct span) scope_list;

// The constructors that the body only declares, less the definitions that have been found.
struct missing {
    int copies, others;
};

// `Name(const Name &)`. Before C++11, one that is private and never defined forbids copying.
static bool is_copy_constructor(const struct source_file *file, uint32_t parameters)
{
    uint32_t at = parameters + 1 + token_is(file, parameters + 1, "const");

    return spans_equal(token_text(file, at), token_text(file, parameters - 1)) &&
           token_is_any(file, at + 1, "& const") && token_at(file, parameters)->partner <= at + 4;
}

// The scopes that a definition is written in, innermost first. For
// `namespace a { B::C::C() {} }` they are C, B and a.
static void list_written_scopes(const struct source_file *file, uint32_t name, scope_list *scopes)
{
    for (uint32_t at = name; token_is(file, at - 1, "::");) {
        at -= 2;
        for (unsigned depth = 0; at > 1 && (depth || token_is(file, at, ">")); at--)
            depth += token_is(file, at, ">") - token_is(file, at, "<");
        if (!token_is_word(file, at))
            break;
        VECTOR_PUSH(scopes, token_text(file, at));
    }
    for (uint32_t open = token_at(file, name)->parent; open; open = token_at(file, open)->parent)
        for (uint32_t at = open - 1; at > 1 && token_is_any(file, at - 1, ":: namespace"); at -= 2)
            VECTOR_PUSH(scopes, token_text(file, at));
}

// The written scopes must all be the record's, in order. It may have more, since `using namespace`
// and macros that open a namespace do not show.
static bool defines_constructor_of(const struct use *use, const struct class_body *body)
{
    AUTO(free) scope_list written = {0};
    struct span rest = span_of(body->record->name);

    if (use->file != body->file && has_internal_linkage(body->record->name))
        return false;
    list_written_scopes(use->file, use->token, &written);
    for (struct span part; written.count && name_next_part(&rest, &part);)
        written.count -= spans_equal(part_stem(part), *VECTOR_LAST(&written));
    return written.count == 0 &&
           token_is_any(use->file, skip_function_heading(use->file, use->token + 1), ": { =");
}

// A defaulted <=> compares the members in their order, so the objects would sort differently.
static bool is_defaulted_comparison(const struct source_file *file,
                                    const struct statement *statement)
{
    return statement->parameters && token_is(file, statement->parameters - 1, "<=>") &&
           token_is(file, statement->last - 1, "default");
}

static const char *plan_in_body(const struct class_body *body, struct advisor *advisor,
                                struct missing *missing, pending_edit_list *edits)
{
    struct source_file *file = body->file;
    bool is_private = body->record->kind == RECORD_CLASS;
    const char *obstacle = NULL;

    VECTOR_EACH (statement, &body->statements) {
        if (statement->kind == STATEMENT_LABEL)
            is_private = token_is(file, statement->first, "private");
        if (is_defaulted_comparison(file, statement))
            return "its defaulted operator<=> compares the members in their order";
        if (!is_constructor(body, statement))
            continue;
        if (!token_is(file, skip_function_heading(file, statement->parameters), ";"))
            obstacle = plan_initializer_list(body, advisor, file, statement->parameters, edits);
        else if (is_copy_constructor(file, statement->parameters))
            missing->copies += !is_private;
        else
            missing->others++;
        if (obstacle)
            break;
    }
    return obstacle;
}

static const char *plan_elsewhere(const struct class_body *body, struct advisor *advisor,
                                  const struct use_index *uses, struct missing missing,
                                  pending_edit_list *edits)
{
    for (const struct use *use =
             use_index_find(uses, USE_CONSTRUCTOR, class_stem(body->record->name));
         use; use = use->next) {
        if (!defines_constructor_of(use, body))
            continue;

        const char *obstacle =
            plan_initializer_list(body, advisor, use->file, use->token + 1, edits);
        if (obstacle)
            return obstacle;
        *(is_copy_constructor(use->file, use->token + 1) ? &missing.copies : &missing.others) -= 1;
    }
    if (missing.copies > 0 || missing.others > 0)
        return "a constructor is defined in no source that the inputs name; add the object that "
               "holds it";
    // One of them must belong to a namesake, and there is no telling which.
    return missing.others < 0 ? "more constructors of this name are defined than it declares"
                              : NULL;
}

const char *plan_constructors(const struct class_body *body, struct advisor *advisor,
                              const struct use_index *uses, pending_edit_list *edits)
{
    AUTO(free) struct initializer *defaults = xcalloc(body->members.count, sizeof *defaults);
    struct missing missing = {0};

    list_default_initializers(body, defaults);

    const char *obstacle = check_initializers(body, advisor, defaults);
    obstacle = obstacle ? obstacle : plan_in_body(body, advisor, &missing, edits);
    return obstacle ? obstacle : plan_elsewhere(body, advisor, uses, missing, edits);
}
