// A set of input files, read as one. This is the handle that the commands and the C API work with.
//
//   struct inputs *inputs = inputs_new(&options);
//   inputs_add_paths(inputs, paths, count, false);
//   inputs_select(inputs, &query, &selection);
//   inputs_report(inputs, selection.items[0], &report_options, &arena);
//
// Nothing here prints or gives up. Bad files and unknown facts go to the caller's list of problems,
// and the rest is still answered.
#pragma once

#include "advice/options.h"
#include "frontend/frontend.h"
#include "inputs/query.h"
#include "report/report.h"

struct inputs_options {
    struct locate_options locate;
    struct read_options read;
    problem_list *problems; // receives every message; it must outlive the handle
};

// One distinct layout of one name.
struct selected {
    const char *name;
    const struct report *stored; // from a snapshot, in place of the next three
    const struct shape *shape;
    const struct definition *definition; // the first
    const struct class_symbol *vtable;   // set where vtables give equal DWARF different layouts
    string_list aliases;
    const char **matches; // the members and bases by which it met --contains and its like
    size_t match_count;

    const struct report_place *other_places; // other files that declare the same
    const struct input_link *inputs;         // those that have it, if the query asks
    size_t order;                            // in which it was met
    size_t layout_number, layout_count;
    bool is_named; // by -t, not by a glob
};

typedef VECTOR(struct selected *) selection;

// What a report should hold beyond its rows, each of which takes time.
struct report_options {
    bool types;
    bool details; // readable types, locks, requested gaps and the cache line
    bool deep_padding;
    bool locks;    // the two that come nearest to sharing a cache line
    bool expanded; // members of class type hold their class's rows
    bool parts;    // ... or refer to them; see inputs_report_part
    bool savings;
    bool order;              // the savings, and the order that gives them
    bool each_arm;           // along with `deep_padding`
    bool listing;            // the type as a declaration; with `order`, in the proposed order
    const uint64_t *offsets; // for --at
    size_t offset_count;
    struct advice_options advice;
    uint64_t cache_line; // 0 for the target's
    bool vftables;
    bool generated; // the inputs must have been opened with `wants_implicit_methods`
};

struct inputs *inputs_new(const struct inputs_options *options);
void inputs_free(struct inputs *inputs);
DEFINE_AUTO(struct inputs, inputs_free)

// `is_extra` is for --types-from. All inputs are added before anything is selected.
void inputs_add_paths(struct inputs *inputs, const char *const *paths, size_t count, bool is_extra);

// Takes over an image that is already open.
struct build *inputs_add_image(struct inputs *inputs, struct image *image, enum image_origin origin,
                               bool is_extra);

// For a handle that will be asked more than one query.
void inputs_read_everything(struct inputs *inputs);

// Reads as much as the query needs. Call it once, unless everything has been read. The caller frees
// the vector, not its items.
void inputs_select(struct inputs *inputs, const struct query *query, selection *result);

// The same for a handle that lives long: the items are in `arena`, and the handle keeps nothing.
void inputs_select_in(struct inputs *inputs, const struct query *query, struct arena *arena,
                      selection *result);

// NULL, with a problem noted, if the type cannot be laid out. The report lives in `arena`.
struct report *inputs_report(struct inputs *inputs, const struct selected *selected,
                             const struct report_options *wanted, struct arena *arena);

// Only the name, the size and where the type comes from, which cost nothing to work out.
struct report *inputs_report_heading(struct inputs *inputs, const struct selected *selected,
                                     struct arena *arena);

// Whether the pattern matches the report's name or an alias, as a name or as a glob.
bool report_is_called(const struct store *store, const struct report *report,
                      const struct pattern *pattern, bool as_glob);

// How many classes the reports so far have referred to. Reporting a part can add more.
size_t inputs_part_count(const struct inputs *inputs);

// The rows of a class that some reported member has as its type. Only the rows are set.
struct report inputs_report_part(struct inputs *inputs, size_t index,
                                 const struct report_options *wanted, struct arena *arena);

// Turns what the reports left unknown into notes, with each cure given once.
void inputs_explain_unknowns(struct inputs *inputs);

// Lets the causes of unknowns that have been given once be given again.
void inputs_forget_unknowns(struct inputs *inputs);

// What has been opened, in order. A build's id is its position, counted from 1.
const build_list *inputs_builds(const struct inputs *inputs);
struct build *inputs_build(const struct inputs *inputs, uint32_t id);
const string_list *inputs_snapshot_paths(const struct inputs *inputs);

// For the code that needs more than reports, as reading a process does: every type, where each was
// met, and their layouts.
struct store *inputs_store(struct inputs *inputs);
const struct catalog *inputs_catalog(const struct inputs *inputs);
struct shapes *inputs_shapes(struct inputs *inputs);
struct layouts *inputs_layouts(struct inputs *inputs);

const struct inputs_options *inputs_options_of(const struct inputs *inputs);
