// libbpf checks only that each type fits. This checks what the types say, so that the decoder can
// follow every number and name without a test, and so that damage shows whichever type is asked
// for.
#pragma once

#include "base/error.h"

struct btf;

// Checks the types from `first` on. Those before it are a base's, and have been checked.
struct error *btf_validate(const struct btf *btf, uint32_t first) MUST_CHECK;
