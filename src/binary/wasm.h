// A WebAssembly module whose DWARF is in another module, as `emcc -gseparate-dwarf` leaves it. The
// custom section external_debug_info then has that module's URL (see "DWARF for WebAssembly" in the
// tool conventions).
#pragma once

#include "binary/image.h"

// The URL as a path, absolute or from the module's folder; NULL if there is none, or if the image
// is no module. Of a URL on a server, it is the last part.
const char *wasm_debug_path(const struct image *image);

// Few modules have a build id. But the debug file is a copy of the whole module, so the code and
// the data that both have can be compared.
bool wasm_is_same_program(const struct image *image, const struct image *debug);
