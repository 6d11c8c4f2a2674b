#include "advice/warnings.h"

#include <inttypes.h>

static void warn_by_language(enum language language, string_list *warnings)
{
    static const char *const texts[][3] = {
        [LANGUAGE_C] = {"The declarations leave out attributes and comments: move the original "
                        "lines, or use --format patch.",
                        "Initialisers that give no member names must follow the new order."},
        [LANGUAGE_CXX] = {"The declarations leave out default initialisers, attributes, `mutable` "
                          "and access: move the original lines, or use --format patch.",
                          "C++ initialises members in declaration order, so the initialisation "
                          "order changes too.",
                          "Positional and designated initialisers, and structured bindings, must "
                          "follow the new order."},
        [LANGUAGE_GO] = {"The declarations leave out field tags and comments: move the original "
                         "lines.",
                         "Composite literals that give no field names must follow the new order."},
        [LANGUAGE_RUST] = {"The declarations leave out visibility, attributes and lifetimes: move "
                           "the original lines.",
                           "The struct is repr(C), so whatever shares its layout must change too.",
                           "Rust drops fields in declaration order, so that order changes too."},
    };

    ARRAY_EACH (text, texts[language], ARRAY_LENGTH(texts[0]))
        if (*text)
            VECTOR_PUSH(warnings, *text);
}

// A member can join the section of either new neighbour.
static void warn_of_access(const struct declaration_scope *scope, const struct reordering *found,
                           struct arena *arena, string_list *warnings)
{
    static const char *const names[] = {"public", "protected", "private"};

    for (size_t i = 0; i < found->count; i++) {
        const struct member *member = found->members[i].member;
        size_t before = i;
        size_t after = i;

        while (before > 0 && found->members[before].is_moved)
            before--;
        while (after + 1 < found->count && found->members[after].is_moved)
            after++;

        const struct placement *above = &found->members[before];
        const struct placement *below = &found->members[after];
        if ((above->is_moved || above->member->access != member->access) &&
            (below->is_moved || below->member->access != member->access))
            VECTOR_PUSH(warnings,
                        arena_printf(arena, "`%s` needs a `%s:` of its own to keep its access.",
                                     member_label(scope, member, arena), names[member->access]));
    }
}

static void warn_of_nested(const struct reordering *found, struct arena *arena,
                           string_list *warnings)
{
    if (found->size_with_nested < found->size)
        VECTOR_PUSH(warnings,
                    arena_printf(arena,
                                 "With the types inside it reordered too, it is %" PRIu64 " bytes.",
                                 found->size_with_nested));
    else if (found->size_with_nested == UNKNOWN)
        VECTOR_PUSH(warnings, "With the types inside it reordered too, it may be smaller still.");
    if (found->nested_advice_joins_hot_spots)
        VECTOR_PUSH(warnings, "Reordering the types inside it would bring its atomics or locks "
                              "within one cache line.");
}

void list_warnings(const struct declaration_scope *scope, const struct reordering *found,
                   struct arena *arena, string_list *warnings)
{
    const struct toolchain *toolchain = scope->record->toolchain;

    warn_of_nested(found, arena, warnings);
    if (toolchain->omits_alignment)
        VECTOR_PUSH(warnings, "This assumes that no member has an alignment attribute, since the "
                              "debug format records none.");
    if (toolchain->language == LANGUAGE_CXX)
        warn_of_access(scope, found, arena, warnings);
    // See "Bugs" in the documentation of sync/atomic.
    if (toolchain->language == LANGUAGE_GO && toolchain->target.pointer_size < 8)
        VECTOR_PUSH(warnings, "A 64-bit field that sync/atomic is used on must stay at a multiple "
                              "of 8 bytes.");
    warn_by_language(toolchain->language, warnings);
}
