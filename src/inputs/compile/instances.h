// Code that makes a compiler instantiate a template. Debug info has an instance only once something
// needs its size, and a header by itself rarely does:
//
//   -t 'Box<int>'   ->   void use_0() { typedef Box<int> ALIAS; ALIAS *p = 0; (void)sizeof *p; }
//
// An explicit instantiation would compile every member function too, which can fail. The typedef
// finds the instance again where only a compiler can work out its name, as for `Ring<int, MAX +
// 1>`. Being local, it is not shown among the type's aliases.
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "base/vector.h"

// Whether the text has nothing in it but a type's name, as code can write one.
bool is_type_name(const char *typed);

// The typedef that stands for this text in the code below.
const char *instance_alias(const char *typed, struct arena *arena);

// -t may leave out outer scopes. With the header's text in `header`, the names are looked up in
// each namespace that it opens, and in std. With empty bytes they must be as file scope would write
// them.
void text_add_instantiations(struct text *code, const string_list *names, struct bytes header);
