#include "render/advice.h"

#include <inttypes.h>

static void draw_heading(struct page *page, const struct report *report)
{
    const struct report_reorder *reorder = report->reorder;
    uint64_t savings = report_savings(report);

    page_add(page, "// ");
    page_add_name(page, report->name);
    if (reorder->refusal || reorder->left_alone) {
        page_add(page, reorder->refusal ? ": not reordered, because " : ": left alone, because ");
        page_add_name(page, reorder->refusal ? reorder->refusal : reorder->left_alone);
    } else if (reorder->count) {
        text_printf(page->out,
                    ": reordering saves %" PRIu64 " byte%s, from %" PRIu64 " to %" PRIu64 " (%s):",
                    savings, plural(savings), report->size, reorder->size,
                    !reorder->is_proven             ? "not proven smallest"
                    : reorder->size_ignoring_intent ? "the smallest order that keeps its intent"
                                                    : "the smallest order");
    } else {
        page_add(page, reorder->is_proven ? ": no order of its members is smaller"
                                          : ": no smaller order was found (not proven smallest)");
        if (reorder->kept_count && reorder->kept[0].is_requested)
            page_add(page, ", with these held:");
    }
    page_add(page, "\n");
}

static void draw_member_name(struct page *page, const char *before, const char *name)
{
    text_printf(page->out, "%s`", before);
    page_add_name(page, name);
    page_add(page, "`");
}

static void draw_moves(struct page *page, const struct report_reorder *reorder)
{
    ARRAY_EACH (move, reorder->moves, reorder->move_count) {
        draw_member_name(page, "//   move ", move->member);
        if (move->after)
            draw_member_name(page, " after ", move->after);
        page_add(page, move->after ? "\n" : " first\n");
    }
}

// One line for each reason.
static void draw_kept(struct page *page, const struct report_reorder *reorder)
{
    const struct report_kept *kept = reorder->kept;

    for (size_t i = 0; i < reorder->kept_count; i++) {
        bool continues = i > 0 && strings_equal(kept[i - 1].reason, kept[i].reason);

        draw_member_name(page, continues ? ", " : "//   held ", kept[i].member);
        if (i + 1 < reorder->kept_count && strings_equal(kept[i + 1].reason, kept[i].reason))
            continue;
        page_add(page, ": ");
        page_add_name(page, kept[i].reason);
        page_add(page, "\n");
    }
    if (reorder->size_ignoring_intent)
        text_printf(page->out, "//   --ignore-intent gives an order of %" PRIu64 " bytes\n",
                    reorder->size_ignoring_intent);
}

static void draw_verdict(struct page *page, const struct report *report)
{
    const struct report_reorder *reorder = report->reorder;

    draw_heading(page, report);
    draw_moves(page, reorder);
    if (reorder->count || reorder->left_alone ||
        (!reorder->refusal && reorder->kept_count && reorder->kept[0].is_requested))
        draw_kept(page, reorder);
}

static void draw_warnings(struct page *page, const struct report_reorder *reorder)
{
    ARRAY_EACH (warning, reorder->warnings, reorder->warning_count) {
        page_add(page, "// ");
        page_add_name(page, *warning);
        page_add(page, "\n");
    }
}

// The size is only a limit where the types inside may be reordered too, or may not.
static void draw_assertion(struct page *page, const struct report *report)
{
    const struct report_reorder *reorder = report->reorder;
    const char *name = reorder->local_name ? reorder->local_name : report->source_name;
    bool is_rust = report->language == LANGUAGE_RUST;

    if (!name)
        return;
    page_add(page, report->language == LANGUAGE_C ? "#include <assert.h>\n" : "");
    page_add(page,
             is_rust ? "const _: () = assert!(core::mem::size_of::<" : "static_assert(sizeof(");
    page_add_name(page, name);
    text_printf(page->out, "%s %s %" PRIu64 ", \"keep the members in this order\");\n",
                is_rust ? ">()" : ")", reorder->has_nested_advice ? "<=" : "==", reorder->size);
}

void draw_advice_comments(struct page *page, const struct report *report)
{
    draw_verdict(page, report);
    draw_warnings(page, report->reorder);
}

void draw_reordering(struct page *page, const struct report *report)
{
    const struct report_reorder *reorder = report->reorder;

    page_begin_block(page);
    draw_verdict(page, report);
    ARRAY_EACH (member, reorder->members, reorder->count) {
        page_add(page, "    ");
        page_add_name(page, member->declaration);
        page_add(page, member->is_moved ? " // moved\n" : "\n");
    }
    if (reorder->count)
        draw_assertion(page, report);
    draw_warnings(page, reorder);
}
