#include "abi/microsoft/slots.h"

#include "abi/covariance.h"

// The last function on the way to the complete class that was given a slot, or took one over.
struct holder {
    const struct subobject *class;
    const struct virtual_function *function;
    bool has_extra_slot;
    bool has_twin; // another function of its class has the same key
};

struct table_draft {
    struct slot_builder *builder;
    const struct subobject *introducer;
    VECTOR(struct holder) slots; // the function that each was made for
    struct map holders;          // by the function's key
    struct map visited;
    bool is_contradicted;
};

// A function that gets a slot from its class.
struct newcomer {
    struct holder holder;
    uint64_t stated_slot;
    size_t group, position;
};

typedef VECTOR(struct newcomer) newcomer_list;

static bool is_destructor(const struct virtual_function *function)
{
    return !function->method || function->method->is_destructor;
}

uint64_t adjustor_of(struct slot_builder *builder, const struct shape *shape,
                     const struct virtual_function *function)
{
    struct layouts *layouts = builder->layouts;
    const struct ms_class *class = ms_class_of(layouts->shapes, shape);
    const struct hierarchy *hierarchy = &builder->layout->hierarchy;
    uint32_t index = (uint32_t)(function - shape->functions);
    AUTO(free) uint64_t *offsets = xcalloc(shape->virtual_base_count + 1, sizeof *offsets);
    SCOPED(arena_free) struct arena arena = {0};
    struct hierarchy own;

    if (function->method && function->method->states_adjustor)
        return function->method->adjustor < 0 ? UNKNOWN : (uint64_t)function->method->adjustor;
    if (shape != builder->layout->shape && shape->virtual_base_count &&
        class->introducers[index].count) {
        if (!succeeded(layout_place(layouts, shape, layouts->find_vtable(layouts->context, shape),
                                    &arena, &own)))
            return UNKNOWN;
        hierarchy = &own;
    }
    for (uint32_t i = 0; i < shape->virtual_base_count; i++) {
        const struct subobject *base =
            hierarchy_virtual_base(hierarchy, shape->virtual_bases[i].type->name);

        offsets[i] = base ? base->offset : UNKNOWN;
    }
    return this_adjustor(shape, class, index, offsets);
}

// Overloads stay together where the first of their name is declared, the last one first.
static int compare_newcomers(const void *a, const void *b)
{
    const struct newcomer *first = a;
    const struct newcomer *second = b;

    return first->group != second->group ? COMPARE(first->group, second->group)
                                         : COMPARE(second->position, first->position);
}

// A function that is not virtual can move its name's group, so a stated slot comes before the rule.
static void add_newcomers(struct table_draft *draft, newcomer_list *newcomers)
{
    size_t first = draft->slots.count;
    size_t next_free = first;

    VECTOR_SORT(newcomers, compare_newcomers);
    for (size_t i = 0; i < newcomers->count; i++)
        VECTOR_PUSH(&draft->slots, (struct holder){0});
    VECTOR_EACH (newcomer, newcomers) {
        uint64_t slot = newcomer->stated_slot;

        if (slot == UNKNOWN)
            continue;
        if (slot < first || slot >= draft->slots.count || draft->slots.items[slot].class) {
            draft->is_contradicted = true;
            return;
        }
        draft->slots.items[slot] = newcomer->holder;
    }
    VECTOR_EACH (newcomer, newcomers) {
        if (newcomer->stated_slot != UNKNOWN)
            continue;
        while (draft->slots.items[next_free].class)
            next_free++;
        draft->slots.items[next_free] = newcomer->holder;
    }
}

static struct result_adjustment adjust(struct slot_builder *builder,
                                       const struct virtual_function *overrider,
                                       const struct virtual_function *overridden)
{
    struct result_adjustment result =
        adjust_result(builder->layouts, overrider->method, overridden->method);

    if (result.unresolved)
        layout_add_unknown(builder->layout, builder->arena,
                           (struct unknown_reason){.kind = UNKNOWN_RETURN_CLASS,
                                                   .subject = result.unresolved->name,
                                                   .type = result.unresolved});
    return result;
}

static size_t count_with_key(const struct shape *shape, uint64_t key)
{
    size_t count = 0;

    ARRAY_EACH (function, shape->functions, shape->function_count)
        count += function->key == key;
    return count;
}

// CodeView writes `long double` as `double`, so two overloads can look alike. Which of them a class
// overrides is known only if it overrides both.
static bool is_override_clear(const struct holder *holder, const struct holder *candidate)
{
    return !holder->has_twin || count_with_key(holder->class->shape, holder->function->key) ==
                                    count_with_key(candidate->class->shape, holder->function->key);
}

// Returns whether the function needs a new slot. Once an override has had one for the sake of its
// result, every later override gets one too.
static bool take_function(struct table_draft *draft, struct holder *candidate, bool is_new)
{
    struct holder *holder = map_get(&draft->holders, candidate->function->key);

    if (!holder && (!is_new || candidate->class->root != draft->introducer->root ||
                    candidate->class->offset_in_root != draft->introducer->offset_in_root))
        return false;
    if (holder && is_new && holder->class == candidate->class) {
        holder->has_twin = true;
        return true;
    }
    if (holder && !subobject_contains(candidate->class, holder->class))
        return false;
    if (holder) {
        struct result_adjustment result =
            adjust(draft->builder, candidate->function, holder->function);

        candidate->has_extra_slot = holder->has_extra_slot || result.is_needed;
        candidate->has_twin = holder->has_twin;
        draft->is_contradicted |= result.unresolved || !is_override_clear(holder, candidate);
    }
    map_put(&draft->holders, candidate->function->key,
            arena_copy(draft->builder->arena, candidate, sizeof *candidate));
    return !holder || candidate->has_extra_slot;
}

static void add_functions(struct table_draft *draft, const struct subobject *class)
{
    const struct shape *shape = class->shape;
    const struct ms_class *facts = ms_class_of(draft->builder->layouts->shapes, shape);
    SCOPED(map_free) struct map first_of_name = {0};
    AUTO(free) newcomer_list newcomers = {0};

    for (uint32_t i = 0; i < shape->function_count; i++) {
        const struct virtual_function *function = &shape->functions[i];
        uint64_t name = function->method ? (uintptr_t)function->method->name : 0;
        bool is_new = facts->introducers[i].count == 0;
        struct holder holder = {.class = class, .function = function};

        if (!map_has(&first_of_name, name))
            map_put(&first_of_name, name, function);

        const struct virtual_function *first = map_get(&first_of_name, name);
        if (take_function(draft, &holder, is_new))
            VECTOR_PUSH(&newcomers,
                        (struct newcomer){holder,
                                          is_new && function->method ? function->method->stated_slot
                                                                     : UNKNOWN,
                                          (size_t)(first - shape->functions), i});
    }
    add_newcomers(draft, &newcomers);
}

// Visits the classes that contain the vfptr, each after its bases.
static void visit(struct table_draft *draft, const struct subobject *class)
{
    if (!subobject_contains(class, draft->introducer) ||
        !map_add(&draft->visited, (uintptr_t) class))
        return;
    for (uint32_t i = 0; i < class->base_count; i++)
        visit(draft, class->bases[i]);
    if (!draft->is_contradicted)
        add_functions(draft, class);
}

static int64_t this_adjustment(struct table_draft *draft, struct overrider final)
{
    const struct subobject *from = draft->introducer;
    const struct subobject *to = final.subobject;
    uint64_t adjustor = adjustor_of(draft->builder, to->shape, final.function);
    int64_t distance = from->root == to->root
                           ? offset_between(from->offset_in_root, to->offset_in_root)
                           : offset_between(from->offset, to->offset);

    if (adjustor == UNKNOWN || distance == UNKNOWN_ADJUSTMENT)
        return UNKNOWN_ADJUSTMENT;
    return distance + (int64_t)adjustor;
}

// A pure function's slot holds _purecall, which needs no thunk.
static struct vtable_slot fill_slot(struct table_draft *draft, const struct holder *made_for)
{
    struct overrider final =
        find_final_overrider(&draft->builder->overriders, made_for->class, made_for->function->key);

    if (final.subobject == made_for->class) // it may be one of two that look alike
        final.function = made_for->function;

    const struct method *method = final.function->method;
    const struct subobject *root = draft->introducer->root;
    struct vtable_slot slot = {
        .role = is_destructor(final.function) ? SLOT_DELETING_DESTRUCTOR : SLOT_FUNCTION,
        .state = method && method->is_pure      ? STATE_PURE
                 : method && method->is_deleted ? STATE_DELETED
                                                : STATE_CALLABLE,
        .overrider = final.subobject,
        .method = method,
    };

    if (slot.state != STATE_CALLABLE)
        return slot;

    struct result_adjustment result = adjust(draft->builder, final.function, made_for->function);
    slot.is_covariant = result.is_needed;
    slot.result_is_virtual = result.is_virtual;
    slot.result_adjust = result.offset;
    slot.this_adjust = this_adjustment(draft, final);
    if (!root->is_virtual || final.subobject->root == root || root->vtordisp == VTORDISP_ABSENT)
        return slot;
    if (root->vtordisp == VTORDISP_UNCERTAIN)
        slot.this_adjust = UNKNOWN_ADJUSTMENT;
    else
        slot.thunk = final.subobject->root->is_virtual ? THUNK_VTORDISPEX : THUNK_VTORDISP;
    return slot;
}

bool list_slots(struct slot_builder *builder, struct vftable *table)
{
    struct table_draft draft = {.builder = builder, .introducer = table->owner};

    visit(&draft, builder->layout->hierarchy.complete);
    if (!draft.is_contradicted) {
        table->slots = ARENA_ARRAY(builder->arena, struct vtable_slot, draft.slots.count);
        VECTOR_EACH (holder, &draft.slots)
            table->slots[table->slot_count++] = fill_slot(&draft, holder);
    }
    VECTOR_FREE(&draft.slots);
    map_free(&draft.holders);
    map_free(&draft.visited);
    return !draft.is_contradicted;
}
