#include "model/store.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/identity.h"
#include "model/type_text.h"

void store_free(struct store *store)
{
    shared_map_free(&store->strings);
    shared_map_free(&store->toolchains);
    shared_map_free(&store->types);
    shared_map_free(&store->required_arguments);
    shared_map_free(&store->inline_namespaces);
    map_free(&store->records);
    arena_free(&store->arena);
}

struct store store_branch(struct store *store, size_t expected_types)
{
    shared_map_share(&store->strings, expected_types);
    shared_map_share(&store->types, expected_types);
    shared_map_share(&store->toolchains, 0);
    shared_map_share(&store->inline_namespaces, 0);
    shared_map_share(&store->required_arguments, 0);
    return (struct store){.owner = store};
}

void store_close_branch(struct store *branch)
{
    arena_adopt(&branch->owner->arena, &branch->arena);
}

static struct store *owner_of(struct store *store)
{
    return store->owner ? store->owner : store;
}

static void *keep(struct store *store, struct shared_map *map, uint64_t key, const void *data,
                  size_t size)
{
    void *known = shared_map_get(map, key);

    return known ? known : shared_map_add(map, key, arena_copy(&store->arena, data, size));
}

const char *store_string(struct store *store, const char *string)
{
    if (!string)
        return NULL;

    size_t length = strlen(string);
    return keep(store, &owner_of(store)->strings, hash_span(string, length), string, length + 1);
}

const char *store_method_name(struct store *store, const char *name, const struct type *function)
{
    const char *converted = after_prefix(name, "operator ");
    SCOPED(text_free) struct text canonical = {0};

    if (!converted || !is_name_character(*converted) || strings_equal(converted, "co_await"))
        return store_string(store, name);
    text_add(&canonical, "operator ");
    text_add_type(&canonical, function->target, TYPE_WITHOUT_TYPEDEFS);
    return store_string(store, text_string(&canonical));
}

const struct toolchain *store_toolchain(struct store *store, const struct toolchain *draft)
{
    return keep(store, &owner_of(store)->toolchains, toolchain_identity(draft), draft,
                sizeof *draft);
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
        return hash_string(strings_equal(type->name, "_Bool") ? "bool" : type->name) +
               type->has_reversed_bytes;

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
    struct type *type = shared_map_get(&owner_of(store)->types, identity);

    if (type)
        return type;
    type = arena_copy(&store->arena, draft, sizeof *draft);
    type->parameters = COPY_ARRAY(store, draft->parameters, draft->parameter_count);
    type->enumerators = COPY_ARRAY(store, draft->enumerators, draft->enumerator_count);
    type->identity = identity;
    type->meaning = type_meaning(type);
    inherit_from_parts(type);
    return shared_map_add(&owner_of(store)->types, identity, type);
}

const struct record *store_record(struct store *store, const struct record *draft)
{
    uint64_t identity = record_identity(draft);
    struct record *record = map_get(&store->records, identity);

    if (record)
        return record;
    record = arena_copy(&store->arena, draft, sizeof *draft);
    map_put(&store->records, identity, record);
    record->identity = identity;
    record->bases = COPY_ARRAY(store, draft->bases, draft->base_count);
    record->indirect_bases = COPY_ARRAY(store, draft->indirect_bases, draft->indirect_base_count);
    record->members = COPY_ARRAY(store, draft->members, draft->member_count);
    record->virtual_methods =
        COPY_ARRAY(store, draft->virtual_methods, draft->virtual_method_count);
    record->implicit_methods =
        COPY_ARRAY(store, draft->implicit_methods, draft->implicit_method_count);
    record->template_arguments =
        COPY_ARRAY(store, draft->template_arguments, draft->template_argument_count);
    record->variants = COPY_ARRAY(store, draft->variants, draft->variant_count);
    record->discriminant = COPY_ARRAY(store, draft->discriminant, draft->discriminant ? 1 : 0);
    return record;
}

void store_note_inline_namespace(struct store *store, const char *identifier)
{
    shared_map_add(&owner_of(store)->inline_namespaces, hash_string(identifier),
                   store_string(store, identifier));
}

// Units differ, since gcc marks only the arguments that were left out at the first use.
void store_note_required_arguments(struct store *store, const char *instance, size_t required,
                                   size_t total)
{
    const atomic_size_t first = required;
    atomic_size_t *least =
        keep(store, &owner_of(store)->required_arguments, hash_mix(hash_string(instance), total),
             (const void *)&first, sizeof first);

    for (size_t known = *least; required < known;)
        if (atomic_compare_exchange_weak(least, &known, required))
            return;
}

size_t store_required_arguments(const struct store *store, struct span instance, size_t total)
{
    const atomic_size_t *known = shared_map_get(
        &store->required_arguments, hash_mix(hash_span(instance.start, instance.length), total));

    return known ? *known : total;
}
