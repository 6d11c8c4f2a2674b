// All that --variables shows, as plain data. Unknown numbers are UNKNOWN.
#pragma once

#include "report/json_writer.h"
#include "report/ranking.h"

struct variable_report {
    const char *name;
    const char *function;      // that a static variable of C is local to; or NULL
    const char *type;          // as declared; NULL for a symbol that no debug info describes
    const char *readable_type; // as a person would write it
    const char *symbol;        // or NULL
    const char *section;       // or NULL
    const char *section_group; // the same without what -fdata-sections appends
    const char *input;
    const char *path; // or NULL
    uint32_t line;    // or 0
    bool is_thread_local;
    bool is_alias; // its bytes are an earlier variable's, so totals leave it out

    uint64_t count; // of elements; 1 for what is no array
    uint64_t size;
    uint64_t padding; // deep, in all the elements
    uint64_t savings; // if its type were reordered, in all the elements
};

typedef VECTOR(struct variable_report) variable_report_list;

struct variable_totals {
    const char *section; // a group; NULL for an unknown one, and for the total of all
    size_t count;
    uint64_t size, padding, savings; // of what is known
    size_t with_unknowns;
    uint64_t undescribed_size;
};

struct variables_report {
    variable_report_list variables;
    variable_report_list undescribed; // data symbols, from code that was built without -g

    // Set by variables_report_finish.
    VECTOR(struct variable_totals) sections; // largest first
    struct variable_totals total;
};

void variables_report_free(struct variables_report *report);

// Sorts the variables, largest first or by name, and adds them up.
void variables_report_finish(struct variables_report *report, enum sort_key key);

// Adds its keys to the open object. Only the first `shown` variables are listed.
void write_variables(struct json *json, const struct variables_report *report, size_t shown);
