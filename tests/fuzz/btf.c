// Raw BTF through the whole program. After a separator comes a module's BTF, which is then read
// over what stands before it.
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEPARATOR "\n-module-\n"

// The harness has just one scratch file.
static char *base_file(struct bytes bytes)
{
    static char path[32];
    static int descriptor = -1;

    if (descriptor < 0) {
        descriptor = memfd_create("base", 0);
        (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, 0) != 0 ||
        pwrite(descriptor, bytes.data, bytes.size, 0) != (ssize_t)bytes.size)
        abort();
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes all = {data, size};
    if (!raw_btf_recognize(all))
        return -1;

    const uint8_t *separator = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
    size_t base_size = separator ? (size_t)(separator - data) : size;
    size_t skipped = separator ? base_size + strlen(SEPARATOR) : 0;
    char *path = fuzz_file(bytes_slice(all, skipped, size - skipped));

    if (separator) {
        FUZZ_RUN("--long", "--all", "-tnode", "--base-btf",
                 base_file(bytes_slice(all, 0, base_size)), path);
        return 0;
    }
    FUZZ_RUN("--variables", path);
    FUZZ_RUN("--summary", "--contains=int", "--points-to=*", "--all", "-tenum *", path);
    FUZZ_RUN("-tenum *", path);
    fuzz_show(path, size);
    return 0;
}
