#include "render/summary.h"

enum {
    NUMBER_WIDTH = 9,
    MAX_MATCHES_SHOWN = 3,
};

static void draw_measures(struct page *page, const uint64_t *measures)
{
    for (enum sort_key key = SORT_SIZE; key < SORT_KEY_COUNT; key++) {
        page_add_number(page, measures[key], NUMBER_WIDTH);
        page_add(page, " ");
    }
    page_add(page, " ");
}

// "  (head, queues[].head, and 2 more)"
static void draw_matches(struct page *page, const struct ranked *entry)
{
    size_t shown = MIN(entry->match_count, MAX_MATCHES_SHOWN);

    for (size_t i = 0; i < shown; i++) {
        page_add(page, i ? ", " : "  (");
        page_add_name(page, entry->matches[i]);
    }
    if (shown < entry->match_count)
        text_printf(page->out, ", and %zu more", entry->match_count - shown);
    page_add(page, shown ? ")" : "");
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
        draw_matches(page, entry);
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
