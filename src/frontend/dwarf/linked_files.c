#include "frontend/dwarf/linked_files.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"
#include "binary/debug_map.h"
#include "binary/locate/locate.h"
#include "frontend/dwarf/scan/unit_root.h"

#include <inttypes.h>

enum {
    MAX_MODULE_SKELETON_SIZE = 4096, // it has one DIE
    MAX_NAMED_FILES = 10,
};

// What clang writes in place of an id for a precompiled header.
static const uint64_t no_module_id = ~UINT64_C(1);

struct wanted_file {
    struct build *build;
    const struct image *referrer;
    const char *usual_path; // where the compiler or the linker left it

    const struct mapped_object *object;
    const char *member; // "(tcp.o)" for an object in an archive; else NULL
    uint64_t module_id;

    struct source *source; // once it is found
};

bool names_module(const char *path)
{
    return ends_with(path, ".pcm") || ends_with(path, ".pch") || ends_with(path, ".gch");
}

// With no id or time to go by, this is what make would ask. A copy has a time of its own, which
// tells nothing.
static bool was_built_again(const struct wanted_file *wanted, const struct image *candidate)
{
    uint64_t referrer = file_modified(wanted->referrer->file->path);

    return referrer && files_are_same(candidate->file->path, wanted->usual_path) &&
           file_modified(candidate->file->path) > referrer;
}

static struct verdict open_candidate(struct search *search, struct image *candidate,
                                     const char *result)
{
    struct wanted_file *wanted = search->context;

    if (!image_has_dwarf(candidate, FLAVOR_PLAIN))
        return (struct verdict){OUTCOME_UNUSABLE, "holds no debug info"};

    AUTO(error_free)
    struct error *error = sources_open_one(wanted->build, candidate, FLAVOR_PLAIN, &wanted->source);
    if (!error) {
        source_find_all_units(wanted->source);
        error = TAKE(wanted->source->failure);
    }
    if (!error)
        return (struct verdict){OUTCOME_FOUND, result};
    if (wanted->source)
        source_close(TAKE(wanted->source));
    return (struct verdict){OUTCOME_UNUSABLE, arena_strdup(&search->arena, error->message)};
}

static void adopt(struct build *build, struct source *source, problem_list *problems)
{
    VECTOR_PUSH(&sources_of(build)->list, source);
    VECTOR_EACH (unit, &source->units)
        VECTOR_PUSH(&sources_of(build)->units, *unit);
    open_modules(build, source, problems);
}

static struct search *start_search(struct wanted_file *wanted, enum search_kind kind,
                                   const char *embedded_path)
{
    struct search *search = search_new(kind, wanted->build->locate);

    search->context = wanted;
    search->embedded_path = embedded_path;
    VECTOR_PUSH(&wanted->build->companions, search);
    return search;
}

static bool has_module_id(const struct source *source, uint64_t id)
{
    struct unit_root root;

    VECTOR_EACH (unit, &source->units)
        if (succeeded(unit_read_root(*unit, &root)) && !root.dwo_name && root.has_dwo_id &&
            root.dwo_id == id)
            return true;
    return false;
}

static struct verdict verify_module(struct search *search, struct image *candidate)
{
    struct wanted_file *wanted = search->context;
    bool has_id = wanted->module_id != no_module_id;

    if (!has_id && was_built_again(wanted, candidate))
        return (struct verdict){OUTCOME_OTHER_BUILD,
                                "from another build: it is newer than the file that names it"};

    struct verdict verdict = open_candidate(
        search, candidate, has_id ? "found, and its id matches" : "found; it has no id to compare");
    if (!wanted->source || has_module_id(wanted->source, wanted->module_id))
        return verdict;
    source_close(TAKE(wanted->source));
    return (struct verdict){OUTCOME_OTHER_BUILD, "from another build: its id differs"};
}

// The program's own types are all there without it, so a missing module is only noted.
static void open_module(struct build *build, const struct unit_root *skeleton,
                        problem_list *problems)
{
    AUTO(free) char *path = path_join(skeleton->directory, skeleton->dwo_name);
    struct wanted_file wanted = {.build = build,
                                 .referrer = skeleton->unit->source->image,
                                 .usual_path = path,
                                 .module_id = skeleton->dwo_id};

    path_normalize(path);
    if (!map_add(&sources_of(build)->modules, hash_mix_string(skeleton->dwo_id, path)))
        return;

    struct search *search = start_search(&wanted, SEARCH_MODULE, skeleton->dwo_name);
    search->verify = verify_module;
    search->identity = arena_printf(&search->arena, "%016" PRIx64, skeleton->dwo_id);
    search_try(search, path);
    locate_named_file(search, build->binary, skeleton->dwo_name);
    if (wanted.source) {
        adopt(build, wanted.source, problems);
        return;
    }

    AUTO(free) char *what = xasprintf("its module %s is missing", skeleton->dwo_name);
    problems_add_note(problems, build_missing_file(build, search, what,
                                                   "build it again, give the module's directory "
                                                   "with --debug-dir, or build without -gmodules"));
}

void open_modules(struct build *build, const struct source *source, problem_list *problems)
{
    struct unit_root root;

    VECTOR_EACH (unit, &source->units)
        if ((*unit)->bytes.size <= MAX_MODULE_SKELETON_SIZE && !(*unit)->is_type_unit &&
            succeeded(unit_read_root(*unit, &root)) && root.dwo_name && names_module(root.dwo_name))
            open_module(build, &root, problems);
}

static bool defines_functions(struct image *candidate, const string_list *functions)
{
    AUTO(free) symbol_list symbols = {0};
    SCOPED(map_free) struct map defined = {0};

    candidate->format->read_symbols(candidate, &symbols);
    VECTOR_EACH (symbol, &symbols)
        if (symbol->is_defined)
            map_add(&defined, hash_string(symbol->name));
    VECTOR_EACH (name, functions)
        if (!map_has(&defined, hash_string(*name)))
            return false;
    return true;
}

// The time in the map is that of the object, so it says nothing of an archive that holds it.
static struct verdict verify_object(struct search *search, struct image *candidate)
{
    const struct wanted_file *wanted = search->context;
    uint64_t stated = wanted->member ? 0 : wanted->object->modified;
    bool has_stated_time = stated == file_modified(candidate->file->path) / NANOSECONDS_PER_SECOND;

    if (target_hash(&candidate->target) != target_hash(&wanted->referrer->target) ||
        (wanted->member && !ends_with(candidate->name, wanted->member)))
        return (struct verdict){OUTCOME_UNUSABLE, "does not hold that object for this machine"};
    if (stated && !has_stated_time)
        return (struct verdict){OUTCOME_OTHER_BUILD,
                                "from another build: its time differs from the debug map's"};
    if (was_built_again(wanted, candidate) && !stated)
        return (struct verdict){OUTCOME_OTHER_BUILD,
                                "from another build: it is newer than the program"};
    if (!defines_functions(candidate, &wanted->object->functions))
        return (struct verdict){OUTCOME_OTHER_BUILD, "from another build: its functions differ"};
    return open_candidate(search, candidate,
                          stated ? "found, and its time matches"
                                 : "found, and its functions match");
}

// Returns the search if it fails.
static const struct search *open_object(struct build *build, const struct mapped_object *object,
                                        problem_list *problems)
{
    const char *member = ends_with(object->path, ")") ? strrchr(object->path, '(') : NULL;
    AUTO(free)
    char *path =
        xstrndup(object->path, member ? (size_t)(member - object->path) : strlen(object->path));
    struct wanted_file wanted = {build, build->binary, path, object, member, 0, NULL};
    struct search *search = start_search(&wanted, SEARCH_OBJECT, object->path);

    search->verify = verify_object;
    search_try(search, path);
    locate_named_file(search, build->binary, path);
    if (wanted.source)
        adopt(build, wanted.source, problems);
    return wanted.source ? NULL : search;
}

void open_mapped_objects(struct build *build, problem_list *problems)
{
    SCOPED(debug_map_free) debug_map map = {0};
    size_t missing = 0;

    debug_map_read(build->binary, &map);
    VECTOR_EACH (object, &map) {
        const struct search *failed = open_object(build, object, problems);

        if (!failed || ++missing > MAX_NAMED_FILES)
            continue;

        const struct attempt *refusal =
            build->debug_search ? search_first_refusal(build->debug_search) : NULL;
        AUTO(free)
        char *what = refusal
                         ? xasprintf("%s: %s; and its object %s is missing", refusal->path,
                                     refusal->result, object->path)
                         : xasprintf("it has no dSYM, and its object %s is missing", object->path);
        problems_add(problems, build_missing_file(build, failed, what,
                                                  "build it again, or give the directory of its "
                                                  "objects or its dSYM with --debug-dir"));
    }
    if (missing > MAX_NAMED_FILES)
        problems_add(problems, error_new(ERROR_NOTHING, "%s: %zu more objects are missing",
                                         build->binary->name, missing - MAX_NAMED_FILES));
    build->is_broken |= missing == map.count;
}
