// The variables that are in scope at an address.
#pragma once

#include "frontend/frames.h"

extern const struct frame_reader dwarf_frame_reader;
