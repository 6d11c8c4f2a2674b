// Remembers the answers to questions that depend on each other, for any number of threads.
//
// A shape depends on those of its parts, and a part that is only declared is looked up by name. So
// two inputs that disagree can form a loop: here A holds a B, and there B holds an A. A question
// that meets itself gets no answer, which ends the loop. The answers around it then depend on which
// question was asked first, so each thread keeps those to itself. All other answers are shared.
#pragma once

#include "base/map.h"
#include "base/shared_map.h"

// It lives on the stack of the function that works out the answer.
struct question {
    uint64_t key;
    size_t loops_before;
    const struct question *outer;
};

// Zeroed, it is empty.
struct memo {
    struct memo *owner; // of a branch; else NULL
    struct shared_map answers;
    struct map own_answers;
    const struct question *open; // the innermost
    size_t loops;                // how often a loop, or an answer that rests on one, has been met
};

void memo_free(struct memo *memo);

// For another thread. The owner must be left alone until its branches have been freed.
struct memo memo_branch(struct memo *memo, size_t expected);

// Returns false if the question is new. Else `*answer` is the answer, or NULL while it is open.
bool memo_recall(struct memo *memo, uint64_t key, const void **answer);

// Returns the answer to go on with, since another thread may have been quicker.
void memo_open(struct memo *memo, struct question *question, uint64_t key);
const void *memo_close(struct memo *memo, const struct question *question, const void *answer);

// For facts that need no working out, under keys that no other thread would use.
void memo_note(struct memo *memo, uint64_t key, const void *fact);

// NULL if nothing is known.
const void *memo_find(const struct memo *memo, uint64_t key);
