// What an author meant by an order, as far as the type shows it.
//
// The smallest order of this struct would compile, and then corrupt memory:
//
//   struct entry {
//       struct header head;     pointers to an entry are cast to pointers to its header
//       char live;
//       void *value;
//       char key[1];            the allocation is longer, and the key runs on into it
//   };
//
// Debug info does not record either habit, but each leaves a sign in the type. Every sign becomes
// a restriction of the packing (see packing.h). A false alarm costs a few bytes, and a missed sign
// costs a crash, so the signs are read generously.
#pragma once

#include "advice/advisor.h"
#include "advice/options.h"
#include "advice/record_packing.h"

enum hold {
    HOLD_FLEXIBLE_ARRAY, // the language's own rule, and so no matter of intent
    HOLD_REQUESTED,      // --keep
    HOLD_TRAILING_ARRAY,
    HOLD_FIRST_STRUCT,
    HOLD_MARKER,
    HOLD_CACHE_ALIGNED,
    HOLD_DISTANCE,
    HOLD_LIFETIME,
    HOLD_FIRST_IF_FREE, // a wish, which is granted only where it costs no byte
    HOLD_COUNT,
};

typedef unsigned hold_set;

#define HOLD_BIT(hold) (1U << (hold))
#define HOLDS_WITHOUT_INTENT (HOLD_BIT(HOLD_FLEXIBLE_ARRAY) | HOLD_BIT(HOLD_REQUESTED))
#define BINDING_HOLDS (HOLD_BIT(HOLD_FIRST_IF_FREE) - 1)

// A clause that can follow "because".
const char *hold_reason(enum hold hold);

struct member_intent {
    hold_set holds;
    struct hot_spots hot_spots;
};

struct intent {
    VECTOR(struct member_intent) members; // one for each item of the packing
    hold_set holds;                       // of all of them
    struct hot_spots base_hot_spots;
    uint64_t cache_line;
};

// `intent` is zeroed.
void intent_read(struct advisor *advisor, const struct record_packing *problem,
                 const struct advice_options *options, uint64_t cache_line, struct intent *intent);
void intent_free(struct intent *intent);

// A copy of the packing that is restricted by those of the holds that are in `counted`.
struct packing intent_restrict(const struct intent *intent, const struct packing *packing,
                               hold_set counted);

// Whether making or destroying an object of this type may run code.
bool is_nontrivial(struct advisor *advisor, const struct type *type);

// Whether every member is volatile, so that the hardware decides the offsets.
bool is_register_map(struct advisor *advisor, const struct shape *shape);

// Whether the member has this name, or is anonymous and holds one that has.
bool member_answers_to(struct shapes *shapes, const struct member *member, const char *name);
