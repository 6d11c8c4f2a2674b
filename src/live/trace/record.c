#include "live/trace/record.h"

#include "base/hash.h"
#include "base/path.h"
#include "live/runtime/clock.h"
#include "live/trace/frames.h"
#include "live/trace/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

enum {
    POLL_NANOSECONDS = 2000000,
};

struct recorder {
    struct recording *recording;
    struct trace_header *header;
    int descriptor;
    struct map frames_by_file; // to their offset
    int64_t sampled[MAX_COUNTERS];
    uint64_t next_sample, samples_end; // in the file
};

// Returns its offset, or 0 if there is no room. `block` has `size` bytes.
static uint64_t write_block(struct recorder *recorder, enum block_kind kind,
                            struct block_header *block, uint64_t size)
{
    uint64_t whole = align_up(size, (uint64_t)sysconf(_SC_PAGESIZE));
    uint64_t offset = atomic_fetch_add(&recorder->header->end, whole);

    *block = (struct block_header){
        .magic = BLOCK_MAGIC, .kind = kind, .size = whole, .time = trace_time(recorder->header)};
    return posix_fallocate(recorder->descriptor, (off_t)offset, (off_t)whole) == 0 &&
                   pwrite(recorder->descriptor, block, size, (off_t)offset) == (ssize_t)size
               ? offset
               : 0;
}

static void answer(struct recorder *recorder, uint64_t offset)
{
    struct module_block module;

    if (pread(recorder->descriptor, &module, sizeof module, (off_t)offset) != sizeof module)
        return;
    module.path[sizeof module.path - 1] = '\0';
    module.build_id_size = MIN(module.build_id_size, MAX_BUILD_ID_LENGTH);

    uint64_t key = hash_mix(hash_string(module.path), module.modified);
    uint64_t frames = (uintptr_t)map_get(&recorder->frames_by_file, key);
    if (!frames) {
        uint64_t size = 0;
        AUTO(free)
        struct frames_block *table = frames_build(&module, &recorder->recording->options, &size);

        frames = table ? write_block(recorder, BLOCK_FRAMES, &table->header, size) : 0;
        frames = frames ? frames : NO_FRAMES;
        map_put(&recorder->frames_by_file, key, (void *)(uintptr_t)frames);
    }

    // The runtime is watching this word, so it is stored whole.
    struct module_block *shared =
        mmap(NULL, sizeof module, PROT_WRITE, MAP_SHARED, recorder->descriptor, (off_t)offset);
    if (shared != MAP_FAILED) {
        shared->frames = frames;
        munmap(shared, sizeof module);
    }
}

static void write_sample(struct recorder *recorder, uint64_t time, uint64_t counter, int64_t value)
{
    uint64_t words[] = {record_head(RECORD_TIME, 0, 0), time, record_head(RECORD_SAMPLE, 0, 0),
                        counter, (uint64_t)value};

    if (recorder->next_sample + sizeof words > recorder->samples_end) {
        struct block_header block;
        uint64_t offset = write_block(recorder, BLOCK_SAMPLES, &block, sizeof block);

        recorder->next_sample = offset + sizeof block;
        recorder->samples_end = offset ? offset + block.size : 0;
    }
    if (!recorder->samples_end || pwrite(recorder->descriptor, words, sizeof words,
                                         (off_t)recorder->next_sample) != sizeof words)
        recorder->header->lost++;
    recorder->next_sample += sizeof words;
}

static void sample_counters(struct recorder *recorder)
{
    const struct trace_header *header = recorder->header;
    uint64_t time = trace_time(header);

    for (uint32_t i = 0; i < MIN(header->counter_count, MAX_COUNTERS); i++) {
        int64_t value = header->counters[i].value;

        if (value != recorder->sampled[i])
            write_sample(recorder, time, i, value);
        recorder->sampled[i] = value;
    }
}

// The terminal sends its signals to the program too. Those that were meant for us alone are passed
// on.
static void serve(struct recorder *recorder, pid_t child, const sigset_t *signals)
{
    struct trace_header *header = recorder->header;
    uint64_t due = header->start + header->interval;

    while (waitpid(child, &recorder->recording->wait_status, WNOHANG) == 0) {
        struct timespec pause = clock_until(MIN(due, clock_now() + POLL_NANOSECONDS));
        siginfo_t received;

        if (sigtimedwait(signals, &received, &pause) > 0 && received.si_signo != SIGCHLD &&
            received.si_code <= 0 && received.si_pid != child)
            kill(child, received.si_signo);
        for (size_t i = 0; i < MAX_REQUESTS; i++)
            if (header->requests[i])
                answer(recorder, atomic_exchange(&header->requests[i], 0));
        if (clock_now() >= due) {
            sample_counters(recorder);
            due += (clock_now() - due) / header->interval * header->interval + header->interval;
        }
    }
    sample_counters(recorder);
    header->duration = trace_time(header);
    header->wait_status = recorder->recording->wait_status;
    header->state = RUN_HAS_ENDED;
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
    start_clock(recorder->header);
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
    serve(recorder, child, &signals);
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
        recording->lost = recorder.header->lost;
        recording->was_preloaded = recorder.header->process_count > 0;
        recording->has_calls = recorder.header->has_calls;
        recording->has_too_many_counters = recorder.header->counter_count > MAX_COUNTERS;
        munmap(recorder.header, TRACE_HEADER_SIZE);
    }
    if (recorder.descriptor >= 0)
        close(recorder.descriptor);
    map_free(&recorder.frames_by_file);
    return error;
}
