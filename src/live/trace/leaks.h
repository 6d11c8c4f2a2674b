// One mistake in a loop leaks thousands of objects, all from the same stack. Each is reported once.
#pragma once

#include "live/trace/objects.h"

// Fills in the groups of a tracker that has finished.
void group_leaks(struct object_tracker *tracker);
