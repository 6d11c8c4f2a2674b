// One run of the layout rules, shared by the files that carry it out.
//
// A run forks wherever a base or a member can be several ways. So each step maps a set of states to
// the next set, and states that have become equal are merged.
#pragma once

#include "abi/microsoft/layouts.h"

// What is taken to hold of the class's own declaration.
struct assumptions {
    uint64_t pack;           // or 0
    uint64_t required_align; // the largest attribute on it or in it; 1 for none
    bool has_empty_bases;
    bool has_unnamed_fields; // bit-fields without a name, or members of unknown shape
};

// The virtual bases placed so far, last first. Equal lists are one object.
struct placed_base {
    const struct placed_base *previous;
    uint32_t index;
    uint64_t offset;
};

struct state {
    uint64_t size;
    uint64_t align;
    uint64_t required_align; // of the parts so far
    uint64_t non_virtual_size;
    uint64_t vbptr_offset;
    uint64_t vtordisps;
    bool leads_empty, ends_empty;
    bool previous_ends_empty; // of the last base

    // For the place where the class's own vbptr is put in afterwards; see non_virtual.c.
    uint64_t shift, first_shifted, after_unshifted;

    const struct placed_base *placed;
    unsigned oddity; // the least of any run that led here; no part of the state itself
};

typedef VECTOR(struct state) state_list;

struct states {
    state_list list;
    struct map positions; // for all but the first few: from a hash to a place, counted from 1
};

// What every run over a class needs to know of one of its members.
struct member_facts {
    const struct shape *inner; // of its type or its elements; NULL for what is no class
    uint64_t size;
    align_set aligns; // where there is no `inner`
};

struct run {
    struct shapes *shapes;
    const struct shape *shape;
    const struct ms_class *class;
    const struct member_facts *members;
    enum ms_reach reach;
    struct assumptions assumed;
    const uint64_t *known_offsets; // or NULL
    size_t steps_left;             // 0 once the search has given up
    uint64_t widest; // the largest alignment that a limit on packing could have lowered so far
    struct arena arena;
    struct map placed_bases, variants;
    VECTOR(state_list) spare_lists; // empty, but with their memory
};

void run_free(struct run *run);

void states_add(struct run *run, struct states *states, const struct state *state);
void states_clear(struct run *run, struct states *states);

// Moves `next` into `states`, and leaves it empty.
void states_advance(struct run *run, struct states *states, struct states *next);

static inline uint64_t packed(struct run *run, uint64_t align)
{
    run->widest = MAX(run->widest, align);
    return run->assumed.pack ? MIN(align, run->assumed.pack) : align;
}

// Takes a part's alignment into the state, and returns what the part's offset is a multiple of.
static inline uint64_t state_take_alignment(struct run *run, struct state *state,
                                            const struct ms_variant *part)
{
    uint64_t align = packed(run, part->align);

    state->align = MAX(state->align, align);
    state->required_align = MAX(state->required_align, part->required_align);
    state->ends_empty = part->ends_empty;
    state->oddity += part->oddity;
    return MAX(align, part->required_align);
}

// What a use of a class depends on. The variants that differ only otherwise count as one.
enum part_use {
    AS_MEMBER,
    AS_BASE,
    AS_VIRTUAL_BASE,
    FOR_VTORDISPS,
};

struct variants {
    const struct ms_variant *items;
    size_t count;
};

typedef VECTOR(struct ms_variant) variant_list;

// Adds it, or lowers the oddity of its equal.
void keep_variant(variant_list *list, struct ms_variant variant);

// Those that the assumed alignment allows.
struct variants variants_of_part(struct run *run, const struct shape *part, enum part_use use);

// A base's vtordisps, as a set of the derived class's virtual bases.
uint64_t inherited_vtordisps(const struct shape *shape, const struct shape *base, uint64_t set);

// Adds the states that the non-virtual part can end in.
void lay_out_non_virtual_part(struct run *run, struct states *result);
