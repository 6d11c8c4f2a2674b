// The inside of the handle. Only the files of this folder include it.
#pragma once

#include "abi/class_symbols.h"
#include "advice/advisor.h"
#include "inputs/inputs.h"

struct inputs {
    struct inputs_options options;
    problem_list *problems;
    struct arena arena;
    struct arena *search_arena; // for all that one selection allocates; see inputs_select_in

    build_list builds;
    struct reader *reader;
    bool has_read_all;
    struct store store;
    struct catalog catalog;
    struct shapes shapes;
    struct layouts layouts;
    struct advisor advisor;

    report_list stored; // the types of the snapshots
    string_list snapshot_paths;

    // Each index is built when it is first needed.
    struct class_symbols vtable_symbols, all_symbols;
    bool knows_vtable_symbols, knows_all_symbols;

    struct catalog_index *index; // see lookup.h

    string_list source_paths; // absolute; the source files that were compiled to give inputs
    VECTOR(struct selected *) groups; // all that were ever selected
    struct unknown_log *unknowns;
    VECTOR(const struct shape *) parts; // see inputs_report_part
    struct map part_numbers;
    struct map system_paths;                 // see is_system_record
    struct map inner_layouts, lock_contents; // see inner_layout.h and nearest_locks.h
};

// Reads the wanted types of every build into the catalog.
void inputs_read(struct inputs *inputs, const struct read_request *request);
