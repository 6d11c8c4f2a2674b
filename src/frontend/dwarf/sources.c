#include "frontend/dwarf/sources.h"

#include "base/hash.h"
#include "base/text.h"
#include "binary/debug_map.h"
#include "binary/locate/locate.h"
#include "frontend/dwarf/linked_files.h"
#include "frontend/dwarf/split.h"

enum {
    // Several objects are held ready at a time for each thread.
    MAX_PREPARED_SIZE = 32 << 20,
};

static void attach_sources(struct build *build)
{
    if (!build->debug_info)
        build->debug_info = xcalloc(1, sizeof(struct sources));
}

void sources_close(struct build *build)
{
    struct sources *sources = TAKE(build->debug_info);

    VECTOR_EACH (source, &sources->list)
        source_close(*source);
    if (sources->prepared)
        source_close(sources->prepared);
    if (sources->shared)
        source_close(sources->shared);
    VECTOR_FREE(&sources->list);
    VECTOR_FREE(&sources->units);
    map_free(&sources->modules);
    free(sources);
}

uint64_t sources_memory(const struct build *build)
{
    uint64_t total = 0;

    VECTOR_EACH (source, &sources_of(build)->list)
        for (enum debug_section_id id = 0; id < DEBUG_SECTION_COUNT; id++)
            total += (*source)->sections.buffers[id] ? (*source)->sections.of[id].size : 0;
    return total;
}

// The salt is the same each time the build is loaded, so fingerprints stay valid.
struct error *sources_open_one(const struct build *build, const struct image *image,
                               enum debug_flavor flavor, struct source **result)
{
    uint64_t salt = hash_mix_string(hash_mix(build->id, flavor), image->name);

    return source_open(image, flavor, salt, build->threads, result);
}

static void take_units(struct build *build, problem_list *problems)
{
    struct sources *sources = sources_of(build);
    struct source *source = sources->unfinished;
    SCOPED(problems_free) problem_list repeats = {0};

    while (sources->taken < source->units.count)
        VECTOR_PUSH(&sources->units, source->units.items[sources->taken++]);
    if (!source->is_whole)
        return;
    problems = build->has_reported_all ? &repeats : problems;
    sources->unfinished = NULL;
    build->is_broken |= source->is_untrusted;
    if (source->failure)
        problems_add(problems, error_within(TAKE(source->failure), "%s", source->image->name));
    if (source->flavor == FLAVOR_PLAIN && !build->is_broken) {
        open_split_files(build, source, problems);
        open_modules(build, source, problems);
    }
    build->has_reported_all |= source->flavor == FLAVOR_PLAIN;
}

bool sources_find_more_units(struct build *build, problem_list *problems)
{
    struct sources *sources = sources_of(build);
    size_t count = sources->units.count;

    while (sources->unfinished && sources->units.count == count) {
        source_find_more_units(sources->unfinished);
        take_units(build, problems);
    }
    return sources->units.count > count && !build->is_broken;
}

static struct error *add_source(struct build *build, enum debug_flavor flavor,
                                problem_list *problems)
{
    struct sources *sources = sources_of(build);
    const struct image *debug = build_debug_image(build);
    struct source *source = flavor == FLAVOR_PLAIN ? TAKE(sources->prepared) : NULL;

    if (!source)
        TRY(sources_open_one(build, debug, flavor, &source), "%s", debug->name);
    source->shared = sources->shared;
    VECTOR_PUSH(&sources->list, source);
    sources->unfinished = source;
    sources->taken = 0;
    take_units(build, problems);
    return NULL;
}

// Without the shared file even the names would be missing, so nothing is read.
static struct error *open_shared_file(struct build *build)
{
    struct sources *sources = sources_of(build);
    struct search *search = locate_shared_file(build_debug_image(build), build->locate);
    if (!search)
        return NULL;

    VECTOR_PUSH(&build->companions, search);
    if (!search->found) {
        AUTO(free) char *what = xasprintf("its dwz file %s is missing", search->embedded_path);
        return build_missing_file(build, search, what,
                                  "install or restore it, or name it with --debug-file");
    }
    TRY(sources_open_one(build, search->found, FLAVOR_PLAIN, &sources->shared), "%s",
        search->found->name);
    source_find_all_units(sources->shared);
    TRY(TAKE(sources->shared->failure), "%s", search->found->name);
    return NULL;
}

static void open_debug_map(struct build *build, problem_list *problems)
{
    SCOPED(problems_free) problem_list repeats = {0};

    open_mapped_objects(build, build->has_reported_all ? &repeats : problems);
    build->has_reported_all = true;
}

struct error *sources_open(struct build *build, problem_list *problems)
{
    const struct image *debug = build_debug_image(build);

    attach_sources(build);
    if (!debug || (!image_has_dwarf(debug, FLAVOR_PLAIN) && image_has_debug_map(debug))) {
        open_debug_map(build, problems);
        return NULL;
    }
    // A fat LTO object has the same types twice, but `ld -r` can join slim objects to plain ones.
    if (image_has_dwarf(debug, FLAVOR_EARLY_LTO))
        PASS(add_source(build, FLAVOR_EARLY_LTO, problems));
    if (!image_has_dwarf(debug, FLAVOR_PLAIN))
        return image_has_dwarf(debug, FLAVOR_SPLIT) ? add_source(build, FLAVOR_SPLIT, problems)
                                                    : NULL;
    PASS(open_shared_file(build));
    return add_source(build, FLAVOR_PLAIN, problems);
}

const struct source *sources_prepare(struct build *build)
{
    const struct image *binary = build->binary;

    if (build->is_broken || !binary->is_relocatable || binary->bytes.size > MAX_PREPARED_SIZE ||
        image_find_section(binary, ".gnu_debugaltlink") || image_find_section(binary, ".debug_sup"))
        return NULL;
    attach_sources(build);
    if (sources_of(build)->list.count)
        return sources_of(build)->list.items[0];
    if (!sources_of(build)->prepared && image_has_dwarf(binary, FLAVOR_PLAIN))
        error_free(sources_open_one(build, binary, FLAVOR_PLAIN, &sources_of(build)->prepared));
    return sources_of(build)->prepared;
}

void sources_find_all_units(struct build *build, problem_list *problems)
{
    while (sources_find_more_units(build, problems)) {
    }
}
