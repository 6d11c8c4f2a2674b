#include "abi/microsoft/constructors.h"

#include "abi/microsoft/mangling.h"
#include "abi/microsoft/vptrs.h"
#include "binary/code/operations.h"

// What a register or a slot on the stack holds. All but a number are addresses.
struct value {
    enum {
        VALUE_UNKNOWN,
        VALUE_NUMBER,
        VALUE_IN_OBJECT,
        VALUE_IN_VBTABLE,
        VALUE_ON_STACK,
    } kind;
    uint64_t offset;
    bool uses_vbtable; // an entry of it is part of the sum
};

struct store {
    struct value address, value;
    unsigned size;
};

// One way through a constructor, as far as it has been followed.
struct path {
    const struct hierarchy *hierarchy;
    uint64_t vbptr_offset;
    struct value registers[REGISTER_COUNT];
    VECTOR(struct store) stores;
    bool has_returned;
};

static struct value add_values(struct value a, struct value b)
{
    if (a.kind != VALUE_NUMBER && b.kind != VALUE_NUMBER)
        return (struct value){.kind = VALUE_UNKNOWN};
    return (struct value){a.kind == VALUE_NUMBER ? b.kind : a.kind, a.offset + b.offset,
                          a.uses_vbtable || b.uses_vbtable};
}

static struct value evaluate(const struct path *path, struct sum sum)
{
    return add_values(add_values(path->registers[sum.base], path->registers[sum.index]),
                      (struct value){VALUE_NUMBER, .offset = sum.constant});
}

static bool store_touches(const struct store *store, struct value address, unsigned size)
{
    return store->address.kind == address.kind &&
           (address.offset - store->address.offset < store->size ||
            store->address.offset - address.offset < size);
}

static bool store_fills(const struct store *store, struct value address, unsigned size)
{
    return store->address.kind == address.kind && store->address.offset == address.offset &&
           store->size == size;
}

static struct value load(const struct path *path, struct value address, unsigned size)
{
    const struct hierarchy *hierarchy = path->hierarchy;

    if (address.kind == VALUE_IN_OBJECT && address.offset == path->vbptr_offset)
        return (struct value){.kind = VALUE_IN_VBTABLE};
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
        if (address.kind == VALUE_IN_VBTABLE && (*base)->offset != UNKNOWN &&
            address.offset == (uint64_t)(*base)->vtable_offset)
            return (struct value){VALUE_NUMBER, (*base)->offset - path->vbptr_offset, true};
    for (size_t i = path->stores.count; address.kind == VALUE_ON_STACK && i-- > 0;) {
        const struct store *store = &path->stores.items[i];

        if (store_fills(store, address, size) && size >= VBTABLE_ENTRY_SIZE)
            return store->value;
        if (store_touches(store, address, size))
            break;
    }
    return (struct value){.kind = VALUE_UNKNOWN};
}

static void run_constructor(struct path *path, const struct target *target, struct bytes code)
{
    AUTO(free) operation_list operations = {0};

    path->has_returned = list_operations(target, code, &operations);
    path->registers[ZERO_REGISTER].kind = VALUE_NUMBER;
    path->registers[STACK_POINTER].kind = VALUE_ON_STACK;
    path->registers[THIS_REGISTER].kind = VALUE_IN_OBJECT;
    VECTOR_EACH (operation, &operations) {
        struct value address = evaluate(path, operation->address);
        struct value value = evaluate(path, operation->value);

        if (operation->kind == OPERATION_STORE)
            VECTOR_PUSH(&path->stores, (struct store){address, value, operation->size});
        else if (operation->target > UNKNOWN_REGISTER)
            path->registers[operation->target] =
                operation->kind == OPERATION_LOAD ? load(path, address, operation->size) : value;
    }
}

// That no vtordisp is set proves that there is none only if the whole path was understood: it set
// the vfptr through the vbtable, and made no store that could be the vtordisp's.
static enum vtordisp judge_stores(const struct path *path, const struct subobject *base,
                                  unsigned pointer_size)
{
    struct value vfptr = {VALUE_IN_OBJECT, .offset = base->offset};
    struct value vtordisp = {VALUE_IN_OBJECT, .offset = base->offset - VTORDISP_SIZE};
    bool sets_vfptr = false;
    bool is_clear = path->has_returned;

    VECTOR_EACH (store, &path->stores) {
        if (store->address.kind == VALUE_UNKNOWN && store->size == VTORDISP_SIZE)
            is_clear = false;
        if (!store->address.uses_vbtable)
            continue;
        if (store_fills(store, vtordisp, VTORDISP_SIZE) && store->value.kind == VALUE_NUMBER &&
            store->value.uses_vbtable)
            return VTORDISP_PRESENT;
        sets_vfptr |= store_fills(store, vfptr, pointer_size);
        is_clear &= !store_touches(store, vtordisp, VTORDISP_SIZE);
    }
    return sets_vfptr && is_clear ? VTORDISP_ABSENT : VTORDISP_UNCERTAIN;
}

static bool has_uncertain_vtordisp(const struct hierarchy *hierarchy)
{
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
        if ((*base)->vtordisp == VTORDISP_UNCERTAIN && (*base)->offset != UNKNOWN)
            return true;
    return false;
}

void read_constructors(struct hierarchy *hierarchy, const struct class_symbol *tables)
{
    const struct target *target = &tables->symbols->binary->target;
    const struct vptr *vbptr = main_vbptr(hierarchy->shapes, hierarchy->complete->shape);
    const struct subobject *owner = vbptr ? vptr_subobject(hierarchy, vbptr) : NULL;
    SCOPED(text_free) struct text prefix = {0};
    AUTO(free) symbol_list constructors = {0};

    if (!owner || !has_uncertain_vtordisp(hierarchy))
        return;
    text_add_constructor_prefix(&prefix, tables->symbol->name);
    symbols_list_with_prefix(tables->symbols, text_string(&prefix), &constructors);
    VECTOR_EACH (constructor, &constructors) {
        struct path path = {.hierarchy = hierarchy,
                            .vbptr_offset = owner->offset + owner->vbptr_offset};

        run_constructor(&path, target, symbols_code_of(tables->symbols, constructor));
        ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
            if ((*base)->vtordisp == VTORDISP_UNCERTAIN && (*base)->offset != UNKNOWN)
                (*base)->vtordisp = judge_stores(&path, *base, target->pointer_size);
        VECTOR_FREE(&path.stores);
    }
}
