#include "render/variables.h"

#include <inttypes.h>

enum {
    NUMBER_WIDTH = 9,
    MAX_SECTION_WIDTH = 20, // a longer name pushes its own line aside
    MAX_UNDESCRIBED_SHOWN = 5,
};

struct table {
    struct page *page;
    size_t section_width;
};

static void draw_section(const struct table *table, const char *section)
{
    struct page *page = table->page;
    size_t start = page->out->length;

    page_add_name(page, section);
    while (page->out->length - start < table->section_width)
        page_add(page, " ");
    page_add(page, "  ");
}

static void draw_sizes(struct page *page, uint64_t size, uint64_t padding, uint64_t savings)
{
    const uint64_t sizes[] = {size, padding, savings};

    ARRAY_EACH (each, sizes, ARRAY_LENGTH(sizes)) {
        page_add_number(page, *each, NUMBER_WIDTH);
        page_add(page, " ");
    }
}

static void draw_variable(const struct table *table, const struct variable_report *variable)
{
    struct page *page = table->page;

    draw_sizes(page, variable->size, variable->padding, variable->savings);
    if (variable->count == UNKNOWN)
        text_printf(page->out, "%*s  ", NUMBER_WIDTH, "?");
    else
        text_printf(page->out, "%*" PRIu64 "  ", NUMBER_WIDTH, variable->count);
    draw_section(table, variable->section_group);
    if (variable->function) {
        page_add_name(page, variable->function);
        page_add(page, "::");
    }
    page_add_name(page, variable->name);
    page_add(page, ": ");
    page_add_name(page, variable->readable_type);
    page_add(page, variable->is_alias ? "  (an alias)" : "");
    if (page->is_long && variable->path) {
        page_add(page, "  ");
        page_add_position(page, &(struct report){.file = variable->path, .line = variable->line});
    }
    page_add(page, "\n");
}

// Leaves the line open.
static void draw_totals(const struct table *table, const struct variable_totals *totals,
                        const char *section)
{
    struct page *page = table->page;

    draw_sizes(page, totals->size, totals->padding, totals->savings);
    text_printf(page->out, "%*s  ", NUMBER_WIDTH, "");
    draw_section(table, section);
    text_printf(page->out, "total of %zu variable%s", totals->count, plural(totals->count));
}

static void draw_undescribed(const struct table *table, const struct variables_report *report)
{
    struct page *page = table->page;
    size_t count = report->undescribed.count;
    size_t shown = page->is_long ? count : MIN(count, MAX_UNDESCRIBED_SHOWN);

    page_begin_block(page);
    page_add_number(page, report->total.undescribed_size, 0);
    text_printf(page->out, " more byte%s in %zu symbol%s without debug info%s:\n",
                report->total.undescribed_size == 1 ? " is" : "s are", count, plural(count),
                shown < count ? ", which --long lists; the largest" : "");
    ARRAY_EACH (symbol, report->undescribed.items, shown) {
        page_add_number(page, symbol->size, NUMBER_WIDTH);
        page_add(page, "  ");
        draw_section(table, symbol->section_group);
        page_add_name(page, symbol->name);
        page_add(page, symbol->is_alias ? "  (an alias)\n" : "\n");
    }
}

void draw_variables(struct page *page, const struct variables_report *report, size_t shown)
{
    struct table table = {page, strlen("section")};

    VECTOR_EACH (totals, &report->sections)
        if (totals->count && totals->section && strlen(totals->section) <= MAX_SECTION_WIDTH)
            table.section_width = MAX(table.section_width, strlen(totals->section));
    page_begin_block(page);
    page_set_style(page, STYLE_HEADING);
    page_add(page, "     size   padding   savings     count  ");
    draw_section(&table, "section");
    page_add(page, "variable: type");
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
    ARRAY_EACH (variable, report->variables.items, shown)
        draw_variable(&table, variable);

    page_begin_block(page);
    VECTOR_EACH (totals, &report->sections)
        if (totals->count) {
            draw_totals(&table, totals, totals->section);
            page_add(page, "\n");
        }
    page_set_style(page, STYLE_HEADING);
    draw_totals(&table, &report->total, "all");
    if (shown < report->variables.count)
        text_printf(page->out, ", %zu not shown", report->variables.count - shown);
    if (report->total.with_unknowns)
        text_printf(page->out, "; %zu with a ? that counts as 0", report->total.with_unknowns);
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
    if (report->undescribed.count)
        draw_undescribed(&table, report);
}
