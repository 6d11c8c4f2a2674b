#include "inputs/describe_offset.h"

#include "layout/member_path.h"
#include "model/type_text.h"

void describe_offset(struct inputs *inputs, const struct layout *layout, uint64_t offset,
                     struct report *report, struct arena *arena)
{
    AUTO(free) member_path_list found = {0};

    find_member_paths(&inputs->layouts, layout, offset, arena, &found);
    report->asked_offset = offset;
    report->paths = ARENA_ARRAY(arena, struct report_path, found.count);
    VECTOR_EACH (path, &found) {
        SCOPED(text_free) struct text type = {0};

        if (path->type)
            text_add_type(&type, path->type, TYPE_AS_DECLARED);
        report->paths[report->path_count++] = (struct report_path){
            path->path, type.data ? arena_strdup(arena, type.data) : NULL, path->remainder};
    }
}
