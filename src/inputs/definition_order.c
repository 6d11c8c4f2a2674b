#include "inputs/definition_order.h"

#include "advice/declaration.h"
#include "inputs/state.h"

struct orderer {
    struct shapes *shapes;
    struct map selected_by_signature;
    struct map written_in_place; // by the address of the name, which the store has only once
    struct map visited, placed;
    selection ordered;
};

static void place(struct orderer *orderer, struct selected *selected)
{
    if (selected && map_add(&orderer->placed, (uintptr_t)selected))
        VECTOR_PUSH(&orderer->ordered, selected);
}

// Units can each have a record for one type, which the name and the signature tell.
static uint64_t key_of(const struct shape *shape)
{
    return shape->signature ^ (uintptr_t)shape->record->name;
}

static void visit(struct orderer *orderer, const struct shape *shape)
{
    if (!shape || !map_add(&orderer->visited, (uintptr_t)shape))
        return;
    ARRAY_EACH (base, shape->bases, shape->record->base_count)
        visit(orderer, base->shape);
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        visit(orderer, shape_of_type(orderer->shapes, type_innermost(member->type)));
    place(orderer, map_get(&orderer->selected_by_signature, key_of(shape)));
}

static void note_nameless_types(struct orderer *orderer, const struct record *record)
{
    ARRAY_EACH (member, record->members, record->member_count) {
        const struct type *core =
            is_c_family(record->toolchain) ? nameless_core(member->type) : NULL;

        if (!core || core->kind != TYPE_RECORD)
            continue;
        if (member->name)
            map_add(&orderer->written_in_place, (uintptr_t)core->name);
        else if (core->record)
            note_nameless_types(orderer, core->record);
    }
}

void inputs_order_definitions(struct inputs *inputs, selection *chosen)
{
    struct orderer orderer = {.shapes = &inputs->shapes};

    VECTOR_EACH (each, chosen) {
        map_put(&orderer.selected_by_signature, key_of((*each)->shape), *each);
        note_nameless_types(&orderer, (*each)->shape->record);
    }
    VECTOR_EACH (each, chosen) {
        visit(&orderer, (*each)->shape);
        place(&orderer, *each);
    }
    chosen->count = 0;
    VECTOR_EACH (each, &orderer.ordered)
        if ((*each)->is_named ||
            !map_has(&orderer.written_in_place, (uintptr_t)(*each)->shape->record->name))
            VECTOR_PUSH(chosen, *each);
    VECTOR_FREE(&orderer.ordered);
    map_free(&orderer.selected_by_signature);
    map_free(&orderer.written_in_place);
    map_free(&orderer.visited);
    map_free(&orderer.placed);
}
