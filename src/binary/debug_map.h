// The debug map of a Mach-O program.
//
// Apple's linker copies no DWARF. It leaves STABS entries in the symbol table that name the
// objects, and dsymutil or a debugger goes to those:
//
//   N_OSO   /build/main.o            with the time at which it was last changed, or 0
//   N_FUN   _main                    the functions and variables that came from it
//   N_OSO   /build/libnet.a(tcp.o)
#pragma once

#include "binary/image.h"

struct mapped_object {
    const char *path;
    uint64_t modified;     // in seconds since 1970; 0 where the linker left it out
    string_list functions; // named as struct symbol names them
};

typedef VECTOR(struct mapped_object) debug_map;

// False for an image of any other format, too.
bool image_has_debug_map(const struct image *image);

// The names lie in the image.
void debug_map_read(const struct image *image, debug_map *map);
void debug_map_free(debug_map *map);
