// The value of --size: N, N-M, or N- for no upper limit.
#pragma once

#include "cli/option.h"

// The field is a struct size_range.
struct error *option_parse_size_range(const struct option_spec *spec, const char *value,
                                      void *field);
