// The check that each layout passes before it is shown.
//
// Debug info states where a member starts. Where it ends is worked out from its type, and that can
// go wrong: a declaration was matched with another version's definition, or a compiler means
// something new by an old attribute. Such a failure tends to leave a contradiction:
//
//   struct { Old a; int b; }     aaaaaaaaaaaa      a runs into b
//                                        bbbb
//   struct { int a; Old b; }     aaaabbbb|bbbb     b passes the end
//
// The size of the part at fault is then unknown, and so are the padding and the alignment, which
// rest on it. Parts that start at one bit also lose their offsets, since one of those is false.
//
// Some overlaps have a known reason, and pass: the members of a union, the variants of an enum,
// empty classes, and whatever C++ puts in the tail padding of a base or of a [[no_unique_address]]
// member. In a language that is not modelled any overlap may have one.
#pragma once

#include "layout/layout.h"

enum doubt {
    DOUBT_SIZE = 1,
    DOUBT_OFFSET = 2,
};

// Checks a record's own bases and members, once for each shape. Sets `doubts`, `holds_doubts` and
// `solid_end`; the bases must be linked, and `may_be_empty` known.
void verify_parts(struct shapes *shapes, struct shape *shape);

// Checks where the virtual bases were put, and takes out of the rows every fact that is in doubt
// or that the language's rules would be needed for. It comes before the padding is found.
void verify_layout(struct layout *layout, struct arena *arena);
