#include "live/trace/launch.h"

#include "base/path.h"
#include "binary/file.h"
#include "live/runtime/format.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

#define RUNTIME_NAME "liblayoutdump-runtime.so"

// Beside the program in a build folder, and otherwise in LIBDIR, which the Makefile gives as a path
// from BINDIR.
static struct error *find_runtime(char **path)
{
    AUTO(free) char *self = realpath("/proc/self/exe", NULL);
    AUTO(free) char *folder = path_dirname(self ? self : ".");
    AUTO(free) char *beside = path_join(folder, RUNTIME_NAME);

    *path = file_exists(beside) ? TAKE(beside) : path_join(folder, RUNTIME_FOLDER "/" RUNTIME_NAME);
    if (!file_exists(*path))
        return error_with_cure(error_new(ERROR_INPUT, "the tracing runtime %s is missing", *path),
                               "run 'make', or install layoutdump again");
    if (!strpbrk(*path, " :"))
        return NULL;

    // The loader would split the path there, so it gets our descriptor's name. That stays open.
    int descriptor = open(*path, O_RDONLY | O_CLOEXEC);
    free(*path);
    *path = xasprintf("/proc/%d/fd/%d", getpid(), descriptor);
    return NULL;
}

struct error *launch_traced(const char *const *command, const char *trace_path,
                            const sigset_t *mask, pid_t *child)
{
    const char *others = getenv("LD_PRELOAD");
    AUTO(free) char *runtime = NULL;
    posix_spawnattr_t attributes;
    sigset_t ignored_by_us;

    PASS(find_runtime(&runtime));
    AUTO(free)
    char *preload =
        xasprintf("%s%s%s", others ? others : "", others && *others ? ":" : "", runtime);
    setenv("LD_PRELOAD", preload, true);
    // A program with AddressSanitizer would refuse to start behind a preloaded library.
    AUTO(free)
    char *sanitizer = xasprintf("verify_asan_link_order=0:%s",
                                getenv("ASAN_OPTIONS") ? getenv("ASAN_OPTIONS") : "");
    setenv("ASAN_OPTIONS", sanitizer, true);
    setenv(TRACE_PATH_VARIABLE, trace_path, true);

    sigemptyset(&ignored_by_us);
    sigaddset(&ignored_by_us, SIGPIPE);
    sigaddset(&ignored_by_us, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
    int cause = posix_spawnp(child, command[0], NULL, &attributes, (char *const *)command, environ);
    posix_spawnattr_destroy(&attributes);
    return cause ? error_new(ERROR_INPUT, "cannot run %s: %s", command[0], strerror(cause)) : NULL;
}
