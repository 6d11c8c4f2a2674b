#include "binary/locate/cabinet.h"

#include "base/shared_library.h"

#include <mspack.h>

static __typeof__(mspack_create_cab_decompressor) *create;
static __typeof__(mspack_destroy_cab_decompressor) *destroy;

static struct shared_library libmspack =
    SHARED_LIBRARY("libmspack.so.0", {"mspack_create_cab_decompressor", &create},
                   {"mspack_destroy_cab_decompressor", &destroy});

const char *extract_cabinet(const char *cabinet_path, const char *destination)
{
    if (!shared_library_load(&libmspack))
        return "libmspack.so.0 is not installed";

    struct mscab_decompressor *library = create(NULL);
    struct mscabd_cabinet *cabinet = library ? library->open(library, cabinet_path) : NULL;
    const char *failure = "it is no cabinet";

    if (cabinet) {
        int status = library->extract(library, cabinet->files, destination);

        failure = status == MSPACK_ERR_OK      ? NULL
                  : status == MSPACK_ERR_WRITE ? "the cache cannot be written"
                                               : "the cabinet is damaged";
        library->close(library, cabinet);
    }
    destroy(library);
    return failure;
}
