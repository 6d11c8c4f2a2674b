// The Itanium C++ ABI, which gcc and clang follow on every target but Microsoft's. The comments in
// this folder cite its sections: https://itanium-cxx-abi.github.io/cxx-abi/abi.html
#pragma once

#include "abi/symbol_names.h"
#include "layout/cxx_abi.h"

extern const struct cxx_abi itanium_abi;
extern const struct mangling itanium_mangling;
