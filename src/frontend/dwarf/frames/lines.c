// The table is a program, whose steps advance an address and a line and now and then emit the two
// as a row. A row holds from its address to that of the next. A *sequence* is the rows of one
// stretch of code.
#include "frontend/dwarf/frames/lines.h"

struct line_row {
    uint64_t address, line;
};

struct line_program {
    struct cursor code;
    uint8_t address_step, line_range, first_special;
    int8_t line_base;
    struct bytes operand_counts; // for each standard operation, from 1
    struct line_row row;
    bool ends_sequence;
    bool is_dropped; // by the linker, which gives such a sequence the address 0
};

static struct line_program open_program(const struct unit_root *root)
{
    struct cursor header =
        cursor_at(root->unit->source->sections.of[DEBUG_LINE], root->line_table, false);
    uint8_t offset_size = 4;
    uint64_t length = read_initial_length(&header, &offset_size);
    struct line_program program = {.row.line = 1};

    header = cursor_at(cursor_bytes(&header, length), 0, false);
    uint16_t version = cursor_u16(&header);
    cursor_skip(&header, version >= 5 ? 2 : 0);
    length = cursor_unsigned(&header, offset_size);
    program.code = header;
    cursor_skip(&program.code, length);
    program.address_step = cursor_u8(&header);
    cursor_skip(&header, version >= 4 ? 2 : 1);
    program.line_base = (int8_t)cursor_u8(&header);
    program.line_range = cursor_u8(&header);
    program.first_special = cursor_u8(&header);
    program.operand_counts = cursor_bytes(&header, program.first_special - UINT64_C(1));
    if (header.failed || !program.line_range || !root->has_line_table)
        cursor_fail(&program.code);
    return program;
}

static void run_extended(struct line_program *program)
{
    struct cursor operands =
        cursor_at(cursor_bytes(&program->code, cursor_uleb(&program->code)), 0, false);
    uint8_t operation = cursor_u8(&operands);

    program->ends_sequence = operation == DW_LNE_end_sequence;
    if (operation == DW_LNE_set_address) {
        program->row.address = cursor_u64(&operands);
        program->is_dropped = program->row.address == 0;
    }
}

// Runs one operation, and returns whether it emits a row.
static bool step(struct line_program *program)
{
    struct cursor *code = &program->code;
    struct line_row *row = &program->row;
    uint8_t operation = cursor_u8(code);

    if (operation >= program->first_special) { // it advances both at once
        unsigned both = operation - (unsigned)program->first_special;

        row->address += (uint64_t)(both / program->line_range) * program->address_step;
        row->line += (uint64_t)program->line_base + both % program->line_range;
        return true;
    }
    if (operation == 0)
        run_extended(program);
    else if (operation == DW_LNS_advance_pc)
        row->address += cursor_uleb(code) * program->address_step;
    else if (operation == DW_LNS_const_add_pc)
        row->address += (uint64_t)((UINT8_MAX - program->first_special) / program->line_range) *
                        program->address_step;
    else if (operation == DW_LNS_fixed_advance_pc)
        row->address += cursor_u16(code);
    else if (operation == DW_LNS_advance_line)
        row->line += (uint64_t)cursor_sleb(code);
    else
        for (unsigned left = program->operand_counts.data[operation - 1]; left > 0; left--)
            cursor_uleb(code);
    return operation == DW_LNS_copy || program->ends_sequence;
}

uint64_t line_of_address(const struct unit_root *root, uint64_t address)
{
    struct line_program program = open_program(root);
    struct line_row previous = {UINT64_MAX, 0};

    while (cursor_left(&program.code)) {
        if (!step(&program))
            continue;
        if (previous.address <= address && address < program.row.address && !program.is_dropped)
            return previous.line;
        previous = program.row;
        if (program.ends_sequence) {
            previous.address = UINT64_MAX;
            program.row = (struct line_row){0, 1};
            program.ends_sequence = false;
        }
    }
    return 0;
}
