// The words that come before a vtable's offset-to-top (Itanium C++ ABI 2.5.2 and 2.5.3).
//
//   ...  vcall and vbase offsets | offset-to-top | RTTI | slot 0  slot 1 ...
//                       word -3         -2          -1  ^ the vfptr points here
//
// A vbase offset leads to a virtual base. A vcall offset leads from a virtual base to the class
// that overrides one of its functions. Which words there are follows from the hierarchy alone.
#pragma once

#include "layout/hierarchy.h"

enum {
    FIXED_VTABLE_WORDS = 2,
};

struct offset_word {
    struct subobject *subobject;             // the virtual base, or the function's class
    const struct virtual_function *function; // NULL for a vbase offset
};

typedef VECTOR(struct offset_word) offset_word_list;

// Equal for the functions that share a vcall offset.
uint64_t vcall_key(const struct shape *shape, const struct virtual_function *function);

// Lists the words of the table for `owner`, nearest first. No base may be opaque.
void list_offset_words(const struct hierarchy *hierarchy, struct subobject *owner,
                       offset_word_list *words);

// The position, in bytes from the address point, of the word at `index` in that list.
static inline int64_t offset_word_position(size_t index, unsigned word_size)
{
    return -(int64_t)((index + FIXED_VTABLE_WORDS + 1) * word_size);
}

// Sets each virtual base's `vtable_offset`, and returns the size of a vtable word: 4 for relative
// vtables. Returns 0 where the result contradicts the positions that DWARF states.
unsigned locate_vbase_offsets(struct hierarchy *hierarchy);
