#include "frontend/dwarf/candidates.h"

#include "base/hash.h"

enum {
    MAX_TYPEDEF_CHAIN_LENGTH = 256,
    LOOK_AHEAD = 16,
};

void candidates_free(struct candidates *candidates)
{
    VECTOR_FREE(&candidates->types);
    VECTOR_FREE(&candidates->variables);
    VECTOR_FREE(&candidates->functions);
    VECTOR_FREE(&candidates->imports);
}

static void add(struct candidates *candidates, struct outline *outline, uint32_t index,
                enum candidate_kind kind)
{
    uint64_t fingerprint = outline_fingerprint(outline, index, candidate_reach(kind));
    struct candidate candidate = {fingerprint ? hash_mix(fingerprint, kind) : 0, index, kind};

    VECTOR_PUSH(&candidates->types, candidate);
}

static void consider_record(struct candidates *candidates, struct outline *outline, uint32_t index,
                            const struct keywords *wanted)
{
    const struct entry *entry = outline_entry(outline, index);
    bool is_declaration = entry->flags & ENTRY_DECLARATION;
    bool has_name = entry->name || outline_entry(outline, entry->namer)->name ||
                    (entry->flags & (ENTRY_IS_LAMBDA | ENTRY_HAS_LINKAGE_NAME));

    if (entry_is_proxy(entry))
        return;
    if (wanted->list.count ? keywords_want(wanted, entry->name, is_declaration)
                           : has_name && !is_declaration)
        add(candidates, outline, index, is_declaration ? CANDIDATE_DECLARATION : CANDIDATE_RECORD);
}

// The record that a typedef leads to; 0 for another kind of type, or UINT32_MAX for another unit.
static uint32_t find_aliased_record(const struct outline *outline, uint32_t index)
{
    for (int steps = 0; steps < MAX_TYPEDEF_CHAIN_LENGTH; steps++) {
        const struct entry *entry = outline_entry(outline, index);
        uint32_t next = outline_type_of(outline, index);

        if (entry_is_proxy(entry))
            return UINT32_MAX;
        if (tag_is_record(entry->tag))
            return index;
        if (!tag_is_typedef(entry->tag) && !tag_is_qualifier(entry->tag) &&
            entry->tag != DW_TAG_atomic_type)
            return 0;
        if (!next)
            return entry->type_class == CLASS_OTHER || entry->type_class == CLASS_UNIT_REFERENCE
                       ? 0
                       : UINT32_MAX;
        index = next;
    }
    return 0;
}

// A typedef is wanted for its own name, or as an alias of a wanted record.
static void consider_typedef(struct candidates *candidates, struct outline *outline, uint32_t index,
                             const struct keywords *wanted)
{
    bool is_member = typedef_is_member(outline, index);
    bool is_named =
        wanted->list.count && keywords_match(wanted, outline_entry(outline, index)->name);
    uint32_t target = is_member && !is_named ? 0 : find_aliased_record(outline, index);

    if (is_named)
        add(candidates, outline, index, CANDIDATE_NAMED_TYPEDEF);
    if (!target)
        return;
    if (!wanted->list.count || is_named) {
        add(candidates, outline, index, CANDIDATE_TYPEDEF);
    } else if (target == UINT32_MAX) {
        add(candidates, outline, index, CANDIDATE_FAR_TYPEDEF);
    } else {
        const struct entry *record = outline_entry(outline, target);

        if (keywords_match(wanted, record->name ? record->name
                                                : outline_entry(outline, record->namer)->name))
            add(candidates, outline, index, CANDIDATE_TYPEDEF);
    }
}

// By name, a declaration serves as well as a definition: it tells that the name is a variable's.
static void consider_named_value(struct candidates *candidates, struct outline *outline,
                                 uint32_t index, const struct keywords *wanted)
{
    const struct entry *entry = outline_entry(outline, index);
    bool has_address = entry->flags & ENTRY_HAS_ADDRESS;
    bool is_named = wanted->list.count && keywords_match(wanted, entry->name);
    bool is_outside_functions = outline_entry(outline, entry->parent)->tag != DW_TAG_subprogram;

    if (entry->tag == DW_TAG_enumeration_type ? is_named || !wanted->list.count
                                              : is_named && tag_is_typedef(entry->tag))
        add(candidates, outline, index, CANDIDATE_ENUM);
    else if (entry_is_variable(entry) &&
             (wanted->list.count ? is_named && (has_address || is_outside_functions) : has_address))
        VECTOR_PUSH(&candidates->variables, index);
}

static void consider_entry(struct candidates *candidates, struct outline *outline, uint32_t index,
                           const struct keywords *wanted)
{
    const struct read_options *options = outline->options;
    const struct entry *entry = outline_entry(outline, index);

    if (options->wants_named_values)
        consider_named_value(candidates, outline, index, wanted);
    if (options->wants_only_frames) {
        if (entry->tag == DW_TAG_subprogram && outline->toolchain.language == LANGUAGE_CXX &&
            !(entry->flags & ENTRY_DECLARATION))
            VECTOR_PUSH(&candidates->functions, index);
    } else if (tag_is_record(entry->tag))
        consider_record(candidates, outline, index, wanted);
    else if (tag_is_typedef(entry->tag))
        consider_typedef(candidates, outline, index, wanted);
    else if (entry->tag == DW_TAG_imported_unit)
        VECTOR_PUSH(&candidates->imports, index);
    else if ((entry->flags & ENTRY_HAS_ADDRESS) && options->wants_values &&
             !options->wants_named_values && !wanted->list.count)
        VECTOR_PUSH(&candidates->variables, index);
}

void candidates_find(struct candidates *candidates, struct outline *outline,
                     const struct keywords *wanted)
{
    bool wants_only_types = !outline->options->wants_values && !outline->options->wants_only_frames;
    size_t count = wants_only_types ? outline->landmarks.count : outline->entries.count;

    candidates->types.count = candidates->variables.count = candidates->functions.count =
        candidates->imports.count = 0;
    for (uint32_t i = 0; i < count; i++)
        consider_entry(candidates, outline, wants_only_types ? outline->landmarks.items[i] : i,
                       wanted);
}

void candidates_drop(struct candidates *candidates, const struct shared_set *unwanted)
{
    size_t kept = 0;

    VECTOR_EACH (candidate, &candidates->types) {
        if (VECTOR_LAST(&candidates->types) - candidate >= LOOK_AHEAD)
            shared_set_prefetch(unwanted, candidate[LOOK_AHEAD].fingerprint);
        if (!shared_set_has(unwanted, candidate->fingerprint))
            candidates->types.items[kept++] = *candidate;
    }
    candidates->types.count = kept;
}
