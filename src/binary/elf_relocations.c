#include "binary/elf_relocations.h"

#include "base/cursor.h"
#include "base/text.h"

#include <elf.h>

enum {
    SECTION_RELR = 19,
    SECTION_CREL = 0x40000014,
    SECTION_ANDROID_REL = 0x60000001,
    SECTION_ANDROID_RELA = 0x60000002,
    SECTION_ANDROID_RELR = 0x6fffff00,
};

// In CREL's header, which also has the count and by how many bits the offsets are shifted.
enum {
    CREL_SHIFT_MASK = 3,
    CREL_HAS_ADDENDS = 4,
    CREL_COUNT_SHIFT = 3,
};

// The lowest bits of a CREL entry's first number.
enum {
    CHANGES_SYMBOL = 1,
    CHANGES_TYPE = 2,
    CHANGES_ADDEND = 4,
};

// Of a group in Android's form.
enum {
    SHARES_INFO = 1,
    SHARES_STRIDE = 2,
    SHARES_ADDEND = 4,
    HAS_ADDENDS = 8,
};

struct table_reader {
    const struct elf_table *table;
    struct cursor cursor;
    unsigned word;
    elf_entry_visitor *visit;
    void *context;
};

enum table_encoding elf_table_encoding(uint32_t type, uint64_t flags, const char *name)
{
    switch (type) {
    case SHT_REL:
        return TABLE_REL;
    case SHT_RELA:
        return TABLE_RELA;
    case SECTION_CREL:
        return TABLE_CREL;
    case SECTION_ANDROID_REL:
        return TABLE_ANDROID_REL;
    case SECTION_ANDROID_RELA:
        return TABLE_ANDROID_RELA;
    case SECTION_ANDROID_RELR:
        return TABLE_NONE;
    default:
        return type > SECTION_RELR && ((flags & SHF_INFO_LINK) || starts_with(name, ".rel") ||
                                       starts_with(name, ".crel"))
                   ? TABLE_UNSUPPORTED
                   : TABLE_NONE;
    }
}

// libelf's GELF_R_* macros are wrong for little-endian MIPS64, whose r_info is a 32-bit symbol and
// then four bytes of types, the first type last.
static void split_info(const struct table_reader *reader, uint64_t info, struct elf_entry *entry)
{
    const struct target *target = reader->table->target;

    if (reader->word == 4) {
        entry->symbol = ELF32_R_SYM((uint32_t)info);
        entry->type = ELF32_R_TYPE(info);
    } else if (target->machine != MACHINE_MIPS) {
        entry->symbol = (uint32_t)ELF64_R_SYM(info);
        entry->type = (uint32_t)ELF64_R_TYPE(info);
    } else {
        entry->symbol = (uint32_t)(target->big_endian ? info >> 32 : info);
        entry->type = (uint8_t)(target->big_endian ? info : info >> 56);
    }
}

// The packed forms add up differences, which wrap round at the size of a word.
static struct error *deliver(const struct table_reader *reader, struct elf_entry entry)
{
    if (reader->cursor.failed)
        return error_damaged("a table of relocations is cut short");
    entry.offset = reader->word == 4 ? (uint32_t)entry.offset : entry.offset;
    entry.addend = sign_extend((uint64_t)entry.addend, reader->word);
    return reader->visit(reader->context, &entry);
}

static void add_to_addend(struct table_reader *reader, struct elf_entry *entry)
{
    entry->addend = (int64_t)((uint64_t)entry->addend + (uint64_t)cursor_sleb(&reader->cursor));
}

static struct error *visit_array(struct table_reader *reader)
{
    struct cursor *cursor = &reader->cursor;
    struct elf_entry entry = {.has_addend = reader->table->encoding == TABLE_RELA};

    while (cursor_left(cursor) > 0) {
        entry.offset = cursor_unsigned(cursor, reader->word);
        split_info(reader, cursor_unsigned(cursor, reader->word), &entry);
        if (entry.has_addend)
            entry.addend = (int64_t)cursor_unsigned(cursor, reader->word);
        PASS(deliver(reader, entry));
    }
    return NULL;
}

// An entry starts with a ULEB of the step in offset and the flags. Together they can need more than
// 64 bits, so its first byte is read apart from the rest.
static struct error *visit_compact(struct table_reader *reader)
{
    struct cursor *cursor = &reader->cursor;
    uint64_t header = cursor_uleb(cursor);
    struct elf_entry entry = {.has_addend = header & CREL_HAS_ADDENDS};
    unsigned flag_count = entry.has_addend ? 3 : 2;
    bool has_three_types = reader->word == 8 && reader->table->target->machine == MACHINE_MIPS;
    uint32_t type = 0;

    for (uint64_t left = header >> CREL_COUNT_SHIFT; left > 0; left--) {
        uint8_t first = cursor_u8(cursor);
        uint64_t step = (first & 0x7fU) >> flag_count;

        if (first & 0x80)
            step |= cursor_uleb(cursor) << (7 - flag_count);
        entry.offset += step << (header & CREL_SHIFT_MASK);
        entry.symbol += first & CHANGES_SYMBOL ? (uint32_t)cursor_sleb(cursor) : 0;
        type += first & CHANGES_TYPE ? (uint32_t)cursor_sleb(cursor) : 0;
        entry.type = has_three_types ? (uint8_t)type : type;
        if (entry.has_addend && (first & CHANGES_ADDEND))
            add_to_addend(reader, &entry);
        PASS(deliver(reader, entry));
    }
    return NULL;
}

// What the group shares comes first, and each entry then has the rest. `entry` is the one before.
static struct error *visit_group(struct table_reader *reader, uint64_t count,
                                 struct elf_entry *entry)
{
    struct cursor *cursor = &reader->cursor;
    int64_t flags = cursor_sleb(cursor);
    int64_t stride = flags & SHARES_STRIDE ? cursor_sleb(cursor) : 0;

    if (flags & SHARES_INFO)
        split_info(reader, (uint64_t)cursor_sleb(cursor), entry);
    if (!(flags & HAS_ADDENDS))
        entry->addend = 0;
    else if (flags & SHARES_ADDEND)
        add_to_addend(reader, entry);
    for (; count > 0; count--) {
        entry->offset += (uint64_t)(flags & SHARES_STRIDE ? stride : cursor_sleb(cursor));
        if (!(flags & SHARES_INFO))
            split_info(reader, (uint64_t)cursor_sleb(cursor), entry);
        if ((flags & (HAS_ADDENDS | SHARES_ADDEND)) == HAS_ADDENDS)
            add_to_addend(reader, entry);
        PASS(deliver(reader, *entry));
    }
    return NULL;
}

// "APS2", and then only SLEBs: the count, the offset to start from, and the groups.
static struct error *visit_android(struct table_reader *reader)
{
    struct cursor *cursor = &reader->cursor;
    struct elf_entry entry = {.has_addend = reader->table->encoding == TABLE_ANDROID_RELA};

    if (!bytes_start_with(cursor_bytes(cursor, 4), "APS2", 4))
        return error_new(ERROR_INPUT, "this version of packed relocations is unsupported");

    uint64_t left = (uint64_t)cursor_sleb(cursor);
    entry.offset = (uint64_t)cursor_sleb(cursor);
    while (left > 0) {
        uint64_t count = (uint64_t)cursor_sleb(cursor);

        if (cursor->failed || count > left || left > reader->table->max_entries)
            return error_damaged("a table of packed relocations is invalid");
        PASS(visit_group(reader, count, &entry));
        left -= count;
    }
    return NULL;
}

struct error *elf_table_visit(const struct elf_table *table, elf_entry_visitor *visit,
                              void *context)
{
    struct table_reader reader = {table, cursor_at(table->bytes, 0, table->target->big_endian),
                                  table->is_64_bit ? 8 : 4, visit, context};

    if (table->encoding == TABLE_REL || table->encoding == TABLE_RELA)
        return visit_array(&reader);
    return table->encoding == TABLE_CREL ? visit_compact(&reader) : visit_android(&reader);
}
