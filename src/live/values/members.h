// Finding members by name, as source code does and as the standard library's insides require.
#pragma once

#include "layout/shape.h"
#include "model/name.h"

// The name of a class of the standard library without its namespaces and arguments, as "vector";
// empty for other classes.
struct span standard_template(const struct record *record);

// A member at any depth, inside bases and other members too. Its type is NULL if there is none.
struct inner_member {
    const struct type *type;
    uint64_t offset;
};

// `names` are separated by spaces: each library has its own. After a first "*", only pointers
// count.
struct inner_member find_inner_member(struct shapes *shapes, const struct shape *shape,
                                      const char *names);

// What a smart pointer or an atomic wraps; its type is NULL for other classes.
struct inner_member find_wrapped_value(struct shapes *shapes, const struct shape *shape);

enum {
    MAX_VIRTUAL_HOPS = 8,
};

// The way from an object to a member. A virtual base's offset is read from the object's vtable.
struct member_route {
    const struct member *member;
    const struct record *holder; // which declares it
    struct {
        uint64_t offset;       // of the subobject whose vtable is read
        int64_t vtable_offset; // of the word in it
    } hops[MAX_VIRTUAL_HOPS];
    size_t hop_count;
    uint64_t offset; // after the hops, of the record that declares the member
};

enum lookup_result {
    MEMBER_FOUND,
    MEMBER_MISSING,
    MEMBER_AMBIGUOUS,
};

// `name` may be qualified by a base, as in "Base::id".
enum lookup_result find_member(struct shapes *shapes, const struct shape *shape, const char *name,
                               struct member_route *route);

// The member whose name is nearest to `name`, or NULL if none is near.
const char *suggest_member(struct shapes *shapes, const struct shape *shape, const char *name);
