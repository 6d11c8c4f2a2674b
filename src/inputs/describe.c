// Builds the report of a selected type from its layout and its vtables.
#include "inputs/state.h"

#include "inputs/describe_advice.h"
#include "inputs/describe_listing.h"
#include "inputs/describe_offset.h"
#include "inputs/generated.h"
#include "inputs/inner_layout.h"
#include "inputs/nearest_locks.h"
#include "inputs/snapshots.h"
#include "inputs/unknowns.h"
#include "inputs/vtable_choice.h"
#include "layout/deep_padding.h"
#include "model/type_text.h"
#include "target/cache.h"

struct describer {
    struct inputs *inputs;
    const struct report_options *wanted;
    struct arena *arena;
    struct text scratch;
    size_t row_count;
    bool expands;
};

static const char *keep_scratch(struct describer *describer)
{
    const char *kept = arena_strndup(describer->arena, text_string(&describer->scratch),
                                     describer->scratch.length);

    text_truncate(&describer->scratch, 0);
    return kept;
}

static const char *spell(struct describer *describer, const struct type *type,
                         enum type_style style)
{
    if (type->name && (style == TYPE_AS_DECLARED || type->kind != TYPE_TYPEDEF))
        return type->name;
    text_add_type(&describer->scratch, type, style);
    return keep_scratch(describer);
}

// NULL where the name is readable as it is.
static const char *shorten(struct describer *describer, const char *name)
{
    text_add_readable(&describer->scratch, &describer->inputs->store, name);

    const char *readable = keep_scratch(describer);
    return strings_equal(readable, name) ? NULL : readable;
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
        out->readable_type = shorten(describer, row->name);
    if (row->kind != ROW_MEMBER || !describer->wanted->details)
        return;
    out->is_synchronizer = row->name && is_synchronization_type(row->member->type);
    out->readable_type = shorten(describer, out->type);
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

static void describe_layout(struct describer *describer, const struct layout *layout,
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

static struct report_slot describe_slot(struct describer *describer, const struct vtable_slot *slot)
{
    struct text *text = &describer->scratch;
    struct report_slot out = {
        .role = slot->role,
        .state = slot->state,
        .class_name = slot->overrider->name,
        .this_adjust = slot->this_adjust,
        .is_virtual_thunk = slot->is_virtual_thunk,
        .is_covariant = slot->is_covariant,
        .result_is_virtual = slot->result_is_virtual,
        .result_adjust = slot->result_adjust,
        .thunk = slot->thunk,
    };

    if (slot->role == SLOT_FUNCTION) {
        out.name = slot->method->name;
    } else {
        struct span stem = part_stem(name_last_part(span_of(out.class_name), NULL));

        out.name = arena_printf(describer->arena, "~%.*s", (int)stem.length, stem.start);
    }
    if (!describer->wanted->types)
        return out;
    text_add(text, out.class_name);
    text_add(text, "::");
    text_add(text, out.name);
    if (slot->role == SLOT_FUNCTION)
        text_add_parameters(text, slot->method->type, TYPE_WITHOUT_TYPEDEFS);
    else
        text_add(text, "()");
    out.signature = keep_scratch(describer);
    return out;
}

static struct report_vftable describe_table(struct describer *describer, const char *class_name,
                                            const struct vtables *vtables,
                                            const struct vftable *table)
{
    struct report_vftable out = {
        .vfptr_offset = table->owner->offset,
        .basis = vtables->basis,
        .has_rtti = !vtables->lacks_rtti,
        .offsets = table->offsets,
        .offset_count = table->offset_count,
        .slots = ARENA_ARRAY(describer->arena, struct report_slot, table->slot_count),
    };

    text_printf(&describer->scratch, "%s::$vftable@", class_name);
    ARRAY_EACH (part, table->path, table->path_length)
        text_printf(&describer->scratch, "%s@", *part);
    out.name = keep_scratch(describer);
    ARRAY_EACH (slot, table->slots, table->slot_count)
        out.slots[out.slot_count++] = describe_slot(describer, slot);
    return out;
}

static void list_own_virtuals(const struct shape *shape, struct report *report, struct arena *arena)
{
    if (report->microsoft) {
        report->own_virtuals = report->microsoft->functions;
        report->own_virtual_count = report->microsoft->function_count;
        return;
    }
    report->own_virtuals = ARENA_ARRAY(arena, const char *, (size_t)shape->function_count * 2);
    ARRAY_EACH (function, shape->functions, shape->function_count) {
        bool is_destructor = !function->method || function->method->is_destructor;

        report->own_virtuals[report->own_virtual_count++] =
            is_destructor ? "{dtor}" : function->method->name;
        if (is_destructor)
            report->own_virtuals[report->own_virtual_count++] = "__delDtor";
    }
}

// Where namesakes make the symbol uncertain, the one whose bytes agree is taken.
static void describe_vftables(struct describer *describer, struct layout *layout,
                              struct vtable_choice choice, struct report *report)
{
    struct inputs *inputs = describer->inputs;
    const struct shape *shape = layout->shape;
    const struct unknown_reason *own_unknowns = layout->unknowns;
    const struct vtables *vtables;

    for (;;) {
        layout->unknowns = NULL;
        vtables = shape->abi->build_vtables(&inputs->layouts, layout, choice.symbol,
                                            choice.is_certain, describer->arena);
        if (vtables->basis != BASIS_DERIVED || !choice.symbol ||
            !(choice.symbol = next_vtable(inputs, shape, choice.symbol).symbol))
            break;
    }
    for (const struct unknown_reason *reason = own_unknowns; reason; reason = reason->next)
        layout_add_unknown(
            layout, describer->arena,
            (struct unknown_reason){reason->kind, reason->subject, reason->type, NULL});

    report->microsoft = vtables->microsoft;
    report->vftables = ARENA_ARRAY(describer->arena, struct report_vftable, MAX(vtables->count, 1));
    ARRAY_EACH (table, vtables->tables, vtables->count)
        report->vftables[report->vftable_count++] =
            describe_table(describer, report->name, vtables, table);
    if (vtables->basis == BASIS_UNKNOWN)
        report->vftables[report->vftable_count++] = (struct report_vftable){
            .name = arena_printf(describer->arena, "%s::$vftable@", report->name)};
    else
        list_own_virtuals(shape, report, describer->arena);
}

struct report *inputs_report_heading(struct inputs *inputs, const struct selected *selected,
                                     struct arena *arena)
{
    if (selected->stored)
        return snapshots_report(selected, &(struct report_options){0}, arena);

    const struct shape *shape = selected->shape;
    const struct record *record = shape->record;
    uint32_t build = selected->vtable ? selected->vtable->build : selected->definition->first_build;
    struct report *report = ARENA_NEW(arena, struct report);
    char *target = arena_alloc(arena, TARGET_NAME_SIZE);

    target_name(&record->toolchain->target, target);
    *report = (struct report){
        .name = selected->name,
        .aliases = selected->aliases.items,
        .alias_count = selected->aliases.count,
        .matches = selected->matches,
        .match_count = selected->match_count,
        .kind = record->kind,
        .language = record->toolchain->language,
        .target = target,
        .size = record->size,
        .align = shape->align_basis == BASIS_UNKNOWN ? UNKNOWN : shape->align,
        .align_basis = shape->align_basis,
        .file = record->file,
        .path = record->path,
        .line = record->line,
        .is_system = is_system_type(selected->name, record->path, record->toolchain->language),
        .other_places = selected->other_places,
        .layout_number = selected->layout_number,
        .layout_count = selected->layout_count,
        .input = inputs_build(inputs, build)->binary->name,
        .unit = selected->vtable ? NULL : selected->definition->first_unit,
        .deep_padding = {UNKNOWN, UNKNOWN},
        .source_name = name_in_source(selected, arena),
    };
    return report;
}

struct report *inputs_report(struct inputs *inputs, const struct selected *selected,
                             const struct report_options *wanted, struct arena *arena)
{
    if (selected->stored)
        return snapshots_report(selected, wanted, arena);

    const struct shape *shape = selected->shape;
    struct report *report = inputs_report_heading(inputs, selected, arena);
    struct vtable_choice choice = {selected->vtable, true};
    struct layout *layout = NULL;

    if (!choice.symbol && (shape->virtual_base_count || (shape->is_dynamic && wanted->vftables)))
        choice = choose_vtable(inputs, shape);

    struct error *error = layout_build(&inputs->layouts, shape,
                                       choice.is_certain ? choice.symbol : NULL, arena, &layout);
    if (error) {
        problems_add(inputs->problems,
                     error_within(error, "%s: cannot lay out '%s'", report->input, report->name));
        return NULL;
    }

    struct describer describer = {.inputs = inputs,
                                  .wanted = wanted,
                                  .arena = arena,
                                  .expands = wanted->expanded &&
                                             shape_count_inner_rows(shape, true) <= MAX_INNER_ROWS};
    report->has_vftables = wanted->vftables;
    report->may_hide_vftables =
        !shape->is_dynamic &&
        (shape->has_opaque_base || toolchain_may_hide_fields(shape->record->toolchain));
    if (wanted->vftables && shape->is_dynamic)
        describe_vftables(&describer, layout, choice, report);
    describe_layout(&describer, layout, report);
    if (wanted->expanded &&
        (!describer.expands || describer.row_count > 4 * (size_t)MAX_INNER_ROWS))
        problems_add_note(inputs->problems,
                          error_new(ERROR_NOTHING,
                                    "%s: members are left closed, as they have more than %d rows",
                                    report->name, MAX_INNER_ROWS));
    if (wanted->details)
        report->cache_line = wanted->cache_line ? wanted->cache_line
                             : target_has_cache(report->target)
                                 ? target_cache_line(&shape->record->toolchain->target)
                                 : 0;
    if (wanted->details || wanted->offset_count)
        report->readable_name = shorten(&describer, report->name);
    if (wanted->savings || wanted->order)
        describe_reordering(inputs, layout, wanted, report, arena);
    if (wanted->offset_count)
        describe_offsets(inputs, layout, wanted, report, arena);

    if (wanted->deep_padding)
        report->deep_padding = layout_deep_padding(&inputs->layouts, layout);
    if (wanted->each_arm) {
        struct arm_padding arms =
            layout_arm_padding(&inputs->layouts, layout, report->deep_padding, arena);

        report->each_arm = arena_copy(arena, &arms, sizeof arms);
    }
    if (wanted->listing)
        describe_listing(inputs, layout, describer.expands, report, arena);
    if (wanted->locks)
        report->locks = find_nearest_locks(&inputs->layouts, &inputs->lock_contents, layout, arena);
    if (wanted->generated)
        describe_generated(inputs, layout, report, arena);
    unknown_log_add(inputs, selected, layout->unknowns);
    text_free(&describer.scratch);
    return report;
}
