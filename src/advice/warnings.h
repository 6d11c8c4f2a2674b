// What someone who follows an order must know, and that neither the moves nor the declarations
// show.
#pragma once

#include "advice/declaration.h"
#include "advice/reorder.h"

// Appends whole sentences, which live as long as `arena`.
void list_warnings(const struct declaration_scope *scope, const struct reordering *found,
                   struct arena *arena, string_list *warnings);
