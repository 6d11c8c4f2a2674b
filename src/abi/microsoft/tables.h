// A class's vftables, vbtables and `this` adjustors.
#pragma once

#include "layout/vtables.h"

const struct vtables *ms_build_tables(struct layouts *layouts, struct layout *layout,
                                      const struct class_symbol *symbol, bool is_certain,
                                      struct arena *arena);
