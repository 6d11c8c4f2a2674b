#include "frontend/btf/blob.h"

#include "base/cursor.h"
#include "base/text.h"
#include "frontend/btf/libbpf.h"

// Sets `*size` to that of the whole blob, which starts where `bytes` does.
static struct error *read_header(struct bytes bytes, struct btf_blob *blob, uint64_t *size)
{
    struct cursor header = cursor_at(bytes, 0, bytes_start_with(bytes, "\xeb\x9f", 2));
    uint16_t magic = cursor_u16(&header);
    uint8_t version = cursor_u8(&header);

    cursor_skip(&header, 1);
    uint64_t length = cursor_u32(&header);
    uint64_t types = length + cursor_u32(&header);
    uint64_t types_size = cursor_u32(&header);
    uint64_t strings = length + cursor_u32(&header);
    uint64_t strings_size = cursor_u32(&header);

    if (header.failed)
        return error_damaged("truncated: the BTF header is incomplete");
    if (magic != BTF_MAGIC || length < sizeof(struct btf_header))
        return error_damaged("the BTF header is invalid");
    if (version != BTF_VERSION)
        return error_new(ERROR_INPUT, "has BTF of version %u, and only version %d is read", version,
                         BTF_VERSION);

    *size = MAX(types + types_size, strings + strings_size);
    *blob = (struct btf_blob){bytes_slice(bytes, 0, *size), bytes_slice(bytes, types, types_size),
                              bytes_slice(bytes, strings, strings_size), header.big_endian};
    if (!blob->types.data || !blob->strings.data)
        return error_damaged("truncated: the BTF's %s run past its end",
                             blob->types.data ? "strings" : "types");
    if (strings_size && blob->strings.data[strings_size - 1] != '\0')
        return error_damaged("the last string of the BTF has no end");
    return NULL;
}

struct error *btf_blobs_find(struct bytes section, btf_blob_list *blobs)
{
    uint64_t at = 0;

    do {
        struct btf_blob blob;
        uint64_t size = 0;

        PASS(read_header(bytes_slice(section, at, section.size - at), &blob, &size));
        VECTOR_PUSH(blobs, blob);
        at += size;
        while (at < section.size && section.data[at] == 0) // a linker's padding
            at++;
    } while (at < section.size);
    return NULL;
}

static void add_number(struct text *joined, uint64_t value, unsigned size, bool big_endian)
{
    uint8_t bytes[sizeof value];

    store_unsigned(bytes, size, big_endian, value);
    text_add_span(joined, (const char *)bytes, size);
}

static void add_bytes(struct text *joined, struct bytes bytes)
{
    if (bytes.size)
        text_add_span(joined, (const char *)bytes.data, bytes.size);
}

// Debian 12's libbpf takes split BTF only from a file of its own, not from memory. But a base with
// its continuation appended, types to types and strings to strings, is one ordinary blob.
static void join(const struct btf_blob *base, const struct btf_blob *blob, struct text *joined)
{
    uint64_t types = base->types.size + blob->types.size;
    uint64_t strings = base->strings.size + blob->strings.size;
    const uint64_t words[] = {sizeof(struct btf_header), 0, types, types, strings};

    text_reserve(joined, sizeof(struct btf_header) + types + strings);
    add_number(joined, BTF_MAGIC, 2, blob->big_endian);
    add_number(joined, BTF_VERSION, 1, blob->big_endian);
    add_number(joined, 0, 1, blob->big_endian);
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        add_number(joined, words[i], 4, blob->big_endian);
    add_bytes(joined, base->types);
    add_bytes(joined, blob->types);
    add_bytes(joined, base->strings);
    add_bytes(joined, blob->strings);
}

struct error *btf_blob_parse(const struct btf_blob *blob, const struct btf_blob *base,
                             struct btf **result)
{
    SCOPED(text_free) struct text joined = {0};
    struct bytes bytes = blob->whole;

    PASS(load_libbpf());
    // Joining also drops what a newer header has added, which an older libbpf would refuse.
    if (base || bytes.size != sizeof(struct btf_header) + blob->types.size + blob->strings.size) {
        join(base ? base : &(struct btf_blob){0}, blob, &joined);
        bytes = (struct bytes){(const uint8_t *)joined.data, joined.length};
    }

    libbpf_print_fn_t printer = libbpf.set_print(NULL);
    *result = bytes.size <= INT32_MAX ? libbpf.new(bytes.data, (uint32_t)bytes.size) : NULL;
    libbpf.set_print(printer);
    return *result ? NULL
                   : error_damaged("a type in the BTF is cut short, or of a kind that libbpf %s "
                                   "does not know",
                                   libbpf.version_string());
}
