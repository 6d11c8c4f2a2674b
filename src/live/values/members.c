#include "live/values/members.h"

#include "base/map.h"

struct span standard_template(const struct record *record)
{
    struct span scope;

    if (!starts_with(record->name, "std::"))
        return span_of("");

    struct span last = name_last_part(span_of(record->name), &scope);
    return memchr(scope.start, '<', scope.length) ? span_of("") : part_stem(last);
}

static bool is_among(const struct member *member, const char *names)
{
    if (*names == '*' && !type_is_pointer(type_bare(member->type)))
        return false;
    for (const char *at = names; member->name && *at; at += strcspn(at, " "), at += *at == ' ')
        if (span_is((struct span){at, strcspn(at, " ")}, member->name))
            return true;
    return false;
}

static struct inner_member search_inside(struct shapes *shapes, const struct shape *shape,
                                         const char *names, size_t *budget)
{
    struct inner_member found = {0};

    if (!shape || *budget == 0)
        return found;
    --*budget;
    const struct record *record = shape->record;
    ARRAY_EACH (member, record->members, record->member_count)
        if (is_among(member, names) && member->bit_offset != UNKNOWN)
            return (struct inner_member){member->type, member->bit_offset / 8};
    for (uint32_t i = 0; !found.type && i < record->base_count; i++)
        if (!record->bases[i].is_virtual) {
            found = search_inside(shapes, shape->bases[i].shape, names, budget);
            found.offset += record->bases[i].offset;
        }
    for (uint32_t i = 0; !found.type && i < record->member_count; i++) {
        const struct shape *inner = shape_of_type(shapes, record->members[i].type);

        // What a container holds by value can have members of any name.
        if (inner && (starts_with(inner->record->name, "std::") ||
                      starts_with(inner->record->name, "__gnu_cxx::")))
            found = search_inside(shapes, inner, names, budget);
        found.offset += record->members[i].bit_offset / 8;
    }
    return found;
}

struct inner_member find_inner_member(struct shapes *shapes, const struct shape *shape,
                                      const char *names)
{
    size_t budget = 1000; // of records; the library's own are far smaller

    return search_inside(shapes, shape, names, &budget);
}

struct inner_member find_wrapped_value(struct shapes *shapes, const struct shape *shape)
{
    struct span name = standard_template(shape->record);

    if (span_is(name, "shared_ptr"))
        return find_inner_member(shapes, shape, "_M_ptr __ptr_");
    if (span_is(name, "atomic"))
        return find_inner_member(shapes, shape, "_M_i _M_p _M_fp __a_value");
    return span_is(name, "unique_ptr")
               ? find_inner_member(shapes, shape, "* _M_head_impl __value_ __ptr_")
               : (struct inner_member){0};
}

struct member_search {
    struct shapes *shapes;
    const char *name;
    struct span scope;
    struct member_route *result;
    const struct shape *result_root; // the virtual base that holds it, or NULL
    size_t count;
    size_t budget;
};

// `route` leads to `shape`, and `root` is the last virtual base on the way.
static void search_members(struct member_search *search, const struct shape *shape,
                           struct member_route route, const struct shape *root, bool is_in_scope)
{
    if (!shape || search->budget == 0)
        return;
    search->budget--;

    const struct record *record = shape->record;
    size_t before = search->count;
    is_in_scope |=
        spans_equal(search->scope, span_of(record->name)) ||
        spans_equal(search->scope, part_stem(name_last_part(span_of(record->name), NULL)));
    ARRAY_EACH (member, record->members, record->member_count) {
        struct member_route inner = route;

        inner.offset += member->bit_offset / 8;
        if (!is_in_scope || member->bit_offset == UNKNOWN)
            continue;
        if (!member->name)
            search_members(search, shape_of_type(search->shapes, member->type), inner, root, true);
        if (!strings_equal(member->name, search->name))
            continue;
        // Every path to a virtual base leads to the same one.
        search->count += !(search->count && root && root == search->result_root &&
                           route.offset == search->result->offset);
        route.member = member;
        route.holder = record;
        *search->result = route;
        search->result_root = root;
        return;
    }
    bool is_hidden = search->count > before;
    for (uint32_t i = 0; !is_hidden && i < record->base_count; i++) {
        const struct base *base = &record->bases[i];
        struct member_route inner = route;

        if (base->is_virtual && (route.hop_count == MAX_VIRTUAL_HOPS || !base->vtable_offset))
            continue;
        inner.offset = base->is_virtual ? 0 : route.offset + base->offset;
        if (base->is_virtual) {
            inner.hops[inner.hop_count].offset = route.offset;
            inner.hops[inner.hop_count++].vtable_offset = base->vtable_offset;
        }
        search_members(search, shape->bases[i].shape, inner,
                       base->is_virtual ? shape->bases[i].shape : root, is_in_scope);
    }
}

enum lookup_result find_member(struct shapes *shapes, const struct shape *shape, const char *name,
                               struct member_route *route)
{
    struct member_search search = {.shapes = shapes, .result = route, .budget = MAX_INNER_ROWS};

    search.name = name_last_part(span_of(name), &search.scope).start;
    search_members(&search, shape, (struct member_route){0}, NULL, search.scope.length == 0);
    return search.count == 0 ? MEMBER_MISSING : search.count == 1 ? MEMBER_FOUND : MEMBER_AMBIGUOUS;
}

static void find_nearest(struct shapes *shapes, const struct shape *shape, const char *name,
                         const char **nearest, size_t *distance, struct map *visited)
{
    if (!shape || !map_add(visited, (uintptr_t)shape))
        return;
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        if (!member->name) {
            find_nearest(shapes, shape_of_type(shapes, member->type), name, nearest, distance,
                         visited);
        } else if (edit_distance(name, member->name, *distance) < *distance) {
            *distance = edit_distance(name, member->name, *distance);
            *nearest = member->name;
        }
    ARRAY_EACH (base, shape->bases, shape->record->base_count)
        find_nearest(shapes, base->shape, name, nearest, distance, visited);
}

const char *suggest_member(struct shapes *shapes, const struct shape *shape, const char *name)
{
    SCOPED(map_free) struct map visited = {0};
    const char *nearest = NULL;
    size_t distance = 3;

    find_nearest(shapes, shape, name, &nearest, &distance, &visited);
    return nearest;
}
