// The classes whose functions appear in a trace, and their totals.
#pragma once

#include "live/trace/names.h"

struct method_count {
    const char *name; // the store's own string
    uint64_t count;
};

typedef VECTOR(struct method_count) method_counts;

void method_counts_add(method_counts *counts, const char *name, uint64_t count);
void method_counts_sort(method_counts *counts);

struct traced_base {
    const char *name;
    uint64_t offset; // in a complete object, or UNKNOWN
    bool is_virtual; // or inside a virtual base
};

struct traced_class {
    const char *name;
    uint64_t size; // or UNKNOWN
    VECTOR(struct traced_base) bases;
    bool is_system, is_listed;
    bool has_dwarf;
    bool shows_destruction; // it has a destructor that would be traced
    bool lacks_this;        // some constructor or destructor was recorded without it
    bool has_gaps;          // the trace lacks records, which may be of its objects

    int64_t constructed, destructed;
    int64_t tracked;    // objects that are known by address and alive
    uint64_t unsettled; // those whose destructor is not in the trace, but may have been lost
    method_counts calls;
};

struct traced_classes {
    struct names *names;
    const struct query *query;
    VECTOR(struct traced_class *) all;
    struct map by_name;
    struct map destructors; // by class: those whose destructor an instrumented module defines
    struct map foreign_destructors; // ... or only refers to
    struct arena arena;
};

// Reads the types of the instrumented modules.
void traced_classes_init(struct traced_classes *classes, struct names *names,
                         const struct query *query);
void traced_classes_free(struct traced_classes *classes);

// NULL for a function that is no member of a class.
struct traced_class *class_of_function(struct traced_classes *classes, struct code_name *function);

// Whether the query's -t, --match and --exclude admit a class of this name.
bool query_takes_class(const struct query *query, const struct store *store, const char *name);

// UNKNOWN for a class without a destructor, or with gaps.
uint64_t traced_class_live(const struct traced_class *class);
