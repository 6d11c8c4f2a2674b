#include "advice/patch/use_index.h"

#include "base/hash.h"

struct use_list {
    struct use *first, *last;
};

static uint64_t key_of(enum use_kind kind, struct span name)
{
    return hash_mix(hash_span(name.start, name.length), kind);
}

static void add_use(struct use_index *index, enum use_kind kind, struct span name, struct use use)
{
    struct use_list *list = map_get(&index->lists, key_of(kind, name));
    struct use *added = arena_copy(&index->arena, &use, sizeof use);

    if (list)
        list->last = list->last->next = added;
    else
        map_put(&index->lists, key_of(kind, name),
                arena_copy(&index->arena, &(struct use_list){added, added}, sizeof *list));
}

// `{}` and `{0}` mean the same in any order, and braces that hold a semicolon are a body.
static bool gives_values(const struct source_file *file, uint32_t open)
{
    uint32_t close = token_at(file, open)->partner;

    for (uint32_t at = open + 1; at < close; at = token_after(file, at))
        if (token_is(file, at, ";"))
            return false;
    for (uint32_t at = open + 1; at < close; at++)
        if (!token_is_any(file, at, "{ } , 0 NULL nullptr false"))
            return true;
    return false;
}

uint32_t find_ordered_braces(const struct source_file *file, uint32_t after_type)
{
    uint32_t at = after_type;

    at += token_is(file, at, "const");
    at += token_is_any(file, at, ") >"); // (struct point){1, 2} and vector<point> all{{1, 2}}
    while (token_is_word(file, at) && token_is(file, at + 1, "::"))
        at += 2;
    at += token_is_word(file, at) && !token_is_any(file, at, "final override noexcept try");
    while (token_is(file, at, "["))
        at = token_after(file, at);
    at += at > after_type && token_is(file, at, "=");
    return token_is(file, at, "{") && gives_values(file, at) ? at : 0;
}

void use_index_add_file(struct use_index *index, struct source_file *file)
{
    for (uint32_t at = 1; at < file->tokens.count; at++) {
        if (!token_is_word(file, at))
            continue;

        struct span name = token_text(file, at);
        uint32_t next = token_is(file, at + 1, "<") ? token_after_angles(file, at + 1) : at + 1;
        uint32_t braces = find_ordered_braces(file, next);

        if (token_is(file, next, "::") && spans_equal(token_text(file, next + 1), name) &&
            token_is(file, next + 2, "("))
            add_use(index, USE_CONSTRUCTOR, name, (struct use){file, next + 1, NULL});
        // `struct point {` and `: public point {` open a class.
        else if (braces && (braces > next || !token_is_any(file, at - 1,
                                                           "struct class union enum "
                                                           "namespace public : ->")))
            add_use(index, USE_BRACES, name, (struct use){file, braces, NULL});
    }
}

const struct use *use_index_find(const struct use_index *index, enum use_kind kind,
                                 struct span name)
{
    const struct use_list *list = map_get(&index->lists, key_of(kind, name));

    return list ? list->first : NULL;
}

void use_index_free(struct use_index *index)
{
    map_free(&index->lists);
    arena_free(&index->arena);
}
