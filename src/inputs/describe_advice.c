#include "inputs/describe_advice.h"

#include "advice/declaration.h"
#include "advice/warnings.h"
#include "inputs/system_code.h"
#include "layout/extent.h"

static bool is_foreign(const struct record *record)
{
    return is_system_type(record->name, record->path, record->toolchain->language);
}

struct reordering advise_on(struct inputs *inputs, const struct layout *layout,
                            const struct report_options *wanted, struct arena *arena)
{
    struct advice_request request = {wanted->advice, wanted->cache_line, wanted->order};

    inputs->advisor.layouts = &inputs->layouts;
    inputs->advisor.is_foreign = is_foreign;
    return reorder_members(&inputs->advisor, layout, &request, arena);
}

static void describe_held(const struct declaration_scope *scope, const struct reordering *found,
                          struct report_reorder *reorder, struct arena *arena)
{
    reorder->kept = ARENA_ARRAY(arena, struct report_kept, found->held_count);
    ARRAY_EACH (held, found->held, found->held_count)
        reorder->kept[reorder->kept_count++] =
            (struct report_kept){held->asked_as ? arena_strdup(arena, held->asked_as)
                                                : member_label(scope, held->member, arena),
                                 hold_reason(held->hold), held->hold == HOLD_REQUESTED};
    reorder->size_ignoring_intent = found->size_ignoring_intent;
    if (found->blocker)
        reorder->left_alone = arena_printf(arena, "every smaller order disturbs `%s`, and %s",
                                           member_label(scope, found->blocker->member, arena),
                                           hold_reason(found->blocker->hold));
}

static void describe_members(const struct declaration_scope *scope, const struct reordering *found,
                             struct report_reorder *reorder, struct arena *arena)
{
    SCOPED(text_free) struct text declaration = {0};

    reorder->members = ARENA_ARRAY(arena, struct report_placement, found->count);
    reorder->moves = ARENA_ARRAY(arena, struct report_move, found->count);
    ARRAY_EACH (placed, found->members, found->count) {
        const struct member *member = placed->member;

        text_truncate(&declaration, 0);
        text_add_member_declaration(&declaration, scope, member);
        reorder->members[reorder->count++] = (struct report_placement){
            .name = member->name,
            .declaration = arena_strdup(arena, text_string(&declaration)),
            .bit_offset = placed->bit_offset,
            .bit_size =
                member->bit_size ? member->bit_size : 8 * type_size(scope->shapes, member->type),
            .is_moved = placed->is_moved,
            .index = (uint32_t)(member - scope->record->members),
        };
        // The moves are made from first to last, so each new neighbour is already in place.
        if (placed->is_moved)
            reorder->moves[reorder->move_count++] = (struct report_move){
                member_label(scope, member, arena),
                placed == found->members ? NULL : member_label(scope, placed[-1].member, arena)};
    }
}

static void describe_order(const struct declaration_scope *scope, const struct reordering *found,
                           struct report_reorder *reorder, struct arena *arena)
{
    AUTO(free) string_list warnings = {0};

    describe_members(scope, found, reorder, arena);
    reorder->virtual_bases =
        ARENA_ARRAY(arena, struct report_placed_base, found->virtual_base_count);
    ARRAY_EACH (base, found->virtual_bases, found->virtual_base_count)
        reorder->virtual_bases[reorder->virtual_base_count++] =
            (struct report_placed_base){base->name, base->offset};
    reorder->local_name = local_name_of_record(scope, arena);
    reorder->has_nested_advice = found->has_nested_advice;
    reorder->size_with_nested =
        found->size_with_nested <= found->size ? found->size_with_nested : 0;
    list_warnings(scope, found, arena, &warnings);
    reorder->warnings = ARENA_COPY_VECTOR(arena, &warnings);
    reorder->warning_count = warnings.count;
}

void describe_reordering(struct inputs *inputs, const struct layout *layout,
                         const struct report_options *wanted, struct report *report,
                         struct arena *arena)
{
    struct declaration_scope scope = {&inputs->shapes, &inputs->store, layout->shape->record};
    struct reordering found = advise_on(inputs, layout, wanted, arena);
    struct report_reorder *reorder = ARENA_NEW(arena, struct report_reorder);

    *reorder = (struct report_reorder){
        .refusal = found.refusal, .size = found.size, .is_proven = found.is_proven};
    if (found.held_count)
        describe_held(&scope, &found, reorder, arena);
    if (found.count)
        describe_order(&scope, &found, reorder, arena);
    report->reorder = reorder;
}

bool gap_was_requested(struct shapes *shapes, const struct row *gap, const struct row *next,
                       const struct shape *owner)
{
    const struct member *member = next ? next->member : NULL;
    const struct shape *shape = next ? next->shape : owner;
    uint64_t plain = member  ? type_plain_align(shapes, member->type)
                     : shape ? shape->plain_align
                             : 0;
    uint64_t actual = lowest_bit(member ? member_align(shapes, member) : shape ? shape->align : 0);

    return plain && is_c_family(owner->record->toolchain) && actual > plain &&
           align_up(gap->offset, plain) < gap->offset + gap->size &&
           align_up(gap->offset, actual) == gap->offset + gap->size;
}

const char *name_in_source(const struct selected *selected, struct arena *arena)
{
    const struct record *record = selected->shape->record;
    const char *name = selected->name;

    if (!is_c_family(record->toolchain) || record->naming == NAMED_BY_USE || record->is_hidden ||
        has_internal_linkage(name) || strstr(name, "<lambda") || strstr(name, "<unnamed") ||
        strstr(name, "__va_list"))
        return NULL;
    if (record->naming != NAMED_BY_TAG || strpbrk(name, ":<"))
        return name;
    return arena_printf(arena, "%s %s", record_kind_name(record->kind), name);
}
