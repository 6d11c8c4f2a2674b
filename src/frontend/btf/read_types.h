// Picks the wanted types and variables out of one BTF, and adds them to the catalog.
#pragma once

#include "frontend/btf/decode.h"
#include "frontend/frontend.h"

// A base's types are added only when asked for by name, and then like those of --types-from.
// A failure is left in the decoder.
void btf_read_types(struct btf_decoder *decoder, struct catalog *catalog, struct provenance from,
                    const struct keywords *wanted, bool wants_named_values);
