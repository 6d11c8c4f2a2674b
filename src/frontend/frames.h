// What reading a process's stacks needs of a front end. A program has millions of local variables
// and a stack has a few dozen frames, so all of it is read on request, for one address at a time.
// Addresses are as they were linked.
#pragma once

#include "frontend/frontend.h"
#include "model/frame.h"

typedef VECTOR(const struct record *) record_list;

// Damage gives no answer here, and no message: reading the types has reported it.
struct frame_reader {
    // The build is loaded whole. It, the store and the options outlive the state.
    void *(*open)(struct build *build, struct store *store, const struct read_options *options);
    void (*close)(void *state);

    // Empty where no function is described. The result lives in `arena`.
    struct frame_scope (*read_scope)(void *state, uint64_t address, struct arena *arena);

    // The name of the unit that the code belongs to, or NULL.
    const char *(*unit_at)(void *state, uint64_t address);

    // Appends what the units called `unit` define as `name`, which is the store's own string.
    void (*find_records)(void *state, const char *unit, const char *name, record_list *records);
};

// The unwind tables of an ELF module. Exceptions need them, so a stripped file has them too.
// `debug` may be NULL. The images outlive the table.
struct unwind_table *unwind_table_open(const struct image *binary, const struct image *debug);
void unwind_table_close(struct unwind_table *table);

// Returns false if the table says nothing of the address that makes sense.
bool unwind_table_find(const struct unwind_table *table, uint64_t address,
                       struct unwind_rule *rule);
