// A census's assertions, from the command line and from the rules file.
#pragma once

#include "live/census/census.h"

struct error *assertions_check_syntax(const struct census_request *request) MUST_CHECK;

// Binds each to its types, and selects those that only the rules name.
struct error *assertions_bind(struct census *census) MUST_CHECK;

// Tries them on the instances of the latest count.
void assertions_judge(struct census *census);
