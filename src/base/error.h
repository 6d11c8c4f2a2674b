// Errors are values. A function that can fail returns NULL or an error that the caller owns.
//
//   TRY(read_sections(image), "%s", path);     // on failure, returns "PATH: cause"
#pragma once

#include "base/memory.h"

enum error_kind {
    ERROR_INPUT,   // wrong usage, or a file that cannot be read or is of the wrong kind
    ERROR_DAMAGED, // a file of the right kind, whose bytes break the rules of its format
    ERROR_NOTHING, // the input is sound, but lacks what was asked for
};

struct error {
    enum error_kind kind;
    char *message;
    char *cure; // what to do about it, or NULL
};

struct error *error_new(enum error_kind kind, const char *format, ...) PRINTF_LIKE(2) MUST_CHECK
    __attribute__((returns_nonnull));

// For bytes that break their format's rules. The cure is always the same.
struct error *error_damaged(const char *format, ...) PRINTF_LIKE(1) MUST_CHECK
    __attribute__((returns_nonnull));

// These two return `error`.
struct error *error_with_cure(struct error *error, const char *format, ...) PRINTF_LIKE(2)
    __attribute__((returns_nonnull));
struct error *error_within(struct error *error, const char *format, ...) PRINTF_LIKE(2)
    __attribute__((returns_nonnull));

struct error *error_copy(const struct error *error) __attribute__((returns_nonnull));
void error_free(struct error *error);
DEFINE_AUTO(struct error, error_free)

// Returns the error of `call`, if any, with context put before its message.
#define TRY(call, ...)                                \
    do {                                              \
        struct error *error_ = (call);                \
        if (error_)                                   \
            return error_within(error_, __VA_ARGS__); \
    } while (0)

// The same where there is nothing to add.
#define PASS(call)                     \
    do {                               \
        struct error *error_ = (call); \
        if (error_)                    \
            return error_;             \
    } while (0)

// Whether a call succeeded, where its error would tell the user nothing.
bool succeeded(struct error *error);
