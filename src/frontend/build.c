#include "frontend/build.h"

#include "base/text.h"
#include "binary/locate/locate.h"
#include "binary/unsupported.h"
#include "frontend/frontend.h"

void build_unload(struct build *build)
{
    if (build->debug_info)
        build->frontend->close(build);
    VECTOR_EACH (search, &build->companions)
        search_free(*search);
    VECTOR_FREE(&build->companions);
    build->is_loaded = false;
}

uint64_t build_memory(const struct build *build)
{
    return build->debug_info ? build->frontend->memory(build) : 0;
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
    if (build->debug_search && (build->debug_search->found || !build->frontend))
        return build->debug_search->found;
    return build->binary;
}

struct symbols *build_symbols(struct build *build)
{
    if (!build->symbols)
        build->symbols = symbols_new(build->binary, build_debug_image(build));
    return build->symbols;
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

static struct error *explain_no_debug_info(const struct build *build)
{
    const struct image *binary = build->binary;
    const struct search *search = build->debug_search;
    struct error *unsupported = explain_unsupported_debug_info(binary);

    if (build->from != DEBUG_FORMAT_ANY) {
        const struct frontend *other =
            frontend_for(search->found ? search->found : binary, DEBUG_FORMAT_ANY);

        if (other)
            return error_with_cure(error_new(ERROR_NOTHING, "%s: no debug info for --from %s",
                                             binary->name, debug_format_names[build->from]),
                                   "it can be read with --from %s", other->name);
    }
    if (unsupported)
        return unsupported;
    if (binary->pdb_path) {
        AUTO(free) char *what = xasprintf("its PDB %s was not found", binary->pdb_path);

        return build_missing_file(build, search, what,
                                  "pass --debug-file or --debug-dir, or set _NT_SYMBOL_PATH");
    }
    if (binary->format == &coff_format && binary->target.platform == PLATFORM_MSVC)
        return error_with_cure(error_new(ERROR_NOTHING, "%s: no debug info", binary->name),
                               "compile with /Z7 or /Zi (clang: -g), and link with /DEBUG");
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
static void report_no_debug_info(struct build *build, problem_list *problems)
{
    bool is_needed = build->binary->is_relocatable ? was_compiled_from_source(build)
                                                   : build->origin != IMAGE_IN_DIRECTORY;

    if (build->origin == IMAGE_IN_PROCESS)
        return;
    if (is_needed)
        problems_add(problems, explain_no_debug_info(build));
    else
        problems_add_note(problems, explain_no_debug_info(build));
}

void build_find_debug_image(struct build *build)
{
    if (build->frontend || build->debug_search || (build->frontend = frontend_for_binary(build)))
        return;
    build->debug_search = locate_debug_file(build->binary, build->locate);
    if (build->debug_search->found)
        build->frontend = frontend_for(build->debug_search->found, build->from);
    else
        build->frontend = frontend_for(build->binary, build->from);
    for (size_t i = 0; !build->debug_search->found && !build->frontend && frontends[i]; i++)
        if (frontends[i]->probe_references && frontends[i]->probe_references(build->binary) &&
            (build->from == DEBUG_FORMAT_ANY ||
             strings_equal(frontends[i]->name, debug_format_names[build->from])))
            build->frontend = frontends[i];
}

bool build_load(struct build *build, problem_list *problems)
{
    if (build->is_broken || build->is_loaded)
        return !build->is_broken;

    build_find_debug_image(build);
    if (!build->frontend) {
        report_no_debug_info(build, problems);
        build->is_broken = true;
        return false;
    }

    struct error *error = build->frontend->open(build, problems);
    if (error)
        problems_add(problems, error);
    build->is_broken |= error != NULL;
    build->is_loaded = true;
    return !build->is_broken;
}

bool build_load_whole(struct build *build, problem_list *problems)
{
    bool is_readable = build_load(build, problems);

    if (build->debug_info)
        build->frontend->find_companions(build, problems);
    return is_readable;
}
