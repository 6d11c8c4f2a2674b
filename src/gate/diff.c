#include "gate/diff.h"

#include "base/hash.h"
#include "gate/spelling.h"

enum {
    MAX_NESTING_DEPTH = 500, // only a damaged snapshot has types nested as deep, or in a ring
};

// Two reports that have been paired, whatever the number of files that declare them.
struct compared_pair {
    const struct report *before, *after;
    struct comparison comparison;
    bool has_namesake, is_started;
};

struct differ {
    const struct diff_side *before, *after;
    const struct omissions *omissions; // of both sides
    struct diff *diff;
    struct map by_reports, by_name;
    struct map seen; // reports that are paired or have been listed, and those that are only held
    unsigned depth;
};

void diff_free(struct diff *diff)
{
    VECTOR_EACH (type, &diff->types)
        VECTOR_FREE(&type->followers);
    VECTOR_FREE(&diff->types);
    arena_free(&diff->arena);
}

static uint64_t pair_key(const struct type_pair *pair)
{
    return hash_mix(hash_pointer(pair->before.report), (uintptr_t)pair->after.report);
}

static void index_pair(struct differ *differ, const struct type_pair *pair)
{
    uint64_t name = hash_comparable(pair->after.report->name);
    struct compared_pair *namesake = map_get(&differ->by_name, name);
    struct compared_pair *added = ARENA_NEW(&differ->diff->arena, struct compared_pair);

    *added = (struct compared_pair){pair->before.report, pair->after.report, {0}, namesake, false};
    map_put(&differ->by_reports, pair_key(pair), added);
    map_put(&differ->by_name, name, added);
    map_add(&differ->seen, (uintptr_t)added->before);
    map_add(&differ->seen, (uintptr_t)added->after);
}

static bool held_type_has_changed(void *context, const char *name);

// Most pairs have no change, and so need no memory that lasts.
static const struct comparison *compare_once(struct differ *differ, struct compared_pair *pair)
{
    SCOPED(arena_free) struct arena scratch = {0};

    if (pair->is_started || differ->depth >= MAX_NESTING_DEPTH)
        return &pair->comparison;
    pair->is_started = true;
    differ->depth++;
    if (compare_reports(pair->before, pair->after, held_type_has_changed, differ, &scratch).count)
        pair->comparison = compare_reports(pair->before, pair->after, held_type_has_changed, differ,
                                           &differ->diff->arena);
    differ->depth--;
    return &pair->comparison;
}

static bool held_type_has_changed(void *context, const char *name)
{
    struct differ *differ = context;
    struct compared_pair *pair = map_get(&differ->by_name, hash_comparable(name));

    if (!pair || pair->has_namesake)
        return false;

    const struct comparison *comparison = compare_once(differ, pair);
    ARRAY_EACH (change, comparison->changes, comparison->count)
        if (!change->keeps_bytes)
            return true;
    return false;
}

static void add_type(struct diff *diff, struct type_change type, struct repository *repository)
{
    const struct report *report = type.after ? type.after : type.before;
    const struct change *origin = type.comparison.origin;
    struct report_place place = report_first_place(report);

    type.path = place.path ? repository_show(repository, &place) : NULL;
    type.line = origin && origin->row && origin->row->line && !origin->is_inherited
                    ? origin->row->line
                    : place.line;
    VECTOR_PUSH(&diff->types, type);
}

// Which system types a build describes is up to the compiler, and a baseline holds none. A baseline
// also has no files, so it keeps the types that a filter by file has taken from the other side.
static void add_lone_type(struct differ *differ, const struct type_pair *pair,
                          struct repository *repository)
{
    const struct report *report = pair->after.report ? pair->after.report : pair->before.report;
    const struct diff_side *own = pair->after.report ? differ->after : differ->before;

    if (!report || !map_add(&differ->seen, (uintptr_t)report) ||
        (!report->path && omissions_have_name(differ->omissions, report->name)))
        return;
    if (map_has(&own->incidental, (uintptr_t)report)) {
        differ->diff->lone_system_types++;
        return;
    }
    differ->diff->compared++;
    add_type(differ->diff,
             (struct type_change){.before = pair->before.report, .after = pair->after.report},
             repository);
}

static uint64_t type_key(const char *name, const struct report *report)
{
    return hash_mix_string(hash_comparable(name), report->target);
}

static void link_causes(struct diff *diff)
{
    SCOPED(map_free) struct map changed = {0};

    VECTOR_EACH (type, &diff->types)
        if (type->comparison.count)
            map_put(&changed, type_key(type->after->name, type->after), type);
    VECTOR_EACH (type, &diff->types) {
        struct type_change *root = type;

        for (unsigned depth = 0; root && root->comparison.count; depth++) {
            const char *held = root->comparison.origin->held_type;
            struct type_change *next = held ? map_get(&changed, type_key(held, root->after)) : NULL;

            if (!next)
                break;
            root = depth < MAX_NESTING_DEPTH ? next : NULL;
        }
        if (!root || root == type)
            continue;
        type->cause = root;
        VECTOR_PUSH(&root->followers, type->after->name);
    }
}

static void list_side(struct differ *differ, const struct diff_side *side, report_list *all)
{
    VECTOR_EACH (report, &side->selected) {
        VECTOR_PUSH(all, *report);
        differ->diff->has_several_targets |=
            !strings_equal((*report)->target, all->items[0]->target);
    }
    VECTOR_EACH (report, &side->held) {
        VECTOR_PUSH(all, *report);
        map_add(&differ->seen, (uintptr_t)*report);
    }
}

void diff_types(const struct diff_side *before, const struct diff_side *after,
                const struct query *query, struct repository *repository, struct diff *diff)
{
    struct differ differ = {
        .before = before, .after = after, .omissions = query->omissions, .diff = diff};
    AUTO(free) report_list old = {0};
    AUTO(free) report_list new = {0};
    AUTO(free) pair_list pairs = {0};

    list_side(&differ, before, &old);
    list_side(&differ, after, &new);
    pair_types(&old, &new,
               &(struct pairing_options){
                   .compares_vtables = true,
                   .lacks_some_files = query->sources.count || query->excluded_sources.count,
                   .crosses_targets = diff->has_several_targets ||
                                      (old.count && new.count &&
                                       !strings_equal(old.items[0]->target, new.items[0]->target))},
               repository, &pairs);
    VECTOR_EACH (pair, &pairs)
        if (pair->before.report && pair->after.report &&
            !map_has(&differ.by_reports, pair_key(pair)))
            index_pair(&differ, pair);
    VECTOR_EACH (pair, &pairs) {
        struct compared_pair *both = map_get(&differ.by_reports, pair_key(pair));

        if (!both) {
            add_lone_type(&differ, pair, repository);
        } else if (map_add(&differ.seen, (uintptr_t)both)) {
            diff->compared++;
            if (compare_once(&differ, both)->count)
                add_type(diff,
                         (struct type_change){.before = both->before,
                                              .after = both->after,
                                              .comparison = both->comparison},
                         repository);
        }
    }
    link_causes(diff);
    map_free(&differ.by_reports);
    map_free(&differ.by_name);
    map_free(&differ.seen);
}
