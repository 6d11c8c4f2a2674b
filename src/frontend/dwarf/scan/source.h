// A source: one set of DWARF sections, cut into its units.
//
// Units are independent, so they can be scanned side by side. A reference leads out of its unit in
// three ways: to another offset in .debug_info (LTO, dwz, Go), to a type unit by its signature, or
// into the file that dwz shares between programs.
//
// The units of a large source are found a batch at a time. The first can then be read while the
// rest is being inflated, and a search that ends early never touches the rest.
#pragma once

#include "base/map.h"
#include "binary/debug_sections.h"
#include "frontend/dwarf/scan/form.h"
#include "frontend/dwarf/scan/name_filter.h"

#include <pthread.h>
#include <stdatomic.h>

struct unit {
    struct source *source;
    enum debug_section_id section; // DEBUG_INFO or DEBUG_TYPES
    uint64_t offset;
    struct bytes bytes; // the header included
    uint32_t header_size;
    struct form_sizes sizes;
    bool is_type_unit;
    bool has_signature;
    uint64_t signature; // of a type unit's type, or a split unit's id
    uint64_t type_offset;
    uint64_t abbrev_offset;

    // Where the unit's share of each section starts, in a .dwp.
    uint64_t abbrev_start, line_start, str_offsets_start, locations_start, ranges_start;

    // Who speaks for a unit that does not name its own compiler or directory: the skeleton of a
    // split unit, or, in a dwz file, a unit of the program.
    const struct unit *parent_unit;

    struct name_filter defined_names; // only the thread that scans the unit touches it
};

typedef VECTOR(struct unit *) unit_list;

struct source {
    const struct image *image;
    enum debug_flavor flavor;
    struct debug_sections sections;
    struct source *shared; // the dwz file, or NULL
    uint64_t salt;         // tells its offsets from those of other sources
    unsigned threads;

    VECTOR(struct bytes) spare_abbrevs; // see plain_abbrevs.c

    unit_list units; // found so far: those of .debug_info, in order; then those of .debug_types
    size_t info_unit_count;
    struct map by_signature; // type units
    struct arena arena;
    uint64_t found_until;  // in .debug_info
    struct error *failure; // what ended the search for units, until someone takes it
    bool is_untrusted;     // it failed to inflate, so even the units before the damage may be wrong
    bool has_caught_up;    // the last batch took nearly all that had been inflated
    atomic_bool is_whole;  // no more units will be found

    // Compile units by their line table, for the units that share one; built on first use.
    bool knows_compile_units;
    struct map by_line_table;
    const struct unit *first_compile_unit;

    pthread_mutex_t lock; // for all that is found late
};

// Finds the first batch of units. `salt` must differ from that of every other source that is read
// with this one.
struct error *source_open(const struct image *image, enum debug_flavor flavor, uint64_t salt,
                          unsigned threads, struct source **result) MUST_CHECK;
void source_close(struct source *source);
DEFINE_AUTO(struct source, source_close)

// No other thread may be using the source.
void source_find_more_units(struct source *source);

// Any thread may call this, and may then read `units`.
void source_find_all_units(struct source *source);

// A DIE, by its unit and its offset in that unit.
struct die_place {
    struct unit *unit; // NULL if there is no such DIE
    uint64_t offset;
};

struct die_place unit_follow(const struct unit *unit, struct form_value reference);

static inline bool unit_is_big_endian(const struct unit *unit)
{
    return unit->source->image->target.big_endian;
}

// Differs for every DIE of every source.
uint64_t die_identity(const struct unit *unit, uint64_t offset);

// Reads a length field, and sets `offset_size` to 4 or 8 by its format.
uint64_t read_initial_length(struct cursor *cursor, uint8_t *offset_size);
