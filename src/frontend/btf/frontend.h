// The front end for BTF: a raw file, or the .BTF section of an ELF file. See blob.h.
#pragma once

#include "frontend/frontend.h"

extern const struct frontend btf_frontend;
