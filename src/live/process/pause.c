#include "live/process/pause.h"

#include "base/map.h"
#include "base/text.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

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
            (void)snprintf(value, size, "%s", line + strlen(key) + 1);
    if (status)
        (void)fclose(status);
}

static bool has_ended(pid_t id)
{
    char state[2];

    read_status(id, "State:", state, sizeof state);
    return !*state || *state == 'Z' || *state == 'X';
}

struct error *explain_no_access(pid_t process, int cause)
{
    char tracer[16];

    read_status(process, "TracerPid:", tracer, sizeof tracer);
    if (cause == ENOENT || cause == ESRCH || has_ended(process))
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

// Returns false if the thread ended instead.
static bool await_stop(struct held_thread *thread, struct memory *memory)
{
    uint64_t registers[64];
    struct iovec buffer = {registers, sizeof registers};
    int status = 0;

    while (waitpid(thread->id, &status, __WALL) < 0)
        if (errno != EINTR)
            return false;
    if (!WIFSTOPPED(status))
        return false;
    if (status >> 16 != PTRACE_EVENT_STOP)
        thread->signal = WSTOPSIG(status);
    if (ptrace(PTRACE_GETREGSET, thread->id, (long)NT_PRSTATUS, &buffer) == 0)
        memory_add_thread(memory, __ehdr_start.e_machine,
                          (struct bytes){(const uint8_t *)registers, buffer.iov_len});
    return true;
}

// Interrupts the threads that are not in `met`, and adds them to it.
static struct error *seize_new_threads(pid_t process, struct pause *pause, struct map *met)
{
    AUTO(free) char *path = xasprintf("/proc/%d/task", process);
    DIR *tasks = opendir(path);
    int cause = tasks ? 0 : errno;

    for (const struct dirent *task; !cause && tasks && (task = readdir(tasks));) {
        pid_t id = (pid_t)strtol(task->d_name, NULL, 10);

        if (id <= 0 || !map_add(met, (uint64_t)id))
            continue;
        if (ptrace(PTRACE_SEIZE, id, 0L, 0L) == 0) {
            ptrace(PTRACE_INTERRUPT, id, 0L, 0L);
            VECTOR_PUSH(&pause->threads, (struct held_thread){id, 0});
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
struct error *pause_begin(pid_t process, struct pause *pause, struct memory *memory)
{
    SCOPED(map_free) struct map met = {0};
    struct error *error = NULL;
    sigset_t stops;

    // Ctrl-Z would stop this program, and with it the other, for as long as it likes.
    *pause = (struct pause){0};
    sigemptyset(&stops);
    sigaddset(&stops, SIGTSTP);
    sigaddset(&stops, SIGTTIN);
    sigaddset(&stops, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &stops, &pause->old_mask);

    for (size_t known = SIZE_MAX; !error && known != met.count;) {
        size_t kept = pause->threads.count;

        known = met.count;
        error = seize_new_threads(process, pause, &met);
        for (size_t i = kept; i < pause->threads.count; i++)
            if (await_stop(&pause->threads.items[i], memory))
                pause->threads.items[kept++] = pause->threads.items[i];
        pause->threads.count = kept;
    }
    return error || pause->threads.count ? error : explain_no_access(process, ESRCH);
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
    pthread_sigmask(SIG_SETMASK, &pause->old_mask, NULL);
}
