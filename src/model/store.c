#include "model/store.h"

#include "base/hash.h"
#include "base/text.h"

void store_free(struct store *store)
{
    map_free(&store->strings);
    map_free(&store->toolchains);
    map_free(&store->types);
    map_free(&store->records);
    map_free(&store->inline_namespaces);
    map_free(&store->required_arguments);
    arena_free(&store->arena);
}

static void *keep(struct store *store, struct map *map, uint64_t key, const void *data, size_t size)
{
    void *copy = arena_copy(&store->arena, data, size);

    map_put(map, key, copy);
    return copy;
}

const char *store_string(struct store *store, const char *string)
{
    if (!string)
        return NULL;

    size_t length = strlen(string);
    uint64_t key = hash_span(string, length);
    const char *known = map_get(&store->strings, key);
    return known ? known : keep(store, &store->strings, key, string, length + 1);
}

const struct toolchain *store_toolchain(struct store *store, const struct toolchain *draft)
{
    uint64_t key = toolchain_hash(draft);
    const struct toolchain *known = map_get(&store->toolchains, key);

    return known ? known : keep(store, &store->toolchains, key, draft, sizeof *draft);
}

// The store's objects are unique, so an address stands for the content.
static uint64_t mix_address(uint64_t hash, const void *address)
{
    return hash_mix(hash, (uintptr_t)address);
}

static uint64_t type_identity(const struct type *type)
{
    uint64_t hash =
        hash_mix(type->kind, type->scalar << 16 | type->record_kind << 8 | type->naming);

    hash = mix_address(mix_address(hash, type->name), type->target);
    hash = mix_address(mix_address(hash, type->owner), type->record);
    hash = mix_address(hash, type->toolchain);
    hash = hash_mix(hash_mix(hash, type->stated_size), type->stated_align);
    hash = hash_mix(hash_mix(hash, type->count), type->build);
    for (uint32_t i = 0; i < type->parameter_count; i++)
        hash = mix_address(hash, type->parameters[i]);
    ARRAY_EACH (enumerator, type->enumerators, type->enumerator_count)
        hash = hash_mix(mix_address(hash, enumerator->name), enumerator->value);
    return hash_mix(hash, type->qualifiers * 16U + type->is_variadic * 8U +
                              type->has_variable_length * 4U + type->is_member_typedef * 2U +
                              type->has_irregular_name);
}

// Compilers stack qualifiers in any order, and put them on an array, its elements or both.
static uint64_t qualified_meaning(const struct type *type, unsigned qualifiers)
{
    type = type_bare_qualified(type, &qualifiers);
    if (type->kind == TYPE_ARRAY)
        return hash_mix(hash_mix(TYPE_ARRAY, type->count == UNKNOWN ? 0 : type->count),
                        qualified_meaning(type->target, qualifiers));
    qualifiers &= QUALIFIER_CONST | QUALIFIER_VOLATILE;
    return qualifiers ? hash_mix(type->meaning, qualifiers) : type->meaning;
}

static uint64_t type_meaning(const struct type *type)
{
    if (type != type_bare(type) || type->kind == TYPE_ARRAY)
        return qualified_meaning(type, 0);
    if (type->name && !type_is_pointer(type))
        return hash_string(strings_equal(type->name, "_Bool") ? "bool" : type->name);

    uint64_t hash = hash_mix(type->kind, type->target ? type->target->meaning : 0);
    hash = hash_mix(hash_mix(hash, type->count), type->owner ? type->owner->meaning : 0);
    for (uint32_t i = 0; i < type->parameter_count; i++)
        hash = hash_mix(hash, type_bare(type->parameters[i])->meaning);
    return hash_mix(hash, type->qualifiers * 2U + type->is_variadic);
}

static void inherit_from_part(struct type *type, const struct type *part)
{
    if (!part)
        return;
    type->depth = MAX(type->depth, part->depth + 1);
    if (type->kind != TYPE_RECORD && type->kind != TYPE_ENUM)
        type->has_irregular_name |= part->has_irregular_name;
}

static void inherit_from_parts(struct type *type)
{
    const struct record *record = type->record;

    inherit_from_part(type, type->target);
    inherit_from_part(type, type->owner);
    for (uint32_t i = 0; i < type->parameter_count; i++)
        inherit_from_part(type, type->parameters[i]);
    if (!record)
        return;
    ARRAY_EACH (base, record->bases, record->base_count)
        inherit_from_part(type, base->type);
    ARRAY_EACH (member, record->members, record->member_count)
        inherit_from_part(type, member->type);
    ARRAY_EACH (variant, record->variants, record->variant_count)
        inherit_from_part(type, variant->type);
}

#define COPY_ARRAY(store, array, count) \
    arena_copy(&(store)->arena, array, (count) * sizeof *(array))

const struct type *store_type(struct store *store, const struct type *draft)
{
    uint64_t identity = type_identity(draft);
    struct type *type = map_get(&store->types, identity);

    if (type)
        return type;
    type = keep(store, &store->types, identity, draft, sizeof *draft);
    type->parameters = COPY_ARRAY(store, draft->parameters, draft->parameter_count);
    type->enumerators = COPY_ARRAY(store, draft->enumerators, draft->enumerator_count);
    type->identity = identity;
    type->meaning = type_meaning(type);
    inherit_from_parts(type);
    return type;
}

static uint64_t mix_members(uint64_t hash, const struct member *members, uint32_t count)
{
    ARRAY_EACH (member, members, count) {
        hash = mix_address(mix_address(hash, member->name), member->type);
        hash = hash_mix(hash_mix(hash, member->bit_offset), member->bit_size);
        hash = hash_mix(hash, member->stated_align * 8 + member->is_vfptr * UINT64_C(4) +
                                  member->is_artificial * UINT64_C(2) + member->is_public);
    }
    return hash_mix(hash, count);
}

static uint64_t mix_methods(uint64_t hash, const struct method *methods, uint32_t count)
{
    ARRAY_EACH (method, methods, count) {
        hash = mix_address(mix_address(hash, method->name), method->linkage_name);
        hash = hash_mix(mix_address(hash, method->type), method->stated_slot);
        hash = hash_mix(hash, method->is_pure * 2U + method->is_deleted);
    }
    return hash_mix(hash, count);
}

static uint64_t record_identity(const struct record *record)
{
    uint64_t hash = hash_mix(record->kind << 8 | record->naming,
                             record->has_user_constructor * 2U + record->is_variant);

    hash = mix_address(mix_address(hash, record->name), record->toolchain);
    hash = hash_mix(hash_mix(hash, record->size), record->stated_align);
    hash = hash_mix(mix_address(hash, record->path), record->line);
    ARRAY_EACH (base, record->bases, record->base_count) {
        hash = hash_mix(mix_address(hash, base->type), base->offset);
        hash = hash_mix(hash, (uint64_t)base->vtable_offset);
    }
    ARRAY_EACH (variant, record->variants, record->variant_count) {
        hash = mix_address(mix_address(hash, variant->name), variant->type);
        hash = hash_mix(hash_mix(hash, variant->offset * 2 + variant->has_value), variant->value);
    }
    hash = mix_members(hash, record->members, record->member_count);
    hash = mix_members(hash, record->discriminant, record->discriminant != NULL);
    hash = mix_methods(hash, record->virtual_methods, record->virtual_method_count);
    return mix_methods(hash, record->implicit_methods, record->implicit_method_count);
}

const struct record *store_record(struct store *store, const struct record *draft)
{
    uint64_t identity = record_identity(draft);
    struct record *record = map_get(&store->records, identity);

    if (record)
        return record;
    record = keep(store, &store->records, identity, draft, sizeof *draft);
    record->identity = identity;
    record->bases = COPY_ARRAY(store, draft->bases, draft->base_count);
    record->members = COPY_ARRAY(store, draft->members, draft->member_count);
    record->virtual_methods =
        COPY_ARRAY(store, draft->virtual_methods, draft->virtual_method_count);
    record->implicit_methods =
        COPY_ARRAY(store, draft->implicit_methods, draft->implicit_method_count);
    record->variants = COPY_ARRAY(store, draft->variants, draft->variant_count);
    record->discriminant = COPY_ARRAY(store, draft->discriminant, draft->discriminant ? 1 : 0);
    return record;
}

void store_note_inline_namespace(struct store *store, const char *identifier)
{
    map_add(&store->inline_namespaces, hash_string(identifier));
}

// Units differ, since gcc marks only the arguments that were left out at the first use.
void store_note_required_arguments(struct store *store, const char *instance, size_t count)
{
    uint64_t key = hash_string(instance);
    size_t *known = map_get(&store->required_arguments, key);

    if (known)
        *known = MIN(*known, count);
    else
        keep(store, &store->required_arguments, key, &count, sizeof count);
}
