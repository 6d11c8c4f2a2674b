// Text that is handed on while it is still being written, for results that can be larger than
// memory. Where it goes is the caller's business.
#pragma once

#include "base/text.h"

struct stream {
    struct text *text;
    bool (*flush)(void *context);
    void *context;
};

// Lets the receiver take the text so far. Returns false once there is no use in writing more.
static inline bool stream_flush(const struct stream *stream)
{
    return stream->flush(stream->context);
}
