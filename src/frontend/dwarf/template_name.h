// The text of a template's name, normalized and cut into its arguments.
//
// Compilers spell one type in different ways, so each name is parsed and written anew:
//
//   Table<long unsigned int, char const*>   ->   Table<unsigned long, const char*>
//
// Names in a large C++ program can be very long, and parsing them is a large part of decoding. It
// needs no libdwarf, so the scanning threads do it ahead of time for the types that the decoder
// will probably ask for.
#pragma once

#include "base/shared_set.h"
#include "frontend/dwarf/scan/outline.h"

struct template_name {
    struct span text;
    struct span stem;   // the same without the arguments
    bool has_arguments; // even an empty list of them
    const struct span *arguments;
    size_t argument_count;
};

// Parses the names of the records whose fingerprints were needed, unless `claimed` shows that this
// was done for an earlier unit.
void template_names_prepare(struct outline *outline, const struct shared_set *claimed);

// The entry has a name. The result lives as long as the outline and `arena` do.
const struct template_name *template_name_of(const struct outline *outline, uint32_t index,
                                             struct arena *arena);
