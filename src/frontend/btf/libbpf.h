// The functions of libbpf that read BTF. They can be called once btf_blob_parse has succeeded.
#pragma once

#include "base/error.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>

extern struct libbpf {
    __typeof__(btf__new) *new;
    __typeof__(btf__free) *free;
    __typeof__(btf__type_cnt) *type_cnt;
    __typeof__(btf__type_by_id) *type_by_id;
    __typeof__(btf__name_by_offset) *name_by_offset;
    __typeof__(btf__find_by_name_kind) *find_by_name_kind;
    __typeof__(btf__pointer_size) *pointer_size;
    __typeof__(btf__endianness) *endianness;
    __typeof__(libbpf_set_print) *set_print;
    __typeof__(libbpf_version_string) *version_string;
} libbpf;

struct error *load_libbpf(void) MUST_CHECK;
