// Which entries of an outline are worth decoding. This runs on the scanning threads.
#pragma once

#include "base/shared_set.h"
#include "frontend/dwarf/scan/fingerprint.h"
#include "model/keywords.h"

// For a record or a typedef.
static inline bool keywords_want(const struct keywords *keywords, const char *name,
                                 bool is_declaration)
{
    return !(keywords->skips_declarations && is_declaration) && keywords_match(keywords, name);
}

enum candidate_kind {
    CANDIDATE_RECORD,
    CANDIDATE_TYPEDEF,
    CANDIDATE_DECLARATION,   // of a wanted record, for the message if no definition turns up
    CANDIDATE_NAMED_TYPEDEF, // of any type, for a template argument that is written with it
    CANDIDATE_FAR_TYPEDEF,   // leads into another unit, so only decoding tells whether it is wanted
    CANDIDATE_ENUM,          // or a typedef that may lead to one
};

static inline enum reach candidate_reach(enum candidate_kind kind)
{
    return kind == CANDIDATE_RECORD || kind == CANDIDATE_TYPEDEF || kind == CANDIDATE_ENUM
               ? REACH_VALUE
               : REACH_MENTION;
}

struct candidate {
    uint64_t fingerprint; // or 0
    uint32_t index;
    enum candidate_kind kind;
};

struct candidates {
    VECTOR(struct candidate) types;
    VECTOR(uint32_t) variables; // those with a fixed address, if values are wanted
    VECTOR(uint32_t) functions; // C++ definitions, if frames are wanted
    VECTOR(uint32_t) imports;   // the entries that import another unit
};

void candidates_find(struct candidates *candidates, struct outline *outline,
                     const struct keywords *wanted);

// Leaves out the types whose fingerprints are in the set.
void candidates_drop(struct candidates *candidates, const struct shared_set *unwanted);
void candidates_free(struct candidates *candidates);
