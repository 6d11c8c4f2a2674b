// The code of a process: which module an address lies in, and what that module's files say of the
// frames there. Each answer is read when it is first asked for, and kept for the next sample.
#pragma once

#include "frontend/frames.h"
#include "inputs/inputs.h"
#include "live/process/memory.h"

struct code_module {
    struct range range;
    uint64_t bias;       // how far from its linked addresses it lies
    struct image *image; // NULL if its file is missing. The map owns it unless there is a build
    struct build *build; // NULL for a module whose types are not read
    const char *path;
    struct unwind_table *unwind_table;
};

struct code_map {
    struct inputs *inputs;
    struct read_options options;
    VECTOR(struct code_module) modules;
    struct map readers;       // by build: the state of its frame reader
    struct map rules, scopes; // by address
    struct arena arena;
};

void code_map_init(struct code_map *map, struct inputs *inputs);
void code_map_free(struct code_map *map);

// NULL for an address in none.
struct code_module *code_module_at(const struct code_map *map, uint64_t address);

// An unwind_rule_finder for a code_map.
const struct unwind_rule *code_rule_at(void *context, uint64_t address);

// `address` lies in the module.
struct frame_scope code_scope_at(struct code_map *map, const struct code_module *module,
                                 uint64_t address);

// Where a name was written. C lets each unit have a struct of its own under one name, as anonymous
// namespaces do in C++.
struct unit_ref {
    uint32_t build;
    const char *name; // the store's own string, or NULL
};

// The unit of the function that was linked at this address.
struct unit_ref code_unit_at(struct code_map *map, uint32_t build, uint64_t linked_address);

// What the unit itself defines under a name. NULL if it has nothing, or several layouts.
const struct shape *shape_in_unit(struct code_map *map, struct unit_ref unit, const char *name);
