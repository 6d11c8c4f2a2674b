#include "render/member_paths.h"

void draw_member_paths(struct page *page, const struct report *report)
{
    ARRAY_EACH (path, report->paths, report->path_count) {
        page_add_name(page, report_readable_name(report));
        page_add(page, "+");
        page_add_number(page, path->offset, 0);
        page_add(page, ": ");
        page_add_name(page, path->readable_path);
        if (path->remainder) {
            page_add(page, " + ");
            page_add_number(page, path->remainder, 0);
        }
        if (path->type) {
            page_add(page, " (");
            page_add_name(page, path->readable_type);
            page_add(page, ")");
        }
        page_add(page, "\n");
    }
}
