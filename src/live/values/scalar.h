// Numbers and strings in a process's memory, by their types.
#pragma once

#include "base/text.h"
#include "layout/shape.h"
#include "live/process/memory.h"

// It holds every 64-bit value, signed or not, so comparing the two kinds means what it says.
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 wide;
#else
typedef int64_t wide;
#endif

struct number {
    wide integer;
    double real;
    bool is_real;
    bool is_single; // it was read from a float
};

// Where a value lies.
struct place {
    const struct type *type;
    uint64_t address;
    uint64_t bit_offset, bit_size; // of a bit-field, from `address`
    const struct record *holder;   // of a member; or NULL
};

struct viewer {
    const struct memory *memory;
    struct shapes *shapes;

    // Which of a name's namesakes a pointer means. Without it, a name that has any leads nowhere.
    const struct shape *(*find_pointee)(const void *context, const char *name);
    const void *context;

    struct arena *arena;
};

// Through typedefs, qualifiers and _Atomic.
static inline const struct type *value_type(const struct type *type)
{
    return alias_target(type);
}

struct type type_of_record(const struct record *record);

// What a pointer leads to. The model has only a record's name there; this has its definition too.
const struct type *pointee_of(const struct viewer *viewer, const struct type *pointer);

// An integer, enum or pointer of up to 8 bytes, a float or a double.
bool type_is_number(struct shapes *shapes, const struct type *type);
bool type_is_signed(const struct type *type);

// A std::string or string_view, or an array of or pointer to char.
bool type_is_text(struct shapes *shapes, const struct type *type);

// These fail where nothing is mapped. The text is not ended by a NUL.
bool read_number(const struct viewer *viewer, struct place place, struct number *number);
bool read_text(const struct viewer *viewer, struct place place, struct bytes *text);

// An enumerator's value, which DWARF may give in fewer bits than its sign needs.
wide enumerator_value(struct shapes *shapes, const struct type *type,
                      const struct enumerator *enumerator);

void text_add_number(struct text *text, struct number number);
