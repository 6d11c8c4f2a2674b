// An object's members and their values, as plain data for showing.
#pragma once

#include "layout/layout.h"
#include "live/values/scalar.h"

enum value_form {
    VALUE_UNKNOWN, // of a type that is not read, or in memory that is not there
    VALUE_LITERAL, // a number, true or false
    VALUE_WORD,    // an enumerator, an address, or a real that JSON has no number for
    VALUE_TEXT,
    VALUE_NULL,
    VALUE_RECORD,
    VALUE_ARRAY,
};

struct value {
    enum value_form form;
    bool is_cut;      // a text or an array that goes on, or a record that lies too deep
    const char *name; // of a member; qualified by its base where two have the same
    const char *text;
    struct value *items;
    size_t item_count;
};

// Of the complete object at `address`. The result lives in the viewer's arena.
struct value value_of_object(const struct viewer *viewer, const struct layout *layout,
                             uint64_t address, struct layouts *layouts);
