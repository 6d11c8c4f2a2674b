// Turns the records of one type file into the types of model/, each once.
#pragma once

#include "frontend/codeview/type_file.h"
#include "frontend/frontend.h"

// A record that is held by value needs its definition; one that is pointed to, only its name.
enum cv_reach {
    BY_VALUE,
    BY_NAME,
};

struct cv_decoder {
    const struct type_file *file;
    struct store *store;
    const struct read_options *options;
    uint32_t build;
    const struct toolchain *toolchain; // of all types but records, which each have their own

    const struct type **known[2]; // by reach, and then by type index
    uint64_t *layout_hashes;      // see namesakes.c
    struct map failures;          // from a type index to its error
    struct map reported;          // the type indexes whose failure the user has been told of
    struct error *error;          // the first since it was last taken
    unsigned depth;
    size_t renamings_left;
};

void cv_decoder_init(struct cv_decoder *decoder, const struct type_file *file, struct store *store,
                     const struct read_options *options, uint32_t build);
void cv_decoder_free(struct cv_decoder *decoder);

// NULL after a failure, which leaves its cause in `error`.
const struct type *cv_decode(struct cv_decoder *decoder, uint32_t index, enum cv_reach reach);

// The rest is for the files of the decoder.

// What a member tells of the record at the heart of its type, inside any arrays and qualifiers.
struct use {
    uint32_t definition; // which of several namesakes it is; or 0
    const char *name;    // for one that has none; or NULL
};

const struct type *cv_decode_used(struct cv_decoder *decoder, uint32_t index, struct use use);

// Takes over the error, and returns NULL.
void *cv_fail(struct cv_decoder *decoder, struct error *error);

// Without decoding it; UNKNOWN for a record with no definition, or with several sizes.
uint64_t cv_size(const struct cv_decoder *decoder, uint32_t index);

// The index of what lies inside a type's arrays and qualifiers.
uint32_t cv_innermost(const struct cv_decoder *decoder, uint32_t index);

// decode_record.c. `heading` is the type without its record.
const struct record *cv_decode_record(struct cv_decoder *decoder, uint32_t index,
                                      const struct tag *tag, const struct type *heading);

// namesakes.c: the sizes that a type can have where it is used.
struct room {
    uint64_t least, most;
};

#define ANY_ROOM ((struct room){0, UNKNOWN})

// The definition that the forward reference inside `type` stands for, in the record at `user`. It
// is 0 if there is none, or if several that differ would fit.
uint32_t cv_choose_definition(struct cv_decoder *decoder, uint32_t type, uint32_t user,
                              struct room room);
