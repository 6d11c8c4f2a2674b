// A program's symbols, and the data that they name, as the loader would leave it.
//
// A stripped binary has the bytes and its debug file has the symbols, so both are taken.
#pragma once

#include "base/map.h"
#include "binary/image.h"

#include <pthread.h>

struct symbols {
    struct image *binary;
    symbol_list by_address;   // one entry for each name at each address
    struct map by_name;       // to the first symbol that is defined
    struct map by_section;    // to its relocations, read when first needed
    symbol_list sorted_names; // likewise
    struct arena arena;
    pthread_mutex_t lock; // for those three
};

// `debug` may be NULL. Both images must outlive the result.
struct symbols *symbols_new(struct image *binary, struct image *debug);
void symbols_free(struct symbols *symbols);

const struct symbol *symbols_find(const struct symbols *symbols, const char *name);

// Appends those whose names start so, in the order of their names.
void symbols_list_with_prefix(struct symbols *symbols, const char *prefix, symbol_list *found);

// How many of `by_address` lie below an address.
size_t symbols_count_before(const struct symbols *symbols, uint64_t address);

// The symbols at exactly `address`, which are neighbours in `by_address`.
const struct symbol *symbols_at(const struct symbols *symbols, uint64_t address, size_t *count);

// Whether the file stores the symbol's content. It does not in a debug file, nor where a copy
// relocation will fetch it from a library.
bool symbols_has_content(struct symbols *symbols, const struct symbol *symbol);

// The bytes from a function's start to the next symbol, unrelocated. Empty if they are not stored.
struct bytes symbols_code_of(const struct symbols *symbols, const struct symbol *function);

// Fails where the word is not stored, or is an address that a relocation fills in.
bool symbols_read_integer(struct symbols *symbols, uint64_t address, unsigned size, int64_t *value);

// Where a stored pointer leads: to a symbol of another file, to an address, or, with neither, to
// nothing.
struct pointee {
    const char *undefined_name;
    uint64_t address;
};

bool symbols_read_pointer(struct symbols *symbols, uint64_t address, struct pointee *pointee);

// Whether `name` is among the names of the pointee. Folded functions have several.
bool pointee_is_named(const struct symbols *symbols, struct pointee pointee, const char *name);
