#include "layout/extent.h"

#include "base/text.h"
#include "layout/cxx_abi.h"

static uint64_t array_size(struct shapes *shapes, const struct type *array)
{
    uint64_t size;

    if (array->has_variable_length)
        return UNKNOWN;
    if (array->count == UNKNOWN || array->count == 0)
        return 0;
    if (__builtin_mul_overflow(array->count, type_size(shapes, array->target), &size) ||
        size > MAX_TYPE_SIZE)
        return UNKNOWN;
    return size;
}

static uint64_t atomic_size(struct shapes *shapes, const struct type *atomic)
{
    uint64_t value = type_size(shapes, atomic->target);
    uint64_t size =
        target_atomic_size(&atomic->toolchain->target, toolchain_abi(atomic->toolchain), value);

    return size == 0 && value != 0 ? UNKNOWN : size;
}

uint64_t type_size(struct shapes *shapes, const struct type *type)
{
    type = type_bare(type);
    if (type->kind == TYPE_RECORD) {
        const struct shape *shape = shape_of_type(shapes, type);

        return shape ? shape->record->size : type->stated_size;
    }
    if (type->stated_size != UNKNOWN)
        return type->stated_size;
    if (type_is_pointer(type))
        return type->toolchain->target.pointer_size;
    switch (type->kind) {
    case TYPE_ARRAY:
    case TYPE_VECTOR:
        return array_size(shapes, type);
    case TYPE_MEMBER_POINTER:
        return shapes->abi_of(&type->toolchain->target)->member_pointer_size(type);
    case TYPE_ATOMIC:
        return atomic_size(shapes, type);
    case TYPE_ENUM:
        return type->target ? type_size(shapes, type->target) : UNKNOWN;
    default:
        return UNKNOWN;
    }
}

static align_set scalar_align(const struct type *type, uint64_t size)
{
    const struct toolchain *toolchain = type->toolchain;
    bool is_float = type->kind == TYPE_SCALAR && type->scalar >= SCALAR_FLOAT;

    if (type->kind == TYPE_SCALAR && type->scalar == SCALAR_COMPLEX)
        size /= 2;
    if (toolchain->language == LANGUAGE_GO && toolchain->compiler != COMPILER_GCC)
        return MIN(MAX(lowest_bit(size), 1), toolchain->target.pointer_size);
    if (!is_c_family(toolchain) && toolchain->language != LANGUAGE_GO)
        return align_range(1, MAX(lowest_bit(size), 1));

    if (size > 8 && type->name && strstr(type->name, "_BitInt"))
        return target_bit_int_align(&toolchain->target, toolchain_abi(toolchain), size);

    align_set align =
        target_scalar_align(&toolchain->target, toolchain_abi(toolchain), size, is_float);
    // i386's decimal floats have a rule of their own.
    if (type->name && size >= 8 && starts_with(type->name, "_Decimal"))
        align |= align_range(MIN(toolchain->target.pointer_size, align), MIN(lowest_bit(size), 16));
    return align;
}

// gcc may align an array of atomics as it would the plain type, in a record or outside one.
static align_set array_align(struct shapes *shapes, const struct type *array)
{
    const struct type *element = type_bare(array->target);
    bool may_be_plain =
        element->kind == TYPE_ATOMIC && array->toolchain->compiler != COMPILER_CLANG;
    align_set align = type_align(shapes, array->target);

    return may_be_plain ? align | align_range(lowest_bit(type_align(shapes, element->target)),
                                              highest_bit(align))
                        : align;
}

static align_set natural_align(struct shapes *shapes, const struct type *type)
{
    const struct target *target = &type->toolchain->target;
    const struct shape *shape = shape_of_type(shapes, type);
    uint64_t size = type_size(shapes, type);

    if (type->kind == TYPE_ARRAY)
        return array_align(shapes, type);
    if (shape)
        return shape->align;
    if (size == UNKNOWN || type->kind == TYPE_RECORD || type->kind == TYPE_OTHER)
        return ANY_ALIGN;
    switch (type->kind) {
    case TYPE_VECTOR:
        return target_vector_align(target, toolchain_abi(type->toolchain), size);
    case TYPE_ATOMIC:
        return target_atomic_align(target, toolchain_abi(type->toolchain),
                                   type_size(shapes, type->target),
                                   type_align(shapes, type->target));
    case TYPE_MEMBER_POINTER:
        if (shapes->abi_of(target)->member_pointer_align)
            return shapes->abi_of(target)->member_pointer_align(type, size);
        return scalar_align(type, target->pointer_size);
    default:
        return scalar_align(type, size);
    }
}

// An attribute on a typedef replaces the alignment, and can lower it.
align_set type_align(struct shapes *shapes, const struct type *type)
{
    const struct type *bare = type_bare(type);

    for (; type != bare; type = type->target)
        if (type->stated_align)
            return type->stated_align;
    return bare->stated_align ? bare->stated_align : natural_align(shapes, bare);
}

// gcc states the alignment that resulted. clang states what was asked for, which lowers the
// natural one only in a packed record.
align_set member_align(struct shapes *shapes, const struct member *member)
{
    align_set natural = type_align(shapes, member->type);

    if (member->bit_size && target_may_pack_bit_fields(&member->type->toolchain->target))
        natural |= 1;
    if (!member->stated_align)
        return natural;
    if (member->type->toolchain->compiler != COMPILER_CLANG)
        return member->stated_align;
    return align_larger(natural, member->stated_align) | member->stated_align;
}

uint64_t member_end_bit(struct shapes *shapes, const struct member *member)
{
    uint64_t size = member->bit_size ? 0 : type_size(shapes, member->type);

    if (member->bit_offset == UNKNOWN || size == UNKNOWN)
        return UNKNOWN;
    return member->bit_offset + member->bit_size + 8 * size;
}

uint64_t element_stride(struct shapes *shapes, const struct type *type)
{
    while (type_bare(type)->kind == TYPE_ARRAY)
        type = type_bare(type)->target;
    return type_size(shapes, type);
}

uint64_t type_plain_align(struct shapes *shapes, const struct type *type)
{
    while (type_bare(type)->kind == TYPE_ARRAY)
        type = type_bare(type)->target;

    const struct shape *shape = shape_of_type(shapes, type);
    return shape ? shape->plain_align : highest_bit(natural_align(shapes, type_bare(type)));
}

bool type_ends_open(struct shapes *shapes, const struct type *type)
{
    const struct shape *shape = shape_of_type(shapes, type);

    if (!shape)
        return type_bare(type)->kind == TYPE_ARRAY && type_size(shapes, type) == 0;
    return shape->record->member_count &&
           type_ends_open(shapes, shape->record->members[shape->record->member_count - 1].type);
}
