// A layout: every part of a complete object at its offset, and the padding between them.
#pragma once

#include "layout/cxx_abi.h"
#include "layout/spans.h"

// The names of the member that tells a Rust enum's variants apart.
#define DISCRIMINANT_NAME "{discriminant}"
#define NICHE_NAME "{niche}"

enum row_kind {
    ROW_MEMBER,
    ROW_VFPTR,
    ROW_PADDING,
    ROW_VBPTR,
    ROW_VTORDISP, // named after the virtual base that follows it
    ROW_BASE,     // this and those after it are boxes
    ROW_VIRTUAL_BASE,
    ROW_VARIANT,
};

// What a row that the ABI adds is called; NULL for other kinds.
static inline const char *hidden_field_name(enum row_kind kind)
{
    return kind == ROW_VFPTR      ? "{vfptr}"
           : kind == ROW_VBPTR    ? "{vbptr}"
           : kind == ROW_VTORDISP ? "{vtordisp}"
                                  : NULL;
}

struct row {
    enum row_kind kind;
    enum basis basis;    // of a virtual base's offset
    const char *name;    // NULL for an anonymous member
    uint64_t offset;     // in the complete object, or UNKNOWN
    uint64_t size;       // or UNKNOWN; for a base, what it spans here
    uint64_t bit_offset; // of a member, in the complete object; or UNKNOWN
    const struct member *member;
    const struct variant *variant;
    const struct shape *shape; // of a base, variant or member of class type; NULL if opaque
    bool is_twin;              // it repeats an anonymous arm of its union; see gaps.h

    struct row *rows; // of a base, variant or anonymous member
    size_t row_count;
};

// Why a fact is unknown. Each has its own cure.
enum unknown_kind {
    UNKNOWN_OPAQUE_BASE,
    UNKNOWN_OPAQUE_MEMBER,
    UNKNOWN_VIRTUAL_BASE_OFFSET,
    UNKNOWN_MICROSOFT_ABI,
    UNKNOWN_SIZE, // known only at run time, or left out by the compiler
    UNKNOWN_VTABLE_MISMATCH,
    UNKNOWN_PURITY,
    UNKNOWN_RETURN_CLASS,
    UNKNOWN_LANGUAGE,          // its rules are not modelled
    UNKNOWN_CONTRADICTION,     // a part overlaps another, or passes the end; see verify.h
    UNKNOWN_UNSUPPORTED_TYPE,  // the debug info describes it in a way that is not read
    UNKNOWN_UNSUPPORTED_SLOTS, // the vtable is there, but what fills its slots is not read
    UNKNOWN_KIND_COUNT,
};

struct unknown_reason {
    enum unknown_kind kind;
    const char *subject;     // the base, member or class in question
    const struct type *type; // the declaration that found no definition, if that is the cause
    const struct unknown_reason *next;
};

struct layout {
    const struct shape *shape;
    struct hierarchy hierarchy;
    struct row *rows; // the main box, and then the virtual bases
    size_t row_count;
    struct padding padding; // both UNKNOWN where something may be hiding in a gap
    bool gaps_are_unknown;  // any byte that no row covers may be in use, so none is padding
    const struct unknown_reason *unknowns;
};

struct layouts {
    struct shapes *shapes;
    // A vtable that is known to be this class's, or NULL.
    const struct class_symbol *(*find_vtable)(void *context, const struct shape *shape);
    void *context;

    struct arena arena;
    struct map deep_padding_by_shape;
    struct map used_bits_by_shape; // to a span_list, for the types that have few
    struct map arm_facts_by_shape; // see arm_padding.c
};

void layouts_free(struct layouts *layouts);

// Builds the hierarchy and places its virtual bases. `vtable` may be NULL.
struct error *layout_place(struct layouts *layouts, const struct shape *shape,
                           const struct class_symbol *vtable, struct arena *arena,
                           struct hierarchy *hierarchy) MUST_CHECK;

// The result lives as long as `arena`.
struct error *layout_build(struct layouts *layouts, const struct shape *shape,
                           const struct class_symbol *vtable, struct arena *arena,
                           struct layout **result) MUST_CHECK;

// For the type of a member, with whatever vtable it has. NULL if it cannot be laid out.
const struct layout *layout_of_part(struct layouts *layouts, const struct shape *shape,
                                    struct arena *arena);

void layout_add_unknown(struct layout *layout, struct arena *arena, struct unknown_reason reason);

static inline bool row_is_bit_field(const struct row *row)
{
    return row->member && row->member->bit_size;
}

// Whether the row stands for its own rows rather than for solid bytes.
static inline bool row_is_box(const struct row *row)
{
    return row->kind >= ROW_BASE || (row->kind == ROW_MEMBER && !row->name && row->shape);
}

// The bits of a row that is no box and has a known offset and size.
static inline struct bit_span row_span(const struct row *row)
{
    if (row->member && row->member->bit_size)
        return (struct bit_span){row->bit_offset, row->bit_offset + row->member->bit_size};
    return (struct bit_span){8 * row->offset, 8 * (row->offset + row->size)};
}
