#include "base/prefilter.h"

#include <ctype.h>
#include <string.h>

enum {
    LETTER_COUNT = 38,    // see letter_of
    MAX_WORD_LENGTH = 48, // a word's start is as good a filter, and it bounds the scan
};

struct prefilter_node {
    uint32_t next[LETTER_COUNT]; // 0 for none, since the root follows nothing
    bool ends_word;
    index_list items; // whose text holds the word that ends here
};

struct prefilter_word {
    size_t pattern, node;
};

// Letter case is dropped, and all punctuation is one letter, which keeps the nodes small.
static unsigned letter_of(char character)
{
    unsigned code = (unsigned char)character;

    if ((code | 0x20) - 'a' < 26)
        return (code | 0x20) - 'a';
    return code - '0' < 10 ? 26 + code - '0' : code == '_' ? 36 : 37;
}

void prefilter_free(struct prefilter *filter)
{
    VECTOR_EACH (node, &filter->nodes)
        VECTOR_FREE(&node->items);
    VECTOR_FREE(&filter->nodes);
    VECTOR_FREE(&filter->words);
    VECTOR_FREE(&filter->all_items);
}

void prefilter_add_word(struct prefilter *filter, size_t pattern, const char *word, size_t length)
{
    size_t node = 0;

    if (!filter->nodes.count)
        VECTOR_PUSH(&filter->nodes, (struct prefilter_node){0});
    for (size_t i = 0; i < MIN(length, MAX_WORD_LENGTH); i++) {
        unsigned letter = letter_of(word[i]);

        if (!filter->nodes.items[node].next[letter]) {
            filter->nodes.items[node].next[letter] = (uint32_t)filter->nodes.count;
            VECTOR_PUSH(&filter->nodes, (struct prefilter_node){0});
        }
        node = filter->nodes.items[node].next[letter];
    }
    filter->nodes.items[node].ends_word = true;
    VECTOR_PUSH(&filter->words, (struct prefilter_word){pattern, node});
}

static void add_once(index_list *items, size_t item)
{
    if (!items->count || *VECTOR_LAST(items) != item)
        VECTOR_PUSH(items, item);
}

void prefilter_add_text(struct prefilter *filter, size_t item, const char *text)
{
    add_once(&filter->all_items, item);
    for (; filter->nodes.count && *text; text++) {
        size_t node = 0;

        for (const char *at = text; *at; at++) {
            if (node && isspace((unsigned char)*at))
                continue;
            node = filter->nodes.items[node].next[letter_of(*at)];
            if (!node)
                break;
            if (filter->nodes.items[node].ends_word)
                add_once(&filter->nodes.items[node].items, item);
        }
    }
}

const index_list *prefilter_candidates(const struct prefilter *filter, size_t pattern)
{
    const index_list *rarest = &filter->all_items;
    size_t first = 0;

    for (size_t end = filter->words.count; first < end;) {
        size_t middle = first + (end - first) / 2;

        if (filter->words.items[middle].pattern < pattern)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < filter->words.count && filter->words.items[first].pattern == pattern; first++) {
        const index_list *items = &filter->nodes.items[filter->words.items[first].node].items;

        rarest = items->count < rarest->count ? items : rarest;
    }
    return rarest;
}

// Where a set ends takes a parser to tell ("[]a]", "[[:digit:]]"), so all up to the glob's last
// bracket is passed over.
bool glob_next_word(const char **word, size_t *length)
{
    const char *at = *word + *length;

    for (; *at && letter_of(*at) == LETTER_COUNT - 1; at++)
        if (*at == '[' && strrchr(at, ']'))
            at = strrchr(at, ']');
    *word = at;
    for (*length = 0; at[*length] && letter_of(at[*length]) != LETTER_COUNT - 1;)
        ++*length;
    return *length > 0;
}
