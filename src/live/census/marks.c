#include "live/census/marks.h"

#include <sys/mman.h>

struct marks marks_new(const struct memory *memory)
{
    uint64_t count = memory_word_count(memory) / 64 + 2; // readers look one ahead
    uint64_t used = 0;
    struct marks marks = {xsparse_buffer(count * sizeof(uint64_t)), count};

    // Huge pages are quicker, but would be wasted on memory that is mostly reserved and unused.
    VECTOR_EACH (range, &memory->in_use)
        used += range->end - range->start;
    if (used / WORD > memory_word_count(memory) / 4)
        (void)madvise(marks.bits, count * sizeof(uint64_t), MADV_HUGEPAGE);
    return marks;
}

void marks_free(struct marks *marks)
{
    if (marks->bits)
        munmap(marks->bits, marks->count * sizeof(uint64_t));
    *marks = (struct marks){0};
}
