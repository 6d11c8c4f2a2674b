#include "frontend/dwarf/list_sources.h"

#include "frontend/dwarf/scan/file_table.h"
#include "frontend/dwarf/sources.h"

void list_unit_sources(struct build *build, struct store *store, string_list *paths)
{
    SCOPED(map_free) struct map seen = {0};
    SCOPED(file_table_free) struct file_table table = {0};

    VECTOR_EACH (unit, &sources_of(build)->units) {
        struct unit_root root;

        if ((*unit)->is_type_unit || !succeeded(unit_read_root(*unit, &root)))
            continue;
        unit_root_inherit(&root);
        file_table_reset(&table, &root);
        // Asking for the first file reads the table, and so sets its count.
        for (size_t i = 0; i == 0 || i < table.files.count; i++) {
            const struct listed_file *file = file_table_find(&table, i);
            AUTO(free)
            char *path = file && map_add(&seen, file_table_hash(&table, i))
                             ? file_table_path(&table, file)
                             : NULL;

            if (path)
                VECTOR_PUSH(paths, store_string(store, path));
        }
    }
}
