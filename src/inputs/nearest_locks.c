#include "inputs/nearest_locks.h"

#include "inputs/describe_advice.h"
#include "layout/extent.h"

enum {
    MAX_STEPS = 200000, // nested arrays and members multiply
};

// One step of the way from the type to a lock. Text is made only for the pair that wins.
struct path_step {
    const struct path_step *outer;
    const char *name;         // NULL for an element
    const struct type *array; // of an element
    uint64_t offset;          // of the element in it
};

struct lock {
    const struct path_step *path; // NULL for no lock
    uint64_t start, end;
};

// Only a part's first and last lock can be the nearest to a lock outside it.
struct lock_range {
    struct lock first, last;
};

// What is remembered of a member's type.
struct contents {
    bool is_lock, is_array_of_locks;
    const struct layout *layout; // of its record, if that holds a lock
};

struct lock_search {
    struct layouts *layouts;
    struct map *known;
    struct arena paths;
    struct lock first, second;
    uint64_t shared_line;
    size_t steps;
};

static const struct contents *contents_of(struct lock_search *search, const struct type *type);

static bool is_lock_base(const struct row *row)
{
    return row->kind != ROW_VARIANT && !row->member && row->shape &&
           is_synchronization_type(&(struct type){.kind = TYPE_RECORD, .name = row->name});
}

static bool rows_hold_lock(struct lock_search *search, const struct row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count) {
        const struct contents *contents = row->kind == ROW_MEMBER && !row_is_box(row)
                                              ? contents_of(search, row->member->type)
                                              : NULL;

        if (contents ? contents->is_lock || contents->layout
                     : is_lock_base(row) || rows_hold_lock(search, row->rows, row->row_count))
            return true;
    }
    return false;
}

static const struct contents *contents_of(struct lock_search *search, const struct type *type)
{
    struct layouts *layouts = search->layouts;
    struct contents *contents = map_get(search->known, (uintptr_t)type);
    if (contents)
        return contents;

    const struct type *element = type;
    while (type_bare(element)->kind == TYPE_ARRAY)
        element = type_bare(element)->target;

    contents = ARENA_NEW(&layouts->arena, struct contents);
    map_put(search->known, (uintptr_t)type, contents);
    contents->is_lock = is_synchronization_type(type);
    contents->is_array_of_locks = element != type && is_synchronization_type(element);

    const struct shape *shape = contents->is_lock ? NULL : shape_of_type(layouts->shapes, element);
    SCOPED(arena_free) struct arena scratch = {0};
    const struct layout *layout = shape ? layout_of_part(layouts, shape, &scratch) : NULL;

    // Few records hold a lock, so only those get a layout that lasts.
    if (layout && rows_hold_lock(search, layout->rows, layout->row_count))
        contents->layout = layout_of_part(layouts, shape, &layouts->arena);
    return contents;
}

// Two bytes are in one line of 2^n bytes if their offsets differ only in the lowest n bits.
static void compare_locks(struct lock_search *search, struct lock first, struct lock second)
{
    uint64_t line = MAX(2 * highest_bit((first.end - 1) ^ second.start), 1);

    if (line <= MAX_SHARED_LINE && (!search->shared_line || line < search->shared_line)) {
        search->shared_line = line;
        search->first = first;
        search->second = second;
    }
}

// Parts come in the order of their offsets.
static void add_part(struct lock_search *search, struct lock_range *whole, struct lock_range part,
                     bool is_alternative)
{
    if (!part.first.path)
        return;
    if (whole->last.path && !is_alternative && whole->last.end <= part.first.start)
        compare_locks(search, whole->last, part.first);
    if (!whole->first.path || part.first.start < whole->first.start)
        whole->first = part.first;
    if (part.last.end > whole->last.end)
        whole->last = part.last;
}

static const struct path_step *extend(struct lock_search *search, struct path_step step)
{
    search->steps++;
    return arena_copy(&search->paths, &step, sizeof step);
}

static struct lock_range one_lock(const struct path_step *path, uint64_t start, uint64_t size)
{
    struct lock lock = {path, start, start + size};

    return (struct lock_range){lock, lock};
}

static struct lock_range visit_rows(struct lock_search *search, const struct row *box,
                                    uint64_t start, const struct path_step *path);

static struct lock_range visit_layout(struct lock_search *search, const struct layout *layout,
                                      uint64_t start, const struct path_step *path)
{
    struct row box = {.shape = layout->shape, .rows = layout->rows, .row_count = layout->row_count};

    return visit_rows(search, &box, start, path);
}

// Where an array's elements lie within a line soon repeats, so one period and the last are enough.
static struct lock_range visit_member(struct lock_search *search, const struct row *row,
                                      uint64_t start, const struct path_step *outer)
{
    const struct type *type = row->member->type;
    const struct contents *contents = contents_of(search, type);
    struct lock_range range = {0};

    if (!contents->is_lock && !contents->layout)
        return range;

    const struct path_step *path = extend(search, (struct path_step){outer, row->name, NULL, 0});
    if (contents->is_lock && !contents->is_array_of_locks)
        return one_lock(path, start, row->size);
    if (type_bare(type)->kind != TYPE_ARRAY)
        return visit_layout(search, contents->layout, start, path);

    uint64_t stride = element_stride(search->layouts->shapes, type);
    uint64_t count = stride ? row->size / stride : 0;
    uint64_t period = MAX_SHARED_LINE / MIN(MAX(lowest_bit(stride), 1), MAX_SHARED_LINE);

    for (uint64_t i = 0; i < count && search->steps < MAX_STEPS; i++) {
        i = i > period ? count - 1 : i;

        const struct path_step *element =
            extend(search, (struct path_step){path, NULL, type, i * stride});
        add_part(search, &range,
                 contents->layout
                     ? visit_layout(search, contents->layout, start + i * stride, element)
                     : one_lock(element, start + i * stride, stride),
                 false);
    }
    return range;
}

// `start` is the offset of the complete object that the rows' offsets count from.
static struct lock_range visit_rows(struct lock_search *search, const struct row *box,
                                    uint64_t start, const struct path_step *path)
{
    bool is_union = box->shape && box->shape->record->kind == RECORD_UNION;
    struct lock_range range = {0};

    ARRAY_EACH (row, box->rows, box->row_count) {
        struct lock_range part = {0};

        if (row->offset == UNKNOWN || row->size == UNKNOWN || !row->size ||
            search->steps >= MAX_STEPS)
            continue;
        if (is_lock_base(row))
            part = one_lock(extend(search, (struct path_step){path, row->name, NULL, 0}),
                            start + row->offset, row->size);
        else if (row_is_box(row))
            part = visit_rows(search, row, start, path);
        else if (row->kind == ROW_MEMBER && row->name && !row_is_bit_field(row))
            part = visit_member(search, row, start + row->offset, path);
        add_part(search, &range, part, is_union || row->kind == ROW_VARIANT);
    }
    return range;
}

static void text_add_path(struct text *text, struct shapes *shapes, const struct path_step *step)
{
    if (step->outer)
        text_add_path(text, shapes, step->outer);
    if (step->name) {
        text_printf(text, "%s%s", step->outer ? "." : "", step->name);
        return;
    }

    uint64_t offset = step->offset;
    for (const struct type *array = type_bare(step->array); array->kind == TYPE_ARRAY;
         array = type_bare(array->target)) {
        uint64_t size = type_size(shapes, array->target);

        text_add(text, "[");
        text_add_unsigned(text, size ? offset / size : 0);
        text_add(text, "]");
        offset = size ? offset % size : 0;
    }
}

static struct report_lock describe_lock(struct shapes *shapes, struct lock lock,
                                        struct arena *arena)
{
    SCOPED(text_free) struct text path = {0};

    text_add_path(&path, shapes, lock.path);
    return (struct report_lock){arena_strdup(arena, text_string(&path)), lock.start};
}

const struct report_locks *find_nearest_locks(struct layouts *layouts, struct map *known,
                                              const struct layout *layout, struct arena *arena)
{
    struct lock_search search = {.layouts = layouts, .known = known};
    struct report_locks *locks = ARENA_NEW(arena, struct report_locks);

    visit_layout(&search, layout, 0, NULL);
    if (search.shared_line)
        *locks = (struct report_locks){
            describe_lock(layouts->shapes, search.first, arena),
            describe_lock(layouts->shapes, search.second, arena), search.shared_line,
            target_cache_line(&layout->shape->record->toolchain->target)};
    arena_free(&search.paths);
    return search.steps < MAX_STEPS || search.shared_line ? locks : NULL;
}
