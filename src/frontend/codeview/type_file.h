// The type records of one PDB or object, and what one pass over them finds: which record defines
// each name, where it is declared, and which compiler wrote it.
#pragma once

#include "base/map.h"
#include "frontend/codeview/records.h"
#include "frontend/codeview/symbols.h"

// What is known of a record that defines a class, struct, union or enum.
struct tag_notes {
    uint32_t next_namesake;   // the next definition with the same unique name, or 0
    uint32_t position;        // the index of the record that says where it is declared, or 0
    const char *typedef_name; // the first typedef of a type without a name; or NULL
};

struct type_file {
    struct arena arena;
    struct target target;
    record_table types;
    record_table own_ids; // a PDB's second table; an object has one for everything
    const record_table *ids;
    struct bytes path_strings;
    string_list directories; // that the compilers ran in
    struct codeview_symbols symbols;

    VECTOR(uint32_t) tags;   // the indexes of all definitions and forward references
    struct tag_notes *notes; // by index, less FIRST_TYPE_INDEX
    struct map definitions;  // from the hash of a unique name to the notes of its first definition
    unsigned languages;      // a bit for each enum language among the producers
    enum compiler compiler;  // of them all; COMPILER_OTHER if they differ
    bool has_mangled_names;  // some unique names are in Microsoft's mangling
};

// `precompiled` is the object whose types this one's continue, or NULL. `user` is an object whose
// types are all in this PDB, or NULL. The image and `precompiled` must outlive the result, which
// is to be freed after a failure too.
struct error *type_file_open(const struct image *image, const struct image *precompiled,
                             const struct image *user, struct type_file *file) MUST_CHECK;
void type_file_free(struct type_file *file);

static inline struct tag_notes *type_file_notes(const struct type_file *file, uint32_t index)
{
    return &file->notes[index - FIRST_TYPE_INDEX];
}

// The first definition that a forward reference can stand for, or 0.
uint32_t type_file_find_definition(const struct type_file *file, const struct tag *forward);

// Where a definition is declared, with forward slashes; or NULL. The caller frees it.
char *type_file_path(const struct type_file *file, uint32_t index, uint32_t *line);

// Who compiled a definition, as far as the file tells.
struct producer type_file_producer(const struct type_file *file, uint32_t index,
                                   const struct tag *tag);

// The records of an object's .debug$T or .debug$P section, past their signature.
struct bytes object_type_records(const struct image *image);
