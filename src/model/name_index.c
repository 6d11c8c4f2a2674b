#include "model/name_index.h"

#include "base/hash.h"

enum {
    // Fewer instances than this are tried one by one.
    MIN_INSTANCES_FILED_BY_ARGUMENT = 16,
};

struct bucket {
    position_list positions;
    size_t filed_by_argument; // how many of them
};

static uint64_t keyword_key(struct span last_part)
{
    struct span stem = part_stem(last_part);
    AUTO(free) char *word = xstrndup(stem.start, stem.length);
    struct span keyword = name_keyword(word);

    return hash_span(keyword.start, keyword.length);
}

static uint64_t argument_key(uint64_t keyword, size_t number, struct span argument)
{
    struct span stem = part_stem(name_last_part(argument, NULL));

    return hash_mix(hash_mix(keyword, number), hash_span(stem.start, stem.length));
}

static void file_under(struct name_index *index, uint64_t key, uint32_t position)
{
    struct bucket *bucket = map_get(&index->buckets, key);

    if (!bucket) {
        bucket = xcalloc(1, sizeof *bucket);
        map_put(&index->buckets, key, bucket);
    }
    VECTOR_PUSH(&bucket->positions, position);
}

static void free_buckets(struct name_index *index)
{
    ARRAY_EACH (slot, index->buckets.slots, index->buckets.capacity) {
        struct bucket *bucket = slot->value;

        if (bucket)
            VECTOR_FREE(&bucket->positions);
        free(bucket);
    }
    map_free(&index->buckets);
}

void name_index_add(struct name_index *index, const char *name)
{
    VECTOR_PUSH(&index->names, name);
}

static void file_name(struct name_index *index, size_t position)
{
    file_under(index, keyword_key(name_last_part(span_of(index->names.items[position]), NULL)),
               (uint32_t)position);
}

// Filing a name costs far more than searching it for a word, and most runs ask only once.
// So the first search files just the names that have its keyword, and is forgotten at the next.
static void file_names(struct name_index *index, struct span last_part)
{
    if (index->search_count++ == 0) {
        struct span stem = part_stem(last_part);
        AUTO(free) char *word = xstrndup(stem.start, stem.length);
        struct span keyword = name_keyword(word);

        word[span_end(keyword) - word] = '\0';
        for (size_t i = 0; i < index->names.count; i++)
            if (strstr(index->names.items[i], keyword.start))
                file_name(index, i);
        return;
    }
    if (index->filed_count == 0)
        free_buckets(index);
    while (index->filed_count < index->names.count)
        file_name(index, index->filed_count++);
}

void name_index_free(struct name_index *index)
{
    free_buckets(index);
    VECTOR_FREE(&index->names);
    *index = (struct name_index){0};
}

static void file_by_argument(struct name_index *index, uint64_t keyword, struct bucket *instances)
{
    for (; instances->filed_by_argument < instances->positions.count;
         instances->filed_by_argument++) {
        uint32_t position = instances->positions.items[instances->filed_by_argument];
        struct span rest =
            part_arguments(name_last_part(span_of(index->names.items[position]), NULL));
        size_t number = 0;

        for (struct span argument; name_next_argument(&rest, &argument);)
            file_under(index, argument_key(keyword, number++, argument), position);
    }
}

// A plain argument is one number or name, which is no typedef and so stands only for itself.
static bool is_plain(const struct name_context *context, struct span argument)
{
    for (size_t i = 0; i < argument.length; i++)
        if (!is_name_character(argument.start[i]) && argument.start[i] != ':')
            return false;
    return argument.length && !standard_alias_meaning(argument) &&
           !(context->expand_typedef && context->expand_typedef(context->data, argument));
}

// The smallest bucket that holds every match, or NULL if nothing can match.
static const struct bucket *find_bucket(struct name_index *index,
                                        const struct name_context *context, const char *pattern)
{
    struct span last = name_last_part(span_of(pattern), NULL);
    struct span rest = part_arguments(last);
    uint64_t keyword = keyword_key(last);
    size_t number = 0;

    file_names(index, last);

    struct bucket *best = map_get(&index->buckets, keyword);
    if (!best || !rest.length || best->positions.count < MIN_INSTANCES_FILED_BY_ARGUMENT)
        return best;
    file_by_argument(index, keyword, best);
    for (struct span argument; best && name_next_argument(&rest, &argument); number++) {
        struct bucket *narrower = map_get(&index->buckets, argument_key(keyword, number, argument));

        if ((!narrower || narrower->positions.count < best->positions.count) &&
            is_plain(context, argument))
            best = narrower;
    }
    return best;
}

static int compare_positions(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

void name_index_find(struct name_index *index, const struct name_context *context,
                     const char *pattern, position_list *found)
{
    const struct bucket *bucket = find_bucket(index, context, pattern);
    size_t kept = 0;

    if (!bucket)
        return;
    VECTOR_EACH (position, &bucket->positions)
        VECTOR_PUSH(found, *position);
    VECTOR_SORT(found, compare_positions);
    VECTOR_EACH (position, found)
        if (kept == 0 || *position != found->items[kept - 1])
            found->items[kept++] = *position;
    found->count = kept;
}
