#include "binary/archive.h"

#include <inttypes.h>

enum {
    MAGIC_SIZE = 8,
    HEADER_SIZE = 60,
    NAME_SIZE = 16,
    SIZE_OFFSET = 48,
    SIZE_SIZE = 10,
};

bool archive_recognize(struct bytes bytes)
{
    return bytes_start_with(bytes, "!<arch>\n", MAGIC_SIZE) ||
           bytes_start_with(bytes, "!<thin>\n", MAGIC_SIZE);
}

struct archive archive_begin(struct bytes bytes)
{
    return (struct archive){
        .cursor = cursor_at(bytes, MAGIC_SIZE, false),
        .is_thin = bytes_start_with(bytes, "!<thin>\n", MAGIC_SIZE),
    };
}

void archive_end(struct archive *archive)
{
    text_free(&archive->member_name);
}

// UINT64_MAX where the field starts with no digit.
static uint64_t decimal_field(const uint8_t *field, size_t size)
{
    uint64_t value = 0;
    size_t length = 0;

    for (; length < size && field[length] >= '0' && field[length] <= '9'; length++)
        value = value * 10 + (uint64_t)(field[length] - '0');
    return length ? value : UINT64_MAX;
}

static void set_name(struct archive *archive, struct bytes field)
{
    size_t length = 0;

    while (length < field.size && field.data[length] != '\n' && field.data[length] != '\0')
        length++;
    while (length > 0 && (field.data[length - 1] == ' ' || field.data[length - 1] == '/'))
        length--;
    text_truncate(&archive->member_name, 0);
    if (length)
        text_add_span(&archive->member_name, (const char *)field.data, length);
}

// GNU writes "/N" for a name in its table; BSD writes "#1/N" for one of N bytes before the data.
static bool read_name(struct archive *archive, struct bytes field)
{
    if (field.data[0] == '/') {
        uint64_t offset = decimal_field(field.data + 1, NAME_SIZE - 1);
        field = bytes_slice(archive->long_names, offset, archive->long_names.size - offset);
    } else if (bytes_start_with(field, "#1/", 3)) {
        uint64_t length = decimal_field(field.data + 3, NAME_SIZE - 3);
        field = bytes_slice(archive->member, 0, length);
        archive->member = bytes_slice(archive->member, length, archive->member.size - length);
    }
    set_name(archive, field);
    return field.data != NULL;
}

struct error *archive_next(struct archive *archive, bool *found)
{
    struct cursor *cursor = &archive->cursor;

    *found = false;
    while (!*found && cursor_left(cursor) > 0) {
        uint64_t start = cursor_offset(cursor);
        struct bytes header = cursor_bytes(cursor, HEADER_SIZE);
        if (!header.data || memcmp(header.data + HEADER_SIZE - 2, "`\n", 2) != 0)
            return error_damaged("the archive is truncated or invalid at byte %" PRIu64, start);

        bool is_table = header.data[0] == '/' && decimal_field(header.data + 1, 1) == UINT64_MAX;
        uint64_t size = decimal_field(header.data + SIZE_OFFSET, SIZE_SIZE);
        archive->member = cursor_bytes(cursor, archive->is_thin && !is_table ? 0 : size);
        if (cursor->failed)
            return error_damaged("truncated: the member at byte %" PRIu64 " is cut short", start);
        cursor_skip(cursor, MIN(cursor_offset(cursor) % 2, cursor_left(cursor)));

        if (bytes_start_with(header, "//", 2))
            archive->long_names = archive->member;
        else if (!is_table && !read_name(archive, bytes_slice(header, 0, NAME_SIZE)))
            return error_damaged("the member at byte %" PRIu64 " has no name", start);
        *found = !is_table && !strstr(text_string(&archive->member_name), "__.SYMDEF");
    }
    return NULL;
}
