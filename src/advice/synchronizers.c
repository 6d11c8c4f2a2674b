#include "advice/synchronizers.h"

#include "layout/extent.h"
#include "model/name.h"

enum {
    MAX_HOT_SPOTS = 256, // in one type; only unions of unions come near it
};

static bool names_synchronization(const char *name)
{
    static const char *const words[] = {
        "atomic",    "mutex",    "spinlock", "spin_lock",          "rwlock",      "seqlock",
        "semaphore", "refcount", "futex",    "condition_variable", "pthread_cond"};
    struct span keyword = name_keyword(name_last_part(span_of(name), NULL).start);
    AUTO(free) char *word = xstrndup(keyword.start, keyword.length);

    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        if (strcasestr(word, words[i]) && !strstr(word, "attr"))
            return true;
    if (starts_with(name, "sync/atomic.")) // Go's Int64, Pointer[T] and so on
        return true;
    return ends_with(word, "Lock") && !ends_with(word, "BLock");
}

bool is_synchronization_type(const struct type *type)
{
    for (; type && !type_is_pointer(type) && type->kind != TYPE_MEMBER_POINTER &&
           type->kind != TYPE_ENUM;
         type = type->target)
        if (type->kind == TYPE_ATOMIC ||
            (type->name && type->kind != TYPE_SCALAR && names_synchronization(type->name)))
            return true;
    return false;
}

struct collector {
    struct advisor *advisor;
    uint64_t cache_line;
    uint64_t size; // of the whole
    VECTOR(struct hot_spot) spots;
};

static void add_spot(struct collector *collector, struct hot_spot spot)
{
    if (spot.size && collector->spots.count < MAX_HOT_SPOTS &&
        (spot.offset < collector->cache_line ||
         spot.offset + spot.size + collector->cache_line > collector->size))
        VECTOR_PUSH(&collector->spots, spot);
}

static void add_part(struct collector *collector, const struct type *type, uint64_t offset)
{
    struct hot_spots inner = hot_spots_of_type(collector->advisor, type, collector->cache_line);

    ARRAY_EACH (spot, inner.items, inner.count)
        add_spot(collector, (struct hot_spot){offset + spot->offset, spot->size});
}

static void add_bases(struct collector *collector, const struct shape *shape)
{
    ARRAY_EACH (base, shape->record->bases, shape->record->base_count)
        if (!base->is_virtual)
            add_part(collector, base->type, base->offset);
}

// Only the elements near either end are visited, however long the array is.
static void add_elements(struct collector *collector, const struct type *array)
{
    uint64_t stride = collector->size / array->count;
    uint64_t near_end = MIN(collector->cache_line / stride + 1, MAX_HOT_SPOTS / 2);

    for (uint64_t i = 0; i < array->count; i++) {
        if (i == near_end)
            i = MAX(i, array->count - near_end);
        add_part(collector, array->target, i * stride);
    }
}

static void add_contents(struct collector *collector, const struct type *type)
{
    const struct type *bare = type_bare(type);
    const struct shape *shape = shape_of_type(collector->advisor->layouts->shapes, type);

    if (bare->kind == TYPE_ARRAY && bare->count && bare->count <= collector->size)
        add_elements(collector, bare);
    if (collector->spots.count)
        return;
    if (is_synchronization_type(type)) {
        add_spot(collector, (struct hot_spot){0, collector->size});
    } else if (shape) {
        add_bases(collector, shape);
        ARRAY_EACH (member, shape->record->members, shape->record->member_count)
            if (member->bit_offset != UNKNOWN)
                add_part(collector, member->type, member->bit_offset / 8);
    }
}

static struct hot_spots finish(struct collector *collector)
{
    struct hot_spots spots = {NULL, collector->spots.count};

    if (spots.count)
        spots.items = ARENA_COPY_VECTOR(&collector->advisor->arena, &collector->spots);
    VECTOR_FREE(&collector->spots);
    return spots;
}

struct hot_spots hot_spots_of_type(struct advisor *advisor, const struct type *type,
                                   uint64_t cache_line)
{
    uint64_t key = advisor_key(FACT_HOT_SPOTS, type, cache_line);
    struct hot_spots *known = map_get(&advisor->facts, key);

    if (known)
        return *known;

    struct collector collector = {
        advisor, cache_line, type_size(advisor->layouts->shapes, type), {0}};
    known = ARENA_NEW(&advisor->arena, struct hot_spots);
    map_put(&advisor->facts, key, known);
    if (collector.size != UNKNOWN)
        add_contents(&collector, type);
    return *known = finish(&collector);
}

struct hot_spots hot_spots_of_bases(struct advisor *advisor, const struct shape *shape,
                                    uint64_t cache_line)
{
    // A size of 0 makes every spot count as near the end.
    struct collector collector = {advisor, cache_line, 0, {0}};

    add_bases(&collector, shape);
    return finish(&collector);
}
