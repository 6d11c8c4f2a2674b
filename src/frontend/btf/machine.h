// Raw BTF states its byte order, but neither its machine nor the size of a pointer. Both show in
// the types: a kernel's `struct pt_regs` lists the machine's registers.
#pragma once

#include "target/target.h"

struct btf;

// The machine is MACHINE_UNKNOWN where the types are not a kernel's.
struct target btf_find_target(const struct btf *btf);
