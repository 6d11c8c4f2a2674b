#include "inputs/describe_offset.h"

#include "layout/member_path.h"
#include "model/type_text.h"

static struct report_path describe_path(const struct store *store, const struct member_path *path,
                                        uint64_t offset, struct arena *arena)
{
    SCOPED(text_free) struct text type = {0};
    struct report_path out = {.offset = offset,
                              .path = path->path,
                              .readable_path = path->readable_path,
                              .remainder = path->remainder};

    if (path->type) {
        text_add_type(&type, path->type, TYPE_AS_DECLARED);
        out.type = arena_strdup(arena, text_string(&type));
        text_truncate(&type, 0);
        text_add_readable(&type, store, out.type);
        out.readable_type = arena_strdup(arena, text_string(&type));
    }
    return out;
}

void describe_offsets(struct inputs *inputs, const struct layout *layout,
                      const struct report_options *wanted, struct report *report,
                      struct arena *arena)
{
    SCOPED_VECTOR(struct report_path) paths = {0};

    ARRAY_EACH (offset, wanted->offsets, wanted->offset_count) {
        AUTO(free) member_path_list found = {0};

        find_member_paths(&inputs->layouts, &inputs->store, layout, *offset, arena, &found);
        VECTOR_EACH (path, &found)
            VECTOR_PUSH(&paths, describe_path(&inputs->store, path, *offset, arena));
    }
    // Not NULL even where there are none, which tells that offsets were asked for.
    report->paths = ARENA_ARRAY(arena, struct report_path, paths.count);
    VECTOR_EACH (path, &paths)
        report->paths[report->path_count++] = *path;
}
