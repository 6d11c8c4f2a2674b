// The source files of a build, as its units' line tables name them.
#pragma once

#include "frontend/frontend.h"

void list_unit_sources(struct build *build, struct store *store, string_list *paths);
