#include "abi/microsoft/tables.h"

#include "abi/microsoft/slots.h"
#include "abi/microsoft/table_bytes.h"
#include "model/name.h"

// Tables are listed by the offset of their pointers. Insertion keeps those without one in order.
#define SORT_BY(items, count, key)                                                  \
    for (size_t i_ = 1; i_ < (count); i_++)                                         \
        for (size_t j_ = i_; j_ > 0 && (items)[j_].key < (items)[j_ - 1].key; j_--) \
    SWAP((items)[j_], (items)[j_ - 1])

// MSVC names a table by its classes without their scopes.
static const char **unqualified_path(const struct vptr *vptr, struct arena *arena)
{
    const char **path = ARENA_ARRAY(arena, const char *, vptr->path_length);

    for (size_t i = 0; i < vptr->path_length; i++)
        path[i] = name_last_part(span_of(vptr->path[i]), NULL).start;
    return path;
}

static void note_adder(struct vbtable *table, size_t index, const struct subobject *introducer)
{
    const struct subobject *adder = introducer;

    while (adder->parent && virtual_base_index(adder->shape, table->bases[index]) == NOT_VIRTUAL)
        adder = adder->parent;
    table->adders[index] = adder->name;
    table->adder_offsets[index] =
        introducer->vbptr_offset == UNKNOWN
            ? UNKNOWN_ADJUSTMENT
            : offset_between(adder->offset_in_root,
                             introducer->offset_in_root + introducer->vbptr_offset);
}

static struct vbtable describe_vbtable(const struct hierarchy *hierarchy, const struct vptr *vbptr,
                                       const struct subobject *introducer, struct arena *arena)
{
    const struct shape *user = vbptr->user;
    const uint32_t *indexes = ms_class_of(hierarchy->shapes, user)->vbtable_indexes;
    const char **path = unqualified_path(vbptr, arena);
    SCOPED(text_free) struct text name = {0};
    struct vbtable table = {
        .owner = introducer->name,
        .vbptr_offset = introducer->offset == UNKNOWN || introducer->vbptr_offset == UNKNOWN
                            ? UNKNOWN
                            : introducer->offset + introducer->vbptr_offset,
        .entries = ARENA_ARRAY(arena, int64_t, user->virtual_base_count + 1),
        .bases = ARENA_ARRAY(arena, const char *, user->virtual_base_count),
        .adders = ARENA_ARRAY(arena, const char *, user->virtual_base_count),
        .adder_offsets = ARENA_ARRAY(arena, int64_t, user->virtual_base_count),
        .adder_count = user->virtual_base_count,
        .adder_offset_count = user->virtual_base_count,
        .entry_count = user->virtual_base_count + 1,
        .base_count = user->virtual_base_count,
    };

    text_printf(&name, "%s::$vbtable@", hierarchy->complete->name);
    ARRAY_EACH (part, path, vbptr->path_length)
        text_printf(&name, "%s@", *part);
    table.name = arena_strdup(arena, name.data);
    table.entries[0] = offset_between(introducer->vbptr_offset, 0);
    for (size_t i = 0; i < table.base_count; i++) {
        table.entries[i + 1] = UNKNOWN_ADJUSTMENT;
        table.bases[i] = "?";
    }
    for (uint32_t i = 0; i < user->virtual_base_count; i++) {
        const struct subobject *base =
            hierarchy_virtual_base(hierarchy, user->virtual_bases[i].type->name);

        if (base && indexes[i] && indexes[i] <= table.base_count) {
            table.entries[indexes[i]] = offset_between(table.vbptr_offset, base->offset);
            table.bases[indexes[i] - 1] = base->name;
        }
    }
    for (size_t i = 0; i < table.base_count; i++)
        note_adder(&table, i, introducer);
    return table;
}

static void list_vbtables(const struct hierarchy *hierarchy, struct microsoft_tables *tables,
                          struct arena *arena)
{
    const struct shape *shape = hierarchy->complete->shape;
    const struct vptrs *vbptrs = vptrs_of(hierarchy->shapes, shape, VBPTR);

    tables->vbptr_offset = shape->record->states_vbptr ? shape->record->vbptr_offset : UNKNOWN;
    tables->vbtables = ARENA_ARRAY(arena, struct vbtable, vbptrs->count);
    ARRAY_EACH (vbptr, vbptrs->items, vbptrs->count) {
        const struct subobject *introducer = vptr_subobject(hierarchy, vbptr);

        if (!introducer || shape->has_opaque_base) // which may add tables, and entries
            continue;

        struct vbtable table = describe_vbtable(hierarchy, vbptr, introducer, arena);
        tables->vbtables[tables->vbtable_count++] = table;
        if (vbptr->user == shape)
            tables->vbptr_offset = table.vbptr_offset;
    }
    SORT_BY(tables->vbtables, tables->vbtable_count, vbptr_offset);
}

// A virtual destructor comes with two helpers that also free an object, or an array.
static void list_adjustors(struct slot_builder *builder, struct microsoft_tables *tables)
{
    static const char *const destructors[] = {"{dtor}", "__delDtor", "__vecDelDtor"};
    const struct shape *shape = builder->layout->shape;
    size_t most = ARRAY_LENGTH(destructors) * shape->function_count;

    tables->functions = ARENA_ARRAY(builder->arena, const char *, most);
    tables->adjustors = ARENA_ARRAY(builder->arena, int64_t, most);
    ARRAY_EACH (function, shape->functions, shape->function_count) {
        bool is_destructor = !function->method || function->method->is_destructor;
        int64_t adjustor = offset_between(0, adjustor_of(builder, shape, function));

        for (size_t i = 0; i < (is_destructor ? ARRAY_LENGTH(destructors) : 1); i++) {
            tables->functions[tables->function_count++] =
                is_destructor ? destructors[i] : function->method->name;
            tables->adjustors[tables->adjustor_count++] = adjustor;
        }
    }
}

static bool list_vftables(struct slot_builder *builder, struct vtables *vtables)
{
    const struct hierarchy *hierarchy = &builder->layout->hierarchy;
    const struct vptrs *vfptrs = vptrs_of(hierarchy->shapes, hierarchy->complete->shape, VFPTR);
    struct vftable *tables = ARENA_ARRAY(builder->arena, struct vftable, vfptrs->count);

    for (size_t i = 0; i < vfptrs->count; i++) {
        const struct vptr *vfptr = &vfptrs->items[i];

        tables[i] = (struct vftable){.owner = vptr_subobject(hierarchy, vfptr),
                                     .path = unqualified_path(vfptr, builder->arena),
                                     .path_length = vfptr->path_length};
        if (!tables[i].owner || !list_slots(builder, &tables[i]))
            return false;
    }
    SORT_BY(tables, vfptrs->count, owner->offset);
    vtables->tables = tables;
    vtables->count = vfptrs->count;
    return true;
}

// The debug info states every new slot, so the tables need no bytes to confirm them.
const struct vtables *ms_build_tables(struct layouts *layouts, struct layout *layout,
                                      const struct class_symbol *symbol, bool is_certain,
                                      struct arena *arena)
{
    const struct shape *shape = layout->shape;
    struct vtables *vtables = ARENA_NEW(arena, struct vtables);
    struct microsoft_tables *tables = ARENA_NEW(arena, struct microsoft_tables);
    struct slot_builder builder = {
        layouts, layout, arena, {.hierarchy = &layout->hierarchy, .arena = arena}};

    vtables->word_size = shape->record->toolchain->target.pointer_size;
    vtables->lacks_rtti = is_certain && tables_lack_rtti(symbol);
    vtables->microsoft = tables;
    list_vbtables(&layout->hierarchy, tables, arena);
    if (!shape->has_opaque_base && list_vftables(&builder, vtables)) {
        vtables->basis = BASIS_DERIVED;
        list_adjustors(&builder, tables);
    } else if (!shape->has_opaque_base && !layout->unknowns) {
        layout_add_unknown(layout, arena,
                           (struct unknown_reason){.kind = UNKNOWN_VTABLE_MISMATCH,
                                                   .subject = shape->record->name});
    }
    map_free(&builder.overriders.above_virtual_bases);
    return vtables;
}
