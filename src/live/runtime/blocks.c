// Room in the trace file. Keeping a descriptor would change the program's own numbering, and
// servers close all that they do not know, so the file is opened anew for each block. A server also
// drops its rights, changes its root or runs out of descriptors. Then the recorder makes the file
// longer, and the block is mapped by way of the header's mapping, which needs no descriptor.
#include "live/runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    POLL_NANOSECONDS = 200000,
};

struct runtime runtime;

// The program may change its environment, or its directory.
static char trace_path[PATH_MAX];
static ino_t trace_inode;

// These go straight to the kernel: libc's versions would let a thread be cancelled in a hook.
static void close_trace(int descriptor)
{
    if (descriptor >= 0)
        syscall(SYS_close, descriptor);
}

// A process that outlives its run must not write into the next run's file of the same name.
static int open_trace(void)
{
    int descriptor = (int)syscall(SYS_openat, AT_FDCWD, trace_path, O_RDWR | O_CLOEXEC);
    struct stat status;

    if (descriptor < 0 || fstat(descriptor, &status) != 0 || status.st_size < TRACE_HEADER_SIZE ||
        (trace_inode && status.st_ino != trace_inode)) {
        close_trace(descriptor);
        errno = descriptor < 0 ? errno : ESTALE;
        return -1;
    }
    trace_inode = status.st_ino;
    return descriptor;
}

// With an old size of 0, mremap maps the same file once more, from its start and as far as is
// asked.
static void *map_range(int descriptor, uint64_t offset, uint64_t size)
{
    char *start = descriptor >= 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
                                         (off_t)offset)
                                  : mremap(runtime.header, 0, offset + size, MREMAP_MAYMOVE);

    if (start == MAP_FAILED)
        return NULL;
    if (descriptor >= 0)
        return start;
    munmap(start, offset);
    return start + offset;
}

// The lock lasts as long as the mapping does, also in a forked child, and so tells the recorder
// whether any traced process is left.
bool runtime_open(void)
{
    const char *path = getenv(TRACE_PATH_VARIABLE);

    if (!path || strlen(path) >= sizeof trace_path)
        return false;
    memcpy(trace_path, path, strlen(path) + 1);

    int descriptor = open_trace();
    if (descriptor < 0)
        return false;
    syscall(SYS_flock, descriptor, LOCK_SH);

    struct trace_header *header = map_range(descriptor, 0, TRACE_HEADER_SIZE);
    close_trace(descriptor);
    if (!header || memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0 ||
        header->version != TRACE_VERSION)
        return false;
    runtime.process = ++header->process_count;
    runtime.is_filtered = header->max_depth || header->selects_functions;
    runtime.header = header;
    return true;
}

bool await_recorder(void)
{
    syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){0, POLL_NANOSECONDS}, NULL);
    return runtime.header->is_served &&
           (kill((pid_t)runtime.header->recorder, 0) == 0 || errno == EPERM);
}

static void raise_to(_Atomic uint64_t *word, uint64_t value)
{
    for (uint64_t old = *word; old < value && !atomic_compare_exchange_weak(word, &old, value);) {
    }
}

void note_loss(uint64_t time)
{
    runtime.header->lost++;
    raise_to(&runtime.header->last_loss, time);
}

// The space is reserved first, since a full disk or a size limit would otherwise raise a signal.
// Returns an errno, or 0.
static int reserve(int descriptor, uint64_t offset, uint64_t size)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || offset + size > limit.rlim_cur)
        return EFBIG;
    return posix_fallocate(descriptor, (off_t)offset, (off_t)size);
}

// `cause` is why this process cannot do it. A recorder that fails gives its own.
static bool have_recorder_reserve(uint64_t end, int cause)
{
    struct trace_header *header = runtime.header;

    raise_to(&header->wanted_end, end);
    for (uint32_t ticket = ++header->room_requests; (int32_t)(header->room_answers - ticket) < 0;)
        if (!await_recorder()) {
            header->room_error = cause;
            return false;
        }
    return header->reserved_end >= end;
}

struct block_header *block_new(enum block_kind kind, uint64_t size, uint64_t *offset)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);

    size = (size + page - 1) / page * page;
    *offset = atomic_fetch_add(&runtime.header->end, size);

    int descriptor = open_trace();
    int cause = descriptor < 0 ? errno : reserve(descriptor, *offset, size);
    bool is_reserved = !cause || have_recorder_reserve(*offset + size, cause);
    struct block_header *block = is_reserved ? map_range(descriptor, *offset, size) : NULL;
    if (is_reserved && !block)
        runtime.header->room_error = errno;
    close_trace(descriptor);
    if (!is_reserved)
        atomic_compare_exchange_strong(&runtime.header->end, &(uint64_t){*offset + size}, *offset);
    if (!block)
        return NULL;
#ifdef MADV_POPULATE_WRITE
    (void)madvise(block, size, MADV_POPULATE_WRITE); // one call in place of a fault for each page
#endif

    *block = (struct block_header){.kind = kind,
                                   .size = size,
                                   .time = trace_time(runtime.header),
                                   .process = runtime.process,
                                   .pid = (uint32_t)getpid(),
                                   .tid = (uint32_t)syscall(SYS_gettid),
                                   .is_forked = runtime.is_forked};
    return block;
}

const struct block_header *block_map(uint64_t offset)
{
    int descriptor = open_trace();
    struct block_header *start = map_range(descriptor, offset, sizeof *start);
    const struct block_header *block = start ? map_range(descriptor, offset, start->size) : NULL;

    if (start)
        munmap(start, sizeof *start);
    close_trace(descriptor);
    return block;
}

void block_unmap(const struct block_header *block)
{
    if (block)
        munmap((void *)block, block->size);
}
