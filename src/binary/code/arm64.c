// Arm64, where only loads and stores touch memory.
#include "base/text.h"
#include "binary/code/translate.h"

#if WITH_CAPSTONE

enum {
    VOLATILE_REGISTERS = 18, // x0 to x17
};

static bool is_word_register(unsigned name)
{
    return (name >= ARM64_REG_W0 && name <= ARM64_REG_W30) || name == ARM64_REG_WZR;
}

static uint8_t number_of(unsigned name)
{
    if (name == ARM64_REG_INVALID || name == ARM64_REG_XZR || name == ARM64_REG_WZR)
        return ZERO_REGISTER;
    if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28)
        return (uint8_t)(THIS_REGISTER + name - ARM64_REG_X0);
    if (is_word_register(name))
        return (uint8_t)(THIS_REGISTER + name - ARM64_REG_W0);
    return name == ARM64_REG_SP    ? STACK_POINTER
           : name == ARM64_REG_X29 ? THIS_REGISTER + 29
           : name == ARM64_REG_X30 ? THIS_REGISTER + 30
                                   : UNKNOWN_REGISTER;
}

// Of a register, a constant, or the address in brackets.
static struct sum value_of(const cs_arm64_op *operand)
{
    unsigned shift = operand->shift.value;

    if (operand->type == ARM64_OP_IMM && shift < 64 && operand->shift.type <= ARM64_SFT_LSL)
        return (struct sum){.constant = (uint64_t)operand->imm << shift};
    if (operand->type == ARM64_OP_REG && shift == 0)
        return (struct sum){.base = number_of(operand->reg)};
    if (operand->type == ARM64_OP_MEM)
        return (struct sum){number_of(operand->mem.base),
                            shift ? UNKNOWN_REGISTER : number_of(operand->mem.index),
                            (uint64_t)(int64_t)operand->mem.disp};
    return (struct sum){.base = UNKNOWN_REGISTER};
}

static unsigned size_moved(const cs_insn *instruction, unsigned name)
{
    switch (instruction->id) {
    case ARM64_INS_LDRSW:
    case ARM64_INS_LDURSW:
    case ARM64_INS_LDPSW:
        return 4;
    case ARM64_INS_LDR:
    case ARM64_INS_LDUR:
    case ARM64_INS_LDP:
    case ARM64_INS_STR:
    case ARM64_INS_STUR:
    case ARM64_INS_STP:
        if (is_word_register(name) || (name >= ARM64_REG_S0 && name <= ARM64_REG_S31))
            return 4;
        return name >= ARM64_REG_Q0 && name <= ARM64_REG_Q31 ? 16 : 8;
    default:
        return 1; // too small to be followed
    }
}

// One or two registers come before the address. `[x1, #8]!` moves x1 before the access, and
// `[x1], #8` after it.
static void translate_access(const cs_insn *instruction, const cs_arm64_op *memory,
                             operation_list *out)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *last = &detail->operands[detail->op_count - 1];
    struct sum address = {.base = SCRATCH_REGISTER};

    add_set(out, SCRATCH_REGISTER, value_of(memory));
    for (const cs_arm64_op *operand = detail->operands; operand < memory; operand++) {
        unsigned name = operand->type == ARM64_OP_REG ? operand->reg : ARM64_REG_INVALID;
        unsigned size = size_moved(instruction, name);

        if (instruction->mnemonic[0] == 's')
            add_store(out, address, size, value_of(operand));
        else
            add_load(out, number_of(name), size, address);
        address.constant += size;
    }
    if (detail->writeback) {
        struct sum step = last == memory ? (struct sum){0} : value_of(last);

        step.index = SCRATCH_REGISTER;
        add_set(out, number_of(memory->mem.base), step);
    }
}

static struct sum result_of(const cs_insn *instruction)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *last = &detail->operands[detail->op_count - 1];
    struct sum result = value_of(last);

    if (instruction->id == ARM64_INS_MOV || instruction->id == ARM64_INS_MOVZ ||
        instruction->id == ARM64_INS_SXTW || instruction->id == ARM64_INS_ADRP)
        return result;
    result.index = detail->op_count == 3 ? value_of(&detail->operands[1]).base : UNKNOWN_REGISTER;
    if (starts_with(instruction->mnemonic, "sub") && last->type == ARM64_OP_IMM)
        result.constant = -result.constant;
    else if (instruction->id != ARM64_INS_ADD)
        result.base = UNKNOWN_REGISTER;
    return result;
}

uint64_t translate_arm64(const cs_insn *instruction, operation_list *out)
{
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *first = detail->operands;
    uint64_t next = instruction->address + instruction->size;

    switch (instruction->id) {
    case ARM64_INS_RET:
        return PATH_RETURNS;
    case ARM64_INS_B:
        return detail->cc == ARM64_CC_INVALID ? (uint32_t)first->imm : next;
    case ARM64_INS_BR:
    case ARM64_INS_BRK:
        return PATH_IS_LOST;
    case ARM64_INS_BL:
    case ARM64_INS_BLR:
        add_call(out, VOLATILE_REGISTERS);
        return next;
    case ARM64_INS_CMP:
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ:
        return next;
    default:
        break;
    }
    ARRAY_EACH (operand, first, detail->op_count)
        if (operand->type == ARM64_OP_MEM) {
            translate_access(instruction, operand, out);
            return next;
        }
    if (detail->op_count && first->type == ARM64_OP_REG)
        add_set(out, number_of(first->reg), result_of(instruction));
    return next;
}

#endif
