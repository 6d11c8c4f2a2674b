// `layoutdump SELECT [VIEW] FILE...`
#include "cli/run.h"

#include "cli/advice.h"
#include "cli/variables.h"
#include "inputs/definition_order.h"
#include "inputs/select.h"
#include "render/advice.h"
#include "render/asserts.h"
#include "render/diagram.h"
#include "render/enums.h"
#include "render/html.h"
#include "render/member_paths.h"
#include "render/source.h"
#include "render/summary.h"
#include "report/write.h"

#include <inttypes.h>

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_ASSERTS,
    FORMAT_PATCH,
    FORMAT_SOURCE,
};

struct show_options {
    bool is_long, is_hex, expands, reorders, shows_summary, shows_conflicts, shows_generated;
    bool lists_variables;
    bool hides_vftables;
    number_list offsets;
    uint64_t top, cache_line; // 0 if not given
    enum sort_key sort_key;   // SORT_KEY_COUNT if not given
    enum format format;
};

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

struct show {
    struct run *run;
    const struct show_options *options;
    struct inputs *inputs;
    selection chosen;
    enum_report_list enums;
    ranking ranked; // all the types, in the order to show them
    size_t shown;
    struct page page;
    struct json json;
    struct map answered_offsets;
};

static void note_conflicts(const selection *chosen)
{
    VECTOR_EACH (selected, chosen)
        if ((*selected)->is_named && (*selected)->layout_number == 2)
            print_note("conflict: '%s' has %zu different layouts", (*selected)->name,
                       (*selected)->layout_count);
}

static void keep_conflicts(selection *chosen)
{
    size_t kept = 0;

    VECTOR_EACH (selected, chosen)
        if ((*selected)->layout_count > 1)
            chosen->items[kept++] = *selected;
    if (kept == 0)
        print_note("no name has more than one layout, among %zu type%s", chosen->count,
                   plural(chosen->count));
    chosen->count = kept;
}

// Without --summary, --sort or --top the order is the selection's, and nothing need be measured.
static void rank_types(struct show *show)
{
    const struct show_options *options = show->options;
    bool is_ranked = options->shows_summary || options->sort_key != SORT_KEY_COUNT || options->top;
    enum sort_key key = options->sort_key != SORT_KEY_COUNT ? options->sort_key : SORT_PADDING;
    struct report_options wanted = {.deep_padding = options->shows_summary || key == SORT_DEEP,
                                    .savings = options->shows_summary || key == SORT_SAVINGS,
                                    .advice = run_advice_options(show->run),
                                    .cache_line = options->cache_line};

    if (options->format == FORMAT_SOURCE && !is_ranked)
        inputs_order_definitions(show->inputs, &show->chosen);
    for (size_t i = 0; i < show->chosen.count; i++) {
        SCOPED(arena_free) struct arena arena = {0};
        const struct report *report =
            is_ranked ? inputs_report(show->inputs, show->chosen.items[i], &wanted, &arena) : NULL;

        if (report)
            ranking_add(&show->ranked, report, i);
        else if (!is_ranked)
            VECTOR_PUSH(&show->ranked, (struct ranked){.index = i});
    }
    if (is_ranked)
        ranking_sort(&show->ranked, key);
    show->shown = options->top ? MIN(options->top, show->ranked.count) : show->ranked.count;
}

static struct report_options source_report_options(const struct show *show)
{
    const struct show_options *options = show->options;

    return (struct report_options){.listing = true,
                                   .details = true,
                                   .deep_padding = true,
                                   .expanded = options->expands,
                                   .order = options->reorders,
                                   .advice = run_advice_options(show->run),
                                   .cache_line = options->cache_line};
}

static struct report_options report_options_for(const struct show *show)
{
    const struct show_options *options = show->options;
    bool is_html = options->format == FORMAT_HTML;
    bool is_document = is_html || options->format == FORMAT_JSON;

    if (options->format == FORMAT_SOURCE)
        return source_report_options(show);
    return (struct report_options){
        .types = is_document || options->is_long,
        .details = is_html || options->is_long,
        .deep_padding = is_document || options->is_long,
        .locks = options->format == FORMAT_JSON,
        .vftables = !options->hides_vftables && options->format != FORMAT_ASSERTS &&
                    (is_document || !options->offsets.count),
        .generated = options->shows_generated,
        .expanded = options->expands && !is_html,
        .parts = is_html,
        .order = is_document || options->reorders,
        .advice = run_advice_options(show->run),
        .each_arm = options->format == FORMAT_JSON,
        .offsets = options->offsets.items,
        .offset_count = options->offsets.count,
        .cache_line = options->cache_line,
    };
}

static void print_type(struct show *show, const struct report *report)
{
    struct text *out = &show->run->output.text;
    size_t start = out->length;

    ARRAY_EACH (path, report->paths, report->path_count)
        map_add(&show->answered_offsets, path->offset);
    if (show->options->format == FORMAT_ASSERTS) {
        asserts_add_type(&show->page, report);
    } else if (show->options->format == FORMAT_SOURCE) {
        draw_source(&show->page, report);
    } else if (show->options->format != FORMAT_TEXT) {
        snapshot_write_type(&show->json, report,
                            show->options->reorders || show->options->format == FORMAT_HTML
                                ? SNAPSHOT_WITH_REORDER
                                : SNAPSHOT_FULL);
    } else if (show->options->offsets.count) {
        draw_member_paths(&show->page, report);
    } else {
        draw_type(&show->page, report);
        if (show->options->reorders)
            draw_reordering(&show->page, report);
    }
    if (show->options->format == FORMAT_HTML)
        html_protect(out, start);
}

static void print_types(struct show *show)
{
    struct report_options wanted = report_options_for(show);

    for (size_t i = 0; i < show->shown && output_flush(&show->run->output); i++) {
        SCOPED(arena_free) struct arena arena = {0};
        const struct report *report = inputs_report(
            show->inputs, show->chosen.items[show->ranked.items[i].index], &wanted, &arena);

        if (report)
            print_type(show, report);
    }
}

// Describing a part can add more parts, so the count is asked for each time.
static void print_parts(struct show *show)
{
    struct output *output = &show->run->output;
    struct report_options wanted = report_options_for(show);

    json_begin_list(&show->json, "parts");
    for (size_t i = 0; i < inputs_part_count(show->inputs) && output_flush(output); i++) {
        SCOPED(arena_free) struct arena arena = {0};
        size_t start = output->text.length;
        struct report part = inputs_report_part(show->inputs, i, &wanted, &arena);

        snapshot_write_rows(&show->json, NULL, part.rows, part.row_count);
        html_protect(&output->text, start);
    }
    json_end_list(&show->json);
}

static void print_document(struct show *show)
{
    snapshot_begin(&show->json);
    print_types(show);
    json_end_list(&show->json);
    write_enums(&show->json, &show->enums);
    if (show->options->shows_summary)
        snapshot_write_totals(&show->json, &show->ranked);
    if (show->options->format == FORMAT_HTML)
        print_parts(show);
    snapshot_end(&show->json);
}

static void print_patch(struct show *show)
{
    struct report_options wanted = report_options_for(show);
    AUTO(free) selection shown = {0};

    ARRAY_EACH (entry, show->ranked.items, show->shown)
        VECTOR_PUSH(&shown, show->chosen.items[entry->index]);
    run_print_patch(show->run, show->inputs, &shown, &wanted);
}

static void print_all(struct show *show)
{
    switch (show->options->format) {
    case FORMAT_JSON:
        print_document(show);
        break;
    case FORMAT_HTML:
        html_begin(show->page.out);
        print_document(show);
        html_end(show->page.out);
        break;
    case FORMAT_PATCH:
        print_patch(show);
        break;
    case FORMAT_ASSERTS:
        asserts_begin(&show->page);
        print_types(show);
        asserts_end(&show->page);
        break;
    default:
        if (show->options->shows_summary && (show->chosen.count || !show->enums.count))
            draw_summary(&show->page, &show->ranked, show->shown);
        else
            print_types(show);
        draw_enums(&show->page, &show->enums);
    }
}

// The other views are of members, which an enum does not have.
static bool can_show_enums(const struct show_options *options)
{
    return (options->format <= FORMAT_JSON || options->format == FORMAT_SOURCE) &&
           !options->offsets.count && !options->shows_conflicts;
}

static void report_offsets_past_the_end(struct show *show)
{
    VECTOR_EACH (offset, &show->options->offsets)
        if (show->shown && map_add(&show->answered_offsets, *offset))
            run_check(
                show->run,
                error_new(ERROR_NOTHING, "offset %" PRIu64 " lies past the end of %s", *offset,
                          show->shown == 1 ? show->chosen.items[show->ranked.items[0].index]->name
                                           : "every selected type"));
}

static void show_types(struct run *run, const struct show_options *options)
{
    struct inputs_options settings = run_inputs_options(run);

    settings.read.wants_implicit_methods = options->shows_generated;
    settings.read.wants_values |= options->format == FORMAT_SOURCE; // for nameless enums
    AUTO(inputs_free)
    struct inputs *inputs =
        run_open_inputs(run, settings, run->options.paths.items, run->options.paths.count);
    struct show show = {.run = run,
                        .options = options,
                        .inputs = inputs,
                        .page = run_page(run),
                        .json = {.out = &run->output.text}};

    show.page.is_hex = options->is_hex;
    show.page.is_long = options->is_long;
    if (inputs_snapshot_paths(inputs)->count &&
        (options->offsets.count || options->expands || options->shows_generated ||
         options->format == FORMAT_SOURCE))
        run_check(run,
                  error_new(ERROR_INPUT,
                            "%s: --at, --expand, --generated and --format source need the objects, "
                            "not a snapshot",
                            inputs_snapshot_paths(inputs)->items[0]));
    else
        inputs_select_with_enums(inputs, &run->options.query, &show.chosen,
                                 can_show_enums(options) ? &show.enums : NULL);
    if ((show.chosen.count || show.enums.count) &&
        run_check_advice_options(run, inputs, &show.chosen, options->format == FORMAT_PATCH)) {
        if (options->shows_conflicts)
            keep_conflicts(&show.chosen);
        rank_types(&show);
        print_all(&show);
        if (options->format == FORMAT_JSON && run->output.replaces_file &&
            problems_have_error(&run->problems))
            print_note("%s is left as it was, since the snapshot would be partial",
                       run->output.path);
        else
            run_check(run, output_commit(&run->output));
    }
    if (!run->output.failure) {
        report_offsets_past_the_end(&show);
        note_conflicts(&show.chosen);
        inputs_explain_unknowns(inputs);
    }
    run_report_problems(run, &run->problems);
    VECTOR_FREE(&show.chosen);
    VECTOR_FREE(&show.enums);
    VECTOR_FREE(&show.ranked);
    map_free(&show.answered_offsets);
}

static void run_show(struct run *run, const void *own)
{
    const struct show_options *options = own;
    struct report_options wanted =
        report_options_for(&(struct show){.run = run, .options = options});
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
