#include "abi/abi.h"

#include "abi/itanium/itanium.h"
#include "abi/microsoft/microsoft.h"

const struct cxx_abi *cxx_abi_of(const struct target *target)
{
    return target->platform == PLATFORM_MSVC ? &microsoft_abi : &itanium_abi;
}
