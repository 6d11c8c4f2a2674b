// Gives an expression its types, and each name its member or enumerator.
#include "live/values/expression.h"

#include "layout/extent.h"
#include "model/store.h"
#include "model/type_text.h"

#define SOURCE(node) (int)(node)->source.length, (node)->source.start

static struct error *bind_node(struct expression **slot, const struct binding *binding,
                               const struct type *hint);

static struct expression *wrap(const struct binding *binding, struct expression *inner,
                               enum operation operation, const struct type *type)
{
    return expression_copy(binding->arena, &(struct expression){.operation = operation,
                                                                .is_place = true,
                                                                .source = inner->source,
                                                                .left = inner,
                                                                .type = type});
}

static const struct shape *class_of(const struct binding *binding, const struct expression *node)
{
    return node->type ? shape_of_type(binding->viewer->shapes, value_type(node->type)) : NULL;
}

static bool is_pointer(const struct expression *node)
{
    return node->type && value_type(node->type)->kind == TYPE_POINTER;
}

static struct expression *dereference(const struct binding *binding, struct expression *pointer)
{
    return wrap(binding, pointer, OPERATION_DEREFERENCE,
                pointee_of(binding->viewer, value_type(pointer->type)));
}

// A reference stands for what it refers to, and a smart pointer or an atomic for what it holds.
static void see_through(struct expression **node, const struct binding *binding)
{
    if (type_is_pointer(value_type((*node)->type)) && !is_pointer(*node))
        *node = dereference(binding, *node);

    const struct shape *shape = class_of(binding, *node);
    struct inner_member wrapped =
        shape ? find_wrapped_value(binding->viewer->shapes, shape) : (struct inner_member){0};
    if (wrapped.type) {
        *node = wrap(binding, *node, OPERATION_UNWRAP, wrapped.type);
        (*node)->size = wrapped.offset;
    }
    (*node)->is_real = value_type((*node)->type)->kind == TYPE_SCALAR &&
                       value_type((*node)->type)->scalar == SCALAR_FLOAT;
}

static struct error *refuse_type(const struct expression *node, const char *wanted)
{
    SCOPED(text_free) struct text type = {0};

    if (node->type)
        text_add_type(&type, node->type, TYPE_AS_DECLARED);
    return error_new(ERROR_INPUT, "'%.*s' is not %s%s%s", SOURCE(node), wanted,
                     node->type ? "; its type is " : "", text_string(&type));
}

static struct error *need_number(const struct binding *binding, const struct expression *node,
                                 bool is_integer)
{
    bool is_number = node->type ? type_is_number(binding->viewer->shapes, node->type)
                                : node->operation != OPERATION_TEXT;

    return is_number && !(is_integer && node->is_real)
               ? NULL
               : refuse_type(node, is_integer ? "an integer" : "a number");
}

static struct error *bind_member(struct expression **slot, const struct binding *binding)
{
    struct shapes *shapes = binding->viewer->shapes;
    struct expression *node = *slot;

    if (is_pointer(node->left))
        node->left = dereference(binding, node->left);

    const struct shape *shape = class_of(binding, node->left);
    if (!shape)
        return refuse_type(node->left, "of a class that the debug info defines");

    enum lookup_result result = find_member(shapes, shape, node->text, &node->route);
    const char *nearest =
        result == MEMBER_MISSING ? suggest_member(shapes, shape, node->text) : NULL;
    if (result == MEMBER_AMBIGUOUS)
        return error_new(ERROR_INPUT, "'%s' has several members '%s'; write BASE::%s",
                         shape->record->name, node->text, node->text);
    if (result == MEMBER_MISSING)
        return error_new(ERROR_INPUT, "'%s' has no member '%s'%s%s%s", shape->record->name,
                         node->text, nearest ? "; did you mean '" : "", nearest ? nearest : "",
                         nearest ? "'?" : "");
    node->type = node->route.member->type;
    node->is_place = true;
    see_through(slot, binding);
    return NULL;
}

// Both State::Active and, for a plain enum, Outer::Active name an enumerator of Outer::State.
static bool scope_fits(struct span written, const char *enum_name)
{
    struct span scopes[2] = {span_of(enum_name)};

    name_last_part(scopes[0], &scopes[1]);
    ARRAY_EACH (scope, scopes, 2) {
        struct span tail = {span_end(*scope) - MIN(written.length, scope->length),
                            MIN(written.length, scope->length)};

        if (spans_equal(tail, written) && (tail.start == scope->start || tail.start[-1] == ':'))
            return true;
    }
    return written.length == 0;
}

// Returns how many different values the name has among the enums, up to 2. `hint` wins.
static int bind_enumerator(struct expression *node, const struct binding *binding,
                           const struct type *hint)
{
    struct span scope;
    const char *name = name_last_part(span_of(node->text), &scope).start;
    int count = 0;
    const struct type *type;

    for (size_t at = 0; (type = shared_map_next(&binding->store->types, &at));) {
        for (uint32_t i = 0; i < type->enumerator_count; i++) {
            if (!strings_equal(type->enumerators[i].name, name) || !scope_fits(scope, type->name))
                continue;

            wide value = enumerator_value(binding->viewer->shapes, type, &type->enumerators[i]);
            count = count == 0 ? 1 : value != node->number.integer ? 2 : count;
            node->operation = OPERATION_NUMBER;
            node->number.integer = value;
            if (hint && value_type(hint) == type)
                return 1;
        }
    }
    return count;
}

static struct error *bind_name(struct expression **slot, const struct binding *binding,
                               const struct type *hint)
{
    struct expression *node = *slot;
    bool is_member = find_member(binding->viewer->shapes, binding->shape, node->text,
                                 &node->route) != MEMBER_MISSING;
    int values = is_member ? 0 : bind_enumerator(node, binding, hint);

    if (values > 1)
        return error_new(ERROR_INPUT, "several enums have '%s'; write ENUM::%s", node->text,
                         node->text);
    if (values == 1)
        return NULL;
    node->operation = OPERATION_MEMBER;
    node->left = expression_copy(binding->arena, &(struct expression){.operation = OPERATION_THIS,
                                                                      .source = span_of("this")});
    PASS(bind_node(&node->left, binding, NULL));
    return bind_member(slot, binding);
}

static struct error *bind_element(struct expression **slot, const struct binding *binding)
{
    struct expression *node = *slot;
    const struct type *outer = node->left->type ? value_type(node->left->type) : NULL;

    if (!outer || (outer->kind != TYPE_POINTER && (outer->kind != TYPE_ARRAY || !node->right)))
        return refuse_type(node->left, node->right ? "an array or a pointer" : "a pointer");
    node->type = outer->kind == TYPE_ARRAY ? outer->target : pointee_of(binding->viewer, outer);
    node->size = type_size(binding->viewer->shapes, node->type);
    node->is_place = true;
    if (node->size == UNKNOWN)
        return refuse_type(node->left, "a pointer to something of known size");
    if (node->right)
        PASS(need_number(binding, node->right, true));
    see_through(slot, binding);
    return NULL;
}

static bool is_text(const struct binding *binding, const struct expression *node)
{
    return node->type ? type_is_text(binding->viewer->shapes, node->type)
                      : node->operation == OPERATION_TEXT;
}

// As in C, a pointer moves by whole elements, and two of them are so many elements apart.
static struct error *bind_pointer_arithmetic(struct expression *node, const struct binding *binding)
{
    if (node->operation == OPERATION_ADD && !is_pointer(node->left))
        SWAP(node->left, node->right);
    if (!is_pointer(node->left) || (node->operation == OPERATION_ADD && is_pointer(node->right)))
        return refuse_type(node->right, "an integer");

    uint64_t size = type_size(binding->viewer->shapes,
                              pointee_of(binding->viewer, value_type(node->left->type)));
    node->size = size == UNKNOWN || size == 0 ? 1 : size;
    node->type = is_pointer(node->right) ? NULL : node->left->type;
    return need_number(binding, node->right, true);
}

static struct error *bind_operator(struct expression *node, const struct binding *binding)
{
    enum operation operation = node->operation;
    const struct expression *left = node->left;
    const struct expression *right = node->right;
    bool is_comparison = operation >= OPERATION_EQUAL && operation <= OPERATION_GREATER_OR_EQUAL;
    bool is_integral = operation == OPERATION_COMPLEMENT || operation >= OPERATION_REMAINDER;

    // Two pointers to char are compared as addresses, as in C.
    node->compares_texts = is_comparison && right && is_text(binding, left) &&
                           is_text(binding, right) && !(is_pointer(left) && is_pointer(right));
    if (node->compares_texts)
        return NULL;
    PASS(need_number(binding, left, is_integral));
    if (right)
        PASS(need_number(binding, right, is_integral));
    if ((operation == OPERATION_ADD || operation == OPERATION_SUBTRACT) && right &&
        (is_pointer(left) || is_pointer(right)))
        return bind_pointer_arithmetic(node, binding);
    node->is_real = (operation == OPERATION_NEGATE || operation >= OPERATION_ADD) &&
                    (left->is_real || (right && right->is_real));
    return NULL;
}

static struct error *bind_node(struct expression **slot, const struct binding *binding,
                               const struct type *hint)
{
    struct expression *node = *slot;
    struct type *types;

    switch (node->operation) {
    case OPERATION_NUMBER:
    case OPERATION_TEXT:
        node->is_real = node->number.is_real;
        return NULL;
    case OPERATION_NAME:
        return bind_name(slot, binding, hint);
    case OPERATION_THIS:
        types = ARENA_ARRAY(binding->arena, struct type, 2);
        types[0] = (struct type){.kind = TYPE_POINTER,
                                 .target = &types[1],
                                 .stated_size = WORD,
                                 .toolchain = binding->shape->record->toolchain};
        types[1] = type_of_record(binding->shape->record);
        node->type = types;
        return NULL;
    default:
        break;
    }

    // A bare name beside an enum is looked for in that enum first.
    struct expression **first = &node->left;
    struct expression **second = &node->right;
    if (node->right && node->left->operation == OPERATION_NAME &&
        node->right->operation != OPERATION_NUMBER &&
        find_member(binding->viewer->shapes, binding->shape, node->left->text, &node->route) ==
            MEMBER_MISSING)
        SWAP(first, second);
    PASS(bind_node(first, binding, hint));
    if (*second)
        PASS(bind_node(second, binding, (*first)->type ? (*first)->type : hint));
    if (node->operation == OPERATION_MEMBER)
        return bind_member(slot, binding);
    if (node->operation == OPERATION_INDEX || node->operation == OPERATION_DEREFERENCE)
        return bind_element(slot, binding);
    return bind_operator(node, binding);
}

struct error *expression_bind(struct expression **expression, const struct binding *binding)
{
    PASS(bind_node(expression, binding, NULL));
    return need_number(binding, *expression, false);
}
