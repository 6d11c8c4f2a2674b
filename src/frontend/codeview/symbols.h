// What CodeView's symbol records add to its types: who compiled them, typedefs, and variables.
#pragma once

#include "binary/image.h"
#include "model/type.h"

// One object's compiler. The language is LANGUAGE_OTHER for the linker's and assemblers' modules.
struct producer {
    const char *unit; // or NULL
    enum language language;
    enum compiler compiler;
};

struct typed_symbol {
    const char *name;
    uint32_t type;
    uint64_t address; // of a variable in a program; otherwise UNKNOWN
    bool is_variable; // otherwise a typedef; a class has one of its own name
    bool is_thread_local;
};

struct codeview_symbols {
    VECTOR(struct producer) producers; // one for each of a PDB's modules, or one for an object
    VECTOR(struct typed_symbol) typed;
};

// For an object or a PDB. Damaged symbols are passed over, as no layout depends on them.
void codeview_symbols_read(const struct image *image, struct arena *arena,
                           struct codeview_symbols *symbols);
void codeview_symbols_free(struct codeview_symbols *symbols);
