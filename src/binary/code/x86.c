// x86 and x64. In Capstone's order, the operand that an instruction writes comes first.
#include "base/cursor.h"
#include "binary/code/translate.h"

#if WITH_CAPSTONE

#define NAMED(x)                                                                         \
    {                                                                                    \
        X86_REG_R##x##X, X86_REG_E##x##X, X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H \
    }
#define POINTER(x)                                              \
    {                                                           \
        X86_REG_R##x, X86_REG_E##x, X86_REG_##x, X86_REG_##x##L \
    }
#define NUMBERED(n)                                                     \
    {                                                                   \
        X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B \
    }

// Each register from STACK_POINTER on, with the names of its parts.
static const x86_reg registers[][5] = {
    POINTER(SP),  NAMED(C),     NAMED(A),     NAMED(D),     NUMBERED(8), NUMBERED(9),
    NUMBERED(10), NUMBERED(11), NAMED(B),     POINTER(BP),  POINTER(SI), POINTER(DI),
    NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15),
};

enum {
    VOLATILE_REGISTERS = 7, // rcx to r11 above
    NEW_FRAME = -0x100000,
};

static uint8_t number_of(unsigned name)
{
    if (name == X86_REG_INVALID || name == X86_REG_RIP) // a global's address is as any number
        return ZERO_REGISTER;
    for (size_t i = 0; i < ARRAY_LENGTH(registers); i++)
        ARRAY_EACH (part, registers[i], ARRAY_LENGTH(registers[i]))
            if (*part == name)
                return (uint8_t)(STACK_POINTER + i);
    return UNKNOWN_REGISTER;
}

static struct sum address_of(const cs_x86_op *operand)
{
    bool is_scaled = operand->mem.index != X86_REG_INVALID && operand->mem.scale != 1;

    return (struct sum){number_of(operand->mem.base),
                        is_scaled ? UNKNOWN_REGISTER : number_of(operand->mem.index),
                        (uint64_t)operand->mem.disp};
}

static struct sum read_operand(const cs_x86_op *operand, operation_list *out)
{
    if (operand->type == X86_OP_IMM)
        return (struct sum){.constant =
                                (uint64_t)sign_extend((uint64_t)operand->imm, operand->size)};
    if (operand->type == X86_OP_REG)
        return (struct sum){.base = number_of(operand->reg)};
    add_load(out, SCRATCH_REGISTER, operand->size, address_of(operand));
    return (struct sum){.base = SCRATCH_REGISTER};
}

static void write_operand(const cs_x86_op *operand, struct sum value, operation_list *out)
{
    if (operand->size < sizeof(uint32_t))
        value.base = UNKNOWN_REGISTER;
    if (operand->type == X86_OP_MEM)
        add_store(out, address_of(operand), operand->size, value);
    else if (operand->type == X86_OP_REG)
        add_set(out, number_of(operand->reg), value);
}

// Capstone does not always know which operands are written, so all that might be are lost.
static void lose_operands(const cs_detail *detail, operation_list *out)
{
    ARRAY_EACH (operand, detail->x86.operands, detail->x86.op_count)
        if (operand == detail->x86.operands || operand->type == X86_OP_REG)
            write_operand(operand, (struct sum){.base = UNKNOWN_REGISTER}, out);
    ARRAY_EACH (name, detail->regs_write, detail->regs_write_count)
        add_unknown_result(out, number_of(*name));
}

// Where the stack pointer moves by an unknown amount, it is still on the stack. It is put far away,
// so that it finds nothing of what was stored before.
static void translate_arithmetic(const cs_insn *instruction, operation_list *out)
{
    const cs_x86_op *operands = instruction->detail->x86.operands;
    uint8_t target = operands[0].type == X86_OP_REG ? number_of(operands[0].reg) : UNKNOWN_REGISTER;
    struct sum value = read_operand(&operands[1], out);

    value.index = target;
    if (instruction->id == X86_INS_SUB && operands[1].type == X86_OP_IMM)
        value.constant = -value.constant;
    else if (instruction->id != X86_INS_ADD)
        value = target == STACK_POINTER ? (struct sum){STACK_POINTER, .constant = NEW_FRAME}
                                        : (struct sum){.base = UNKNOWN_REGISTER};
    write_operand(&operands[0], value, out);
}

uint64_t translate_x86(const cs_insn *instruction, unsigned pointer_size, operation_list *out)
{
    const cs_x86_op *operands = instruction->detail->x86.operands;
    const struct sum top = {.base = STACK_POINTER};

    switch (instruction->id) {
    case X86_INS_RET:
        return PATH_RETURNS;
    case X86_INS_JMP:
        return operands[0].type == X86_OP_IMM ? (uint32_t)operands[0].imm : PATH_IS_LOST;
    case X86_INS_INT3:
    case X86_INS_UD2:
        return PATH_IS_LOST;
    case X86_INS_CALL:
        add_call(out, VOLATILE_REGISTERS);
        if (pointer_size == 4) // the callee may pop its arguments
            add_step(out, STACK_POINTER, NEW_FRAME);
        break;
    case X86_INS_MOV:
    case X86_INS_MOVSXD:
        write_operand(&operands[0], read_operand(&operands[1], out), out);
        break;
    case X86_INS_LEA:
        write_operand(&operands[0], address_of(&operands[1]), out);
        break;
    case X86_INS_ADD:
    case X86_INS_SUB:
    case X86_INS_AND:
        translate_arithmetic(instruction, out);
        break;
    case X86_INS_PUSH:
        add_set(out, SCRATCH_REGISTER, read_operand(&operands[0], out));
        add_step(out, STACK_POINTER, -(int64_t)pointer_size);
        add_store(out, top, pointer_size, (struct sum){.base = SCRATCH_REGISTER});
        break;
    case X86_INS_POP:
        add_load(out, SCRATCH_REGISTER, pointer_size, top);
        add_step(out, STACK_POINTER, pointer_size);
        write_operand(&operands[0], (struct sum){.base = SCRATCH_REGISTER}, out);
        break;
    case X86_INS_CMP:
    case X86_INS_TEST:
    case X86_INS_NOP:
    case X86_INS_CDQE:
        break;
    default:
        lose_operands(instruction->detail, out);
    }
    return instruction->address + instruction->size;
}

#endif
