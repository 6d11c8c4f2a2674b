// `layoutdump trace -o TRACE -- PROGRAM ARG...`
#include "cli/run.h"

#include "live/runtime/format.h"
#include "live/trace/record.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum format {
    FORMAT_TEXT,
};

struct trace_options {
    uint64_t interval; // in nanoseconds
    string_list functions;
    uint64_t depth; // or 0
    enum format format;
};

static const struct choice formats[] = {{"text", FORMAT_TEXT}, {0}};

#define OWNER struct trace_options
// clang-format off
static const struct option_spec trace_specs[] = {
    {"function", 0, "GLOB", "record only these functions, and what they call", LIST(functions)},
    {"depth", 0, "N", "record only N levels of calls", NUMBER(depth, 1, UINT32_MAX)},
    {"every", 0, "TIME", "how often counters are sampled; the default is 10ms", DURATION(interval)},
    {"format", 0, "FORMAT", NULL, CHOICE(format, formats)},
};
// clang-format on

enum {
    USUAL_INTERVAL = 10000000,
    AFTER_SIGNALS = 128, // as a shell reports them
    MAX_CLOSED_DESCRIPTOR = 1 << 16,
};

// The copy must not keep a terminal, or a pipe whose reader waits for its end.
static int run_in_background(void (*work)(void *context), void *context, int kept_descriptor)
{
    pid_t copy = fork();
    sigset_t none;

    if (copy != 0)
        return copy;
    setsid();
    for (long descriptor = MIN(sysconf(_SC_OPEN_MAX), MAX_CLOSED_DESCRIPTOR); descriptor >= 0;
         descriptor--)
        if (descriptor != kept_descriptor)
            close((int)descriptor);
    for (int stream = 0; stream <= STDERR_FILENO; stream++) // so that no file takes their numbers
        (void)open("/dev/null", O_RDWR);
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    work(context);
    _exit(0);
}

static void run_trace(struct run *run, const void *own)
{
    const struct trace_options *options = own;

    VECTOR_PUSH(&run->options.paths, NULL);
    struct recording recording = {.path = run->options.output_path,
                                  .command = run->options.paths.items,
                                  .interval = options->interval,
                                  .functions = &options->functions,
                                  .depth = options->depth,
                                  .options = run_inputs_options(run),
                                  .run_in_background = run_in_background};
    const char *program = recording.command[0];
    struct error *error = record_trace(&recording);
    AUTO(free) char *losses = recording.losses;
    if (!run_check(run, error))
        return;

    if (!recording.was_preloaded)
        print_note("%s did not load the runtime: it must be linked dynamically, for this machine, "
                   "not be set-user-id, have the right to write the trace, and be built with "
                   "-finstrument-functions",
                   program);
    else if (recording.server)
        print_note("%s has left processes running; process %d goes on recording until they end",
                   program, recording.server);
    else if (!recording.has_calls)
        print_note("%s made no traced call; build it with -g -finstrument-functions", program);
    else if (options->functions.count && !recording.has_selected)
        print_note("%s called no function that --function names", program);
    if (losses)
        print_note("%s", losses);
    if (recording.has_too_many_counters)
        print_note("only the first %d counters were sampled", MAX_COUNTERS);
    if (WIFSIGNALED(recording.wait_status))
        print_note("%s was ended by signal %d (%s); %s has its calls until then", program,
                   WTERMSIG(recording.wait_status), strsignal(WTERMSIG(recording.wait_status)),
                   recording.path);
    run->program_code = WIFSIGNALED(recording.wait_status)
                            ? AFTER_SIGNALS + WTERMSIG(recording.wait_status)
                            : WEXITSTATUS(recording.wait_status);
}

static struct error *validate(const struct common_options *common, const void *own)
{
    (void)own;
    if (!common->output_path || !common->paths.count)
        return error_new(ERROR_INPUT, "usage: layoutdump trace -o TRACE -- PROGRAM ARG...");
    return NULL;
}

const struct command trace_command = {
    .name = "trace",
    .summary = "record the calls of a program",
    .usage = STRINGS("[OPTION]... -o TRACE -- PROGRAM ARG..."),
    .description = "Runs a program that was built with -g -finstrument-functions, records its "
                   "calls and counters in TRACE, and exits as the program does. 'layoutdump "
                   "replay' reads the recording.",
    .examples = STRINGS("layoutdump trace -o run.trace -- ./app --port 8080",
                        "layoutdump trace -o run.trace --function 'parse_*' --depth 3 -- ./app"),
    .tables = TABLES(OPTION_TABLE("Recording", trace_specs), &debug_file_options, &output_options,
                     &general_options),
    .defaults = &(const struct trace_options){.interval = USUAL_INTERVAL},
    .runs_program = true,
    .options_size = sizeof(struct trace_options),
    .validate = validate,
    .run = run_trace,
};
