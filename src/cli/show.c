// `layoutdump [OPTION]... FILE...`: the main command and its options.
#include "cli/advice.h"
#include "cli/show_types.h"
#include "cli/variables.h"

static const struct choice formats[] = {{"text", FORMAT_TEXT},
                                        {"json", FORMAT_JSON},
                                        {"html", FORMAT_HTML},
                                        {"asserts", FORMAT_ASSERTS},
                                        {"patch", FORMAT_PATCH},
                                        {"source", FORMAT_SOURCE},
                                        {0}};
static const struct choice sort_keys[] = {{"name", SORT_NAME},       {"size", SORT_SIZE},
                                          {"padding", SORT_PADDING}, {"deep", SORT_DEEP},
                                          {"savings", SORT_SAVINGS}, {0}};

#define OWNER struct show_options
// clang-format off
static const struct option_spec view_specs[] = {
    {"long", 'l', NULL, "sizes, types, unused bits, cache lines and totals", FLAG(is_long)},
    {"expand", 'E', NULL, "open members of class type", FLAG(expands)},
    {"at", 0, "OFFSET", "the member at a byte offset; repeatable",
     NUMBERS(offsets, 0, MAX_TYPE_SIZE)},
    {"summary", 0, NULL, "one line for each type, with totals", FLAG(shows_summary)},
    {"variables", 0, NULL, "global and static variables, largest first", FLAG(lists_variables)},
    {"sort", 0, "KEY", "order the types by", CHOICE(sort_key, sort_keys)},
    {"top", 0, "N", "only the first N types", NUMBER(top, 1, UINT32_MAX)},
    {"reorder", 0, NULL, "the smallest order of the members", FLAG(reorders)},
    {"conflicts", 0, NULL, "only names that have more than one layout", FLAG(shows_conflicts)},
    {"generated", 0, NULL, "what the compiler added to the class", FLAG(shows_generated)},
    {"no-vtables", 0, NULL, "leave out the vftables", FLAG(hides_vftables)},
    {"hex", 0, NULL, "offsets and sizes in hexadecimal", FLAG(is_hex)},
    {"cacheline", 0, "N", "the size of a cache line; the default is the target's",
     NUMBER(cache_line, 1, 1 << 20)},
};

static const struct option_spec format_specs[] = {
    {"format", 0, "FORMAT", "the output's format", CHOICE(format, formats)},
};
// clang-format on

static void run_show(struct run *run, const void *own)
{
    const struct show_options *options = own;
    struct report_options wanted = report_options_for(run, options);
    struct variables_view view = {run_page(run), &wanted, options->sort_key, options->top,
                                  options->format == FORMAT_JSON};

    view.page.is_hex = options->is_hex;
    view.page.is_long = options->is_long;
    if (options->lists_variables)
        show_variables(run, view);
    else
        show_types(run, options);
}

static struct error *validate(const struct common_options *common, const void *own)
{
    const struct show_options *options = own;

    if (options->offsets.count && (options->shows_summary || options->format > FORMAT_JSON))
        return error_new(ERROR_INPUT,
                         "--at goes only with --format text or json, and not with --summary");
    if (options->lists_variables &&
        (options->format > FORMAT_JSON || options->offsets.count || options->expands ||
         options->reorders || options->shows_conflicts || options->shows_generated))
        return error_new(ERROR_INPUT, "--variables goes only with --format text or json, and not "
                                      "with a view of a type's members");
    if (options->format == FORMAT_SOURCE && (options->shows_summary || options->shows_generated))
        return error_new(ERROR_INPUT, "--format source cannot go with --summary or --generated");
    if (options->shows_conflicts && common->query.stops_at_first)
        return error_new(ERROR_INPUT,
                         "--conflicts needs every definition, so it cannot go with --first");
    if (options->cache_line && !is_power_of_two(options->cache_line))
        return error_new(ERROR_INPUT, "--cacheline takes a power of two");
    return require_paths(common);
}

const struct command show_command = {
    .summary = "draw layouts",
    .usage = STRINGS("[OPTION]... FILE...", "COMMAND [OPTION]... ARGUMENT..."),
    .description =
        "Draws struct and class layouts from debug info. FILE is an object, archive, library or "
        "program built with -g, a directory of them, a source file or header, BTF, a snapshot, or "
        "@LIST for a file with one path "
        "on each line. MSVC's /d1reportSingleClassLayoutNAME and /d1reportAllClassLayout work too.",
    .examples = STRINGS("layoutdump -t MyStruct foo.o",
                        "layoutdump -t 'std::vector<int>' -t 'net::*' build/",
                        "layoutdump --summary --sort savings --top 20 app",
                        "layoutdump -t MyStruct --long --reorder foo.o"),
    .tables =
        TABLES(&name_options, &source_options, &file_options, OPTION_TABLE("Views", view_specs),
               &advice_option_table, &input_options, &debug_file_options, &reading_options,
               OPTION_TABLE("General", format_specs), &output_options, &general_options),
    .defaults = &(const struct show_options){.sort_key = SORT_KEY_COUNT},
    .options_size = sizeof(struct show_options),
    .validate = validate,
    .run = run_show,
};
