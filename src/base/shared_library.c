#include "base/shared_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool find_functions(const struct shared_library *library)
{
    void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL);

    if (!handle)
        return false;
    for (const struct library_function *each = library->functions; each->symbol; each++) {
        void *address = dlsym(handle, each->symbol);

        if (!address)
            return false;
        memcpy(each->pointer, (const void *)&address, sizeof address);
    }
    return true;
}

bool shared_library_load(struct shared_library *library)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    if (!library->was_tried) {
        library->is_loaded = find_functions(library);
        library->was_tried = true;
    }
    pthread_mutex_unlock(&lock);
    return library->is_loaded;
}
