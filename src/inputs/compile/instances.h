// Code that makes a compiler instantiate a template. Debug info has an instance only once something
// needs its size, and a header by itself rarely does:
//
//   -t 'Box<int>'   ->   void layoutdump_use_0(Box<int> *p) { (void)sizeof *p; }
//
// An explicit instantiation would compile every member function too, which can fail.
#pragma once

#include "base/text.h"
#include "base/vector.h"

// Whether the text has nothing in it but a type's name, as code can write one.
bool is_type_name(const char *typed);

// -t may leave out outer scopes. With the header's text in `header`, the names are looked up in
// each namespace that it opens, and in std. With empty bytes they must be as file scope would write
// them.
void text_add_instantiations(struct text *code, const string_list *names, struct bytes header);
