// An inflate stream: a large section that is inflated on a thread of its own, so that its start can
// be read while the rest is still to come. Inflating is half of all the work on a compressed
// program.
#pragma once

#include "binary/image.h"

struct inflate_stream;

// `output` has room for the whole section. NULL if no thread can be started.
struct inflate_stream *inflate_stream_start(const struct section *section, uint8_t *output);

// Abandons what is not yet inflated.
void inflate_stream_free(struct inflate_stream *stream);

// Waits for the first `wanted` bytes, and returns how many there are. Damage shows late, since the
// checksum comes last: the result is then 0, and what has been read is not to be trusted.
uint64_t inflate_stream_wait(struct inflate_stream *stream, uint64_t wanted);
