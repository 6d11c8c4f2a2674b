#include "frontend/dwarf/scan/fingerprint.h"

#include "base/hash.h"
#include "frontend/dwarf/scan/nameless.h"

enum {
    // The lowest bit is set where compilers write the type's name in different ways, so that a
    // template's name cannot be trusted to identify it as an argument.
    IRREGULAR = 1,
    COMPUTED = 2,
    IN_PROGRESS = 1,
};

struct hasher {
    struct outline *outline;
    uint64_t *hashes; // by entry and reach
    uint64_t seed;

    unsigned depth;
};

static uint64_t hash_anew(struct hasher *hasher, uint32_t index, enum reach reach);

static inline uint64_t hash_entry(struct hasher *hasher, uint32_t index, enum reach reach)
{
    uint64_t known = hasher->hashes[(size_t)index * REACH_COUNT + reach];

    return known & COMPUTED ? known : hash_anew(hasher, index, reach);
}

// Mixes, and passes on irregularity.
static uint64_t combine(uint64_t hash, uint64_t part)
{
    return (hash_mix(hash, part) & ~(uint64_t)IRREGULAR) | ((hash | part) & IRREGULAR);
}

static uint64_t combine_plain(uint64_t hash, uint64_t value)
{
    return (hash_mix(hash, value) & ~(uint64_t)IRREGULAR) | (hash & IRREGULAR);
}

static const struct entry *entry_at(const struct hasher *hasher, uint32_t index)
{
    return outline_entry(hasher->outline, index);
}

static uint64_t unique_hash(const struct hasher *hasher, uint32_t index)
{
    return die_identity(hasher->outline->root.unit, entry_at(hasher, index)->offset) | IRREGULAR;
}

// For a reference that leads to no entry of this unit.
static __attribute__((noinline)) uint64_t
hash_far_reference(const struct hasher *hasher, uint8_t class, uint64_t value, enum reach reach)
{
    const struct unit *unit = hasher->outline->root.unit;

    if (class == CLASS_OTHER)
        return 0;
    if (class == CLASS_UNIT_REFERENCE)
        return die_identity(unit, value) | IRREGULAR;
    return hash_mix(hash_mix(unit->source->salt + class, value), reach) | IRREGULAR;
}

ALWAYS_INLINE uint64_t hash_reference(struct hasher *hasher, uint8_t class, uint64_t value,
                                      enum reach reach)
{
    uint32_t index = outline_follow(hasher->outline, class, value);

    return index ? hash_entry(hasher, index, reach)
                 : hash_far_reference(hasher, class, value, reach);
}

ALWAYS_INLINE uint64_t hash_type_of(struct hasher *hasher, const struct entry *entry,
                                    enum reach reach)
{
    return hash_reference(hasher, entry->type_class, entry->type, reach);
}

// Not mixed yet, and with the IRREGULAR bit clear.
static inline uint64_t hash_own(const struct hasher *hasher, const struct entry *entry)
{
    unsigned flags = entry->flags & (ENTRY_DECLARATION | ENTRY_ARTIFICIAL);

    return (entry->traits + (entry->tag << 8 | flags) * KIND_WEIGHT +
            outline_hash_name(hasher->outline, entry->name) * NAME_WEIGHT)
           << 1;
}

// All else that they say is in their parent's traits. Most types are known by now, and lie alone in
// their stretch, so that case is spelled out with its tables at hand.
static uint64_t hash_deferred_children(struct hasher *hasher, uint32_t index, enum reach reach,
                                       uint64_t hash)
{
    const struct outline *outline = hasher->outline;
    const uint32_t *last_in_stretch = outline->last_in_stretch.items;
    const struct entry *entries = outline->entries.items;
    const uint64_t *hashes = hasher->hashes + reach;
    size_t count = outline->entries.count;
    const struct deferred_child *child = &outline->deferred.items[entries[index].deferred.first];

    for (const struct deferred_child *end = child + entries[index].deferred.count; child < end;
         child++) {
        size_t type = last_in_stretch[child->type_offset / OUTLINE_STRETCH];
        uint64_t known = type < count && entries[type].offset == child->type_offset
                             ? hashes[type * REACH_COUNT]
                             : 0;

        hash = hash_step(hash, known & COMPUTED ? known
                                                : hash_reference(hasher, CLASS_UNIT_REFERENCE,
                                                                 child->type_offset, reach));
    }
    return hash_mix(hash, 0);
}

static uint64_t hash_template_arguments(struct hasher *hasher, uint32_t index)
{
    uint64_t hash = 0;

    OUTLINE_EACH_CHILD_FROM (child, hasher->outline, index,
                             outline_first_parameter(hasher->outline, index)) {
        const struct entry *parameter = entry_at(hasher, child);

        if (die_role(parameter->tag) != ROLE_TEMPLATE_PARAMETER)
            continue;
        hash = combine_plain(hash, parameter->traits + (parameter->tag << 16));
        hash = combine(hash, parameter->tag == DW_TAG_GNU_template_parameter_pack
                                 ? hash_template_arguments(hasher, child)
                                 : hash_type_of(hasher, parameter, REACH_MENTION));
        if (parameter->tag == DW_TAG_template_value_parameter &&
            !(parameter->flags & ENTRY_HAS_CONSTANT))
            hash |= IRREGULAR;
    }
    return hash;
}

static uint64_t hash_scope(struct hasher *hasher, uint32_t index)
{
    uint32_t parent = entry_at(hasher, index)->parent;

    if (parent == 0 || hasher->outline->toolchain.language == LANGUAGE_C)
        return hasher->seed;
    return hash_entry(hasher, parent, REACH_MENTION);
}

// Of a record, enum, typedef, namespace or function: all that its qualified name is made from.
// A declaration gets the same print as the definition wherever its name says everything.
static uint64_t hash_qualified_name(struct hasher *hasher, uint32_t index)
{
    const struct entry *entry = entry_at(hasher, index);
    unsigned tag = entry->tag == DW_TAG_class_type ? DW_TAG_structure_type : entry->tag;
    uint64_t hash = entry->origin_class == CLASS_OTHER
                        ? hash_scope(hasher, index)
                        : hash_reference(hasher, entry->origin_class, entry->origin, REACH_MENTION);

    hash = combine_plain(hash, outline_hash_name(hasher->outline, entry->name) + tag);
    if (entry->flags & ENTRY_IS_TEMPLATE) {
        uint64_t arguments = hash_template_arguments(hasher, index);

        if ((arguments & IRREGULAR) || !entry->name || !strchr(entry->name, '<'))
            hash = combine(hash, arguments);
    }
    if (entry->namer) {
        const struct entry *namer = entry_at(hasher, entry->namer);

        hash = combine_plain(hash, outline_hash_name(hasher->outline, namer->name));
        hash = combine_plain(hash, namer->tag * 2U + is_named_by_typedef(hasher->outline, index));
        if (namer->tag == DW_TAG_member)
            hash = combine(hash, hash_entry(hasher, namer->parent, REACH_MENTION));
    }
    if (!entry->name && (entry->flags & ENTRY_HAS_LINKAGE_NAME))
        hash = combine_plain(hash, entry->traits);
    if (entry->flags & ENTRY_IS_LAMBDA)
        hash = combine_plain(hash, entry->line);
    return hash | (tag == DW_TAG_subprogram || (!entry->name && tag != DW_TAG_namespace));
}

static uint64_t hash_function(struct hasher *hasher, uint32_t index)
{
    const struct entry *function = entry_at(hasher, index);
    uint64_t hash =
        combine(hash_own(hasher, function), hash_type_of(hasher, function, REACH_MENTION));

    if (function->flags & ENTRY_DEFERS_CHILDREN)
        return hash_deferred_children(hasher, index, REACH_MENTION, hash);

    OUTLINE_EACH_CHILD (child, hasher->outline, index) {
        const struct entry *parameter = entry_at(hasher, child);

        if (!entry_is_parameter(parameter))
            continue;
        hash = combine_plain(hash, parameter->tag * 2U + !!(parameter->flags & ENTRY_ARTIFICIAL));
        hash = combine(hash, hash_type_of(hasher, parameter, REACH_MENTION));
    }
    return hash;
}

// The members, bases and variants. Other children, such as nested types, vary between units.
static uint64_t hash_contents(struct hasher *hasher, uint32_t index, uint64_t hash)
{
    OUTLINE_EACH_CHILD (child, hasher->outline, index) {
        const struct entry *part = entry_at(hasher, child);

        if (entry_is_data_member(part) || part->tag == DW_TAG_inheritance ||
            !tag_is_known(part->tag))
            hash = hash_mix(hash + hash_own(hasher, part) + part->line,
                            hash_type_of(hasher, part, REACH_VALUE));
        else if (part->tag == DW_TAG_variant_part || part->tag == DW_TAG_variant)
            hash = hash_mix(hash, hash_contents(hasher, child, hash_own(hasher, part)));
        else if (entry_is_virtual_method(part) ||
                 (entry_is_implicit_method(part) &&
                  hasher->outline->options->wants_implicit_methods))
            hash = hash_mix(hash, hash_function(hasher, child));
        else if (entry_may_construct(part))
            hash = hash_mix(hash, hash_own(hasher, part));
    }
    return hash;
}

// gcc marks the arguments that a unit's first use of the type left out, so units differ in this.
static uint64_t count_default_arguments(const struct hasher *hasher, uint32_t index)
{
    uint64_t count = 0;

    OUTLINE_EACH_CHILD_FROM (child, hasher->outline, index,
                             outline_first_parameter(hasher->outline, index))
        count += (entry_at(hasher, child)->flags & ENTRY_IS_DEFAULT_ARGUMENT) != 0;
    return count;
}

static uint64_t hash_record(struct hasher *hasher, uint32_t index)
{
    const struct entry *record = entry_at(hasher, index);
    uint64_t hash = hash_mix(hash_entry(hasher, index, REACH_MENTION), hash_own(hasher, record));

    // Which definition a declaration means depends on the file that it is in.
    if (record->flags & ENTRY_DECLARATION)
        return hash_mix(hash, hasher->outline->root.unit->source->salt);
    hash = hash_mix(hash + record->line, file_table_hash(&hasher->outline->files, record->file));
    // Whether code outside can name a nested record depends on the access of each scope around it.
    for (uint32_t scope = record->parent; scope; scope = entry_at(hasher, scope)->parent)
        if (tag_is_record(entry_at(hasher, scope)->tag))
            hash = hash_mix(hash, entry_at(hasher, scope)->traits + entry_at(hasher, scope)->tag);
    if (record->type_class != CLASS_OTHER) // the integer behind a packed struct of Zig's
        hash = hash_mix(hash, hash_type_of(hasher, record, REACH_VALUE));
    if (hasher->outline->options->wants_values)
        hash = hash_mix(hash, hash_template_arguments(hasher, index));
    else if (record->flags & ENTRY_IS_TEMPLATE)
        hash = hash_mix(hash, count_default_arguments(hasher, index));
    return record->flags & ENTRY_DEFERS_CHILDREN
               ? hash_deferred_children(hasher, index, REACH_VALUE, hash)
               : hash_contents(hasher, index, hash);
}

static uint64_t hash_array(struct hasher *hasher, uint32_t index, enum reach reach)
{
    const struct entry *array = entry_at(hasher, index);
    uint64_t hash = combine(hash_own(hasher, array), hash_type_of(hasher, array, reach));

    OUTLINE_EACH_CHILD (child, hasher->outline, index)
        hash = combine_plain(hash, entry_at(hasher, child)->traits);
    return hash | (array->traits != 0); // a vector is an array with attributes
}

static uint64_t compute_hash(struct hasher *hasher, uint32_t index, enum reach reach)
{
    const struct entry *entry = entry_at(hasher, index);
    uint64_t hash = hasher->seed;

    if (entry_is_proxy(entry))
        return hash_reference(hasher, entry->origin_class, entry->origin, reach);
    if (tag_is_record(entry->tag))
        return reach == REACH_VALUE ? hash_record(hasher, index)
                                    : hash_qualified_name(hasher, index);

    switch (entry->tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_subprogram:
        return hash_qualified_name(hasher, index);
    case DW_TAG_enumeration_type:
    case DW_TAG_typedef:
    case DW_TAG_template_alias:
        hash = hash_qualified_name(hasher, index);
        if (entry->tag == DW_TAG_enumeration_type && reach == REACH_MENTION)
            return hash;
        OUTLINE_EACH_CHILD (child, hasher->outline, index) // they are there only if they are wanted
            if (entry_at(hasher, child)->tag == DW_TAG_enumerator)
                hash = combine_plain(hash, hash_own(hasher, entry_at(hasher, child)));
        break;
    case DW_TAG_array_type:
        return combine(hash, hash_array(hasher, index, reach));
    case DW_TAG_subroutine_type:
        return combine(hash, hash_function(hasher, index));
    case DW_TAG_ptr_to_member_type:
        hash = combine(hash,
                       hash_reference(hasher, entry->origin_class, entry->origin, REACH_MENTION));
        reach = REACH_MENTION;
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        reach = REACH_MENTION;
        break;
    default:
        break;
    }
    return combine(hash + hash_own(hasher, entry), hash_type_of(hasher, entry, reach));
}

static uint64_t hash_anew(struct hasher *hasher, uint32_t index, enum reach reach)
{
    uint64_t *known = &hasher->hashes[(size_t)index * REACH_COUNT + reach];

    if (*known == IN_PROGRESS || hasher->depth == MAX_TYPE_DEPTH)
        return unique_hash(hasher, index);
    *known = IN_PROGRESS;
    hasher->depth++;
    uint64_t hash = compute_hash(hasher, index, reach);
    hasher->depth--;
    return *known = hash | COMPUTED;
}

uint64_t outline_fingerprint(struct outline *outline, uint32_t index, enum reach reach)
{

    size_t count = outline->entries.count * REACH_COUNT;

    if (!outline->has_traits)
        return 0;
    if (outline->fingerprints.count == 0) {
        VECTOR_RESERVE(&outline->fingerprints, count);
        memset(outline->fingerprints.items, 0, count * sizeof *outline->fingerprints.items);
        outline->fingerprints.count = count;
    }

    struct hasher hasher = {
        .outline = outline,
        .hashes = outline->fingerprints.items,
        .seed = outline->toolchain_hash & ~(uint64_t)IRREGULAR,
    };
    return hash_entry(&hasher, index, reach);
}
