// Every layout that Microsoft's rules allow a class, given what its debug info states.
//
// The debug info has the size and the offsets of members and non-virtual bases. It lacks the rest
// of what places a virtual base: #pragma pack, #pragma vtordisp, alignment attributes, empty_bases,
// and MSVC's order of bases. One guess can fit the size and still be wrong:
//
//   struct W { int w; };  struct V { int a, b; };  struct D : virtual W, virtual V {};
//
//   plain          vbptr W V . . . .      24 bytes, V at 12
//   alignas(8) V   vbptr W . . . . V      24 bytes, V at 16
//
// So the rules are run for every value of these, and the runs are kept that give all the stated
// offsets, the size, and the `this` adjustors. The rules are those that clang follows in order to
// match MSVC; the names of the quantities are in run.h.
#pragma once

#include "abi/microsoft/classes.h"

enum {
    MAX_DERIVED_BASES = 64, // a set of virtual bases is one word
};

// One way that a class can be, as far as that matters to a class that has it as a base or a member.
struct ms_variant {
    uint64_t non_virtual_size;
    uint64_t align;
    uint64_t required_align; // asked for by attributes, which packing cannot lower; or 0
    uint64_t vbptr_offset;
    uint64_t vtordisps;
    bool leads_empty, ends_empty; // with an object of no size, which must not touch another
    unsigned oddity;              // how many pragmas and attributes it takes
};

struct ms_placement {
    const uint64_t *offsets; // of each virtual base
    uint64_t vtordisps;
    uint64_t vbptr_offset;
    unsigned oddity;
};

// Both lists are empty where the rules cannot be followed, or allow too much.
struct ms_layouts {
    const struct ms_variant *variants;
    const struct ms_placement *placements;
    size_t variant_count, placement_count;
};

// Most classes are plain, and most questions need no more, so those layouts are found apart.
enum ms_reach {
    PLAIN_LAYOUTS, // those of oddity 0
    ALL_LAYOUTS,
};

const struct ms_layouts *ms_layouts_of(struct shapes *shapes, const struct shape *shape,
                                       enum ms_reach reach);

// The plain ones if there are any, and otherwise all.
const struct ms_layouts *ms_likely_layouts(struct shapes *shapes, const struct shape *shape);

// All that put the virtual bases at these offsets, of which any may be UNKNOWN.
struct ms_layouts ms_layouts_with(struct shapes *shapes, const struct shape *shape,
                                  const uint64_t *offsets, struct arena *arena);
