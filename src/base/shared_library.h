// Loads a shared library when it is first needed. Each library that is linked adds a tenth of a
// millisecond or more to every run, and most runs download nothing and read no BTF.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct library_function {
    const char *symbol;
    void *pointer; // the function pointer that receives its address
};

struct shared_library {
    const char *soname;
    const struct library_function *functions; // up to one without a symbol
    bool was_tried, is_loaded;
};

// The arguments after the soname are the functions.
#define SHARED_LIBRARY(name, ...)                                        \
    {                                                                    \
        .soname = (name), .functions = (const struct library_function[]) \
        {                                                                \
            __VA_ARGS__,                                                 \
            {                                                            \
                0                                                        \
            }                                                            \
        }                                                                \
    }

// False if the library or one of the functions is missing. Any thread may call it, at any time.
bool shared_library_load(struct shared_library *library);
