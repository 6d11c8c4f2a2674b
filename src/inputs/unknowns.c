#include "inputs/unknowns.h"

#include "base/hash.h"
#include "base/text.h"
#include "inputs/cures.h"
#include "layout/declarations.h"

enum {
    MAX_CAUSES_NAMED = 5,
};

// Opaque bases, opaque members and returned classes share a cure, so they share a group.
enum {
    GROUP_UNDEFINED = UNKNOWN_OPAQUE_BASE,
    GROUP_AMBIGUOUS = UNKNOWN_OPAQUE_MEMBER,
};

struct group {
    VECTOR(struct error *) named;
    size_t count;
    struct definition_cures definition_cures;
    bool may_be_optimized;
};

struct unknown_log {
    struct group groups[UNKNOWN_KIND_COUNT];
    struct map seen;
};

struct unknown_log *unknown_log_new(void)
{
    return xcalloc(1, sizeof(struct unknown_log));
}

void unknown_log_free(struct unknown_log *log)
{
    ARRAY_EACH (group, log->groups, ARRAY_LENGTH(log->groups)) {
        VECTOR_EACH (error, &group->named)
            error_free(*error);
        VECTOR_FREE(&group->named);
    }
    map_free(&log->seen);
    free(log);
}

static struct error *describe(const struct unknown_reason *reason, const char *input,
                              bool is_ambiguous, const struct cxx_abi *abi)
{
    const char *subject = reason->subject ? reason->subject : "?";
    const char *others = is_ambiguous ? ", and its definitions elsewhere differ" : "";

    switch (reason->kind) {
    case UNKNOWN_OPAQUE_BASE:
    case UNKNOWN_OPAQUE_MEMBER:
        return error_new(ERROR_NOTHING, "%s '%s' is only declared in %s%s, so its size is unknown",
                         reason->kind == UNKNOWN_OPAQUE_BASE ? "base" : "member type", subject,
                         input, others);
    case UNKNOWN_RETURN_CLASS:
        return error_new(
            ERROR_NOTHING,
            "returned class '%s' is not fully defined in %s%s, so a thunk's adjustment is unknown",
            subject, input, others);
    case UNKNOWN_VIRTUAL_BASE_OFFSET:
        return error_new(ERROR_NOTHING,
                         "the offset of virtual base '%s' is unknown: %s has no %s that is surely "
                         "this class's, and the debug info fits more than one layout",
                         subject, input, abi->offset_table);
    case UNKNOWN_MICROSOFT_ABI:
        return error_new(ERROR_NOTHING,
                         "whether virtual base '%s' has a vtordisp is unknown: no table in %s "
                         "shows it, and the debug info fits both",
                         subject, input);
    case UNKNOWN_SIZE:
        return error_new(ERROR_NOTHING, "the size or offset of '%s' is not in the debug info of %s",
                         subject, input);
    case UNKNOWN_VTABLE_MISMATCH:
        return error_new(
            ERROR_NOTHING,
            "the vtable in %s does not fit the debug info, so the vftables are unknown", input);
    case UNKNOWN_LANGUAGE:
        return error_new(ERROR_NOTHING,
                         "%s: the layout rules of %s are not modelled, so padding, alignment, "
                         "tables and advice are unknown",
                         input, reason->subject ? reason->subject : "its language");
    case UNKNOWN_CONTRADICTION:
        return error_new(ERROR_NOTHING,
                         "in %s, '%s' would overlap another part or pass the end of its type, so "
                         "its extent, the padding and the alignment are unknown",
                         input, subject);
    case UNKNOWN_UNSUPPORTED_TYPE:
        return error_new(
            ERROR_NOTHING,
            "%s describes type '%s' in a way that is unsupported, so its size is unknown", input,
            subject);
    case UNKNOWN_UNSUPPORTED_SLOTS:
        return error_new(ERROR_NOTHING,
                         "the relocations that fill its vtable in %s are unsupported, and gcc does "
                         "not record which functions are pure",
                         input);
    default:
        return error_new(
            ERROR_NOTHING,
            "%s has no vtable for it, and gcc does not record which functions are pure", input);
    }
}

void unknown_log_add(struct inputs *inputs, const struct selected *selected,
                     const struct unknown_reason *unknowns)
{
    struct unknown_log *log = inputs->unknowns;
    const struct toolchain *toolchain = selected->shape->record->toolchain;

    for (const struct unknown_reason *reason = unknowns; reason; reason = reason->next) {
        bool is_ambiguous = reason->type && declaration_is_ambiguous(&inputs->shapes, reason->type);
        unsigned index = !reason->type  ? reason->kind
                         : is_ambiguous ? GROUP_AMBIGUOUS
                                        : GROUP_UNDEFINED;
        struct group *group = &log->groups[index];
        bool is_language = reason->kind == UNKNOWN_LANGUAGE;
        const char *cause = reason->type || is_language ? reason->subject : selected->name;

        // One note stands for all that is unknown of such a language's types.
        if (toolchain_may_hide_fields(toolchain) && !is_language)
            continue;
        definition_cures_note(&group->definition_cures,
                              reason->type ? reason->type->toolchain : toolchain);
        group->may_be_optimized |= !(toolchain->options & OPTION_UNOPTIMIZED);
        if (!map_add(&log->seen, hash_mix_string(index, cause ? cause : "")) ||
            ++group->count > MAX_CAUSES_NAMED)
            continue;

        const char *input = inputs_build(inputs, selected->definition->first_build)->binary->name;
        struct error *note = describe(reason, input, is_ambiguous, selected->shape->abi);
        VECTOR_PUSH(&group->named, is_language ? note : error_within(note, "%s", selected->name));
    }
}

static struct error *add_cure(struct error *error, unsigned index, const struct group *group)
{
    switch (index) {
    case GROUP_UNDEFINED:
        return definition_cures_add(error, &group->definition_cures,
                                    "pass the file that defines it (--types-from FILE)");
    case GROUP_AMBIGUOUS:
        return definition_cures_add(error, &group->definition_cures,
                                    "pass only the right definition");
    case UNKNOWN_LANGUAGE:
        return error_with_cure(error,
                               "only what its debug info states is shown; no flag adds more");
    case UNKNOWN_CONTRADICTION:
        return error_with_cure(error, "if its type was defined in another file, pass one from the "
                                      "same build; else the compiler described it wrongly");
    case UNKNOWN_UNSUPPORTED_TYPE:
        return error_with_cure(error, "this version of layoutdump does not read it");
    case UNKNOWN_UNSUPPORTED_SLOTS:
        return error_with_cure(error, "this version of layoutdump does not read them");
    case UNKNOWN_MICROSOFT_ABI:
        return error_with_cure(
            error, "pass the program or the object that holds the class's tables, built with RTTI");
    case UNKNOWN_SIZE:
        return error_with_cure(
            error, "it is known only at run time, or the compiler left it out; no flag adds it");
    case UNKNOWN_VTABLE_MISMATCH:
        return error_with_cure(
            error, "check that all units define the class alike, or pass one object alone");
    default:
        return error_with_cure(error, "pass the binary or the object that holds the vtable (%s)",
                               group->may_be_optimized
                                   ? "a -O0 build keeps it"
                                   : "there is none unless some code constructs the class");
    }
}

void inputs_explain_unknowns(struct inputs *inputs)
{
    for (unsigned index = 0; index < UNKNOWN_KIND_COUNT; index++) {
        struct group *group = &inputs->unknowns->groups[index];

        if (group->count > MAX_CAUSES_NAMED)
            VECTOR_PUSH(&group->named, error_new(ERROR_NOTHING, "... and %zu more like these",
                                                 group->count - MAX_CAUSES_NAMED));
        VECTOR_EACH (error, &group->named)
            problems_add_note(inputs->problems, error == VECTOR_LAST(&group->named)
                                                    ? add_cure(*error, index, group)
                                                    : *error);
        group->named.count = group->count = 0;
    }
}

void inputs_forget_unknowns(struct inputs *inputs)
{
    map_free(&inputs->unknowns->seen);
}
