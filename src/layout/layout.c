#include "layout/layout.h"

#include "base/text.h"
#include "layout/extent.h"
#include "layout/gaps.h"
#include "layout/verify.h"

typedef VECTOR(struct row) row_list;

struct builder {
    struct shapes *shapes;
    struct arena *arena;
    struct layout *layout;
};

void layouts_free(struct layouts *layouts)
{
    map_free(&layouts->deep_padding_by_shape);
    map_free(&layouts->used_bits_by_shape);
    map_free(&layouts->arm_facts_by_shape);
    arena_free(&layouts->arena);
}

void layout_add_unknown(struct layout *layout, struct arena *arena, struct unknown_reason reason)
{
    const struct unknown_reason **last = &layout->unknowns;

    for (; *last; last = (const struct unknown_reason **)&(*last)->next)
        if ((*last)->kind == reason.kind && (*last)->subject == reason.subject)
            return;
    *last = arena_copy(arena, &reason, sizeof reason);
}

static void add_unknown(const struct builder *builder, enum unknown_kind kind, const char *subject,
                        const struct type *type)
{
    layout_add_unknown(builder->layout, builder->arena,
                       (struct unknown_reason){kind, subject, type, NULL});
}

static uint64_t add_offsets(uint64_t a, uint64_t b)
{
    return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : a + b;
}

static uint64_t sort_key(const struct row *row)
{
    return row_is_bit_field(row)    ? row->bit_offset
           : row->offset == UNKNOWN ? UNKNOWN
                                    : 8 * row->offset;
}

// A merge sort, to keep the order of declaration among rows at one offset.
static void sort_rows(struct row *rows, size_t count)
{
    size_t half = count / 2;

    if (count < 2)
        return;
    sort_rows(rows, half);
    sort_rows(rows + half, count - half);
    if (sort_key(&rows[half - 1]) <= sort_key(&rows[half]))
        return;

    AUTO(free) struct row *left = memcpy(xcalloc(half, sizeof *rows), rows, half * sizeof *rows);
    for (size_t from_left = 0, from_right = half, to = 0; from_left < half; to++)
        rows[to] = from_right < count && sort_key(&rows[from_right]) < sort_key(&left[from_left])
                       ? rows[from_right++]
                       : left[from_left++];
}

static void set_rows(struct builder *builder, struct row *box, row_list *rows)
{
    box->rows = ARENA_COPY_VECTOR(builder->arena, rows);
    box->row_count = rows->count;
}

static void add_members(struct builder *builder, const struct record *record, uint64_t offset,
                        row_list *rows);

static void fill_with_members(struct builder *builder, struct row *box)
{
    AUTO(free) row_list rows = {0};

    add_members(builder, box->shape->record, box->offset, &rows);
    sort_rows(rows.items, rows.count);
    set_rows(builder, box, &rows);
}

static struct row member_row(struct builder *builder, const struct member *member, uint64_t start)
{
    const struct type *inner = type_innermost(member->type);
    uint64_t bit_offset = add_offsets(start == UNKNOWN ? UNKNOWN : 8 * start, member->bit_offset);
    struct row row = {
        .kind = ROW_MEMBER,
        .name = member->name,
        .offset = bit_offset == UNKNOWN ? UNKNOWN : bit_offset / 8,
        .size = type_size(builder->shapes, member->type),
        .bit_offset = bit_offset,
        .member = member,
        .shape = shape_of_type(builder->shapes, member->type),
    };

    if (row.size == UNKNOWN && inner->kind == TYPE_RECORD && !shape_of_type(builder->shapes, inner))
        add_unknown(builder, UNKNOWN_OPAQUE_MEMBER, inner->name, inner);
    else if (row.size == UNKNOWN && inner->kind == TYPE_OTHER && !inner->has_variable_length)
        add_unknown(builder, UNKNOWN_UNSUPPORTED_TYPE, inner->name, NULL);
    else if (row.size == UNKNOWN || member->bit_offset == UNKNOWN)
        add_unknown(builder, UNKNOWN_SIZE, member->name ? member->name : inner->name, NULL);
    if (row_is_box(&row))
        fill_with_members(builder, &row);
    return row;
}

static void add_members(struct builder *builder, const struct record *record, uint64_t offset,
                        row_list *rows)
{
    ARRAY_EACH (member, record->members, record->member_count) {
        if (member->is_vfptr)
            continue;

        struct row row = member_row(builder, member, offset);
        VECTOR_PUSH(rows, row);
    }
}

static void add_vfptr(const struct builder *builder, const struct subobject *subobject,
                      row_list *rows)
{
    const struct record *record = subobject->shape->record;
    struct row row = {.kind = ROW_VFPTR,
                      .offset = subobject->offset,
                      .size = record->toolchain->target.pointer_size};

    ARRAY_EACH (member, record->members, record->member_count)
        if (member->is_vfptr) {
            row.offset = add_offsets(subobject->offset, member->bit_offset / 8);
            VECTOR_PUSH(rows, row);
        }
    if (subobject_lost_primary(&builder->layout->hierarchy, subobject))
        VECTOR_PUSH(rows, row);
}

static void add_vbptr(const struct subobject *subobject, row_list *rows)
{
    struct row row = {.kind = ROW_VBPTR,
                      .offset = add_offsets(subobject->offset, subobject->vbptr_offset),
                      .size = subobject->shape->record->toolchain->target.pointer_size};

    if (subobject->has_vbptr)
        VECTOR_PUSH(rows, row);
}

static struct row base_row(struct builder *builder, const struct subobject *subobject,
                           const struct type *type);

static void add_subobject(struct builder *builder, const struct subobject *subobject,
                          row_list *rows)
{
    const struct record *record = subobject->shape->record;

    add_vfptr(builder, subobject, rows);
    for (uint32_t i = 0; i < subobject->base_count; i++) {
        if (subobject->bases[i]->is_virtual)
            continue;

        struct row row = base_row(builder, subobject->bases[i], record->bases[i].type);
        VECTOR_PUSH(rows, row);
    }
    add_vbptr(subobject, rows);
    add_members(builder, record, subobject->offset, rows);
    sort_rows(rows->items, rows->count);
}

static struct row base_row(struct builder *builder, const struct subobject *subobject,
                           const struct type *type)
{
    AUTO(free) row_list rows = {0};
    struct row row = {
        .kind = subobject->is_virtual ? ROW_VIRTUAL_BASE : ROW_BASE,
        .basis = subobject->basis,
        .name = subobject->name,
        .offset = subobject->offset,
        .size = UNKNOWN,
        .shape = subobject->shape,
    };

    if (subobject->shape)
        add_subobject(builder, subobject, &rows);
    else
        add_unknown(builder, UNKNOWN_OPAQUE_BASE, subobject->name, type);
    set_rows(builder, &row, &rows);
    return row;
}

static bool overlaps_a_row(const struct row *box, struct bit_span span)
{
    ARRAY_EACH (row, box->rows, box->row_count)
        if (row->size != UNKNOWN && row->offset != UNKNOWN && row_span(row).start < span.end &&
            span.start < row_span(row).end)
            return true;
    return false;
}

// A niche is a discriminant that lives in the impossible values of one variant's field.
static void add_variants(struct builder *builder, const struct record *record, row_list *rows)
{
    size_t tag = rows->count;

    if (record->discriminant) {
        struct row row = member_row(builder, record->discriminant, 0);

        row.name = row.name ? row.name : DISCRIMINANT_NAME;
        VECTOR_PUSH(rows, row);
    }
    ARRAY_EACH (variant, record->variants, record->variant_count) {
        struct row row = {
            .kind = ROW_VARIANT,
            .name = variant->name,
            .offset = variant->offset,
            .size = variant->type->record->size,
            .variant = variant,
            .shape = shape_of_type(builder->shapes, variant->type),
        };

        if (row.shape)
            fill_with_members(builder, &row);
        if (record->discriminant && overlaps_a_row(&row, row_span(&rows->items[tag])))
            rows->items[tag].name = NICHE_NAME;
        VECTOR_PUSH(rows, row);
    }
}

// One that may or may not be there has no offset.
static void add_vtordisp(struct builder *builder, const struct row *base, row_list *rows)
{
    enum vtordisp vtordisp =
        hierarchy_virtual_base(&builder->layout->hierarchy, base->name)->vtordisp;
    bool is_placed = vtordisp == VTORDISP_PRESENT && base->offset != UNKNOWN;

    if (vtordisp == VTORDISP_ABSENT)
        return;
    VECTOR_PUSH(rows, (struct row){.kind = ROW_VTORDISP,
                                   .name = base->name,
                                   .offset = is_placed ? base->offset - VTORDISP_SIZE : UNKNOWN,
                                   .size = vtordisp == VTORDISP_PRESENT ? VTORDISP_SIZE : UNKNOWN});
    if (!is_placed && base->offset != UNKNOWN)
        add_unknown(builder, UNKNOWN_MICROSOFT_ABI, base->name, NULL);
}

static void add_virtual_bases(struct builder *builder, row_list *rows)
{
    const struct hierarchy *hierarchy = &builder->layout->hierarchy;
    const struct shape *shape = builder->layout->shape;
    AUTO(free) row_list bases = {0};

    for (size_t i = 0; i < hierarchy->virtual_base_count; i++) {
        struct row row =
            base_row(builder, hierarchy->virtual_bases[i], shape->virtual_bases[i].type);

        VECTOR_PUSH(&bases, row);
        if (row.offset == UNKNOWN && !shape->has_opaque_base)
            add_unknown(builder, UNKNOWN_VIRTUAL_BASE_OFFSET, row.name, NULL);
    }
    sort_rows(bases.items, bases.count);
    VECTOR_EACH (base, &bases) {
        add_vtordisp(builder, base, rows);
        VECTOR_PUSH(rows, *base);
    }
}

struct error *layout_place(struct layouts *layouts, const struct shape *shape,
                           const struct class_symbol *vtable, struct arena *arena,
                           struct hierarchy *hierarchy)
{
    PASS(hierarchy_build(layouts->shapes, shape, arena, hierarchy));
    if (shape->virtual_base_count)
        shape->abi->place_virtual_bases(hierarchy, vtable);
    return NULL;
}

struct error *layout_build(struct layouts *layouts, const struct shape *shape,
                           const struct class_symbol *vtable, struct arena *arena,
                           struct layout **result)
{
    struct layout *layout = ARENA_NEW(arena, struct layout);
    struct builder builder = {layouts->shapes, arena, layout};
    AUTO(free) row_list rows = {0};

    layout->shape = shape;
    PASS(layout_place(layouts, shape, vtable, arena, &layout->hierarchy));
    if (shape_count_inner_rows(shape, false) > MAX_INNER_ROWS)
        return error_new(ERROR_INPUT, "its bases and anonymous members have more than %d rows",
                         MAX_INNER_ROWS);
    add_subobject(&builder, layout->hierarchy.complete, &rows);
    add_variants(&builder, shape->record, &rows);
    add_virtual_bases(&builder, &rows);
    if (shape->record->size == UNKNOWN && !layout->unknowns)
        add_unknown(&builder, UNKNOWN_SIZE, shape->record->name, NULL);

    layout->rows = ARENA_COPY_VECTOR(arena, &rows);
    layout->row_count = rows.count;
    verify_layout(layout, arena);
    add_padding_rows(layout, arena);
    *result = layout;
    return NULL;
}

const struct layout *layout_of_part(struct layouts *layouts, const struct shape *shape,
                                    struct arena *arena)
{
    const struct class_symbol *vtable =
        shape->virtual_base_count ? layouts->find_vtable(layouts->context, shape) : NULL;
    struct layout *layout = NULL;

    return succeeded(layout_build(layouts, shape, vtable, arena, &layout)) ? layout : NULL;
}
