#include "live/process/pause.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum {
    FIRST_POLL_NANOSECONDS = 20000,
    MAX_POLL_NANOSECONDS = 2000000,
};

// The linker puts this program's own ELF header here. The other process runs on the same machine.
extern const Elf64_Ehdr __ehdr_start; // NOLINT(bugprone-reserved-identifier)

// Copies what follows `key` on its line of /proc/ID/status; "" if there is none.
static void read_status(pid_t id, const char *key, char *value, size_t size)
{
    AUTO(free) char *path = xasprintf("/proc/%d/status", id);
    FILE *status = fopen(path, "re");
    char line[256];

    *value = '\0';
    while (status && fgets(line, sizeof line, status))
        if (starts_with(line, key))
            (void)snprintf(value, size, "%.*s", (int)size - 1, line + strlen(key) + 1);
    if (status)
        (void)fclose(status);
}

// A thread gives up its memory some time before its state says that it has exited.
static bool has_ended(pid_t id)
{
    char size[2];

    read_status(id, "VmSize:", size, sizeof size);
    return !*size;
}

static DIR *open_threads(pid_t process)
{
    AUTO(free) char *path = xasprintf("/proc/%d/task", process);

    return opendir(path);
}

// 0 at the end. `tasks` may be NULL.
static pid_t next_thread(DIR *tasks)
{
    for (const struct dirent *task; tasks && (task = readdir(tasks));)
        if (task->d_name[0] != '.')
            return (pid_t)strtol(task->d_name, NULL, 10);
    return 0;
}

pid_t find_running_thread(pid_t process)
{
    DIR *tasks = open_threads(process);
    pid_t id;

    while ((id = next_thread(tasks)) && has_ended(id)) {
    }
    if (tasks)
        closedir(tasks);
    return id;
}

struct error *explain_no_access(pid_t process, int cause)
{
    pid_t thread = find_running_thread(process);
    char tracer[16];

    read_status(thread, "TracerPid:", tracer, sizeof tracer);
    if (cause == ENOENT || cause == ESRCH || !thread)
        return error_new(ERROR_INPUT, "no such process, or it has exited");
    if (cause == EPERM && strtol(tracer, NULL, 10) != 0)
        return error_with_cure(
            error_new(ERROR_INPUT, "process %ld is already tracing it", strtol(tracer, NULL, 10)),
            "detach that debugger, or have it write a core file");
    if (cause == EPERM || cause == EACCES)
        return error_with_cure(
            error_new(ERROR_INPUT, "no permission to read it"),
            "run as root, or as its owner with kernel.yama.ptrace_scope set to 0; "
            "a container needs CAP_SYS_PTRACE");
    return error_new(ERROR_INPUT, "cannot read it: %s", strerror(cause));
}

// Returns false if the thread has ended instead. A main thread's end is not reported while others
// remain.
static bool poll_thread(struct held_thread *thread, struct memory *memory)
{
    uint64_t registers[64];
    struct iovec buffer = {registers, sizeof registers};
    int status = 0;
    pid_t changed = waitpid(thread->id, &status, __WALL | WNOHANG);

    if (changed == 0)
        return !has_ended(thread->id);
    if (changed < 0 || !WIFSTOPPED(status))
        return false;
    thread->is_stopped = true;
    if (status >> 16 != PTRACE_EVENT_STOP)
        thread->signal = WSTOPSIG(status);
    if (ptrace(PTRACE_GETREGSET, thread->id, (long)NT_PRSTATUS, &buffer) == 0)
        memory_add_thread(memory, (uint32_t)thread->id, __ehdr_start.e_machine,
                          (struct bytes){(const uint8_t *)registers, buffer.iov_len});
    return true;
}

// Returns a thread that still runs at the deadline, or 0.
static pid_t await_stops(struct pause *pause, uint64_t deadline, struct memory *memory)
{
    for (long nap = FIRST_POLL_NANOSECONDS;; nap = MIN(2 * nap, MAX_POLL_NANOSECONDS)) {
        bool is_late = clock_now() >= deadline;
        pid_t running = 0;
        size_t kept = 0;

        VECTOR_EACH (thread, &pause->threads)
            if (thread->is_stopped || poll_thread(thread, memory)) {
                running = thread->is_stopped ? running : thread->id;
                pause->threads.items[kept++] = *thread;
            }
        pause->threads.count = kept;
        if (!running || is_late)
            return running;
        nanosleep(&(struct timespec){0, nap}, NULL);
    }
}

static struct error *explain_no_stop(pid_t thread, uint64_t limit)
{
    return error_with_cure(
        error_new(ERROR_INPUT,
                  "thread %d did not stop within %g s, so the others were let go and nothing was "
                  "counted",
                  thread, (double)limit / (double)NANOSECONDS_PER_SECOND),
        "it waits in the kernel, as for a disk or in vfork; try again, or raise --pause-limit");
}

// Interrupts the threads that are not in `met`, and adds them to it.
static struct error *seize_new_threads(pid_t process, struct pause *pause, struct map *met)
{
    DIR *tasks = open_threads(process);
    int cause = tasks ? 0 : errno;

    for (pid_t id; !cause && (id = next_thread(tasks));) {
        if (!map_add(met, (uint64_t)id))
            continue;
        if (ptrace(PTRACE_SEIZE, id, 0L, 0L) == 0) {
            ptrace(PTRACE_INTERRUPT, id, 0L, 0L);
            VECTOR_PUSH(&pause->threads, (struct held_thread){.id = id});
        } else {
            cause = errno;
            cause = has_ended(id) ? 0 : cause;
        }
    }
    if (tasks)
        closedir(tasks);
    return cause ? explain_no_access(process, cause) : NULL;
}

// A thread can start another until it is stopped, so the list is read until it has nothing new.
struct error *pause_begin(pid_t process, uint64_t limit, struct pause *pause, struct memory *memory)
{
    SCOPED(map_free) struct map met = {0};
    uint64_t deadline = clock_now() + limit;

    *pause = (struct pause){0};
    for (size_t known = SIZE_MAX; known != met.count;) {
        known = met.count;
        PASS(seize_new_threads(process, pause, &met));

        pid_t running = await_stops(pause, deadline, memory);
        if (running)
            return explain_no_stop(running, limit);
    }
    return pause->threads.count ? NULL : explain_no_access(process, ESRCH);
}

// A thread that was killed meanwhile must be waited for, or its parent would not hear of it.
void pause_end(struct pause *pause)
{
    for (size_t i = pause->threads.count; i-- > 0;) {
        const struct held_thread *thread = &pause->threads.items[i];

        if (ptrace(PTRACE_DETACH, thread->id, 0L, (long)thread->signal) != 0)
            waitpid(thread->id, NULL, __WALL | WNOHANG);
    }
    VECTOR_FREE(&pause->threads);
}
