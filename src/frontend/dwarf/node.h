// The decoder's inside, shared by the files of this folder.
//
// A node is an entry of an outline, in whichever unit. Functions here report failure by returning
// NULL or false after decoder_fail has noted the first cause.
#pragma once

#include "base/text.h"
#include "frontend/dwarf/decoder.h"
#include "frontend/dwarf/die.h"
#include "frontend/dwarf/scan/fingerprint.h"
#include "frontend/dwarf/scan/scan.h"

enum {
    OPEN_HANDLES = 16,
};

// What a decoder shares with its helpers; see decode_ahead.h.
struct decoded {
    struct shared_map by_fingerprint;
    struct shared_map dies_by_traits;
};

struct decoder {
    struct store *store;
    const struct read_options *options;
    struct decoded *decoded;
    struct map by_place; // for outlines without fingerprints
    struct map failures; // by place, to the error, so that many users of a bad type cost little
    struct arena die_arena;

    bool is_helper;
    bool is_stuck; // a helper has met what only the main decoder can read

    struct outline *current;
    struct map other_outlines; // by unit, for the references that lead out of the current one
    struct scanner scanner;
    struct handle *handles[OPEN_HANDLES]; // most recently used first

    const struct toolchain *toolchain; // the store's copy of the latest
    uint64_t toolchain_hash;
    uint32_t build;
    unsigned depth;
    struct error *error;
};

struct node {
    struct outline *outline; // NULL for no node
    uint32_t index;
};

static inline const struct entry *node_entry(struct node node)
{
    return outline_entry(node.outline, node.index);
}

static inline struct node node_at(struct node sibling, uint32_t index)
{
    return (struct node){sibling.outline, index};
}

static inline enum language node_language(struct node node)
{
    return node.outline->toolchain.language;
}

// Always returns NULL, so that it can be returned.
void *decoder_fail(struct decoder *decoder, struct error *error);

bool node_read(struct decoder *decoder, struct node node, struct die *die);

// For a record or one of its parts. libdwarf allocates memory for each attribute that it returns,
// so it is asked only for those that bear on a layout. The name, file and line are the outline's.
bool node_read_layout(struct decoder *decoder, struct node node, struct die *die);

// For a caller that wants only the attributes which the scanner counts as traits: sizes, access and
// so on. Every pointer has the same ones, so libdwarf is asked once for each combination.
bool node_read_traits(struct decoder *decoder, struct node node, struct die *die);

// For a DIE that outlines leave out, by its offset in the unit of `neighbour`.
bool node_read_at(struct decoder *decoder, struct node neighbour, uint64_t offset, struct die *die);
struct node node_origin(struct decoder *decoder, struct node node);

// Where its DW_AT_type leads. The index is 0 if it has none, and `*offset` then 0 too; or if it
// leads to a DIE that outlines leave out, which lies at `*offset`.
struct node node_type(struct decoder *decoder, struct node node, uint64_t *offset);

// A draft of the given kind, with nothing else known.
struct type node_draft(struct decoder *decoder, struct node node, enum type_kind kind);

// For a namespace or a function, the result is a TYPE_OTHER that carries the scope's name.
const struct type *decode_node(struct decoder *decoder, struct node node, enum reach reach);

// Decodes the node's DW_AT_type, which is void where it has none.
const struct type *decode_type_of(struct decoder *decoder, struct node node, enum reach reach);

// decode_type.c: anything but a record's contents.
const struct type *decode_uncached(struct decoder *decoder, struct node node, enum reach reach);
const struct type *decode_function(struct decoder *decoder, struct node node, unsigned die_flags);

// For a type of a kind that is not modelled, by its offset in a unit. Offset 0 stands for void.
const struct type *decode_unlisted(struct decoder *decoder, struct node unit, uint64_t offset);

// decode_array.c
const struct type *decode_array(struct decoder *decoder, struct node node, enum reach reach);

// decode_name.c: sets the draft's name, naming and irregularity.
bool decode_name(struct decoder *decoder, struct node node, struct type *draft);

// decode_template.c: appends the node's own name, with its template arguments in canonical form.
bool decode_template_name(struct decoder *decoder, struct node node, struct text *name,
                          bool *is_irregular);
void note_default_arguments(struct decoder *decoder, struct node node, const char *name);

// Appends nothing where the compiler has left out the DIE of any argument.
bool decode_template_arguments(struct decoder *decoder, struct node node, const char *name,
                               type_list *arguments);

// decode_record.c
const struct listed_file *decode_file(struct decoder *decoder, struct outline *outline,
                                      uint64_t index);
const struct record *decode_record(struct decoder *decoder, struct node node,
                                   const struct type *mention);
