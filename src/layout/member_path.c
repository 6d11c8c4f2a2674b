#include "layout/member_path.h"

#include "base/text.h"
#include "layout/extent.h"
#include "model/name_match.h"

#include <inttypes.h>

enum {
    MAX_PATHS = 256,
};

struct finder {
    struct layouts *layouts;
    const struct store *store;
    struct arena *arena;
    member_path_list *paths;
    struct text path, readable_path;
};

static void search_layout(struct finder *finder, const struct layout *layout, uint64_t offset);

static void add_path(struct finder *finder, const char *last, const struct type *type,
                     uint64_t remainder)
{
    const char *dot = *last && finder->path.length && text_last(&finder->path) != ':' ? "." : "";

    VECTOR_PUSH(
        finder->paths,
        (struct member_path){
            arena_printf(finder->arena, "%s%s%s", text_string(&finder->path), dot, last),
            arena_printf(finder->arena, "%s%s%s", text_string(&finder->readable_path), dot, last),
            type, remainder});
}

static void search_type(struct finder *finder, const struct type *type, uint64_t offset)
{
    struct shapes *shapes = finder->layouts->shapes;
    uint64_t stride;

    while (type_bare(type)->kind == TYPE_ARRAY &&
           (stride = type_size(shapes, type_bare(type)->target)) && stride != UNKNOWN) {
        text_printf(&finder->path, "[%" PRIu64 "]", offset / stride);
        text_printf(&finder->readable_path, "[%" PRIu64 "]", offset / stride);
        offset %= stride;
        type = type_bare(type)->target;
    }

    const struct shape *shape = shape_of_type(shapes, alias_target(type));
    const struct layout *inner =
        shape && !shape->is_empty ? layout_of_part(finder->layouts, shape, finder->arena) : NULL;
    size_t before = finder->paths->count;
    if (inner)
        search_layout(finder, inner, offset);
    if (finder->paths->count == before)
        add_path(finder, "", type, offset);
}

static bool holds_byte(const struct row *row, uint64_t offset, bool is_open)
{
    if (row->offset == UNKNOWN || row->offset > offset)
        return false;
    if (row->size == UNKNOWN && !row_is_bit_field(row))
        return row->offset == offset;
    return is_open || bits_to_bytes(row_span(row).end) > offset;
}

// A base's name comes before its members, as it would have to where names repeat.
static void add_step(struct finder *finder, const char *base, const struct row *row)
{
    const char *dot = finder->path.length ? "." : "";
    const char *name = !row->member ? hidden_field_name(row->kind) : row->name ? row->name : "?";

    text_printf(&finder->path, "%s%s%s%s", dot, base ? base : "", base ? "::" : "", name);
    text_add(&finder->readable_path, dot);
    if (base)
        text_add_readable(&finder->readable_path, finder->store, base);
    text_printf(&finder->readable_path, "%s%s", base ? "::" : "", name);
}

static void search_rows(struct finder *finder, const struct row *rows, size_t count,
                        uint64_t offset, const char *base)
{
    size_t length = finder->path.length;
    size_t readable_length = finder->readable_path.length;

    for (const struct row *row = rows;
         row && row < rows + count && finder->paths->count < MAX_PATHS; row++) {
        const struct member *member = row->member;
        bool is_open = member && type_bare(member->type)->kind == TYPE_ARRAY &&
                       type_bare(member->type)->count == UNKNOWN;

        if (row_is_box(row)) {
            search_rows(finder, row->rows, row->row_count, offset,
                        row->kind == ROW_MEMBER ? base : row->name);
        } else if (row->kind != ROW_PADDING && holds_byte(row, offset, is_open)) {
            add_step(finder, base, row);
            if (member && !member->bit_size)
                search_type(finder, member->type, offset - row->offset);
            else
                add_path(finder, "", member ? member->type : NULL, offset - row->offset);
            text_truncate(&finder->path, length);
            text_truncate(&finder->readable_path, readable_length);
        }
    }
}

static bool is_padding(const struct row *rows, size_t count, uint64_t offset)
{
    ARRAY_EACH (row, rows, count)
        if (row->kind == ROW_PADDING ? holds_byte(row, offset, false)
                                     : is_padding(row->rows, row->row_count, offset))
            return true;
    return false;
}

static void search_layout(struct finder *finder, const struct layout *layout, uint64_t offset)
{
    size_t before = finder->paths->count;

    search_rows(finder, layout->rows, layout->row_count, offset, NULL);
    if (finder->paths->count == before && offset < layout->shape->record->size)
        add_path(finder,
                 layout->shape->is_empty || is_padding(layout->rows, layout->row_count, offset)
                     ? "<padding>"
                     : "<unknown>",
                 NULL, 0);
}

void find_member_paths(struct layouts *layouts, const struct store *store,
                       const struct layout *layout, uint64_t offset, struct arena *arena,
                       member_path_list *paths)
{
    struct finder finder = {.layouts = layouts, .store = store, .arena = arena, .paths = paths};

    search_layout(&finder, layout, offset);
    text_free(&finder.path);
    text_free(&finder.readable_path);
}
