// Narrows down which of many texts each of many patterns can match, so that the real matcher need
// not try every pair.
//
// A pattern is given as the words that any match must contain: `net::Pack*` needs "net" and "Pack".
// All words go into one trie, each text is scanned once, and a pattern's candidates are the texts
// that hold its rarest word. The cost is that of the texts plus that of the candidates.
//
// It may offer a text that does not match, and never withholds one that does.
#pragma once

#include "base/vector.h"

typedef VECTOR(size_t) index_list;

// Zeroed, it is empty. All words are added before any text.
struct prefilter {
    VECTOR(struct prefilter_node) nodes;
    VECTOR(struct prefilter_word) words; // in the order of their patterns
    index_list all_items;
};

void prefilter_free(struct prefilter *filter);

// Patterns are numbered from 0, and come in that order.
void prefilter_add_word(struct prefilter *filter, size_t pattern, const char *word, size_t length);

// Items come in rising order, and one may have several texts. Spaces in a text do not count.
void prefilter_add_text(struct prefilter *filter, size_t item, const char *text);

// Every item, for a pattern that has no word.
const index_list *prefilter_candidates(const struct prefilter *filter, size_t pattern);

// Steps to the next run of letters, digits and underscores in a glob, outside its [sets]. `*word`
// starts as the glob and `*length` as 0. Returns false at the end.
bool glob_next_word(const char **word, size_t *length);
