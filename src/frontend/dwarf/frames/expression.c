#include "frontend/dwarf/frames/expression.h"

enum {
    MAX_STACK_DEPTH = 8,
    ADDRESS_SIZE = 8, // only 64-bit little-endian processes are read
};

struct evaluation {
    const struct expression_context *context;
    struct cursor code;
    struct formula stack[MAX_STACK_DEPTH];
    size_t depth;
    bool is_value;
};

static struct formula constant(uint64_t value)
{
    return (struct formula){.base = FROM_ZERO, .offsets = {value}};
}

static bool is_constant(struct formula formula)
{
    return formula.base == FROM_ZERO && formula.loads == 0;
}

static struct formula plus(struct formula formula, uint64_t offset)
{
    formula.offsets[formula.loads] += offset;
    return formula;
}

struct formula formula_load(struct formula address)
{
    if (address.loads == MAX_LOADS)
        return (struct formula){0};
    address.loads++;
    return address;
}

static void push(struct evaluation *state, struct formula formula)
{
    if (state->depth == MAX_STACK_DEPTH)
        cursor_fail(&state->code);
    else
        state->stack[state->depth++] = formula;
}

static struct formula pop(struct evaluation *state)
{
    return state->depth ? state->stack[--state->depth] : (struct formula){0};
}

static struct formula in_register(const struct evaluation *state, uint64_t number)
{
    if (state->context->knows_counter && number == state->context->counter_register)
        return constant(state->context->counter);
    return (struct formula){.base = number < MAX_REGISTERS ? FROM_REGISTER : FROM_NOWHERE,
                            .register_number = (unsigned)number};
}

static struct formula combine(uint8_t operation, struct formula left, struct formula right)
{
    uint64_t a = left.offsets[0];
    uint64_t b = right.offsets[0];

    if (operation == DW_OP_plus && is_constant(left))
        return plus(right, a);
    if (is_constant(right) && (operation == DW_OP_plus || operation == DW_OP_minus))
        return plus(left, operation == DW_OP_plus ? b : 0 - b);
    if (!is_constant(left) || !is_constant(right))
        return (struct formula){0};
    return constant(operation == DW_OP_and  ? a & b
                    : operation == DW_OP_ge ? (int64_t)a >= (int64_t)b
                    : b < 64                ? a << b
                                            : 0);
}

// The operations that come in numbered rows. Returns false for any other.
static bool run_numbered(struct evaluation *state, uint8_t operation)
{
    struct cursor *code = &state->code;

    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
        push(state, constant(operation - (uint64_t)DW_OP_lit0));
    } else if ((operation >= DW_OP_reg0 && operation <= DW_OP_reg31) || operation == DW_OP_regx) {
        push(state, in_register(state, operation == DW_OP_regx ? cursor_uleb(code)
                                                               : operation - (uint64_t)DW_OP_reg0));
        state->is_value = true;
    } else if ((operation >= DW_OP_breg0 && operation <= DW_OP_breg31) ||
               operation == DW_OP_bregx) {
        struct formula base =
            in_register(state, operation == DW_OP_bregx ? cursor_uleb(code)
                                                        : operation - (uint64_t)DW_OP_breg0);

        push(state, plus(base, (uint64_t)cursor_sleb(code)));
    } else if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        unsigned size = 1U << (operation - DW_OP_const1u) / 2;
        uint64_t value = cursor_unsigned(code, size);

        push(state, constant((operation - DW_OP_const1u) % 2 ? (uint64_t)sign_extend(value, size)
                                                             : value));
    } else {
        return false;
    }
    return true;
}

static struct formula read_address(struct evaluation *state, uint8_t operation)
{
    const struct unit_root *root = state->context->root;
    uint64_t operand =
        operation == DW_OP_addr ? cursor_u64(&state->code) : cursor_uleb(&state->code);

    if (operation != DW_OP_addr)
        operand = root ? unit_address_by_index(root, operand) : UNKNOWN;
    return (struct formula){.base = operand == UNKNOWN ? FROM_NOWHERE : FROM_LOAD_BIAS,
                            .offsets = {operand}};
}

// An operation that is not known has operands of unknown length, and so ends the expression.
static void run(struct evaluation *state, uint8_t operation)
{
    struct cursor *code = &state->code;
    struct formula right;

    switch (operation) {
    case DW_OP_addr:
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        push(state, read_address(state, operation));
        break;
    case DW_OP_constu:
    case DW_OP_consts:
        push(state, constant(cursor_leb(code, operation == DW_OP_consts)));
        break;
    case DW_OP_fbreg:
        push(state, plus(state->context->frame_base, (uint64_t)cursor_sleb(code)));
        break;
    case DW_OP_call_frame_cfa:
        push(state, (struct formula){.base = FROM_FRAME_ADDRESS});
        break;
    case DW_OP_deref:
        push(state, formula_load(pop(state)));
        break;
    case DW_OP_deref_size:
        right = formula_load(pop(state));
        push(state, cursor_u8(code) == ADDRESS_SIZE ? right : (struct formula){0});
        break;
    case DW_OP_plus_uconst:
        push(state, plus(pop(state), cursor_uleb(code)));
        break;
    case DW_OP_plus:
    case DW_OP_minus:
    case DW_OP_and:
    case DW_OP_ge:
    case DW_OP_shl:
        right = pop(state);
        push(state, combine(operation, pop(state), right));
        break;
    case DW_OP_stack_value:
        state->is_value = true;
        break;
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
    case DW_OP_implicit_value:
        cursor_skip(code, cursor_uleb(code));
        push(state, (struct formula){0});
        break;
    default:
        if (!run_numbered(state, operation))
            cursor_fail(code);
    }
}

// Runs to the end of the next piece.
static struct piece_of_variable read_piece(struct cursor *code,
                                           const struct expression_context *context)
{
    struct evaluation state = {.context = context, .code = *code};
    uint64_t size = UNKNOWN;

    if (context->first.base != FROM_NOWHERE)
        push(&state, context->first);
    while (cursor_left(&state.code) && size == UNKNOWN) {
        uint8_t operation = cursor_u8(&state.code);

        if (operation == DW_OP_piece)
            size = cursor_uleb(&state.code);
        else
            run(&state, operation);
    }
    *code = state.code;
    return (struct piece_of_variable){code->failed ? (struct formula){0} : pop(&state),
                                      state.is_value, size};
}

void expression_read_pieces(struct bytes expression, const struct expression_context *context,
                            piece_list *pieces)
{
    size_t useful = pieces->count;

    for (struct cursor code = cursor_at(expression, 0, false); cursor_left(&code);) {
        VECTOR_PUSH(pieces, read_piece(&code, context));
        if (VECTOR_LAST(pieces)->formula.base != FROM_NOWHERE)
            useful = pieces->count;
    }
    pieces->count = useful;
}

struct formula expression_read(struct bytes expression, const struct expression_context *context)
{
    struct cursor code = cursor_at(expression, 0, false);

    return read_piece(&code, context).formula;
}
