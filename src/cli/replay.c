// `layoutdump replay TRACE`
#include "cli/run.h"

#include "render/calls.h"
#include "render/census.h"
#include "render/live/profile.h"
#include "render/objects.h"

#include <inttypes.h>
#include <sys/wait.h>

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_CHROME,
    FORMAT_FOLDED,
};

struct replay_options {
    string_list functions;
    uint64_t depth;    // or 0
    uint64_t interval; // in nanoseconds; 0 if not given
    uint64_t top;
    bool shows_objects, shows_counters, shows_profile;
    enum profile_key sort_key;
    enum format format;
};

static const struct choice formats[] = {{"text", FORMAT_TEXT},     {"json", FORMAT_JSON},
                                        {"html", FORMAT_HTML},     {"chrome", FORMAT_CHROME},
                                        {"folded", FORMAT_FOLDED}, {0}};
static const struct choice sort_keys[] = {{"total", PROFILE_BY_TOTAL},
                                          {"self", PROFILE_BY_SELF},
                                          {"calls", PROFILE_BY_CALLS},
                                          {"name", PROFILE_BY_NAME},
                                          {0}};

#define OWNER struct replay_options
// clang-format off
static const struct option_spec replay_specs[] = {
    {"function", 0, "GLOB", "only these functions, and what they call", LIST(functions)},
    {"depth", 0, "N", "only N levels of calls", NUMBER(depth, 1, UINT32_MAX)},
    {"profile", 0, NULL, "each function's calls, total time and self time", FLAG(shows_profile)},
    {"sort", 0, "KEY", "order the profile by", CHOICE(sort_key, sort_keys)},
    {"top", 0, "N", "only the first N functions, or groups of leaks", NUMBER(top, 1, UINT32_MAX)},
    {"objects", 0, NULL, "the objects constructed, destructed and leaked, and their calls",
     FLAG(shows_objects)},
    {"counters", 0, NULL, "counters and live objects over time", FLAG(shows_counters)},
    {"every", 0, "TIME", "the time between two rows of counters", DURATION(interval)},
};

static const struct option_spec format_specs[] = {
    {"format", 0, "FORMAT", "the output's format", CHOICE(format, formats)},
};

#undef OWNER
#define OWNER struct common_options
static const struct option_spec class_specs[] = {
    {"class", 0, "NAME", "the same as -t", LIST(query.types)},
};
static const struct option_table class_options = {"Selecting types", class_specs, 1, true};
// clang-format on

struct replay {
    struct run *run;
    const struct replay_options *options;
    struct trace trace;
    struct names names;
    struct object_tracker tracker;
    struct history history;
};

static void print_calls(struct replay *replay)
{
    const struct replay_options *options = replay->options;
    struct output *output = &replay->run->output;
    struct call_writer writer = {.stream = output_stream(output),
                                 .json = {.out = &output->text},
                                 .names_threads = replay->trace.threads.count > 1};
    struct call_filter filter = {&replay->run->options.query, &options->functions, options->depth};
    bool is_chrome = options->format == FORMAT_CHROME;

    if (options->format != FORMAT_TEXT) {
        json_begin_object(&writer.json, NULL);
        json_begin_list(&writer.json, is_chrome ? "traceEvents" : "threads");
    }
    uint64_t shown = replay_tree(&replay->trace, &replay->names, &filter,
                                 is_chrome                        ? write_call_chrome
                                 : options->format == FORMAT_JSON ? write_call_json
                                                                  : draw_call,
                                 &writer);
    if (is_chrome)
        write_counters_chrome(&writer, &replay->history,
                              replay->trace.processes.count ? replay->trace.processes.items[0]->pid
                                                            : 0);
    else if (options->format == FORMAT_JSON)
        finish_calls_json(&writer);
    if (options->format != FORMAT_TEXT) {
        json_end_list(&writer.json);
        json_end_object(&writer.json);
        text_add(&output->text, "\n");
    }
    if (!shown && !replay->history.series.count)
        run_check(replay->run, error_new(ERROR_NOTHING, "%s: no call matches", replay->trace.path));
}

static void print_profile(struct replay *replay)
{
    const struct replay_options *options = replay->options;
    struct call_filter filter = {&replay->run->options.query, &options->functions, options->depth};
    SCOPED(profile_free) struct profile profile = {0};
    struct stream stream = output_stream(&replay->run->output);
    struct page page = run_page(replay->run);
    struct json json = {.out = page.out};

    profile_build(&profile, &replay->trace, &replay->names, &filter,
                  options->format == FORMAT_FOLDED);
    profile_sort(&profile, options->sort_key);
    if (options->format == FORMAT_FOLDED) {
        write_folded_stacks(&stream, &profile);
    } else if (options->format == FORMAT_JSON) {
        json_begin_object(&json, NULL);
        write_profile_json(&json, &profile, options->top);
        json_unsigned(&json, "lost", replay->trace.header->lost);
        json_end_object(&json);
        text_add(page.out, "\n");
    } else if (profile.functions.count) {
        draw_profile(&page, &profile, options->top);
    }
    if (!profile.functions.count)
        run_check(replay->run, error_new(ERROR_NOTHING, "%s: no call matches", replay->trace.path));
}

static void print_objects(struct replay *replay)
{
    const struct replay_options *options = replay->options;
    struct page page = run_page(replay->run);
    struct json json = {.out = page.out};

    if (options->format == FORMAT_HTML) {
        write_trace_html(page.out, replay->trace.path, &replay->tracker, &replay->history,
                         options->top);
    } else if (options->format == FORMAT_JSON) {
        json_begin_object(&json, NULL);
        if (options->shows_objects)
            write_objects_json(&json, &replay->tracker, options->top);
        if (options->shows_counters)
            write_history(&json, &replay->history, SIZE_MAX);
        json_unsigned(&json, "lost", replay->trace.header->lost);
        json_end_object(&json);
        text_add(page.out, "\n");
    } else {
        if (options->shows_counters)
            draw_counters(&page, &replay->history);
        if (options->shows_objects)
            draw_objects(&page, &replay->tracker, options->top);
    }
}

// The runtime learns from the recorder where `this` is.
static bool lacks_answers(const struct trace *trace)
{
    VECTOR_EACH (process, &trace->processes)
        VECTOR_EACH (module, &(*process)->modules)
            if ((*module)->block.is_instrumented && !(*module)->block.frames)
                return true;
    return false;
}

static void explain_gaps(struct replay *replay)
{
    uint64_t unsettled = 0;

    if (!replay->tracker.complete_from)
        return;
    VECTOR_EACH (class, &replay->tracker.classes.all)
        unsettled += (*class)->unsettled;
    print_note("%s, so how many objects are alive is unknown; %" PRIu64
               " whose destructor is not in it %s not called leaked",
               trace_is_filtered(replay->trace.header)
                   ? "the trace was recorded with --function or --depth"
                   : "the trace lacks records",
               unsettled, unsettled == 1 ? "is" : "are");
}

static void explain_objects(struct replay *replay)
{
    const char *without_this = NULL;
    const char *without_destructor = NULL;
    bool has_class = false;

    VECTOR_EACH (each, &replay->tracker.classes.all) {
        const struct traced_class *class = *each;

        has_class |= class->is_listed;
        if (class->is_listed && class->lacks_this && !without_this)
            without_this = class->name;
        if (class->is_listed && !class->shows_destruction && !without_destructor)
            without_destructor = class->name;
    }
    if (without_this && lacks_answers(&replay->trace))
        print_note(
            "for '%s' there are only totals, and no single objects: its process started after "
            "the recorder had ended, so nothing could tell it where 'this' is",
            without_this);
    else if (without_this)
        print_note(
            "for '%s' there are only totals, and no single objects: 'this' is on the stack only in "
            "code that is not optimized or inlined; build it for x86-64 with -g -O0",
            without_this);
    if (without_destructor)
        print_note("'%s' has no destructor that is traced, so how many are alive is unknown",
                   without_destructor);
    if (!has_class)
        run_check(replay->run,
                  error_new(ERROR_NOTHING, "%s: no function of %s class was called",
                            replay->trace.path,
                            query_takes_all(&replay->run->options.query) ? "a" : "such a"));
}

static void explain_trace(struct replay *replay)
{
    const struct trace *trace = &replay->trace;
    int status = trace->header->wait_status;

    if (trace->is_truncated)
        print_note("warning: %s is truncated, at %" PRIu64 " of %" PRIu64
                   " bytes; it was read up to the cut",
                   trace->path, trace->size, (uint64_t)trace->header->end);
    if (trace->header->state != RUN_HAS_ENDED)
        print_note("warning: %s is unfinished: the run goes on, or its recorder was killed",
                   trace->path);
    else if (WIFSIGNALED(status))
        print_note("the program was ended by signal %d (%s)", WTERMSIG(status),
                   strsignal(WTERMSIG(status)));
    if (trace->header->lost) {
        SCOPED(text_free) struct text losses = {0};

        text_add_losses(&losses, trace->header);
        print_note("warning: %s", losses.data);
    }
    if (trace->is_damaged)
        run_check(replay->run,
                  error_new(ERROR_INPUT,
                            "%s: is damaged, and the parts that make no sense were skipped",
                            trace->path));
}

static struct error *report(struct replay *replay)
{
    struct run *run = replay->run;
    const struct replay_options *options = replay->options;
    struct inputs_options settings = run_inputs_options(run);
    bool wants_history = options->shows_counters || options->format == FORMAT_HTML ||
                         options->format == FORMAT_CHROME;

    PASS(names_open(&replay->names, &replay->trace, &settings, run->options.paths.items + 1,
                    run->options.paths.count - 1));
    if (!replay->trace.threads.count && !(wants_history && replay->trace.header->counter_count))
        return replay->trace.is_truncated
                   ? error_new(ERROR_NOTHING, "has no call before the cut")
                   : error_with_cure(error_new(ERROR_NOTHING, "holds no calls"),
                                     "build the program with -g -finstrument-functions");
    if (wants_history || options->shows_objects) {
        object_tracker_init(&replay->tracker, &replay->names, &run->options.query);
        replay_objects(&replay->trace, &replay->tracker, options->interval,
                       wants_history ? &replay->history : NULL);
    }
    if (options->shows_profile || options->format == FORMAT_FOLDED)
        print_profile(replay);
    else if (options->format == FORMAT_CHROME || (!wants_history && !options->shows_objects))
        print_calls(replay);
    else
        print_objects(replay);
    run_check(run, output_commit(&run->output));
    if (options->shows_objects)
        explain_objects(replay);
    if (options->shows_objects || options->format == FORMAT_HTML)
        explain_gaps(replay);
    return NULL;
}

static void run_replay(struct run *run, const void *own)
{

    const char *path = run->options.paths.items[0];
    struct replay replay = {.run = run, .options = own};
    struct error *error = trace_open(path, &replay.trace);
    bool is_open = !error;

    error = is_open ? report(&replay) : error;
    if (error)
        run_check(run, error_within(error, "%s", path));
    if (is_open) {
        run_report_problems(run, &run->problems);
        explain_trace(&replay);
    }
    history_free(&replay.history);
    object_tracker_free(&replay.tracker);
    names_free(&replay.names);
    trace_close(&replay.trace);
}

static struct error *validate(const struct common_options *common, const void *own)
{
    const struct replay_options *options = own;

    if (!common->paths.count)
        return error_new(ERROR_INPUT, "usage: layoutdump replay TRACE");
    if ((options->functions.count || options->depth) && options->format != FORMAT_CHROME &&
        (options->shows_objects || options->shows_counters || options->format == FORMAT_HTML))
        return error_new(ERROR_INPUT,
                         "--function and --depth filter calls, not objects or counters");
    if ((options->shows_profile || options->format == FORMAT_FOLDED) &&
        (options->shows_objects || options->shows_counters))
        return error_new(ERROR_INPUT,
                         "a profile is a view of its own: leave out --objects and --counters");
    if (options->shows_profile &&
        (options->format == FORMAT_HTML || options->format == FORMAT_CHROME))
        return error_new(ERROR_INPUT, "--profile is written as text, json or folded");
    return NULL;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "report on a recording",
    .usage = STRINGS("[OPTION]... TRACE [FILE]..."),
    .description =
        "Prints the call trees, profile, objects or counters that 'layoutdump trace' recorded. "
        "Each FILE may stand in for a module that has moved.",
    .examples = STRINGS("layoutdump replay run.trace --depth 3",
                        "layoutdump replay run.trace --profile --sort self --top 10",
                        "layoutdump replay run.trace --objects --class Session",
                        "layoutdump replay run.trace --format chrome -o perfetto.json"),
    .tables = TABLES(OPTION_TABLE("Views", replay_specs), &name_options, &class_options,
                     &debug_file_options, OPTION_TABLE("General", format_specs), &output_options,
                     &general_options),
    .defaults = &(const struct replay_options){.format = FORMAT_TEXT, .top = UINT32_MAX},
    .options_size = sizeof(struct replay_options),
    .validate = validate,
    .run = run_replay,
};
