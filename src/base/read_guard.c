#include "base/read_guard.h"

#include <stdatomic.h>

static struct stat guarded;
static bool is_set;
static atomic_bool was_read;

void read_guard_set(const struct stat *output)
{
    is_set = output;
    was_read = false;
    if (output)
        guarded = *output;
}

void read_guard_note(const struct stat *opened)
{
    if (is_set && opened->st_dev == guarded.st_dev && opened->st_ino == guarded.st_ino)
        was_read = true;
}

bool read_guard_was_read(void)
{
    return was_read;
}
