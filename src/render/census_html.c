#include "render/census.h"

#include "render/report_page.h"
#include "render/values.h"

#include <inttypes.h>

enum {
    MAX_CHARTS = 200,
};

static void add_rows(struct text *out, const census_rows *rows, size_t top)
{
    ARRAY_EACH (row, rows->items, MIN(top, rows->count)) {
        uint64_t numbers[] = {row->size, row->bytes, row->padding_bytes, row->savings,
                              row->candidates + row->stack_candidates};
        AUTO(free) char *name = describe_class(row);

        text_add(out, "\n<tr>");
        report_page_add(out, "td", name);
        report_page_add_number(out,
                               row->bound == BOUND_LOWER   ? "&ge; "
                               : row->bound == BOUND_UPPER ? "&le; "
                                                           : "",
                               row->instances);
        ARRAY_EACH (number, numbers, ARRAY_LENGTH(numbers))
            report_page_add_number(out, "", *number);
        text_add(out, "</tr>");
    }
}

// A list, so that the page's one table of figures stays that of the classes.
static void add_heap(struct text *out, const struct census *census)
{
    const struct heap_usage *usage = &census->result.usage;
    AUTO(free) char *heading = describe_heap(census);

    report_page_add(out, "h2", heading);
    if (usage->unattributed.count == 0)
        return;
    text_add(out, "<details><summary>The rest, by block size</summary><ul>");
    VECTOR_EACH (group, &usage->unattributed)
        text_printf(out, "\n<li>%" PRIu64 " bytes in %" PRIu64 " block%s of %" PRIu64 "</li>",
                    group->blocks * group->block_size, group->blocks, plural(group->blocks),
                    group->block_size);
    text_add(out, "</ul></details>");
}

static void add_instance(const struct census_view *view, struct instance instance,
                         const char *fault)
{
    struct text *out = view->stream.text;
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(text_free) struct text members = {0};
    struct value value = census_value_of(view->census, instance, &arena);

    text_add_value(&members, &value);
    if (fault)
        text_printf(&members, ": %s", fault);
    text_printf(out, "\n<tr><td>0x%" PRIx64 "</td>", instance.address);
    report_page_add(out, "td", instance.class->name);
    report_page_add(out, "td", members.data);
    text_add(out, "</tr>");
}

void write_census_html(const struct census_view *view)
{
    static const char *const of_classes[] = {"Class",   "Instances",        "Size",       "Bytes",
                                             "Padding", "Reordering saves", "Candidates", NULL};
    static const char *const of_instances[] = {"Address", "Class", "Members", NULL};
    const struct census *census = view->census;
    struct text *out = view->stream.text;
    AUTO(free) char *title = xasprintf("Census of %s", census->target.name);

    report_page_begin(out, title);
    if (view->history) {
        report_page_add(out, "h2", "Instances over time, with those that keep growing first");
        report_page_add_charts(out, view->history, MIN(view->top, MAX_CHARTS));
        report_page_add(out, "h2", "The last sample");
    }
    report_page_begin_table(out, of_classes);
    add_rows(out, &census->rows, view->top);
    add_rows(out, &census->unconfirmed, view->top);
    text_add(out,
             "</table>\n<p>&ge; marks a class without a vfptr, which is found only through typed "
             "pointers, "
             "and &le; a count that may include freed objects. Candidates may be live objects, but "
             "nothing shows it: they lie in pools and unions, start larger objects, or are left in "
             "reused memory.</p>");
    add_heap(out, census);
    if (census->request.wants_instances) {
        report_page_add(out, "h2", "Instances");
        report_page_begin_table(out, of_instances);
        for (size_t i = 0; i < census->instances.count && stream_flush(&view->stream); i++)
            add_instance(view, census->instances.items[i], NULL);
        text_add(out, "</table>");
    }
    VECTOR_EACH (assertion, &census->assertions) {
        AUTO(free) char *heading = describe_assertion(assertion);

        report_page_add(out, "h2", heading);
        if (!assertion->broken)
            continue;
        report_page_begin_table(out, of_instances);
        VECTOR_EACH (violation, &census->violations)
            if (violation->assertion == assertion && stream_flush(&view->stream))
                add_instance(view, violation->instance, violation->fault);
        text_add(out, "</table>");
    }
    report_page_end(out);
}
