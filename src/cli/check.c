// `layoutdump check [SELECT] [RULES] FILE...`
#include "cli/run.h"

#include "cli/advice.h"
#include "cli/shortfall.h"
#include "gate/baseline.h"
#include "gate/baseline_file.h"
#include "render/findings.h"
#include "report/read.h"
#include "report/write.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_SARIF,
    FORMAT_GITHUB,
    FORMAT_JUNIT,
    FORMAT_MARKDOWN,
};

struct check_options {
    struct limits limits;
    const char *baseline_path;
    string_list rules_paths;
    uint64_t cache_line; // 0 if not given
    bool updates_baseline;
    enum format format;
};

static const struct choice formats[] = {{"text", FORMAT_TEXT},
                                        {"json", FORMAT_JSON},
                                        {"sarif", FORMAT_SARIF},
                                        {"github", FORMAT_GITHUB},
                                        {"junit", FORMAT_JUNIT},
                                        {"markdown", FORMAT_MARKDOWN},
                                        {0}};

static struct error *parse_min_savings(const struct option_spec *spec, const char *value,
                                       void *field)
{
    (void)spec;
    return min_savings_parse("--min-savings", value, field);
}

// A second one would displace the first in silence.
static struct error *parse_baseline(const struct option_spec *spec, const char *value, void *field)
{
    const char *earlier = *(const char **)field;

    if (earlier && !strings_equal(earlier, value))
        return error_new(ERROR_INPUT, "--baseline is given twice, as %s and as %s", earlier, value);
    return option_parse_string(spec, value, field);
}

#define OWNER struct check_options
// clang-format off
static const struct option_spec rule_specs[] = {
    {"min-savings", 0, "N[%]", "the default rule needs at least this saving",
     PARSED(limits.min_savings, parse_min_savings)},
    {"max-padding", 0, "N", "at most N bytes of padding",
     NUMBER(limits.max_padding, 0, MAX_TYPE_SIZE)},
    {"deep", 0, NULL, "count the padding inside members too", FLAG(limits.is_deep)},
    {"no-padding", 0, NULL, "no unused bit, at any depth", FLAG(limits.forbids_padding)},
    {"each-arm", 0, NULL, "count what any one arm of a union leaves unwritten",
     FLAG(limits.counts_each_arm)},
    {"max-size", 0, "N", "at most N bytes", NUMBER(limits.max_size, 0, MAX_TYPE_SIZE)},
    {"same-layout", 0, NULL, "the same sizes and offsets in every input",
     FLAG(limits.wants_same_layout)},
    {"no-false-sharing", 0, NULL, "no two atomics or locks in one cache line",
     FLAG(limits.forbids_false_sharing)},
    {"cacheline", 0, "N", "the size of a cache line; the default is the target's",
     NUMBER(cache_line, 1, MAX_SHARED_LINE)},
    {"baseline", 0, "FILE", "only what is new or worse than in FILE fails",
     PARSED(baseline_path, parse_baseline)},
    {"allow-growth", 0, NULL, "only new padding is worse, not a larger size",
     FLAG(limits.allows_growth)},
    {"update-baseline", 0, NULL, "write the selected types to the baseline",
     FLAG(updates_baseline)},
    {"config", 0, "FILE", "rules by type and path; the default is .layoutdump.ini",
     LIST(rules_paths)},
};

static const struct option_spec format_specs[] = {
    {"format", 0, "FORMAT", "the output's format", CHOICE(format, formats)},
};
// clang-format on

static bool has_padding_rule(const struct limits *limits)
{
    return limits->max_padding != UNKNOWN || limits->forbids_padding;
}

// Without anything that counts padding, --each-arm would check nothing and say nothing.
static struct error *require_padding_rule(const struct check_options *options,
                                          const struct rules *rules)
{
    bool is_used = options->baseline_path || has_padding_rule(&options->limits);

    VECTOR_EACH (rule, &rules->list)
        is_used |= has_padding_rule(&rule->limits);
    if (options->limits.counts_each_arm && !is_used)
        return error_new(ERROR_INPUT, "--each-arm needs --max-padding, --no-padding or --baseline");
    return NULL;
}

static struct error *load_all_rules(const struct check_options *options, struct rules *rules)
{
    if (!options->rules_paths.count)
        PASS(load_rules(NULL, rules));
    VECTOR_EACH (path, &options->rules_paths)
        PASS(load_rules(*path, rules));
    return require_padding_rule(options, rules);
}

// A file that is to be replaced must be a baseline too, so that a slip of the pen destroys nothing.
// A damaged one can be replaced whole, but no part of it can be kept.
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
        error->kind == ERROR_DAMAGED && !query_is_narrowed(&check->query))
        error_free(TAKE(error));
    else if (error && options->updates_baseline)
        error = error_with_cure(error, "it is left as it is; remove it first to replace it");
    return error ? error_within(error, "%s", path) : NULL;
}

static struct error *write_baseline(const char *path, const report_list *baseline)
{
    SCOPED(output_close) struct output output = {0};
    struct json json = {.out = &output.text};

    PASS(output_open_for_update(path, &output));
    snapshot_begin(&json);
    VECTOR_EACH (report, baseline) {
        snapshot_write_type(&json, *report, SNAPSHOT_STABLE);
        output_flush(&output);
    }
    baseline_end(&json, baseline);
    return output_commit(&output);
}

static bool accepts_targets(struct run *run, const struct check *check, const char *path)
{
    struct error *refusal = baseline_check_targets(check);

    return run_check(run, refusal ? error_within(refusal, "%s", path) : NULL);
}

// With an input missing, its types would drop out and count as new later, so nothing is written.
static bool update_baseline(struct run *run, struct check *check, const char *path)
{
    if (run->code == EXIT_FINE) {
        report_unmatched_filters(&check->query, &run->problems);
        run_report_problems(run, &run->problems);
    }
    if (run->code != EXIT_FINE ||
        (query_is_narrowed(&check->query) && !accepts_targets(run, check, path))) {
        print_note("%s is left as it was", path);
        return false;
    }

    size_t kept = baseline_update(check);
    size_t count = check->reports.count;
    if (!run_check(run, write_baseline(path, &check->baseline)))
        return false;
    if (kept)
        print_note("wrote %zu type%s to %s, and kept %zu other%s", count, plural(count), path, kept,
                   plural(kept));
    else
        print_note("wrote %zu type%s to %s", count, plural(count), path);
    return true;
}

// Says what is in force and what is not looked at. Test runners start in the build folder, where
// the project's rules file is not.
static void note_scope(const struct check *check)
{
    AUTO(free) char *unused = check->rules.paths.count ? NULL : find_unused_rules(check);
    AUTO(free) char *omissions = describe_omissions(&check->omissions);

    VECTOR_EACH (path, &check->rules.paths)
        print_note("rules from %s", *path);
    if (unused)
        print_note("no rules file is in force; to use %s, name it with --config", unused);
    if (omissions)
        print_note("%s", omissions);
}

static void check_inputs(struct run *run, const struct check_options *options, struct check *check)
{
    check_select(check, &run->problems);
    if (check->chosen.count)
        run_check_advice_options(run, check->inputs, &check->chosen, false);
    inputs_explain_unknowns(check->inputs);
    run_report_problems(run, &run->problems);

    bool can_judge = options->updates_baseline
                         ? update_baseline(run, check, options->baseline_path)
                         : accepts_targets(run, check, options->baseline_path);
    note_scope(check);
    if (!can_judge) {
        check->types.count = 0;
        return;
    }
    check_judge(check);
    if (options->updates_baseline)
        return;
    check_report_gaps(check, &run->problems);
    run_report_problems(run, &run->problems);
    if (check->counts[VERDICT_FAILED])
        run_raise(run, EXIT_FINDINGS);
}

static void print_findings(struct run *run, enum format format, const struct check *check)
{
    static void (*const writers[])(struct text *, const struct check *,
                                   const char *) = {[FORMAT_JSON] = write_findings_json,
                                                    [FORMAT_SARIF] = write_findings_sarif,
                                                    [FORMAT_GITHUB] = write_findings_github,
                                                    [FORMAT_JUNIT] = write_findings_junit,
                                                    [FORMAT_MARKDOWN] = write_findings_markdown};
    AUTO(free) char *totals = describe_totals(check);
    struct page page = run_page(run);
    bool has_totals_line = format == FORMAT_TEXT || format == FORMAT_GITHUB;

    if (format == FORMAT_TEXT)
        draw_findings(&page, check);
    else
        writers[format](page.out, check, run_failure(run));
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
    struct check check = {
        .inputs = inputs,
        .query = run->options.query,
        .limits = options->limits,
        .advice = run_advice_options(run),
        .cache_line = options->cache_line,
        .wants_vtables = options->updates_baseline,
    };

    repository_open(&check.repository);
    if (run_check(run, load_all_rules(options, &check.rules)) &&
        run_check(run, load_baseline(options, &check)))
        check_inputs(run, options, &check);
    print_findings(run, options->format, &check);
}

static struct error *validate(const struct common_options *common, const void *own)
{
    const struct check_options *options = own;

    if (options->updates_baseline && !options->baseline_path)
        return error_new(ERROR_INPUT, "--update-baseline needs --baseline FILE");
    if (options->limits.is_deep && options->limits.max_padding == UNKNOWN &&
        !options->limits.forbids_padding && !options->baseline_path)
        return error_new(ERROR_INPUT, "--deep needs --max-padding or --baseline");
    if (options->limits.allows_growth && !options->baseline_path)
        return error_new(ERROR_INPUT, "--allow-growth needs --baseline FILE");
    if (options->cache_line && !is_power_of_two(options->cache_line))
        return error_new(ERROR_INPUT, "--cacheline takes a power of two");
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
                        "layoutdump check --same-layout x86_64/wire.o i386/wire.o",
                        "layoutdump check --baseline layout.json --update-baseline build/",
                        "layoutdump check --baseline layout.json --format github build/"),
    .tables = TABLES(OPTION_TABLE("Rules", rule_specs), &advice_option_table, &name_options,
                     &source_options, &file_options, &input_options, &debug_file_options,
                     &reading_options, OPTION_TABLE("General", format_specs), &output_options,
                     &general_options),
    .defaults =
        &(const struct check_options){.limits = {.max_padding = UNKNOWN, .max_size = UNKNOWN}},
    .options_size = sizeof(struct check_options),
    .validate = validate,
    .run = check_and_report,
};
