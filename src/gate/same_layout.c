#include "gate/same_layout.h"

#include "base/hash.h"
#include "base/path.h"
#include "gate/compare.h"
#include "gate/pairing.h"
#include "gate/type_check.h"

enum {
    MAX_DIFFERENCES_NAMED = 4,
};

// The types of one name that are laid out alike, whatever their targets.
struct variant_layout {
    const struct checked_type *first;
    size_t input_count;
    uint64_t input_set; // a sum of hashes, which is equal for equal sets
};

struct namesakes {
    struct checked_type **types;
    size_t count;
    VECTOR(struct variant_layout *) layouts;
    size_t input_count;
    bool shares_a_file; // two of the layouts come from files of one name
};

static uint64_t mix_insides(uint64_t hash, const struct report_row *rows, size_t count)
{
    ARRAY_EACH (row, rows, count)
        hash = mix_insides(row->inner_layout ? hash_mix(hash, row->inner_layout) : hash, row->rows,
                           row->row_count);
    return hash;
}

static void find_layouts(struct namesakes *group, struct arena *arena)
{
    SCOPED(map_free) struct map by_key = {0};
    SCOPED(map_free) struct map by_file = {0};
    SCOPED(map_free) struct map inputs = {0};

    ARRAY_EACH (type, group->types, group->count) {
        const struct report *report = (*type)->report;
        uint64_t key = mix_insides(hash_member_places(report), report->rows, report->row_count);
        uint64_t file = hash_string(report->path ? path_basename(report->path) : NULL);
        struct variant_layout *layout = map_get(&by_key, key);

        if (!layout) {
            layout = arena_copy(arena, &(struct variant_layout){*type, 0, 0}, sizeof *layout);
            map_put(&by_key, key, layout);
            VECTOR_PUSH(&group->layouts, layout);
        }
        group->shares_a_file |= map_has(&by_file, file) && map_get(&by_file, file) != layout;
        map_put(&by_file, file, layout);
        for (const struct input_link *input = (*type)->selected->inputs; input;
             input = input->next) {
            group->input_count += map_add(&inputs, hash_mix(0, input->id));
            if (!map_add(&inputs, hash_mix(key, input->id)))
                continue;
            layout->input_count++;
            layout->input_set += hash_mix(0, input->id);
        }
    }
}

// Two files may each have a private `struct node`. That is no difference between the inputs, if
// each input has both, or if each is in files of its own and has been seen twice.
static bool are_unrelated_types(const struct namesakes *group)
{
    bool in_same_inputs = true;
    bool all_seen_twice = true;

    VECTOR_EACH (layout, &group->layouts) {
        in_same_inputs &= (*layout)->input_set == group->layouts.items[0]->input_set;
        all_seen_twice &= (*layout)->input_count > 1;
    }
    return in_same_inputs || (all_seen_twice && !group->shares_a_file);
}

// The same for any order of the inputs.
static const char *input_name(const struct checked_type *type)
{
    const char *least = NULL;

    for (const struct input_link *input = type->selected->inputs; input; input = input->next)
        least = !least || strcmp(input->name, least) < 0 ? input->name : least;
    return least ? least : type->report->input;
}

static void text_add_difference(struct text *text, const struct change *change)
{
    if (change->kind == CHANGE_OF_TYPE) {
        text_printf(text, "its size is %s, not %s", change->after, change->before);
        return;
    }
    text_printf(text, "%s '%s' ", change->subject, change->name);
    if (change->kind == CHANGE_ADDED || change->kind == CHANGE_REMOVED)
        text_add(text, change->kind == CHANGE_ADDED ? "is only here" : "is missing here");
    else if (change->kind == CHANGE_INSIDE)
        text_add(text, "differs inside");
    else
        text_printf(text, "is %s%s%s, not %s", change->kind == CHANGE_MOVED ? "at " : "",
                    change->after, change->kind == CHANGE_RESIZED ? " bytes" : "", change->before);
}

static void compare_with_usual(struct check *check, struct checked_type *type,
                               const struct checked_type *usual)
{
    struct comparison comparison =
        compare_reports(usual->report, type->report, NULL, NULL, &check->arena);
    SCOPED(text_free) struct text claim = {0};
    const struct report_row *first_row = NULL;
    size_t count = 0;

    text_printf(&claim, "differs in %s from %s", input_name(type), input_name(usual));
    if (check->has_several_targets)
        text_printf(&claim, " (%s)", usual->report->target);
    ARRAY_EACH (change, comparison.changes, comparison.count) {
        if (change->keeps_bytes || ++count > MAX_DIFFERENCES_NAMED)
            continue;
        first_row = first_row || change->is_inherited ? first_row : change->row;
        text_add(&claim, count == 1 ? ": " : "; ");
        text_add_difference(&claim, change);
    }
    if (count > MAX_DIFFERENCES_NAMED)
        text_printf(&claim, "; and %zu more", count - MAX_DIFFERENCES_NAMED);
    if (count)
        add_finding(check, type, RULE_SAME_LAYOUT, member_position(type, first_row), claim.data)
            ->held_type = comparison.origin->held_type;
}

static void check_namesakes(struct check *check, const struct namesakes *group)
{
    const struct variant_layout *usual = NULL;
    bool agrees = are_unrelated_types(group);

    VECTOR_EACH (layout, &group->layouts)
        usual = !usual || (*layout)->input_count > usual->input_count ? *layout : usual;
    ARRAY_EACH (each, group->types, group->count) {
        struct checked_type *type = *each;

        if (group->input_count < 2)
            type->obstacle = "only one input has it";
        else if (!agrees && usual && type != usual->first)
            compare_with_usual(check, type, usual->first);
        if (group->input_count > 1 && !type->findings &&
            type->report->deep_padding.bytes == UNKNOWN)
            add_finding(check, type, RULE_SAME_LAYOUT, type->position,
                        "is partly unknown, so it cannot be shown to be the same in every input");
    }
}

// Where no layout is the most common, the largest is taken as the usual one.
static int compare_types(const void *a, const void *b)
{
    const struct report *first = (*(struct checked_type *const *)a)->report;
    const struct report *second = (*(struct checked_type *const *)b)->report;
    int order = strcmp(first->name, second->name);

    order = order ? order : COMPARE(second->size, first->size);
    order = order ? order : strcmp(second->target, first->target);
    return order ? order
                 : COMPARE(*(struct checked_type *const *)a, *(struct checked_type *const *)b);
}

size_t check_same_layouts(struct check *check, checked_type_list *types)
{
    size_t compared = 0;

    VECTOR_SORT(types, compare_types);
    for (size_t first = 0; first < types->count;) {
        SCOPED(arena_free) struct arena arena = {0};
        struct namesakes group = {.types = &types->items[first], .count = 1};

        while (first + group.count < types->count &&
               strings_equal(group.types[group.count]->report->name, group.types[0]->report->name))
            group.count++;
        find_layouts(&group, &arena);
        check_namesakes(check, &group);
        compared += group.input_count > 1;
        first += group.count;
        VECTOR_FREE(&group.layouts);
    }
    return compared;
}
