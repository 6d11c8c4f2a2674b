// A file in which no front end finds types may still have been built with -g. Telling its owner to
// add -g would then send them in a circle, so these cases are told apart.
#pragma once

#include "binary/image.h"

// NULL if the image shows no sign of having had debug info. The error starts with its name.
struct error *explain_unsupported_debug_info(const struct image *image) MUST_CHECK;
