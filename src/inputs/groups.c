#include "inputs/groups.h"

#include "base/hash.h"
#include "inputs/snapshots.h"
#include "inputs/system_code.h"
#include "inputs/vtable_choice.h"

struct layout_keys layout_keys_of(const char *name, const struct shape *shape)
{
    return (struct layout_keys){hash_mix((uintptr_t)name, shape->signature),
                                hash_mix((uintptr_t)name, shape->written_signature)};
}

static struct selected *find_group(const struct grouper *grouper, const char *name,
                                   const struct shape *shape)
{
    struct layout_keys keys = layout_keys_of(name, shape);
    struct selected *group = map_get(&grouper->by_layout, keys.meant);

    return group ? group : map_get(&grouper->by_layout, keys.written);
}

// Across type units, a nameless struct cannot see the typedef that names it.
static const char *name_for(const struct type *alias, const struct shape *shape)
{
    if (!alias || shape->record->naming != NAMED_BY_NOTHING)
        return shape->record->name;
    for (const struct type *step = alias; step->kind != TYPE_RECORD; step = step->target)
        if (step->kind == TYPE_TYPEDEF)
            alias = step;
    return alias->name;
}

struct selected *groups_add(struct grouper *grouper, struct selected group)
{
    struct inputs *inputs = grouper->inputs;
    struct selected *added = arena_copy(inputs->search_arena, &group, sizeof group);

    added->order = inputs->groups.count;
    VECTOR_PUSH(&inputs->groups, added);
    VECTOR_PUSH(grouper->chosen, added);
    return added;
}

static const struct shape *shape_of_hit(struct inputs *inputs, struct hit hit)
{
    return hit.alias ? shape_of_type(&inputs->shapes, alias_target(hit.alias))
                     : shape_of(&inputs->shapes, hit.definition->record);
}

struct layout_keys layout_keys_of_hit(struct inputs *inputs, struct hit hit)
{
    const struct shape *shape = shape_of_hit(inputs, hit);

    return shape ? layout_keys_of(name_for(hit.alias, shape), shape) : (struct layout_keys){0};
}

const struct report_place *place_list_add(const struct report_place *list,
                                          struct report_place place, struct arena *arena)
{
    place.next = list;
    return arena_copy(arena, &place, sizeof place);
}

void groups_note_input(struct grouper *grouper, struct selected *group, uint64_t id,
                       const char *name)
{
    if (grouper->query->wants_inputs &&
        map_add(&grouper->by_layout, hash_mix(hash_pointer(group), id)))
        group->inputs =
            arena_copy(&grouper->inputs->arena, &(struct input_link){id, name, group->inputs},
                       sizeof(struct input_link));
}

void groups_merge(struct grouper *grouper, struct selected *group, const struct selected *stored)
{
    const struct report *report = stored->stored;
    struct report_place first = {report->file, report->path, report->line, stored->other_places};

    group->is_named |= stored->is_named;
    VECTOR_EACH (alias, &stored->aliases)
        string_list_add_once(&group->aliases, *alias);
    string_list_sort(&group->aliases);
    for (const struct report_place *place = report->path ? &first : first.next; place;
         place = place->next)
        group->other_places = place_list_add(group->other_places, *place, &grouper->inputs->arena);
    for (const struct input_link *input = stored->inputs; input; input = input->next)
        groups_note_input(grouper, group, input->id, input->name);
}

// Some order among the copies of a type that does not depend on which was met first.
static bool comes_before(const struct record *record, const struct record *other)
{
    int order = record->path && other->path ? strcmp(record->path, other->path)
                                            : COMPARE(!record->path, !other->path);

    order = order ? order : COMPARE(record->line, other->line);
    order = order ? order : COMPARE(other->toolchain->recorded, record->toolchain->recorded);
    order = order ? order : COMPARE(record->toolchain->language, other->toolchain->language);
    return order ? order < 0 : record->toolchain->compiler < other->toolchain->compiler;
}

// One copy stands for the group, and the files of the others are listed.
static void add_copy(struct grouper *grouper, struct selected *group, const struct shape *shape,
                     const struct definition *definition)
{
    const struct record *other = shape->record;

    if (grouper->query->ignores_input_order && comes_before(other, group->shape->record)) {
        other = group->shape->record;
        group->shape = shape;
        group->definition = definition;
    }
    if (other->path && !strings_equal(other->path, group->shape->record->path))
        group->other_places = place_list_add(
            group->other_places, (struct report_place){other->file, other->path, other->line, NULL},
            &grouper->inputs->arena);
}

bool groups_choose(struct grouper *grouper, struct hit hit, bool is_named, bool *is_filtered)
{
    struct inputs *inputs = grouper->inputs;
    const struct shape *shape = shape_of_hit(inputs, hit);
    if (!shape)
        return false;

    const struct record *record = shape->record;
    const struct definition *definition = catalog_find_record(&inputs->catalog, record);
    const char *name = name_for(hit.alias, shape);
    struct selected *group = find_group(grouper, name, shape);
    if (!query_filter(grouper->query, name, record->size, record->path,
                      grouper->query->skips_system &&
                          is_system_record(name, record, &inputs->system_paths))) {
        *is_filtered = true;
        return false;
    }
    if (group) {
        add_copy(grouper, group, shape, definition);
    } else {
        group = groups_add(
            grouper, (struct selected){.name = name, .shape = shape, .definition = definition});
        map_put(&grouper->by_layout, layout_keys_of(name, shape).meant, group);
        map_put(&grouper->by_layout, layout_keys_of(name, shape).written, group);
    }
    for (const struct sighting *sighting = definition ? definition->sightings : NULL;
         sighting && grouper->query->wants_inputs; sighting = sighting->earlier)
        if (!inputs_build(inputs, sighting->build)->is_extra)
            groups_note_input(grouper, group, sighting->build,
                              inputs_build(inputs, sighting->build)->binary->name);
    group->is_named |= is_named;
    return true;
}

static void attach_aliases(struct grouper *grouper)
{
    struct catalog *catalog = &grouper->inputs->catalog;
    SCOPED(map_free) struct map chosen_names = {0};

    map_reserve(&chosen_names, grouper->chosen->count);
    VECTOR_EACH (group, grouper->chosen)
        if ((*group)->shape)
            map_add(&chosen_names, (uintptr_t)(*group)->shape->record->name);
    VECTOR_EACH (alias, &catalog->aliases) {
        const struct type *target = alias_target(alias->type);
        if (alias->type->is_member_typedef || !map_has(&chosen_names, (uintptr_t)target->name))
            continue;

        const struct shape *shape = shape_of_type(&grouper->inputs->shapes, target);
        struct selected *group =
            shape ? find_group(grouper, name_for(alias->type, shape), shape) : NULL;
        if (group && alias->type->name != group->name)
            string_list_add_once(&group->aliases, alias->type->name);
    }
    VECTOR_EACH (group, grouper->chosen)
        string_list_sort(&(*group)->aliases);
}

// 0 unless this vtable places every virtual base.
static uint64_t hash_placement(struct inputs *inputs, const struct shape *shape,
                               const struct class_symbol *vtable)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct hierarchy hierarchy;
    uint64_t hash = 1;

    if (!succeeded(layout_place(&inputs->layouts, shape, vtable, &arena, &hierarchy)))
        return 0;
    ARRAY_EACH (base, hierarchy.virtual_bases, hierarchy.virtual_base_count) {
        if ((*base)->basis != BASIS_VTABLE)
            return 0;
        hash = hash_mix(hash, (*base)->offset);
    }
    return hash;
}

// Equal DWARF can hide different layouts, which then show only in the vtables.
static void split_by_vtable(struct grouper *grouper, struct selected *group)
{
    struct inputs *inputs = grouper->inputs;
    struct vtable_choice choice = next_vtable(inputs, group->shape, NULL);
    SCOPED(map_free) struct map placements = {0};
    const struct class_symbol *first = NULL;

    for (; choice.symbol && (first || choice.symbol->next);
         choice = next_vtable(inputs, group->shape, choice.symbol)) {
        uint64_t placement =
            choice.is_certain ? hash_placement(inputs, group->shape, choice.symbol) : 0;

        if (!placement || !map_add(&placements, placement))
            continue;
        if (first) {
            struct selected twin = *group;

            twin.vtable = choice.symbol;
            twin.aliases = (string_list){0};
            groups_add(grouper, twin);
            group->vtable = first;
        }
        first = first ? first : choice.symbol;
    }
}

int compare_selected_by_name(const void *a, const void *b)
{
    const struct selected *first = *(struct selected *const *)a;
    const struct selected *second = *(struct selected *const *)b;

    return first->name == second->name ? COMPARE(first->order, second->order)
                                       : strcmp(first->name, second->name);
}

// With --first, only the first layout of each name is kept.
static void number_namesakes(struct grouper *grouper)
{
    SCOPED(map_free) struct map latest = {0};
    selection *chosen = grouper->chosen;
    size_t kept = 0;

    map_reserve(&latest, chosen->count);
    VECTOR_EACH (group, chosen) {
        const struct selected *previous = map_get(&latest, (uintptr_t)(*group)->name);

        if (previous && grouper->query->stops_at_first)
            continue;
        (*group)->layout_number = previous ? previous->layout_number + 1 : 1;
        map_put(&latest, (uintptr_t)(*group)->name, *group);
        chosen->items[kept++] = *group;
    }
    chosen->count = kept;
    VECTOR_EACH (group, chosen)
        (*group)->layout_count =
            ((struct selected *)map_get(&latest, (uintptr_t)(*group)->name))->layout_number;
}

static int compare_places(const void *a, const void *b)
{
    const struct report_place *first = a;
    const struct report_place *second = b;
    int order = strcmp(first->path, second->path);

    return order ? order : COMPARE(first->line, second->line);
}

// Leaves each other file once, in the order of their paths.
static void sort_places(struct grouper *grouper, struct selected *group)
{
    const char *own = group->stored ? group->stored->path : group->shape->record->path;
    SCOPED_VECTOR(struct report_place) places = {0};

    for (const struct report_place *place = group->other_places; place; place = place->next)
        if (!strings_equal(place->path, own))
            VECTOR_PUSH(&places, *place);
    VECTOR_SORT(&places, compare_places);
    group->other_places = NULL;
    for (size_t i = places.count; i-- > 0;)
        if (i == 0 || !strings_equal(places.items[i].path, places.items[i - 1].path))
            group->other_places =
                place_list_add(group->other_places, places.items[i], &grouper->inputs->arena);
}

void groups_finish(struct grouper *grouper)
{
    attach_aliases(grouper);
    for (size_t i = 0, count = grouper->chosen->count; i < count; i++)
        if (grouper->chosen->items[i]->shape &&
            grouper->chosen->items[i]->shape->virtual_base_count)
            split_by_vtable(grouper, grouper->chosen->items[i]);
    snapshots_fold(grouper);
    VECTOR_EACH (group, grouper->chosen)
        if ((*group)->other_places)
            sort_places(grouper, *group);
    number_namesakes(grouper);
    map_free(&grouper->by_layout);
}
