#include "live/census/heap.h"

enum {
    PREVIOUS_IN_USE = 1,
    ON_HUGE_PAGES = 1, // since glibc 2.43, in the first word of a mapped chunk
    SMALL_CACHE_BINS = 64,
    MAX_SMALL_CACHED_SIZE = MIN_CHUNK_SIZE + (SMALL_CACHE_BINS - 1) * CHUNK_ALIGN,
    MAX_CACHE_LIST_LENGTH = UINT16_MAX,
};

// A thread's cache (tcache_perthread_struct) is itself a block: a count for each bin, and then a
// list for each. Like any block it can get 16 bytes more than it asked for, and 2.43 may ask for 16
// more than it needs.
static const struct cache_form {
    uint64_t min_chunk_size, max_chunk_size, count_size, bins;
} cache_forms[] = {
    {0x250, 0x260, 1, 64}, // glibc 2.26
    {0x290, 0x2a0, 2, 64}, // 2.30
    {0x300, 0x320, 2, 76}, // 2.42, which adds a bin for each power of two up to 4 MiB
};

typedef VECTOR(uint64_t) address_list;

struct walk {
    const struct memory *memory;
    struct heap *heap;
    address_list possible_caches;
};

static const struct cache_form *cache_form_of(uint64_t size)
{
    for (size_t i = 0; i < ARRAY_LENGTH(cache_forms) && size >= cache_forms[i].min_chunk_size; i++)
        if (size <= cache_forms[i].max_chunk_size)
            return &cache_forms[i];
    return NULL;
}

// The next chunk's first word belongs to the block before it.
static void mark_free(struct heap *heap, const struct area *area, uint64_t chunk, uint64_t size)
{
    mark_bytes(heap->freed, area, chunk + WORD, MIN(size, area->end - chunk - WORD));
}

static void walk_run(struct walk *walk, const struct heap_run *run)
{
    const struct area *area = memory_area_at(walk->memory, run->range.start);
    const uint64_t last = run->top ? run->top : run->range.end - CHUNK_HEADER;
    const struct marks starts = walk->heap->starts;
    uint64_t chunk = run->range.start;

    VECTOR_PUSH(&walk->heap->ranges, run->range);
    if (last < chunk || last > run->range.end - CHUNK_HEADER) {
        VECTOR_PUSH(&walk->heap->unwalked, run->range);
        return;
    }
    for (uint64_t field = area_word(area, chunk + WORD); chunk < last;) {
        uint64_t size = chunk_size(field);

        // A heap that has been left behind ends in a stub, and a header of size 0.
        if (!run->top && size == last - chunk) {
            mark_free(walk->heap, area, chunk, size);
            break;
        }
        if (size < MIN_CHUNK_SIZE || size % CHUNK_ALIGN || size > last - chunk ||
            (field & IS_MAPPED)) {
            VECTOR_PUSH(&walk->heap->unwalked, (struct range){chunk, last});
            break;
        }
        __builtin_prefetch(area->bytes + (MIN(chunk + size + 4096, last) - area->start));
        field = area_word(area, chunk + size + WORD);
        if (!(field & PREVIOUS_IN_USE)) {
            mark_free(walk->heap, area, chunk, size);
        } else {
            mark(starts, word_number(area, chunk + CHUNK_HEADER));
            if (cache_form_of(size))
                VECTOR_PUSH(&walk->possible_caches, chunk + CHUNK_HEADER);
        }
        chunk += size;
    }
    mark_free(walk->heap, area, last, run->range.end - last - WORD);
}

static bool is_live_block(const struct walk *walk, uint64_t block)
{
    const struct area *area = memory_area_at(walk->memory, block);

    return area && block % CHUNK_ALIGN == 0 &&
           is_marked(walk->heap->starts, word_number(area, block));
}

static void release(struct walk *walk, uint64_t block)
{
    const struct area *area = memory_area_at(walk->memory, block);

    unmark(walk->heap->starts, word_number(area, block));
    mark_free(walk->heap, area, block - CHUNK_HEADER, chunk_size(area_word(area, block - WORD)));
}

// Since glibc 2.32 a link is mixed with the page that holds it. A list that ends in a mixed NULL
// can hardly be anything else.
struct free_list {
    address_list *blocks;
    uint64_t link_bias; // fast bins link chunks, and caches link blocks
    bool is_mixed;
};

// Appends the list's blocks, and returns whether it is sound: all of its sizes, and properly ended.
static bool follow_list(const struct walk *walk, uint64_t block, struct range sizes,
                        uint64_t longest, struct free_list *list)
{
    for (; longest > 0 && is_live_block(walk, block) &&
           range_holds(sizes, chunk_size(memory_word(walk->memory, block - WORD)));
         longest--) {
        uint64_t link = memory_word(walk->memory, block);
        uint64_t unmixed = link ^ block >> 12;

        VECTOR_PUSH(list->blocks, block);
        list->is_mixed = unmixed == 0 || (link && !is_live_block(walk, link + list->link_bias));
        block = list->is_mixed ? unmixed : link;
        if (block == 0)
            return true;
        block += list->link_bias;
    }
    return false;
}

static struct range sizes_of_cache_bin(uint64_t bin)
{
    if (bin < SMALL_CACHE_BINS)
        return (struct range){MIN_CHUNK_SIZE + bin * CHUNK_ALIGN,
                              MIN_CHUNK_SIZE + (bin + 1) * CHUNK_ALIGN};

    uint64_t smallest = highest_bit(MAX_SMALL_CACHED_SIZE) << (bin - SMALL_CACHE_BINS);
    return (struct range){smallest, 2 * smallest};
}

// Nothing but thread-local storage points to a cache, so any block of the right size is tried.
static void release_if_cache(struct walk *walk, uint64_t cache)
{
    const struct cache_form *form =
        cache_form_of(chunk_size(memory_word(walk->memory, cache - WORD)));
    AUTO(free) address_list blocks = {0};

    for (uint64_t bin = 0; bin < form->bins; bin++) {
        struct free_list list = {.blocks = &blocks};
        uint64_t first =
            memory_word(walk->memory, cache + form->bins * form->count_size + bin * WORD);
        size_t before = blocks.count;
        uint64_t count;

        memory_read(walk->memory, cache + bin * form->count_size, (unsigned)form->count_size,
                    &count);
        if (first &&
            !(follow_list(walk, first, sizes_of_cache_bin(bin), MAX_CACHE_LIST_LENGTH, &list) &&
              (list.is_mixed || blocks.count - before == count)))
            return;
    }
    VECTOR_EACH (block, &blocks)
        release(walk, *block);
}

static void release_fast_bin(struct walk *walk, uint64_t chunk)
{
    AUTO(free) address_list blocks = {0};
    uint64_t size = chunk_size(memory_word(walk->memory, chunk + WORD));
    uint64_t longest = memory_word_count(walk->memory) / (MIN_CHUNK_SIZE / WORD);

    walk->heap->is_partial |=
        !follow_list(walk, chunk + CHUNK_HEADER, (struct range){size, size + 1}, longest,
                     &(struct free_list){&blocks, CHUNK_HEADER, false});
    VECTOR_EACH (block, &blocks)
        release(walk, *block);
}

// For an aligned block, a second header further on says how far it is from the first. Before glibc
// 2.43 it left room for a chunk between them.
static uint64_t find_mapped_block(const struct area *area, uint64_t start, uint64_t size)
{
    for (uint64_t align = MIN_CHUNK_SIZE; align < size; align *= 2)
        for (uint64_t gap = 0; gap <= MIN_CHUNK_SIZE; gap += MIN_CHUNK_SIZE) {
            uint64_t offset = align_up(start + CHUNK_HEADER + gap, align) - CHUNK_HEADER - start;

            if (offset + MIN_CHUNK_SIZE <= size &&
                (area_word(area, start + offset) & ~(uint64_t)ON_HUGE_PAGES) == offset &&
                area_word(area, start + offset + WORD) == ((size - offset) | IS_MAPPED))
                return start + offset + CHUNK_HEADER;
        }
    return start + CHUNK_HEADER;
}

// The length of the mapping that a chunk at `page` would fill, or 0 if there is no such chunk.
// Since glibc 2.43 its size is a header short of that.
static uint64_t length_of_mapped_chunk(const struct area *area, uint64_t page)
{
    uint64_t size = area_word(area, page + WORD) ^ IS_MAPPED;
    uint64_t length = size % MIN_PAGE_SIZE ? size + CHUNK_HEADER : size;

    return length % MIN_PAGE_SIZE == 0 && area_holds(area, page, length) &&
                   area_word(area, page) <= (length == size ? 0 : ON_HUGE_PAGES)
               ? length
               : 0;
}

// Large blocks are mappings of their own, of which malloc keeps no list.
static void find_mapped_chunks(struct walk *walk, range_list *found)
{
    uint64_t page = 0;

    VECTOR_EACH (used, &walk->memory->in_use) {
        const struct area *area = memory_area_at(walk->memory, used->start);

        for (page = MAX(page, used->start); page < used->end; page += MIN_PAGE_SIZE) {
            const struct range *run = ranges_find(&walk->heap->ranges, page);
            uint64_t length = run ? 0 : length_of_mapped_chunk(area, page);

            if (run) {
                page = align_up(run->end, MIN_PAGE_SIZE) - MIN_PAGE_SIZE;
            } else if (length && !memory_mapping_at(walk->memory, page)) {
                uint64_t size = chunk_size(area_word(area, page + WORD));

                mark(walk->heap->starts, word_number(area, find_mapped_block(area, page, size)));
                VECTOR_PUSH(found, (struct range){page, page + length});
                page += length - MIN_PAGE_SIZE;
            }
        }
    }
}

void heap_walk(const struct memory *memory, struct heap *heap)
{
    SCOPED(arenas_free) struct arenas arenas = {0};
    struct walk walk = {.memory = memory, .heap = heap};
    AUTO(free) range_list mapped = {0};

    arenas_find(memory, &arenas);
    heap->is_found = arenas.is_found;
    heap->is_partial = arenas.is_partial;
    VECTOR_EACH (run, &arenas.runs)
        walk_run(&walk, run);
    ranges_sort(&heap->ranges);
    if (arenas.is_found)
        find_mapped_chunks(&walk, &mapped);
    VECTOR_EACH (range, &mapped)
        VECTOR_PUSH(&heap->ranges, *range);
    ranges_sort(&heap->ranges);
    ranges_sort(&heap->unwalked);
    heap->is_partial |= heap->unwalked.count > 0;

    // Since glibc 2.43 a cache can hold mapped chunks too.
    VECTOR_EACH (chunk, &arenas.fast_bins)
        release_fast_bin(&walk, *chunk);
    VECTOR_EACH (block, &walk.possible_caches)
        if (is_live_block(&walk, *block))
            release_if_cache(&walk, *block);
    VECTOR_FREE(&walk.possible_caches);
}

void heap_free(struct heap *heap)
{
    marks_free(&heap->starts);
    marks_free(&heap->freed);
    VECTOR_FREE(&heap->ranges);
    VECTOR_FREE(&heap->unwalked);
}
