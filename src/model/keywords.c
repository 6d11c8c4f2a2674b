#include "model/keywords.h"

#include "base/hash.h"

bool keywords_add(struct keywords *keywords, struct span keyword)
{
    if (keyword.length == 0 ||
        !map_add(&keywords->hashes, hash_span(keyword.start, keyword.length)))
        return false;
    keyword.start = arena_strndup(&keywords->arena, keyword.start, keyword.length);
    keywords->first_letters[(unsigned char)*keyword.start] = true;
    VECTOR_PUSH(&keywords->list, keyword);
    return true;
}

void keywords_free(struct keywords *keywords)
{
    VECTOR_FREE(&keywords->list);
    map_free(&keywords->hashes);
    arena_free(&keywords->arena);
    *keywords = (struct keywords){0};
}

bool keywords_match(const struct keywords *keywords, const char *name)
{
    if (!name)
        return false;

    struct span keyword = name_keyword(name);
    return keywords->first_letters[(unsigned char)*keyword.start] &&
           map_has(&keywords->hashes, hash_span(keyword.start, keyword.length));
}
