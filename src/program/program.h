// A program: a set of inputs, read as one. This is what the commands work with.
//
//   program_add_inputs(program, paths, count, false);
//   program_select(program, &query, &selection);
//   program_report(program, selection.items[0], &wishes, &arena);
//
// Nothing here prints. Bad inputs and unknown facts are collected as problems, and the rest is
// still answered.
#pragma once

#include "program/query.h"
#include "program/reader.h"
#include "snapshot/read.h"

struct program_options {
    struct locate_options locate;
    struct reader_options reader;
};

// One distinct layout of one name.
struct selected {
    const char *name;
    const struct report *stored; // from a snapshot, in place of the next three
    const struct shape *shape;
    const struct definition *definition; // the first
    const struct class_symbol *vtable;   // set where vtables give equal DWARF different layouts
    string_list aliases;
    size_t order; // in which it was met
    size_t layout_number, layout_count;
    bool is_named; // by -t, not by a glob
};

typedef VECTOR(struct selected *) selection;

// What a report should hold beyond its rows, each of which takes time.
struct wishes {
    bool types;
    bool details; // readable types, locks, requested gaps and the cache line
    bool deep_padding;
    bool expanded; // members of class type hold their class's rows
    bool parts;    // ... or refer to them; see program_report_part
    bool savings;
    bool order; // the savings, and the order that gives them
    bool has_offset;
    uint64_t offset;
    uint64_t cache_line; // 0 for the target's
    bool vftables;
    bool generated; // the program must have been made with `wants_implicit_methods`
};

struct program {
    struct program_options options;
    struct arena arena;
    struct store store;
    struct catalog catalog;
    struct layouts layouts;
    struct reader *reader;
    VECTOR(struct build *) builds; // by id, less 1
    problem_list problems;
    report_list stored;
    string_list snapshot_paths;
    bool has_read_all;
    VECTOR(struct selected *) groups;

    struct class_symbols vtable_symbols, all_symbols;
    bool knows_vtable_symbols, knows_all_symbols;
    struct doubt_log *doubts;
    VECTOR(const struct shape *) parts;
    struct map part_numbers;
};

struct program *program_new(const struct program_options *options);
void program_free(struct program *program);
DEFINE_AUTO(struct program, program_free)

// `is_extra` is for --types-from. All inputs are added before anything is selected.
void program_add_inputs(struct program *program, const char *const *paths, size_t count,
                        bool is_extra);

// Takes over an image that is already open.
struct build *program_add_image(struct program *program, struct image *image,
                                enum image_origin origin, bool is_extra);

// For a program that will be asked more than one query.
void program_read_everything(struct program *program);

// Reads as much as the query needs. Call it once, unless everything has been read. The caller frees
// the vector, not its items.
void program_select(struct program *program, const struct query *query, selection *result);

// NULL, with a problem noted, if the type cannot be laid out. The report lives in `arena`.
struct report *program_report(struct program *program, const struct selected *selected,
                              const struct wishes *wishes, struct arena *arena);

// Only the name, the size and where the type comes from, which cost nothing to work out.
struct report *program_report_heading(struct program *program, const struct selected *selected,
                                      struct arena *arena);

// Whether the pattern matches the report's name or an alias, as a name or as a glob.
bool report_is_called(const struct store *store, const struct report *report,
                      const struct pattern *pattern, bool as_glob);

// The rows of a class that some reported member has as its type. Only the rows are set.
struct report program_report_part(struct program *program, size_t index,
                                  const struct wishes *wishes, struct arena *arena);

// Turns what the reports left unknown into notes, with each cure given once.
void program_explain_unknowns(struct program *program);

// Drops the problems, and lets the causes of unknowns be given again.
void program_forget_messages(struct program *program);

// For this folder.

static inline struct build *program_build(const struct program *program, uint32_t id)
{
    return program->builds.items[id - 1];
}

// Reads the wanted types of every build into the catalog.
void program_read(struct program *program, const struct reading *reading);
