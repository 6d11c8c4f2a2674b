// Call frame information (DWARF 5, section 6.4), from .eh_frame or .debug_frame.
//
// Think of a table with a row for each address and a column for each register, which says where the
// caller's value of that register is. To keep it small, each function has a *frame description
// entry* (FDE) with a program that changes the row as the address advances:
//
//   push %rbp         the frame's address is rsp + 16; the caller's rbp is at that address - 16
//   mov %rsp, %rbp    the frame's address is rbp + 16
//
// What functions share, such as the first row, is in a *common information entry* (CIE). .eh_frame
// is the Linux Standard Base's variant, in which addresses are encoded in one of several ways.
//
// libdwarf can read these too, but is shown only single units here (see handle.h), and its two
// generations return rules in different structs.
#include "frontend/dwarf/frames/expression.h"
#include "frontend/dwarf/frames/sections.h"
#include "frontend/frames.h"

enum {
    MAX_REMEMBERED_ROWS = 8,
    OPERATION_MASK = 0xc0, // three operations keep an operand in their other six bits
    ENCODING_FORMAT_MASK = 0x0f,
    ENCODING_BASE_MASK = 0x70,
    X86_64_COUNTER_REGISTER = 16,
};

struct frame_section {
    struct bytes bytes;
    uint64_t address;
    bool is_for_exceptions;
};

struct indexed_function {
    uint64_t start, end;
    const struct frame_section *section;
    uint64_t offset; // of its FDE
};

struct unwind_table {
    struct frame_section sections[2];
    VECTOR(struct indexed_function) functions; // by address
    bool is_x86_64;
    struct arena arena;
};

// An FDE, with what its CIE says.
struct description {
    uint64_t start, end;
    uint64_t code_factor, data_factor, return_register;
    uint8_t encoding;
    bool has_augmentation_data, is_signal_frame;
    const struct frame_section *section;
    struct cursor common_program, program;
};

static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding,
                             const struct frame_section *section)
{
    static const uint8_t sizes[ENCODING_FORMAT_MASK + 1] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8,
        [DW_EH_PE_sdata2] = 2, [DW_EH_PE_sdata4] = 4, [DW_EH_PE_sdata8] = 8};
    uint64_t here = section->address + cursor_offset(cursor);
    uint8_t format = encoding & ENCODING_FORMAT_MASK;
    uint64_t value = sizes[format] ? cursor_unsigned(cursor, sizes[format])
                                   : cursor_leb(cursor, format == DW_EH_PE_sleb128);

    if (sizes[format] && format >= DW_EH_PE_sdata2)
        value = (uint64_t)sign_extend(value, sizes[format]);
    if ((encoding & ENCODING_BASE_MASK) > DW_EH_PE_pcrel)
        cursor_fail(cursor);
    return encoding & ENCODING_BASE_MASK ? here + value : value;
}

// A cursor on the entry at `offset`, past its header. `common` is the offset of an FDE's CIE, or
// UNKNOWN for a CIE.
static struct cursor open_entry(const struct frame_section *section, uint64_t offset,
                                uint64_t *common)
{
    struct cursor entry = cursor_at(section->bytes, offset, false);
    uint8_t offset_size = 4;
    uint64_t length = read_initial_length(&entry, &offset_size);
    uint64_t here = cursor_offset(&entry);

    if (length > cursor_left(&entry))
        cursor_fail(&entry);
    else
        entry.end = entry.next + length;
    *common = cursor_unsigned(&entry, section->is_for_exceptions ? 4 : offset_size);
    if (section->is_for_exceptions)
        *common = *common ? here - *common : UNKNOWN;
    else if (*common == UINT32_MAX && offset_size == 4)
        *common = UNKNOWN;
    return entry;
}

// Each letter after the "z" stands for an item of the data.
static void read_augmentation(const char *letters, struct cursor data, struct description *result)
{
    for (; *letters; letters++)
        if (*letters == 'R')
            result->encoding = cursor_u8(&data);
        else if (*letters == 'P')
            read_encoded(&data, cursor_u8(&data) & ENCODING_FORMAT_MASK, result->section);
        else if (*letters == 'L')
            cursor_skip(&data, 1);
        else if (*letters == 'S')
            result->is_signal_frame = true;
}

static bool read_common_entry(uint64_t offset, struct description *result)
{
    uint64_t common;
    struct cursor entry = open_entry(result->section, offset, &common);
    uint8_t version = cursor_u8(&entry);
    const char *augmentation = cursor_string(&entry);

    cursor_skip(&entry, version >= 4 ? 2 : 0); // the sizes of an address and of a segment
    result->code_factor = cursor_uleb(&entry);
    result->data_factor = (uint64_t)cursor_sleb(&entry);
    result->return_register = version == 1 ? cursor_u8(&entry) : cursor_uleb(&entry);
    result->has_augmentation_data = *augmentation == 'z';
    if (result->has_augmentation_data) {
        uint64_t size = cursor_uleb(&entry);

        read_augmentation(augmentation + 1, entry, result);
        cursor_skip(&entry, size);
    }
    result->common_program = entry;
    return !entry.failed && common == UNKNOWN && result->return_register < MAX_REGISTERS &&
           (!*augmentation || result->has_augmentation_data);
}

// Returns false for a CIE, or an FDE that makes no sense.
static bool read_description(const struct frame_section *section, uint64_t offset,
                             struct description *result)
{
    uint64_t common;
    struct cursor entry = open_entry(section, offset, &common);

    *result = (struct description){.section = section};
    if (common == UNKNOWN || !read_common_entry(common, result))
        return false;
    result->start = read_encoded(&entry, result->encoding, section);
    result->end =
        result->start + read_encoded(&entry, result->encoding & ENCODING_FORMAT_MASK, section);
    cursor_skip(&entry, result->has_augmentation_data ? cursor_uleb(&entry) : 0);
    result->program = entry;
    return !entry.failed;
}

static void index_section(struct unwind_table *table, const struct frame_section *section)
{
    struct cursor entries = cursor_at(section->bytes, 0, false);

    while (cursor_left(&entries)) {
        uint64_t offset = cursor_offset(&entries);
        struct description found;
        uint8_t offset_size;

        // A linker gives the address 0 to what it has dropped.
        if (read_description(section, offset, &found) && found.start && found.start < found.end)
            VECTOR_PUSH(&table->functions,
                        (struct indexed_function){found.start, found.end, section, offset});
        cursor_skip(&entries, read_initial_length(&entries, &offset_size));
    }
}

static int compare_functions(const void *a, const void *b)
{
    return COMPARE(((const struct indexed_function *)a)->start,
                   ((const struct indexed_function *)b)->start);
}

struct unwind_table *unwind_table_open(const struct image *binary, const struct image *debug)
{
    struct unwind_table *table = xcalloc(1, sizeof *table);
    const struct section *loaded = image_find_section(binary, ".eh_frame");

    table->is_x86_64 = binary->target.machine == MACHINE_X86_64;
    if (loaded)
        table->sections[0] = (struct frame_section){loaded->bytes, loaded->address, true};
    table->sections[1].bytes =
        load_debug_section(debug ? debug : binary, "frame", false, &table->arena);
    ARRAY_EACH (section, table->sections, ARRAY_LENGTH(table->sections))
        index_section(table, section);
    VECTOR_SORT(&table->functions, compare_functions);
    return table;
}

void unwind_table_close(struct unwind_table *table)
{
    VECTOR_FREE(&table->functions);
    arena_free(&table->arena);
    free(table);
}

struct interpreter {
    const struct description *description;
    struct expression_context context;
    struct cursor code;
    uint64_t address; // that the row starts at
    struct unwind_rule row, first_row;
    struct unwind_rule remembered[MAX_REMEMBERED_ROWS];
    size_t remembered_count;
};

// Vector registers are of no interest.
static void set_register(struct interpreter *state, uint64_t number, struct formula formula)
{
    if (number < MAX_REGISTERS) {
        state->row.registers[number] = formula;
        state->row.stated |= UINT32_C(1) << number;
    }
}

static void restore_register(struct interpreter *state, uint64_t number)
{
    if (number < MAX_REGISTERS) {
        state->row.registers[number] = state->first_row.registers[number];
        state->row.stated &= ~(UINT32_C(1) << number) | state->first_row.stated;
    }
}

static struct formula of_register(uint64_t number, uint64_t offset)
{
    return (struct formula){number < MAX_REGISTERS ? FROM_REGISTER : FROM_NOWHERE, (unsigned)number,
                            .offsets = {offset}};
}

static uint64_t read_factored(struct interpreter *state, bool is_signed)
{
    return cursor_leb(&state->code, is_signed) * state->description->data_factor;
}

static struct formula read_place_in_frame(struct interpreter *state, bool is_signed)
{
    return (struct formula){FROM_FRAME_ADDRESS, .offsets = {read_factored(state, is_signed)}};
}

static struct formula read_expression(struct interpreter *state, enum formula_base first)
{
    state->context.first.base = first;
    return expression_read(cursor_bytes(&state->code, cursor_uleb(&state->code)), &state->context);
}

// The operations whose first operand is the register that they are about.
static void run_on_register(struct interpreter *state, uint8_t operation, uint64_t number)
{
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set_register(
            state, number,
            formula_load(read_place_in_frame(state, operation == DW_CFA_offset_extended_sf)));
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set_register(state, number, read_place_in_frame(state, operation == DW_CFA_val_offset_sf));
        break;
    case DW_CFA_expression:
        set_register(state, number, formula_load(read_expression(state, FROM_FRAME_ADDRESS)));
        break;
    case DW_CFA_val_expression:
        set_register(state, number, read_expression(state, FROM_FRAME_ADDRESS));
        break;
    case DW_CFA_register:
        set_register(state, number, of_register(cursor_uleb(&state->code), 0));
        break;
    case DW_CFA_same_value:
        set_register(state, number, of_register(number, 0));
        break;
    case DW_CFA_undefined:
        set_register(state, number, (struct formula){0});
        break;
    case DW_CFA_restore_extended:
        restore_register(state, number);
        break;
    case DW_CFA_def_cfa:
        state->row.frame_address = of_register(number, cursor_uleb(&state->code));
        break;
    case DW_CFA_def_cfa_sf:
        state->row.frame_address = of_register(number, read_factored(state, true));
        break;
    case DW_CFA_def_cfa_register:
        state->row.frame_address = of_register(number, state->row.frame_address.offsets[0]);
        break;
    default:
        cursor_fail(&state->code);
    }
}

static void run(struct interpreter *state, uint8_t operation)
{
    const struct description *description = state->description;
    struct cursor *code = &state->code;
    uint8_t operand = operation & ~OPERATION_MASK;

    switch (operation & OPERATION_MASK ? operation & OPERATION_MASK : operation) {
    case DW_CFA_advance_loc:
        state->address += operand * description->code_factor;
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        state->address += cursor_unsigned(code, 1U << (operation - DW_CFA_advance_loc1)) *
                          description->code_factor;
        break;
    case DW_CFA_set_loc:
        state->address = read_encoded(code, description->encoding, description->section);
        break;
    case DW_CFA_offset:
        run_on_register(state, DW_CFA_offset_extended, operand);
        break;
    case DW_CFA_restore:
        restore_register(state, operand);
        break;
    case DW_CFA_def_cfa_offset:
        state->row.frame_address.offsets[0] = cursor_uleb(code);
        break;
    case DW_CFA_def_cfa_offset_sf:
        state->row.frame_address.offsets[0] = read_factored(state, true);
        break;
    case DW_CFA_def_cfa_expression:
        state->row.frame_address = read_expression(state, FROM_NOWHERE);
        break;
    case DW_CFA_remember_state:
        if (state->remembered_count == MAX_REMEMBERED_ROWS)
            cursor_fail(code);
        else
            state->remembered[state->remembered_count++] = state->row;
        break;
    case DW_CFA_restore_state:
        if (state->remembered_count == 0)
            cursor_fail(code);
        else
            state->row = state->remembered[--state->remembered_count];
        break;
    case DW_CFA_GNU_args_size:
        cursor_uleb(code);
        break;
    case DW_CFA_GNU_window_save: // on AArch64: the return address is signed from here on
    case DW_CFA_nop:
        break;
    default:
        run_on_register(state, operation, cursor_uleb(code));
    }
}

static bool run_until(struct interpreter *state, struct cursor program, uint64_t address)
{
    for (state->code = program; cursor_left(&state->code) && state->address <= address;)
        run(state, cursor_u8(&state->code));
    return !state->code.failed;
}

static int compare_address_with_function(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct indexed_function *function = element;

    return address < function->start ? -1 : address >= function->end;
}

bool unwind_table_find(const struct unwind_table *table, uint64_t address, struct unwind_rule *rule)
{
    const struct indexed_function *function =
        table->functions.count ? bsearch(&address, table->functions.items, table->functions.count,
                                         sizeof *function, compare_address_with_function)
                               : NULL;
    struct description description;

    if (!function || !read_description(function->section, function->offset, &description))
        return false;

    struct interpreter state = {.description = &description,
                                .context = {.knows_counter = table->is_x86_64,
                                            .counter_register = X86_64_COUNTER_REGISTER,
                                            .counter = address},
                                .address = description.start};
    if (!run_until(&state, description.common_program, address))
        return false;
    state.first_row = state.row;
    if (!run_until(&state, description.program, address))
        return false;
    *rule = state.row;
    rule->return_register = (unsigned)description.return_register;
    rule->is_signal_frame = description.is_signal_frame;
    return true;
}
