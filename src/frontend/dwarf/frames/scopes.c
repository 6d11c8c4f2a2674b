// A function's DIE holds its variables, its blocks and the calls that were inlined into it, and
// those hold the same again. One frame on the stack has the variables of all that cover its
// address:
//
//   subprogram main                     0x1100 - 0x1400
//     variable app                      frame base - 96
//     lexical_block                     0x1180 - 0x11c0      passed over for address 0x1234
//     inlined_subroutine run, line 12   0x1200 - 0x1300
//       formal_parameter queue          rbx from 0x1200 to 0x1260
//
// For `app` the code is at line 12, and for `queue` wherever the line table says.
#include "frontend/dwarf/frames/scopes.h"

#include "frontend/dwarf/frames/code_index.h"
#include "frontend/dwarf/frames/expression.h"
#include "frontend/dwarf/frames/lines.h"

enum {
    MAX_SCOPE_DEPTH = 256,
    MAX_ORIGIN_CHAIN_LENGTH = 8,
};

struct found_variable {
    struct frame_variable variable;
    uint64_t line; // of its declaration, or 0
    size_t level;  // how many inlined calls lie around it
    bool has_listed_place;
};

struct scope_walk {
    struct code_index *index;
    const struct code_unit *unit;
    struct cursor cursor;
    uint64_t address;
    struct expression_context context;
    VECTOR(struct found_variable) found;
    VECTOR(uint64_t) lines; // by level: where the code is
    struct arena *arena;
};

// A variable of an inlined or cloned function leaves all but its place to an *abstract origin*.
static void describe_variable(struct code_index *index, const struct code_unit *unit,
                              struct code_entry entry, struct found_variable *found)
{
    for (int steps = 0; steps < MAX_ORIGIN_CHAIN_LENGTH; steps++) {
        found->line = found->line ? found->line : entry.line.value.number;
        if (entry.type.form) {
            found->variable.type =
                code_index_type(index, code_index_follow(index, unit, entry.type));
            found->variable.unit = code_index_unit_name(index, unit);
            return;
        }

        struct code_place origin = code_index_follow(index, unit, entry.origin);
        if (!origin.unit)
            return;
        unit = origin.unit;

        struct cursor cursor = code_unit_cursor(unit, origin.offset);
        if (!code_entry_read(unit, &cursor, &entry))
            return;
    }
}

static void add_variable(struct scope_walk *walk, const struct code_entry *entry, size_t level)
{
    AUTO(free) piece_list pieces = {0};
    struct found_variable found = {.level = level,
                                   .has_listed_place = location_is_listed(entry->location)};

    expression_read_pieces(code_location_at(walk->unit, entry->location, walk->address),
                           &walk->context, &pieces);
    // A function's static variables are among those with a fixed address.
    if (pieces.count == 0 ||
        (pieces.items[0].formula.base == FROM_LOAD_BIAS && !pieces.items[0].is_value))
        return;
    describe_variable(walk->index, walk->unit, *entry, &found);
    found.variable.pieces = ARENA_COPY_VECTOR(walk->arena, &pieces);
    found.variable.piece_count = pieces.count;
    found.variable.is_assigned = entry->tag == DW_TAG_formal_parameter;
    if (found.variable.type)
        VECTOR_PUSH(&walk->found, found);
}

static bool covers_address(const struct scope_walk *walk, const struct code_entry *entry)
{
    AUTO(free) code_ranges ranges = {0};

    code_entry_ranges(walk->unit, entry, &ranges);
    VECTOR_EACH (range, &ranges)
        if (walk->address >= range->start && walk->address < range->end)
            return true;
    return false;
}

static void skip_children(struct scope_walk *walk)
{
    struct code_entry entry;

    for (size_t open = 1; open > 0 && code_entry_read(walk->unit, &walk->cursor, &entry);)
        open = entry.tag ? open + entry.has_children : open - 1;
}

static void read_children(struct scope_walk *walk, size_t level, unsigned depth)
{
    struct code_entry entry;

    while (code_entry_read(walk->unit, &walk->cursor, &entry) && entry.tag) {
        bool is_inlined = entry.tag == DW_TAG_inlined_subroutine && walk->lines.count == level &&
                          covers_address(walk, &entry);
        bool is_entered = is_inlined || entry.tag == DW_TAG_GNU_formal_parameter_pack ||
                          (entry.tag == DW_TAG_lexical_block && covers_address(walk, &entry));

        if (entry.tag == DW_TAG_variable || entry.tag == DW_TAG_formal_parameter)
            add_variable(walk, &entry, level);
        if (is_inlined)
            VECTOR_PUSH(&walk->lines, entry.call_line.value.number);
        if (entry.has_children && is_entered && depth < MAX_SCOPE_DEPTH)
            read_children(walk, level + is_inlined, depth + 1);
        else if (entry.has_children)
            skip_children(walk);
    }
}

// On the line of its declaration, a variable may still be waiting for its initializer.
static struct frame_scope keep_declared(struct scope_walk *walk)
{
    struct frame_variable *kept =
        ARENA_ARRAY(walk->arena, struct frame_variable, walk->found.count);
    size_t count = 0;

    VECTOR_EACH (found, &walk->found) {
        struct frame_variable variable = found->variable;
        uint64_t line = walk->lines.items[found->level];

        if (line && found->line > line && !variable.is_assigned)
            continue;
        variable.is_constructed = found->line && found->line < line;
        // A list names the addresses at which a register has the value. In memory, it names only
        // where the variable's place is.
        variable.is_assigned |= found->has_listed_place && variable.pieces[0].is_value;
        kept[count++] = variable;
    }
    return (struct frame_scope){kept, count};
}

static struct frame_scope read_scope(void *index, uint64_t address, struct arena *arena)
{
    struct code_place place = code_index_function_at(index, address);
    if (!place.unit)
        return (struct frame_scope){0};

    const struct code_unit *unit = place.unit;
    struct scope_walk walk = {.index = index,
                              .unit = unit,
                              .cursor = code_unit_cursor(unit, place.offset),
                              .address = address,
                              .context.root = &unit->root,
                              .arena = arena};
    struct code_entry function;
    if (code_entry_read(unit, &walk.cursor, &function) && function.has_children) {
        walk.context.frame_base =
            expression_read(code_location_at(unit, function.frame_base, address), &walk.context);
        read_children(&walk, 0, 0);
    }
    VECTOR_PUSH(&walk.lines,
                line_of_address(unit->skeleton ? &unit->skeleton->root : &unit->root, address));

    struct frame_scope scope = keep_declared(&walk);
    VECTOR_FREE(&walk.found);
    VECTOR_FREE(&walk.lines);
    return scope;
}

// After link-time optimization, the code is in a unit of the linker's making, and its origin in the
// one that has the source.
static const char *unit_at(void *index, uint64_t address)
{
    struct code_place place = code_index_function_at(index, address);
    if (!place.unit)
        return NULL;

    struct cursor cursor = code_unit_cursor(place.unit, place.offset);
    struct code_entry function;
    const struct code_unit *origin =
        code_entry_read(place.unit, &cursor, &function)
            ? code_index_follow(index, place.unit, function.origin).unit
            : NULL;
    return code_index_unit_name(index, origin && origin->root.name ? origin : place.unit);
}

static void *open_index(struct build *build, struct store *store,
                        const struct read_options *options)
{
    return code_index_new(build, store, options);
}

static void close_index(void *index)
{
    code_index_free(index);
}

static void find_records(void *index, const char *unit, const char *name, record_list *records)
{
    code_index_find_records(index, unit, name, records);
}

const struct frame_reader dwarf_frame_reader = {open_index, close_index, read_scope, unit_at,
                                                find_records};
