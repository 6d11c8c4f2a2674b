// `layoutdump trace -o TRACE -- PROGRAM ARG...`
#include "cli/run.h"

#include "live/runtime/format.h"
#include "live/trace/record.h"

#include <inttypes.h>
#include <sys/wait.h>

enum {
    USUAL_INTERVAL = 10000000,
    AFTER_SIGNALS = 128, // as a shell reports them
};

void command_trace(struct run *run)
{
    struct options *options = &run->options;

    VECTOR_PUSH(&options->paths, NULL);
    struct recording recording = {.path = options->output_path,
                                  .command = options->paths.items,
                                  .interval =
                                      options->interval ? options->interval : USUAL_INTERVAL,
                                  .options = run_inputs_options(run)};
    const char *program = recording.command[0];
    if (!run_check(run, record_trace(&recording)))
        return;

    if (!recording.was_preloaded)
        print_note("%s did not load the runtime: it must be linked dynamically, for this machine, "
                   "and not be "
                   "set-user-id, and be built with -finstrument-functions",
                   program);
    else if (!recording.has_calls)
        print_note("%s made no traced call; build it with -g -finstrument-functions", program);
    if (recording.lost)
        print_note("%" PRIu64 " records were lost", recording.lost);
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
