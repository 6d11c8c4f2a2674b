// The seam between layouts and C++ ABIs: all that the rest of the program needs of one.
//
// Debug info states where a class's members and non-virtual bases lie, but not where its virtual
// bases do, nor what its tables hold. Those follow from rules that differ between the Itanium C++
// ABI, which gcc and clang use nearly everywhere, and Microsoft's. Each folder of abi/ fills in
// this struct, and abi/abi.c picks one by the target.
#pragma once

#include "binary/symbols.h"
#include "layout/hierarchy.h"

struct layout;
struct layouts;

// A symbol that belongs to a class, such as its vtable.
struct class_symbol {
    struct symbols *symbols;
    const struct symbol *symbol;
    uint32_t build;
    const struct class_symbol *next; // of the same class name

    // Microsoft's ABI has many tables for one class. The first stands for them all, and this leads
    // to the others of the same build.
    const struct class_symbol *sibling;
};

// What a class occupies as a base, which can be less than its size.
struct footprint {
    uint64_t data_size; // where the next part may start
    uint64_t size;      // the same, or more where an empty base sticks out: the ABI's nvsize
    uint64_t align;
    uint64_t pack; // the #pragma pack limit, or 0
    bool is_empty;
};

typedef VECTOR(struct footprint) footprint_list;

struct cxx_abi {
    const char *offset_table; // what it calls the table with virtual bases' offsets, for messages

    // Sets `primary`, `primary_is_virtual` and `may_be_pod`. All but the alignment is known by
    // then.
    void (*classify)(struct shapes *shapes, struct shape *shape);

    // Has the last word on a shape, once its alignment has been derived. May be NULL.
    void (*finish)(struct shapes *shapes, struct shape *shape);

    // For a pointer to a member, where the debug info gives no size; or UNKNOWN.
    uint64_t (*member_pointer_size)(const struct type *pointer);

    // NULL where that is a pointer's.
    uint64_t (*member_pointer_align)(const struct type *pointer, uint64_t size);

    // Gives each virtual base its offset, or leaves it UNKNOWN. `vtable` is the class's, or NULL.
    void (*place_virtual_bases)(struct hierarchy *hierarchy, const struct class_symbol *vtable);

    // Append every footprint that agrees with the debug info: that of a whole class as a base, and
    // that of just its hidden fields and non-virtual bases, after which its members start.
    void (*list_footprints)(struct shapes *shapes, const struct shape *shape,
                            footprint_list *footprints);
    void (*list_base_footprints)(struct shapes *shapes, const struct shape *shape,
                                 footprint_list *footprints);

    // `symbol` may be NULL. If it `is_certain` to be this class's and disagrees, the tables are
    // unknown; otherwise it is taken for a namesake's. Adds to the layout's unknowns.
    const struct vtables *(*build_vtables)(struct layouts *layouts, struct layout *layout,
                                           const struct class_symbol *symbol, bool is_certain,
                                           struct arena *arena);
};
