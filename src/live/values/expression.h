// An assertion about an object, in C's syntax:   age >= 18 && (!owner || owner->state == Active)
//
// It is parsed, then bound to a class, and only then evaluated, so that every mistake in it is
// found before any memory is read.
#pragma once

#include "live/values/members.h"
#include "live/values/scalar.h"

enum operation {
    OPERATION_NUMBER,
    OPERATION_TEXT,
    OPERATION_NAME, // until it is bound
    OPERATION_THIS,
    OPERATION_MEMBER,
    OPERATION_UNWRAP, // a smart pointer or an atomic, to what it holds
    OPERATION_DEREFERENCE,
    OPERATION_INDEX,
    OPERATION_NOT,
    OPERATION_NEGATE,
    OPERATION_COMPLEMENT,
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
    OPERATION_LESS,
    OPERATION_LESS_OR_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_OR_EQUAL,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_BIT_OR,
    OPERATION_BIT_XOR,
    OPERATION_BIT_AND,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
};

struct expression {
    struct number number;
    enum operation operation;
    bool is_place; // it lies in memory. Binding sets these three, and the last three.
    bool is_real;
    bool compares_texts;
    struct span source; // for messages
    const char *text;   // a name, or a string without its quotes
    struct expression *left, *right;

    const struct type *type; // NULL for a plain number or text
    uint64_t size;           // of an element or a pointee; or the offset of a wrapped value
    struct member_route route;
};

struct expression *expression_copy(struct arena *arena, const struct expression *node);

// The result lives in `arena`, and refers to `text`.
struct error *expression_parse(const char *text, struct arena *arena, struct expression **result)
    MUST_CHECK;

struct binding {
    const struct viewer *viewer; // its memory is not used
    const struct store *store;   // for enumerators
    const struct shape *shape;
    struct arena *arena;
};

struct error *expression_bind(struct expression **expression, const struct binding *binding)
    MUST_CHECK;

// Whether it is true of the object at `address`. Where it has no value, as behind a null pointer,
// it is not, and `fault` says why.
bool expression_holds(const struct expression *expression, const struct viewer *viewer,
                      uint64_t address, struct text *fault);
