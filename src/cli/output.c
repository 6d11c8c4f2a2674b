#include "cli/output.h"

#include "base/path.h"
#include "base/read_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FLUSH_SIZE = 64 << 10,
    MAX_LINKS = 40,
};

static struct error *write_error(const struct output *output, int cause)
{
    return error_new(ERROR_INPUT, "cannot write %s: %s", output->path ? output->path : "the output",
                     strerror(cause));
}

struct error *output_clash(const char *path)
{
    return error_with_cure(error_new(ERROR_INPUT, "%s is both an input and the output", path),
                           "give -o another name");
}

// The temporary files that a fatal signal must not leave behind: the result's and a baseline's.
static const char *volatile unfinished[2];

static void remove_unfinished(int number)
{
    for (size_t i = 0; i < ARRAY_LENGTH(unfinished); i++)
        if (unfinished[i])
            unlink(unfinished[i]);
    (void)raise(number);
}

// A signal that the caller ignores, as nohup does, stays ignored.
static void remove_on_signal(const char *path)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = remove_unfinished, .sa_flags = SA_RESETHAND};
    struct sigaction old;

    unfinished[unfinished[0] != NULL] = path;
    ARRAY_EACH (number, fatal, ARRAY_LENGTH(fatal))
        if (sigaction(*number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(*number, &action, NULL);
}

static void forget_temporary(struct output *output)
{
    for (size_t i = 0; i < ARRAY_LENGTH(unfinished); i++)
        if (unfinished[i] == output->temporary)
            unfinished[i] = NULL;
    free(TAKE(output->temporary));
}

// Unlike realpath, this also follows a link whose target does not exist yet. NULL for a loop.
static char *follow_links(const char *start)
{
    AUTO(free) char *path = xstrdup(start);
    char target[PATH_MAX];

    for (unsigned links = 0; links < MAX_LINKS; links++) {
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            return TAKE(path);

        AUTO(free) char *directory = path_dirname(path);
        target[length] = '\0';
        free(path);
        path = path_join(directory, target);
    }
    errno = ELOOP;
    return NULL;
}

// The new file is made beside the old one, behind any symbolic link, and takes its permissions and,
// as far as this user may give them, its owner and group.
static int open_replacement(struct output *output, const struct stat *old)
{
    mode_t mask = umask(0);

    umask(mask);
    output->destination = follow_links(output->path);
    if (!output->destination || (old && access(output->destination, W_OK) != 0))
        return -1;
    output->temporary = xasprintf("%s.XXXXXX", output->destination);
    output->replaces_file = old && old->st_size > 0;
    remove_on_signal(output->temporary);

    int descriptor = mkostemp(output->temporary, O_CLOEXEC);
    if (descriptor < 0) {
        forget_temporary(output);
        return -1;
    }
    if (old && fchown(descriptor, old->st_uid, old->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old->st_gid);
    fchmod(descriptor, old ? old->st_mode & 0777 : 0666 & ~mask);
    return descriptor;
}

// The open descriptor that `path` is a name for, or -1. Opening such a name anew would give a
// second position in the file, and what is written at the two would overlap.
static int named_descriptor(const char *path)
{
    const char *number = after_prefix(path, "/dev/fd/");

    if (number && *number && strlen(number) < 9 && !number[strspn(number, "0123456789")])
        return (int)strtol(number, NULL, 10);
    return strings_equal(path, "/dev/stdout")   ? STDOUT_FILENO
           : strings_equal(path, "/dev/stderr") ? STDERR_FILENO
                                                : -1;
}

struct error *output_open_for_update(const char *path, struct output *output)
{
    struct stat status;

    *output = (struct output){.descriptor = STDOUT_FILENO};
    if (!path || strings_equal(path, "-"))
        return NULL;
    output->path = xstrdup(path);

    // A device, a pipe or an open descriptor is written where it is.
    bool exists = stat(path, &status) == 0;
    if (named_descriptor(path) >= 0)
        output->descriptor = fcntl(named_descriptor(path), F_DUPFD_CLOEXEC, 0);
    else if (exists && !S_ISREG(status.st_mode))
        output->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    else
        output->descriptor = open_replacement(output, exists ? &status : NULL);
    return output->descriptor < 0 ? write_error(output, errno) : NULL;
}

struct error *output_open(const char *path, struct output *output)
{
    struct stat status;

    PASS(output_open_for_update(path, output));
    output->guards_inputs = output->temporary && stat(path, &status) == 0;
    read_guard_set(output->guards_inputs ? &status : NULL);
    return NULL;
}

static void write_pending(struct output *output)
{
    for (size_t done = 0; done < output->text.length && !output->failure;) {
        ssize_t written =
            write(output->descriptor, output->text.data + done, output->text.length - done);

        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = output->descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            output->failure = errno;
    }
    text_truncate(&output->text, 0);
}

bool output_flush(struct output *output)
{
    if (output->text.length >= FLUSH_SIZE)
        write_pending(output);
    return !output->failure;
}

static bool flush_stream(void *output)
{
    return output_flush(output);
}

struct stream output_stream(struct output *output)
{
    return (struct stream){&output->text, flush_stream, output};
}

struct error *output_commit(struct output *output)
{
    if (output->guards_inputs && read_guard_was_read())
        return output_clash(output->path);
    write_pending(output);
    if (!output->failure && output->temporary) {
        if (fsync(output->descriptor) != 0 || rename(output->temporary, output->destination) != 0)
            output->failure = errno;
        else
            forget_temporary(output);
    }
    return output->failure && output->failure != EPIPE ? write_error(output, output->failure)
                                                       : NULL;
}

void output_close(struct output *output)
{
    if (output->path && output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
    forget_temporary(output);
    free(output->destination);
    free(output->path);
    text_free(&output->text);
    *output = (struct output){0};
}
