// One option, described once. The parser, --help, the man page and both completions all work from
// tables of these:
//
//   #define OWNER struct show_options
//   {"top", 0, "N", "only the first N types", NUMBER(top, 1, UINT32_MAX)},
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"

struct choice {
    const char *word;
    unsigned value;
};

// The first four are given by position, in the order in which a row is read.
struct option_spec { // NOLINT(clang-analyzer-optin.performance.Padding)
    const char *name;
    char letter;            // or 0
    const char *value_name; // NULL for a flag. Shells complete a FILE, PATH, DIR or PID
    const char *help;       // NULL for an option that is accepted, but not shown

    // Stores a value in the field. NULL for a flag, which sets a bool.
    struct error *(*parse)(const struct option_spec *spec, const char *value, void *field);
    size_t field;                 // its offset in the table's struct
    uint64_t min, max;            // of a number
    const struct choice *choices; // ends in a NULL word
    bool may_be_empty;            // elsewhere an empty value is more likely an unset variable
};

// The end of a table's row. OWNER is the struct that the table fills.
#define FLAG(name) .field = offsetof(OWNER, name)
#define PARSED(name, function) .parse = function, .field = offsetof(OWNER, name)
#define STRING(name) PARSED(name, option_parse_string)
#define LIST(name) PARSED(name, option_parse_list)
#define DURATION(name) PARSED(name, option_parse_duration)
#define NUMBER(name, low, high) PARSED(name, option_parse_number), .min = (low), .max = (high)
#define NUMBERS(name, low, high) PARSED(name, option_parse_numbers), .min = (low), .max = (high)
#define CHOICE(name, list) PARSED(name, option_parse_choice), .choices = (list)

typedef VECTOR(uint64_t) number_list;

// The field is a const char *, a string_list, nanoseconds in a uint64_t, a uint64_t, a number_list
// and an enum.
struct error *option_parse_string(const struct option_spec *spec, const char *value, void *field);
struct error *option_parse_list(const struct option_spec *spec, const char *value, void *field);
struct error *option_parse_duration(const struct option_spec *spec, const char *value, void *field);
struct error *option_parse_number(const struct option_spec *spec, const char *value, void *field);
struct error *option_parse_numbers(const struct option_spec *spec, const char *value, void *field);
struct error *option_parse_choice(const struct option_spec *spec, const char *value, void *field);

static inline bool option_is_repeatable(const struct option_spec *spec)
{
    return spec->parse == option_parse_list || spec->parse == option_parse_numbers;
}

struct option_table {
    const char *title; // tables that follow each other under one title are shown as one
    const struct option_spec *specs;
    size_t count;
    bool is_common; // it fills struct common_options, and not its command's own struct
};

#define OPTION_TABLE(title, specs) \
    (&(const struct option_table){title, specs, ARRAY_LENGTH(specs), false})

// The help, and then the choices if there are any: "when to use colour: auto, always or never".
void text_add_option_help(struct text *text, const struct option_spec *spec);
