// What the libFuzzer targets share. `make fuzz` builds and runs them.
#pragma once

#include "binary/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Puts the bytes into the one scratch file, and returns its path.
char *fuzz_file(struct bytes bytes);

// The bytes as a file on the heap, where AddressSanitizer guards both its ends.
struct file *fuzz_heap_file(struct bytes bytes);

// Runs the program with these arguments, on one thread, and discards the output.
#define FUZZ_RUN(...) \
    fuzz_run((char *[]){"layoutdump", "-j1", "-o", "/dev/null", __VA_ARGS__, NULL})
void fuzz_run(char **arguments);

// Runs one of the program's ways to show a file, picked by `choice`.
void fuzz_show(char *path, size_t choice);
