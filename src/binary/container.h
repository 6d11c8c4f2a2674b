// A path can stand for many images: an archive, a universal binary, a directory (a dSYM bundle is
// one), or @FILE with a path on each line.
#pragma once

#include "binary/image.h"

enum image_origin {
    IMAGE_NAMED, // by the user, or as a slice of a file that was
    IMAGE_IN_ARCHIVE,
    IMAGE_IN_DIRECTORY,
    IMAGE_IN_PROCESS, // a library that it has loaded; most have no debug info, and need none
};

// Each callback takes over what it is given. Errors start with the name of the file at fault.
struct container_visitor {
    void *context;
    void (*on_image)(void *context, struct image *image, enum image_origin origin);
    void (*on_error)(void *context, struct error *error);
    // Offered each file that is no image or container; returns whether it took it. May be NULL.
    bool (*on_other_file)(void *context, struct file *file);
};

// Visits in a fixed order. A bad member does not stop the others from being visited.
void container_visit(const char *path, const struct container_visitor *visitor);

// The same for a path that did not come from the user, in which '@' means nothing.
void container_visit_literal(const char *path, const struct container_visitor *visitor);
