#include "frontend/dwarf/die.h"

#include "frontend/dwarf/scan/outline.h"
#include "frontend/dwarf/scan/plain_abbrevs.h"

struct attribute {
    const struct handle *handle;
    const struct unit_root *root;
    Dwarf_Die entry;
    bool wants_references;
    Dwarf_Attribute handle_on_value;
    Dwarf_Half name, form;
    enum form_class class;
    Dwarf_Error failure;
};

// NUMBER_NAME_COUNT for an attribute that is no number of ours.
static enum number_name number_of(unsigned attribute)
{
    static const uint8_t names_from_1[] = {
        [DW_AT_accessibility] = 1 + NUMBER_ACCESSIBILITY,
        [DW_AT_alignment] = 1 + NUMBER_ALIGNMENT,
        [DW_AT_bit_offset] = 1 + NUMBER_BIT_OFFSET,
        [DW_AT_bit_size] = 1 + NUMBER_BIT_SIZE,
        [DW_AT_bit_stride] = 1 + NUMBER_BIT_STRIDE,
        [DW_AT_byte_size] = 1 + NUMBER_BYTE_SIZE,
        [DW_AT_byte_stride] = 1 + NUMBER_BYTE_STRIDE,
        [DW_AT_calling_convention] = 1 + NUMBER_CALLING_CONVENTION,
        [DW_AT_const_value] = 1 + NUMBER_CONSTANT,
        [DW_AT_count] = 1 + NUMBER_COUNT,
        [DW_AT_data_bit_offset] = 1 + NUMBER_DATA_BIT_OFFSET,
        [DW_AT_data_location] = 1 + NUMBER_DATA_LOCATION,
        [DW_AT_data_member_location] = 1 + NUMBER_LOCATION,
        [DW_AT_decl_file] = 1 + NUMBER_FILE,
        [DW_AT_decl_line] = 1 + NUMBER_LINE,
        [DW_AT_defaulted] = 1 + NUMBER_DEFAULTED,
        [DW_AT_discr_value] = 1 + NUMBER_DISCRIMINANT,
        [DW_AT_encoding] = 1 + NUMBER_ENCODING,
        [DW_AT_endianity] = 1 + NUMBER_ENDIANITY,
        [DW_AT_location] = 1 + NUMBER_LOCATION,
        [DW_AT_lower_bound] = 1 + NUMBER_LOWER_BOUND,
        [DW_AT_ordering] = 1 + NUMBER_ORDERING,
        [DW_AT_string_length] = 1 + NUMBER_STRING_LENGTH,
        [DW_AT_upper_bound] = 1 + NUMBER_UPPER_BOUND,
        [DW_AT_virtuality] = 1 + NUMBER_VIRTUALITY,
        [DW_AT_vtable_elem_location] = 1 + NUMBER_LOCATION,
    };

    return attribute < sizeof names_from_1 && names_from_1[attribute]
               ? (enum number_name)(names_from_1[attribute] - 1)
               : NUMBER_NAME_COUNT;
}

static unsigned flag_of(unsigned attribute)
{
    switch (attribute) {
    case DW_AT_declaration:
        return DIE_DECLARATION;
    case DW_AT_artificial:
        return DIE_ARTIFICIAL;
    case DW_AT_external:
        return DIE_EXTERNAL;
    case DW_AT_GNU_vector:
        return DIE_VECTOR;
    case DW_AT_deleted:
        return DIE_DELETED;
    case DW_AT_default_value:
        return DIE_DEFAULT_ARGUMENT;
    case DW_AT_export_symbols:
        return DIE_INLINE_NAMESPACE;
    case DW_AT_reference:
        return DIE_LVALUE_ONLY;
    case DW_AT_rvalue_reference:
        return DIE_RVALUE_ONLY;
    case ATTRIBUTE_GO_EMBEDDED_FIELD:
        return DIE_EMBEDDED;
    case DW_AT_APPLE_runtime_class:
        return DIE_OBJC_CLASS;
    case DW_AT_APPLE_objc_complete_type:
        return DIE_OBJC_COMPLETE;
    default:
        return 0;
    }
}

// dwarf_formsdata would turn a data1 of 139 into -117, so it reads only the signed forms.
static int read_constant(struct attribute *attribute, uint64_t *value)
{
    Dwarf_Attribute source = attribute->handle_on_value;
    Dwarf_Signed as_signed = 0;
    Dwarf_Unsigned as_unsigned = 0;
    Dwarf_Bool as_flag = 0;
    int status;

    if (attribute->form == DW_FORM_sdata || attribute->form == DW_FORM_implicit_const)
        status = dwarf_formsdata(source, &as_signed, &attribute->failure);
    else if (attribute->form == DW_FORM_flag || attribute->form == DW_FORM_flag_present)
        status = dwarf_formflag(source, &as_flag, &attribute->failure);
    else
        status = dwarf_formudata(source, &as_unsigned, &attribute->failure);
    *value = (uint64_t)as_signed | as_unsigned | (as_flag != 0);
    return status;
}

static int read_block(struct attribute *attribute, struct bytes *bytes)
{
    Dwarf_Block *block = NULL;
    Dwarf_Unsigned size = 0;
    Dwarf_Ptr data = NULL;
    int status;

    if (attribute->form == DW_FORM_exprloc) {
        status = dwarf_formexprloc(attribute->handle_on_value, &size, &data, &attribute->failure);
    } else {
        status = dwarf_formblock(attribute->handle_on_value, &block, &attribute->failure);
        if (status == DW_DLV_OK) {
            size = block->bl_len;
            data = block->bl_data;
            dwarf_dealloc(attribute->handle->debug, block, DW_DLA_BLOCK);
        }
    }
    *bytes = (struct bytes){data, size};
    return status;
}

// The unit starts at 0 in what libdwarf sees, so its "global" offsets are the raw values.
static int read_reference(struct attribute *attribute, struct form_value *reference)
{
    Dwarf_Off offset = 0;
    Dwarf_Sig8 signature;
    int status;

    if (!attribute->wants_references)
        return DW_DLV_OK;
    if (attribute->form == DW_FORM_ref_sup4 || attribute->form == DW_FORM_ref_sup8) {
        // The older libdwarf does not know these forms, but can say where the value lies.
        const struct unit *unit = attribute->handle->unit;

        status = dwarf_attr_offset(attribute->entry, attribute->handle_on_value, &offset,
                                   &attribute->failure);
        struct cursor value = cursor_at(unit->bytes, offset, unit_is_big_endian(unit));
        offset = form_read(&value, attribute->form, 0, unit->sizes).number;
    } else if (attribute->class == CLASS_SIGNATURE) {
        status = dwarf_formsig8(attribute->handle_on_value, &signature, &attribute->failure);
        if (status == DW_DLV_OK)
            offset = load_unsigned((const uint8_t *)signature.signature, sizeof signature.signature,
                                   unit_is_big_endian(attribute->handle->unit));
    } else {
        status = dwarf_global_formref(attribute->handle_on_value, &offset, &attribute->failure);
    }
    *reference = (struct form_value){attribute->class, offset};
    return status;
}

static int read_string(struct attribute *attribute, const char **string)
{
    Dwarf_Attribute source = attribute->handle_on_value;
    Dwarf_Unsigned number = 0;
    int status;

    if (attribute->class == CLASS_STRING_INDEX)
        status = dwarf_get_debug_str_index(source, &number, &attribute->failure);
    else if (attribute->class == CLASS_SHARED_STRING_OFFSET)
        status = dwarf_global_formref(source, &number, &attribute->failure);
    else
        return dwarf_formstring(source, (char **)string, &attribute->failure);
    *string = unit_string(attribute->root, (struct form_value){attribute->class, number});
    return status == DW_DLV_OK && !*string ? DW_DLV_NO_ENTRY : status;
}

static int read_wide_constant(struct attribute *attribute, struct bytes *bytes)
{
    Dwarf_Off offset = 0;

    if (attribute->form != DW_FORM_data16)
        return read_block(attribute, bytes);

    int status = dwarf_attr_offset(attribute->entry, attribute->handle_on_value, &offset,
                                   &attribute->failure);
    *bytes = bytes_slice(attribute->handle->unit->bytes, offset, sizeof(Dwarf_Form_Data16));
    return status;
}

static int read_number(struct attribute *attribute, enum number_name name, struct die *die)
{
    die->present |= 1U << name;
    if (name == NUMBER_DISCRIMINANT) {
        unsigned size = form_describe(attribute->form, attribute->handle->unit->sizes).size;

        if (attribute->class == CLASS_BLOCK)
            return read_wide_constant(attribute, &die->discriminant);
        die->discriminant_size = size ? size : sizeof(uint64_t);
    }
    if (attribute->class == CLASS_CONSTANT) {
        die->constant |= 1U << name;
        return read_constant(attribute, &die->numbers[name]);
    }
    if (name == NUMBER_LOCATION && attribute->class == CLASS_BLOCK)
        return read_block(attribute, &die->location);
    return DW_DLV_OK;
}

static int read_code_start(struct attribute *attribute, uint64_t *address)
{
    Dwarf_Unsigned value = 0;
    int status =
        attribute->form == DW_FORM_addr
            ? dwarf_formaddr(attribute->handle_on_value, &value, &attribute->failure)
            : dwarf_get_debug_addr_index(attribute->handle_on_value, &value, &attribute->failure);

    *address =
        attribute->form == DW_FORM_addr ? value : unit_address_by_index(attribute->root, value);
    return status;
}

static int read_frame_attribute(struct attribute *attribute, struct die *die)
{
    Dwarf_Off offset = 0;
    int status = DW_DLV_OK;

    if (attribute->name == DW_AT_low_pc)
        return read_code_start(attribute, &die->code_start);
    if (attribute->name == ATTRIBUTE_ADDRESS_OFFSET && attribute->class == CLASS_CONSTANT) {
        uint64_t addend = 0;

        status = read_constant(attribute, &addend);
        die->code_start += addend;
        return status;
    }
    if (attribute->name == DW_AT_frame_base && attribute->class == CLASS_BLOCK)
        return read_block(attribute, &die->frame_base);
    if (attribute->name == DW_AT_high_pc && attribute->class == CLASS_CONSTANT)
        return read_constant(attribute, &die->code_size);
    if (attribute->name == DW_AT_high_pc) { // before DWARF 4, an address
        status = read_code_start(attribute, &die->code_size);
        die->code_size -= die->code_start;
    } else if (attribute->name == DW_AT_object_pointer &&
               attribute->class == CLASS_UNIT_REFERENCE) {
        status = dwarf_global_formref(attribute->handle_on_value, &offset, &attribute->failure);
        die->object_pointer = offset;
    }
    return status;
}

static int read_attribute(struct attribute *attribute, struct die *die)
{
    switch (attribute->name) {
    case DW_AT_name:
        return read_string(attribute, &die->name);
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
    case DW_AT_GNU_template_name:
        return read_string(attribute, &die->second_name);
    case DW_AT_type:
        return read_reference(attribute, &die->type);
    case DW_AT_containing_type:
        return die->tag == DW_TAG_ptr_to_member_type ? read_reference(attribute, &die->origin)
                                                     : DW_DLV_OK;
    case DW_AT_specification:
    case DW_AT_abstract_origin:
    case DW_AT_signature:
    case DW_AT_import:
        return read_reference(attribute, &die->origin);
    case DW_AT_low_pc:
    case ATTRIBUTE_ADDRESS_OFFSET:
    case DW_AT_high_pc:
    case DW_AT_frame_base:
    case DW_AT_object_pointer:
        return attribute->handle->reads_frames ? read_frame_attribute(attribute, die) : DW_DLV_OK;
    default:
        break;
    }

    enum number_name name = number_of(attribute->name);
    if (name != NUMBER_NAME_COUNT)
        return read_number(attribute, name, die);

    uint64_t is_set = 0;
    int status = flag_of(attribute->name) && attribute->class == CLASS_CONSTANT
                     ? read_constant(attribute, &is_set)
                     : DW_DLV_OK;
    die->flags |= is_set ? flag_of(attribute->name) : 0;
    return status;
}

static int identify_and_read(struct attribute *attribute, struct die *die)
{
    int status = dwarf_whatattr(attribute->handle_on_value, &attribute->name, &attribute->failure);

    if (status == DW_DLV_OK)
        status = dwarf_whatform(attribute->handle_on_value, &attribute->form, &attribute->failure);
    if (status != DW_DLV_OK)
        return status;
    attribute->class = form_describe(attribute->form, attribute->handle->unit->sizes).class;
    return read_attribute(attribute, die);
}

struct error *die_read(const struct handle *handle, const struct unit_root *root, Dwarf_Die entry,
                       bool wants_references, struct die *die)
{
    struct attribute attribute = {
        .handle = handle, .root = root, .entry = entry, .wants_references = wants_references};
    Dwarf_Attribute *list = NULL;
    Dwarf_Signed count = 0;
    Dwarf_Half tag = 0;
    int status = dwarf_tag(entry, &tag, &attribute.failure);

    *die = (struct die){.tag = tag};
    if (status == DW_DLV_OK)
        status = dwarf_attrlist(entry, &list, &count, &attribute.failure);
    if (status != DW_DLV_OK)
        return status == DW_DLV_NO_ENTRY ? NULL : handle_error(handle, status, attribute.failure);

    for (Dwarf_Signed i = 0; i < count; i++) {
        attribute.handle_on_value = list[i];
        if (status == DW_DLV_OK)
            status = identify_and_read(&attribute, die);
        dwarf_dealloc_attribute(list[i]);
    }
    dwarf_dealloc(handle->debug, list, DW_DLA_LIST);
    return handle_error(handle, status, attribute.failure);
}

struct error *die_read_at(const struct handle *handle, const struct unit_root *root,
                          uint64_t offset, struct die *die)
{
    Dwarf_Die entry = NULL;
    Dwarf_Error failure = NULL;
    int status = dwarf_offdie_b(handle->debug, offset, handle->is_info, &entry, &failure);

    PASS(handle_error(handle, status, failure));
    struct error *error = die_read(handle, root, entry, false, die);
    dwarf_dealloc_die(entry);
    return error;
}

struct error *die_read_some(const struct handle *handle, const struct unit_root *root,
                            uint64_t offset, const uint16_t *names, size_t count, struct die *die)
{
    struct attribute attribute = {.handle = handle, .root = root};
    Dwarf_Half tag = 0;
    int status = dwarf_offdie_b(handle->debug, offset, handle->is_info, &attribute.entry,
                                &attribute.failure);

    PASS(handle_error(handle, status, attribute.failure));
    status = dwarf_tag(attribute.entry, &tag, &attribute.failure);
    *die = (struct die){.tag = tag};
    for (size_t i = 0; i < count && status == DW_DLV_OK; i++) {
        status =
            dwarf_attr(attribute.entry, names[i], &attribute.handle_on_value, &attribute.failure);
        if (status != DW_DLV_OK)
            break;
        status = identify_and_read(&attribute, die);
        dwarf_dealloc_attribute(attribute.handle_on_value);
    }
    dwarf_dealloc_die(attribute.entry);
    return handle_error(handle, status, attribute.failure);
}

uint64_t die_address(const struct die *die, const struct unit_root *root)
{
    struct cursor expression = cursor_at(die->location, 0, unit_is_big_endian(root->unit));
    uint8_t operation = cursor_u8(&expression);
    uint64_t address = operation == DW_OP_addr
                           ? cursor_unsigned(&expression, root->unit->sizes.address_size)
                           : unit_address_by_index(root, cursor_uleb(&expression));

    // clang merges a file's variables into one on some machines.
    if (address != UNKNOWN && cursor_left(&expression) && *expression.next == DW_OP_plus_uconst) {
        cursor_skip(&expression, 1);
        address += cursor_uleb(&expression);
    }
    return operation_pushes_address(operation) && !expression.failed && !cursor_left(&expression)
               ? address
               : UNKNOWN;
}

uint64_t die_size(const struct die *die)
{
    uint64_t size = die_number(die, NUMBER_BYTE_SIZE, UNKNOWN);

    return size <= MAX_TYPE_SIZE ? size : UNKNOWN;
}

uint64_t die_alignment(const struct die *die)
{
    uint64_t align = die_number(die, NUMBER_ALIGNMENT, 0);

    return is_power_of_two(align) && align <= UINT32_MAX ? align : 0;
}

// Reads an operation that pushes a constant. Fails the cursor on any other.
static uint64_t read_pushed_constant(struct cursor *expression)
{
    uint8_t operation = cursor_u8(expression);

    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
        return operation - (uint64_t)DW_OP_lit0;
    if (operation == DW_OP_constu || operation == DW_OP_consts)
        return cursor_leb(expression, operation == DW_OP_consts);
    if (operation < DW_OP_const1u || operation > DW_OP_const8s) {
        cursor_fail(expression);
        return 0;
    }

    unsigned size = 1U << (operation - DW_OP_const1u) / 2;
    uint64_t value = cursor_unsigned(expression, size);
    return (operation - DW_OP_const1u) % 2 ? (uint64_t)sign_extend(value, size) : value;
}

uint64_t die_location(const struct die *die, bool big_endian)
{
    struct cursor expression = cursor_at(die->location, 0, big_endian);
    uint64_t value;

    if (!die->location.size)
        return die_number(die, NUMBER_LOCATION, UNKNOWN);
    if (die->location.data[0] == DW_OP_plus_uconst) {
        cursor_skip(&expression, 1);
        value = cursor_uleb(&expression);
    } else {
        value = read_pushed_constant(&expression);
        if (cursor_left(&expression) == 1 && *expression.next == DW_OP_plus)
            cursor_skip(&expression, 1);
    }
    return expression.failed || cursor_left(&expression) ? UNKNOWN : value;
}

// The expression is: object + *(*object - N).
int64_t die_vtable_offset(const struct die *die, bool big_endian)
{
    static const uint8_t before[] = {DW_OP_dup, DW_OP_deref};
    static const uint8_t after[] = {DW_OP_minus, DW_OP_deref, DW_OP_plus};
    struct cursor expression = cursor_at(die->location, 0, big_endian);

    if (!bytes_equal(cursor_bytes(&expression, sizeof before),
                     (struct bytes){before, sizeof before}))
        return 0;

    uint64_t distance = read_pushed_constant(&expression);
    struct bytes rest = cursor_bytes(&expression, cursor_left(&expression));
    return distance <= INT32_MAX && bytes_equal(rest, (struct bytes){after, sizeof after})
               ? -(int64_t)distance
               : 0;
}
