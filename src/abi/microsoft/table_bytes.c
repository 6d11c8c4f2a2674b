#include "abi/microsoft/table_bytes.h"

#include "abi/microsoft/mangling.h"
#include "abi/overrider.h"
#include "binary/pdb/pdb.h"

enum match {
    MATCH_NONE,
    MATCH_STEMS, // a mangled name can spell template arguments otherwise: 1 for `true`
    MATCH_WHOLE,
};

static struct span stem_of(const char *name)
{
    return part_stem(name_last_part(span_of(name), NULL));
}

static enum match match_path(const char *symbol, const struct vptr *vptr)
{
    SCOPED(arena_free) struct arena arena = {0};
    AUTO(free) string_list path = {0};
    enum match match = MATCH_WHOLE;

    if (!read_table_path(symbol, &arena, &path) || path.count != vptr->path_length)
        return MATCH_NONE;
    for (size_t i = 0; i < path.count; i++) {
        if (!spans_equal(stem_of(path.items[i]), stem_of(vptr->path[i])))
            return MATCH_NONE;
        match = strings_equal(path.items[i], vptr->path[i]) ? match : MATCH_STEMS;
    }
    return match;
}

// NULL unless one symbol matches better than all others.
static const struct symbol *find_table(const struct class_symbol *tables, enum table_kind kind,
                                       const struct vptr *vptr)
{
    const struct symbol *found = NULL;
    enum match best = MATCH_NONE;

    for (const struct class_symbol *each = tables; each; each = each->sibling) {
        enum match match = table_kind_of(each->symbol->name) == kind
                               ? match_path(each->symbol->name, vptr)
                               : MATCH_NONE;

        if (match != MATCH_NONE && match >= best)
            found = match > best ? each->symbol : NULL;
        best = MAX(best, match);
    }
    return found;
}

static bool read_entry(const struct class_symbol *tables, const struct symbol *table,
                       uint64_t index, int64_t *value)
{
    return table &&
           symbols_read_integer(tables->symbols, table->address + VBTABLE_ENTRY_SIZE * index,
                                VBTABLE_ENTRY_SIZE, value);
}

uint64_t read_vbptr_offset(const struct class_symbol *tables, const struct vptr *vbptr)
{
    int64_t entry;

    if (!read_entry(tables, find_table(tables, TABLE_VBTABLE, vbptr), 0, &entry) || entry > 0 ||
        (uint64_t)-entry >= vbptr->introducer->record->size)
        return UNKNOWN;
    return (uint64_t)-entry;
}

bool read_vbtable(const struct hierarchy *hierarchy, const struct class_symbol *tables,
                  uint64_t *offsets)
{
    const struct shape *shape = hierarchy->complete->shape;
    const struct record *record = shape->record;
    const struct ms_class *class = ms_class_of(hierarchy->shapes, shape);
    const struct vptr *vbptr = main_vbptr(hierarchy->shapes, shape);
    uint64_t start = vbptr ? read_vbptr_offset(tables, vbptr) : UNKNOWN;

    if (start == UNKNOWN || (record->states_vbptr && record->vbptr_offset != start + vbptr->offset))
        return false;
    start += vbptr->offset;

    const struct symbol *table = find_table(tables, TABLE_VBTABLE, vbptr);
    for (uint32_t i = 0; i < shape->virtual_base_count; i++) {
        const struct shape *base = shape->virtual_bases[i].shape;
        int64_t entry;

        offsets[i] = UNKNOWN;
        if (!class->vbtable_indexes[i])
            continue;
        if (!read_entry(tables, table, class->vbtable_indexes[i], &entry) || entry <= 0)
            return false;
        offsets[i] = start + (uint64_t)entry;
        if (offsets[i] + (base ? base->data_end : 0) > record->size)
            return false;
    }
    return adjustors_agree(shape, class, offsets);
}

static bool are_entries_confirmed(const struct class_symbol *tables, const struct symbol *table,
                                  const uint64_t *entries, size_t count)
{
    const struct image *image = table ? tables->symbols->binary : NULL;
    AUTO(free) uint8_t *bytes = xcalloc(count, VBTABLE_ENTRY_SIZE);

    for (size_t i = 0; i < count; i++)
        store_unsigned(bytes + VBTABLE_ENTRY_SIZE * i, VBTABLE_ENTRY_SIZE, false, entries[i]);
    return image && image->format == &pdb_format &&
           pdb_confirms_content(image, table->address,
                                (struct bytes){bytes, VBTABLE_ENTRY_SIZE * count});
}

bool vbtable_is_confirmed(const struct hierarchy *hierarchy, const struct class_symbol *tables,
                          const struct ms_placement *placement)
{
    const struct shape *shape = hierarchy->complete->shape;
    const uint32_t *indexes = ms_class_of(hierarchy->shapes, shape)->vbtable_indexes;
    const struct vptr *vbptr = main_vbptr(hierarchy->shapes, shape);
    AUTO(free) uint64_t *entries = xcalloc(shape->virtual_base_count + 1, sizeof *entries);

    if (!vbptr)
        return false;
    entries[0] = vbptr->offset - placement->vbptr_offset;
    for (uint32_t i = 0; i < shape->virtual_base_count; i++) {
        if (!indexes[i] || indexes[i] > shape->virtual_base_count)
            return false;
        entries[indexes[i]] = placement->offsets[i] - placement->vbptr_offset;
    }
    return are_entries_confirmed(tables, find_table(tables, TABLE_VBTABLE, vbptr), entries,
                                 shape->virtual_base_count + 1);
}

// A locator starts with a signature, the vfptr's offset, and the distance from the vfptr back to
// its vtordisp, which is 0 if there is none. The addresses that follow are 0 in its checksum.
static enum vtordisp read_locator(const struct class_symbol *tables, const struct vptr *vfptr,
                                  const struct subobject *introducer)
{
    const struct symbol *locator = find_table(tables, TABLE_LOCATOR, vfptr);
    int64_t offset;
    int64_t distance;
    bool is_64_bit = introducer->shape->record->toolchain->target.pointer_size == 8;

    for (int has_vtordisp = 0; has_vtordisp <= 1; has_vtordisp++) {
        const uint64_t guess[6] = {is_64_bit, introducer->offset,
                                   has_vtordisp ? introducer->offset_in_root + VTORDISP_SIZE : 0};

        if (are_entries_confirmed(tables, locator, guess, 5 + is_64_bit))
            return has_vtordisp ? VTORDISP_PRESENT : VTORDISP_ABSENT;
    }
    if (!read_entry(tables, locator, 1, &offset) || !read_entry(tables, locator, 2, &distance) ||
        (uint64_t)offset != introducer->offset)
        return VTORDISP_UNCERTAIN;
    return distance ? VTORDISP_PRESENT : VTORDISP_ABSENT;
}

// NULL unless the slot leads to a C++ function. An incremental link points it at a nameless jump.
static const char *function_in_slot(struct symbols *symbols, const struct symbol *table,
                                    uint64_t slot)
{
    struct pointee pointee;
    size_t count = 0;

    if (!symbols_read_pointer(symbols, table->address + slot * symbols->binary->target.pointer_size,
                              &pointee))
        return NULL;

    const struct symbol *first = symbols_at(symbols, pointee.address, &count);
    const char *name = pointee.undefined_name ? pointee.undefined_name : first ? first->name : "";
    return symbol_kind_of(name) == SYMBOL_NOT_MANGLED ? NULL : name;
}

// clang 19 leaves out the thunks that follow a pure function's slot, so there their lack proves
// nothing.
static enum vtordisp read_slot(struct symbols *symbols, const struct symbol *table, uint64_t slot)
{
    const char *name = function_in_slot(symbols, table, slot);

    if (name && is_vtordisp_thunk(name))
        return VTORDISP_PRESENT;
    while (name && slot > 0)
        name = function_in_slot(symbols, table, --slot);
    return name ? VTORDISP_ABSENT : VTORDISP_UNCERTAIN;
}

// Where a base has a vtordisp, every function that overrides one of its own from outside is reached
// through a thunk that reads it.
static enum vtordisp read_thunks(const struct hierarchy *hierarchy,
                                 const struct class_symbol *tables, const struct vptr *vfptr,
                                 const struct subobject *introducer)
{
    const struct symbol *table = find_table(tables, TABLE_VFTABLE, vfptr);
    SCOPED(arena_free) struct arena arena = {0};
    struct overriders overriders = {.hierarchy = hierarchy, .arena = &arena};
    enum vtordisp found = VTORDISP_UNCERTAIN;

    for (const struct subobject *each = introducer;
         table && each && each->offset == introducer->offset; each = each->parent) {
        const struct ms_class *class = ms_class_of(hierarchy->shapes, each->shape);

        for (uint32_t i = 0; i < each->shape->function_count && found == VTORDISP_UNCERTAIN; i++) {
            const struct virtual_function *function = &each->shape->functions[i];

            if (class->introducers[i].count || !function->method ||
                function->method->stated_slot > UINT32_MAX)
                continue;

            struct overrider final = find_final_overrider(&overriders, each, function->key);
            if (final.subobject->root != each->root &&
                !(final.function->method && final.function->method->is_pure))
                found = read_slot(tables->symbols, table, function->method->stated_slot);
        }
    }
    map_free(&overriders.above_virtual_bases);
    return found;
}

enum vtordisp read_vtordisp(const struct hierarchy *hierarchy, const struct class_symbol *tables,
                            const struct subobject *base)
{
    const struct shape *shape = hierarchy->complete->shape;
    const struct vptrs *vfptrs = vptrs_of(hierarchy->shapes, shape, VFPTR);
    enum vtordisp found = VTORDISP_UNCERTAIN;

    ARRAY_EACH (vfptr, vfptrs->items, vfptrs->count) {
        const struct subobject *introducer =
            vfptr->virtual_base == base->name ? vptr_subobject(hierarchy, vfptr) : NULL;

        if (introducer && found == VTORDISP_UNCERTAIN)
            found = read_locator(tables, vfptr, introducer);
        if (introducer && found == VTORDISP_UNCERTAIN && !shape->has_opaque_base)
            found = read_thunks(hierarchy, tables, vfptr, introducer);
    }
    return found;
}

bool tables_lack_rtti(const struct class_symbol *tables)
{
    bool has_vftable = false;

    for (const struct class_symbol *each = tables; each; each = each->sibling) {
        if (table_kind_of(each->symbol->name) == TABLE_LOCATOR)
            return false;
        has_vftable |= table_kind_of(each->symbol->name) == TABLE_VFTABLE;
    }
    return has_vftable;
}
