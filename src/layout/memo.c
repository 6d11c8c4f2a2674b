#include "layout/memo.h"

void memo_free(struct memo *memo)
{
    shared_map_free(&memo->answers);
    map_free(&memo->own_answers);
}

struct memo memo_branch(struct memo *memo, size_t expected)
{
    shared_map_share(&memo->answers, expected);
    return (struct memo){.owner = memo};
}

static const void *find_shared(const struct memo *memo, uint64_t key)
{
    return shared_map_get(memo->owner ? &memo->owner->answers : &memo->answers, key);
}

static const void *find_own(const struct memo *memo, uint64_t key)
{
    return map_get_either(memo->owner ? &memo->owner->own_answers : NULL, &memo->own_answers, key);
}

static const void *share(struct memo *memo, uint64_t key, const void *answer)
{
    return shared_map_add(memo->owner ? &memo->owner->answers : &memo->answers, key, answer);
}

bool memo_recall(struct memo *memo, uint64_t key, const void **answer)
{
    if ((*answer = find_shared(memo, key)))
        return true;

    bool is_known = (*answer = find_own(memo, key)) != NULL;
    for (const struct question *each = memo->open; each && !is_known; each = each->outer)
        is_known = each->key == key;
    memo->loops += is_known;
    return is_known;
}

void memo_open(struct memo *memo, struct question *question, uint64_t key)
{
    *question = (struct question){key, memo->loops, memo->open};
    memo->open = question;
}

const void *memo_close(struct memo *memo, const struct question *question, const void *answer)
{
    memo->open = question->outer;
    if (memo->loops == question->loops_before)
        return share(memo, question->key, answer);
    map_put(&memo->own_answers, question->key, answer);
    return answer;
}

void memo_note(struct memo *memo, uint64_t key, const void *fact)
{
    share(memo, key, fact);
}

const void *memo_find(const struct memo *memo, uint64_t key)
{
    const void *answer = find_shared(memo, key);

    return answer ? answer : find_own(memo, key);
}
