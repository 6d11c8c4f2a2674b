#include "gate/diff.h"

#include "base/hash.h"
#include "base/text.h"

#include <inttypes.h>

// A member, base or slot, flattened so that it can be found again on the other side.
struct element {
    const char *subject, *name;
    uint64_t key;
    uint64_t position; // within its own class, so that a base's move is reported once; or UNKNOWN
    const char *place; // for people
    const char *type;  // of a member; a slot's overrider
    uint64_t bits;
    bool is_matched;
};

struct elements {
    VECTOR(struct element) list;
    struct map taken_keys;
    struct arena *arena;
};

typedef VECTOR(struct change) change_list;

static void elements_free(struct elements *elements)
{
    VECTOR_FREE(&elements->list);
    map_free(&elements->taken_keys);
}

void diff_free(struct diff *diff)
{
    VECTOR_FREE(&diff->types);
    arena_free(&diff->arena);
}

// Namesakes, such as a repeated base, are told apart by their order.
static void add_element(struct elements *elements, struct element element, const char *identity)
{
    element.key = hash_mix_string(hash_string(element.subject), identity);
    while (!map_add(&elements->taken_keys, element.key))
        element.key++;
    VECTOR_PUSH(&elements->list, element);
}

static const char *number_text(struct arena *arena, uint64_t number)
{
    return number == UNKNOWN ? "?" : arena_printf(arena, "%" PRIu64, number);
}

static void add_rows(struct elements *elements, const struct report_row *rows, size_t count,
                     const char *prefix, uint64_t start)
{
    static const char *const subjects[] = {[ROW_MEMBER] = "member",
                                           [ROW_VFPTR] = "vfptr",
                                           [ROW_BASE] = "base",
                                           [ROW_VIRTUAL_BASE] = "virtual base",
                                           [ROW_VARIANT] = "variant"};

    ARRAY_EACH (row, rows, count) {
        if (row->kind == ROW_MEMBER && !row->name)
            add_rows(elements, row->rows, row->row_count, prefix, start);
        if (row->kind == ROW_PADDING || (row->kind == ROW_MEMBER && !row->name))
            continue;

        uint64_t bit = row->bit_size ? row->bit_offset : 8 * row->offset;
        struct element element = {
            .subject = subjects[row->kind],
            .name =
                arena_printf(elements->arena, "%s%s", prefix, row->name ? row->name : "{vfptr}"),
            .position = row->offset == UNKNOWN || start == UNKNOWN ? UNKNOWN : bit - 8 * start,
            .place = row->bit_size && row->offset != UNKNOWN
                         ? arena_printf(elements->arena, "bit %" PRIu64, bit)
                         : number_text(elements->arena, row->offset),
            .type = row->kind != ROW_MEMBER ? NULL
                    : row->bit_size         ? arena_printf(elements->arena, "%s : %" PRIu64,
                                                           report_row_type(row), row->bit_size)
                                            : report_row_type(row),
            .bits = row->kind >= ROW_BASE || row->bit_size || row->size == UNKNOWN ? UNKNOWN
                                                                                   : 8 * row->size,
        };
        add_element(elements, element, element.name);
        if (row->kind >= ROW_BASE)
            add_rows(elements, row->rows, row->row_count,
                     arena_printf(elements->arena, "%s::", element.name), row->offset);
    }
}

// A slot is known by its function without the class, so that a new override is not a move.
static void add_slots(struct elements *elements, const struct report *report)
{
    static const char *const destructors[] = {NULL, "{dtor}", "__delDtor"};

    ARRAY_EACH (table, report->vftables, report->vftable_count)
        for (size_t i = 0; i < table->slot_count; i++) {
            const struct report_slot *slot = &table->slots[i];
            const char *scoped = after_prefix(slot->signature, slot->class_name);
            const char *function = slot->role != SLOT_FUNCTION           ? destructors[slot->role]
                                   : scoped && starts_with(scoped, "::") ? scoped + 2
                                                                         : slot->signature;
            const char *name = table == report->vftables ? function
                                                         : arena_printf(elements->arena, "%s in %s",
                                                                        function, table->name);

            add_element(elements,
                        (struct element){"slot", name, 0, i, number_text(elements->arena, i),
                                         slot->class_name, UNKNOWN, false},
                        name);
        }
}

static bool knows_slots(const struct report *report)
{
    return report->has_vftables && !report->may_hide_vftables &&
           (!report->vftable_count || report->vftables->basis != BASIS_UNKNOWN);
}

static bool has_opaque_base(const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count)
        if (row->kind >= ROW_BASE && (row->is_opaque || has_opaque_base(row->rows, row->row_count)))
            return true;
    return false;
}

static void compare_elements(const struct element *before, const struct element *after,
                             struct arena *arena, change_list *changes)
{
    if (before->position != after->position && before->position != UNKNOWN &&
        after->position != UNKNOWN)
        VECTOR_PUSH(changes, (struct change){after->subject, after->name, "moved", before->place,
                                             after->place});
    if (!strings_equal(before->type, after->type))
        VECTOR_PUSH(changes, (struct change){after->subject, after->name,
                                             strings_equal(after->subject, "slot") ? "overridden"
                                                                                   : "retyped",
                                             before->type, after->type});
    else if (before->bits != after->bits && before->bits != UNKNOWN && after->bits != UNKNOWN)
        VECTOR_PUSH(changes, (struct change){after->subject, after->name, "resized",
                                             number_text(arena, before->bits / 8),
                                             number_text(arena, after->bits / 8)});
}

// What the other side hides in an opaque base has been neither added nor removed.
static bool is_really_absent(const struct element *element, const struct report *other)
{
    return !strstr(element->name, "::") || !has_opaque_base(other->rows, other->row_count);
}

static void list_changes(const struct report *before, const struct report *after,
                         struct arena *arena, change_list *changes)
{
    SCOPED(elements_free) struct elements old = {.arena = arena};
    SCOPED(elements_free) struct elements new = {.arena = arena};
    SCOPED(map_free) struct map by_key = {0};

    if (before->size != after->size)
        VECTOR_PUSH(changes,
                    (struct change){"size", NULL, "changed", number_text(arena, before->size),
                                    number_text(arena, after->size)});
    if (before->align != after->align && before->align != UNKNOWN && after->align != UNKNOWN)
        VECTOR_PUSH(changes,
                    (struct change){"alignment", NULL, "changed", number_text(arena, before->align),
                                    number_text(arena, after->align)});
    add_rows(&old, before->rows, before->row_count, "", 0);
    add_rows(&new, after->rows, after->row_count, "", 0);
    if (knows_slots(before) && knows_slots(after)) {
        add_slots(&old, before);
        add_slots(&new, after);
    }
    VECTOR_EACH (element, &old.list)
        map_put(&by_key, element->key, element);
    VECTOR_EACH (element, &new.list) {
        struct element *earlier = map_get(&by_key, element->key);

        if (earlier) {
            earlier->is_matched = true;
            compare_elements(earlier, element, arena, changes);
        } else if (is_really_absent(element, before)) {
            VECTOR_PUSH(changes, (struct change){element->subject, element->name, "added", NULL,
                                                 element->place});
        }
    }
    VECTOR_EACH (element, &old.list)
        if (!element->is_matched && is_really_absent(element, after))
            VECTOR_PUSH(changes, (struct change){element->subject, element->name, "removed",
                                                 element->place, NULL});
}

static void add_pair(struct diff *diff, const struct report *before, const struct report *after)
{
    AUTO(free) change_list changes = {0};

    diff->compared++;
    if (before && after)
        list_changes(before, after, &diff->arena, &changes);
    if (changes.count || !before || !after)
        VECTOR_PUSH(&diff->types,
                    (struct type_change){before, after, ARENA_COPY_VECTOR(&diff->arena, &changes),
                                         changes.count});
}

static size_t count_named(struct report *const *reports, size_t count, const char *name)
{
    size_t length = 0;

    while (length < count && strings_equal(reports[length]->name, name))
        length++;
    return length;
}

// Of several layouts with one name, the unchanged ones are set aside, and the rest pair in order.
static void pair_namesakes(struct diff *diff, struct report **before, size_t before_count,
                           struct report **after, size_t after_count)
{
    size_t same = 0;

    for (size_t i = 0; i < before_count && before_count + after_count > 2; i++)
        for (size_t j = same; j < after_count; j++)
            if (report_signature(before[i]) == report_signature(after[j])) {
                SWAP(before[i], before[same]);
                SWAP(after[j], after[same]);
                same++;
                break;
            }
    for (size_t i = 0; i < MAX(before_count, after_count); i++)
        add_pair(diff, i < before_count ? before[i] : NULL, i < after_count ? after[i] : NULL);
}

void diff_types(report_list *before, report_list *after, struct diff *diff)
{
    report_list_sort(before);
    report_list_sort(after);
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        bool old_is_first =
            j == after->count ||
            (i < before->count && strcmp(before->items[i]->name, after->items[j]->name) < 0);
        const char *name = old_is_first ? before->items[i]->name : after->items[j]->name;
        struct report **old = i < before->count ? before->items + i : NULL;
        struct report **new = j < after->count ? after->items + j : NULL;
        size_t old_count = old ? count_named(old, before->count - i, name) : 0;
        size_t new_count = new ? count_named(new, after->count - j, name) : 0;

        pair_namesakes(diff, old, old_count, new, new_count);
        i += old_count;
        j += new_count;
    }
}
