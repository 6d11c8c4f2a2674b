#include "live/process/memory.h"

#include "base/text.h"

#include <elf.h>
#include <sys/mman.h>

void memory_free(struct memory *memory)
{
    VECTOR_FREE(&memory->areas);
    VECTOR_FREE(&memory->mappings);
    VECTOR_FREE(&memory->regions);
    VECTOR_FREE(&memory->constants);
    VECTOR_FREE(&memory->in_use);
    VECTOR_FREE(&memory->threads);
    if (memory->core)
        file_release(memory->core);
    if (memory->copy.data)
        munmap((void *)memory->copy.data, memory->copy.size);
    arena_free(&memory->arena);
    *memory = (struct memory){0};
}

uint64_t memory_word_count(const struct memory *memory)
{
    const struct area *last = memory->areas.count ? VECTOR_LAST(&memory->areas) : NULL;

    return last ? last->first_word + (last->end - last->start) / WORD : 0;
}

// Neighbours are joined, since an array can run from .data into .bss.
void memory_add_area(struct memory *memory, struct range range, const uint8_t *bytes,
                     bool is_writable)
{
    struct area *last = memory->areas.count ? VECTOR_LAST(&memory->areas) : NULL;
    struct area area = {range.start, range.end, bytes, memory_word_count(memory)};

    VECTOR_PUSH(&memory->regions, range);
    if (!is_writable)
        VECTOR_PUSH(&memory->constants, range);
    if (last && last->end == range.start && last->bytes + (last->end - last->start) == bytes)
        last->end = range.end;
    else
        VECTOR_PUSH(&memory->areas, area);
}

void memory_add_mapping(struct memory *memory, struct range range, uint64_t offset,
                        const char *path)
{
    static const char deleted[] = " (deleted)";
    bool is_deleted = ends_with(path, deleted);
    size_t length = strlen(path) - (is_deleted ? strlen(deleted) : 0);

    VECTOR_PUSH(&memory->mappings, (struct mapping){range.start, range.end, offset,
                                                    arena_strndup(&memory->arena, path, length),
                                                    .is_deleted = is_deleted});
}

void memory_read_auxv(struct memory *memory, struct bytes vector)
{
    for (struct cursor cursor = cursor_at(vector, 0, false); cursor_left(&cursor);) {
        uint64_t key = cursor_u64(&cursor);
        uint64_t value = cursor_u64(&cursor);

        if (key == AT_ENTRY)
            memory->entry = value;
        else if (key == AT_SYSINFO_EHDR)
            memory->vdso = value;
    }
}

void memory_add_thread(struct memory *memory, uint32_t id, unsigned machine, struct bytes registers)
{
    struct thread_state thread = {.id = id};

    if (thread_state_read(&thread, machine, registers))
        VECTOR_PUSH(&memory->threads, thread);
}

static int compare_ranges(const void *a, const void *b)
{
    return COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

void ranges_sort(range_list *ranges)
{
    VECTOR_SORT(ranges, compare_ranges);
}

static int compare_address_with_range(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const uint64_t *range = element;

    return address < range[0] ? -1 : address >= range[1];
}

const void *range_array_find(const void *items, size_t count, size_t size, uint64_t address)
{
    return count ? bsearch(&address, items, count, size, compare_address_with_range) : NULL;
}

const struct area *memory_area_at(const struct memory *memory, uint64_t address)
{
    return range_array_find(memory->areas.items, memory->areas.count, sizeof(struct area), address);
}

const struct mapping *memory_mapping_at(const struct memory *memory, uint64_t address)
{
    return range_array_find(memory->mappings.items, memory->mappings.count, sizeof(struct mapping),
                            address);
}

struct bytes memory_from(const struct memory *memory, uint64_t address)
{
    const struct area *area = memory_area_at(memory, address);
    if (area)
        return (struct bytes){area->bytes + (address - area->start), area->end - address};

    const struct mapping *mapping = memory_mapping_at(memory, address);
    uint64_t offset = mapping ? mapping->offset + (address - mapping->start) : 0;
    if (!mapping || offset >= mapping->file_bytes.size)
        return (struct bytes){0};
    return bytes_slice(mapping->file_bytes, offset,
                       MIN(mapping->end - address, mapping->file_bytes.size - offset));
}

bool memory_read(const struct memory *memory, uint64_t address, unsigned size, uint64_t *value)
{
    struct bytes bytes = memory_from(memory, address);

    *value = bytes.size >= size ? load_unsigned(bytes.data, size, false) : 0;
    return bytes.size >= size;
}

uint64_t memory_word(const struct memory *memory, uint64_t address)
{
    uint64_t word;

    memory_read(memory, address, WORD, &word);
    return word;
}
