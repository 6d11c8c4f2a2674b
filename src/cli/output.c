#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FLUSH_SIZE = 64 << 10,
};

static struct error *write_error(const struct output *output, int cause)
{
    return error_new(ERROR_INPUT, "cannot write %s: %s", output->path ? output->path : "the output",
                     strerror(cause));
}

// The new file is made beside the old one, behind any symbolic link, and takes its permissions.
static int open_replacement(struct output *output, const struct stat *old)
{
    mode_t mask = umask(0);

    umask(mask);
    output->destination = old ? realpath(output->path, NULL) : xstrdup(output->path);
    if (!output->destination || (old && access(output->destination, W_OK) != 0))
        return -1;
    output->temporary = xasprintf("%s.XXXXXX", output->destination);

    int descriptor = mkostemp(output->temporary, O_CLOEXEC);
    if (descriptor < 0)
        free(TAKE(output->temporary));
    else
        fchmod(descriptor, old ? old->st_mode & 0777 : 0666 & ~mask);
    return descriptor;
}

struct error *output_open(const char *path, struct output *output)
{
    struct stat status;

    *output = (struct output){.descriptor = STDOUT_FILENO};
    if (!path || strings_equal(path, "-"))
        return NULL;
    output->path = xstrdup(path);

    // A device, a pipe or a name for an open descriptor is written where it is.
    bool exists = stat(path, &status) == 0;
    if (exists && (!S_ISREG(status.st_mode) || starts_with(path, "/dev/std") ||
                   starts_with(path, "/dev/fd/")))
        output->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    else
        output->descriptor = open_replacement(output, exists ? &status : NULL);
    return output->descriptor < 0 ? write_error(output, errno) : NULL;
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
    write_pending(output);
    if (!output->failure && output->temporary) {
        if (fsync(output->descriptor) != 0 || rename(output->temporary, output->destination) != 0)
            output->failure = errno;
        else
            free(TAKE(output->temporary));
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
    free(output->temporary);
    free(output->destination);
    free(output->path);
    text_free(&output->text);
    *output = (struct output){0};
}
