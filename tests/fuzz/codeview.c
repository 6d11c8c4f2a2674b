// A PDB or an object with CodeView, through the whole program; and its text as mangled names.
#include "harness.h"

#include "abi/symbol_names.h"

static void demangle_all(struct bytes bytes)
{
    SCOPED(text_free) struct text text = {0};

    for (uint64_t at = 0; at < bytes.size; at++) {
        const char *name = bytes.data[at] == '?' ? bytes_string(bytes, at) : NULL;

        if (!name)
            continue;
        text_truncate(&text, 0);
        text_add_demangled(&text, name);
        at += strlen(name);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes bytes = {data, size};

    demangle_all(bytes);
    fuzz_show(fuzz_file(bytes), size ? data[size - 1] : 0);
    return 0;
}
