// The decoder turns the DIEs of an outline into types in the store.
//
// The outline gives the tree and the references; libdwarf gives the attributes. A type whose
// fingerprint has been met before is not read again.
#pragma once

#include "index/fingerprint.h"
#include "model/store.h"

struct decoder;

struct decoder_options {
    struct outline_options outline;
    bool walks; // never use the scanner
};

struct decoder *decoder_new(struct store *store, struct decoder_options options);
void decoder_free(struct decoder *decoder);

// Decodes the type at `index`. `build` is noted in the records that are only declared. The decoder
// may keep using the outline and its source until it is told that they are finished.
struct error *decoder_decode(struct decoder *decoder, struct outline *outline, uint32_t index,
                             enum reach reach, uint32_t build, const struct type **result)
    MUST_CHECK;

// A variable with a fixed address.
struct variable {
    const struct type *type; // NULL if the entry turns out to be no such variable
    uint64_t address;        // as it was linked
    uint32_t build;
};

struct error *decoder_decode_variable(struct decoder *decoder, struct outline *outline,
                                      uint32_t index, uint32_t build, struct variable *result)
    MUST_CHECK;

enum {
    FRAME_ADDRESS = 1000, // in place of a register: the stack pointer before the call
};

// `this` lies at `offset` from a register, for as long as the function runs.
struct this_slot {
    uint64_t function, size; // the function is 0 if there is no such slot
    int64_t offset;
    unsigned base_register;
};

struct error *decoder_decode_this_slot(struct decoder *decoder, struct outline *outline,
                                       uint32_t index, struct this_slot *result) MUST_CHECK;

void decoder_finish_outline(struct decoder *decoder);
void decoder_finish_sources(struct decoder *decoder);
