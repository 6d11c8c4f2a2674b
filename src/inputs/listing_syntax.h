// The words of a listing: how C, C++, Rust and Go each write a type's heading and its members.
// Other languages are written as C.
#pragma once

#include "inputs/state.h"
#include "layout/reproduce.h"
#include "report/listing.h"

struct syntax {
    struct inputs *inputs;
    const struct record *record; // that is listed
    enum language language;
    struct arena *arena;
};

// What goes round a member's type, as in `const ` and ` name[3]`; or in Rust, `name: ` and nothing.
struct declarator {
    const char *before, *after;
};

// Split round `core`, a record or enum in the member's type. Without one, all is in `before`.
struct declarator syntax_declarator(const struct syntax *syntax, const struct member *member,
                                    const struct type *core);

// The same for a member whose class is opened in place of its name.
struct declarator syntax_expanded_declarator(const struct syntax *syntax,
                                             const struct member *member);

// A name without default arguments and inline namespaces.
const char *syntax_readable(const struct syntax *syntax, const char *name);

// "struct {". `name` is that of a class that is opened, or NULL.
const char *syntax_opening(const struct syntax *syntax, const struct record *record,
                           const char *name);

// The record's attributes, to follow its closing brace. `plan` may be NULL.
const char *syntax_attributes(const struct syntax *syntax, const struct shape *shape,
                              const struct record_plan *plan);

// Adds the member's attributes, and its semicolon or comma.
void syntax_finish_member(const struct syntax *syntax, const struct planned_member *plan,
                          struct listing_row *row);

// Sets the first and the last line of the whole type.
void syntax_enclose_type(const struct syntax *syntax, const struct shape *shape, const char *name,
                         const char *attributes, struct listing_row *whole);

// Writes out a nameless enum in the member's row. Where `may_define` is false, or its size cannot
// be had from its enumerators, the integer type that it is stored as stands in.
void syntax_write_enum(const struct syntax *syntax, const struct type *type,
                       struct declarator declarator, bool may_define, struct listing_row *row);

// Rust numbers the fields of a tuple struct or variant, and its debug info calls them __0, __1, ...
bool syntax_is_tuple(const struct syntax *syntax, const struct record *record);
