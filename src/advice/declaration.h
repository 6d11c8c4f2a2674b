// A member as a line of source that compiles where its type is written.
#pragma once

#include "base/text.h"
#include "layout/shape.h"
#include "model/store.h"

struct declaration_scope {
    struct shapes *shapes;
    const struct store *store;
    const struct record *record; // in whose body the declaration stands
};

// The struct, union or enum at the core of a declarator, if the source gave it no name.
const struct type *nameless_core(const struct type *type);

// The member with its width, but without alignas or a semicolon. If `core` is given, it is left
// out, so that the caller can put a body between `before` and `after`. Otherwise all goes to
// `before`.
void text_add_declarator(struct text *before, struct text *after,
                         const struct declaration_scope *scope, const struct member *member,
                         const struct type *core);

// The whole line. A nameless struct or union is written out in place.
void text_add_member_declaration(struct text *text, const struct declaration_scope *scope,
                                 const struct member *member);

// The member itself, or for an anonymous struct or union the first one inside it.
const struct member *first_named_member(struct shapes *shapes, const struct member *member);

// What a message calls a member: its name, or a phrase such as "(union with raw)".
const char *member_label(const struct declaration_scope *scope, const struct member *member,
                         struct arena *arena);

// How code that follows the record's closing brace names it; NULL if it cannot.
const char *local_name_of_record(const struct declaration_scope *scope, struct arena *arena);
