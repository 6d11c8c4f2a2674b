// The base class subobjects of one complete object.
//
// A non-virtual base lies at a stated offset in the class that names it. A virtual base exists
// once however many classes name it, and only the complete object knows where.
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "layout/shape.h"

// Microsoft's ABI may put four bytes before a virtual base, for constructors to note how far the
// base lies from where their own class's functions expect it.
enum vtordisp {
    VTORDISP_ABSENT,
    VTORDISP_PRESENT,
    VTORDISP_UNCERTAIN,
};

enum {
    VTORDISP_SIZE = 4,
};

struct subobject {
    const char *name;
    const struct shape *shape; // NULL if opaque
    struct subobject *parent;  // NULL for the complete object and for virtual bases
    struct subobject *root;    // the one of those that it lies in; itself if it is one
    struct subobject **bases;  // one for each of the record's
    uint32_t base_count;
    uint64_t offset_in_root;
    uint64_t offset; // in the complete object, or UNKNOWN

    // Under Microsoft's ABI, the class that adds a pointer to a table of virtual base offsets.
    bool has_vbptr;
    uint64_t vbptr_offset; // in the subobject, or UNKNOWN

    // For virtual bases only.
    bool is_virtual;
    enum basis basis;
    struct subobject *claimed_by;    // the class that it is primary for, and shares an address with
    struct subobject_link *named_by; // the subobjects that have it as a direct base
    int64_t vtable_offset;           // of the word with its offset in the primary vtable, or 0
    enum vtordisp vtordisp;
};

struct subobject_link {
    struct subobject *subobject;
    struct subobject_link *next;
};

struct hierarchy {
    struct shapes *shapes;
    struct subobject *complete;
    struct subobject **all; // in inheritance graph order: depth first, left to right
    struct subobject **virtual_bases;
    size_t count, virtual_base_count;
    bool has_unplaced_fields; // the ABI adds some, such as a vbptr, that may lie in any gap
};

// Virtual bases start with unknown offsets. Refuses a hierarchy that grows exponentially.
struct error *hierarchy_build(struct shapes *shapes, const struct shape *shape, struct arena *arena,
                              struct hierarchy *hierarchy) MUST_CHECK;

// Works out every offset from those of the virtual bases that no class has claimed.
void hierarchy_spread_offsets(struct hierarchy *hierarchy);

struct subobject *hierarchy_virtual_base(const struct hierarchy *hierarchy, const char *name);

// The subobject of the class's primary base, which a virtual one may have left for another class.
struct subobject *subobject_primary(const struct hierarchy *hierarchy,
                                    const struct subobject *subobject);

// Whether the class's primary base is virtual and lies elsewhere, so that it has its own vfptr.
bool subobject_lost_primary(const struct hierarchy *hierarchy, const struct subobject *subobject);

// Whether `inner` is `outer` or one of its bases.
bool subobject_contains(const struct subobject *outer, const struct subobject *inner);
