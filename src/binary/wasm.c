// WebAssembly modules. DWARF is in custom sections, and an object's offsets between them are
// already filled in.
#include "binary/image.h"

#include "base/cursor.h"
#include "base/text.h"

enum {
    HEADER_SIZE = 8,
    SECTION_CUSTOM = 0,
};

static struct error *read_custom_section(struct image *image, struct bytes payload)
{
    struct cursor cursor = cursor_at(payload, 0, false);
    struct bytes name = cursor_bytes(&cursor, cursor_uleb(&cursor));

    if (cursor.failed)
        return error_damaged("a custom section has no name");

    struct section section = {
        .name = arena_strndup(&image->arena, (const char *)name.data, name.size),
        .size = cursor_left(&cursor),
    };
    PASS(image_add_section(image, section, (uint64_t)(cursor.next - image->bytes.data),
                           section.size));
    if (strings_equal(section.name, "linking"))
        image->is_relocatable = true;
    else if (strings_equal(section.name, "build_id"))
        image->build_id = cursor_bytes(&cursor, cursor_uleb(&cursor));
    return NULL;
}

// No header says whether a module is wasm32 or wasm64, but its first unit of DWARF does.
static unsigned find_pointer_size(const struct image *image)
{
    const struct section *info = image_find_section(image, ".debug_info");
    struct cursor unit = cursor_at(info ? info->bytes : (struct bytes){0}, 4, false);

    cursor_skip(&unit, cursor_u16(&unit) >= 5 ? 1 : 4);
    return cursor_u8(&unit) == 8 ? 8 : 4;
}

static struct error *wasm_read_headers(struct image *image)
{
    struct cursor cursor = cursor_at(image->bytes, HEADER_SIZE, false);

    while (cursor_left(&cursor) > 0) {
        uint8_t type = cursor_u8(&cursor);
        struct bytes payload = cursor_bytes(&cursor, cursor_uleb(&cursor));

        if (type == SECTION_CUSTOM && !cursor.failed)
            PASS(read_custom_section(image, payload));
    }
    if (cursor.failed)
        return error_damaged("truncated: a section runs past the end of the file");
    image->target = (struct target){MACHINE_WASM, PLATFORM_WASM, find_pointer_size(image), false};
    return NULL;
}

const struct image_format wasm_format = {
    "WebAssembly", wasm_read_headers, NULL, NULL, NULL,
};
