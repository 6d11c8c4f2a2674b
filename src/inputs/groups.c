#include "inputs/groups.h"

#include "base/hash.h"
#include "inputs/snapshots.h"
#include "inputs/vtable_choice.h"

// A library may make a typedef `void` outside itself, as glibc does with _IO_lock_t. A pointer to
// it is still the same member.
static struct selected *find_group(const struct grouper *grouper, const char *name,
                                   const struct shape *shape)
{
    struct selected *group =
        map_get(&grouper->by_layout, hash_mix((uintptr_t)name, shape->signature));

    return group
               ? group
               : map_get(&grouper->by_layout, hash_mix((uintptr_t)name, shape->written_signature));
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

bool groups_choose(struct grouper *grouper, struct hit hit, bool is_named, bool *is_filtered)
{
    struct catalog *catalog = &grouper->inputs->catalog;
    const struct shape *shape =
        hit.alias ? shape_of_type(&grouper->inputs->shapes, alias_target(hit.alias))
                  : shape_of(&grouper->inputs->shapes, hit.definition->record);
    if (!shape)
        return false;

    const struct record *record = shape->record;
    const struct definition *definition = catalog_find_record(catalog, record);
    const char *name = name_for(hit.alias, shape);
    struct selected *group = find_group(grouper, name, shape);
    if (!query_admits(grouper->query, name, record->path,
                      grouper->query->skips_system &&
                          is_system_type(name, record->path, record->toolchain->language))) {
        *is_filtered = true;
        return false;
    }
    if (!group) {
        group = groups_add(
            grouper, (struct selected){.name = name, .shape = shape, .definition = definition});
        map_put(&grouper->by_layout, hash_mix((uintptr_t)name, shape->signature), group);
        map_put(&grouper->by_layout, hash_mix((uintptr_t)name, shape->written_signature), group);
    }
    group->is_named |= is_named;
    return true;
}

static void attach_aliases(struct grouper *grouper)
{
    struct catalog *catalog = &grouper->inputs->catalog;
    SCOPED(map_free) struct map chosen_names = {0};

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

void groups_finish(struct grouper *grouper)
{
    attach_aliases(grouper);
    for (size_t i = 0, count = grouper->chosen->count; i < count; i++)
        if (grouper->chosen->items[i]->shape &&
            grouper->chosen->items[i]->shape->virtual_base_count)
            split_by_vtable(grouper, grouper->chosen->items[i]);
    snapshots_fold(grouper->inputs, grouper->chosen);
    number_namesakes(grouper);
    map_free(&grouper->by_layout);
}
