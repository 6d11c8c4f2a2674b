#include "frontend/dwarf/scan/file_table.h"

#include "base/hash.h"
#include "base/path.h"

#include <dwarf.h>

enum {
    MAX_FIELDS = 16,
};

struct header {
    struct cursor cursor;
    struct form_sizes sizes;
    const struct unit_root *root;
};

void file_table_reset(struct file_table *table, const struct unit_root *root)
{
    table->root = root;
    table->is_read = false;
    table->directories.count = table->files.count = 0;
}

void file_table_free(struct file_table *table)
{
    VECTOR_FREE(&table->directories);
    VECTOR_FREE(&table->files);
}

static void add_entry(struct file_table *table, bool is_file, struct listed_file entry)
{
    if (is_file)
        VECTOR_PUSH(&table->files, entry);
    else
        VECTOR_PUSH(&table->directories, entry);
}

// Before DWARF 5, entry 0 of each list is not written.
static void read_plain_list(struct file_table *table, struct cursor *cursor, bool is_file)
{
    add_entry(table, is_file, (struct listed_file){0});
    for (const char *name; *(name = cursor_string(cursor));) {
        add_entry(
            table, is_file,
            (struct listed_file){.name = name, .directory = is_file ? cursor_uleb(cursor) : 0});
        if (is_file) {
            cursor_uleb(cursor);
            cursor_uleb(cursor);
        }
    }
}

static void read_described_list(struct file_table *table, struct header *header, bool is_file)
{
    struct cursor *cursor = &header->cursor;
    struct {
        uint64_t content, form;
    } fields[MAX_FIELDS] = {0};
    unsigned field_count = cursor_u8(cursor);

    if (field_count > MAX_FIELDS) {
        cursor_fail(cursor);
        return;
    }
    for (unsigned i = 0; i < field_count && !cursor->failed; i++) {
        fields[i].content = cursor_uleb(cursor);
        fields[i].form = cursor_uleb(cursor);
    }

    uint64_t count = cursor_uleb(cursor);
    for (count = MIN(count, cursor_left(cursor)); count > 0 && !cursor->failed; count--) {
        struct listed_file entry = {0};

        for (unsigned i = 0; i < field_count; i++) {
            struct form_value value = form_read(cursor, fields[i].form, 0, header->sizes);

            if (fields[i].content == DW_LNCT_directory_index)
                entry.directory = value.number;
            else if (fields[i].content == DW_LNCT_path && value.class == CLASS_INLINE_STRING)
                entry.name = (const char *)cursor->start + value.number;
            else if (fields[i].content == DW_LNCT_path)
                entry.name = unit_string(header->root, value);
        }
        add_entry(table, is_file, entry);
    }
}

static void read_header(struct file_table *table, const struct unit_root *root, uint64_t offset)
{
    struct header header = {
        .cursor = cursor_at(root->unit->source->sections.of[DEBUG_LINE], offset,
                            unit_is_big_endian(root->unit)),
        .sizes = root->unit->sizes,
        .root = root,
    };
    struct cursor *cursor = &header.cursor;

    read_initial_length(cursor, &header.sizes.offset_size);
    uint16_t version = cursor_u16(cursor);
    cursor_skip(cursor, (version >= 5 ? 2U : 0U) + header.sizes.offset_size + (version >= 4) + 4U);
    cursor_skip(cursor, cursor_u8(cursor) - UINT64_C(1));
    for (int is_file = 0; is_file <= 1; is_file++) {
        if (version >= 5)
            read_described_list(table, &header, is_file);
        else
            read_plain_list(table, cursor, is_file);
    }
    if (cursor->failed || version < 2 || version > 5)
        table->files.count = 0;
}

// A split compile unit names no line table. gcc writes one into the .dwo, and clang uses the
// skeleton's, keeping the one in the .dwo for type units.
static void read_table(struct file_table *table)
{
    const struct unit_root *root = table->root;
    const struct unit *unit = root->unit;
    struct unit_root skeleton;

    table->is_read = true;
    if (root->has_line_table)
        read_header(table, root, root->line_table);
    else if (unit->source->flavor != FLAVOR_SPLIT)
        return;
    else if (root->producer && starts_with(root->producer, "GNU "))
        read_header(table, root, unit->line_start);
    else if (unit->parent_unit && succeeded(unit_read_root(unit->parent_unit, &skeleton)) &&
             skeleton.has_line_table)
        read_header(table, &skeleton, skeleton.line_table);
}

struct listed_file *file_table_find(struct file_table *table, uint64_t index)
{
    if (!table->is_read)
        read_table(table);
    if (index >= table->files.count || !table->files.items[index].name ||
        table->files.items[index].directory >= table->directories.count)
        return NULL;
    return &table->files.items[index];
}

// Directory 0 is the compiler's own, and the others count from it.
static char *directory_path(const struct file_table *table, uint64_t index)
{
    const char *listed = table->directories.items[index].name;
    const char *base = table->directories.items[0].name;

    base = table->root->directory ? table->root->directory : base;
    if (!listed || (index == 0 && !path_is_absolute(listed)))
        return xstrdup(base ? base : "");

    char *path = path_join(base, listed);
    path_normalize(path);
    return path;
}

char *file_table_path(const struct file_table *table, const struct listed_file *file)
{
    AUTO(free) char *directory = directory_path(table, file->directory);
    char *path = path_join(directory, file->name);
    path_normalize(path);
    return path;
}

uint64_t file_table_hash(struct file_table *table, uint64_t index)
{
    struct listed_file *file = file_table_find(table, index);

    if (!file)
        return 0;
    if (!file->hash) {
        struct listed_file *directory = &table->directories.items[file->directory];

        if (!directory->hash) {
            AUTO(free) char *path = directory_path(table, file->directory);
            directory->hash = hash_string(path);
        }
        file->hash = hash_mix_string(directory->hash, file->name);
    }
    return file->hash;
}
