// Microsoft's spelling of a name, turned into the project's own (see model/spelling.h).
//
//   `anonymous namespace'::Box<unsigned __int64,3>    (anonymous namespace)::Box<unsigned long
//   long, 3> main::__l2::Local    `main'::`2'::Local           main()::Local
#pragma once

#include "base/text.h"

// `is_in_function` is for clang, which writes a local class as main::Local.
void text_add_codeview_name(struct text *text, const char *name, bool is_in_function);

// Whether the last part is what a compiler writes for a type without a name.
bool is_unnamed(const char *name);
