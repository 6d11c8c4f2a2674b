#include "harness.h"

#include "cli/run.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

char *fuzz_file(struct bytes bytes)
{
    static char path[32];
    static int descriptor = -1;

    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, 0) != 0 ||
        pwrite(descriptor, bytes.data, bytes.size, 0) != (ssize_t)bytes.size)
        abort();
    return path;
}

struct file *fuzz_heap_file(struct bytes bytes)
{
    struct file *file = xmalloc(sizeof *file);

    *file =
        (struct file){.path = xstrdup("input"),
                      .bytes = {memcpy(xmalloc(bytes.size), bytes.data, bytes.size), bytes.size},
                      .users = 1};
    return file;
}

void fuzz_run(char **arguments)
{
    int count = 0;

    while (arguments[count])
        count++;
    run_command_line(&(struct run){0}, count, arguments);
}

void fuzz_show(char *path, size_t choice)
{
    static char *const ways[][3] = {
        {"--long", "--reorder", "--generated"}, {"--format=json", "--expand", "--all"},
        {"--format=html", "--all", "--all"},    {"--format=asserts", "--all", "--all"},
        {"--summary", "--sort=deep", "--all"},  {"--at=9", "--all", "--all"},
        {"check", "--format=sarif", "--all"},   {"check", "--no-padding", "--format=junit"},
        {"-tBox", "-tnode_t", "--first"},       {"-tJoined", "-t*a*", "-tstd::string"},
        {"--no-index", "--all", "--all"},
    };
    char *const *way = ways[choice % ARRAY_LENGTH(ways)];

    FUZZ_RUN(way[0], way[1], way[2], path);
}
