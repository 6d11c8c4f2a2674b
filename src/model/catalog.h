// The catalog: the records and typedefs that have been read so far, and where each was met.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"
#include "model/named_variable.h"
#include "model/variable.h"

// One build in which a record was met.
struct sighting {
    uint32_t build;
    const struct sighting *earlier;
};

struct definition {
    const struct record *record;
    const struct sighting *sightings; // the latest first
    uint32_t first_build;
    const char *first_unit; // or NULL
    bool is_extra;          // met only in --types-from files
    struct definition *next_namesake;
};

struct alias {
    const struct type *type; // a typedef that leads to a record
    uint32_t build;
    bool is_extra;
};

// Zeroed, it is empty.
struct catalog {
    struct arena arena;

    VECTOR(struct definition *) definitions; // in the order met
    VECTOR(struct alias) aliases;
    VECTOR(struct variable) variables;   // only if values are wanted
    VECTOR(struct this_slot) this_slots; // ... or frames

    // Only if named values are wanted. Both can hold repeats.
    VECTOR(struct alias) enums; // each type is an enum, or a typedef that leads to one
    VECTOR(struct named_variable) named_variables;

    // Met while reading by name: records that are only declared, and typedefs of any type.
    string_list declared_names;
    VECTOR(const struct type *) named_typedefs;

    struct map by_record, by_name, known_aliases;
};

// Where a record was met.
struct provenance {
    uint32_t build;
    const char *unit;
    bool is_extra;
};

void catalog_free(struct catalog *catalog);

struct definition *catalog_add_record(struct catalog *catalog, const struct record *record,
                                      struct provenance from);
void catalog_add_alias(struct catalog *catalog, const struct type *type, struct provenance from);
void catalog_note_sighting(struct catalog *catalog, struct definition *definition, uint32_t build);

// To drop what came from a file that turns out to be unsound.
struct catalog_mark {
    size_t definitions, aliases, variables, this_slots, declared_names, named_typedefs;
    size_t enums, named_variables;
};

struct catalog_mark catalog_mark(const struct catalog *catalog);
void catalog_go_back(struct catalog *catalog, struct catalog_mark mark);

struct definition *catalog_find_record(const struct catalog *catalog, const struct record *record);

// The first of the definitions with this name, which must be the store's own string.
struct definition *catalog_find_name(const struct catalog *catalog, const char *name);

bool definition_was_met_in(const struct definition *definition, uint32_t build);
