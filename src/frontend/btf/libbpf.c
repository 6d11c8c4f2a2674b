#include "frontend/btf/libbpf.h"

#include "base/shared_library.h"

#define FUNCTION(prefix, name)      \
    {                               \
#prefix #name, &libbpf.name \
    }

struct libbpf libbpf;

static struct shared_library library = SHARED_LIBRARY(
    "libbpf.so.1", FUNCTION(btf__, new), FUNCTION(btf__, free), FUNCTION(btf__, type_cnt),
    FUNCTION(btf__, type_by_id), FUNCTION(btf__, name_by_offset),
    FUNCTION(btf__, find_by_name_kind), FUNCTION(btf__, pointer_size), FUNCTION(btf__, endianness),
    FUNCTION(libbpf_, set_print), FUNCTION(libbpf_, version_string));

struct error *load_libbpf(void)
{
    if (shared_library_load(&library))
        return NULL;
    return error_with_cure(error_new(ERROR_INPUT, "holds BTF, which is read with libbpf.so.1"),
                           "install libbpf 1.0 or later, which Debian calls libbpf1");
}
