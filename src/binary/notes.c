#include "binary/notes.h"

#include <elf.h>

static void skip_padding(struct cursor *notes, uint64_t align)
{
    uint64_t at = cursor_offset(notes);

    cursor_skip(notes, MIN(align_up(at, align == 8 ? 8 : 4) - at, cursor_left(notes)));
}

bool notes_next(struct cursor *notes, uint64_t align, struct note *note)
{
    uint32_t owner_size = cursor_u32(notes);
    uint32_t content_size = cursor_u32(notes);

    note->type = cursor_u32(notes);
    note->owner = cursor_bytes(notes, owner_size);
    skip_padding(notes, align);
    note->content = cursor_bytes(notes, content_size);
    skip_padding(notes, align);
    return !notes->failed;
}

struct bytes notes_find_build_id(struct cursor notes, uint64_t align)
{
    for (struct note note; notes_next(&notes, align, &note);)
        if (note.type == NT_GNU_BUILD_ID && bytes_start_with(note.owner, "GNU", 4))
            return note.content;
    return (struct bytes){0};
}
