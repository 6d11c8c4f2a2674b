// Places a class's vbptrs, virtual bases and vtordisps: by the bytes of its tables where a program
// holds them, and otherwise where all the layouts that the rules allow agree.
#pragma once

#include "abi/microsoft/layouts.h"

void ms_place_virtual_bases(struct hierarchy *hierarchy, const struct class_symbol *tables);

// In the class, whether the vbptr is its own or a base's: as stated, or as the layouts all have
// it; or UNKNOWN.
uint64_t vbptr_offset_in(const struct shape *shape, const struct ms_layouts *layouts);
