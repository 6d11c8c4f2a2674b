#include "gate/held_types.h"

#include "base/hash.h"
#include "inputs/select_held.h"

// A snapshot has a member's type only as text, such as "const _Atomic(point)[2][3]".
const char *held_type_name(const struct report_row *row, struct arena *arena)
{
    const char *start = row->kind == ROW_MEMBER ? report_row_type(row) : row->name;

    if (row->kind == ROW_BASE || row->kind == ROW_VIRTUAL_BASE)
        return start;
    if (row->kind != ROW_MEMBER || !row->name || !start || row->bit_size ||
        !(row->class_name || row->inner_layout || row->is_opaque || ends_with(start, "]")))
        return NULL;
    start = starts_with(start, "const ") ? start + strlen("const ") : start;
    start = starts_with(start, "volatile ") ? start + strlen("volatile ") : start;

    size_t length = strlen(start);
    while (length && start[length - 1] == ']') {
        size_t opening = length - 1;

        while (opening && start[opening - 1] >= '0' && start[opening - 1] <= '9')
            opening--;
        if (!opening || start[opening - 1] != '[')
            break;
        length = opening - 1;
    }
    if (length > strlen("_Atomic()") && starts_with(start, "_Atomic("))
        return arena_strndup(arena, start + strlen("_Atomic("), length - strlen("_Atomic()"));
    return start[length] ? arena_strndup(arena, start, length) : start;
}

static void add_held_names(const struct report_row *rows, size_t count, string_list *names,
                           struct arena *arena)
{
    ARRAY_EACH (row, rows, count) {
        const char *name = held_type_name(row, arena);

        if (name)
            VECTOR_PUSH(names, name);
        else
            add_held_names(row->rows, row->row_count, names, arena);
    }
}

void list_held_names(const struct report *report, string_list *names, struct arena *arena)
{
    add_held_names(report->rows, report->row_count, names, arena);
}

struct gathering {
    struct map known; // the first report of each name that the caller has
    struct map visited;
    string_list pending, missing;
    struct arena *arena;
};

// Follows the pending names through the known types, and lists those that lead beyond them.
static void follow_pending(struct gathering *gathering)
{
    while (gathering->pending.count) {
        const char *name = gathering->pending.items[--gathering->pending.count];
        const struct report *report = map_get(&gathering->known, hash_string(name));

        if (!map_add(&gathering->visited, hash_string(name)))
            continue;
        if (report)
            list_held_names(report, &gathering->pending, gathering->arena);
        else
            VECTOR_PUSH(&gathering->missing, name);
    }
}

void gather_held_types(struct inputs *inputs, const report_list *known, const report_list *roots,
                       const struct report_options *wanted, report_list *held, struct arena *arena)
{
    struct gathering gathering = {.arena = arena};

    VECTOR_EACH (report, known)
        map_put(&gathering.known, hash_string((*report)->name), *report);
    VECTOR_EACH (report, roots)
        list_held_names(*report, &gathering.pending, arena);
    for (follow_pending(&gathering); gathering.missing.count; follow_pending(&gathering)) {
        AUTO(free) selection found = {0};

        inputs_select_held(inputs, &gathering.missing, &found);
        gathering.missing.count = 0;
        VECTOR_EACH (selected, &found) {
            struct report *report = inputs_report(inputs, *selected, wanted, arena);

            if (!report)
                continue;
            VECTOR_PUSH(held, report);
            list_held_names(report, &gathering.pending, arena);
        }
    }
    map_free(&gathering.known);
    map_free(&gathering.visited);
    VECTOR_FREE(&gathering.pending);
    VECTOR_FREE(&gathering.missing);
}
