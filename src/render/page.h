// Text output, a block at a time. Blocks are separated by one blank line.
#pragma once

#include "base/escape.h"
#include "report/report.h"

struct page {
    struct text *out;
    bool has_block;
    bool is_hex;
    bool is_long;
    bool has_color;
};

enum style {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_PADDING,
    STYLE_WARNING,
    STYLE_FAINT,
};

void page_set_style(struct page *page, enum style style);

// A tab, and "| " once for each level.
void page_add_bars(struct page *page, unsigned level);

// "file:line"
void page_add_position(struct page *page, const struct report *report);

// "; padding 12, unused bits 1, deep padding 12"
void page_add_padding_totals(struct page *page, struct padding padding, uint64_t deep_bytes);

void page_begin_block(struct page *page);

static inline void page_add(struct page *page, const char *literal)
{
    text_add(page->out, literal);
}

// For anything that comes from an input.
static inline void page_add_name(struct page *page, const char *name)
{
    text_add_printable(page->out, name ? name : "?");
}

// For what is neither an offset nor a size, and so is decimal with --hex too.
void page_add_count(struct page *page, uint64_t count);

// How many characters page_add_number writes.
unsigned page_number_width(const struct page *page, uint64_t number);

// Right-aligned in `width`; "?" where it is unknown.
void page_add_number(struct page *page, uint64_t number, unsigned width);
void page_add_signed(struct page *page, int64_t number, unsigned width);
