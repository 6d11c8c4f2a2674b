// A report: everything that is shown about one type, as plain data.
//
// It is built from DWARF or read back from JSON, and every output format and comparison works from
// it alone, so a snapshot serves wherever an object does. Unknown numbers are UNKNOWN, or
// UNKNOWN_ADJUSTMENT where they are signed.
#pragma once

#include "layout/arm_padding.h"
#include "layout/vtables.h"
#include "report/gate_facts.h"
#include "report/reorder.h"

struct report_row {
    enum row_kind kind;
    enum basis basis; // of a virtual base's offset
    const char *name; // NULL for an anonymous member, a vfptr and padding
    uint64_t offset;
    uint64_t size;                 // for a bit-field, that of its declared type
    uint64_t bit_offset, bit_size; // of a bit-field; the size is 0 otherwise

    const char *type;           // as declared
    const char *canonical_type; // without typedefs; NULL where that is the same
    const char *class_name;     // of a member of class, union or enum type

    // Only along with parts: the class that the member holds or points to, through arrays too.
    const char *linked_type;
    bool is_pointed_to;

    bool is_union;           // a member whose own rows are alternatives
    bool is_twin;            // it repeats an anonymous arm of its union; see layout/gaps.h
    bool has_reversed_bytes; // a scalar, or an array of them, in the other byte order
    bool is_opaque;          // a base or member whose class has no definition
    int64_t vtable_offset;   // of the word that holds a virtual base's offset; 0 if unknown
    const char *value;       // a variant's discriminant, in decimal; or NULL

    const char *readable_type; // as a person would write it; NULL where that is the same
    bool is_addressable;       // offsetof can be used on it from outside the class
    bool is_synchronizer;      // an atomic or a lock
    bool is_requested;         // padding that an alignment attribute asks for
    size_t part; // the number, from 1, of its class's rows among the program's parts; or 0

    uint64_t inner_padding_bits; // inside a member
    uint64_t inner_layout;       // see inputs/inner_layout.h; or 0
    uint32_t line;               // of a member's declaration, in its own class's file; or 0

    struct report_row *rows;
    size_t row_count;
};

struct report_path {
    uint64_t offset; // that was asked for
    const char *path, *readable_path;
    const char *type, *readable_type; // or NULL
    uint64_t remainder;
};

struct report_slot {
    enum slot_role role;
    enum slot_state state;
    const char *class_name, *name, *signature;
    int64_t this_adjust;
    bool is_virtual_thunk;
    bool is_covariant, result_is_virtual;
    int64_t result_adjust;
    enum thunk_kind thunk;
};

struct report_vftable {
    const char *name; // "D::$vftable@A@"
    uint64_t vfptr_offset;
    enum basis basis; // with BASIS_UNKNOWN there is nothing more
    bool has_rtti;
    struct vtable_offset *offsets;
    struct report_slot *slots;
    size_t offset_count, slot_count;
};

// Something that the compiler added to a class.
struct report_generated {
    const char *kind;
    const char *name;
    const char *variant; // of a constructor or destructor; or NULL
    const char *symbol;  // or NULL
    uint64_t size;
    bool is_implicit; // the source does not declare it
    bool is_function;
};

struct report {
    const char *name;
    const char *readable_name; // only with details or offsets; NULL where it is the same
    const char **aliases;
    size_t alias_count;
    enum record_kind kind;
    enum language language;
    const char *target;
    uint64_t size, align;
    enum basis align_basis;

    const char *file; // as the compiler named it; or NULL
    const char *path; // the same, absolute where possible
    uint32_t line;    // or 0
    bool is_system;
    bool tells_namesakes_apart; // it is from a baseline that lists the files of namesakes
    const struct report_place *other_places; // or NULL
    const struct report_locks *locks;        // NULL unless they were asked for and could be found

    // Where one name has several layouts.
    size_t layout_number, layout_count;
    const char *input, *unit;

    struct padding padding, deep_padding;
    const struct arm_padding *each_arm; // NULL unless it was asked for, and in older snapshots
    struct report_row *rows;
    size_t row_count;

    bool has_vftables;      // they were asked for
    bool may_hide_vftables; // in an opaque base or by its language, so that none are listed
    struct report_vftable *vftables;
    const char **own_virtuals; // the names of the virtual functions that the class itself has
    size_t vftable_count, own_virtual_count;
    const struct microsoft_tables *microsoft; // NULL under other ABIs, and for a plain class

    bool has_generated;
    struct report_generated *generated;
    size_t generated_count;

    const char *source_name; // "struct point"; NULL if code at file scope cannot name the type
    uint64_t cache_line;     // 0 without details, and for a target that has no cache
    const struct report_reorder *reorder; // or NULL

    struct report_path *paths; // NULL unless an offset was asked for
    size_t path_count;

    const char **matches; // the members and bases by which it met --contains and its like
    size_t match_count;

    const struct listing *listing; // NULL unless it was asked for; see listing.h
};

static inline const char *report_readable_name(const struct report *report)
{
    return report->readable_name ? report->readable_name : report->name;
}

// What reordering would save; UNKNOWN if it was refused or not tried.
static inline uint64_t report_savings(const struct report *report)
{
    return !report->reorder || report->reorder->refusal ? UNKNOWN
                                                        : report->size - report->reorder->size;
}

// The words that JSON uses.
const char *row_kind_name(enum row_kind kind);
const char *slot_kind_name(const struct report_slot *slot);
const char *language_name(enum language language);

static inline bool report_row_is_box(const struct report_row *row)
{
    return row->kind >= ROW_BASE || (row->kind == ROW_MEMBER && !row->name && !row->is_opaque);
}

static inline bool report_row_is_placed(const struct report_row *row)
{
    return row->offset != UNKNOWN && (row->bit_size || row->size != UNKNOWN);
}

// The bits of a row that is placed.
static inline struct bit_span report_row_span(const struct report_row *row)
{
    if (row->bit_size)
        return (struct bit_span){row->bit_offset, row->bit_offset + row->bit_size};
    return (struct bit_span){8 * row->offset, 8 * (row->offset + row->size)};
}

// A member's type without typedefs.
static inline const char *report_row_type(const struct report_row *row)
{
    return row->canonical_type ? row->canonical_type : row->type;
}

// Equal for reports of one name and one layout, wherever they come from. It needs their types.
uint64_t report_signature(const struct report *report);

typedef VECTOR(struct report *) report_list;

// By name, and namesakes by their layout, so that the order of the inputs does not show.
void report_list_sort(report_list *reports);
