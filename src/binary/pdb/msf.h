// MSF, the "multi-stream file" that a PDB is stored in: a small file system of numbered streams.
//
// The file is cut into blocks of one size, and a stream's blocks can lie anywhere. The directory,
// which lists every stream's size and blocks, is scattered in the same way:
//
//   superblock -> block map -> directory: count, sizes..., blocks of stream 0, of stream 1, ...
//
// See "The MSF File Format" in LLVM's documentation.
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct msf_stream {
    uint32_t size;
    struct bytes blocks; // their 32-bit numbers
};

struct msf {
    struct bytes file;
    uint32_t block_size;
    uint32_t stream_count;
    struct msf_stream *streams;
};

bool msf_recognize(struct bytes bytes);

// Checks that every stream lies inside the file. The result lives as long as `arena`.
struct error *msf_open(struct bytes file, struct arena *arena, struct msf *msf) MUST_CHECK;

// The start of a stream, at most `limit` bytes of it, in one piece: in place if its blocks follow
// each other, and otherwise copied into `arena`. A stream that does not exist is empty.
struct bytes msf_read(const struct msf *msf, uint32_t stream, uint64_t limit, struct arena *arena);
