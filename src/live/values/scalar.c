#include "live/values/scalar.h"

#include "layout/declarations.h"
#include "layout/extent.h"
#include "live/values/members.h"

#include <float.h>

struct type type_of_record(const struct record *record)
{
    return (struct type){.kind = TYPE_RECORD,
                         .name = record->name,
                         .record = record,
                         .stated_size = UNKNOWN,
                         .toolchain = record->toolchain};
}

const struct type *pointee_of(const struct viewer *viewer, const struct type *pointer)
{
    const struct type *target = value_type(pointer->target);
    if (target->kind != TYPE_RECORD || target->record)
        return target;

    const struct shape *shape = viewer->find_pointee
                                    ? viewer->find_pointee(viewer->context, target->name)
                                    : shape_named(viewer->shapes, target->name, 1);
    if (!shape)
        return target;

    struct type defined = type_of_record(shape->record);
    return arena_copy(viewer->arena, &defined, sizeof defined);
}

static bool is_extended_float(const struct type *type)
{
    return LDBL_MANT_DIG == 64 && type->toolchain->target.machine == MACHINE_X86_64 &&
           strings_equal(type->name, "long double");
}

bool type_is_number(struct shapes *shapes, const struct type *type)
{
    type = value_type(type);

    uint64_t size = type_size(shapes, type);
    if (type->kind == TYPE_SCALAR && type->scalar == SCALAR_FLOAT)
        return size == sizeof(float) || size == sizeof(double) || is_extended_float(type);
    return (type_is_pointer(type) || type->kind == TYPE_ENUM ||
            (type->kind == TYPE_SCALAR && type->scalar != SCALAR_COMPLEX)) &&
           size >= 1 && size <= WORD;
}

bool type_is_signed(const struct type *type)
{
    type = value_type(type);
    if (type->kind == TYPE_ENUM && type->target && type->target->kind != TYPE_VOID)
        type = value_type(type->target);
    return !type_is_pointer(type) && type->scalar == SCALAR_SIGNED;
}

static const struct shape *string_class(struct shapes *shapes, const struct type *type)
{
    const struct shape *shape = shape_of_type(shapes, type);
    struct span name = shape ? standard_template(shape->record) : span_of("");

    return (span_is(name, "basic_string") || span_is(name, "basic_string_view")) &&
                   starts_with(span_end(name), "<char,")
               ? shape
               : NULL;
}

bool type_is_text(struct shapes *shapes, const struct type *type)
{
    type = value_type(type);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER)
        return strings_equal(value_type(type->target)->name, "char");
    return string_class(shapes, type) != NULL;
}

static bool read_real(struct bytes bytes, uint64_t size, struct number *number)
{
    float single;
    long double extended = 0;

    *number = (struct number){.is_real = true, .is_single = size == sizeof single};
    if (bytes.size < size)
        return false;
    if (size == sizeof single)
        number->real = *(float *)memcpy(&single, bytes.data, sizeof single);
    else if (size == sizeof(double))
        memcpy(&number->real, bytes.data, size);
    else
        number->real =
            (double)*(long double *)memcpy(&extended, bytes.data, MIN(size, sizeof extended));
    return true;
}

static wide from_bits(uint64_t bits, uint64_t width, bool is_signed)
{
    uint64_t sign = UINT64_C(1) << (width - 1) % 64;

    bits &= sign | (sign - 1);
    return is_signed ? (wide)(int64_t)((bits ^ sign) - sign) : (wide)bits;
}

// gcc's scalar_storage_order reverses a struct's enums too, but before gcc 14 marks only its other
// scalars. Pointers stay as they are.
static bool is_big_endian(struct place place)
{
    const struct type *type = value_type(place.type);

    ARRAY_EACH (member, type->kind == TYPE_ENUM && place.holder ? place.holder->members : NULL,
                place.holder->member_count)
        if (type_innermost(member->type)->has_reversed_bytes)
            return true;
    return type->has_reversed_bytes || (type->kind == TYPE_ENUM && type->target &&
                                        value_type(type->target)->has_reversed_bytes);
}

bool read_number(const struct viewer *viewer, struct place place, struct number *number)
{
    const struct type *type = value_type(place.type);
    uint64_t size = type_size(viewer->shapes, type);
    struct bytes bytes = memory_from(viewer->memory, place.address + place.bit_offset / 8);
    bool is_real = type->kind == TYPE_SCALAR && type->scalar == SCALAR_FLOAT;
    uint64_t shift = place.bit_offset % 8;
    uint64_t width = MIN(place.bit_size ? place.bit_size : 8 * size, 64);
    uint64_t needed = is_real ? size : bits_to_bytes(shift + width);
    uint8_t reversed[2 * WORD] = {0};

    if (bytes.size < needed || needed > sizeof reversed)
        return false;
    // A big-endian bit-field counts from the highest bit of its first byte.
    if (is_big_endian(place)) {
        for (uint64_t i = 0; i < needed; i++)
            reversed[i] = bytes.data[needed - 1 - i];
        bytes = (struct bytes){reversed, needed};
        shift = 8 * needed - shift - width;
    }
    if (is_real)
        return read_real(bytes, size, number);

    // A packed bit-field can reach into a ninth byte.
    uint64_t bits = load_unsigned(bytes.data, (unsigned)MIN(needed, WORD), false) >> shift;
    if (needed > WORD && shift)
        bits |= (uint64_t)bytes.data[WORD] << (64 - shift);
    *number = (struct number){.integer = from_bits(bits, width, type_is_signed(type))};
    return true;
}

// libc++ keeps a short string in the object, and tells so by the lowest bit.
static bool find_characters(const struct viewer *viewer, const struct shape *shape, uint64_t object,
                            uint64_t *address, uint64_t *length)
{
    struct inner_member size =
        find_inner_member(viewer->shapes, shape, "_M_string_length _M_len __size_");
    struct inner_member data = find_inner_member(viewer->shapes, shape, "_M_p _M_str __data_");
    uint64_t first = 0;

    if (!memory_read(viewer->memory, object, WORD, &first))
        return false;
    if (find_inner_member(viewer->shapes, shape, "__is_long_").type) {
        *address =
            first & 1 ? memory_word(viewer->memory, object + UINT64_C(2) * WORD) : object + 1;
        *length = first & 1 ? memory_word(viewer->memory, object + WORD) : (first & 0xff) >> 1;
        return true;
    }
    *address = memory_word(viewer->memory, object + data.offset);
    // libstdc++'s old strings keep their length before their characters.
    *length = memory_word(viewer->memory,
                          size.type ? object + size.offset : *address - UINT64_C(3) * WORD);
    return data.type != NULL;
}

bool read_text(const struct viewer *viewer, struct place place, struct bytes *text)
{
    const struct type *type = value_type(place.type);
    const struct shape *shape = string_class(viewer->shapes, type);
    uint64_t address = place.address;
    uint64_t length = type->kind == TYPE_ARRAY ? type->count : UNKNOWN;

    if (shape ? !find_characters(viewer, shape, place.address, &address, &length)
              : type->kind == TYPE_POINTER && !memory_read(viewer->memory, address, WORD, &address))
        return false;
    *text = memory_from(viewer->memory, address);
    if (shape ? length > text->size : !text->data)
        return false;
    text->size = shape ? length : strnlen((const char *)text->data, MIN(length, text->size));
    return true;
}

wide enumerator_value(struct shapes *shapes, const struct type *type,
                      const struct enumerator *enumerator)
{
    return from_bits(enumerator->value, 8 * MIN(type_size(shapes, type), WORD),
                     type_is_signed(type));
}

// A real has the fewest digits that read back as the same value.
void text_add_number(struct text *text, struct number number)
{
    size_t start = text->length;

    if (!number.is_real && number.integer < 0)
        text_add_signed(text, (int64_t)number.integer);
    else if (!number.is_real)
        text_add_unsigned(text, (uint64_t)number.integer);
    for (int digits = FLT_DIG; number.is_real && digits <= DBL_DECIMAL_DIG; digits++) {
        text_truncate(text, start);
        text_printf(text, "%.*g", digits, number.real);

        double back = strtod(text->data + start, NULL);
        if (back == number.real || (number.is_single && (float)back == (float)number.real))
            break;
    }
}
