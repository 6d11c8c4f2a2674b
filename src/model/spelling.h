// One spelling for each C++ name, whoever wrote it.
//
//   gcc          Box<long unsigned int, char const*, Pair<3> >
//   clang        Box<unsigned long, const char *, Pair<3U> >
//   demangler    Box<unsigned long, char const*, Pair<3u> >
//   canonical    Box<unsigned long, const char*, Pair<3>>
//
// Any text is accepted; what is not understood is copied.
#pragma once

#include "base/text.h"

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"
#define UNNAMED_TAG "<unnamed-tag>"
#define UNNUMBERED_LAMBDA "<lambda>"
#define COROUTINE_FRAME "<coroutine frame>"

void text_add_canonical(struct text *text, const char *name);

// A `char` as a template argument.
void text_add_char_literal(struct text *text, unsigned char value);
