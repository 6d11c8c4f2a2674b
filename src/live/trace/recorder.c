#include "live/trace/recorder.h"

#include "base/hash.h"
#include "live/runtime/clock.h"
#include "live/trace/frames.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SHORT_NAP_NANOSECONDS = 100000, // after a request for room, since more will follow
};

// The offsets of a file's tables.
struct answer {
    uint64_t frames, selection;
};

// Returns its offset, or 0 if there is no room. `block` has `size` bytes.
static uint64_t write_block(struct recorder *recorder, enum block_kind kind,
                            struct block_header *block, uint64_t size)
{
    uint64_t whole = align_up(size, (uint64_t)sysconf(_SC_PAGESIZE));
    uint64_t offset = atomic_fetch_add(&recorder->header->end, whole);

    *block = (struct block_header){
        .magic = BLOCK_MAGIC, .kind = kind, .size = whole, .time = trace_time(recorder->header)};
    int error = posix_fallocate(recorder->descriptor, (off_t)offset, (off_t)whole);
    if (!error && pwrite(recorder->descriptor, block, size, (off_t)offset) == (ssize_t)size)
        return offset;
    recorder->header->room_error = error ? error : EIO;
    atomic_compare_exchange_strong(&recorder->header->end, &(uint64_t){offset + whole}, offset);
    return 0;
}

// `table` may be NULL.
static uint64_t write_table(struct recorder *recorder, enum block_kind kind,
                            struct frames_block *table)
{
    return table ? write_block(recorder, kind, &table->header, frames_block_size(table->capacity))
                 : 0;
}

static void answer(struct recorder *recorder, uint64_t offset)
{
    struct module_block module;

    if (pread(recorder->descriptor, &module, sizeof module, (off_t)offset) != sizeof module)
        return;
    module.path[sizeof module.path - 1] = '\0';
    module.build_id_size = MIN(module.build_id_size, MAX_BUILD_ID_LENGTH);

    uint64_t key = hash_mix(hash_string(module.path), module.modified);
    struct answer *known = map_get(&recorder->answers, key);
    if (!known) {
        SCOPED(module_tables_free)
        struct module_tables tables = module_tables_build(&module, &recorder->recording->options,
                                                          recorder->recording->functions);

        known = ARENA_NEW(&recorder->arena, struct answer);
        known->frames = write_table(recorder, BLOCK_FRAMES, tables.frames);
        known->selection = write_table(recorder, BLOCK_SELECTION, tables.selection);
        map_put(&recorder->answers, key, known);
    }

    // The runtime is watching `frames`, so it is stored whole.
    struct module_block *shared =
        mmap(NULL, sizeof module, PROT_WRITE, MAP_SHARED, recorder->descriptor, (off_t)offset);
    if (shared != MAP_FAILED) {
        shared->selection = known->selection;
        shared->frames = known->frames ? known->frames : NO_FRAMES;
        munmap(shared, sizeof module);
    }
}

static void write_sample(struct recorder *recorder, uint64_t time, uint64_t counter, int64_t value)
{
    uint64_t words[] = {record_head(RECORD_TIME, 0, 0), time, record_head(RECORD_SAMPLE, 0, 0),
                        counter, (uint64_t)value};

    if (recorder->next_sample + sizeof words > recorder->samples_end) {
        struct block_header block;
        uint64_t offset = write_block(recorder, BLOCK_SAMPLES, &block, sizeof block);

        recorder->next_sample = offset + sizeof block;
        recorder->samples_end = offset ? offset + block.size : 0;
    }
    if (!recorder->samples_end || pwrite(recorder->descriptor, words, sizeof words,
                                         (off_t)recorder->next_sample) != sizeof words)
        recorder->header->lost++;
    recorder->next_sample += sizeof words;
}

void recorder_sample(struct recorder *recorder)
{
    const struct trace_header *header = recorder->header;
    uint64_t time = trace_time(header);

    for (uint32_t i = 0; i < MIN(header->counter_count, MAX_COUNTERS); i++) {
        int64_t value = header->counters[i].value;

        if (value != recorder->sampled[i])
            write_sample(recorder, time, i, value);
        recorder->sampled[i] = value;
    }
}

static void make_room(struct recorder *recorder)
{
    struct trace_header *header = recorder->header;
    uint32_t ticket = header->room_requests;
    if (ticket == header->room_answers)
        return;

    uint64_t start = header->reserved_end;
    uint64_t end = atomic_exchange(&header->wanted_end, 0);
    int error =
        end > start ? posix_fallocate(recorder->descriptor, (off_t)start, (off_t)(end - start)) : 0;
    if (error)
        header->room_error = error;
    else
        header->reserved_end = MAX(start, end);
    header->room_answers = ticket;
    recorder->nap = SHORT_NAP_NANOSECONDS;
}

struct timespec recorder_serve(struct recorder *recorder)
{
    struct trace_header *header = recorder->header;

    recorder->nap = MIN(recorder->nap + SHORT_NAP_NANOSECONDS / 4, POLL_NANOSECONDS);
    make_room(recorder);
    for (size_t i = 0; i < MAX_REQUESTS; i++)
        if (header->requests[i])
            answer(recorder, atomic_exchange(&header->requests[i], 0));

    uint64_t now = clock_now();
    if (now >= recorder->sample_due) {
        recorder_sample(recorder);
        recorder->sample_due +=
            ((now - recorder->sample_due) / header->interval + 1) * header->interval;
    }
    return clock_until(MIN(recorder->sample_due, now + recorder->nap));
}
