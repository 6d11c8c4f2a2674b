// Picks the wanted types out of a type file, and adds them to the catalog.
#pragma once

#include "frontend/codeview/decoder.h"

void cv_read_types(struct cv_decoder *decoder, struct build *build, const struct type_sink *sink,
                   const struct keywords *wanted);
