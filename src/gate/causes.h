// One cause, one finding.
//
//   struct knobs { long a; bool added; };            grew from 8 to 16
//   struct owner { struct knobs knobs; long z; };    grew with it
//   struct table { struct owner owners[8]; };        and so did this
//
// Only `knobs` can be mended, so the other two findings are folded into its own. Likewise the
// instances of a template that break one rule are one mistake, in one place.
#pragma once

#include "gate/check.h"

// Lists the types' findings in check->findings, in the order to show them, and links each that
// follows from another to the first cause.
void gather_findings(struct check *check);

// "'a', 'b' and 3 more"
void text_add_name_list(struct text *text, const string_list *names);
