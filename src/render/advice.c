#include "render/advice.h"

#include <inttypes.h>

enum {
    NUMBER_WIDTH = 9,
};

static void draw_new_order(struct page *page, const struct report *report)
{
    const struct report_reorder *reorder = report->reorder;

    text_printf(page->out,
                ": reordering saves %" PRIu64 " byte%s, from %" PRIu64 " to %" PRIu64 " (%s):\n",
                report_savings(report), plural(report_savings(report)), report->size, reorder->size,
                reorder->is_proven ? "the smallest order" : "not proven smallest");
    ARRAY_EACH (member, reorder->members, reorder->count) {
        page_add(page, "    ");
        page_add_name(page, member->declaration);
        page_add(page, member->is_moved ? " // moved\n" : "\n");
    }
    if (report->language != LANGUAGE_GO) {
        page_add(page, "static_assert(sizeof(");
        page_add_name(page, report->source_name ? report->source_name : report->name);
        text_printf(page->out, ") == %" PRIu64 ", \"keep the members in this order\");\n",
                    reorder->size);
    }
    if (report->language == LANGUAGE_CXX)
        page_add(page, "// C++ initialises members in declaration order, so the initialisation "
                       "order changes too.\n");
    else
        page_add(page, "// Initialisers that give no member names must follow the new order.\n");
}

void draw_reordering(struct page *page, const struct report *report)
{
    const struct report_reorder *reorder = report->reorder;

    page_begin_block(page);
    page_add(page, "// ");
    page_add_name(page, report->name);
    if (reorder->refusal) {
        page_add(page, ": not reordered, because ");
        page_add_name(page, reorder->refusal);
        page_add(page, "\n");
    } else if (reorder->count) {
        draw_new_order(page, report);
    } else {
        page_add(page, reorder->is_proven ? ": no order of its members is smaller\n"
                                          : ": no smaller order was found (not proven smallest)\n");
    }
}

void draw_member_paths(struct page *page, const struct report *report)
{
    ARRAY_EACH (path, report->paths, report->path_count) {
        page_add_name(page, report->name);
        page_add(page, "+");
        page_add_number(page, report->asked_offset, 0);
        page_add(page, ": ");
        page_add_name(page, path->path);
        if (path->remainder) {
            page_add(page, " + ");
            page_add_number(page, path->remainder, 0);
        }
        if (path->type) {
            page_add(page, " (");
            page_add_name(page, path->type);
            page_add(page, ")");
        }
        page_add(page, "\n");
    }
}

static void draw_measures(struct page *page, const uint64_t *measures)
{
    for (enum sort_key key = SORT_SIZE; key < SORT_KEY_COUNT; key++) {
        page_add_number(page, measures[key], NUMBER_WIDTH);
        page_add(page, " ");
    }
    page_add(page, " ");
}

void draw_summary(struct page *page, const ranking *ranked, size_t shown)
{
    struct ranking_totals totals = ranking_add_up(ranked);

    page_set_style(page, STYLE_HEADING);
    page_add(page, "     size   padding      deep   savings  type");
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
    ARRAY_EACH (entry, ranked->items, shown) {
        draw_measures(page, entry->measures);
        page_add_name(page, entry->name);
        page_add(page, "\n");
    }
    page_set_style(page, STYLE_HEADING);
    draw_measures(page, totals.measures);
    text_printf(page->out, "total of %zu type%s", ranked->count, plural(ranked->count));
    if (shown < ranked->count)
        text_printf(page->out, ", %zu not shown", ranked->count - shown);
    if (totals.with_unknowns)
        text_printf(page->out, "; %zu with a ? that counts as 0", totals.with_unknowns);
    page_set_style(page, STYLE_PLAIN);
    page_add(page, "\n");
}
