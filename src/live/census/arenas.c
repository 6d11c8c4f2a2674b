#include "live/census/arenas.h"

// Positions count from an arena's bins, which have not moved among its later fields.
enum {
    BIN_COUNT = 127,
    TOP = -2 * WORD,
    NEXT = BIN_COUNT * 2 * WORD + 16,
    SYSTEM_MEMORY = NEXT + 3 * WORD,
    ARENA_END = SYSTEM_MEMORY + 2 * WORD,
    MAX_BINS_OFFSET = 112, // of the fields before the bins
    MAX_LINKS = 1 << 16,
};

// A bin is the `fd` and `bk` of a chunk that would start just before it. One bin may be in the
// middle of a change.
static bool holds_bins(const struct memory *memory, const struct area *area, uint64_t bins)
{
    int faults = 0;

    for (uint64_t i = 0; i < BIN_COUNT && faults < 2; i++) {
        uint64_t head = bins + i * 2 * WORD - CHUNK_HEADER;
        uint64_t forward = area_word(area, head + CHUNK_HEADER);
        uint64_t backward = area_word(area, head + CHUNK_HEADER + WORD);

        if (forward == 0)
            return false;
        if (forward != head || backward != head)
            faults += memory_word(memory, forward + CHUNK_HEADER + WORD) != head ||
                      memory_word(memory, backward + CHUNK_HEADER) != head;
    }
    return faults < 2;
}

// How far before its bins an arena starts, which differs between versions of glibc; or 0.
// `malloc_state.next` links the arenas in a ring that starts at `main_arena`, so the right distance
// is the one with which following the links leads back to this arena.
static uint64_t find_bins_offset(const struct memory *memory, uint64_t bins)
{
    for (uint64_t bins_offset = MAX_BINS_OFFSET; bins_offset > -TOP; bins_offset -= WORD) {
        uint64_t arena = memory_word(memory, bins + NEXT);

        for (int links = 0; arena && arena != bins - bins_offset && links < MAX_LINKS; links++)
            arena = memory_word(memory, arena + bins_offset + NEXT);
        if (arena == bins - bins_offset)
            return bins_offset;
    }
    return 0;
}

static void add_run(const struct memory *memory, struct arenas *arenas, struct range range,
                    uint64_t top)
{
    const struct area *area = memory_area_at(memory, range.start);

    range.start = align_up(range.start, CHUNK_ALIGN);
    if (area && range.start < range.end && area_holds(area, range.start, range.end - range.start))
        VECTOR_PUSH(&arenas->runs, (struct heap_run){range, top});
    else
        arenas->is_partial = true;
}

// The main arena grows with brk, so its memory ends with its top chunk.
static void add_main_run(const struct memory *memory, struct arenas *arenas, uint64_t bins)
{
    uint64_t top = memory_word(memory, bins + TOP);
    uint64_t end = top + chunk_size(memory_word(memory, top + WORD));
    uint64_t size = memory_word(memory, bins + SYSTEM_MEMORY);

    if (size)
        add_run(memory, arenas, (struct range){end - size, end}, top);
}

// The others have a chain of aligned heaps, each headed by its arena, the heap before and its size.
// The first heap holds the arena itself, straight after that header.
static void add_thread_runs(const struct memory *memory, struct arenas *arenas, uint64_t arena,
                            uint64_t bins)
{
    static const uint64_t heap_sizes[] = {64 << 20, 8 << 20, UINT64_C(4) << 30}; // with huge pages
    uint64_t top = memory_word(memory, bins + TOP);
    uint64_t header_size = arena % MIN_PAGE_SIZE;
    uint64_t heap = 0;

    for (size_t i = 0; i < ARRAY_LENGTH(heap_sizes) && memory_word(memory, heap) != arena; i++)
        heap = top & ~(heap_sizes[i] - 1);
    for (int links = 0; memory_word(memory, heap) == arena && links < MAX_LINKS; links++) {
        bool is_first = heap + header_size == arena;

        add_run(memory, arenas,
                (struct range){is_first ? bins + ARENA_END : heap + header_size,
                               heap + memory_word(memory, heap + CHUNK_HEADER)},
                links == 0 ? top : 0);
        if (is_first)
            return;
        heap = memory_word(memory, heap + WORD);
    }
    arenas->is_partial = true;
}

static void add_arenas(const struct memory *memory, struct arenas *arenas, uint64_t main_bins,
                       uint64_t bins_offset)
{
    bool has_fast_bins = bins_offset >= (uint64_t)FAST_BINS * WORD - TOP; // glibc 2.43 has none
    uint64_t bins = main_bins;

    arenas->is_found = true;
    do {
        if (bins == main_bins)
            add_main_run(memory, arenas, bins);
        else
            add_thread_runs(memory, arenas, bins - bins_offset, bins);
        for (uint64_t i = 1; has_fast_bins && i <= FAST_BINS; i++)
            if (memory_word(memory, bins + TOP - i * WORD))
                VECTOR_PUSH(&arenas->fast_bins, memory_word(memory, bins + TOP - i * WORD));
        bins = memory_word(memory, bins + NEXT) + bins_offset;
    } while (bins != main_bins);
}

// The main arena has an initializer, so it lies in the data of a file: libc, or a static program.
void arenas_find(const struct memory *memory, struct arenas *arenas)
{
    VECTOR_EACH (mapping, &memory->mappings) {
        const struct area *area = memory_area_at(memory, mapping->start);

        for (uint64_t bins = align_up(mapping->start, WORD);
             area && bins < mapping->end && area_holds(area, bins, ARENA_END); bins += WORD) {
            // The last bin is never used, so it points at itself.
            uint64_t last = bins + (uint64_t)(BIN_COUNT - 1) * 2 * WORD;
            uint64_t bins_offset =
                area_word(area, last) == last - CHUNK_HEADER && holds_bins(memory, area, bins)
                    ? find_bins_offset(memory, bins)
                    : 0;

            if (bins_offset) {
                add_arenas(memory, arenas, bins, bins_offset);
                bins += ARENA_END;
            }
        }
    }
}

void arenas_free(struct arenas *arenas)
{
    VECTOR_FREE(&arenas->runs);
    VECTOR_FREE(&arenas->fast_bins);
}
