// Builds the report of a selected type from its layout and its vtables.
#include "inputs/describer.h"

#include "inputs/describe_advice.h"
#include "inputs/describe_listing.h"
#include "inputs/describe_offset.h"
#include "inputs/generated.h"
#include "inputs/nearest_locks.h"
#include "inputs/snapshots.h"
#include "inputs/system_code.h"
#include "inputs/unknowns.h"
#include "layout/deep_padding.h"
#include "target/cache.h"

const char *keep_scratch(struct describer *describer)
{
    const char *kept = arena_strndup(describer->arena, text_string(&describer->scratch),
                                     describer->scratch.length);

    text_truncate(&describer->scratch, 0);
    return kept;
}

const char *shorten_name(struct describer *describer, const char *name)
{
    text_add_readable(&describer->scratch, &describer->inputs->store, name);

    const char *readable = keep_scratch(describer);
    return strings_equal(readable, name) ? NULL : readable;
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
        .is_system = is_system_record(selected->name, record, &inputs->system_paths),
        .other_places = selected->other_places,
        .layout_number = selected->layout_number,
        .layout_count = selected->layout_count,
        .input = inputs_build(inputs, build)->binary->name,
        .unit = selected->vtable ? NULL : selected->definition->first_unit,
        .deep_padding = {UNKNOWN, UNKNOWN},
    };
    return report;
}

struct report *describe_type(struct inputs *inputs, const struct selected *selected,
                             const struct report_options *wanted, struct arena *arena,
                             const struct unknown_reason **unknowns)
{
    *unknowns = NULL;
    if (selected->stored)
        return snapshots_report(selected, wanted, arena);

    const struct shape *shape = selected->shape;
    struct report *report = inputs_report_heading(inputs, selected, arena);
    struct vtable_choice choice = {selected->vtable, true};
    struct layout *layout = NULL;

    report->source_name = name_in_source(selected, arena);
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
        report->readable_name = shorten_name(&describer, report->name);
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
    *unknowns = layout->unknowns;
    text_free(&describer.scratch);
    return report;
}

struct report *inputs_report(struct inputs *inputs, const struct selected *selected,
                             const struct report_options *wanted, struct arena *arena)
{
    const struct unknown_reason *unknowns;
    struct report *report = describe_type(inputs, selected, wanted, arena, &unknowns);

    if (unknowns)
        unknown_log_add(inputs, selected, unknowns);
    return report;
}
