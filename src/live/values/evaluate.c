// Integers are exact: nothing wraps round, and a result beyond 127 bits is a fault.
#include "live/values/expression.h"

#include <inttypes.h>

struct evaluation {
    const struct viewer *viewer;
    uint64_t object;
    struct text *fault;
};

static bool evaluate(const struct evaluation *state, const struct expression *node,
                     struct number *result);

// Always returns false.
static bool fault(const struct evaluation *state, const struct expression *node, const char *what)
{
    text_printf(state->fault, "'%.*s' %s", (int)node->source.length, node->source.start, what);
    return false;
}

static bool locate(const struct evaluation *state, const struct expression *node,
                   struct place *place);

static bool follow(const struct evaluation *state, const struct expression *pointer,
                   uint64_t *address)
{
    struct number number;

    if (!evaluate(state, pointer, &number))
        return false;
    *address = (uint64_t)number.integer;
    return *address || fault(state, pointer, "is null");
}

static bool locate_member(const struct evaluation *state, const struct expression *node,
                          struct place *place)
{
    const struct member_route *route = &node->route;

    for (size_t i = 0; i < route->hop_count; i++) {
        uint64_t distance;

        place->address += route->hops[i].offset;
        if (!memory_read(state->viewer->memory,
                         memory_word(state->viewer->memory, place->address) +
                             (uint64_t)route->hops[i].vtable_offset,
                         WORD, &distance))
            return fault(state, node, "lies in a virtual base, and the vtable cannot be read");
        place->address += distance;
    }
    place->address += route->offset + route->member->bit_offset / 8;
    place->bit_offset = route->member->bit_offset % 8;
    place->bit_size = route->member->bit_size;
    place->holder = route->holder;
    return true;
}

static bool locate_element(const struct evaluation *state, const struct expression *node,
                           struct place *place)
{
    const struct type *outer = value_type(node->left->type);
    struct number index = {0};

    if ((outer->kind == TYPE_ARRAY ? !locate(state, node->left, place)
                                   : !follow(state, node->left, &place->address)) ||
        (node->right && !evaluate(state, node->right, &index)))
        return false;
    if (outer->kind == TYPE_ARRAY && outer->count != UNKNOWN && outer->count != 0 &&
        (index.integer < 0 || index.integer >= (wide)outer->count))
        return fault(state, node, "lies outside its array");
    place->address += (uint64_t)index.integer * node->size;
    return true;
}

static bool locate(const struct evaluation *state, const struct expression *node,
                   struct place *place)
{
    bool is_found;

    *place = (struct place){0};
    if (node->operation == OPERATION_MEMBER) {
        is_found = locate(state, node->left, place) && locate_member(state, node, place);
    } else if (node->operation == OPERATION_UNWRAP) {
        is_found = locate(state, node->left, place);
        place->address += node->size;
    } else {
        is_found = locate_element(state, node, place);
    }
    place->type = node->type;
    return is_found;
}

static bool evaluate_text(const struct evaluation *state, const struct expression *node,
                          struct bytes *text)
{
    struct place place;

    if (node->operation == OPERATION_TEXT) {
        *text = (struct bytes){(const uint8_t *)node->text, strlen(node->text)};
        return true;
    }
    return node->is_place ? locate(state, node, &place) && (read_text(state->viewer, place, text) ||
                                                            fault(state, node, "cannot be read"))
                          : fault(state, node, "cannot be read");
}

static double as_real(struct number number)
{
    return number.is_real ? number.real : (double)number.integer;
}

static bool is_true(struct number number)
{
    return number.is_real ? number.real != 0 : number.integer != 0;
}

// `order` is negative, zero or positive.
static bool order_satisfies(enum operation operation, int order)
{
    return order < 0 ? operation == OPERATION_UNEQUAL || operation == OPERATION_LESS ||
                           operation == OPERATION_LESS_OR_EQUAL
           : order > 0 ? operation == OPERATION_UNEQUAL || operation >= OPERATION_GREATER
                       : operation == OPERATION_EQUAL || operation == OPERATION_LESS_OR_EQUAL ||
                             operation == OPERATION_GREATER_OR_EQUAL;
}

static bool compare_texts(const struct evaluation *state, const struct expression *node,
                          struct number *result)
{
    struct bytes left;
    struct bytes right;

    if (!evaluate_text(state, node->left, &left) || !evaluate_text(state, node->right, &right))
        return false;

    int order =
        left.size && right.size ? memcmp(left.data, right.data, MIN(left.size, right.size)) : 0;
    result->integer =
        order_satisfies(node->operation, order ? order : COMPARE(left.size, right.size));
    return true;
}

// A float is compared at its own precision, so that `ratio == 0.1` can be true.
static bool compare(enum operation operation, struct number left, struct number right)
{
    bool is_single = left.is_single || right.is_single;
    double a = is_single ? (float)as_real(left) : as_real(left);
    double b = is_single ? (float)as_real(right) : as_real(right);

    if (!left.is_real && !right.is_real)
        return order_satisfies(operation, COMPARE(left.integer, right.integer));
    return __builtin_isunordered(a, b) ? operation == OPERATION_UNEQUAL
                                       : order_satisfies(operation, COMPARE(a, b));
}

static double calculate_real(enum operation operation, double a, double b)
{
    return operation == OPERATION_ADD        ? a + b
           : operation == OPERATION_SUBTRACT ? a - b
           : operation == OPERATION_MULTIPLY ? a * b
                                             : a / b;
}

// Returns false for an overflow.
static bool calculate(enum operation operation, wide a, wide b, wide *result)
{
    switch (operation) {
    case OPERATION_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OPERATION_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case OPERATION_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OPERATION_DIVIDE:
        return b == -1 ? !__builtin_sub_overflow((wide)0, a, result) : (*result = a / b, true);
    case OPERATION_REMAINDER:
        *result = b == -1 ? 0 : a % b;
        return true;
    case OPERATION_SHIFT_LEFT:
        return b >= 0 && b < (wide)(8 * sizeof(wide) - 1) &&
               !__builtin_mul_overflow(a, (wide)1 << b, result);
    case OPERATION_SHIFT_RIGHT:
        *result = b < 0 ? 0 : a >> MIN(b, (wide)(8 * sizeof(wide) - 1));
        return b >= 0;
    default:
        *result = operation == OPERATION_BIT_OR    ? a | b
                  : operation == OPERATION_BIT_AND ? a & b
                                                   : a ^ b;
        return true;
    }
}

static bool evaluate_binary(const struct evaluation *state, const struct expression *node,
                            struct number left, struct number *result)
{
    enum operation operation = node->operation;
    struct number right;

    if ((operation == OPERATION_OR || operation == OPERATION_AND) &&
        is_true(left) == (operation == OPERATION_OR)) {
        result->integer = is_true(left);
        return true;
    }
    if (!evaluate(state, node->right, &right))
        return false;
    if (operation <= OPERATION_GREATER_OR_EQUAL) {
        result->integer =
            operation <= OPERATION_AND ? is_true(right) : compare(operation, left, right);
        return true;
    }
    if (node->is_real) {
        result->real = calculate_real(operation, as_real(left), as_real(right));
        return true;
    }
    if ((operation == OPERATION_DIVIDE || operation == OPERATION_REMAINDER) && right.integer == 0)
        return fault(state, node, "divides by zero");
    if ((node->type &&
         !calculate(OPERATION_MULTIPLY, right.integer, (wide)node->size, &right.integer)) ||
        !calculate(operation, left.integer, right.integer, &result->integer))
        return fault(state, node, "overflows");
    if (node->size && !node->type)
        result->integer /= (wide)node->size;
    return true;
}

static bool evaluate(const struct evaluation *state, const struct expression *node,
                     struct number *result)
{
    struct place place;
    struct number operand;

    *result = (struct number){.is_real = node->is_real};
    if (node->is_place)
        return locate(state, node, &place) &&
               (read_number(state->viewer, place, result) || fault(state, node, "cannot be read"));
    if (node->compares_texts)
        return compare_texts(state, node, result);
    if (!node->left) {
        *result = node->operation == OPERATION_THIS ? (struct number){.integer = state->object}
                                                    : node->number;
        return true;
    }
    if (!evaluate(state, node->left, &operand))
        return false;
    if (node->right)
        return evaluate_binary(state, node, operand, result);
    result->real = -operand.real;
    result->integer = node->operation == OPERATION_NOT ? !is_true(operand) : ~operand.integer;
    return node->operation != OPERATION_NEGATE ||
           calculate(OPERATION_SUBTRACT, 0, operand.integer, &result->integer) ||
           fault(state, node, "overflows");
}

bool expression_holds(const struct expression *expression, const struct viewer *viewer,
                      uint64_t address, struct text *fault)
{
    struct number result;

    return evaluate(&(struct evaluation){viewer, address, fault}, expression, &result) &&
           is_true(result);
}
