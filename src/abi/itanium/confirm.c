#include "abi/itanium/confirm.h"

#include "abi/itanium/offset_words.h"
#include "base/text.h"

struct reader {
    struct symbols *symbols;
    uint64_t address;
    unsigned word_size;
    bool has_pointers; // relative vtables hold distances instead
};

static uint64_t count_words(const struct vtables *vtables)
{
    uint64_t count = 0;

    ARRAY_EACH (table, vtables->tables, vtables->count)
        count += table->offset_count + FIXED_VTABLE_WORDS + table->slot_count;
    return count;
}

static bool next_integer_is(struct reader *reader, int64_t expected)
{
    int64_t value;
    bool is_read =
        symbols_read_integer(reader->symbols, reader->address, reader->word_size, &value);

    reader->address += reader->word_size;
    return is_read && value == expected;
}

static bool next_pointer(struct reader *reader, struct pointee *pointee)
{
    reader->address += reader->word_size;
    return reader->has_pointers &&
           symbols_read_pointer(reader->symbols, reader->address - reader->word_size, pointee);
}

static bool is_null(struct pointee pointee)
{
    return !pointee.undefined_name && !pointee.address;
}

// "_ZThn8_..." is a thunk that subtracts 8.
static bool is_thunk_by(const char *name, int64_t adjustment)
{
    const char *number = after_prefix(name, "_ZTh");

    return number && (*number == 'n' ? -strtoll(number + 1, NULL, 10)
                                     : strtoll(number, NULL, 10)) == adjustment;
}

// Folding gives a function more names, but takes none away. So a slot is wrong if the function that
// belongs there is known to be elsewhere, or if it holds only thunks of another adjustment.
static bool may_be_the_function(const struct reader *reader, const struct vtable_slot *slot,
                                struct pointee pointee)
{
    size_t count = 0;
    const struct symbol *names = symbols_at(reader->symbols, pointee.address, &count);

    if (slot->role != SLOT_FUNCTION || slot->is_covariant || slot->is_virtual_thunk || count == 0)
        return true;
    if (slot->this_adjust == 0) {
        const struct symbol *expected = symbols_find(reader->symbols, slot->method->linkage_name);

        return !expected || expected->is_local || !starts_with(names->name, "_ZN") ||
               pointee_is_named(reader->symbols, pointee, expected->name);
    }
    ARRAY_EACH (symbol, names, count)
        if (!starts_with(symbol->name, "_ZTh") || is_thunk_by(symbol->name, slot->this_adjust))
            return true;
    return false;
}

static void make_uncallable(struct vtable_slot *slot, enum slot_state state)
{
    *slot = (struct vtable_slot){
        .role = slot->role, .state = state, .overrider = slot->overrider, .method = slot->method};
}

static bool check_slot(struct reader *reader, struct vtable_slot *slot)
{
    struct pointee pointee;

    if (!next_pointer(reader, &pointee) || slot->state == STATE_DELETED)
        return true;
    if (slot->state == STATE_UNUSED)
        return is_null(pointee);
    // Debug information from clang does not always say that a function is deleted.
    if (pointee_is_named(reader->symbols, pointee, "__cxa_deleted_virtual")) {
        make_uncallable(slot, STATE_DELETED);
        return true;
    }

    // gcc refers to __cxa_pure_virtual weakly, so it can be 0; it also zeroes the destructors of an
    // abstract class, which are not pure for that.
    bool is_pure = pointee_is_named(reader->symbols, pointee, "__cxa_pure_virtual") ||
                   (is_null(pointee) && slot->role == SLOT_FUNCTION);
    if (slot->state != STATE_MAYBE_PURE)
        return slot->state == STATE_PURE || is_null(pointee) ||
               may_be_the_function(reader, slot, pointee);
    if (is_pure)
        make_uncallable(slot, STATE_PURE);
    else
        slot->state = STATE_CALLABLE;
    return slot->state != STATE_CALLABLE || may_be_the_function(reader, slot, pointee);
}

// Works on copies of the slots unless `keeps` is set.
static bool check_tables(struct reader reader, struct vtables *vtables, bool keeps)
{
    ARRAY_EACH (table, vtables->tables, vtables->count) {
        struct pointee rtti;

        for (size_t i = table->offset_count; i-- > 0;)
            if (!next_integer_is(&reader, table->offsets[i].value))
                return false;
        if (!next_integer_is(&reader, offset_between(table->owner->offset, 0)))
            return false;
        if (next_pointer(&reader, &rtti) && keeps)
            vtables->lacks_rtti = is_null(rtti);
        ARRAY_EACH (slot, table->slots, table->slot_count) {
            struct vtable_slot copy = *slot;

            if (!check_slot(&reader, keeps ? slot : &copy))
                return false;
        }
    }
    return true;
}

bool confirm_with_bytes(struct vtables *vtables, const struct class_symbol *symbol)
{
    const struct target *target = &symbol->symbols->binary->target;
    uint64_t words = count_words(vtables);
    uint64_t size = symbol->symbol->size;
    unsigned word_size = size == 4 * words && target->pointer_size == 8 ? 4 : vtables->word_size;
    struct reader reader = {symbol->symbols, symbol->symbol->address, word_size,
                            word_size == target->pointer_size};

    if ((size && size != words * word_size) || !check_tables(reader, vtables, false))
        return false;
    vtables->basis = BASIS_VTABLE;
    return check_tables(reader, vtables, true);
}
