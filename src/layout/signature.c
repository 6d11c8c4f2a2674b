#include "layout/signature.h"

#include "base/hash.h"
#include "layout/extent.h"

// The two signatures are worked out together, since they differ in little.
struct signatures {
    uint64_t meant, written;
};

static struct signatures mix(struct signatures both, struct signatures value)
{
    return (struct signatures){hash_mix(both.meant, value.meant),
                               hash_mix(both.written, value.written)};
}

static struct signatures mix_same(struct signatures both, uint64_t value)
{
    return mix(both, (struct signatures){value, value});
}

static struct signatures member_type_keys(const struct type *type)
{
    const struct type *bare = type_bare(type);
    bool points_to_typedef = bare->kind == TYPE_POINTER && bare->target->kind == TYPE_TYPEDEF;

    return (struct signatures){type->meaning,
                               points_to_typedef ? hash_mix_string(TYPE_POINTER, bare->target->name)
                                                 : type->meaning};
}

static struct signatures mix_type(struct shapes *shapes, struct signatures both,
                                  const struct type *type)
{
    const struct shape *inner = shape_of_type(shapes, type_innermost(type));

    return inner ? mix(both, (struct signatures){inner->signature, inner->written_signature})
                 : mix_same(both, type_size(shapes, type));
}

void compute_signatures(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;
    uint64_t start =
        hash_mix(target_hash(&record->toolchain->target), record->kind == RECORD_UNION);

    start = hash_mix(hash_mix(start, record->size), lowest_bit(shape->align));

    struct signatures both = {start, start};
    ARRAY_EACH (base, record->bases, record->base_count)
        both = mix_type(shapes, mix_same(both, base->offset + base->type->meaning), base->type);
    ARRAY_EACH (member, record->members, record->member_count) {
        both = mix_same(mix_same(both, member->bit_offset), member->bit_size);
        if (member->is_vfptr) // each compiler has its own name and type for it
            continue;
        if (member->name)
            both = mix(mix_same(both, hash_string(member->name)), member_type_keys(member->type));
        both = mix_type(shapes, both, member->type);
    }
    ARRAY_EACH (variant, record->variants, record->variant_count)
        both = mix_type(shapes, mix_same(both, hash_string(variant->name)), variant->type);
    ARRAY_EACH (function, shape->functions, shape->function_count)
        both = mix_same(both, function->key);
    shape->signature = both.meant;
    shape->written_signature = both.written;
}
