// The file names at the head of a unit's line table, which DW_AT_decl_file indexes.
//
// libdwarf would allocate every name of every unit, which costs more than decoding all the types.
#pragma once

#include "frontend/dwarf/scan/unit_root.h"

struct listed_file {
    const char *name;
    uint64_t directory;
    uint64_t hash;                 // 0 until it is asked for
    const char *path, *short_path; // as a record has them; NULL until the decoder has stored them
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

// NULL if there is no such file.
struct listed_file *file_table_find(struct file_table *table, uint64_t index);

// Normalized, and absolute if the unit gives its directory.
char *file_table_path(const struct file_table *table, const struct listed_file *file);

// Equal only for equal paths, and cheaper than building them.
uint64_t file_table_hash(struct file_table *table, uint64_t index);
