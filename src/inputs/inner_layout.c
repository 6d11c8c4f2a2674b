#include "inputs/inner_layout.h"

#include "base/text.h"
#include "layout/extent.h"

// Baselines store digests, so the function must never change. That is why it is FNV-1a, spelt out
// here, and not base/hash.h, which is free to be tuned.
#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static uint64_t add_number(uint64_t digest, uint64_t number)
{
    for (unsigned shift = 0; shift < 64; shift += 8)
        digest = (digest ^ (uint8_t)(number >> shift)) * FNV_PRIME;
    return digest;
}

static uint64_t add_name(uint64_t digest, const char *name)
{
    for (; name && *name; name++)
        digest = (digest ^ (uint8_t)*name) * FNV_PRIME;
    return digest * FNV_PRIME;
}

bool has_compiler_named_members(const char *name)
{
    return strings_equal(name, "max_align_t");
}

static uint64_t digest_of_shape(struct shapes *shapes, struct map *known, const struct shape *shape)
{
    const struct record *record = shape->record;
    uint64_t digest = add_number(FNV_BASIS, record->size);
    bool has_own_names = !has_compiler_named_members(record->name);

    ARRAY_EACH (base, record->bases, record->base_count) {
        const struct shape *base_shape = shape_of_type(shapes, base->type);
        uint64_t inner = inner_layout_digest(shapes, known, base->type);

        if (!inner)
            return 0;
        if (!base_shape || !base_shape->is_empty)
            digest = add_number(add_number(digest, base->offset), inner);
    }
    ARRAY_EACH (member, record->members, record->member_count) {
        uint64_t size = type_size(shapes, member->type);
        uint64_t inner = inner_layout_digest(shapes, known, member->type);

        if (size == UNKNOWN || (!inner && type_innermost(member->type)->kind == TYPE_RECORD))
            return 0;
        digest = add_name(digest, has_own_names && !member->is_vfptr ? member->name : NULL);
        digest = add_number(digest, member->bit_offset);
        digest = add_number(digest, member->bit_size ? member->bit_size : 8 * size);
        digest = inner ? add_number(digest, inner) : digest;
    }
    ARRAY_EACH (variant, record->variants, record->variant_count)
        digest = add_number(add_name(digest, variant->name),
                            inner_layout_digest(shapes, known, variant->type));
    return digest ? digest : 1;
}

uint64_t inner_layout_digest(struct shapes *shapes, struct map *known, const struct type *type)
{
    const struct shape *shape = shape_of_type(shapes, type_innermost(type));
    if (!shape)
        return 0;

    const uint64_t *earlier = map_get(known, (uintptr_t)shape);
    if (earlier)
        return *earlier;

    // Until it is worked out it is 0, which ends the recursion in a record that holds itself.
    uint64_t *digest = ARENA_NEW(&shapes->arena, uint64_t);
    map_put(known, (uintptr_t)shape, digest);
    *digest = digest_of_shape(shapes, known, shape);
    return *digest;
}
