// WebAssembly modules. DWARF is in custom sections, and an object's offsets between them are
// already filled in.
#include "binary/wasm.h"

#include "base/cursor.h"
#include "base/path.h"

#include <ctype.h>

enum {
    HEADER_SIZE = 8,
    SECTION_CUSTOM = 0,
    SECTION_TYPE_COUNT = 16,
};

struct wasm_state {
    struct bytes standard[SECTION_TYPE_COUNT]; // by type; a module has each at most once
    const char *debug_path;
};

static const char *path_of_url(struct arena *arena, struct bytes bytes)
{
    char *url = arena_strndup(arena, bytes.size ? (const char *)bytes.data : "", bytes.size);
    char *out = url;

    for (const char *at = url; *at; at++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    if (starts_with(url, "file://"))
        return after_prefix(url, "file://");
    return strstr(url, "://") ? path_basename(url) : url;
}

static struct error *read_custom_section(struct image *image, struct bytes payload)
{
    struct wasm_state *state = image->format_state;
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
    else if (strings_equal(section.name, "external_debug_info"))
        state->debug_path = path_of_url(&image->arena, cursor_bytes(&cursor, cursor_uleb(&cursor)));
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
    struct wasm_state *state = ARENA_NEW(&image->arena, struct wasm_state);
    struct cursor cursor = cursor_at(image->bytes, HEADER_SIZE, false);

    image->format_state = state;
    while (cursor_left(&cursor) > 0) {
        uint8_t type = cursor_u8(&cursor);
        struct bytes payload = cursor_bytes(&cursor, cursor_uleb(&cursor));

        if (type == SECTION_CUSTOM && !cursor.failed)
            PASS(read_custom_section(image, payload));
        else if (type < SECTION_TYPE_COUNT)
            state->standard[type] = payload;
    }
    if (cursor.failed)
        return error_damaged("truncated: a section runs past the end of the file");
    image->target = (struct target){MACHINE_WASM, PLATFORM_WASM, find_pointer_size(image), false};
    return NULL;
}

const char *wasm_debug_path(const struct image *image)
{
    const struct wasm_state *state = image->format == &wasm_format ? image->format_state : NULL;

    return state && state->debug_path && *state->debug_path ? state->debug_path : NULL;
}

bool wasm_is_same_program(const struct image *image, const struct image *debug)
{
    const struct wasm_state *ours = image->format_state;
    const struct wasm_state *theirs = debug->format_state;

    if (image->format != &wasm_format || debug->format != &wasm_format)
        return false;
    for (size_t type = 0; type < SECTION_TYPE_COUNT; type++)
        if (theirs->standard[type].size &&
            !bytes_equal(ours->standard[type], theirs->standard[type]))
            return false;
    return true;
}

const struct image_format wasm_format = {
    "WebAssembly", wasm_read_headers, NULL, NULL, NULL,
};
