#include "frontend/dwarf/decode_ahead.h"

#include "frontend/dwarf/node.h"
#include "frontend/dwarf/scan/deferred.h"

enum {
    MAX_NESTING = 4, // of nameless records
    // Giving up is not remembered, so a helper keeps out of long chains of types.
    MAX_HELPER_DEPTH = 64,
    STORED_BYTES_PER_CANDIDATE = 768,
};

struct decoder *helper_new(struct decoder *decoder, uint32_t build, size_t expected_types)
{
    struct decoder *helper = xmalloc(sizeof *helper);

    *helper = (struct decoder){.store = xmalloc(sizeof *helper->store),
                               .options = decoder->options,
                               .decoded = decoder->decoded,
                               .is_helper = true,
                               .build = build,
                               .depth = MAX_TYPE_DEPTH - MAX_HELPER_DEPTH};
    *helper->store = store_branch(decoder->store, expected_types);
    shared_map_share(&decoder->decoded->by_fingerprint, expected_types);
    shared_map_share(&decoder->decoded->dies_by_traits, 0);
    return helper;
}

void helper_free(struct decoder *helper)
{
    store_close_branch(helper->store);
    free(helper->store);
    free(helper);
}

// Whatever went wrong, the main decoder will meet it again and report it.
static const struct type *try_node(struct decoder *helper, struct node node, enum reach reach)
{
    const struct type *type = node.index ? decode_node(helper, node, reach) : NULL;

    error_free(TAKE(helper->error));
    helper->is_stuck = false;
    return type;
}

static struct node type_of(struct node node)
{
    return node_at(node, outline_type_of(node.outline, node.index));
}

static void try_method(struct decoder *helper, struct node method)
{
    store_string(helper->store, node_entry(method)->name);
    try_node(helper, type_of(method), REACH_MENTION);
    OUTLINE_EACH_CHILD (child, method.outline, method.index)
        try_node(helper, type_of(node_at(method, child)), REACH_MENTION);
}

// Looking a type up takes several steps, none of which would find its data in the main thread's
// cache. So the result is left with the entry.
static void try_part(struct decoder *helper, struct node part)
{
    struct outline *outline = part.outline;
    struct part_ahead found = {store_string(helper->store, node_entry(part)->name),
                               try_node(helper, type_of(part), REACH_VALUE)};

    VECTOR_PUSH(&outline->decoded_ahead, found);
    outline->entries.items[part.index].ahead = (uint32_t)outline->decoded_ahead.count;
}

// A record without a name is no candidate itself, but is read along with the one that holds it.
static void try_record(struct decoder *helper, struct node record, unsigned depth)
{
    uint32_t holder = read_children(record.outline, record.index);

    try_node(helper, record, REACH_MENTION);
    decode_file(helper, record.outline, node_entry(record)->file);
    OUTLINE_EACH_CHILD (child, record.outline, holder) {
        struct node part = node_at(record, child);
        const struct entry *entry = node_entry(part);

        if (entry_is_virtual_method(entry))
            try_method(helper, part);
        if (!entry_is_data_member(entry) && entry->tag != DW_TAG_inheritance)
            continue;
        try_part(helper, part);

        const struct entry *inner = node_entry(type_of(part));
        if (tag_is_record(inner->tag) && inner->namer == child && depth < MAX_NESTING)
            try_record(helper, type_of(part), depth + 1);
    }
}

void decode_ahead(struct decoder *helper, struct outline *outline,
                  const struct candidates *candidates, const struct shared_set *claimed)
{
    size_t count = 0;

    helper->current = outline;
    VECTOR_EACH (candidate, &candidates->types) {
        struct node node = {outline, candidate->index};

        if (candidate < VECTOR_LAST(&candidates->types))
            shared_set_prefetch(claimed, candidate[1].fingerprint);
        if (!shared_set_add(claimed, candidate->fingerprint))
            continue;
        count++;
        if (candidate->kind == CANDIDATE_RECORD)
            try_record(helper, node, 0);
        else
            try_node(helper, node, candidate_reach(candidate->kind));
    }
    arena_warm_up(&helper->store->arena, count * STORED_BYTES_PER_CANDIDATE);
}

void helper_hand_over(struct decoder *helper)
{
    SWAP(helper->store->arena, helper->store->owner->arena);
}
