// A census: the live objects of a process, joined to their layouts.
//
//   census_open(&census, &request);     reads debug info and checks the assertions; no memory yet
//   census_take(&census);               counts, and may be repeated for a running process
#pragma once

#include "gate/rules.h"
#include "live/census/count.h"
#include "live/census/target.h"
#include "live/values/expression.h"
#include "live/values/value.h"
#include "report/ranking.h"

struct census_request {
    struct census_source source;
    struct inputs_options options;
    const struct query *query;
    const string_list *assertions; // about the types that the query names
    const string_list *roots;      // each "TYPE@ADDRESS"
    const struct rules *rules;
    bool wants_instances;
};

enum bound {
    BOUND_EXACT,
    BOUND_LOWER,
    BOUND_UPPER,
};

// The totals are for all the instances, or UNKNOWN.
struct census_row {
    const char *name;
    const char *source;        // "file:line", where another row has the same name; or NULL
    const struct class *class; // it lives until the next count
    uint64_t size;
    uint64_t instances, candidates, stack_candidates;
    uint64_t bytes, padding_bytes, savings;
    uint64_t rank;
    enum bound bound;
};

typedef VECTOR(struct census_row) census_rows;

struct assertion {
    const char *text, *reason; // the reason may be NULL
    const char *type;
    size_t selected;
    struct expression *expression;
    uint64_t checked, broken;
    bool is_partial; // there may be instances that it was not tried on
};

struct violation {
    const struct assertion *assertion;
    const char *fault; // why it had no value; or NULL
    struct instance instance;
};

struct census {
    struct census_request request;
    struct census_target target;
    struct classes classes;
    selection selected;
    size_t queried; // the first so many of `selected` are the query's, and the others the rules'
    VECTOR(struct assertion) assertions;
    user_root_list roots;
    struct arena arena;

    // Of the latest count.
    struct count_result result;
    census_rows rows;        // the classes that have instances, or were asked for
    census_rows unconfirmed; // those that have only candidates
    instance_list instances; // of the query's classes, if they are wanted
    VECTOR(struct violation) violations;
};

// The census must be closed after a failure too. See also its program's problems; without a program
// whose types can be read, or where a named type is missing, `is_ready` is false.
struct error *census_open(struct census *census, const struct census_request *request,
                          bool *is_ready) MUST_CHECK;
void census_close(struct census *census);

struct error *census_take(struct census *census) MUST_CHECK;

// explain.c: notes what makes the latest count less than exact, among the program's problems. An
// assertion that could not be tried is more than a note.
void census_explain(struct census *census);

// "glibc 2.36", or "the malloc of libjemalloc.so.2". The caller frees it.
char *census_allocator_name(const struct census *census);

// Largest first; with SORT_SIZE, by the size of one instance.
void census_sort(census_rows *rows, enum sort_key key);

// Those with the most candidates first.
void census_sort_candidates(census_rows *rows);

struct value census_value_of(struct census *census, struct instance instance, struct arena *arena);

const char *bound_name(enum bound bound);
