// Types as the compiler described them. Nothing here is computed, and nothing changes.
//
// A type holds the definitions of what it contains by value, and only the names of what it points
// to. So types never form a cycle, and equal types are one object (see store.h).
#pragma once

#include "base/vector.h"
#include "model/toolchain.h"

// For any size, offset or count that the input does not give.
#define UNKNOWN UINT64_MAX

// No real type comes near this, and sums of a few such sizes in bits cannot overflow.
#define MAX_TYPE_SIZE (UINT64_C(1) << 56)

enum type_kind {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_ENUM,
    TYPE_RECORD,
    TYPE_TYPEDEF,
    TYPE_CONST,
    TYPE_VOLATILE,
    TYPE_RESTRICT,
    TYPE_ATOMIC,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_RVALUE_REFERENCE,
    TYPE_MEMBER_POINTER,
    TYPE_ARRAY,
    TYPE_VECTOR,
    TYPE_FUNCTION,
    TYPE_OTHER, // of a kind that is not modelled; it has at most a name and a size
};

enum scalar_kind {
    SCALAR_SIGNED,
    SCALAR_UNSIGNED,
    SCALAR_BOOLEAN,
    SCALAR_FLOAT,
    SCALAR_COMPLEX,
};

enum record_kind {
    RECORD_STRUCT,
    RECORD_CLASS,
    RECORD_UNION,
};

enum qualifier {
    QUALIFIER_CONST = 1,
    QUALIFIER_VOLATILE = 2,
    QUALIFIER_RESTRICT = 4,
    QUALIFIER_LVALUE = 8, // void f() &
    QUALIFIER_RVALUE = 16,
};

// Where the name of a record or an enum comes from.
enum naming {
    NAMED_BY_TAG,
    NAMED_BY_TYPEDEF, // typedef struct { ... } name;
    NAMED_BY_USE,     // Outer::<unnamed-type-member>, f()::<lambda_1>: nothing a compiler accepts
    NAMED_BY_NOTHING, // an anonymous member, for one
};

struct enumerator {
    const char *name;
    uint64_t value; // its bits; the type says whether it is signed
};

struct type {
    enum type_kind kind;
    enum scalar_kind scalar;
    enum record_kind record_kind;
    enum naming naming;
    const char *name;          // qualified and canonical; scalars, enums, records and typedefs
    const struct type *target; // the pointee, element, aliased, underlying or returned type
    const struct type *owner;  // the class of a member pointer
    uint64_t stated_size;      // or UNKNOWN
    uint64_t stated_align;     // or 0
    uint64_t count;            // elements; UNKNOWN for `[]`

    const struct enumerator *enumerators; // decoded only on request
    const struct type *const *parameters;
    uint32_t enumerator_count, parameter_count;
    uint8_t qualifiers; // of a member function
    bool is_variadic;

    bool has_variable_length; // its size, as an array's bound, is known only at run time
    bool is_member_typedef;   // declared in a class or a C++ function
    bool has_irregular_name;  // compilers disagree on how to write it as a template argument
    bool has_reversed_bytes;  // a scalar that is not stored in its target's byte order

    const struct record *record; // NULL where the record is only declared, or only pointed to
    uint32_t build;              // where a declared record was met, counted from 1; else 0
    uint32_t depth;              // of the types that it is built from
    const struct toolchain *toolchain;

    uint64_t identity; // see identity.h
    uint64_t meaning;  // equal for types that are written alike once typedefs are seen through
};

typedef VECTOR(const struct type *) type_list;

enum access {
    ACCESS_PUBLIC,
    ACCESS_PROTECTED,
    ACCESS_PRIVATE,
};

struct member {
    const char *name; // NULL for an anonymous struct or union
    const struct type *type;
    uint64_t bit_offset;
    uint64_t bit_size; // 0 unless it is a bit-field
    uint64_t stated_align;
    uint32_t line; // of its declaration, or 0
    enum access access;
    bool is_vfptr;
    bool is_artificial;
    bool is_embedded; // in Go: declared by its type alone
};

struct base {
    const struct type *type;
    bool is_virtual;
    uint64_t offset;       // UNKNOWN for a virtual base
    int64_t vtable_offset; // of the word that holds a virtual base's offset; 0 if not stated
};

struct method {
    const char *name;
    const char *linkage_name; // or NULL
    const struct type *type;  // a function, without `this`
    uint64_t stated_slot;     // or UNKNOWN
    bool is_destructor;
    bool is_pure; // only clang says so
    bool is_deleted;
    bool states_adjustor;
    int32_t adjustor; // Microsoft's ABI: how far into its class it expects `this` to point
};

// One alternative of a Rust enum or async state machine.
struct variant {
    const char *name;
    const struct type *type; // a record as large as the whole enum
    uint64_t offset;
    const char *value; // in decimal, as it can have 128 bits; NULL for the one that holds the niche
};

struct record {
    const char *name;
    enum record_kind kind;
    enum naming naming;
    uint64_t size;         // or UNKNOWN
    uint64_t stated_align; // or 0
    const char *path;      // of the declaring file, absolute where the unit allows; or NULL
    const char *file;      // the end of `path`: relative to where the compiler ran, if below it
    uint32_t line;         // or 0

    // Only CodeView has these. The indirect bases are virtual, and are there by name alone.
    const char *linkage_name; // or NULL
    const struct base *indirect_bases;
    uint32_t indirect_base_count;
    bool states_vbptr;
    uint32_t vbptr_offset;

    const struct base *bases;
    const struct member *members;
    const struct method *virtual_methods;  // those that the source declares, in its order
    const struct method *implicit_methods; // decoded only on request: units differ in them
    const struct variant *variants;
    const struct member *discriminant;
    // Decoded only on request. A type argument is there by name alone, as if it were pointed to,
    // and any other is NULL. There are none where the compiler left some out.
    const struct type *const *template_arguments;
    uint32_t template_argument_count;
    uint32_t base_count, member_count, virtual_method_count, implicit_method_count, variant_count;

    bool has_user_constructor; // or destructor: one that certainly has a body
    bool has_user_destructor;  // the same, of a destructor alone
    bool is_nontrivial;        // it shows any sign of either, if only a declaration
    bool is_variant;           // of an enum, and so no type by itself
    bool is_hidden;            // in a function, or not public in its class
    const struct toolchain *toolchain;
    uint64_t identity;
};

// Sees through typedefs, const, volatile and restrict.
const struct type *type_bare(const struct type *type);

// The same, adding up the qualifiers on the way.
const struct type *type_bare_qualified(const struct type *type, unsigned *qualifiers);

// Sees through arrays and _Atomic too, to what the bytes finally hold.
const struct type *type_innermost(const struct type *type);

static inline bool type_is_pointer(const struct type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE ||
           type->kind == TYPE_RVALUE_REFERENCE;
}

const char *record_kind_name(enum record_kind kind);

// The class that a method returns a pointer or reference to, or NULL.
const struct type *method_returned_class(const struct method *method);

// What a typedef names, through qualifiers and _Atomic.
const struct type *alias_target(const struct type *type);

// Whether other files can have an unrelated type of this name, by the language's rules.
bool has_internal_linkage(const char *name);
