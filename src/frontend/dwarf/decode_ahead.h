// Decoding ahead moves work from the main thread to the scanning threads.
//
// Only the main thread may call libdwarf, and a record's members must come from libdwarf. But most
// of the work on a new record lies around them: its name, which in C++ can be thousands of bytes
// long, and its members' pointer and function types. The outline says all there is to know of
// those.
//
// So each scanning thread has a *helper*: a decoder without libdwarf, which shares the main
// decoder's store and its memory of fingerprints. It tries whatever a unit's new types will need,
// and gives up on a type as soon as that needs libdwarf or another unit. The main decoder then
// finds the rest done. Equal fingerprints mean equal types, so it does not matter who came first.
#pragma once

#include "frontend/dwarf/candidates.h"
#include "frontend/dwarf/decoder.h"

// Neither may be called while another helper is at work. A helper must be freed before its decoder
// is told that the sources are finished.
struct decoder *helper_new(struct decoder *decoder, uint32_t build, size_t expected_types);
void helper_free(struct decoder *helper);

// Neighbouring units bring the same new types, so each is left to the first helper to claim it.
void decode_ahead(struct decoder *helper, struct outline *outline,
                  const struct candidates *candidates, const struct shared_set *claimed);

// Gives the main decoder the memory that the helper has made ready for the rest of its unit.
void helper_hand_over(struct decoder *helper);
