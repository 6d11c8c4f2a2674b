// The file names at the head of a unit's line table, which DW_AT_decl_file indexes.
//
// libdwarf would allocate every name of every unit, which costs more than decoding all the types.
#pragma once

#include "frontend/dwarf/scan/unit_root.h"

struct listed_file {
    const char *name;
    uint64_t directory;
    uint64_t hash; // 0 until it is asked for
};

struct file_table {
    const struct unit_root *root;
    bool is_read;
    VECTOR(struct listed_file) directories;
    VECTOR(struct listed_file) files;
};

// Points the table at another unit. It is read on first use; a damaged one has no files.
void file_table_reset(struct file_table *table, const struct unit_root *root);
void file_table_free(struct file_table *table);

// Normalized, and absolute if the unit gives its directory. NULL if there is no such file.
char *file_table_path(struct file_table *table, uint64_t index);

// Equal only for equal paths, and cheaper than building them.
uint64_t file_table_hash(struct file_table *table, uint64_t index);
