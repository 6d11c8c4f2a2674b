#include "cli/show_types.h"

#include "cli/advice.h"
#include "inputs/definition_order.h"
#include "inputs/draw_each.h"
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

static struct report_options source_report_options(struct run *run,
                                                   const struct show_options *options)
{
    return (struct report_options){.listing = true,
                                   .details = true,
                                   .deep_padding = true,
                                   .expanded = options->expands,
                                   .order = options->reorders,
                                   .advice = run_advice_options(run),
                                   .cache_line = options->cache_line};
}

struct report_options report_options_for(struct run *run, const struct show_options *options)
{
    bool is_html = options->format == FORMAT_HTML;
    bool is_document = is_html || options->format == FORMAT_JSON;

    if (options->format == FORMAT_SOURCE)
        return source_report_options(run, options);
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
        .advice = run_advice_options(run),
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

// Each diagram starts with the blank line that parts it from the one before.
static void draw_diagram(void *context, const struct report *report, struct text *out)
{
    const struct show *show = context;

    draw_type(&(struct page){.out = out,
                             .has_block = true,
                             .is_hex = show->page.is_hex,
                             .has_color = show->page.has_color},
              report);
}

static bool take_diagrams(void *context, const struct text *drawn)
{
    struct show *show = context;
    size_t skipped = !show->page.has_block && drawn->length;

    text_add_span(show->page.out, text_string(drawn) + skipped, drawn->length - skipped);
    show->page.has_block |= drawn->length > 0;
    return output_flush(&show->run->output);
}

static selection shown_types(const struct show *show)
{
    selection shown = {0};

    ARRAY_EACH (entry, show->ranked.items, show->shown)
        VECTOR_PUSH(&shown, show->chosen.items[entry->index]);
    return shown;
}

static void print_types(struct show *show)
{
    struct report_options wanted = report_options_for(show->run, show->options);
    AUTO(free) selection shown = shown_types(show);

    if (show->options->format == FORMAT_TEXT &&
        inputs_draw_each(show->inputs, &shown, &wanted,
                         &(struct report_drawer){show, draw_diagram, take_diagrams}))
        return;
    for (size_t i = 0; i < shown.count && output_flush(&show->run->output); i++) {
        SCOPED(arena_free) struct arena arena = {0};
        const struct report *report = inputs_report(show->inputs, shown.items[i], &wanted, &arena);

        if (report)
            print_type(show, report);
    }
}

// Describing a part can add more parts, so the count is asked for each time.
static void print_parts(struct show *show)
{
    struct output *output = &show->run->output;
    struct report_options wanted = report_options_for(show->run, show->options);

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
    struct report_options wanted = report_options_for(show->run, show->options);
    AUTO(free) selection shown = shown_types(show);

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

void show_types(struct run *run, const struct show_options *options)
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
