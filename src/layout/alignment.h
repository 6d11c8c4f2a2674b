// A record's alignment, from its parts and from where they landed.
//
// DWARF does not record packing. A misaligned member proves it, and then the answer is the set of
// alignments that some way of packing would give along with exactly these offsets:
//
//   #pragma pack(2)  { char a; int b; }           b at 2: only pack(2) does that, so 2
//   packed           { short a; int b; }          b at 2: packed or pack(2), so 1 or 2: unknown
//
// Nothing proves that a record is not packed, so one that shows no sign of it is taken as plain.
#pragma once

#include "layout/shape.h"

enum {
    MAX_PACK = 16,
    BY_ATTRIBUTE = 0, // in place of a #pragma pack limit
};

// Sets the alignments, `is_packed` and `has_unexplained_gap`. The rest must be set already.
void derive_alignment(struct shapes *shapes, struct shape *shape);

// The alignments that the non-virtual part would have under `#pragma pack(limit)`, or under the
// packed attribute if `limit` is 0. Empty where that would not give the stated offsets.
align_set packed_non_virtual_align(struct shapes *shapes, const struct shape *shape,
                                   uint64_t limit);
