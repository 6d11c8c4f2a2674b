// A snapshot, shown, checked, compared with a sound one, and used as a baseline.
#include "harness.h"

#define SOUND "fixtures/formats/snapshot-v1.json"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = fuzz_file((struct bytes){data, size});

    fuzz_show(path, size);
    if (size % 2)
        FUZZ_RUN("diff", path, SOUND);
    else
        FUZZ_RUN("check", "--baseline", path, SOUND);
    return 0;
}
