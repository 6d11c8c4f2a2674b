#include "inputs/patching.h"

#include "advice/patch/class_body.h"
#include "advice/patch/patch.h"
#include "inputs/describe_advice.h"
#include "inputs/system_code.h"

enum {
    MAX_NAMED_PLACES = 10,
};

// One of the records that a piece of source gave: an instance of a template, or the same struct as
// another unit saw it.
struct variant_of_source {
    const struct record *record;
    const struct variant_of_source *next;
};

struct patcher {
    struct inputs *inputs;
    struct report_options wanted;
    struct patch patch;
    struct patch_counts counts;
    struct arena arena;
    struct map variants; // by source_key
    struct map handled;  // the same
    bool has_sources;
};

static uint64_t source_key(const struct record *record)
{
    struct span stem = class_stem(record->name);

    if (!record->path || !record->line)
        return hash_pointer(record);
    return hash_mix(hash_mix_string(hash_span(stem.start, stem.length), record->path),
                    record->line);
}

static void list_sources(struct inputs *inputs, string_list *paths)
{
    VECTOR_EACH (each, &inputs->builds) {
        struct build *build = *each;
        bool was_loaded = build->is_loaded;

        if (build_load_whole(build, inputs->problems) && build->frontend->list_sources)
            build->frontend->list_sources(build, &inputs->store, paths);
        if (!was_loaded)
            build_unload(build);
    }
}

static void gather_sources(struct patcher *patcher)
{
    AUTO(free) string_list paths = {0};
    SCOPED(map_free) struct map seen = {0};

    VECTOR_EACH (definition, &patcher->inputs->catalog.definitions) {
        const struct record *record = (*definition)->record;
        struct variant_of_source variant = {record,
                                            map_get(&patcher->variants, source_key(record))};

        map_put(&patcher->variants, source_key(record),
                arena_copy(&patcher->arena, &variant, sizeof variant));
    }
    list_sources(patcher->inputs, &paths);
    VECTOR_EACH (path, &paths)
        if (map_add(&seen, (uintptr_t)*path))
            patch_add_source(&patcher->patch, *path);
    patcher->has_sources = true;
}

static struct reordering advise_on_shape(struct patcher *patcher, const struct shape *shape,
                                         struct arena *arena)
{
    const struct layout *layout =
        shape ? layout_of_part(&patcher->inputs->layouts, shape, arena) : NULL;

    return layout ? advise_on(patcher->inputs, layout, &patcher->wanted, arena)
                  : (struct reordering){.refusal = "it cannot be laid out"};
}

static bool are_same_order(const struct reordering *a, const struct reordering *b)
{
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (!strings_equal(a->members[i].member->name, b->members[i].member->name) ||
            a->members[i].member->line != b->members[i].member->line)
            return false;
    return a->count == b->count;
}

// An order that suits Box<long> may make Box<char> larger, or undo what Box<Lock> needs.
static const char *find_dissenter(struct patcher *patcher, const struct record *record,
                                  const struct reordering *order, struct arena *arena)
{
    for (const struct variant_of_source *variant = map_get(&patcher->variants, source_key(record));
         variant; variant = variant->next) {
        if (variant->record == record)
            continue;

        struct reordering other =
            advise_on_shape(patcher, shape_of(&patcher->inputs->shapes, variant->record), arena);
        if (are_same_order(order, &other))
            continue;
        if (variant->record->name == record->name)
            return "the inputs hold another layout of the same source, which has other advice";
        return arena_printf(arena, "%s has the same source and other advice",
                            variant->record->name);
    }
    return NULL;
}

static void note(struct patcher *patcher, const char *name, const char *what, const char *detail)
{
    problems_add_note(patcher->inputs->problems,
                      error_new(ERROR_NOTHING, "%s: %s%s", name, what, detail));
}

static void note_outcome(struct patcher *patcher, const char *name,
                         const struct patch_outcome *outcome)
{
    SCOPED(text_free) struct text places = {0};

    *(outcome->obstacle ? &patcher->counts.declined : &patcher->counts.patched) += 1;
    if (outcome->obstacle)
        note(patcher, name, "not patched, because ", outcome->obstacle);
    if (outcome->newer_source && map_add(&patcher->handled, hash_string(outcome->newer_source)))
        note(patcher, outcome->newer_source, "is newer than the build, ",
             "though the patched types still agree with it");
    for (size_t i = 0; i < MIN(outcome->initializer_count, MAX_NAMED_PLACES); i++)
        text_printf(&places, "%s%s", i ? ", " : "", outcome->initializers[i]);
    if (outcome->initializer_count > MAX_NAMED_PLACES)
        text_printf(&places, " and %zu more", outcome->initializer_count - MAX_NAMED_PLACES);
    if (places.length)
        note(patcher, name, "put the values in the new order by hand in the initialisers at ",
             places.data);
}

static int64_t time_of_build(struct inputs *inputs, const struct selected *selected)
{
    return modification_time(
        inputs_build(inputs, selected->definition->first_build)->binary->file->path);
}

static void patch_type(struct patcher *patcher, const struct selected *selected)
{
    SCOPED(arena_free) struct arena arena = {0};
    const struct record *record = selected->shape->record;
    struct reordering order = advise_on_shape(patcher, selected->shape, &arena);

    if (!order.count) {
        if (selected->is_named)
            note(patcher, selected->name, "not patched, because ",
                 order.refusal   ? order.refusal
                 : order.blocker ? hold_reason(order.blocker->hold)
                                 : "no smaller order is known");
        return;
    }
    if (!map_add(&patcher->handled, source_key(record)))
        return;
    if (!patcher->has_sources)
        gather_sources(patcher);

    struct patch_request request = {record, &order, &selected->aliases,
                                    time_of_build(patcher->inputs, selected)};
    struct patch_outcome outcome = {.obstacle = find_dissenter(patcher, record, &order, &arena)};
    if (!outcome.obstacle)
        outcome = patch_add_type(&patcher->patch, &request, &arena);
    note_outcome(patcher, selected->name, &outcome);
}

struct patch_counts inputs_write_patch(struct inputs *inputs, const selection *chosen,
                                       const struct report_options *wanted, struct text *out)
{
    struct patcher patcher = {
        .inputs = inputs, .wanted = *wanted, .patch.advisor = &inputs->advisor};

    patcher.wanted.order = true;
    VECTOR_EACH (selected, chosen) {
        const struct record *record = (*selected)->shape ? (*selected)->shape->record : NULL;

        // Nobody means to patch the system's headers, unless they ask for the type by name.
        if (record && ((*selected)->is_named ||
                       !is_system_type(record->name, record->path, record->toolchain->language)))
            patch_type(&patcher, *selected);
    }
    patch_write(&patcher.patch, out);
    patch_free(&patcher.patch);
    map_free(&patcher.variants);
    map_free(&patcher.handled);
    arena_free(&patcher.arena);
    return patcher.counts;
}

bool inputs_have_source(struct inputs *inputs, const char *path)
{
    AUTO(free) string_list paths = {0};

    if (!file_exists(path))
        return false;
    list_sources(inputs, &paths);
    VECTOR_EACH (definition, &inputs->catalog.definitions)
        if ((*definition)->record->file)
            VECTOR_PUSH(&paths, (*definition)->record->file);
    VECTOR_EACH (source, &paths)
        if (files_are_same(*source, path))
            return true;
    return false;
}

bool inputs_have_member(struct inputs *inputs, const selection *chosen, const char *name)
{
    VECTOR_EACH (selected, chosen) {
        const struct record *record = (*selected)->shape ? (*selected)->shape->record : NULL;

        for (uint32_t i = 0; record && i < record->member_count; i++)
            if (member_answers_to(&inputs->shapes, &record->members[i], name))
                return true;
    }
    return false;
}
