// Whether cache lines mean anything on a target.
#pragma once

#include "base/text.h"

// AVR and MSP430 microcontrollers read their memory directly. It goes by the target's name (see
// target_name), which is all that a snapshot keeps.
static inline bool target_has_cache(const char *target_name)
{
    return !starts_with(target_name, "avr-") && !starts_with(target_name, "msp430-");
}
