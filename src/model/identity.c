#include "model/identity.h"

#include "base/hash.h"

// Each list names every field of its struct, in order, and says how it counts: by its VALUE, by the
// ADDRESS that it holds, or in some OTHER way that the function below the list gives. The list also
// fills in a struct, so the compiler warns as soon as a field is added and not listed here.
#define AS_INITIALIZER(field) it->field,
#define AS_VALUE(field) (uint64_t) it->field,
#define AS_ADDRESS(field) (uintptr_t) it->field,
#define AS_NOTHING(field)
#define DEFINE_FIELD_HASH(tag, FIELDS)                                              \
    static uint64_t hash_##tag(const struct tag *it)                                \
    {                                                                               \
        const uint64_t words[] = {FIELDS(AS_VALUE, AS_ADDRESS, AS_NOTHING)};        \
                                                                                    \
        (void)(struct tag){FIELDS(AS_INITIALIZER, AS_INITIALIZER, AS_INITIALIZER)}; \
        return hash_span(words, sizeof words);                                      \
    }

// clang-format off
#define TOOLCHAIN_FIELDS(VALUE, ADDRESS, OTHER) \
    OTHER(target) VALUE(language) VALUE(compiler) VALUE(recorded) VALUE(options) \
    ADDRESS(other_language) VALUE(lists_all_fields) VALUE(aligns_double) VALUE(omits_types) \
    VALUE(omits_alignment) VALUE(swaps_bit_field_rules) VALUE(max_field_align)
#define ENUMERATOR_FIELDS(VALUE, ADDRESS, OTHER) ADDRESS(name) VALUE(value)
#define TYPE_FIELDS(VALUE, ADDRESS, OTHER) \
    VALUE(kind) VALUE(scalar) VALUE(record_kind) VALUE(naming) ADDRESS(name) ADDRESS(target) \
    ADDRESS(owner) VALUE(stated_size) VALUE(stated_align) VALUE(count) OTHER(enumerators) \
    OTHER(parameters) VALUE(enumerator_count) VALUE(parameter_count) VALUE(qualifiers) \
    VALUE(is_variadic) VALUE(has_variable_length) VALUE(is_member_typedef) \
    VALUE(has_irregular_name) VALUE(has_reversed_bytes) ADDRESS(record) VALUE(build) OTHER(depth) \
    ADDRESS(toolchain) OTHER(identity) OTHER(meaning)
#define MEMBER_FIELDS(VALUE, ADDRESS, OTHER) \
    ADDRESS(name) ADDRESS(type) VALUE(bit_offset) VALUE(bit_size) VALUE(stated_align) \
    VALUE(line) VALUE(access) VALUE(is_vfptr) VALUE(is_artificial) VALUE(is_embedded)
#define BASE_FIELDS(VALUE, ADDRESS, OTHER) \
    ADDRESS(type) VALUE(is_virtual) VALUE(offset) VALUE(vtable_offset)
#define METHOD_FIELDS(VALUE, ADDRESS, OTHER) \
    ADDRESS(name) ADDRESS(linkage_name) ADDRESS(type) VALUE(stated_slot) VALUE(is_destructor) \
    VALUE(is_pure) VALUE(is_deleted) VALUE(states_adjustor) VALUE(adjustor)
#define VARIANT_FIELDS(VALUE, ADDRESS, OTHER) \
    ADDRESS(name) ADDRESS(type) VALUE(offset) ADDRESS(value)
#define RECORD_FIELDS(VALUE, ADDRESS, OTHER) \
    ADDRESS(name) VALUE(kind) VALUE(naming) VALUE(size) VALUE(stated_align) ADDRESS(path) \
    OTHER(file) VALUE(line) ADDRESS(linkage_name) OTHER(indirect_bases) \
    VALUE(indirect_base_count) VALUE(states_vbptr) VALUE(vbptr_offset) \
    OTHER(bases) OTHER(members) OTHER(virtual_methods) \
    OTHER(implicit_methods) OTHER(variants) OTHER(discriminant) OTHER(template_arguments) \
    VALUE(template_argument_count) VALUE(base_count) VALUE(member_count) \
    VALUE(virtual_method_count) VALUE(implicit_method_count) VALUE(variant_count) \
    VALUE(has_user_constructor) VALUE(has_user_destructor) VALUE(is_nontrivial) \
    VALUE(is_variant) VALUE(is_hidden) ADDRESS(toolchain) OTHER(identity)
// clang-format on

DEFINE_FIELD_HASH(toolchain, TOOLCHAIN_FIELDS)
DEFINE_FIELD_HASH(enumerator, ENUMERATOR_FIELDS)
DEFINE_FIELD_HASH(type, TYPE_FIELDS)
DEFINE_FIELD_HASH(member, MEMBER_FIELDS)
DEFINE_FIELD_HASH(base, BASE_FIELDS)
DEFINE_FIELD_HASH(method, METHOD_FIELDS)
DEFINE_FIELD_HASH(variant, VARIANT_FIELDS)
DEFINE_FIELD_HASH(record, RECORD_FIELDS)

static uint64_t mix_types(uint64_t hash, const struct type *const *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        hash = hash_mix(hash, (uintptr_t)types[i]);
    return hash;
}

uint64_t toolchain_identity(const struct toolchain *toolchain)
{
    return hash_mix(hash_toolchain(toolchain), target_hash(&toolchain->target));
}

// `depth`, `identity` and `meaning` follow from the other fields.
uint64_t type_identity(const struct type *type)
{
    uint64_t hash = mix_types(hash_type(type), type->parameters, type->parameter_count);

    ARRAY_EACH (enumerator, type->enumerators, type->enumerator_count)
        hash = hash_mix(hash, hash_enumerator(enumerator));
    return hash;
}

// `file` is only a shorter way to write `path`, which differs with where the compiler ran.
uint64_t record_identity(const struct record *record)
{
    uint64_t hash =
        mix_types(hash_record(record), record->template_arguments, record->template_argument_count);

    ARRAY_EACH (base, record->bases, record->base_count)
        hash = hash_mix(hash, hash_base(base));
    ARRAY_EACH (base, record->indirect_bases, record->indirect_base_count)
        hash = hash_mix(hash, hash_base(base));
    ARRAY_EACH (member, record->members, record->member_count)
        hash = hash_mix(hash, hash_member(member));
    ARRAY_EACH (method, record->virtual_methods, record->virtual_method_count)
        hash = hash_mix(hash, hash_method(method));
    ARRAY_EACH (method, record->implicit_methods, record->implicit_method_count)
        hash = hash_mix(hash, hash_method(method));
    ARRAY_EACH (variant, record->variants, record->variant_count)
        hash = hash_mix(hash, hash_variant(variant));
    return record->discriminant ? hash_mix(hash, hash_member(record->discriminant)) : hash;
}
