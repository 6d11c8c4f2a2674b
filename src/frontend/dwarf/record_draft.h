// A record while it is being decoded, shared by the files that decode its parts.
#pragma once

#include "frontend/dwarf/node.h"

// It is on the heap, since records nest deeply.
struct record_draft {
    struct record record;
    VECTOR(struct base) bases;
    VECTOR(struct member) members;
    VECTOR(struct method) virtual_methods;
    VECTOR(struct method) implicit_methods;
    VECTOR(struct variant) variants;
    type_list template_arguments;
    struct member discriminant;
    struct die die;              // the one being read
    unsigned flags;              // of the record's own DIE
    bool is_passed_by_reference; // clang's sign that copying or destroying it takes code
};

static inline bool is_big_endian(const struct record_draft *draft)
{
    return draft->record.toolchain->target.big_endian;
}

// decode_record.c. It leaves the member's DIE in the draft.
bool decode_member(struct decoder *decoder, struct node node, struct record_draft *draft,
                   struct member *member);

// decode_variant.c
bool add_variant_part(struct decoder *decoder, struct node node, struct record_draft *draft);

// decode_quirks.c. Each corrects a finished draft, in which a language's compiler has said
// something that is not to be taken at its word.
void correct_rust_tail(struct decoder *decoder, struct node node, struct record_draft *draft);
void correct_objc_class(struct decoder *decoder, bool is_complete, struct record_draft *draft);

// The bits that a node's type holds, for a member or record that leaves that to its type; or
// UNKNOWN.
uint64_t bit_width_of_type(struct decoder *decoder, struct node node);
