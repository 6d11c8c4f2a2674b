// The program and the shared libraries in a process, and whether a file is the one that it loaded.
#pragma once

#include "binary/image.h"
#include "live/process/memory.h"

struct module {
    const struct mapping *first; // of the file's first byte
    struct range range;
    bool is_program;
};

typedef VECTOR(struct module) module_list;

// The program comes first. Files that are mapped as data may be among the others.
void modules_list(const struct memory *memory, module_list *modules);

// Whether it is part of glibc, whose own variables lead only to its own bookkeeping.
bool module_is_of_libc(const struct module *module);

enum file_match {
    MATCH_SAME_BUILD,
    MATCH_OTHER_BUILD,
    MATCH_UNKNOWN, // its first page is not in `memory`
    MATCH_NO_ELF,  // a data file
};

// By build id, or else by the table of segments. `image` may be NULL, to ask only about the last.
enum file_match module_compare(const struct memory *memory, const struct module *module,
                               const struct image *image);

// Lets memory_from read the module's constants from its file.
void module_supply(struct memory *memory, const struct module *module, const struct image *image);
