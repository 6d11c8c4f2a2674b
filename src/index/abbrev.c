#include "index/abbrev.h"

#include "base/hash.h"

enum {
    // Compilers number abbreviations from 1, so an array indexed by code stays small.
    LARGEST_CODE = 1 << 18,
    MOST_ATTRIBUTES = 64,
};

struct attribute {
    struct form form;
    uint8_t slot;
    uint64_t implicit;
};

// Attributes whose values tell two types apart, beyond those with a slot of their own.
static bool is_trait(uint64_t name)
{
    switch (name) {
    case DW_AT_accessibility:
    case DW_AT_alignment:
    case DW_AT_bit_offset:
    case DW_AT_bit_size:
    case DW_AT_byte_size:
    case DW_AT_const_value:
    case DW_AT_count:
    case DW_AT_data_bit_offset:
    case DW_AT_data_member_location:
    case DW_AT_default_value:
    case DW_AT_defaulted:
    case DW_AT_deleted:
    case DW_AT_discr_value:
    case DW_AT_encoding:
    case DW_AT_export_symbols:
    case DW_AT_external:
    case DW_AT_GNU_vector:
    case DW_AT_lower_bound:
    case DW_AT_reference:
    case DW_AT_rvalue_reference:
    case DW_AT_upper_bound:
    case DW_AT_vtable_elem_location:
        return true;
    default:
        return false;
    }
}

static enum slot named_slot(uint64_t name, unsigned tag)
{
    switch (name) {
    case DW_AT_sibling:
        return SLOT_SIBLING;
    case DW_AT_name:
        return SLOT_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return tag == DW_TAG_member || tag == DW_TAG_variable ? SLOT_NONE : SLOT_SECOND_NAME;
    case DW_AT_GNU_template_name:
        return SLOT_SECOND_NAME;
    case DW_AT_type:
        return SLOT_TYPE;
    case DW_AT_specification:
    case DW_AT_abstract_origin:
    case DW_AT_signature:
    case DW_AT_import:
        return SLOT_ORIGIN;
    case DW_AT_containing_type:
        return tag == DW_TAG_ptr_to_member_type ? SLOT_ORIGIN : SLOT_NONE;
    case DW_AT_decl_file:
        return tag_is_record(tag) ? SLOT_FILE : SLOT_NONE;
    case DW_AT_decl_line:
        return tag_is_record(tag) ? SLOT_LINE : SLOT_NONE;
    case DW_AT_declaration:
        return SLOT_DECLARATION;
    case DW_AT_artificial:
        return SLOT_ARTIFICIAL;
    case DW_AT_virtuality:
        return SLOT_VIRTUALITY;
    default:
        return SLOT_NONE;
    }
}

static struct attribute describe_attribute(struct abbrev *abbrev, const struct attribute_spec *spec,
                                           struct form_sizes sizes)
{
    struct attribute attribute = {
        .form = form_describe(spec->form, sizes),
        .slot = (uint8_t)named_slot(spec->name, abbrev->tag),
        .implicit = (uint64_t)spec->implicit,
    };
    enum form_class class = attribute.form.class;

    abbrev->is_unknown |= attribute.form.layout == LAYOUT_UNKNOWN;
    if (spec->name == DW_AT_const_value)
        abbrev->flags |= ENTRY_HAS_CONSTANT;
    if (attribute.slot == SLOT_SECOND_NAME)
        abbrev->flags |= ENTRY_HAS_LINKAGE_NAME;
    if (attribute.slot == SLOT_SIBLING && class != CLASS_UNIT_REFERENCE)
        attribute.slot = SLOT_NONE;
    if (attribute.slot != SLOT_NONE) {
        abbrev->classes[attribute.slot] = (uint8_t) class;
    } else if (is_trait(spec->name)) {
        // The value of a reference, such as a run-time bound, differs between equal types.
        abbrev->trait_seed = hash_mix(abbrev->trait_seed, spec->name << 8 | class);
        if (SLOT_FIRST_TRAIT + abbrev->trait_count == SLOT_COUNT)
            abbrev->is_unknown = true;
        else if (class == CLASS_CONSTANT || class == CLASS_BLOCK)
            attribute.slot = SLOT_FIRST_TRAIT + abbrev->trait_count++;
    }
    return attribute;
}

// Stores the slots up to `last_slot`, and steps over the rest.
static struct plan compile_plan(struct abbrev_table *table, const struct attribute *attributes,
                                size_t count, enum slot last_slot)
{
    struct plan plan = {.first_step = (uint32_t)table->steps.count};

    VECTOR_RESERVE(&table->steps, table->steps.count + count);
    ARRAY_EACH (attribute, attributes, count) {
        struct form form = attribute->form;
        uint8_t slot = attribute->slot <= last_slot ? attribute->slot : SLOT_NONE;
        uint64_t mask = form.size < 8 ? (UINT64_C(1) << 8 * form.size) - 1 : UINT64_MAX;

        if (slot == SLOT_NONE && (form.layout == LAYOUT_FIXED || form.layout == LAYOUT_IMPLICIT)) {
            plan.final_skip += form.size;
            continue;
        }
        table->steps.items[table->steps.count++] = (struct step){
            plan.final_skip,
            form.layout,
            form.size,
            slot,
            form.layout == LAYOUT_IMPLICIT ? attribute->implicit : mask,
        };
        plan.final_skip = 0;
        plan.step_count++;
    }
    return plan;
}

static bool compile_abbrev(struct abbrev_table *table, struct cursor *cursor,
                           struct form_sizes sizes, struct abbrev *abbrev)
{
    struct attribute attributes[MOST_ATTRIBUTES];
    struct attribute_spec spec;
    size_t count = 0;
    uint64_t tag = cursor_uleb(cursor);

    *abbrev = (struct abbrev){.tag = (uint16_t)tag, .role = (uint8_t)die_role(tag)};
    abbrev->has_children = cursor_u8(cursor) != 0;
    while (attribute_spec_next(cursor, &spec)) {
        if (count == MOST_ATTRIBUTES)
            return false;
        attributes[count++] = describe_attribute(abbrev, &spec, sizes);
        // gcc's -g1 has frame bases too, but says -g1; clang's has neither types nor frames.
        table->describes_types |= spec.name == DW_AT_type || spec.name == DW_AT_byte_size ||
                                  spec.name == DW_AT_frame_base;
    }
    if (abbrev->role != ROLE_KEPT)
        abbrev->skipping = compile_plan(table, attributes, count,
                                        abbrev->role == ROLE_BARREN ? SLOT_SIBLING : SLOT_NONE);
    if (abbrev->role >= ROLE_KEPT)
        abbrev->reading = compile_plan(table, attributes, count, SLOT_COUNT);
    return tag != 0 && tag <= UINT16_MAX && !cursor->failed;
}

bool abbrev_table_compile(struct abbrev_table *table, const struct unit *unit)
{
    struct cursor cursor = cursor_at(unit_abbreviations(unit), 0, false);
    struct form_sizes sizes = unit->sizes;
    uint64_t key = hash_mix(hash_mix(unit->source->salt, unit->abbrev_start + unit->abbrev_offset),
                            sizes.version << 16 | sizes.address_size << 8 | sizes.offset_size);

    if (table->key == key)
        return true;
    table->key = 0;
    table->by_code.count = table->steps.count = 0;
    table->describes_types = false;
    while (cursor_left(&cursor) > 0) {
        uint64_t code = cursor_uleb(&cursor);
        if (code == 0)
            break;
        if (code > LARGEST_CODE)
            return false;
        while (table->by_code.count <= code)
            VECTOR_PUSH(&table->by_code, (struct abbrev){0});

        struct abbrev *abbrev = &table->by_code.items[code];
        if (abbrev->tag || !compile_abbrev(table, &cursor, sizes, abbrev))
            return false;
    }
    table->key = key;
    return true;
}

void abbrev_table_free(struct abbrev_table *table)
{
    VECTOR_FREE(&table->by_code);
    VECTOR_FREE(&table->steps);
}
