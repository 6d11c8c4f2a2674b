// Both layouts are flattened into lists of elements, which are then joined by name:
//
//   struct P : A { int n; }     base A at 0, member A::a at 0 within A, member n at 4
#include "gate/compare.h"

#include "base/hash.h"
#include "gate/spelling.h"
#include "inputs/inner_layout.h"

#include <inttypes.h>

// A member, base, hidden field or slot.
struct element {
    const char *subject, *name;
    uint64_t key;
    uint64_t position; // within its own class, so that a base's move is reported once; or UNKNOWN
    const char *place; // for people
    const char *type;  // of a member; a slot's overrider
    const struct report_row *row;  // NULL for a slot
    const struct element *base;    // that it lies in; or NULL
    const char *outermost_base;    // or NULL
    const struct element *partner; // on the other side
    size_t index;
};

struct side {
    const struct report *report;
    VECTOR(struct element *) elements;
    struct map by_key;
    struct map last_namesakes;
    bool has_vbptr, has_virtual_base;
    struct arena *arena;
};

struct comparer {
    struct side old, new;
    held_type_test *has_changed;
    void *context;
    VECTOR(struct change) changes;
    struct arena *arena;
};

const char *change_kind_name(enum change_kind kind)
{
    static const char *const names[] = {
        [CHANGE_ADDED] = "added",           [CHANGE_REMOVED] = "removed",
        [CHANGE_MOVED] = "moved",           [CHANGE_RETYPED] = "retyped",
        [CHANGE_RESIZED] = "resized",       [CHANGE_INSIDE] = "changed inside",
        [CHANGE_OVERRIDDEN] = "overridden", [CHANGE_OF_TYPE] = "changed",
    };

    return names[kind];
}

void text_add_change(struct text *text, const struct change *change)
{
    text_printf(text, "%s %s%s%s", change->subject, change->name ? change->name : "",
                change->name ? " " : "", change_kind_name(change->kind));
    if (change->kind == CHANGE_INSIDE)
        text_printf(text, ": %s", change->after);
    else if (change->before && change->after)
        text_printf(text, ": %s -> %s", change->before, change->after);
    else
        text_printf(text, " at %s", change->before ? change->before : change->after);
}

static void side_free(struct side *side)
{
    VECTOR_FREE(&side->elements);
    map_free(&side->by_key);
    map_free(&side->last_namesakes);
}

// Namesakes, such as a repeated base, are told apart by their order.
static const struct element *add_element(struct side *side, struct element element)
{
    uint64_t name = hash_mix_string(hash_string(element.subject), element.name);
    const struct element *earlier = map_get(&side->last_namesakes, name);

    element.key = earlier ? hash_mix(earlier->key, 1) : name;
    element.index = side->elements.count;
    VECTOR_PUSH(&side->elements, arena_copy(side->arena, &element, sizeof element));
    map_put(&side->last_namesakes, name, *VECTOR_LAST(&side->elements));
    map_put(&side->by_key, element.key, *VECTOR_LAST(&side->elements));
    return *VECTOR_LAST(&side->elements);
}

static const char *number_text(struct arena *arena, uint64_t number)
{
    return number == UNKNOWN ? "?" : arena_printf(arena, "%" PRIu64, number);
}

static const char *type_text(struct arena *arena, const struct report_row *row)
{
    const char *type = comparable_text(report_row_type(row), arena);

    if (row->kind != ROW_MEMBER)
        return NULL;
    return row->bit_size ? arena_printf(arena, "%s : %" PRIu64, type, row->bit_size) : type;
}

static void add_rows(struct side *side, const struct report_row *rows, size_t count,
                     const struct element *base)
{
    static const char *const subjects[] = {
        [ROW_MEMBER] = "member",     [ROW_VFPTR] = "vfptr", [ROW_VBPTR] = "vbptr",
        [ROW_VTORDISP] = "vtordisp", [ROW_BASE] = "base",   [ROW_VIRTUAL_BASE] = "virtual base",
        [ROW_VARIANT] = "variant"};
    uint64_t start = base ? base->row->offset : 0;

    ARRAY_EACH (row, rows, count) {
        if (row->kind == ROW_MEMBER && !row->name)
            add_rows(side, row->rows, row->row_count, base);
        // A vtordisp of unknown size may not exist at all.
        if (row->kind == ROW_PADDING || (row->kind == ROW_MEMBER && !row->name) ||
            (row->kind == ROW_VTORDISP && row->size == UNKNOWN))
            continue;

        uint64_t bit = row->bit_size ? row->bit_offset : 8 * row->offset;
        const char *name =
            row->name ? comparable_text(row->name, side->arena) : hidden_field_name(row->kind);
        struct element element = {
            .subject = subjects[row->kind],
            .name = base ? arena_printf(side->arena, "%s::%s", base->name, name) : name,
            .position = row->offset == UNKNOWN || start == UNKNOWN ? UNKNOWN : bit - 8 * start,
            .place = row->bit_size && row->offset != UNKNOWN
                         ? arena_printf(side->arena, "bit %" PRIu64, bit)
                         : number_text(side->arena, row->offset),
            .type = type_text(side->arena, row),
            .row = row,
            .base = base,
        };
        if (base && base->row->kind != ROW_VARIANT)
            element.outermost_base = base->outermost_base ? base->outermost_base : base->row->name;

        const struct element *added = add_element(side, element);
        side->has_vbptr |= row->kind == ROW_VBPTR;
        side->has_virtual_base |= row->kind == ROW_VIRTUAL_BASE;
        if (row->kind >= ROW_BASE)
            add_rows(side, row->rows, row->row_count, added);
    }
}

// A slot is known by its function without the class, so that a new override is not a move.
static void add_slots(struct side *side)
{
    static const char *const destructors[] = {NULL, "{dtor}", "__delDtor"};
    const struct report *report = side->report;

    ARRAY_EACH (table, report->vftables, report->vftable_count)
        for (size_t i = 0; i < table->slot_count; i++) {
            const struct report_slot *slot = &table->slots[i];
            const char *scoped = after_prefix(slot->signature, slot->class_name);
            const char *function = slot->role != SLOT_FUNCTION           ? destructors[slot->role]
                                   : scoped && starts_with(scoped, "::") ? scoped + 2
                                                                         : slot->signature;
            const char *name = comparable_text(function, side->arena);

            if (table != report->vftables)
                name = arena_printf(side->arena, "%s in %s", name, table->name);
            add_element(side,
                        (struct element){.subject = "slot",
                                         .name = name,
                                         .position = i,
                                         .place = number_text(side->arena, i),
                                         .type = comparable_text(slot->class_name, side->arena)});
        }
}

static bool knows_slots(const struct report *report)
{
    return report->has_vftables && !report->may_hide_vftables &&
           (!report->vftable_count || report->vftables->basis != BASIS_UNKNOWN);
}

static struct change *add_change(struct comparer *comparer, const struct element *element,
                                 enum change_kind kind, const char *before, const char *after)
{
    VECTOR_PUSH(&comparer->changes, (struct change){.subject = element->subject,
                                                    .name = element->name,
                                                    .kind = kind,
                                                    .before = before,
                                                    .after = after,
                                                    .row = after ? element->row : NULL,
                                                    .held_type = element->outermost_base,
                                                    .is_inherited = element->outermost_base,
                                                    .keeps_bytes = !element->row});
    return VECTOR_LAST(&comparer->changes);
}

// On another target, or behind the same typedef, `long` may have become `long long`.
static bool is_same_type(const struct comparer *comparer, const struct element *before,
                         const struct element *after)
{
    if (strings_equal(before->type, after->type))
        return true;
    return before->row && before->row->size == after->row->size &&
           (!strings_equal(comparer->old.report->target, comparer->new.report->target) ||
            strings_equal(before->row->type, after->row->type)) &&
           hash_portable(before->type) == hash_portable(after->type);
}

static bool has_changed_inside(const struct comparer *comparer, const struct report_row *before,
                               const struct report_row *after, const char *held_type)
{
    if (before->inner_layout && after->inner_layout)
        return before->inner_layout != after->inner_layout;
    return held_type && comparer->has_changed &&
           comparer->has_changed(comparer->context, held_type);
}

// gcc's scalar_storage_order. An early snapshot, which has no `each_arm`, does not record it, and
// what is reversed on one target is native on another.
static void compare_byte_order(struct comparer *comparer, const struct element *before,
                               const struct element *after)
{
    const struct report *old = comparer->old.report;
    const struct report *new = comparer->new.report;
    bool was_reversed = before->row->has_reversed_bytes;

    if (was_reversed == after->row->has_reversed_bytes || !old->each_arm || !new->each_arm ||
        !strings_equal(old->target, new->target))
        return;

    const char *reversed = arena_printf(comparer->arena, "%s in reversed byte order",
                                        was_reversed ? before->type : after->type);
    add_change(comparer, after, CHANGE_RETYPED, was_reversed ? reversed : before->type,
               was_reversed ? after->type : reversed)
        ->keeps_bytes = true;
}

static void compare_members(struct comparer *comparer, const struct element *before,
                            const struct element *after)
{
    const struct report_row *old = before->row;
    const struct report_row *new = after->row;
    const char *held_type = held_type_name(new, comparer->arena);
    bool is_resized =
        old->bit_size != new->bit_size ||
        (!new->bit_size && old->size != new->size && old->size != UNKNOWN &&new->size != UNKNOWN);
    struct change *change = NULL;

    if (!is_same_type(comparer, before, after))
        add_change(comparer, after, CHANGE_RETYPED, before->type, after->type)->keeps_bytes =
            !is_resized && !has_changed_inside(comparer, old, new, NULL);
    else if (is_resized)
        change =
            add_change(comparer, after, CHANGE_RESIZED, number_text(comparer->arena, old->size),
                       number_text(comparer->arena, new->size));
    else if (has_changed_inside(comparer, old, new, held_type))
        change = add_change(comparer, after, CHANGE_INSIDE, before->type, after->type);
    if (change && !change->held_type)
        change->held_type = held_type;
    compare_byte_order(comparer, before, after);
}

static void compare_elements(struct comparer *comparer, const struct element *before,
                             const struct element *after)
{
    if (before->position != after->position && before->position != UNKNOWN &&
        after->position != UNKNOWN)
        add_change(comparer, after, CHANGE_MOVED, before->place, after->place);
    if (!after->row && !strings_equal(before->type, after->type))
        add_change(comparer, after, CHANGE_OVERRIDDEN, before->type, after->type);
    else if (after->row && after->row->kind == ROW_MEMBER)
        compare_members(comparer, before, after);
}

// Whether `side` sees into a base that is opaque on the other.
static bool knows_more_bases(const struct side *side)
{
    VECTOR_EACH (each, &side->elements) {
        const struct element *element = *each;

        if (element->row && element->row->kind >= ROW_BASE && !element->row->is_opaque &&
            element->partner && element->partner->row->is_opaque)
            return true;
    }
    return false;
}

// What the other side cannot see has been neither added nor removed: the inside of a base that is
// opaque there, a virtual base that such a base may bring, and Microsoft's hidden fields in a
// snapshot from before they were known.
static bool is_out_of_sight(const struct element *element, const struct side *other,
                            bool knows_more)
{
    for (; element && element->row; element = element->base) {
        enum row_kind kind = element->row->kind;

        if (element->partner)
            return element->partner->row->is_opaque;
        if ((kind == ROW_VIRTUAL_BASE && knows_more) ||
            ((kind == ROW_VBPTR || kind == ROW_VTORDISP) && other->has_virtual_base &&
             !other->has_vbptr))
            return true;
    }
    return false;
}

static void list_changes(struct comparer *comparer)
{
    VECTOR_EACH (element, &comparer->new.elements) {
        struct element *earlier = map_get(&comparer->old.by_key, (*element)->key);

        (*element)->partner = earlier;
        if (earlier)
            earlier->partner = *element;
    }

    bool new_knows_more = knows_more_bases(&comparer->new);
    bool old_knows_more = knows_more_bases(&comparer->old);
    VECTOR_EACH (element, &comparer->new.elements)
        if ((*element)->partner)
            compare_elements(comparer, (*element)->partner, *element);
        else if (!is_out_of_sight(*element, &comparer->old, new_knows_more))
            add_change(comparer, *element, CHANGE_ADDED, NULL, (*element)->place);
    VECTOR_EACH (element, &comparer->old.elements)
        if (!(*element)->partner && !is_out_of_sight(*element, &comparer->new, old_knows_more))
            add_change(comparer, *element, CHANGE_REMOVED, (*element)->place, NULL);
}

static bool own_members_are_reordered(const struct side *side)
{
    size_t last = 0;

    VECTOR_EACH (each, &side->elements) {
        const struct element *element = *each;

        if (!element->row || element->base || !element->partner)
            continue;
        if (element->partner->index < last)
            return true;
        last = element->partner->index;
    }
    return false;
}

// Higher for a change that is more likely to be the edit that somebody made. When one member is
// added, the others move; when a held type grows, its member is resized and the others move.
static unsigned rank_as_origin(const struct change *change, bool is_reordered)
{
    if (change->held_type)
        return change->keeps_bytes ? 1 : 4;
    if (change->keeps_bytes || change->kind == CHANGE_OF_TYPE)
        return 2;
    if (change->kind == CHANGE_MOVED)
        return is_reordered ? 5 : 3;
    return change->kind == CHANGE_ADDED ? 8 : change->kind == CHANGE_REMOVED ? 6 : 7;
}

static void compare_measure(struct comparer *comparer, const char *subject, uint64_t before,
                            uint64_t after)
{
    if (before != after)
        VECTOR_PUSH(&comparer->changes,
                    (struct change){.subject = subject,
                                    .kind = CHANGE_OF_TYPE,
                                    .before = number_text(comparer->arena, before),
                                    .after = number_text(comparer->arena, after),
                                    .keeps_bytes = !strings_equal(subject, "size")});
}

struct comparison compare_reports(const struct report *before, const struct report *after,
                                  held_type_test *has_changed, void *context, struct arena *arena)
{
    struct comparer comparer = {{.report = before, .arena = arena},
                                {.report = after, .arena = arena},
                                has_changed,
                                context,
                                {0},
                                arena};

    compare_measure(&comparer, "size", before->size, after->size);
    if (before->align != UNKNOWN && after->align != UNKNOWN)
        compare_measure(&comparer, "alignment", before->align, after->align);
    if (!has_compiler_named_members(after->name)) {
        add_rows(&comparer.old, before->rows, before->row_count, NULL);
        add_rows(&comparer.new, after->rows, after->row_count, NULL);
    }
    if (knows_slots(before) && knows_slots(after)) {
        add_slots(&comparer.old);
        add_slots(&comparer.new);
    }
    list_changes(&comparer);

    struct comparison result = {ARENA_COPY_VECTOR(arena, &comparer.changes), comparer.changes.count,
                                NULL};
    bool is_reordered = own_members_are_reordered(&comparer.new);
    ARRAY_EACH (change, result.changes, result.count)
        if (!result.origin ||
            rank_as_origin(change, is_reordered) > rank_as_origin(result.origin, is_reordered))
            result.origin = change;
    side_free(&comparer.old);
    side_free(&comparer.new);
    VECTOR_FREE(&comparer.changes);
    return result;
}
