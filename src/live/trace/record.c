#include "live/trace/record.h"

#include "base/path.h"
#include "live/runtime/clock.h"
#include "live/trace/file.h"
#include "live/trace/launch.h"
#include "live/trace/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

enum {
    EXEC_NANOSECONDS = 500000000,
};

// The terminal sends its signals to the program too. Those that were meant for us alone are passed
// on.
static void serve_program(struct recorder *recorder, pid_t child, const sigset_t *signals)
{
    while (waitpid(child, &recorder->recording->wait_status, WNOHANG) == 0) {
        struct timespec pause = recorder_serve(recorder);
        siginfo_t received;

        if (sigtimedwait(signals, &received, &pause) > 0 && received.si_signo != SIGCHLD &&
            received.si_code <= 0 && received.si_pid != child)
            kill(child, received.si_signo);
    }
    recorder->header->wait_status = recorder->recording->wait_status;
}

// Each traced process holds a shared lock on the file (see runtime_open).
static bool has_traced_processes(const struct recorder *recorder)
{
    if (flock(recorder->descriptor, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(recorder->descriptor, LOCK_UN);
    return false;
}

static void note_end(struct recorder *recorder)
{
    recorder_sample(recorder);
    recorder->header->duration = trace_time(recorder->header);
    recorder->header->state = RUN_HAS_ENDED;
}

// A process holds no lock while it starts another program, so the last must be gone for a while.
static void serve_daemons(void *context)
{
    struct recorder *recorder = context;
    struct trace_header *header = recorder->header;

    for (uint64_t seen = clock_now(); clock_now() - seen < EXEC_NANOSECONDS;) {
        struct timespec pause = {0, POLL_NANOSECONDS};

        if (has_traced_processes(recorder)) {
            header->state = RUN_GOES_ON;
            pause = recorder_serve(recorder);
            seen = clock_now();
        } else if (header->state == RUN_GOES_ON) {
            note_end(recorder);
        }
        nanosleep(&pause, NULL);
    }
    header->is_served = false;
}

// A daemon forks, and its first process exits at once. `trace` then exits too, as a script expects,
// and leaves a process of its own behind for the others.
static void end_or_hand_over(struct recorder *recorder)
{
    struct trace_header *header = recorder->header;
    bool goes_on = has_traced_processes(recorder);

    if (!goes_on)
        note_end(recorder);

    pid_t server =
        goes_on || header->process_count > 1
            ? recorder->recording->run_in_background(serve_daemons, recorder, recorder->descriptor)
            : -1;
    if (server > 0) {
        header->recorder = (uint32_t)server;
        recorder->recording->server = goes_on ? server : 0;
        return;
    }
    if (goes_on)
        note_end(recorder);
    header->is_served = false;
}

// A pair of readings that no interruption came between. Returns the ticks.
static uint64_t read_both_clocks(uint64_t *nanoseconds)
{
    uint64_t best = 0;

    for (uint64_t tries = 0, shortest = UINT64_MAX; tries < 5; tries++) {
        uint64_t before = clock_now();
        uint64_t ticks = read_ticks();
        uint64_t length = clock_now() - before;

        if (length < shortest) {
            shortest = length;
            best = ticks;
            *nanoseconds = before + length / 2;
        }
    }
    return best;
}

// Ticks serve only where the kernel itself trusts them to be steady, and equal on all processors.
static void start_clock(struct trace_header *header)
{
    AUTO(file_release) struct file *source = NULL;
    uint64_t earlier = 0;
    uint64_t earlier_ticks = read_both_clocks(&earlier);
    bool has_ticks = HAS_TICKS && succeeded(file_open(CLOCK_SOURCE, &source)) &&
                     bytes_start_with(source->bytes, "tsc\n", 4);

    if (has_ticks)
        nanosleep(&(struct timespec){0, POLL_NANOSECONDS}, NULL);
    header->start_ticks = read_both_clocks(&header->start);

    double length =
        (double)(header->start - earlier) / (double)(header->start_ticks - earlier_ticks + 1);
    header->tick_length = has_ticks && length < 1 ? (uint64_t)(length * 0x1p32) : 0;
}

static struct error *create_file(struct recorder *recorder, const char *path)
{
    recorder->descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    int cause = recorder->descriptor < 0
                    ? errno
                    : posix_fallocate(recorder->descriptor, 0, TRACE_HEADER_SIZE);
    void *header = cause ? NULL
                         : mmap(NULL, TRACE_HEADER_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
                                recorder->descriptor, 0);
    if (!header || header == MAP_FAILED)
        return error_new(ERROR_INPUT, "cannot write %s: %s", recorder->recording->path,
                         strerror(cause ? cause : errno));
    recorder->header = header;
    memcpy(recorder->header->magic, TRACE_MAGIC, sizeof recorder->header->magic);
    recorder->header->version = TRACE_VERSION;
    recorder->header->recorder = (uint32_t)getpid();
    recorder->header->interval = recorder->recording->interval;
    recorder->header->end = align_up(TRACE_HEADER_SIZE, (uint64_t)sysconf(_SC_PAGESIZE));
    recorder->header->max_depth = (uint32_t)recorder->recording->depth;
    recorder->header->selects_functions = recorder->recording->functions->count > 0;
    recorder->header->is_served = true;
    start_clock(recorder->header);
    recorder->sample_due = recorder->header->start + recorder->header->interval;
    return NULL;
}

static struct error *run_program(struct recorder *recorder, const char *path, const char *old_path)
{
    static const int handled[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigset_t old_mask;
    pid_t child = 0;

    PASS(create_file(recorder, path));
    (void)signal(SIGCHLD, SIG_DFL); // if it were ignored, the exit status would be thrown away
    sigemptyset(&signals);
    ARRAY_EACH (number, handled, ARRAY_LENGTH(handled))
        sigaddset(&signals, *number);
    pthread_sigmask(SIG_BLOCK, &signals, &old_mask);
    PASS(launch_traced(recorder->recording->command, path, &old_mask, &child));
    unlink(old_path);
    serve_program(recorder, child, &signals);
    end_or_hand_over(recorder);
    return NULL;
}

struct error *record_trace(struct recording *recording)
{
    struct recorder recorder = {.recording = recording, .descriptor = -1};
    AUTO(free) char *existing = realpath(recording->path, NULL);
    AUTO(free) char *path = existing ? xstrdup(existing) : path_absolute(recording->path);
    AUTO(free) char *old_path = xasprintf("%s.%d.old", path, getpid());

    if (existing && !file_exists(existing))
        return error_new(ERROR_INPUT, "cannot write %s: a trace must be a regular file",
                         recording->path);
    if (existing && (access(existing, W_OK) != 0 || rename(existing, old_path) != 0))
        return error_new(ERROR_INPUT, "cannot write %s: %s", recording->path, strerror(errno));

    struct error *error = run_program(&recorder, path, old_path);
    if (error && recorder.descriptor >= 0)
        unlink(path);
    if (error && existing)
        (void)rename(old_path, path);
    if (recorder.header) {
        struct text losses = {0};

        if (recorder.header->lost)
            text_add_losses(&losses, recorder.header);
        recording->losses = losses.data;
        recording->has_selected = recorder.header->has_selected;
        recording->was_preloaded = recorder.header->process_count > 0;
        recording->has_calls = recorder.header->has_calls;
        recording->has_too_many_counters = recorder.header->counter_count > MAX_COUNTERS;
        munmap(recorder.header, TRACE_HEADER_SIZE);
    }
    if (recorder.descriptor >= 0)
        close(recorder.descriptor);
    map_free(&recorder.answers);
    arena_free(&recorder.arena);
    return error;
}
