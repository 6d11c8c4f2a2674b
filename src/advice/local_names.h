// Names as they are written inside a type, rather than as debug info has them.
//
//   C++     (anonymous namespace)::Walker::Dir, in Walker     Dir
//           std::__cxx11::basic_string<char, ...>             std::string
//   Go      map[string]*net/http.Header                       map[string]*http.Header
//           *main.Peer, in package main                       *Peer
//   Rust    shop::Item, in crate shop                         crate::Item
#pragma once

#include "base/text.h"
#include "model/store.h"

// `name` is that of any type, and `record` is the one whose body it is written in.
void text_add_local_name(struct text *text, const struct store *store, const struct record *record,
                         const char *name);

// A C++ name, short of the scopes that no source can spell: functions and anonymous namespaces.
void text_add_spellable_name(struct text *text, const struct store *store, const char *name);
