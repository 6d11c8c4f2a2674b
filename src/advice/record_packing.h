// From a record to its packing problem.
//
// The rules are trusted only once they have reproduced the layout that the compiler chose. That
// alone does not prove them for another order, since two sets of rules can agree on one layout by
// luck. So the rules come from the language, the target and the recorded flags, never from what
// happens to fit. Where the file leaves a base's size open, the larger is assumed, so that a
// promised size is never exceeded.
#pragma once

#include "advice/packing.h"
#include "layout/layout.h"

#define ALIGNMENT_NOT_RECORDED \
    "the saving depends on its alignment, which its debug format does not record"

struct record_packing {
    const struct layout *layout;
    struct packing packing;                // with every order allowed
    VECTOR(const struct member *) members; // one for each item
    VECTOR(const char *) virtual_bases;    // a name for each of the packing's
};

// `result` is zeroed. Returns NULL, or why no other order's size can be promised.
const char *record_packing_build(struct shapes *shapes, const struct layout *layout,
                                 struct record_packing *result);
void record_packing_free(struct record_packing *problem);
