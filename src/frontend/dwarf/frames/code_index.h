// From an address to its function, and from a reference to its type, in one build. Each unit is
// opened when it is first needed, and kept.
#pragma once

#include "frontend/dwarf/frames/code_entry.h"
#include "frontend/frames.h"

struct code_index *code_index_new(struct build *build, struct store *store,
                                  const struct read_options *options);
void code_index_free(struct code_index *index);

// A DIE. `unit` is NULL if there is none.
struct code_place {
    const struct code_unit *unit;
    uint64_t offset;
};

struct code_place code_index_function_at(struct code_index *index, uint64_t address);
struct code_place code_index_follow(struct code_index *index, const struct code_unit *from,
                                    struct raw_attribute reference);

// NULL if it cannot be decoded.
const struct type *code_index_type(struct code_index *index, struct code_place place);

// The store's copy; or NULL.
const char *code_index_unit_name(struct code_index *index, const struct code_unit *unit);

// See find_records in struct frame_reader.
void code_index_find_records(struct code_index *index, const char *unit_name, const char *name,
                             record_list *records);
