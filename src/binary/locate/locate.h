// Where each kind of debug file is looked for, and in what order.
#pragma once

#include "binary/locate/search.h"

// For a binary without DWARF of its own.
struct search *locate_debug_file(const struct image *binary, const struct locate_options *options);

// The name in .gnu_debuglink or a wasm module's external_debug_info, or a PE file's PDB path; or
// NULL.
const char *embedded_debug_path(const struct image *binary);

// NULL if the image refers to no dwz file.
struct search *locate_shared_file(const struct image *debug, const struct locate_options *options);

// Tries a path that the binary names, and its last part: beside the binary, and under --debug-dir.
void locate_named_file(struct search *search, const struct image *binary, const char *name);

// These two take a search whose `verify` compares dwo ids, which takes reading DWARF.
void locate_package(struct search *search, const struct image *binary, const struct image *debug);
void locate_split_file(struct search *search, const struct image *binary,
                       const char *compile_directory);
