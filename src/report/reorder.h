// The advice in a report: a smaller order of a type's own members, or why there is none.
//
// A type is in one of four states:
//
//   refusal       nothing can be promised, so the savings are unknown
//   left_alone    a smaller order exists, but every one would undo what the author meant
//   size < now    there is advice
//   otherwise     it was judged, and is tight
#pragma once

#include "report/json_writer.h"

// One member, in the proposed order.
struct report_placement {
    const char *name; // NULL for an anonymous member
    const char *declaration;
    uint64_t bit_offset, bit_size;
    bool is_moved;
    uint32_t index; // among the record's members; a snapshot does not hold it
};

struct report_placed_base {
    const char *name;
    uint64_t offset;
};

// Here and in `report_kept`, an anonymous member has a label such as "(union with raw)".
struct report_move {
    const char *member;
    const char *after; // NULL for first
};

struct report_kept {
    const char *member;
    const char *reason; // a clause that can follow "because"
    bool is_requested;  // by --keep, rather than by a sign in the type
};

struct report_reorder {
    const char *refusal, *left_alone; // clauses that can follow "because"; or NULL
    uint64_t size;
    bool is_proven;

    // The rest is there only if the order was asked for.
    struct report_kept *kept;
    size_t kept_count;
    uint64_t size_ignoring_intent; // 0 unless it is below `size`

    // ... and only if it is smaller.
    struct report_placement *members;
    struct report_move *moves; // made in turn, they give the order of `members`
    const char **warnings;     // whole sentences
    struct report_placed_base *virtual_bases;
    size_t count, move_count, warning_count, virtual_base_count;
    const char *local_name;    // how code just after the type names it; NULL if it cannot
    bool has_nested_advice;    // a type that it holds by value can shrink too
    uint64_t size_with_nested; // once those have; 0 if that is not known
};

// "move `seed` after `options`, `flag` first"
void text_add_moves(struct text *text, const struct report_reorder *reorder);

// The key "moves".
void report_write_moves(struct json *json, const struct report_reorder *reorder);

// "savings" and the keys that go with it. `size` is the type's present one. The order is under
// "reorder" if it `was_asked_for`, and otherwise under "smaller_order".
void report_write_reorder(struct json *json, const struct report_reorder *reorder, uint64_t size,
                          bool was_asked_for);

struct json_reader;
struct json_object;

// Reads those keys back from a type's object.
const struct report_reorder *report_read_reorder(struct json_reader *reader,
                                                 struct json_object *type, uint64_t size);
