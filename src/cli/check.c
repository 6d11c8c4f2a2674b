// `layoutdump check [SELECT] [RULES] FILE...`
#include "cli/run.h"

#include "render/findings.h"
#include "report/read.h"
#include "report/write.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_SARIF,
    FORMAT_GITHUB,
    FORMAT_JUNIT,
};

struct check_options {
    struct limits limits;
    const char *baseline_path, *rules_path;
    bool updates_baseline;
    enum format format;
};

static const struct choice formats[] = {{"text", FORMAT_TEXT},   {"json", FORMAT_JSON},
                                        {"sarif", FORMAT_SARIF}, {"github", FORMAT_GITHUB},
                                        {"junit", FORMAT_JUNIT}, {0}};

#define OWNER struct check_options
// clang-format off
static const struct option_spec rule_specs[] = {
    {"max-padding", 0, "N", "at most N bytes of padding",
     NUMBER(limits.max_padding, 0, MAX_TYPE_SIZE)},
    {"deep", 0, NULL, "count the padding inside members too", FLAG(limits.is_deep)},
    {"no-padding", 0, NULL, "no unused bit, at any depth", FLAG(limits.forbids_padding)},
    {"max-size", 0, "N", "at most N bytes", NUMBER(limits.max_size, 0, MAX_TYPE_SIZE)},
    {"baseline", 0, "FILE", "only what is new or worse than in FILE fails", STRING(baseline_path)},
    {"update-baseline", 0, NULL, "write the baseline", FLAG(updates_baseline)},
    {"config", 0, "FILE", "rules by type and path; the default is .layoutdump.ini",
     STRING(rules_path)},
};

static const struct option_spec format_specs[] = {
    {"format", 0, "FORMAT", "the output's format", CHOICE(format, formats)},
};
// clang-format on

static const struct check_options *options_of(const struct run *run)
{
    return run->own_options;
}

// A file that is to be replaced must be a baseline too, so that a slip of the pen destroys nothing.
static struct error *load_baseline(const struct check_options *options, struct check *check)
{
    const char *path = options->baseline_path;
    AUTO(file_release) struct file *file = NULL;

    if (!path || (options->updates_baseline && (!file_exists(path) || file_is_empty(path))))
        return NULL;

    struct error *error = file_open(path, &file);
    if (error)
        return error_with_cure(error_within(error, "%s", path), "--update-baseline writes it");
    error = snapshot_read(file->bytes, path, &check->arena, &check->baseline);
    if (error && options->updates_baseline && snapshot_recognize(file->bytes) &&
        error->kind == ERROR_DAMAGED)
        error_free(TAKE(error));
    else if (error && options->updates_baseline)
        error = error_with_cure(error, "it is left as it is; remove it first to replace it");
    return error ? error_within(error, "%s", path) : NULL;
}

static bool is_narrowed(const struct query *query)
{
    return !query_takes_all(query) || query->sources.count || query->excludes.count;
}

// System types are left out unless the command line or the rules file names them.
static void gather_reports(struct run *run, struct inputs *inputs, struct check *check,
                           report_list *reports)
{
    const struct report_options wanted = {.types = true,
                                          .deep_padding = true,
                                          .order = true,
                                          .vftables = options_of(run)->updates_baseline};
    const struct query *query = &run->options.query;
    bool only_named = query->types.count && !query->wants_all && !query->substrings.count;
    AUTO(free) selection chosen = {0};

    inputs_select(inputs, query, &chosen);
    VECTOR_EACH (selected, &chosen) {
        SCOPED(arena_free) struct arena scratch = {0};
        const struct report *heading = inputs_report_heading(inputs, *selected, &scratch);

        if (heading->is_system && !only_named && !(*selected)->is_named &&
            !check_names_type(check, heading))
            continue;

        struct report *report = inputs_report(inputs, *selected, &wanted, &check->arena);
        if (report)
            VECTOR_PUSH(reports, report);
    }
    if (chosen.count && !reports->count)
        problems_add(&run->problems,
                     error_with_cure(
                         error_new(ERROR_NOTHING,
                                   "nothing to check: every selected type is from a system header"),
                         "name one with -t, or keep your own unused types with "
                         "-fno-eliminate-unused-debug-types"));
}

static struct error *write_baseline(const char *path, report_list *reports)
{
    SCOPED(output_close) struct output output = {0};
    struct json json = {.out = &output.text};

    PASS(output_open(path, &output));
    report_list_sort(reports);
    snapshot_begin(&json);
    VECTOR_EACH (report, reports) {
        snapshot_write_type(&json, *report, SNAPSHOT_STABLE);
        output_flush(&output);
    }
    json_end_list(&json);
    snapshot_end(&json);
    return output_commit(&output);
}

// A baseline of part of a build would let the rest count as new, so it is written only from a whole
// one.
static void update_baseline(struct run *run, struct check *check, report_list *reports)
{
    const char *path = options_of(run)->baseline_path;

    if (run->code != EXIT_FINE) {
        print_note("%s is left as it was", path);
    } else if (run_check(run, write_baseline(path, reports))) {
        print_note("wrote %zu type%s to %s", reports->count, plural(reports->count), path);
        check->baseline.count = 0;
        VECTOR_EACH (report, reports)
            VECTOR_PUSH(&check->baseline, *report);
    }
}

static void judge_all(struct run *run, struct check *check, report_list *reports)
{
    struct error *refusal = check_use_baseline(check, reports);

    if (refusal) {
        run_check(run, error_within(refusal, "%s", options_of(run)->baseline_path));
        return;
    }
    VECTOR_EACH (report, reports)
        check_type(check, *report);
    if (options_of(run)->updates_baseline)
        return;
    if (reports->count && !is_narrowed(&run->options.query))
        check_finish(check, &run->problems);
    if (reports->count && check->counts[VERDICT_NOT_JUDGED] == reports->count)
        problems_add(
            &run->problems,
            error_with_cure(error_new(ERROR_NOTHING, "no type could be judged; for '%s', %s",
                                      reports->items[0]->name, check->judgements.items[0].remark),
                            "supply what is unknown, or set a rule such as --max-size"));
    if (check->counts[VERDICT_FAILED])
        run_raise(run, EXIT_FINDINGS);
}

static void check_inputs(struct run *run, struct inputs *inputs, struct check *check)
{
    AUTO(free) report_list reports = {0};

    gather_reports(run, inputs, check, &reports);
    inputs_explain_unknowns(inputs);
    run_report_problems(run, &run->problems);
    if (options_of(run)->updates_baseline)
        update_baseline(run, check, &reports);
    if (!options_of(run)->updates_baseline || run->code == EXIT_FINE)
        judge_all(run, check, &reports);
    run_report_problems(run, &run->problems);
}

static void print_findings(struct run *run, const struct check *check)
{
    const char *failure =
        run->code == EXIT_BAD_INPUT ? "an input is unreadable or damaged; see the log"
        : run->code == EXIT_NOTHING ? "something that was to be checked is missing; see the log"
                                    : NULL;
    AUTO(free) char *totals = describe_totals(check);
    enum format format = options_of(run)->format;
    struct page page = run_page(run);
    bool has_totals_line = format == FORMAT_TEXT || format == FORMAT_GITHUB;

    if (format == FORMAT_TEXT)
        draw_findings(&page, check);
    else if (format == FORMAT_JSON)
        write_findings_json(page.out, check, failure);
    else if (format == FORMAT_SARIF)
        write_findings_sarif(page.out, check, failure);
    else if (format == FORMAT_GITHUB)
        write_findings_github(page.out, check, failure);
    else
        write_findings_junit(page.out, check, failure);
    if (has_totals_line)
        text_printf(page.out, "%s\n", totals);
    run_check(run, output_commit(&run->output));
    if (!has_totals_line || run->output.path)
        print_note("%s", totals);
}

static void check_and_report(struct run *run, const void *own)
{
    const struct check_options *options = own;
    AUTO(inputs_free)
    struct inputs *inputs = run_open_inputs(run, run_inputs_options(run), run->options.paths.items,
                                            run->options.paths.count);
    SCOPED(check_free)
    struct check check = {.limits = options->limits, .store = inputs_store(inputs)};

    if (run_check(run, load_rules(options->rules_path, &check.rules)) &&
        run_check(run, load_baseline(options, &check)))
        check_inputs(run, inputs, &check);
    print_findings(run, &check);
}

static struct error *validate(const struct common_options *common, const void *own)
{
    const struct check_options *options = own;

    if (options->updates_baseline && !options->baseline_path)
        return error_new(ERROR_INPUT, "--update-baseline needs --baseline FILE");
    if (options->limits.is_deep && options->limits.max_padding == UNKNOWN &&
        !options->limits.forbids_padding && !options->baseline_path)
        return error_new(ERROR_INPUT, "--deep needs --max-padding or --baseline");
    return require_paths(common);
}

const struct command check_command = {
    .name = "check",
    .summary = "fail on unexpected padding",
    .usage = STRINGS("[OPTION]... FILE..."),
    .description = "Judges each type by the rules, and exits with 1 if any breaks one. With no "
                   "rule, a type fails where another order of its members would be smaller. Types "
                   "from system headers are left out unless they are named.",
    .examples = STRINGS("layoutdump check build/",
                        "layoutdump check --no-padding --source include/wire.h app",
                        "layoutdump check --baseline layout.json --update-baseline build/",
                        "layoutdump check --baseline layout.json --format github build/"),
    .tables = TABLES(OPTION_TABLE("Rules", rule_specs), &name_options, &source_options,
                     &file_options, &debug_file_options, &reading_options,
                     OPTION_TABLE("General", format_specs), &output_options, &general_options),
    .defaults =
        &(const struct check_options){.limits = {.max_padding = UNKNOWN, .max_size = UNKNOWN}},
    .options_size = sizeof(struct check_options),
    .validate = validate,
    .run = check_and_report,
};
