#include "render/enums.h"

static void draw_heading(struct page *page, const struct enum_report *report)
{
    page_set_style(page, STYLE_HEADING);
    page_add(page, "enum ");
    page_add_name(page, report->name);
    page_set_style(page, STYLE_PLAIN);
    if (report->underlying_type) {
        page_add(page, " : ");
        page_add_name(page, report->underlying_type);
    }
    page_add(page, " { /* ");
    page_add_number(page, report->size, 0);
    text_printf(page->out, " byte%s", plural(report->size));
    page_add(page, report->underlying_type ? "" : ", underlying type not recorded");
    page_add(page, " */\n");
}

void draw_enums(struct page *page, const enum_report_list *enums)
{
    VECTOR_EACH (report, enums) {
        page_begin_block(page);
        draw_heading(page, report);
        ARRAY_EACH (enumerator, report->enumerators, report->enumerator_count) {
            bool is_negative = report->is_signed && (int64_t)enumerator->value < 0;

            page_add(page, "    ");
            page_add_name(page, enumerator->name);
            page_add(page, " = ");
            if (page->is_hex && !is_negative)
                text_printf(page->out, "0x%llx", (unsigned long long)enumerator->value);
            else
                text_add_enumerator_value(page->out, report, enumerator->value);
            page_add(page, ",\n");
        }
        page_add(page, "};\n");
    }
}
