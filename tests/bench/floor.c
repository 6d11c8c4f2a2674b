// Usage: floor FILE. The least that any reader must do: inflate the sections that hold types, then
// step over every DIE, on all cores. It prints how many there were.
#include "base/parallel.h"
#include "frontend/dwarf/scan/unit_root.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

// Bytes of fixed size, and then a value whose size must be read.
struct stride {
    uint32_t skip;
    struct form form; // LAYOUT_FIXED ends the DIE
};

struct table {
    VECTOR(struct stride) strides;
    VECTOR(uint32_t) first_by_code;
};

struct floor {
    const struct source *source;
    atomic_uint_fast64_t dies;
    atomic_bool failed;
};

static void read_table(struct table *table, const struct unit *unit)
{
    struct cursor cursor = cursor_at(unit_abbreviations(unit), 0, false);

    for (uint64_t code; (code = cursor_uleb(&cursor)) != 0;) {
        struct attribute_spec spec;
        uint32_t skip = 0;

        cursor_uleb(&cursor);
        cursor_skip(&cursor, 1);
        while (table->first_by_code.count <= code)
            VECTOR_PUSH(&table->first_by_code, 0);
        table->first_by_code.items[code] = (uint32_t)table->strides.count;
        while (attribute_spec_next(&cursor, &spec)) {
            struct form form = form_describe(spec.form, unit->sizes);

            if (form.layout == LAYOUT_FIXED || form.layout == LAYOUT_IMPLICIT) {
                skip += form.size;
                continue;
            }
            VECTOR_PUSH(&table->strides, (struct stride){skip, form});
            skip = 0;
        }
        VECTOR_PUSH(&table->strides, (struct stride){skip, {.layout = LAYOUT_FIXED}});
    }
}

static inline void step_over_die(struct cursor *cursor, const struct stride *stride)
{
    for (;; stride++) {
        cursor_skip(cursor, stride->skip);
        if (stride->form.layout == LAYOUT_FIXED)
            return;
        if (stride->form.layout == LAYOUT_STRING)
            cursor_string(cursor);
        else if (stride->form.layout != LAYOUT_BLOCK)
            cursor_uleb(cursor);
        else
            cursor_skip(cursor, stride->form.size ? cursor_unsigned(cursor, stride->form.size)
                                                  : cursor_uleb(cursor));
    }
}

static void step_over_unit(void *context, size_t index)
{
    struct floor *floor = context;
    const struct unit *unit = floor->source->units.items[index];
    struct cursor cursor = cursor_at(unit->bytes, unit->header_size, unit_is_big_endian(unit));
    struct table table = {0};
    uint64_t dies = 0;

    read_table(&table, unit);
    while (cursor_left(&cursor) > 0) {
        uint64_t code = cursor_uleb(&cursor);

        if (code >= table.first_by_code.count)
            cursor_fail(&cursor);
        else if (code != 0)
            step_over_die(&cursor, table.strides.items + table.first_by_code.items[code]);
        dies += code != 0;
    }
    floor->dies += dies;
    if (cursor.failed)
        floor->failed = true;
    VECTOR_FREE(&table.strides);
    VECTOR_FREE(&table.first_by_code);
}

static struct error *step_over_file(const char *path, struct floor *floor)
{
    AUTO(image_close) struct image *image = NULL;
    AUTO(source_close) struct source *source = NULL;
    unsigned threads = parallel_default_threads();

    PASS(image_open_path(path, path, &image));
    PASS(source_open(image, FLAVOR_PLAIN, 0, threads, &source));
    source_find_all_units(source);
    PASS(TAKE(source->failure));
    floor->source = source;
    parallel_for(source->units.count, threads, step_over_unit, floor);
    return floor->failed ? error_damaged("a unit is invalid") : NULL;
}

int main(int count, char **arguments)
{
    struct floor floor = {0};
    AUTO(error_free)
    struct error *error = count == 2 ? step_over_file(arguments[1], &floor)
                                     : error_new(ERROR_INPUT, "usage: floor FILE");

    if (error)
        (void)fprintf(stderr, "floor: %s\n", error->message);
    else
        printf("%" PRIu64 " DIEs\n", (uint64_t)floor.dies);
    return error != NULL;
}
