// The classes of a process, as a census needs them: which vfptr marks each, and where in an object
// other objects lie or are pointed to.
#pragma once

#include "inputs/inputs.h"
#include "live/process/memory.h"

#include <stdatomic.h>

// What a typed place holds.
struct content {
    struct class *class; // NULL if it is of no interest
    uint64_t size;
    unsigned pointers; // how many lead from the place to an object of the class
};

enum part_kind {
    PART_ARRAY,    // `count` of the content, at `offset`; a plain member is an array of one
    PART_VECTOR,   // at `offset`: the start, the end of what is used, and the end of the block
    PART_LIST,     // at `offset`: a link to nodes, each with the next link first
    PART_TREE,     // at `offset`: the root. Each node has its two children at `links`
    PART_DEQUE,    // libstdc++'s: at `offset`, an iterator for each end
    PART_BLOCKS,   // libc++'s deque: at `offset`, a map of blocks, the first index and the size
    PART_OPTIONAL, // at `offset`, if the guard is from `least` to `most`
};

struct object_region {
    enum part_kind kind;
    bool is_inside_system_type; // so that a string is counted, but not its allocator
    struct content content;
    uint64_t offset, count;
    uint64_t links, value_at; // in a node
    struct {
        uint64_t offset, size;
        int64_t least, most;
    } guard;
};

// Where a class has a selected type in it, as itself or as a base.
struct view {
    size_t selected;
    uint64_t offset;
};

// Members that lead nowhere are not visited, but counted at the end by multiplying.
struct inert_part {
    struct class *class;
    uint64_t count;
};

struct tally {
    uint64_t instances;
    uint64_t visits; // also where it is inside a class of the system's, and so is not counted
    uint64_t candidates, stack_candidates;
    bool is_upper_bound;
};

struct class
{
    const char *name;
    const struct shape *shape; // NULL where only its vtable is known
    uint64_t size;             // or UNKNOWN
    uint32_t build;
    uint32_t number; // in `all`
    bool is_polymorphic, is_system, has_virtual_destructor;
    atomic_bool was_met;
    bool is_planned;
    bool is_leaf;           // it has no parts and no views
    bool starts_with_vfptr; // its own, or a member's
    bool owns_containers;
    bool is_element; // of some vector, or at the start of one
    VECTOR(struct object_region) parts;
    VECTOR(struct inert_part) inert_parts;
    VECTOR(struct view) views;
    struct tally tally;
};

enum {
    VFPTR_FILTER_SIZE = 1 << 16,
};

struct classes {
    struct inputs *inputs;
    const selection *selected;
    VECTOR(struct class *) all;
    struct map by_layout;
    struct map by_vfptr;
    uint8_t *vfptr_filter; // 0 at vfptr_slot() of most words that are no vfptr
    struct arena arena;
};

// `biases` has, for each build, how far from its linked addresses it was loaded; or UNKNOWN.
void classes_init(struct classes *classes, struct inputs *inputs, const selection *selected,
                  const uint64_t *biases);
void classes_free(struct classes *classes);

struct class *class_of_shape(struct classes *classes, const struct shape *shape, uint32_t build);

// Fills in the parts and views, the first time.
void class_plan(struct classes *classes, struct class *class);

// For a member or a variable. An array of any rank gives its element, and their number.
struct content content_of_type(struct classes *classes, const struct type *type, uint32_t build,
                               uint64_t *count);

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
