// A rules file, applied to a sound snapshot.
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FUZZ_RUN("check", "--config", fuzz_file((struct bytes){data, size}),
             "fixtures/formats/snapshot-v1.json");
    return 0;
}
