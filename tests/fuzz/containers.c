// Any file, through the whole program: archives, universal files, ELF, COFF, Mach-O and wasm.
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *path = fuzz_file((struct bytes){data, size});

    if (size % 16 == 0)
        FUZZ_RUN("locate", path);
    else
        fuzz_show(path, size ? data[size - 1] : 0);
    return 0;
}
