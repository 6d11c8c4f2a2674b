// The rows of a report: members, bases and padding, with what the options add to each.
#include "inputs/describer.h"

#include "inputs/describe_advice.h"
#include "inputs/inner_layout.h"
#include "layout/deep_padding.h"
#include "model/type_text.h"

static const char *spell(struct describer *describer, const struct type *type,
                         enum type_style style)
{
    if (type->name && (style == TYPE_AS_DECLARED || type->kind != TYPE_TYPEDEF))
        return type->name;
    text_add_type(&describer->scratch, type, style);
    return keep_scratch(describer);
}

static void link_type(const struct type *type, struct report_row *out)
{
    const char *alias = NULL;

    for (; type && type->kind != TYPE_FUNCTION && type->kind != TYPE_ENUM; type = type->target) {
        out->is_pointed_to |= type_is_pointer(type) || type->kind == TYPE_MEMBER_POINTER;
        alias = type->kind == TYPE_TYPEDEF ? type->name : alias;
        if (type->kind == TYPE_RECORD)
            out->linked_type = type->naming == NAMED_BY_NOTHING ? alias : type->name;
    }
}

static void describe_member(struct describer *describer, const struct row *row,
                            struct report_row *out)
{
    const struct type *type = row->member->type;
    const struct type *bare = type_bare(type);
    const struct type *inner = type_innermost(type);

    out->is_addressable = row->member->access == ACCESS_PUBLIC && !row->member->bit_size &&
                          !row->member->is_artificial && bare->kind != TYPE_REFERENCE &&
                          bare->kind != TYPE_RVALUE_REFERENCE;
    out->bit_size = row->member->bit_size;
    out->is_opaque =
        inner->kind == TYPE_RECORD && !shape_of_type(&describer->inputs->shapes, inner);
    out->is_union = row->shape && row->shape->record->kind == RECORD_UNION;
    out->is_twin = row->is_twin;
    out->has_reversed_bytes = inner->has_reversed_bytes;
    if (describer->wanted->parts)
        link_type(type, out);
    if (bare->kind == TYPE_RECORD || bare->kind == TYPE_ENUM)
        out->class_name = bare->naming == NAMED_BY_NOTHING && type->name ? type->name : bare->name;
    if (!row->name && !row_is_box(row) && !out->is_opaque) // other languages have nameless scalars
        out->name = "";
    if (!describer->wanted->types)
        return;
    out->line = row->member->line;
    if (row->name && inner->kind == TYPE_RECORD)
        out->inner_layout = inner_layout_digest(&describer->inputs->shapes,
                                                &describer->inputs->inner_layouts, inner);
    out->type = spell(describer, type, TYPE_AS_DECLARED);
    out->canonical_type = spell(describer, type, TYPE_WITHOUT_TYPEDEFS);
    if (strings_equal(out->type, out->canonical_type))
        out->canonical_type = NULL;
}

// Rows of `layout`, which lies at `start` in the reported type.
struct box {
    const struct layout *layout;
    const struct shape *owner;
    uint64_t start;
};

static uint64_t shifted(uint64_t value, uint64_t by)
{
    return value == UNKNOWN ? UNKNOWN : value + by;
}

static void describe_rows(struct describer *describer, struct box box, const struct row *rows,
                          size_t count, struct report_row *parent);

static size_t part_number(struct inputs *inputs, const struct shape *shape)
{
    const size_t *known = map_get(&inputs->part_numbers, shape->signature);

    if (known)
        return *known;
    VECTOR_PUSH(&inputs->parts, shape);
    map_put(&inputs->part_numbers, shape->signature,
            arena_copy(&inputs->arena, &inputs->parts.count, sizeof(size_t)));
    return inputs->parts.count;
}

static void open_member(struct describer *describer, const struct shape *shape,
                        struct report_row *out)
{
    if (describer->wanted->parts)
        out->part = part_number(describer->inputs, shape);
    // The count of a member's type leaves out its virtual bases, so there is a second guard.
    if (!describer->expands || out->offset == UNKNOWN ||
        describer->row_count > 4 * (size_t)MAX_INNER_ROWS)
        return;

    const struct layout *inner =
        layout_of_part(&describer->inputs->layouts, shape, describer->arena);
    if (inner)
        describe_rows(describer, (struct box){inner, shape, out->offset}, inner->rows,
                      inner->row_count, out);
}

static void add_details(struct describer *describer, struct box box, const struct row *row,
                        const struct row *next, struct report_row *out)
{
    if (row->kind == ROW_PADDING)
        out->is_requested = gap_was_requested(&describer->inputs->shapes, row, next, box.owner);
    if (row->kind == ROW_MEMBER && row->name && describer->wanted->deep_padding) {
        struct padding inside = type_deep_padding(&describer->inputs->layouts, row->member->type);

        out->inner_padding_bits = inside.bytes == UNKNOWN ? 0 : 8 * inside.bytes + inside.bits;
    }
    if ((row->kind == ROW_BASE || row->kind == ROW_VIRTUAL_BASE) && describer->wanted->details)
        out->readable_type = shorten_name(describer, row->name);
    if (row->kind != ROW_MEMBER || !describer->wanted->details)
        return;
    out->is_synchronizer = row->name && is_synchronization_type(row->member->type);
    out->readable_type = shorten_name(describer, out->type);
}

static void describe_rows(struct describer *describer, struct box box, const struct row *rows,
                          size_t count, struct report_row *parent)
{
    parent->rows = count ? ARENA_ARRAY(describer->arena, struct report_row, count) : NULL;
    parent->row_count = count;
    describer->row_count += count;
    for (size_t i = 0; i < count; i++) {
        const struct row *row = &rows[i];
        struct report_row *out = &parent->rows[i];

        *out = (struct report_row){
            .kind = row->kind,
            .basis = row->basis,
            .name = row->name,
            .offset = shifted(row->offset, box.start),
            .bit_offset = shifted(row->bit_offset, 8 * box.start),
            .size = row->size,
            .is_opaque = row->kind >= ROW_BASE && !row->shape,
            .value = row->variant ? row->variant->value : NULL,
        };
        if (row->kind == ROW_MEMBER)
            describe_member(describer, row, out);
        else if (row->kind == ROW_VIRTUAL_BASE)
            out->vtable_offset =
                hierarchy_virtual_base(&box.layout->hierarchy, row->name)->vtable_offset;
        if (describer->wanted->types)
            add_details(describer, box, row, i + 1 < count ? row + 1 : NULL, out);
        if (row_is_box(row))
            describe_rows(describer, (struct box){box.layout, row->shape, box.start}, row->rows,
                          row->row_count, out);
        else if (row->shape)
            open_member(describer, row->shape, out);
    }
}

void describe_layout(struct describer *describer, const struct layout *layout,
                     struct report *report)
{
    struct report_row whole = {0};

    describe_rows(describer, (struct box){layout, layout->shape, 0}, layout->rows,
                  layout->row_count, &whole);
    report->rows = whole.rows;
    report->row_count = whole.row_count;
    report->padding = layout->padding;
}

struct report inputs_report_part(struct inputs *inputs, size_t index,
                                 const struct report_options *wanted, struct arena *arena)
{
    const struct layout *layout =
        layout_of_part(&inputs->layouts, inputs->parts.items[index], arena);
    struct describer describer = {.inputs = inputs, .wanted = wanted, .arena = arena};
    struct report report = {0};

    if (layout)
        describe_layout(&describer, layout, &report);
    text_free(&describer.scratch);
    return report;
}
