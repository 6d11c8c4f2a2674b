// The body of a class, cut into what it declares.
//
//   class Cache {
//     public:                                  a label
//       Cache(int n) : limit{n} {}             a function
//       using Key = long;                      a declaration that takes no room
//   #ifdef STATS                               a directive
//       Q_OBJECT                               a macro, with no semicolon to end it
//       int limit GUARDED_BY(lock) = 0;        data, though it has a function's shape
//
// Without the headers and macros, C++ cannot be parsed for certain. So the kinds here are only what
// a statement looks like, and class_body.c checks them against the debug info.
#pragma once

#include "advice/patch/source_file.h"
#include "model/type.h"

// Their parentheses are neither a function's nor a declarator's.
#define ATTRIBUTE_WORDS "__attribute__ __attribute __declspec alignas _Alignas"
#define TYPE_OPERATORS "decltype typeof __typeof__ __typeof _Atomic _BitInt sizeof alignof"
#define BUILT_IN_TYPE_WORDS \
    "bool _Bool char short int long signed unsigned float double void __int128 wchar_t"

enum statement_kind {
    STATEMENT_DATA,
    STATEMENT_FUNCTION,
    STATEMENT_NO_DATA, // a type, an alias, a static member, a friend or an assertion
    STATEMENT_LABEL,
    STATEMENT_DIRECTIVE,
    STATEMENT_MACRO,
};

struct statement {
    enum statement_kind kind;
    uint32_t first, last; // tokens
    uint32_t parameters;  // the `(` that makes it look like a function, or 0
    uint32_t initializer; // the `=` or `{` that starts a default initialiser, or 0
    uint32_t comma_count; // between declarators, before any initialiser
    bool is_static;
    bool is_conditional; // inside an #if that starts in the class

    // Set by class_body.c.
    uint32_t member_count;
    bool is_macro_made; // some member of it is not written out
};

typedef VECTOR(struct statement) statement_list;

// `open` is the body's `{`. The record's lines tell a macro that declares members from a type that
// stands on a line of its own.
void split_statements(const struct source_file *file, uint32_t open, const struct record *record,
                      statement_list *statements);

// From a function's parameters, finds the `:` of its initialiser list, its body, its `=` or its
// `;`.
uint32_t skip_function_heading(const struct source_file *file, uint32_t parameters);
