#include "frontend/dwarf/frames/code_index.h"

#include "base/text.h"
#include "frontend/dwarf/decoder.h"
#include "frontend/dwarf/frames/sections.h"
#include "frontend/dwarf/scan/scan.h"
#include "frontend/dwarf/sources.h"
#include "frontend/dwarf/walk.h"

struct function_range {
    struct code_range range;
    uint64_t offset;
};

struct open_unit {
    struct code_unit code;
    bool is_sound, knows_functions, knows_outline;
    VECTOR(struct function_range) functions;
    struct outline outline;
};

struct unit_range {
    struct code_range range;
    const struct unit *unit;
};

struct code_index {
    struct build *build;
    struct store *store;
    const struct read_options *options;
    struct decoder *decoder;
    struct scanner scanner;
    VECTOR(struct unit_range) unit_ranges; // in the order of the file
    struct map units, lists;               // by unit, and by source
    struct arena arena;
};

static const struct list_sections *lists_of(struct code_index *index, const struct source *source)
{
    struct list_sections *lists = map_get(&index->lists, (uintptr_t)source);
    bool is_split = source->flavor == FLAVOR_SPLIT;

    if (!lists) {
        lists = ARENA_NEW(&index->arena, struct list_sections);
        lists->locations = load_debug_section(source->image, "loclists", is_split, &index->arena);
        lists->ranges = load_debug_section(source->image, "rnglists", is_split, &index->arena);
        lists->old_locations = load_debug_section(source->image, "loc", is_split, &index->arena);
        lists->old_ranges = load_debug_section(source->image, "ranges", is_split, &index->arena);
        map_put(&index->lists, (uintptr_t)source, lists);
    }
    return lists;
}

// NULL if it is damaged.
static struct open_unit *open_unit(struct code_index *index, const struct unit *unit)
{
    struct open_unit *open = map_get(&index->units, (uintptr_t)unit);

    if (!open) {
        const struct open_unit *skeleton = unit->source->flavor == FLAVOR_SPLIT && unit->parent_unit
                                               ? open_unit(index, unit->parent_unit)
                                               : NULL;

        open = ARENA_NEW(&index->arena, struct open_unit);
        open->code.lists = lists_of(index, unit->source);
        open->code.skeleton = skeleton ? &skeleton->code : NULL;
        open->is_sound = code_unit_open(&open->code, unit);
        map_put(&index->units, (uintptr_t)unit, open);
    }
    return open->is_sound ? open : NULL;
}

// A skeleton has the addresses, and its split unit the functions. Few units are needed again, so
// these are not kept open.
static void add_unit_ranges(struct code_index *index, const struct unit *unit)
{
    const struct unit *in_program = unit->source->flavor == FLAVOR_SPLIT ? unit->parent_unit : unit;
    SCOPED(code_unit_close) struct code_unit code = {0};
    AUTO(free) code_ranges ranges = {0};

    if (unit->is_type_unit || !in_program || !code_unit_open(&code, in_program) ||
        (in_program == unit && code.root.dwo_name))
        return;
    code.lists = lists_of(index, in_program->source);
    code_entry_ranges(&code, &code.top, &ranges);
    VECTOR_EACH (range, &ranges)
        VECTOR_PUSH(&index->unit_ranges, (struct unit_range){*range, unit});
}

struct code_index *code_index_new(struct build *build, struct store *store,
                                  const struct read_options *options)
{
    struct code_index *index = xmalloc(sizeof *index);

    *index = (struct code_index){
        .build = build, .store = store, .options = options, .decoder = decoder_new(store, options)};
    VECTOR_EACH (unit, &sources_of(build)->units)
        add_unit_ranges(index, *unit);
    return index;
}

void code_index_free(struct code_index *index)
{
    decoder_free(index->decoder);
    ARRAY_EACH (slot, index->units.slots, index->units.capacity) {
        struct open_unit *open = slot->value;

        if (!open)
            continue;
        code_unit_close(&open->code);
        outline_free(&open->outline);
        VECTOR_FREE(&open->functions);
    }
    scanner_free(&index->scanner);
    VECTOR_FREE(&index->unit_ranges);
    map_free(&index->units);
    map_free(&index->lists);
    arena_free(&index->arena);
    free(index);
}

// Functions lie at any depth: in namespaces, and in the local classes of other functions.
static void list_functions(struct open_unit *open)
{
    struct cursor cursor = code_unit_cursor(&open->code, open->code.root.unit->header_size);
    AUTO(free) code_ranges ranges = {0};
    struct code_entry entry;

    open->knows_functions = true;
    for (uint64_t offset = cursor_offset(&cursor); code_entry_read(&open->code, &cursor, &entry);
         offset = cursor_offset(&cursor)) {
        ranges.count = 0;
        if (entry.tag == DW_TAG_subprogram)
            code_entry_ranges(&open->code, &entry, &ranges);
        VECTOR_EACH (range, &ranges)
            VECTOR_PUSH(&open->functions, (struct function_range){*range, offset});
    }
}

static bool holds(struct code_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

// Several units can claim an inline function. A linker keeps the copy of the first.
struct code_place code_index_function_at(struct code_index *index, uint64_t address)
{
    VECTOR_EACH (candidate, &index->unit_ranges) {
        struct open_unit *open =
            holds(candidate->range, address) ? open_unit(index, candidate->unit) : NULL;

        if (!open)
            continue;
        if (!open->knows_functions)
            list_functions(open);
        VECTOR_EACH (function, &open->functions)
            if (holds(function->range, address))
                return (struct code_place){&open->code, function->offset};
    }
    return (struct code_place){0};
}

static struct open_unit *open_target(struct code_index *index, const struct unit *from,
                                     struct die_place place)
{
    if (!place.unit)
        return NULL;
    unit_note_referrer(place.unit, from);
    return open_unit(index, place.unit);
}

struct code_place code_index_follow(struct code_index *index, const struct code_unit *from,
                                    struct raw_attribute reference)
{
    struct die_place place =
        reference.form ? unit_follow(from->root.unit, reference.value) : (struct die_place){0};
    const struct open_unit *open = open_target(index, from->root.unit, place);

    return (struct code_place){open ? &open->code : NULL, place.offset};
}

// It has no entries if the unit is damaged.
static struct outline *outline_of(struct code_index *index, struct open_unit *open)
{
    const struct unit *unit = open->code.root.unit;
    struct outline *outline = &open->outline;

    if (open->knows_outline)
        return outline;
    open->knows_outline = true;
    outline->options = index->options;
    if (!succeeded(outline_begin(outline, unit)) ||
        !succeeded(scan_unit(&index->scanner, outline)) ||
        (!outline->has_traits && !succeeded(walk_unit(unit, outline))))
        outline->entries.count = 0;
    return outline;
}

static const struct type *decode(struct code_index *index, struct outline *outline, uint32_t entry,
                                 enum reach reach)
{
    const struct type *type = NULL;

    return entry && succeeded(decoder_decode(index->decoder, outline, entry, reach,
                                             index->build->id, &type))
               ? type
               : NULL;
}

const struct type *code_index_type(struct code_index *index, struct code_place place)
{
    if (!place.unit)
        return NULL;

    struct outline *outline = outline_of(index, open_unit(index, place.unit->root.unit));
    return decode(index, outline, outline_find(outline, place.offset), REACH_VALUE);
}

const char *code_index_unit_name(struct code_index *index, const struct code_unit *unit)
{
    return store_string(index->store, unit->root.name);
}

// dwz moves what several units define alike into units of their own, which those then import.
static void find_records_in(struct code_index *index, struct open_unit *open, const char *name,
                            struct map *searched, record_list *records)
{
    if (!open || !map_add(searched, (uintptr_t)open))
        return;

    const struct unit *unit = open->code.root.unit;
    struct outline *outline = outline_of(index, open);
    for (uint32_t i = 1; i < outline->entries.count; i++) {
        const struct entry *entry = outline_entry(outline, i);
        const struct type *type =
            tag_is_record(entry->tag) ? decode(index, outline, i, REACH_MENTION) : NULL;

        if (entry->tag == DW_TAG_imported_unit) {
            struct form_value import = {entry->origin_class, entry->origin};

            find_records_in(index, open_target(index, unit, unit_follow(unit, import)), name,
                            searched, records);
        }
        if (type && type->name == name && (type = decode(index, outline, i, REACH_VALUE)) &&
            type->record)
            VECTOR_PUSH(records, type->record);
    }
}

void code_index_find_records(struct code_index *index, const char *unit_name, const char *name,
                             record_list *records)
{
    SCOPED(map_free) struct map searched = {0};

    VECTOR_EACH (unit, &sources_of(index->build)->units) {
        struct unit_root root;

        if (!succeeded(unit_read_root(*unit, &root)))
            continue;
        unit_root_inherit(&root);
        if (strings_equal(root.name, unit_name))
            find_records_in(index, open_unit(index, *unit), name, &searched, records);
    }
}
