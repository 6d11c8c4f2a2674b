// What the addresses in a trace are called, from the symbols of the files that were loaded.
#pragma once

#include "inputs/inputs.h"
#include "live/trace/file.h"

enum function_role {
    FUNCTION_PLAIN,
    FUNCTION_CONSTRUCTOR,
    FUNCTION_DESTRUCTOR,
    FUNCTION_DELETING_DESTRUCTOR,
};

// A function, or a call site in one.
struct code_name {
    const char *text;   // "net::Socket::send(int)", "main+0x27", or "+0x2724a" without a symbol
    const char *module; // "./app" or "libc.so.6"

    // For a function.
    const char *bare;   // "net::Socket::send"
    const char *scope;  // "net::Socket", as types are named; or NULL
    const char *member; // "send"
    uint32_t build;     // or 0
    enum function_role role;
    bool is_base_variant; // it leaves virtual bases alone

    // For whoever replays the trace.
    bool knows_class, knows_selection, is_selected;
    struct traced_class *class;
    struct function_profile *profile;
};

struct names {
    struct inputs *inputs;
    struct map files, by_address;
    struct arena arena;
};

// Verifies each module that ran instrumented code. `substitutes` are files that may stand in for
// those that have moved. `names` must be freed after a failure too.
struct error *names_open(struct names *names, struct trace *trace,
                         const struct inputs_options *options, const char *const *substitutes,
                         size_t substitute_count) MUST_CHECK;
void names_free(struct names *names);

struct code_name *name_of_function(struct names *names, const struct traced_process *process,
                                   uint64_t address, uint64_t time);
const struct code_name *name_of_site(struct names *names, const struct traced_process *process,
                                     uint64_t address, uint64_t time);

// Whether --function names it. See struct code_name for the two names.
bool function_matches(const string_list *globs, const char *bare, const char *text);

// Appends the symbols by which replay would name the functions that match.
void find_matching_symbols(const struct symbols *symbols, const string_list *globs,
                           symbol_list *matching);
