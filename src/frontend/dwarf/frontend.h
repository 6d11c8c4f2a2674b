// The front end for DWARF 2 to 5, in any container, split or whole.
#pragma once

#include "frontend/frontend.h"

extern const struct frontend dwarf_frontend;
