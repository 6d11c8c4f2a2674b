// The classes of a process, as a census needs them: which vfptr marks each, and where in an object
// other objects lie or are pointed to.
#pragma once

#include "live/census/code_map.h"

#include <stdatomic.h>

// What a *slot* holds: a variable, a member or an element, whose type the debug info gives.
struct slot_type {
    struct class *class; // NULL if it is of no interest
    uint64_t size;
    unsigned pointers; // how many lead from the slot to an object of the class

    // For a pointer that is a member: its record, whose other members may give an array's length.
    const struct record *holder;
    uint64_t offset_in_holder;
};

// A *field* is a place in a class that leads to other objects.
enum field_kind {
    FIELD_ARRAY,    // `count` slots, at `offset`; a plain member is an array of one
    FIELD_VECTOR,   // at `offset`: the start, the end of what is used, and the end of the block
    FIELD_LIST,     // at `offset`: a link to nodes, each with the next link first
    FIELD_TREE,     // at `offset`: the root. Each node has its two children at `links`
    FIELD_DEQUE,    // libstdc++'s: at `offset`, an iterator for each end
    FIELD_BLOCKS,   // libc++'s deque: at `offset`, a map of blocks, the first index and the size
    FIELD_OPTIONAL, // at `offset`, if the guard is from `min` to `max`
    FIELD_BUFFER,   // at `offset`: a pointer to a block without objects, such as a string's
};

struct class_field {
    enum field_kind kind;
    bool is_inside_system_type; // so that a string is counted, but not its allocator
    struct slot_type type;
    uint64_t offset, count;
    uint64_t links, value_at; // in a node
    struct {
        uint64_t offset, size;
        int64_t min, max;
    } guard;
};

// Where a class has a selected type in it, as itself or as a base.
struct selected_base {
    size_t selected;
    uint64_t offset;
};

// Members that lead nowhere are not visited, but counted at the end by multiplying.
struct leaf_member {
    struct class *class;
    uint64_t count;
};

struct tally {
    uint64_t instances;
    uint64_t visits; // also where it is inside a class of the system's, and so is not counted
    uint64_t candidates, stack_candidates;
    bool is_upper_bound; // some that were counted may be dead, or of another class
    bool is_incomplete;  // some are known to have been missed
};

struct class
{
    const char *name;
    const struct shape *shape; // NULL where only its vtable is known
    uint64_t size;             // or UNKNOWN
    struct unit_ref unit;      // which says what the names in it mean
    uint32_t number;           // in `all`

    // vector<Item> is one record in two units that each have an Item of their own. Each unit then
    // gets a class, and the tallies are added up in the first.
    struct class *counted_as;

    // A linker can fold equal vtables into one. Its vfptr then marks a class without a shape, which
    // stands for any of these.
    VECTOR(struct class *) alternatives;
    struct class *folded_into;

    bool is_polymorphic, is_system, has_virtual_destructor;
    atomic_bool was_met;
    bool is_planned;
    bool is_leaf;           // it has no fields and no selected bases
    bool starts_with_vfptr; // its own, or a member's
    bool owns_containers;
    bool is_element; // of some vector, or at the start of one
    VECTOR(struct class_field) fields;
    VECTOR(struct leaf_member) leaf_members;
    VECTOR(struct selected_base) selected_bases;
    struct tally tally;
};

enum {
    VFPTR_FILTER_SIZE = 1 << 16,
};

struct classes {
    struct inputs *inputs;
    struct code_map *code;
    const selection *selected;
    VECTOR(struct class *) all;
    struct map by_layout;
    struct map by_vfptr;
    struct map unit_answers, namesake_users; // see namesakes.c
    struct extensions *extensions;           // see headers.h
    uint8_t *vfptr_filter;                   // 0 at vfptr_slot() of most words that are no vfptr
    struct arena arena;
};

void classes_init(struct classes *classes, struct code_map *code, const selection *selected);

// Finds what marks an object in memory: each class's vfptr, and whether it can fill a vector. The
// selection must be complete. `biases` has, for each build, how far from its linked addresses it
// was loaded; or UNKNOWN.
void classes_find_marks(struct classes *classes, const uint64_t *biases);
void classes_free(struct classes *classes);

// `unit` is where the class is mentioned.
struct class *class_of_shape(struct classes *classes, const struct shape *shape,
                             struct unit_ref unit);

// For a class that only a vtable speaks for. `name` is the store's own string.
struct class *class_without_shape(struct classes *classes, const char *name);

// The unit in which a definition was first met.
static inline struct unit_ref unit_of_definition(const struct definition *definition)
{
    return (struct unit_ref){definition->first_build, definition->first_unit};
}

// Fills in the fields and the selected bases, the first time.
void class_plan(struct classes *classes, struct class *class);

// For a member or a variable. An array of any rank gives its element, and their number.
struct slot_type slot_type_of(struct classes *classes, const struct type *type,
                              struct unit_ref unit, uint64_t *count);

static inline size_t vfptr_slot(uint64_t word)
{
    return (word / WORD) % VFPTR_FILTER_SIZE;
}

// Nearly every vfptr is in its home slot, and there are too many lookups for a call on each.
static inline struct class *class_of_vfptr(const struct classes *classes, uint64_t word)
{
    const struct map_slot *home = &classes->by_vfptr.slots[map_home(&classes->by_vfptr, word)];

    return home->key == word ? home->value : map_get(&classes->by_vfptr, word);
}
