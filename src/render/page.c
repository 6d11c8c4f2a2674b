#include "render/page.h"

#include <inttypes.h>

void page_begin_block(struct page *page)
{
    page_add(page, page->has_block ? "\n" : "");
    page->has_block = true;
}

static void add_magnitude(struct page *page, bool is_known, bool is_negative, uint64_t magnitude,
                          unsigned width)
{
    size_t start = page->out->length;

    page_add(page, !is_known ? "?" : is_negative ? "-" : "");
    if (is_known && page->is_hex)
        text_printf(page->out, "0x%" PRIx64, magnitude);
    else if (is_known)
        text_add_unsigned(page->out, magnitude);
    while (page->out->length - start < width)
        text_insert(page->out, start, " ");
}

void page_add_number(struct page *page, uint64_t number, unsigned width)
{
    add_magnitude(page, number != UNKNOWN, false, number, width);
}

void page_add_signed(struct page *page, int64_t number, unsigned width)
{
    add_magnitude(page, number != UNKNOWN_ADJUSTMENT, number < 0,
                  number < 0 ? 0 - (uint64_t)number : (uint64_t)number, width);
}
