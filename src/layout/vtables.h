// A class's vftables as plain data: one for each vfptr, with the final overrider in every slot.
// The class's C++ ABI builds them (see cxx_abi.h).
#pragma once

#include "layout/layout.h"

// For an adjustment that hangs on an unknown offset.
#define UNKNOWN_ADJUSTMENT INT64_MIN

enum slot_role {
    SLOT_FUNCTION,
    SLOT_COMPLETE_DESTRUCTOR,
    SLOT_DELETING_DESTRUCTOR,
};

enum slot_state {
    STATE_CALLABLE,
    STATE_PURE,
    STATE_DELETED,
    STATE_UNUSED,     // no call can reach it, since its class's primary base lies elsewhere
    STATE_MAYBE_PURE, // gcc does not record it, and there are no bytes to tell
};

// Under Microsoft's ABI, what a thunk reads at run time besides its fixed adjustment.
enum thunk_kind {
    THUNK_PLAIN,
    THUNK_VTORDISP,
    THUNK_VTORDISPEX, // the vtordisp, and then the vbtable, to reach another virtual base
};

struct vtable_slot {
    enum slot_role role;
    enum slot_state state;
    const struct subobject *overrider;
    const struct method *method; // NULL for a destructor that the compiler declared

    int64_t this_adjust;   // the total for this class
    bool is_virtual_thunk; // part of that is read from a vcall offset
    bool is_covariant;
    int64_t result_adjust;  // for an object of exactly the returned class
    bool result_is_virtual; // it leads to a virtual base, so it varies with the object
    enum thunk_kind thunk;
};

struct vtable_offset {
    const char *name; // of the virtual base, or of the function
    bool is_vcall;
    int64_t value;
    int64_t position; // in bytes from the address point
};

struct vftable {
    const struct subobject *owner; // the outermost class that uses this vfptr
    const char **path;             // tells it from the class's other tables, innermost first
    size_t path_length;
    struct vtable_offset *offsets; // nearest first
    size_t offset_count;
    struct vtable_slot *slots;
    size_t slot_count;
};

// Microsoft's ABI keeps the offsets of virtual bases in tables of their own, one for each vbptr.
struct vbtable {
    const char *name;      // "D::$vbtable@B@"
    const char *owner;     // the class that adds the vbptr
    uint64_t vbptr_offset; // in the complete object, or UNKNOWN
    int64_t *entries;      // distances from the vbptr: to the class that adds it, then to `bases`
    const char **bases;

    // For each of `bases`, the first class that needed its entry, and where that has the vbptr.
    const char **adders;
    int64_t *adder_offsets;
    size_t entry_count, base_count, adder_count, adder_offset_count;
};

// What Microsoft's ABI has besides vftables.
struct microsoft_tables {
    struct vbtable *vbtables;
    size_t vbtable_count;
    uint64_t vbptr_offset; // of the one that the complete class uses, or UNKNOWN

    // The class's own virtual functions, and how far into the class each expects `this` to point.
    const char **functions;
    int64_t *adjustors;
    size_t function_count, adjustor_count;
};

struct vtables {
    enum basis basis; // with BASIS_UNKNOWN there are no tables, though the class may have some
    struct vftable *tables;
    size_t count;
    unsigned word_size;
    bool lacks_rtti;
    const struct microsoft_tables *microsoft; // NULL under other ABIs
};

// `to` minus `from`.
static inline int64_t offset_between(uint64_t from, uint64_t to)
{
    return from == UNKNOWN || to == UNKNOWN ? UNKNOWN_ADJUSTMENT : (int64_t)(to - from);
}
