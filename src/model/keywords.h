// Keywords: a cheap test of whether a type may be one of those that were asked for by name.
//
// Building a qualified name costs far more than reading the bare name that debug info stores. So a
// query for `net::Table<int>` is first cut down to the keyword `Table` (see name_keyword), and only
// the types whose own name has that keyword are decoded and matched in full.
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/vector.h"
#include "model/name.h"

// Zeroed, it is empty, which stands for every type.
struct keywords {
    VECTOR(struct span) list;
    struct map hashes;
    bool first_letters[256];
    bool skips_declarations; // most units declare a class that only one defines
    struct arena arena;
};

// Returns whether the keyword is new.
bool keywords_add(struct keywords *keywords, struct span keyword);
void keywords_free(struct keywords *keywords);

// `name` is unqualified, and may be NULL.
bool keywords_match(const struct keywords *keywords, const char *name);
