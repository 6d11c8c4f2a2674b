#include "live/process/live.h"

#include "base/parallel.h"
#include "base/text.h"
#include "live/process/pause.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGES_AT_A_TIME = 4096,
    MAX_PIECE_SIZE = 16 << 20,
    EXIT_POLLS = 20,
    EXIT_POLL_NANOSECONDS = 10000000,
};

// Sanitizers and some virtual machines reserve terabytes, and even asking about each page is slow.
static const uint64_t largest_region = UINT64_C(1) << 40;

// Bits of an entry in /proc/PID/pagemap.
static const uint64_t page_is_present = UINT64_C(3) << 62; // in memory or in swap
static const uint64_t page_is_of_file = UINT64_C(1) << 61;

// A private, readable mapping.
struct region {
    struct range range;
    bool is_of_file, is_writable, starts_file, is_vdso;
};

struct copier {
    pid_t process;
    pid_t thread; // through which its memory is read
    uint64_t pause_limit;
    unsigned workers;
    struct memory *memory;
    VECTOR(struct region) regions;
    range_list pieces;
    int page_map;
    atomic_int failure;
};

static int open_in_proc(pid_t process, const char *name)
{
    AUTO(free) char *path = xasprintf("/proc/%d/%s", process, name);

    return open(path, O_RDONLY | O_CLOEXEC);
}

// NULL if it cannot be read or is empty, as it is once the process has exited.
static struct file *read_in_proc(pid_t process, const char *name)
{
    AUTO(free) char *path = xasprintf("/proc/%d/%s", process, name);
    AUTO(file_release) struct file *file = NULL;

    error_free(file_open(path, &file));
    return file && file->bytes.size ? TAKE(file) : NULL;
}

// A process in a container has a root folder of its own, and its paths start from there.
static char *path_in_root_of(pid_t thread, const char *path)
{
    return xasprintf("/proc/%d/root%s", thread, path);
}

// Reading a device's memory can have effects. Not all of /dev is devices: /dev/shm holds plain
// files, and programs are built and run there.
static bool is_device(const struct copier *copier, const char *path)
{
    if (!starts_with(path, "/dev/"))
        return false;

    AUTO(free) char *inside = path_in_root_of(copier->thread, path);
    struct stat status;
    return stat(inside, &status) == 0 && !S_ISREG(status.st_mode);
}

// "start-end rw-p offset device inode   path"
static void add_region(struct copier *copier, char *line)
{
    struct range range = {.start = strtoull(line, &line, 16)};

    range.end = strtoull(line + 1, &line, 16);
    const char *rights = line + 1;
    uint64_t offset = strtoull(rights + strlen("rw-p"), &line, 16);
    const char *path = line + strcspn(line, "/[");
    bool is_of_file = *path == '/';
    bool is_vdso = strings_equal(path, "[vdso]");

    if (is_of_file)
        memory_add_mapping(copier->memory, range, offset, path);
    if (rights[0] != 'r' || rights[3] != 'p' || is_device(copier, path) ||
        (starts_with(path, "[v") && !is_vdso))
        return;
    if (range.end - range.start > largest_region)
        copier->memory->omitted += range.end - range.start;
    else
        VECTOR_PUSH(&copier->regions, (struct region){range, is_of_file, rights[1] == 'w',
                                                      is_of_file && offset == 0, is_vdso});
}

static struct error *read_maps(struct copier *copier)
{
    AUTO(file_release) struct file *maps = read_in_proc(copier->thread, "maps");
    AUTO(file_release) struct file *vector = read_in_proc(copier->thread, "auxv");
    char *rest = NULL;

    if (!maps || !vector)
        return explain_no_access(copier->process, EACCES);
    memory_read_auxv(copier->memory, vector->bytes);

    AUTO(free) char *text = xstrndup((const char *)maps->bytes.data, maps->bytes.size);
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        add_region(copier, line);
    return memory_mapping_at(copier->memory, copier->memory->entry)
               ? NULL
               : error_new(ERROR_INPUT, "only 64-bit little-endian processes can be counted");
}

struct error *live_list_files(pid_t process, struct memory *memory)
{
    struct copier copier = {
        .process = process, .thread = find_running_thread(process), .memory = memory};
    int descriptor = open_in_proc(copier.thread, "mem"); // it takes the same rights as pausing

    if (descriptor < 0)
        return explain_no_access(process, errno);
    close(descriptor);

    struct error *error = read_maps(&copier);
    VECTOR_FREE(&copier.regions);
    return error;
}

static void add_piece(range_list *pieces, uint64_t start, uint64_t size)
{
    if (pieces->count && VECTOR_LAST(pieces)->end == start &&
        start - VECTOR_LAST(pieces)->start < MAX_PIECE_SIZE)
        VECTOR_LAST(pieces)->end += size;
    else
        VECTOR_PUSH(pieces, (struct range){start, start + size});
}

// Lists the pages that the process has written to. Where the kernel does not say, that is all.
static void find_own_pages(const struct copier *copier, struct range range, range_list *pieces)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t entries[PAGES_AT_A_TIME];

    for (uint64_t at = range.start; at < range.end;) {
        size_t count = MIN((range.end - at) / page, (uint64_t)PAGES_AT_A_TIME);
        bool is_known = pread(copier->page_map, entries, count * WORD, (off_t)(at / page * WORD)) ==
                        (ssize_t)(count * WORD);

        for (size_t i = 0; i < count; i++, at += page)
            if (!is_known || ((entries[i] & page_is_present) && !(entries[i] & page_is_of_file)))
                add_piece(pieces, at, page);
    }
}

// Keeps what a core file would: anonymous memory, and of a file either all or nothing but the first
// page, by which it is identified.
static void choose_pieces(struct copier *copier, struct region *region)
{
    AUTO(free) range_list own = {0};
    bool is_of_file = region->is_of_file || region->is_vdso;

    find_own_pages(copier, region->range, is_of_file ? &own : &copier->pieces);
    if (!is_of_file)
        return;
    if (!region->is_writable && own.count == 0 && !region->is_vdso)
        region->range.end = region->range.start + (region->starts_file ? MIN_PAGE_SIZE : 0);
    for (uint64_t at = region->range.start; at < region->range.end; at += MIN_PAGE_SIZE)
        add_piece(&copier->pieces, at, MIN_PAGE_SIZE);
}

// A page past the end of its file cannot be read, and stays zero.
static void copy_piece(void *context, size_t index)
{
    struct copier *copier = context;
    struct range piece = copier->pieces.items[index];
    uint8_t *out = (uint8_t *)memory_from(copier->memory, piece.start).data;

    for (uint64_t done = 0, size = piece.end - piece.start; done < size && !copier->failure;) {
        struct iovec here = {out + done, size - done};
        struct iovec there = {(void *)(uintptr_t)(piece.start + done), size - done};
        ssize_t got = process_vm_readv(copier->thread, &here, 1, &there, 1, 0);

        if (got < 0 && errno != EFAULT)
            copier->failure = errno;
        done += got > 0 ? (uint64_t)got : MIN_PAGE_SIZE;
    }
}

static struct error *copy_regions(struct copier *copier)
{
    struct memory *memory = copier->memory;
    uint64_t size = 0;

    copier->page_map = open_in_proc(copier->thread, "pagemap");
    VECTOR_EACH (region, &copier->regions) {
        choose_pieces(copier, region);
        size += region->range.end - region->range.start;
    }
    if (copier->page_map >= 0)
        close(copier->page_map);

    uint8_t *copy = sparse_buffer_new(size);
    if (!copy)
        return error_new(ERROR_INPUT, "not enough memory to copy it");
    memory->copy = (struct bytes){copy, size};
    VECTOR_EACH (region, &copier->regions) {
        if (region->range.end > region->range.start)
            memory_add_area(memory, region->range, copy, region->is_writable);
        copy += region->range.end - region->range.start;
    }
    VECTOR_EACH (piece, &copier->pieces)
        if (piece->end - piece->start >= MAX_PIECE_SIZE) // only a hint
            (void)madvise((void *)memory_from(memory, piece->start).data, MAX_PIECE_SIZE,
                          MADV_HUGEPAGE);
    parallel_for(copier->pieces.count, copier->workers, copy_piece, copier);
    return copier->failure ? explain_no_access(copier->process, copier->failure) : NULL;
}

// Runs on a thread of its own (see pause_begin), and returns an error.
static void *pause_and_copy(void *context)
{
    struct copier *copier = context;
    struct pause pause;
    struct error *error = pause_begin(copier->process, copier->pause_limit, &pause, copier->memory);

    copier->thread = error ? 0 : pause.threads.items[0].id;
    error = error ? error : read_maps(copier);
    error = error ? error : copy_regions(copier);
    pause_end(&pause);
    return error;
}

struct error *live_copy(pid_t process, uint64_t pause_limit, unsigned threads,
                        struct memory *memory)
{
    struct copier copier = {
        .process = process, .pause_limit = pause_limit, .workers = threads, .memory = memory};
    sigset_t stops;
    sigset_t old_mask;
    pthread_t tracer;
    void *error = NULL;

    // Ctrl-Z would stop this program, and with it the other, for as long as it likes.
    sigemptyset(&stops);
    sigaddset(&stops, SIGTSTP);
    sigaddset(&stops, SIGTTIN);
    sigaddset(&stops, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &stops, &old_mask);
    int cause = pthread_create(&tracer, NULL, pause_and_copy, &copier);
    if (!cause)
        pthread_join(tracer, &error);
    pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
    memory->in_use = copier.pieces;
    VECTOR_FREE(&copier.regions);
    return cause ? error_new(ERROR_INPUT, "cannot start a thread: %s", strerror(cause)) : error;
}

bool live_has_ended(pid_t process)
{
    for (int polls = 0; polls < EXIT_POLLS && find_running_thread(process); polls++)
        nanosleep(&(struct timespec){0, EXIT_POLL_NANOSECONDS}, NULL);
    return !find_running_thread(process);
}

char *live_path_of(pid_t process, const struct memory *memory, const struct mapping *mapping)
{
    pid_t thread = find_running_thread(process);
    AUTO(free) char *inside = path_in_root_of(thread, mapping->path);

    // The plain path is best, since debug files are looked for beside it.
    if (!mapping->is_deleted)
        return files_are_same(inside, mapping->path) ? xstrdup(mapping->path) : TAKE(inside);
    if (strings_equal(mapping->path, memory_mapping_at(memory, memory->entry)->path))
        return xasprintf("/proc/%d/exe", thread);
    return xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, thread, mapping->start,
                     mapping->end);
}
