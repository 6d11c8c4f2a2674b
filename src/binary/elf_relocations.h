// The entries of an ELF relocation table, in each of its encodings.
//
//   REL, RELA   an array of {offset, symbol and type, and with RELA an addend}
//   CREL        LLVM's compact form: each entry has only the fields that changed, as differences
//   APS2        Android's packed form: groups of entries that share some of their fields
//
// RELR, a bitmap of the words that hold addresses, needs no reading, as those words are in place.
#pragma once

#include "base/error.h"
#include "target/target.h"

enum table_encoding {
    TABLE_NONE, // the section is no table, or none that has to be read
    TABLE_REL,
    TABLE_RELA,
    TABLE_CREL,
    TABLE_ANDROID_REL,
    TABLE_ANDROID_RELA,
    TABLE_UNSUPPORTED,
};

struct elf_table {
    enum table_encoding encoding;
    struct bytes bytes;
    const struct target *target;
    bool is_64_bit;
    uint64_t max_entries; // a few packed bytes can claim any number
};

struct elf_entry {
    uint64_t offset;
    uint32_t symbol, type;
    int64_t addend;
    bool has_addend;
};

typedef struct error *elf_entry_visitor(void *context, const struct elf_entry *entry);

// A section of an unknown type is taken for a table if it is named or linked like one.
enum table_encoding elf_table_encoding(uint32_t type, uint64_t flags, const char *name);

// The encoding is neither TABLE_NONE nor TABLE_UNSUPPORTED. Stops at the first error.
struct error *elf_table_visit(const struct elf_table *table, elf_entry_visitor *visit,
                              void *context) MUST_CHECK;
