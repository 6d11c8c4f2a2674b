// The decoder turns the DIEs of an outline into types in the store.
//
// The outline gives the tree and the references; libdwarf gives the attributes. A type whose
// fingerprint has been met before is not read again.
#pragma once

#include "frontend/dwarf/scan/fingerprint.h"
#include "model/named_variable.h"
#include "model/store.h"
#include "model/variable.h"

struct decoder;

struct decoder *decoder_new(struct store *store, const struct read_options *options);
void decoder_free(struct decoder *decoder);

// Decodes the type at `index`. `build` is noted in the records that are only declared. The decoder
// may keep using the outline and its source until it is told that they are finished.
struct error *decoder_decode(struct decoder *decoder, struct outline *outline, uint32_t index,
                             enum reach reach, uint32_t build, const struct type **result)
    MUST_CHECK;

// The result has no type if the entry turns out to be no variable with a fixed address.
struct error *decoder_decode_variable(struct decoder *decoder, struct outline *outline,
                                      uint32_t index, uint32_t build, struct variable *result)
    MUST_CHECK;

// The result has no name if the entry turns out to have none, as a string literal does.
struct error *decoder_decode_named_variable(struct decoder *decoder, struct outline *outline,
                                            uint32_t index, uint32_t build,
                                            struct named_variable *result) MUST_CHECK;

// The result has no function if `this` does not stay in one place.
struct error *decoder_decode_this_slot(struct decoder *decoder, struct outline *outline,
                                       uint32_t index, struct this_slot *result) MUST_CHECK;

void decoder_finish_outline(struct decoder *decoder);
void decoder_finish_sources(struct decoder *decoder);
