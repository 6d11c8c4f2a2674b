// Before a large catalog is grouped, all threads work out its shapes. That changes no result.
#pragma once

#include "inputs/inputs.h"

void shape_all(struct inputs *inputs);
