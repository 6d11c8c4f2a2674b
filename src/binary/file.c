#include "binary/file.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/read_guard.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    // Below this, reading costs less than mapping.
    MIN_MAPPED_FILE_SIZE = 64 << 10,
    READ_STEP = 64 << 10,
    MIN_FORGOTTEN_SIZE = 1 << 20,
    MAPPING_STEP = 2 << 20,
};

static pthread_mutex_t mapped_lock = PTHREAD_MUTEX_INITIALIZER;
static struct file mapped = {.previous_mapped = &mapped, .next_mapped = &mapped}; // a ring

static void list_as_mapped(struct file *file)
{
    pthread_mutex_lock(&mapped_lock);
    file->is_mapped = true;
    file->previous_mapped = &mapped;
    file->next_mapped = mapped.next_mapped;
    mapped.next_mapped = file->next_mapped->previous_mapped = file;
    pthread_mutex_unlock(&mapped_lock);
}

static void unmap(struct file *file)
{
    pthread_mutex_lock(&mapped_lock);
    file->previous_mapped->next_mapped = file->next_mapped;
    file->next_mapped->previous_mapped = file->previous_mapped;
    pthread_mutex_unlock(&mapped_lock);
    munmap((void *)file->bytes.data, file->bytes.size);
}

// No mapping is read while the lock is held, so the thread that faulted cannot be holding it.
const char *file_mapped_at(const void *address)
{
    pthread_mutex_lock(&mapped_lock);
    const struct file *file = mapped.next_mapped;
    while (file != &mapped && (uintptr_t)address - (uintptr_t)file->bytes.data >= file->bytes.size)
        file = file->next_mapped;
    pthread_mutex_unlock(&mapped_lock);
    return file->path;
}

static void map_step(void *start, size_t index)
{
#ifdef MADV_POPULATE_READ
    (void)madvise((char *)start + index * MAPPING_STEP, MAPPING_STEP, MADV_POPULATE_READ);
#else
    (void)start, (void)index;
#endif
}

void file_map_pages(struct bytes bytes, unsigned threads)
{
    size_t lead = align_up((uintptr_t)bytes.data, MAPPING_STEP) - (uintptr_t)bytes.data;

    if (bytes.size >= 2 * (size_t)MAPPING_STEP + lead && file_mapped_at(bytes.data))
        parallel_for((bytes.size - lead) / MAPPING_STEP, threads, map_step,
                     (void *)(bytes.data + lead));
}

void file_forget_pages(struct bytes bytes)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    size_t lead = align_up((uintptr_t)bytes.data, page) - (uintptr_t)bytes.data;

    if (bytes.size >= MIN_FORGOTTEN_SIZE + lead && file_mapped_at(bytes.data))
        (void)madvise((void *)(bytes.data + lead), (bytes.size - lead) / page * page,
                      MADV_DONTNEED);
}

static struct error *system_error(void)
{
    int cause = errno;
    struct error *error = error_new(ERROR_INPUT, "%s", strerror(cause));

    if (cause == ENOENT || cause == ENOTDIR)
        return error_with_cure(error, "check the path, or build the file first");
    if (cause == EACCES)
        return error_with_cure(error, "check the file's permissions");
    return error;
}

// `expected` is 0 where the size is not known.
static struct error *read_whole(int descriptor, size_t expected, struct bytes *bytes)
{
    SCOPED(text_free) struct text content = {0};

    text_reserve(&content, expected + 1);
    while (expected == 0 || content.length != expected) {
        if (content.capacity - content.length < 2)
            text_reserve(&content, READ_STEP);

        ssize_t got =
            read(descriptor, content.data + content.length, content.capacity - content.length - 1);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return system_error();
        content.length += (size_t)MAX(got, 0);
    }
    bytes->size = content.length;
    bytes->data = (const uint8_t *)text_take(&content);
    return NULL;
}

static struct error *load(int descriptor, struct file *file)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0)
        return system_error();
    read_guard_note(&status);
    if (S_ISDIR(status.st_mode))
        return error_new(ERROR_INPUT, "is a directory");
    if ((S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) &&
        !strings_equal(file->path, "/dev/null"))
        return error_new(ERROR_INPUT, "is a device, not a file");
    if (!S_ISREG(status.st_mode) || status.st_size < MIN_MAPPED_FILE_SIZE)
        return read_whole(descriptor, S_ISREG(status.st_mode) ? (size_t)status.st_size : 0,
                          &file->bytes);

    void *mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED)
        return read_whole(descriptor, (size_t)status.st_size, &file->bytes);
    file->bytes = (struct bytes){mapping, (uint64_t)status.st_size};
    list_as_mapped(file);
    return NULL;
}

struct error *file_open(const char *path, struct file **result)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return system_error();

    AUTO(file_release) struct file *file = xmalloc(sizeof *file);
    *file = (struct file){.path = xstrdup(path), .users = 1};
    struct error *error = load(descriptor, file);
    close(descriptor);
    if (!error)
        *result = TAKE(file);
    return error;
}

struct file *file_share(struct file *file)
{
    file->users++;
    return file;
}

void file_release(struct file *file)
{
    if (--file->users > 0)
        return;
    if (file->is_mapped)
        unmap(file);
    else
        free((void *)file->bytes.data);
    free(file->path);
    free(file);
}

bool file_exists(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_empty(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_size == 0;
}

uint64_t file_modified(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
#ifdef __APPLE__
    struct timespec time = status.st_mtimespec;
#else
    struct timespec time = status.st_mtim;
#endif
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

bool files_are_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
