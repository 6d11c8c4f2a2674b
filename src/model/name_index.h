// Narrows a list of names down to those that a pattern could match (see name_match.h), so that many
// patterns do not each cost a pass over every name.
//
// A pattern may leave out scopes and arguments, but never its keyword (see name_keyword). So names
// are filed by keyword, and the many instances of one template again by each plain argument:
//
//   net::Table<int, 64>      Table      Table, argument 0 is int      Table, argument 1 is 64
#pragma once

#include "base/vector.h"
#include "model/name_match.h"

// Zeroed, it is empty.
struct name_index {
    string_list names; // by position
    struct map buckets;
    size_t filed_count, search_count;
};

typedef VECTOR(uint32_t) position_list;

// The name takes the next position, and must outlive the index.
void name_index_add(struct name_index *index, const char *name);
void name_index_free(struct name_index *index);

// Adds the positions of all the names that can match, and of few others. The list is left in order
// and without repeats.
void name_index_find(struct name_index *index, const struct name_context *context,
                     const char *pattern, position_list *found);
