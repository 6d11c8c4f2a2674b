// Rebuilds the anonymous unions and structs that CodeView flattens into their parent.
//
// Members are listed as they were declared, so an offset that goes back starts a new arm:
//
//    0 Internal                    Internal
//    8 Offset                      union {
//   12 OffsetHigh         =>           struct { Offset; OffsetHigh; };
//    8 Pointer                         Pointer; };
//   16 hEvent                      hEvent
//
// The result has the same offsets as the source, but not always its braces. A struct that overlaps
// nothing leaves no trace, and a last arm that is longer than the others is cut where they end.
#pragma once

#include "model/store.h"

struct flat_member {
    struct member member;
    uint64_t offset,
        size; // in bytes; a bit-field's are its storage unit's; the size may be UNKNOWN
};

typedef VECTOR(struct flat_member) flat_member_list;
typedef VECTOR(struct member) member_list;

// Appends the members of `parent` to `nested`. Where the offsets fit no nesting, they stay flat.
void nest_anonymous_members(struct store *store, const struct record *parent,
                            const flat_member_list *flat, member_list *nested);
