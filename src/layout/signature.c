#include "layout/signature.h"

#include "base/hash.h"
#include "layout/extent.h"

static uint64_t member_type_key(const struct type *type, bool as_written)
{
    const struct type *bare = type_bare(type);

    if (as_written && bare->kind == TYPE_POINTER && bare->target->kind == TYPE_TYPEDEF)
        return hash_mix_string(TYPE_POINTER, bare->target->name);
    return type->meaning;
}

static uint64_t signature_of_type(struct shapes *shapes, const struct type *type, bool as_written)
{
    const struct shape *inner = shape_of_type(shapes, type_innermost(type));

    if (!inner)
        return type_size(shapes, type);
    return as_written ? inner->written_signature : inner->signature;
}

uint64_t compute_signature(struct shapes *shapes, const struct shape *shape, bool as_written)
{
    const struct record *record = shape->record;
    uint64_t hash = hash_mix(target_hash(&record->toolchain->target), record->kind == RECORD_UNION);

    hash = hash_mix(hash_mix(hash, record->size), lowest_bit(shape->align));
    ARRAY_EACH (base, record->bases, record->base_count)
        hash = hash_mix(hash_mix(hash, base->offset + base->type->meaning),
                        signature_of_type(shapes, base->type, as_written));
    ARRAY_EACH (member, record->members, record->member_count) {
        hash = hash_mix(hash_mix(hash, member->bit_offset), member->bit_size);
        if (member->is_vfptr) // each compiler has its own name and type for it
            continue;
        if (member->name)
            hash = hash_mix(hash_mix_string(hash, member->name),
                            member_type_key(member->type, as_written));
        hash = hash_mix(hash, signature_of_type(shapes, member->type, as_written));
    }
    ARRAY_EACH (variant, record->variants, record->variant_count)
        hash = hash_mix(hash_mix_string(hash, variant->name),
                        signature_of_type(shapes, variant->type, as_written));
    ARRAY_EACH (function, shape->functions, shape->function_count)
        hash = hash_mix(hash, function->key);
    return hash;
}
