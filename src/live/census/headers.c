#include "live/census/headers.h"

#include "base/hash.h"
#include "inputs/system_code.h"
#include "live/census/counter.h"

enum {
    // One equal member, such as `int id`, is chance. A macro's header is not longer than this.
    MIN_SHARED_MEMBERS = 2,
    MAX_SHARED_MEMBERS = 16,
};

struct extension {
    const struct record *record;
    const struct extension *next;
};

// Lists of records, by what they start with: a record's name, or a hash of some members.
struct extensions {
    struct map by_start;
    struct arena arena;
};

static void add_extension(struct extensions *all, uint64_t start, const struct record *record)
{
    struct extension added = {record, map_get(&all->by_start, start)};

    map_put(&all->by_start, start, arena_copy(&all->arena, &added, sizeof added));
}

static uint64_t mix_member(uint64_t hash, const struct member *member)
{
    return hash_mix(hash_mix(hash_mix(hash, (uintptr_t)member->name), member->bit_offset),
                    member->type->meaning);
}

// NULL unless it is a struct or a union. An array is not, since its elements are all alike.
static const struct shape *first_subobject(struct shapes *shapes, const struct shape *shape)
{
    const struct record *record = shape->record;

    for (uint32_t i = 0; i < record->base_count; i++)
        if (record->bases[i].offset == 0 && shape->bases[i].shape &&
            !shape->bases[i].shape->is_empty)
            return shape->bases[i].shape;
    return record->member_count && record->members[0].bit_offset == 0
               ? shape_of_type(shapes, record->members[0].type)
               : NULL;
}

// The standard library's wrappers, such as pair and optional, start with anything.
static void add_record(struct extensions *all, struct shapes *shapes, const struct record *record)
{
    const struct shape *shape = shape_of(shapes, record);
    uint64_t hash = 0;

    if (!shape || record->kind == RECORD_UNION ||
        is_system_type(record->name, NULL, record->toolchain->language))
        return;
    for (const struct shape *inner = shape; (inner = first_subobject(shapes, inner));)
        if (inner->record->size < record->size)
            add_extension(all, (uintptr_t)inner->record->name, record);
    for (uint32_t i = 1; !record->base_count && i < MIN(record->member_count, MAX_SHARED_MEMBERS);
         i++) {
        hash = mix_member(hash, &record->members[i - 1]);
        if (i >= MIN_SHARED_MEMBERS)
            add_extension(all, hash, record);
    }
}

bool is_open_ended(struct shapes *shapes, const struct record *record)
{
    if (record->member_count == 0)
        return false;

    const struct type *last = type_bare(record->members[record->member_count - 1].type);
    const struct shape *inner = shape_of_type(shapes, last);
    return inner ? is_open_ended(shapes, inner->record)
                 : last->kind == TYPE_ARRAY && (last->count == UNKNOWN || last->count <= 1);
}

static bool any_fits(struct shapes *shapes, const struct extension *list, uint64_t room)
{
    for (; list; list = list->next)
        if (room == UNKNOWN || block_fits(room, list->record->size) ||
            (list->record->size <= room && is_open_ended(shapes, list->record)))
            return true;
    return false;
}

bool may_be_header(struct classes *classes, const struct class *class, uint64_t room)
{
    struct shapes *shapes = inputs_shapes(classes->inputs);
    const struct record *record = class->shape->record;
    uint64_t hash = 0;

    if (!classes->extensions) {
        classes->extensions = xcalloc(1, sizeof *classes->extensions);
        VECTOR_EACH (definition, &inputs_catalog(classes->inputs)->definitions)
            add_record(classes->extensions, shapes, (*definition)->record);
    }
    for (uint32_t i = 0; !record->base_count && i < MIN(record->member_count, MAX_SHARED_MEMBERS);
         i++)
        hash = mix_member(hash, &record->members[i]);
    return any_fits(shapes, map_get(&classes->extensions->by_start, (uintptr_t)record->name),
                    room) ||
           any_fits(shapes, map_get(&classes->extensions->by_start, hash), room);
}

void extensions_free(struct extensions *extensions)
{
    if (!extensions)
        return;
    map_free(&extensions->by_start);
    arena_free(&extensions->arena);
    free(extensions);
}
