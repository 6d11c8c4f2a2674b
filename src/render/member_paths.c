#include "render/member_paths.h"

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
