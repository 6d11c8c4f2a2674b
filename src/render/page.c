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

unsigned page_number_width(const struct page *page, uint64_t number)
{
    SCOPED(text_free) struct text digits = {0};

    page_add_number(&(struct page){.out = &digits, .is_hex = page->is_hex}, number, 0);
    return (unsigned)digits.length;
}

void page_add_count(struct page *page, uint64_t count)
{
    if (count == UNKNOWN)
        page_add(page, "?");
    else
        text_add_unsigned(page->out, count);
}

void page_add_signed(struct page *page, int64_t number, unsigned width)
{
    add_magnitude(page, number != UNKNOWN_ADJUSTMENT, number < 0,
                  number < 0 ? 0 - (uint64_t)number : (uint64_t)number, width);
}

void page_set_style(struct page *page, enum style style)
{
    static const char *const codes[] = {"\033[0m", "\033[1m", "\033[33m", "\033[31m", "\033[2m"};

    if (page->has_color)
        page_add(page, codes[style]);
}

void page_add_bars(struct page *page, unsigned level)
{
    page_add(page, "\t");
    for (unsigned i = 0; i < level; i++)
        page_add(page, "| ");
}

void page_add_position(struct page *page, const struct report *report)
{
    page_add_name(page, report->file);
    if (report->line)
        text_printf(page->out, ":%" PRIu32, report->line);
}

void page_add_padding_totals(struct page *page, struct padding padding, uint64_t deep_bytes)
{
    page_add(page, "; padding ");
    page_add_number(page, padding.bytes, 0);
    page_add(page, ", unused bits ");
    page_add_count(page, padding.bits);
    page_add(page, ", deep padding ");
    page_add_number(page, deep_bytes, 0);
}
