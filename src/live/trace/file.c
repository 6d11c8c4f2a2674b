#include "live/trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_WORDS = 2048,
    MAX_RECORD_LENGTH = 3,
};

static uint64_t read_bytes(const struct trace *trace, uint64_t offset, void *buffer, uint64_t size)
{
    ssize_t got = offset < trace->size ? pread(trace->descriptor, buffer,
                                               MIN(size, trace->size - offset), (off_t)offset)
                                       : 0;

    return (uint64_t)MAX(got, 0);
}

static struct traced_process *process_of(struct trace *trace, const struct block_header *block)
{
    struct traced_process *process = map_get(&trace->by_number, block->process);

    if (!process) {
        process = ARENA_NEW(&trace->arena, struct traced_process);
        *process = (struct traced_process){
            .number = block->process, .pid = block->pid, .is_forked = block->is_forked};
        map_put(&trace->by_number, block->process, process);
        VECTOR_PUSH(&trace->processes, process);
    }
    return process;
}

static struct traced_thread *thread_of(struct trace *trace, const struct block_header *block)
{
    uint64_t key = (UINT64_C(1) << 32) + block->thread;
    struct traced_thread *thread = map_get(&trace->by_number, key);

    if (!thread) {
        thread = ARENA_NEW(&trace->arena, struct traced_thread);
        *thread = (struct traced_thread){
            .process = process_of(trace, block), .number = block->thread, .tid = block->tid};
        map_put(&trace->by_number, key, thread);
        VECTOR_PUSH(&trace->threads, thread);
    }
    return thread;
}

static void add_module(struct trace *trace, uint64_t offset)
{
    struct traced_module *module = ARENA_NEW(&trace->arena, struct traced_module);
    struct module_block *block = &module->block;

    if (read_bytes(trace, offset, block, sizeof *block) != sizeof *block)
        return;
    block->name[sizeof block->name - 1] = block->path[sizeof block->path - 1] = '\0';
    block->build_id_size = MIN(block->build_id_size, MAX_BUILD_ID_LENGTH);

    struct traced_process *process = process_of(trace, &block->header);
    VECTOR_EACH (earlier, &process->modules)
        process->reuses_addresses |=
            (*earlier)->block.start < block->end && block->start < (*earlier)->block.end;
    VECTOR_PUSH(&process->modules, module);
}

// A block that was claimed by a process which was then killed has no header, and is stepped over.
static void find_blocks(struct trace *trace)
{
    struct block_header block;

    for (uint64_t offset = TRACE_HEADER_SIZE;
         read_bytes(trace, offset, &block, sizeof block) == sizeof block;) {
        if (block.magic != BLOCK_MAGIC || block.size == 0 || block.size % BLOCK_ALIGN ||
            block.size > UINT32_MAX) {
            trace->is_damaged |= block.magic != 0;
            offset += BLOCK_ALIGN;
            continue;
        }

        struct traced_thread *thread = block.kind == BLOCK_CALLS     ? thread_of(trace, &block)
                                       : block.kind == BLOCK_SAMPLES ? &trace->samples
                                                                     : NULL;
        if (thread)
            VECTOR_PUSH(&thread->blocks, (struct block_place){offset, block.size, block.time});
        else if (block.kind == BLOCK_MODULE)
            add_module(trace, offset);
        offset += block.size;
    }
}

struct error *trace_open(const char *path, struct trace *trace)
{
    struct stat status;

    *trace =
        (struct trace){.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (trace->descriptor < 0 || fstat(trace->descriptor, &status) != 0)
        return error_new(ERROR_INPUT, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_new(ERROR_INPUT, "is not a regular file");
    trace->size = (uint64_t)status.st_size;

    struct trace_header *header = trace->header = ARENA_NEW(&trace->arena, struct trace_header);
    uint64_t size = read_bytes(trace, 0, header, sizeof *header);
    if (memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0)
        return error_with_cure(error_new(ERROR_INPUT, "is not a trace"),
                               "make one with 'layoutdump trace'");
    if (size < sizeof *header)
        return error_new(ERROR_INPUT, "is truncated before its first record");
    if (header->version != TRACE_VERSION)
        return error_with_cure(error_new(ERROR_INPUT,
                                         "is a trace of version %u, and only %d is read",
                                         header->version, TRACE_VERSION),
                               "use a later layoutdump, on a machine of the same byte order");
    ARRAY_EACH (counter, header->counters, MAX_COUNTERS)
        counter->name[sizeof counter->name - 1] = '\0';
    trace->is_truncated = trace->size < header->end;
    find_blocks(trace);
    return NULL;
}

void trace_close(struct trace *trace)
{
    if (trace->path && trace->descriptor >= 0)
        close(trace->descriptor);
    VECTOR_EACH (thread, &trace->threads)
        VECTOR_FREE(&(*thread)->blocks);
    VECTOR_EACH (process, &trace->processes)
        VECTOR_FREE(&(*process)->modules);
    VECTOR_FREE(&trace->threads);
    VECTOR_FREE(&trace->processes);
    VECTOR_FREE(&trace->samples.blocks);
    map_free(&trace->by_number);
    arena_free(&trace->arena);
}

static void refill(struct record_reader *reader)
{
    size_t left = reader->word_count - reader->next_word;
    uint64_t wanted =
        MIN((BUFFER_WORDS - left) * sizeof(uint64_t), reader->block_end - reader->position);

    reader->words = reader->words ? reader->words : xcalloc(BUFFER_WORDS, sizeof(uint64_t));
    memmove(reader->words, reader->words + reader->next_word, left * sizeof(uint64_t));
    reader->next_word = 0;
    reader->word_count =
        left + read_bytes(reader->trace, reader->position, reader->words + left, wanted) /
                   sizeof(uint64_t);
    reader->position += wanted;
}

static bool start_next_block(struct record_reader *reader)
{
    if (reader->next_block == reader->thread->blocks.count)
        return false;

    const struct block_place *block = &reader->thread->blocks.items[reader->next_block++];
    reader->position = block->offset + sizeof(struct block_header);
    reader->block_end = block->offset + block->size;
    reader->time = MAX(reader->time, block->time);
    reader->next_word = reader->word_count = 0;
    return true;
}

bool record_read(struct record_reader *reader, struct trace_record *record)
{
    for (;;) {
        if (reader->word_count - reader->next_word < MAX_RECORD_LENGTH &&
            reader->position < reader->block_end)
            refill(reader);

        size_t left = reader->word_count - reader->next_word;
        const uint64_t *words = left ? reader->words + reader->next_word : NULL;
        unsigned type = left ? words[0] % 16 : 0;
        bool is_known = type == RECORD_TIME ||
                        (reader->thread->process ? type >= RECORD_ENTER && type < RECORD_TIME
                                                 : type == RECORD_SAMPLE);
        if (!is_known || left < record_words(type)) {
            reader->trace->is_damaged |= !is_known && left && words[0];
            if (start_next_block(reader))
                continue;
            record_reader_free(reader);
            return false;
        }
        reader->next_word += record_words(type);
        reader->time =
            type == RECORD_TIME ? MAX(reader->time, words[1]) : reader->time + (words[0] >> 32);
        if (type == RECORD_TIME)
            continue;
        *record = (struct trace_record){
            .time = reader->time,
            .address = words[1] & ((UINT64_C(1) << ADDRESS_BITS) - 1),
            .operand = type == RECORD_EXIT ? 0 : words[2],
            .stack = (uint32_t)words[0] >> 4,
            .reach = (uint16_t)(words[1] >> ADDRESS_BITS & ((1U << REACH_BITS) - 1)),
            .exceptions = (uint8_t)(words[1] >> (64 - EXCEPTION_BITS)),
            .type = (uint8_t)type,
        };
        return true;
    }
}

void record_reader_free(struct record_reader *reader)
{
    free(TAKE(reader->words));
    reader->next_word = reader->word_count = 0;
    reader->position = reader->block_end;
}

// The first release counted its losses, but kept no time or cause.
static bool gives_causes(const struct trace_header *header)
{
    return header->lost_in_handlers || header->room_error;
}

uint64_t trace_complete_from(const struct trace *trace)
{
    const struct trace_header *header = trace->header;

    return trace->is_truncated || trace->is_damaged || trace_is_filtered(header) ||
                   (header->lost && !gives_causes(header))
               ? UINT64_MAX
               : header->last_loss;
}

static void add_room_error(struct text *text, int error)
{
    if (error == EFBIG)
        text_add(text, "because the trace reached the limit on a file's size (ulimit -f)");
    else if (error == ENOSPC || error == EDQUOT || error == EIO)
        text_printf(text, "because the trace could not grow (%s)", strerror(error));
    else if (error == ENOMEM)
        text_add(text, "because the program could map no more memory");
    else
        text_printf(text,
                    "because the recorder was gone, and the program could not open the trace (%s)",
                    strerror(error));
}

void text_add_losses(struct text *text, const struct trace_header *header)
{
    uint64_t lost = header->lost;
    uint64_t in_handlers = MIN(header->lost_in_handlers, lost);

    text_printf(text, "%" PRIu64 " records were lost, ", lost);
    if (!gives_causes(header)) {
        text_add(text, "for a reason that this older trace does not record");
        return;
    }
    if (in_handlers)
        text_printf(text, "%sin signal handlers that interrupted the recording of another call%s",
                    in_handlers < lost ? "some " : "", in_handlers < lost ? ", and the rest " : "");
    if (in_handlers < lost)
        add_room_error(text, header->room_error);
}
