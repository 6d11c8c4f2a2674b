#include "render/report_page.h"

#include "base/escape.h"

#include <inttypes.h>

// The plot's edges, in a picture of 320 by 120.
enum {
    LEFT = 62,
    RIGHT = 316,
    TOP = 6,
    BOTTOM = 104,
};

// The Makefile turns report.html into this list of bytes.
static const char head[] = {
#include "report.inc"
    0};

void report_page_add(struct text *out, const char *tag, const char *text)
{
    text_printf(out, "<%s>", tag);
    text_add_markup(out, text);
    text_printf(out, "</%s>", tag);
}

void report_page_begin(struct text *out, const char *title)
{
    text_add(out, head);
    report_page_add(out, "title", title);
    text_add(out, "\n</head>\n<body>\n");
    report_page_add(out, "h1", title);
}

void report_page_end(struct text *out)
{
    text_add(out, "\n</body>\n</html>\n");
}

void report_page_begin_table(struct text *out, const char *const *headings)
{
    text_add(out, "\n<table><thead><tr>");
    for (; *headings; headings++)
        text_printf(out, "<th><button>%s</button></th>", *headings);
    text_add(out, "</tr></thead>");
}

void report_page_add_number(struct text *out, const char *prefix, uint64_t number)
{
    if (number == UINT64_MAX)
        text_add(out, "<td data-number=\"-1\">?</td>");
    else
        text_printf(out, "<td data-number=\"%" PRIu64 "\">%s%" PRIu64 "</td>", number, prefix,
                    number);
}

static void add_chart(struct text *out, const struct history *history, const struct series *series)
{
    double start = history->seconds.items[0];
    double length = *VECTOR_LAST(&history->seconds) - start;
    int64_t least = 0;
    int64_t most = 1;

    VECTOR_EACH (value, &series->values) {
        least = MIN(least, *value);
        most = MAX(most, *value);
    }
    text_printf(out, "\n<figure%s><figcaption>", series->keeps_growing ? " class=\"growing\"" : "");
    report_page_add(out, "b", series->name);
    text_printf(out, "<span>%" PRId64 " to %" PRId64 "%s</span></figcaption>",
                series->values.items[0], *VECTOR_LAST(&series->values),
                series->keeps_growing ? ", and never fell" : "");
    text_printf(out,
                "<svg viewBox=\"0 0 320 120\" role=\"img\" aria-label=\"Over time\"><path d=\"M%d "
                "%dV%dH%d\"/>",
                LEFT, TOP, BOTTOM, RIGHT);
    text_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%" PRId64 "</text>", LEFT - 4,
                TOP + 6, most);
    text_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%" PRId64 "</text>", LEFT - 4,
                BOTTOM, least);
    text_printf(out, "<text x=\"%d\" y=\"117\">%.3g s</text>", LEFT, start);
    text_printf(out, "<text x=\"%d\" y=\"117\" text-anchor=\"end\">%.4g s</text>", RIGHT,
                start + length);
    text_add(out, "<polyline points=\"");
    // A lone sample is given twice, since a line of no length shows as a dot.
    for (size_t point = 0; point < MAX(series->values.count, 2); point++) {
        size_t i = MIN(point, series->values.count - 1);

        text_printf(out, "%.1f,%.1f ",
                    LEFT + (length > 0 ? (history->seconds.items[i] - start) / length : 0) *
                               (RIGHT - LEFT),
                    BOTTOM - ((double)series->values.items[i] - (double)least) /
                                 ((double)most - (double)least) * (BOTTOM - TOP));
    }
    text_add(out, "\"/></svg></figure>");
}

void report_page_add_charts(struct text *out, const struct history *history, size_t most)
{
    text_add(out, "\n<div class=\"charts\">");
    ARRAY_EACH (series, history->series.items, MIN(most, history->series.count))
        add_chart(out, history, *series);
    text_add(out, "</div>\n");
    if (history->series.count > most)
        text_printf(out, "<p>%zu more are not charted.</p>", history->series.count - most);
}
