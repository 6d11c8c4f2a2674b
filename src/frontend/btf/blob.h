// The outside of BTF, the type format of the Linux kernel and of BPF programs. The kernel's
// Documentation/bpf/btf.rst specifies it.
//
//   header | types | strings
//
// Types are numbered from 1 in their order, and refer to each other by number and to their names by
// offset. A kernel module's BTF is "split": both go on where those of the kernel, its base, end.
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct btf_blob {
    struct bytes whole, types, strings;
    bool big_endian;
};

typedef VECTOR(struct btf_blob) btf_blob_list;

// A section holds several blobs where a linker has put those of its objects end to end.
struct error *btf_blobs_find(struct bytes section, btf_blob_list *blobs) MUST_CHECK;

// The first string is always the empty one, so a blob that lacks it continues another.
static inline bool btf_blob_is_split(const struct btf_blob *blob)
{
    return blob->strings.size == 0 || blob->strings.data[0] != '\0';
}

struct btf;

// Hands the blob to libbpf, which indexes its types and puts them into this machine's byte order.
// `base` is NULL unless the blob is split. The caller frees the result with libbpf.free.
struct error *btf_blob_parse(const struct btf_blob *blob, const struct btf_blob *base,
                             struct btf **result) MUST_CHECK;
