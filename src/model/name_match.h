// Names as people type them. A person leaves out what the source leaves out: outer scopes,
// inline namespaces and default template arguments, and writes typedefs for long types.
//
//   vector<string>   finds   std::__1::vector<std::__1::basic_string<char, ...>, ...>
#pragma once

#include "model/name.h"
#include "model/store.h"

enum match_quality {
    MATCH_NONE,
    MATCH_LOOSE, // a template argument matched only by its last parts
    MATCH_EXACT,
};

struct name_context {
    const struct store *store;
    // What a typedef of this name stands for, or NULL. May itself be NULL.
    const char *(*expand_typedef)(void *data, struct span name);
    void *data;
};

// Both are canonical (see spelling.h). A pattern that starts with "::" must match from the root.
enum match_quality name_match(const struct name_context *context, const char *pattern,
                              const char *name);

// The class behind a standard alias such as std::string or std::fstream, or NULL. A unit has no
// DWARF for a typedef that it does not use, so these cannot always be looked up.
const char *standard_alias_meaning(struct span name);

// Appends a type's spelling as a person would write it: the reverse of the above.
void text_add_readable(struct text *text, const struct store *store, const char *spelling);
