#include "program/build.h"

#include "base/hash.h"
#include "base/text.h"
#include "locate/locate.h"
#include "program/split.h"

enum {
    // Several are held at a time for each thread.
    LARGEST_PREPARED = 32 << 20,
};

void build_unload(struct build *build)
{
    VECTOR_EACH (source, &build->sources)
        source_close(*source);
    if (build->prepared)
        source_close(TAKE(build->prepared));
    if (build->shared)
        source_close(TAKE(build->shared));
    VECTOR_EACH (search, &build->companions)
        search_free(*search);
    VECTOR_FREE(&build->sources);
    VECTOR_FREE(&build->companions);
    VECTOR_FREE(&build->units);
    build->unfinished = NULL;
}

void build_close(struct build *build)
{
    build_unload(build);
    if (build->symbols)
        symbols_free(build->symbols);
    if (build->debug_search)
        search_free(build->debug_search);
    image_close(build->binary);
}

struct image *build_debug_image(const struct build *build)
{
    return build->debug_search ? build->debug_search->found : build->binary;
}

struct symbols *build_symbols(struct build *build)
{
    if (!build->symbols)
        build->symbols = symbols_new(build->binary, build_debug_image(build));
    return build->symbols;
}

uint64_t build_memory(const struct build *build)
{
    uint64_t total = 0;

    VECTOR_EACH (source, &build->sources)
        for (enum debug_section_id id = 0; id < DEBUG_SECTION_COUNT; id++)
            total += (*source)->sections.buffers[id] ? (*source)->sections.of[id].size : 0;
    return total;
}

// The salt is the same each time the build is loaded, so fingerprints stay valid.
struct error *build_open_source(const struct build *build, const struct image *image,
                                enum debug_flavor flavor, struct source **result)
{
    uint64_t salt = hash_mix_string(hash_mix(build->id, flavor), image->name);

    return source_open(image, flavor, salt, build->threads, result);
}

struct error *build_missing_file(const struct build *build, const struct search *search,
                                 const char *what, const char *cure)
{
    const struct attempt *refusal = search_first_refusal(search);
    const char *name = build->binary->name;
    struct error *error = refusal ? error_new(ERROR_NOTHING, "%s: %s; %s: %s", name, what,
                                              refusal->path, refusal->result)
                                  : error_new(ERROR_NOTHING, "%s: %s", name, what);

    if (search->attempts.count == 0)
        return error_with_cure(error, "%s", cure);
    return error_with_cure(error, "%s; 'layoutdump locate %s' lists the places searched", cure,
                           build->binary->file->path);
}

static struct error *explain_no_dwarf(const struct build *build)
{
    const struct image *binary = build->binary;
    const struct search *search = build->debug_search;

    if (binary->pdb_path || image_find_section(binary, ".debug$T"))
        return build_missing_file(
            build, search, "its debug info is CodeView, for a PDB file, and only DWARF is read",
            "build with MinGW or clang -gdwarf, or use MSVC's /d1reportSingleClassLayout");
    if (binary->is_relocatable && !search->embedded_path)
        return error_with_cure(error_new(ERROR_NOTHING, "%s: no debug info", binary->name),
                               "build it with -g");
    if (binary->format == &mach_o_format)
        return build_missing_file(build, search, "no debug info",
                                  "build with -g and run dsymutil, or pass the objects");

    AUTO(free)
    char *what =
        search->embedded_path && !search_first_refusal(search)
            ? xasprintf("no debug info; its debug file %s is missing", search->embedded_path)
            : xstrdup("no debug info");
    return build_missing_file(build, search, what,
                              "build it with -g, or pass --debug-file or --debug-dir");
}

// ELF objects name their source file; assemblers and data converters name none, or another kind.
static bool was_compiled_from_source(struct build *build)
{
    static const char *const endings[] = {".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm"};
    AUTO(free) symbol_list symbols = {0};
    bool names_source = build->binary->format != &elf_format;
    bool defines_something = false;

    if (!build->binary->format->read_symbols)
        return true;
    build->binary->format->read_symbols(build->binary, &symbols);
    VECTOR_EACH (symbol, &symbols) {
        defines_something |= symbol->is_defined && symbol->name[0] != '$';
        for (size_t i = 0; i < ARRAY_LENGTH(endings); i++)
            names_source |= !symbol->is_defined && ends_with(symbol->name, endings[i]);
    }
    return defines_something && (names_source || build->origin == IMAGE_NAMED);
}

// An object that could hold no types is only noted, as is a program that lies in a directory.
static void report_no_dwarf(struct build *build, problem_list *problems)
{
    bool is_needed = build->binary->is_relocatable ? was_compiled_from_source(build)
                                                   : build->origin != IMAGE_IN_DIRECTORY;

    if (build->origin == IMAGE_IN_PROCESS)
        return;
    if (is_needed)
        problems_add(problems, explain_no_dwarf(build));
    else
        problems_add_note(problems, explain_no_dwarf(build));
}

static void take_units(struct build *build, problem_list *problems)
{
    struct source *source = build->unfinished;
    SCOPED(problems_free) problem_list repeats = {0};

    while (build->taken < source->units.count)
        VECTOR_PUSH(&build->units, source->units.items[build->taken++]);
    if (!source->is_whole)
        return;
    problems = build->has_reported_all ? &repeats : problems;
    build->unfinished = NULL;
    build->is_broken |= source->is_untrusted;
    if (source->failure)
        problems_add(problems, error_within(TAKE(source->failure), "%s", source->image->name));
    if (source->flavor == FLAVOR_PLAIN && !build->is_broken)
        open_split_files(build, source, problems);
    build->has_reported_all |= source->flavor == FLAVOR_PLAIN;
}

bool build_find_more_units(struct build *build, problem_list *problems)
{
    size_t count = build->units.count;

    while (build->unfinished && build->units.count == count) {
        source_find_more_units(build->unfinished);
        take_units(build, problems);
    }
    return build->units.count > count && !build->is_broken;
}

static struct error *add_source(struct build *build, enum debug_flavor flavor,
                                problem_list *problems)
{
    const struct image *debug = build_debug_image(build);
    struct source *source = flavor == FLAVOR_PLAIN ? TAKE(build->prepared) : NULL;

    if (!source)
        TRY(build_open_source(build, debug, flavor, &source), "%s", debug->name);
    source->shared = build->shared;
    VECTOR_PUSH(&build->sources, source);
    build->unfinished = source;
    build->taken = 0;
    take_units(build, problems);
    return NULL;
}

// Without the shared file even the names would be missing, so nothing is read.
static struct error *open_shared_file(struct build *build)
{
    struct search *search = locate_shared_file(build_debug_image(build), build->locate);
    if (!search)
        return NULL;

    VECTOR_PUSH(&build->companions, search);
    if (!search->found) {
        AUTO(free) char *what = xasprintf("its dwz file %s is missing", search->embedded_path);
        return build_missing_file(build, search, what,
                                  "install or restore it, or name it with --debug-file");
    }
    TRY(build_open_source(build, search->found, FLAVOR_PLAIN, &build->shared), "%s",
        search->found->name);
    source_find_all_units(build->shared);
    TRY(TAKE(build->shared->failure), "%s", search->found->name);
    return NULL;
}

static struct error *open_sources(struct build *build, problem_list *problems)
{
    const struct image *debug = build_debug_image(build);

    // A fat LTO object has the same types twice, but `ld -r` can join slim objects to plain ones.
    if (image_has_dwarf(debug, FLAVOR_EARLY_LTO))
        PASS(add_source(build, FLAVOR_EARLY_LTO, problems));
    if (!image_has_dwarf(debug, FLAVOR_PLAIN))
        return image_has_dwarf(debug, FLAVOR_SPLIT) ? add_source(build, FLAVOR_SPLIT, problems)
                                                    : NULL;
    PASS(open_shared_file(build));
    return add_source(build, FLAVOR_PLAIN, problems);
}

const struct source *build_prepare(struct build *build)
{
    const struct image *binary = build->binary;

    if (build->is_broken || !binary->is_relocatable || binary->bytes.size > LARGEST_PREPARED ||
        image_find_section(binary, ".gnu_debugaltlink") || image_find_section(binary, ".debug_sup"))
        return NULL;
    if (build->sources.count)
        return build->sources.items[0];
    if (!build->prepared && image_has_dwarf(binary, FLAVOR_PLAIN))
        error_free(build_open_source(build, binary, FLAVOR_PLAIN, &build->prepared));
    return build->prepared;
}

bool build_load(struct build *build, problem_list *problems)
{
    const struct image *binary = build->binary;

    if (build->is_broken || build->sources.count)
        return !build->is_broken;
    if (!build->debug_search && !image_has_dwarf(binary, FLAVOR_PLAIN) &&
        !image_has_dwarf(binary, FLAVOR_SPLIT) && !image_has_dwarf(binary, FLAVOR_EARLY_LTO))
        build->debug_search = locate_debug_file(binary, build->locate);
    if (build->debug_search && !build->debug_search->found) {
        report_no_dwarf(build, problems);
        build->is_broken = true;
        return false;
    }

    struct error *error = open_sources(build, problems);
    if (error)
        problems_add(problems, error);
    build->is_broken = error != NULL;
    return !build->is_broken;
}
