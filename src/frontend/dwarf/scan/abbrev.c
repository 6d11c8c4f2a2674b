#include "frontend/dwarf/scan/abbrev.h"

#include "base/hash.h"

enum {
    MAX_ATTRIBUTES = 64,
};

// The attributes that take room in a DIE, each as a step of its own.
struct attributes {
    struct step steps[MAX_ATTRIBUTES];
    size_t count;
};

// Attributes whose values tell two types apart, beyond those with a slot of their own.
static bool is_trait(uint64_t name)
{
    switch (name) {
    case DW_AT_accessibility:
    case DW_AT_alignment:
    case DW_AT_APPLE_objc_complete_type:
    case DW_AT_APPLE_runtime_class:
    case DW_AT_bit_offset:
    case DW_AT_bit_size:
    case DW_AT_bit_stride:
    case DW_AT_byte_size:
    case DW_AT_byte_stride:
    case DW_AT_calling_convention:
    case DW_AT_const_value:
    case DW_AT_count:
    case DW_AT_data_bit_offset:
    case DW_AT_data_location:
    case DW_AT_data_member_location:
    case DW_AT_defaulted:
    case DW_AT_deleted:
    case DW_AT_discr_value:
    case DW_AT_encoding:
    case DW_AT_endianity:
    case DW_AT_export_symbols:
    case DW_AT_external:
    case DW_AT_GNU_vector:
    case DW_AT_lower_bound:
    case DW_AT_ordering:
    case DW_AT_reference:
    case DW_AT_rvalue_reference:
    case DW_AT_upper_bound:
    case DW_AT_vtable_elem_location:
    case ATTRIBUTE_GO_EMBEDDED_FIELD:
        return true;
    default:
        return false;
    }
}

static enum slot slot_of(uint64_t name, unsigned tag)
{
    switch (name) {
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
        return tag_is_record(tag) || tag == DW_TAG_member ? SLOT_LINE : SLOT_NONE;
    case DW_AT_declaration:
        return SLOT_DECLARATION;
    case DW_AT_artificial:
        return SLOT_ARTIFICIAL;
    case DW_AT_virtuality:
        return SLOT_VIRTUALITY;
    case DW_AT_default_value:
        return SLOT_DEFAULT_ARGUMENT;
    default:
        return is_trait(name) ? SLOT_TRAIT : SLOT_NONE;
    }
}

void entry_take_value(struct entry *entry, const struct step *step, uint64_t value)
{
    switch (step->slot) {
    case SLOT_TYPE:
        entry->type = value;
        break;
    case SLOT_ORIGIN:
        entry->origin = value;
        break;
    case SLOT_FILE:
        entry->file = (uint32_t)value;
        break;
    case SLOT_LINE:
        entry->line = (uint32_t)value;
        break;
    case SLOT_DECLARATION:
        entry->flags |= value ? ENTRY_DECLARATION : 0;
        break;
    case SLOT_ARTIFICIAL:
        entry->flags |= value ? ENTRY_ARTIFICIAL : 0;
        break;
    case SLOT_VIRTUALITY:
        entry->flags |= value ? ENTRY_VIRTUAL : 0;
        break;
    case SLOT_DEFAULT_ARGUMENT:
        entry->flags |= value ? ENTRY_IS_DEFAULT_ARGUMENT : 0;
        break;
    default:
        break;
    }
    entry->traits += step->weight * value;
}

// Gives the step its slot, and notes in the abbreviation what needs no DIE to be known.
static void assign_slot(struct abbrev *abbrev, const struct attribute_spec *spec, struct step *step)
{
    struct entry *common = &abbrev->common;
    enum slot slot = slot_of(spec->name, common->tag);
    uint8_t class = step->form.class;
    bool is_wanted = class == CLASS_CONSTANT;

    if (slot == SLOT_NONE)
        return;
    if (slot >= SLOT_TRAIT && abbrev->layout_attribute_count < MAX_LAYOUT_ATTRIBUTES)
        abbrev->layout_attributes[abbrev->layout_attribute_count++] = (uint16_t)spec->name;
    if (slot == SLOT_TRAIT || slot == SLOT_VIRTUALITY || slot == SLOT_DEFAULT_ARGUMENT) {
        // The value of a reference, such as a run-time bound, differs between equal types.
        step->weight = hash_mix(spec->name, class) | 1;
        common->traits += hash_mix(step->weight, 0);
        common->flags |= spec->name == DW_AT_const_value ? ENTRY_HAS_CONSTANT : 0;
        is_wanted |= slot == SLOT_TRAIT && class == CLASS_BLOCK;
    } else if (slot == SLOT_NAME) {
        abbrev->name_class = class;
        is_wanted = true;
    } else if (slot == SLOT_SECOND_NAME) {
        common->flags |= ENTRY_HAS_LINKAGE_NAME;
        is_wanted = true;
    } else if (slot == SLOT_TYPE || slot == SLOT_ORIGIN) {
        *(slot == SLOT_TYPE ? &common->type_class : &common->origin_class) = class;
        is_wanted = true;
    }
    step->slot = is_wanted ? (uint8_t)slot : SLOT_NONE;
    if (is_wanted && step->form.layout == LAYOUT_IMPLICIT) {
        entry_take_value(common, step, (uint64_t)spec->implicit);
        step->slot = SLOT_NONE;
    }
}

// Neighbours of fixed size fold into one skip, unless their values are to be read.
static struct plan compile_plan(struct abbrev_table *table, const struct step *steps, size_t count,
                                bool reads_values)
{
    struct plan plan = {.first_step = (uint32_t)table->steps.count};

    ARRAY_EACH (step, steps, count) {
        if (step->form.layout == LAYOUT_FIXED && (!reads_values || step->slot == SLOT_NONE)) {
            plan.final_skip += step->form.size;
            continue;
        }
        VECTOR_PUSH(&table->steps, *step);
        VECTOR_LAST(&table->steps)->skip = plan.final_skip;
        plan.final_skip = 0;
        plan.step_count++;
    }
    return plan;
}

// Returns false unless every value that is kept can be a field.
static bool place_fields(struct abbrev *abbrev, const struct attributes *attributes)
{
    // Of a function's linkage names, only those that the model keeps are worth a cache miss.
    bool wants_second_name =
        abbrev->common.tag != DW_TAG_subprogram || (abbrev->common.flags & ENTRY_VIRTUAL);
    unsigned end = 0;
    unsigned traits = 0;

    for (size_t i = abbrev->starts_with_name; i < attributes->count; i++) {
        const struct step *step = &attributes->steps[i];

        end += step->form.layout == LAYOUT_FIXED ? step->form.size : UINT8_MAX + 1;
        if (step->slot == SLOT_NONE || (step->slot == SLOT_SECOND_NAME && !wants_second_name))
            continue;
        if (step->slot > SLOT_TRAIT || end > UINT8_MAX || step->form.size > 4 ||
            (step->slot == SLOT_TRAIT && traits == TRAIT_FIELDS))
            return false;

        struct field *field = &abbrev->fields[step->slot];
        if (step->slot == SLOT_TRAIT) {
            field += traits;
            abbrev->weights[traits++] = step->weight;
        }
        *field = (struct field){(uint8_t)end, (uint8_t)(8 * step->form.size)};
    }
    if (abbrev->fields[SLOT_FILE].bits)
        abbrev->common.file = 0; // the field is added to it
    abbrev->has_rare_fields =
        abbrev->fields[SLOT_ORIGIN].bits || abbrev->fields[SLOT_FILE].bits || traits > 1;
    return true;
}

static bool leads_elsewhere(const struct entry *common)
{
    bool is_in_chain = tag_is_typedef(common->tag) || tag_is_qualifier(common->tag) ||
                       common->tag == DW_TAG_atomic_type;

    return common->tag == DW_TAG_imported_unit || entry_is_proxy(common) ||
           (is_in_chain && common->type_class != CLASS_OTHER &&
            common->type_class != CLASS_UNIT_REFERENCE);
}

static struct masked_field masked(struct field field)
{
    return (struct masked_field){(uint32_t)((UINT64_C(1) << field.bits) - 1),
                                 1U + field.end - field.bits / 8U};
}

static struct usual_child usual_child_of(const struct abbrev *abbrev)
{
    if (!abbrev->deferrable_tag || abbrev->skipping.step_count || abbrev->has_rare_fields ||
        abbrev->skipping.final_skip >= MAX_USUAL_SIZE ||
        (abbrev->name_class != CLASS_OTHER && abbrev->name_class != CLASS_STRING_OFFSET))
        return (struct usual_child){0};
    return (struct usual_child){
        .tag = abbrev->deferrable_tag,
        .size = 1U + abbrev->skipping.final_skip,
        .name = masked(abbrev->fields[SLOT_NAME]),
        .type = masked(abbrev->fields[SLOT_TYPE]),
        .line = masked(abbrev->fields[SLOT_LINE]),
        .trait = masked(abbrev->fields[SLOT_TRAIT]),
        .trait_weight = abbrev->weights[0],
        .constant = abbrev->common.traits + abbrev->hash_of_constants,
    };
}

static void note_deferral(struct abbrev *abbrev)
{
    const struct entry *common = &abbrev->common;

    if (common->origin_class == CLASS_OTHER)
        abbrev->deferred_tag = tag_is_record(common->tag)              ? DW_TAG_member
                               : common->tag == DW_TAG_subroutine_type ? DW_TAG_formal_parameter
                                                                       : 0;
    if ((common->tag == DW_TAG_member || common->tag == DW_TAG_formal_parameter) &&
        abbrev->has_fields && !abbrev->has_children && common->type_class == CLASS_UNIT_REFERENCE &&
        common->origin_class == CLASS_OTHER && !(common->flags & ENTRY_DECLARATION))
        abbrev->deferrable_tag = (uint8_t)common->tag;
    abbrev->hash_of_constants =
        common->line * LINE_WEIGHT + (common->flags << 8 | abbrev->name_class) * KIND_WEIGHT;
    abbrev->usual = usual_child_of(abbrev);
}

static struct stride stride_of(const struct abbrev *abbrev, bool reads_values)
{
    unsigned tag = abbrev->common.tag;
    bool is_value = tag == DW_TAG_enumeration_type || entry_is_variable(&abbrev->common);
    struct stride stride = {
        .depth_change = (int8_t)abbrev->has_children,
        .is_named_type = tag_is_record(tag) || tag_is_typedef(tag) || (reads_values && is_value),
    };

    if (abbrev->has_children && abbrev->sibling_size) {
        if (abbrev->role == ROLE_BARREN || (tag == DW_TAG_enumeration_type && !reads_values))
            stride.barren_kind = BARREN_ALWAYS;
        else if (tag_is_record(tag))
            stride.barren_kind = BARREN_IN_C;
    }
    if (abbrev->state == ABBREV_READY && !abbrev->starts_with_name &&
        !abbrev->skipping.step_count && abbrev->skipping.final_skip < UINT8_MAX &&
        (!stride.barren_kind || abbrev->sibling_size == USUAL_SIBLING_SIZE))
        stride.size = (uint8_t)(1 + abbrev->skipping.final_skip);
    return stride;
}

static bool read_attributes(struct abbrev_table *table, struct cursor *cursor,
                            struct form_sizes sizes, struct abbrev *abbrev,
                            struct attributes *attributes)
{
    struct attribute_spec spec;

    for (attributes->count = 0; attribute_spec_next(cursor, &spec);) {
        struct step step = {.form = form_describe(spec.form, sizes)};

        if (abbrev->role >= ROLE_KEPT)
            assign_slot(abbrev, &spec, &step);
        if (table->reads_values && abbrev->role == ROLE_VARIABLE && spec.name == DW_AT_location &&
            step.form.layout == LAYOUT_BLOCK)
            step.slot = SLOT_LOCATION;
        if (step.form.layout == LAYOUT_UNKNOWN)
            abbrev->state = ABBREV_UNKNOWN;
        abbrev->sibling_size = spec.name == DW_AT_sibling && step.form.class == CLASS_UNIT_REFERENCE
                                   ? (uint8_t)step.form.size
                                   : 0;
        // gcc's -g1 has frame bases too, but says -g1; clang's has neither types nor frames.
        abbrev->describes_types |= spec.name == DW_AT_type || spec.name == DW_AT_byte_size ||
                                   spec.name == DW_AT_frame_base;
        abbrev->has_extension |=
            spec.form == FORM_ADDRESS_INDEX_AND_OFFSET || spec.name == DW_AT_GNU_dwo_id;
        if (attributes->count + 2 > MAX_ATTRIBUTES)
            return false;
        if (step.form.layout != LAYOUT_IMPLICIT)
            attributes->steps[attributes->count++] = step;
        if (spec.form == FORM_ADDRESS_INDEX_AND_OFFSET)
            attributes->steps[attributes->count++] =
                (struct step){.form = {LAYOUT_FIXED, CLASS_OTHER, ADDRESS_OFFSET_SIZE}};
    }
    return !cursor->failed;
}

bool abbrev_compile(struct abbrev_table *table, struct cursor *cursor, const struct unit *unit,
                    struct abbrev *abbrev)
{
    struct attributes attributes;
    const struct step *steps = attributes.steps;
    uint64_t tag = cursor_uleb(cursor);
    bool is_native = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !unit_is_big_endian(unit);

    abbrev->state = ABBREV_READY;
    abbrev->role = (uint8_t)die_role(tag);
    abbrev->has_children = cursor_u8(cursor) != 0;
    abbrev->is_landmark = tag_is_landmark((unsigned)tag);
    abbrev->is_wrapper = tag_is_wrapper((unsigned)tag);
    abbrev->common.tag = (uint16_t)tag;
    abbrev->common.file = UINT32_MAX;
    if (tag == 0 || tag > UINT16_MAX ||
        !read_attributes(table, cursor, unit->sizes, abbrev, &attributes))
        return false;

    abbrev->starts_with_name =
        attributes.count && steps->slot == SLOT_NAME && steps->form.layout == LAYOUT_STRING;
    abbrev->skipping = compile_plan(table, steps + abbrev->starts_with_name,
                                    attributes.count - abbrev->starts_with_name, false);
    abbrev->stride = stride_of(abbrev, table->reads_values);
    if (abbrev->role < ROLE_KEPT)
        return true;
    abbrev->leads_elsewhere = leads_elsewhere(&abbrev->common);
    abbrev->has_fields = is_native && place_fields(abbrev, &attributes);
    if (!abbrev->has_fields)
        abbrev->reading = compile_plan(table, steps, attributes.count, true);
    note_deferral(abbrev);
    return true;
}
