#include "live/trace/leaks.h"

#include "base/hash.h"

static int compare_groups(const void *a, const void *b)
{
    const struct leak_group *first = *(struct leak_group *const *)a;
    const struct leak_group *second = *(struct leak_group *const *)b;
    int by_count = COMPARE(second->objects.count, first->objects.count);

    return by_count ? by_count
                    : COMPARE(first->objects.items[0]->born, second->objects.items[0]->born);
}

static void group_late_calls(struct object_tracker *tracker)
{
    SCOPED(map_free) struct map by_stacks = {0};

    VECTOR_EACH (late, &tracker->late_calls) {
        uint64_t key = hash_mix(hash_pointer((*late)->call), (uintptr_t)(*late)->construction);
        struct late_group *group = map_get(&by_stacks, key);

        if (!group) {
            group = ARENA_NEW(&tracker->arena, struct late_group);
            group->first = *late;
            map_put(&by_stacks, key, group);
            VECTOR_PUSH(&tracker->late_groups, group);
        }
        group->objects++;
        group->calls += (*late)->count;
    }
}

// Equal stacks share their frames, and the innermost is the class's constructor.
void group_leaks(struct object_tracker *tracker)
{
    SCOPED(map_free) struct map by_stack = {0};

    VECTOR_EACH (object, &tracker->objects) {
        struct leak_group *group = map_get(&by_stack, (uintptr_t)(*object)->construction);

        if (!group) {
            group = ARENA_NEW(&tracker->arena, struct leak_group);
            map_put(&by_stack, (uintptr_t)(*object)->construction, group);
            VECTOR_PUSH(&tracker->leak_groups, group);
        }
        VECTOR_PUSH(&group->objects, *object);
        VECTOR_EACH (method, &(*object)->calls)
            method_counts_add(&group->calls, method->name, method->count);
    }
    VECTOR_EACH (group, &tracker->leak_groups)
        method_counts_sort(&(*group)->calls);
    VECTOR_SORT(&tracker->leak_groups, compare_groups);
    group_late_calls(tracker);
}
