// Microsoft's C++ ABI, as far as clang's DWARF for it allows.
//
// That DWARF states members and non-virtual bases. It leaves out the vbptr, the hidden pointer
// through which a class finds its virtual bases, and its expression for those bases is wrong. So
// virtual bases and tables are unknown, and so is the padding of a class that has a vbptr.
#pragma once

#include "layout/cxx_abi.h"

extern const struct cxx_abi microsoft_abi;
