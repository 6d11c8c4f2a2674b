// A bounds-checked reader of bytes. A read past the end returns 0 and marks the cursor as
// failed, so a parser checks once per structure rather than once per field.
#pragma once

#include "base/memory.h"

#include <string.h>

struct cursor {
    const uint8_t *start, *next, *end;
    bool big_endian;
    bool failed;
};

static inline uint64_t load_unsigned(const uint8_t *data, unsigned size, bool big_endian)
{
    uint64_t value = 0;

    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !big_endian && (size == 4 || size == 8)) {
        if (size == 4)
            memcpy(&value, data, 4);
        else
            memcpy(&value, data, 8);
        return value;
    }
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | data[big_endian ? i : size - 1 - i];
    return value;
}

static inline void store_unsigned(uint8_t *data, unsigned size, bool big_endian, uint64_t value)
{
    for (unsigned i = 0; i < size; i++, value >>= 8)
        data[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

// `size` is 1 to 8 bytes.
static inline int64_t sign_extend(uint64_t value, unsigned size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1) % 64;

    return (int64_t)(((value & (sign | (sign - 1))) ^ sign) - sign);
}

static inline struct cursor cursor_at(struct bytes bytes, uint64_t offset, bool big_endian)
{
    static const uint8_t nothing[1];
    const uint8_t *start = bytes.data ? bytes.data : nothing;

    return (struct cursor){start, start + MIN(offset, bytes.size), start + bytes.size, big_endian,
                           offset > bytes.size};
}

static inline uint64_t cursor_offset(const struct cursor *cursor)
{
    return (uint64_t)(cursor->next - cursor->start);
}

static inline uint64_t cursor_left(const struct cursor *cursor)
{
    return (uint64_t)(cursor->end - cursor->next);
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->failed = true;
    cursor->next = cursor->end;
}

static inline struct bytes cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (size > cursor_left(cursor)) {
        cursor_fail(cursor);
        return (struct bytes){0};
    }
    cursor->next += size;
    return (struct bytes){cursor->next - size, size};
}

static inline void cursor_skip(struct cursor *cursor, uint64_t size)
{
    (void)cursor_bytes(cursor, size);
}

static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned size)
{
    struct bytes bytes = cursor_bytes(cursor, size);

    return bytes.data ? load_unsigned(bytes.data, size, cursor->big_endian) : 0;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_unsigned(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_unsigned(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_unsigned(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_unsigned(cursor, 8);
}

static inline uint64_t cursor_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned shift = 0; cursor->next < cursor->end;) {
        uint8_t byte = *cursor->next++;

        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
        if (byte < 0x80)
            return is_signed && shift < 64 && (byte & 0x40) ? value | UINT64_MAX << shift : value;
    }
    cursor->failed = true;
    return 0;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    if (cursor->next < cursor->end && *cursor->next < 0x80)
        return *cursor->next++;
    return cursor_leb(cursor, false);
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
    return (int64_t)cursor_leb(cursor, true);
}

// Returns "" on failure.
static inline const char *cursor_string(struct cursor *cursor)
{
    const char *string = (const char *)cursor->next;
    const uint8_t *end = memchr(cursor->next, 0, cursor_left(cursor));

    if (!end) {
        cursor_fail(cursor);
        return "";
    }
    cursor->next = end + 1;
    return string;
}
