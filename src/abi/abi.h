// Which C++ ABI a target follows. layout/cxx_abi.h says what an ABI provides.
#pragma once

#include "layout/cxx_abi.h"

const struct cxx_abi *cxx_abi_of(const struct target *target);
