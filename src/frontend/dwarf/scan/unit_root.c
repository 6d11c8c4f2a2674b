#include "frontend/dwarf/scan/unit_root.h"

#include "frontend/dwarf/scan/language.h"

#include <dwarf.h>
#include <inttypes.h>

struct root_strings {
    struct form_value name, directory, producer, dwo_name;
};

struct bytes unit_abbreviations(const struct unit *unit)
{
    struct bytes section = unit->source->sections.of[DEBUG_ABBREV];
    uint64_t start = unit->abbrev_start + MIN(unit->abbrev_offset, section.size);

    return bytes_slice(section, start, section.size - start);
}

const char *unit_string_by_index(const struct unit_root *root, uint64_t index)
{
    const struct debug_sections *sections = &root->unit->source->sections;
    unsigned size = root->unit->sizes.offset_size;
    struct cursor entry =
        cursor_at(sections->of[DEBUG_STR_OFFSETS], root->string_offsets + index * size,
                  unit_is_big_endian(root->unit));
    uint64_t offset = cursor_unsigned(&entry, size);

    return entry.failed ? NULL : bytes_string(sections->of[DEBUG_STR], offset);
}

// A split unit's addresses stay in the program, with its skeleton.
uint64_t unit_address_by_index(const struct unit_root *root, uint64_t index)
{
    const struct unit *unit = root->unit;
    struct unit_root skeleton;

    if (unit->source->flavor == FLAVOR_SPLIT)
        return unit->parent_unit && succeeded(unit_read_root(unit->parent_unit, &skeleton))
                   ? unit_address_by_index(&skeleton, index)
                   : UINT64_MAX;

    unsigned size = unit->sizes.address_size;
    struct cursor entry = cursor_at(unit->source->sections.of[DEBUG_ADDR],
                                    root->addresses + index * size, unit_is_big_endian(unit));
    uint64_t address = cursor_unsigned(&entry, size);
    return entry.failed ? UINT64_MAX : address;
}

// Leaves the cursor at the abbreviation's attributes, and returns its tag; 0 if there is none.
static uint64_t find_abbreviation(struct cursor *table, uint64_t wanted)
{
    for (uint64_t code; (code = cursor_uleb(table)) != 0;) {
        uint64_t tag = cursor_uleb(table);

        cursor_skip(table, 1);
        if (code == wanted)
            return tag;
        attribute_specs_skip(table);
    }
    return 0;
}

uint64_t unit_read_constant(const struct unit *unit, uint64_t offset, unsigned attribute)
{
    struct cursor die = cursor_at(unit->bytes, offset, unit_is_big_endian(unit));
    struct cursor table = cursor_at(unit_abbreviations(unit), 0, false);
    struct attribute_spec spec;

    for (uint64_t tag = find_abbreviation(&table, cursor_uleb(&die));
         tag && attribute_spec_next(&table, &spec);) {
        struct form_value value = form_read(&die, spec.form, spec.implicit, unit->sizes);

        if (spec.name == attribute && value.class == CLASS_CONSTANT && !die.failed)
            return value.number;
    }
    return UINT64_MAX;
}

// Only its form says how long a value is, so nothing after a value of an unknown form can be read.
struct error *unit_explain_failure(const struct unit *unit, struct error *error)
{
    struct cursor table = cursor_at(unit_abbreviations(unit), 0, false);
    struct attribute_spec spec;

    while (cursor_uleb(&table) != 0) {
        cursor_uleb(&table);
        cursor_skip(&table, 1);
        while (attribute_spec_next(&table, &spec)) {
            if (!form_may_be_extension(spec.form))
                continue;
            error_free(error);
            return error_with_cure(
                error_new(ERROR_INPUT, "DWARF form 0x%" PRIx64 " is unsupported", spec.form),
                "build it without the option that asks for this extension, or for DWARF 4");
        }
    }
    return error;
}

static void note_attribute(struct unit_root *root, struct root_strings *strings, uint64_t name,
                           struct form_value value)
{
    switch (name) {
    case DW_AT_name:
        strings->name = value;
        break;
    case DW_AT_comp_dir:
        strings->directory = value;
        break;
    case DW_AT_producer:
        strings->producer = value;
        break;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        strings->dwo_name = value;
        break;
    case DW_AT_language:
        root->language = value.number;
        break;
    case DW_AT_stmt_list:
        root->has_line_table = true;
        root->line_table = root->unit->line_start + value.number;
        break;
    case DW_AT_str_offsets_base:
        root->string_offsets = root->unit->str_offsets_start + value.number;
        break;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
        root->addresses = value.number;
        break;
    case DW_AT_GNU_dwo_id:
        root->has_dwo_id = true;
        root->dwo_id = value.number;
        break;
    default:
        break;
    }
}

struct error *unit_read_root(const struct unit *unit, struct unit_root *root)
{
    struct cursor die = cursor_at(unit->bytes, unit->header_size, unit_is_big_endian(unit));
    struct cursor table = cursor_at(unit_abbreviations(unit), 0, false);
    uint64_t tag = find_abbreviation(&table, cursor_uleb(&die));
    struct root_strings strings = {0};
    struct attribute_spec spec;

    *root = (struct unit_root){
        .unit = unit,
        .is_partial = tag == DW_TAG_partial_unit,
        // A split unit states no base: its table starts after a header, which DWARF 4 lacks.
        .string_offsets =
            unit->str_offsets_start + (unit->sizes.version >= 5 ? 2U * unit->sizes.offset_size : 0),
        .has_dwo_id = unit->has_signature && !unit->is_type_unit,
        .dwo_id = unit->signature,
    };
    while (tag && attribute_spec_next(&table, &spec))
        note_attribute(root, &strings, spec.name,
                       form_read(&die, spec.form, spec.implicit, unit->sizes));
    if (tag > DW_TAG_immutable_type && !table.failed)
        return error_new(ERROR_INPUT, "a unit with tag 0x%" PRIx64 " is unsupported", tag);
    if (table.failed || die.failed ||
        (tag != DW_TAG_compile_unit && tag != DW_TAG_partial_unit && tag != DW_TAG_type_unit &&
         tag != DW_TAG_skeleton_unit))
        return unit_explain_failure(unit, error_damaged("its first entry is invalid"));

    root->name = unit_string(root, strings.name);
    root->directory = unit_string(root, strings.directory);
    root->producer = unit_string(root, strings.producer);
    root->dwo_name = unit_string(root, strings.dwo_name);
    return NULL;
}

// In a .dwp, the units of one .dwo share their abbreviations; elsewhere, their line table.
static uint64_t family_key(const struct unit_root *root)
{
    return root->unit->source->flavor == FLAVOR_SPLIT ? root->unit->abbrev_start : root->line_table;
}

static const struct unit *find_compile_unit(const struct unit_root *member)
{
    struct source *source = member->unit->source;
    struct unit_root root;

    source_find_all_units(source);
    pthread_mutex_lock(&source->lock);
    for (size_t i = 0; !source->knows_compile_units && i < source->info_unit_count; i++) {
        const struct unit *unit = source->units.items[i];

        if (unit->is_type_unit || !succeeded(unit_read_root(unit, &root)) || root.is_partial ||
            language_is_assembly(root.language))
            continue;
        if (!source->first_compile_unit)
            source->first_compile_unit = unit;
        map_put(&source->by_line_table, family_key(&root), unit);
    }
    source->knows_compile_units = true;
    pthread_mutex_unlock(&source->lock);

    const struct unit *found = map_get(&source->by_line_table, family_key(member));
    return found ? found : source->first_compile_unit;
}

void unit_note_referrer(struct unit *unit, const struct unit *referrer)
{
    const struct unit *program_unit = referrer->source->shared ? referrer : referrer->parent_unit;

    if (!unit->parent_unit && program_unit && unit->source == program_unit->source->shared)
        unit->parent_unit = program_unit;
}

void unit_root_inherit(struct unit_root *root)
{
    const struct unit *donor = root->unit->parent_unit;
    struct unit_root given;

    if (!donor && (root->unit->is_type_unit || root->is_partial))
        donor = find_compile_unit(root);
    if (!donor || !succeeded(unit_read_root(donor, &given)))
        return;
    unit_root_inherit(&given);
    if (!root->is_partial && !root->name)
        root->name = given.name;
    if (!root->directory && given.unit->source->shared != root->unit->source)
        root->directory = given.directory;
    root->producer = root->producer ? root->producer : given.producer;
    root->language = root->language ? root->language : given.language;
}
