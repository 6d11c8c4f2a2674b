#include "live/runtime/runtime.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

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
        return -1;
    }
    trace_inode = status.st_ino;
    return descriptor;
}

static void *map_part(int descriptor, uint64_t offset, uint64_t size)
{
    void *part = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);

    return part == MAP_FAILED ? NULL : part;
}

bool runtime_open(void)
{
    const char *path = getenv(TRACE_PATH_VARIABLE);

    if (!path || strlen(path) >= sizeof trace_path)
        return false;
    memcpy(trace_path, path, strlen(path) + 1);

    int descriptor = open_trace();
    struct trace_header *header =
        descriptor < 0 ? NULL : map_part(descriptor, 0, TRACE_HEADER_SIZE);
    close_trace(descriptor);
    if (!header || memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0 ||
        header->version != TRACE_VERSION)
        return false;
    runtime.process = ++header->process_count;
    runtime.header = header;
    return true;
}

// The space is reserved first, since a full disk or a size limit would otherwise raise a signal.
static bool reserve(int descriptor, uint64_t offset, uint64_t size)
{
    struct rlimit limit;

    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size <= limit.rlim_cur &&
           posix_fallocate(descriptor, (off_t)offset, (off_t)size) == 0;
}

struct block_header *block_new(enum block_kind kind, uint64_t size, uint64_t *offset)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    int descriptor = open_trace();
    if (descriptor < 0)
        return NULL;

    size = (size + page - 1) / page * page;
    *offset = atomic_fetch_add(&runtime.header->end, size);
    bool is_reserved = reserve(descriptor, *offset, size);
    struct block_header *block = is_reserved ? map_part(descriptor, *offset, size) : NULL;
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
    struct block_header *start =
        descriptor < 0 ? NULL : map_part(descriptor, offset, sizeof *start);
    const struct block_header *block = start ? map_part(descriptor, offset, start->size) : NULL;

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
