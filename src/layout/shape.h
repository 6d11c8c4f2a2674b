// A shape: what follows from a record and the ABI without knowing where its virtual bases lie.
//
// It is also where records that are only declared meet their definitions. One that finds none
// stays opaque: it has a name and a position, but no size and no contents.
#pragma once

#include "base/arena.h"
#include "layout/memo.h"
#include "model/catalog.h"

// How a fact is known.
enum basis {
    BASIS_UNKNOWN,
    BASIS_STATED,  // in the debug info
    BASIS_VTABLE,  // read from the vtable's bytes
    BASIS_DERIVED, // from the ABI's rules
};

const char *basis_name(enum basis basis);

struct shape_base {
    const struct type *type;
    const struct shape *shape; // NULL if opaque
};

struct virtual_function {
    const struct method *method; // NULL for a destructor that the compiler declared
    uint64_t key;                // equal for a function and those that override it
};

struct shape {
    const struct record *record;
    const struct cxx_abi *abi;              // its target's
    const struct shape_base *bases;         // one for each of the record's
    const struct shape_base *virtual_bases; // direct and indirect, in inheritance graph order
    const struct virtual_function *functions;
    uint32_t virtual_base_count, function_count;

    // The base whose vfptr the class shares, or NULL.
    const struct shape *primary;
    bool primary_is_virtual;

    const void *abi_facts; // the ABI's own, in the arena of the shapes

    align_set align;
    align_set non_virtual_align;
    uint64_t plain_align; // what it would be with no alignment attribute anywhere inside
    enum basis align_basis;
    bool align_is_partial;    // some part, at any depth, could not be counted towards it
    bool is_packed;           // some offset or the size proves it
    bool has_unexplained_gap; // more than alignment asks for: an unnamed bit-field, probably

    bool is_dynamic;
    bool is_empty;
    bool may_be_empty; // if its members are all [[no_unique_address]]
    bool may_be_pod;   // in which case derived classes leave its tail padding alone
    bool has_opaque_base;
    bool has_virtual_destructor;

    // See verify.h. There is an enum doubt for each base and then each member; NULL if all are
    // sound.
    const uint8_t *doubts;
    bool holds_doubts;  // it or a part, at any depth, has some
    uint64_t solid_end; // in bits: just past the last that nothing else may share

    uint64_t data_end;           // just past the last byte that the non-virtual part uses
    uint64_t subobject_count;    // in the non-virtual part; it saturates
    uint64_t row_count;          // the same for members, with those of bases and anonymous members
    uint64_t expanded_row_count; // ... and of every member of class type
    uint64_t signature;          // equal for records that are laid out alike, whatever their names
    uint64_t written_signature;  // the same, but a pointer to a typedef counts by that name
};

// Works out each record's shape once. The caller sets the first two fields, and zeroes the rest.
struct shapes {
    const struct catalog *catalog;
    const struct cxx_abi *(*abi_of)(const struct target *target);

    struct arena arena;
    struct memo memo; // by a record's identity, to its shape; and see declarations.c
    unsigned depth;
};

void shapes_free(struct shapes *shapes);

// A branch lets another thread work out shapes, which are at once those of `shapes` too. Neither
// function may run while such a thread does, and `shapes` itself must then be left alone.
struct shapes shapes_branch(struct shapes *shapes, size_t expected);
void shapes_close_branch(struct shapes *branch, struct shapes *shapes);

// NULL only for a record that, through declarations, would have to contain itself.
const struct shape *shape_of(struct shapes *shapes, const struct record *record);

// NULL for a type that is opaque, or no record once typedefs and qualifiers are seen through.
const struct shape *shape_of_type(struct shapes *shapes, const struct type *type);

// A hash of what decides whether one method overrides another: its name, its parameters, and those
// of its qualifiers that are counted.
uint64_t method_key(const struct method *method, unsigned counted_qualifiers);

// The class's own function with this key, or NULL.
const struct virtual_function *shape_find_function(const struct shapes *shapes,
                                                   const struct shape *shape, uint64_t key);

// Two units can each have a record for one class, but the store has its name only once.
static inline bool is_same_class(const struct shape *a, const struct shape *b)
{
    return a->record->name == b->record->name;
}

enum {
    MAX_INNER_ROWS = 250000,
};

// The rows of a complete object, apart from its own members.
uint64_t shape_count_inner_rows(const struct shape *shape, bool is_expanded);

bool shape_has_own_vfptr(const struct shape *shape);

// The non-virtual base at offset 0 that has a vfptr, or NULL.
const struct shape *shape_dynamic_base_at_start(const struct shape *shape);
