#include "index/fingerprint.h"

#include "base/hash.h"
#include "index/nameless.h"

enum {
    // The lowest bit is set where compilers write the type's name in different ways, so that a
    // template's name cannot be trusted to identify it as an argument.
    IRREGULAR = 1,
    COMPUTED = 2,
    IN_PROGRESS = 1,
};

struct printer {
    struct outline *outline;
    uint64_t *prints; // by entry and reach
    uint64_t seed;
    uint64_t salt;
    struct bytes strings; // those that their offsets stand for
    unsigned depth;
};

static uint64_t print_anew(struct printer *printer, uint32_t index, enum reach reach);

static inline uint64_t print_entry(struct printer *printer, uint32_t index, enum reach reach)
{
    uint64_t known = printer->prints[(size_t)index * REACH_COUNT + reach];

    return known & COMPUTED ? known : print_anew(printer, index, reach);
}

// Mixes, and passes on irregularity.
static uint64_t combine(uint64_t print, uint64_t part)
{
    return (hash_mix(print, part) & ~(uint64_t)IRREGULAR) | ((print | part) & IRREGULAR);
}

static uint64_t combine_plain(uint64_t print, uint64_t value)
{
    return (hash_mix(print, value) & ~(uint64_t)IRREGULAR) | (print & IRREGULAR);
}

static const struct entry *entry_at(const struct printer *printer, uint32_t index)
{
    return outline_entry(printer->outline, index);
}

static uint64_t unique_print(const struct printer *printer, uint32_t index)
{
    return die_identity(printer->outline->root.unit, entry_at(printer, index)->offset) | IRREGULAR;
}

// A linker keeps one copy of each string, so within one file its offset can stand for it, and
// the string itself, which is rarely in the cache, need not be read.
static inline uint64_t hash_name(const struct printer *printer, const char *name)
{
    uint64_t offset = (uintptr_t)name - (uintptr_t)printer->strings.data;

    if ((offset < printer->strings.size) | (name == NULL))
        return (printer->salt + (offset << 16)) & -(uint64_t)(name != NULL);
    return hash_string(name);
}

static inline uint64_t print_reference(struct printer *printer, uint8_t class, uint64_t value,
                                       enum reach reach)
{
    const struct unit *unit = printer->outline->root.unit;
    uint32_t index = outline_follow(printer->outline, class, value);

    if (index)
        return print_entry(printer, index, reach);
    if (class == CLASS_OTHER)
        return 0;
    if (class == CLASS_UNIT_REFERENCE)
        return die_identity(unit, value) | IRREGULAR;
    return hash_mix(hash_mix(unit->source->salt + class, value), reach) | IRREGULAR;
}

static inline uint64_t print_type_of(struct printer *printer, const struct entry *entry,
                                     enum reach reach)
{
    return print_reference(printer, entry->type_class, entry->type, reach);
}

static inline uint64_t print_own(const struct printer *printer, const struct entry *entry)
{
    unsigned flags = entry->flags & (ENTRY_DECLARATION | ENTRY_ARTIFICIAL);
    uint64_t print =
        hash_mix(entry->traits + (entry->tag << 16 | flags << 8), hash_name(printer, entry->name));

    return print & ~(uint64_t)IRREGULAR;
}

static uint64_t print_template_arguments(struct printer *printer, uint32_t index)
{
    uint64_t print = 0;

    OUTLINE_EACH_CHILD (child, printer->outline, index) {
        const struct entry *parameter = entry_at(printer, child);

        if (die_role(parameter->tag) != ROLE_TEMPLATE_PARAMETER)
            continue;
        print = combine_plain(print, parameter->traits + (parameter->tag << 16));
        print = combine(print, parameter->tag == DW_TAG_GNU_template_parameter_pack
                                   ? print_template_arguments(printer, child)
                                   : print_type_of(printer, parameter, REACH_MENTION));
        if (parameter->tag == DW_TAG_template_value_parameter &&
            !(parameter->flags & ENTRY_HAS_CONSTANT))
            print |= IRREGULAR;
    }
    return print;
}

static uint64_t print_scope(struct printer *printer, uint32_t index)
{
    uint32_t parent = entry_at(printer, index)->parent;

    if (parent == 0 || printer->outline->toolchain.language == LANGUAGE_C)
        return printer->seed;
    return print_entry(printer, parent, REACH_MENTION);
}

// Of a record, enum, typedef, namespace or function: all that its qualified name is made from.
// A declaration gets the same print as the definition wherever its name says everything.
static uint64_t print_name(struct printer *printer, uint32_t index)
{
    const struct entry *entry = entry_at(printer, index);
    unsigned tag = entry->tag == DW_TAG_class_type ? DW_TAG_structure_type : entry->tag;
    uint64_t print =
        entry->origin_class == CLASS_OTHER
            ? print_scope(printer, index)
            : print_reference(printer, entry->origin_class, entry->origin, REACH_MENTION);

    print = combine_plain(print, hash_name(printer, entry->name) + tag);
    if (entry->flags & ENTRY_IS_TEMPLATE) {
        uint64_t arguments = print_template_arguments(printer, index);

        if ((arguments & IRREGULAR) || !entry->name || !strchr(entry->name, '<'))
            print = combine(print, arguments);
    }
    if (entry->namer) {
        const struct entry *namer = entry_at(printer, entry->namer);

        print = combine_plain(print, hash_name(printer, namer->name));
        print =
            combine_plain(print, namer->tag * 2U + is_named_by_typedef(printer->outline, index));
        if (namer->tag == DW_TAG_member)
            print = combine(print, print_entry(printer, namer->parent, REACH_MENTION));
    }
    if (!entry->name && (entry->flags & ENTRY_HAS_LINKAGE_NAME))
        print = combine_plain(print, entry->traits);
    if (entry->flags & ENTRY_IS_LAMBDA)
        print = combine_plain(print, entry->line);
    return print | (tag == DW_TAG_subprogram || (!entry->name && tag != DW_TAG_namespace));
}

static uint64_t print_function(struct printer *printer, uint32_t index)
{
    const struct entry *function = entry_at(printer, index);
    uint64_t print =
        combine(print_own(printer, function), print_type_of(printer, function, REACH_MENTION));

    OUTLINE_EACH_CHILD (child, printer->outline, index) {
        const struct entry *parameter = entry_at(printer, child);

        if (!entry_is_parameter(parameter))
            continue;
        print = combine_plain(print, parameter->tag * 2U + !!(parameter->flags & ENTRY_ARTIFICIAL));
        print = combine(print, print_type_of(printer, parameter, REACH_MENTION));
    }
    return print;
}

// The members, bases and variants. Other children, such as nested types, vary between units.
static uint64_t print_contents(struct printer *printer, uint32_t index, uint64_t print)
{
    OUTLINE_EACH_CHILD (child, printer->outline, index) {
        const struct entry *part = entry_at(printer, child);

        if (entry_is_data_member(part) || part->tag == DW_TAG_inheritance)
            print = hash_mix(print + print_own(printer, part),
                             print_type_of(printer, part, REACH_VALUE));
        else if (part->tag == DW_TAG_variant_part || part->tag == DW_TAG_variant)
            print = hash_mix(print, print_contents(printer, child, print_own(printer, part)));
        else if (entry_is_virtual_method(part) ||
                 (entry_is_implicit_method(part) &&
                  printer->outline->options.wants_implicit_methods))
            print = hash_mix(print, print_function(printer, child));
        else if (entry_may_construct(part))
            print = hash_mix(print, print_own(printer, part));
    }
    return print;
}

static uint64_t print_record(struct printer *printer, uint32_t index)
{
    const struct entry *record = entry_at(printer, index);
    uint64_t print =
        hash_mix(print_entry(printer, index, REACH_MENTION), print_own(printer, record));

    // Which definition a declaration means depends on the file that it is in.
    if (record->flags & ENTRY_DECLARATION)
        return hash_mix(print, printer->outline->root.unit->source->salt);
    print = hash_mix(print + record->line, file_table_hash(&printer->outline->files, record->file));
    return print_contents(printer, index, print);
}

static uint64_t print_array(struct printer *printer, uint32_t index, enum reach reach)
{
    const struct entry *array = entry_at(printer, index);
    uint64_t print = combine(print_own(printer, array), print_type_of(printer, array, reach));

    OUTLINE_EACH_CHILD (child, printer->outline, index)
        print = combine_plain(print, entry_at(printer, child)->traits);
    return print | (array->traits != 0); // a vector is an array with attributes
}

static uint64_t compute_print(struct printer *printer, uint32_t index, enum reach reach)
{
    const struct entry *entry = entry_at(printer, index);
    uint64_t print = printer->seed;

    if (entry_is_proxy(entry))
        return print_reference(printer, entry->origin_class, entry->origin, reach);
    if (tag_is_record(entry->tag))
        return reach == REACH_VALUE ? print_record(printer, index) : print_name(printer, index);

    switch (entry->tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_subprogram:
        return print_name(printer, index);
    case DW_TAG_enumeration_type:
    case DW_TAG_typedef:
    case DW_TAG_template_alias:
        print = print_name(printer, index);
        if (entry->tag == DW_TAG_enumeration_type && reach == REACH_MENTION)
            return print;
        break;
    case DW_TAG_array_type:
        return combine(print, print_array(printer, index, reach));
    case DW_TAG_subroutine_type:
        return combine(print, print_function(printer, index));
    case DW_TAG_ptr_to_member_type:
        print = combine(
            print, print_reference(printer, entry->origin_class, entry->origin, REACH_MENTION));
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
    return combine(combine(print, print_own(printer, entry)), print_type_of(printer, entry, reach));
}

static uint64_t print_anew(struct printer *printer, uint32_t index, enum reach reach)
{
    uint64_t *known = &printer->prints[(size_t)index * REACH_COUNT + reach];

    if (*known == IN_PROGRESS || printer->depth == DEEPEST_TYPE)
        return unique_print(printer, index);
    *known = IN_PROGRESS;
    printer->depth++;
    uint64_t print = compute_print(printer, index, reach);
    printer->depth--;
    return *known = print | COMPUTED;
}

uint64_t outline_fingerprint(struct outline *outline, uint32_t index, enum reach reach)
{
    const struct source *source = outline->root.unit->source;
    size_t count = outline->entries.count * REACH_COUNT;

    if (!outline->has_traits)
        return 0;
    if (outline->fingerprints.count == 0) {
        VECTOR_RESERVE(&outline->fingerprints, count);
        memset(outline->fingerprints.items, 0, count * sizeof *outline->fingerprints.items);
        outline->fingerprints.count = count;
    }

    struct printer printer = {
        .outline = outline,
        .prints = outline->fingerprints.items,
        .seed = outline->toolchain_hash & ~(uint64_t)IRREGULAR,
        .salt = source->salt,
        .strings = outline->options.compares_across_files ? (struct bytes){0}
                                                          : source->sections.of[DEBUG_STR],
    };
    return print_entry(&printer, index, reach);
}
