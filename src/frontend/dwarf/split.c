#include "frontend/dwarf/split.h"

#include "base/text.h"
#include "binary/locate/locate.h"
#include "frontend/dwarf/linked_files.h"
#include "frontend/dwarf/scan/unit_root.h"

#include <inttypes.h>

enum {
    // DWARF 4 marks a skeleton only in its first DIE, which is not worth reading in a large unit.
    MAX_PLAIN_SKELETON_SIZE = 4096,
    MAX_NAMED_FILES = 10,
};

struct linker {
    struct build *build;
    VECTOR(struct unit_root) skeletons;
    struct map unmet; // skeletons that still lack their unit, by dwo id
    size_t unmet_count;
    const struct unit_root *wanted; // by the search for one .dwo
};

static const struct unit_root met;

static void find_skeletons(struct linker *linker, const struct source *source)
{
    for (size_t i = 0; i < source->units.count; i++) {
        struct unit *unit = source->units.items[i];
        struct unit_root root;
        bool may_be_skeleton = unit->sizes.version >= 5
                                   ? unit->has_signature
                                   : unit->bytes.size <= MAX_PLAIN_SKELETON_SIZE ||
                                         source->sections.of[DEBUG_ADDR].size;

        if (may_be_skeleton && !unit->is_type_unit && succeeded(unit_read_root(unit, &root)) &&
            root.dwo_name && !names_module(root.dwo_name))
            VECTOR_PUSH(&linker->skeletons, root);
    }
    VECTOR_EACH (skeleton, &linker->skeletons)
        map_put(&linker->unmet, skeleton->dwo_id, skeleton);
    linker->unmet_count = linker->unmet.count;
}

// The skeleton of a split compile unit; `&met` if it has one that is served; or NULL.
static const struct unit_root *skeleton_of(const struct linker *linker, const struct unit *unit,
                                           uint64_t *id)
{
    struct unit_root root;

    if (unit->is_type_unit || !succeeded(unit_read_root(unit, &root)) || !root.has_dwo_id)
        return NULL;
    *id = root.dwo_id;
    return map_get(&linker->unmet, root.dwo_id);
}

// A package that lacks some of our units and holds others is from before a rebuild, and its type
// units, which all its units share, may be stale.
static bool belongs_to_build(const struct linker *linker, const struct source *source)
{
    size_t ours = 0;
    size_t others = 0;
    bool has_wanted = !linker->wanted;

    for (size_t i = 0; i < source->units.count; i++) {
        struct unit *unit = source->units.items[i];
        uint64_t id;
        const struct unit_root *skeleton = skeleton_of(linker, unit, &id);

        ours += skeleton && skeleton != &met;
        others += !skeleton && !unit->is_type_unit;
        has_wanted = has_wanted || (skeleton && skeleton != &met && id == linker->wanted->dwo_id);
    }
    return has_wanted && ours > 0 && (others == 0 || ours >= linker->unmet_count);
}

static void adopt(struct linker *linker, struct source *source)
{
    VECTOR_PUSH(&sources_of(linker->build)->list, source);
    for (size_t i = 0; i < source->units.count; i++) {
        struct unit *unit = source->units.items[i];
        uint64_t id = 0;
        const struct unit_root *skeleton = skeleton_of(linker, unit, &id);

        if (skeleton && skeleton != &met) {
            unit->parent_unit = skeleton->unit;
            map_put(&linker->unmet, id, &met);
            linker->unmet_count--;
        }
        if (unit->parent_unit || unit->is_type_unit)
            VECTOR_PUSH(&sources_of(linker->build)->units, unit);
    }
}

static struct verdict verify_and_adopt(struct search *search, struct image *candidate)
{
    struct linker *linker = search->context;
    AUTO(source_close) struct source *source = NULL;

    if (!image_has_dwarf(candidate, FLAVOR_SPLIT))
        return (struct verdict){OUTCOME_UNUSABLE, "holds no split DWARF"};

    AUTO(error_free)
    struct error *error = sources_open_one(linker->build, candidate, FLAVOR_SPLIT, &source);
    if (error)
        return (struct verdict){OUTCOME_UNUSABLE, arena_strdup(&search->arena, error->message)};
    if (!belongs_to_build(linker, source))
        return (struct verdict){OUTCOME_OTHER_BUILD, "from another build: its dwo id differs"};
    adopt(linker, TAKE(source));
    return (struct verdict){OUTCOME_FOUND, "found, and its dwo id matches"};
}

static struct search *start_search(struct linker *linker, enum search_kind kind)
{
    struct search *search = search_new(kind, linker->build->locate);

    search->verify = verify_and_adopt;
    search->context = linker;
    VECTOR_PUSH(&linker->build->companions, search);
    return search;
}

static struct error *explain_missing(const struct build *build, const struct search *search,
                                     const struct search *package)
{
    AUTO(free) char *what = xasprintf("its split debug file %s is missing", search->embedded_path);

    return build_missing_file(
        build, !search_first_refusal(search) && search_first_refusal(package) ? package : search,
        what, "build it again, or give its directory with --debug-dir");
}

void open_split_files(struct build *build, struct source *source, problem_list *problems)
{
    struct linker linker = {.build = build};
    struct search *package = NULL;
    size_t missing = 0;

    find_skeletons(&linker, source);
    if (linker.skeletons.count) {
        package = start_search(&linker, SEARCH_PACKAGE);
        // -gsplit-dwarf=single leaves the split sections in the object itself.
        if (verify_and_adopt(package, build_debug_image(build)).outcome != OUTCOME_FOUND)
            locate_package(package, build->binary, build_debug_image(build));
    }
    VECTOR_EACH (skeleton, &linker.skeletons) {
        if (map_get(&linker.unmet, skeleton->dwo_id) == &met)
            continue;

        struct search *search = start_search(&linker, SEARCH_SPLIT);
        search->embedded_path = skeleton->dwo_name;
        search->identity = arena_printf(&search->arena, "%016" PRIx64, skeleton->dwo_id);
        linker.wanted = skeleton;
        locate_split_file(search, build->binary, skeleton->directory);
        if (!search->found && ++missing <= MAX_NAMED_FILES)
            problems_add(problems, explain_missing(build, search, package));
    }
    if (missing > MAX_NAMED_FILES)
        problems_add(problems,
                     error_new(ERROR_NOTHING, "%s: %zu more split debug files are missing",
                               build->binary->name, missing - MAX_NAMED_FILES));
    VECTOR_FREE(&linker.skeletons);
    map_free(&linker.unmet);
}
