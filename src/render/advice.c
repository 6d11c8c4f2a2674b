#include "render/advice.h"

#include <inttypes.h>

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
