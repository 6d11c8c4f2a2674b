#include "inputs/unknowns.h"

#include "base/hash.h"
#include "base/text.h"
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
    bool seen_gcc, seen_clang;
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
                              bool is_ambiguous)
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
        return error_new(
            ERROR_NOTHING,
            "the offset of virtual base '%s' is unknown: %s has no vtable that is surely "
            "this class's, and the DWARF fits more than one layout",
            subject, input);
    case UNKNOWN_MICROSOFT_ABI:
        return error_new(
            ERROR_NOTHING,
            "%s uses Microsoft's C++ ABI, so its virtual bases and vftables are unknown", input);
    case UNKNOWN_SIZE:
        return error_new(ERROR_NOTHING, "the size or offset of '%s' is not in the DWARF of %s",
                         subject, input);
    case UNKNOWN_VTABLE_MISMATCH:
        return error_new(ERROR_NOTHING,
                         "the vtable in %s does not fit the DWARF, so the vftables are unknown",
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
    enum compiler compiler = selected->shape->record->toolchain->compiler;

    for (const struct unknown_reason *reason = unknowns; reason; reason = reason->next) {
        bool is_ambiguous = reason->type && declaration_is_ambiguous(&inputs->shapes, reason->type);
        unsigned index = !reason->type  ? reason->kind
                         : is_ambiguous ? GROUP_AMBIGUOUS
                                        : GROUP_UNDEFINED;
        struct group *group = &log->groups[index];
        const char *cause = reason->type ? reason->subject : selected->name;

        group->seen_gcc |= compiler != COMPILER_CLANG;
        group->seen_clang |= compiler != COMPILER_GCC;
        if (!map_add(&log->seen, hash_mix_string(index, cause)) ||
            ++group->count > MAX_CAUSES_NAMED)
            continue;

        const char *input = inputs_build(inputs, selected->definition->first_build)->binary->name;
        VECTOR_PUSH(&group->named,
                    error_within(describe(reason, input, is_ambiguous), "%s", selected->name));
    }
}

static struct error *add_cure(struct error *error, unsigned index, const struct group *group)
{
    const char *flags = !group->seen_clang ? "-femit-class-debug-always"
                        : !group->seen_gcc
                            ? "-fstandalone-debug"
                            : "-femit-class-debug-always (gcc) or -fstandalone-debug (clang)";

    switch (index) {
    case GROUP_UNDEFINED:
        return error_with_cure(
            error, "pass the file that defines it (--types-from FILE), or build with %s", flags);
    case GROUP_AMBIGUOUS:
        return error_with_cure(error, "pass only the right definition, or build with %s", flags);
    case UNKNOWN_MICROSOFT_ABI:
        return error_with_cure(error,
                               "DWARF cannot describe them; use clang's -fdump-record-layouts");
    case UNKNOWN_SIZE:
        return error_with_cure(
            error, "it is known only at run time, or the compiler left it out; no flag adds it");
    case UNKNOWN_VTABLE_MISMATCH:
        return error_with_cure(
            error, "check that all units define the class alike, or pass one object alone");
    default:
        return error_with_cure(
            error, "pass the binary or the object that holds the vtable (a -O0 build keeps it)");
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
