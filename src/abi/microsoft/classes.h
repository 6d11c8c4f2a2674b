// What Microsoft's rules make of one class, before anything is known of its virtual bases' offsets.
//
// A virtual base is named here by its index in `shape->virtual_bases`.
#pragma once

#include "layout/cxx_abi.h"

#include <stdatomic.h>

enum {
    NOT_VIRTUAL = -1,
    VBTABLE_ENTRY_SIZE = 4,
};

// A base class subobject: in a virtual base, or in the class's own non-virtual part.
struct location {
    int virtual_base;
    uint64_t offset;
};

// For one of the class's virtual functions, the bases that first declared it. A new one has none.
struct introducers {
    const struct location *items;
    size_t count;
};

struct base_order {
    const uint32_t *declared; // the direct bases, as the source lists them
    const uint32_t *placed;   // the virtual bases, as they follow each other in memory
};

struct ms_class {
    bool is_known;         // no base is opaque, and the hierarchy is of a sane size
    int shared_vbptr_base; // the direct base whose vbptr it uses, or -1
    bool has_own_vbptr;

    const struct base_order *orders; // all that fit the debug info; none if there are too many
    size_t order_count;
    const uint32_t *vbtable_indexes;       // of each virtual base; 0 where it is not known
    const struct introducers *introducers; // for each of `shape->functions`

    // Worked out on demand, by the files of these names. Where two threads do so, the first counts.
    const struct ms_layouts *_Atomic layouts[2];
    const struct vptrs *_Atomic vptrs[2];
};

// Kept with the shape, from the time that the shape is finished.
struct ms_class *ms_class_of(struct shapes *shapes, const struct shape *shape);

// NOT_VIRTUAL if it has none of that name.
int virtual_base_index(const struct shape *shape, const char *name);

// Whether the class has a vfptr at offset 0, which a derived class can add slots to.
static inline bool has_extendable_vfptr(const struct shape *shape)
{
    return shape->primary || shape_has_own_vfptr(shape);
}

// A function expects `this` to point at the first base that introduced it; a destructor, at the
// start of the part that has that base. `offsets` are the virtual bases', and may be UNKNOWN.
uint64_t this_adjustor(const struct shape *shape, const struct ms_class *class, uint32_t function,
                       const uint64_t *offsets);

// Whether the offsets give every adjustor that the debug info states.
bool adjustors_agree(const struct shape *shape, const struct ms_class *class,
                     const uint64_t *offsets);
