#include "model/store.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/identity.h"
#include "model/type_text.h"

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
    uint64_t key = toolchain_identity(draft);
    const struct toolchain *known = map_get(&store->toolchains, key);

    return known ? known : keep(store, &store->toolchains, key, draft, sizeof *draft);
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

const struct record *store_record(struct store *store, const struct record *draft)
{
    uint64_t identity = record_identity(draft);
    struct record *record = map_get(&store->records, identity);

    if (record)
        return record;
    record = keep(store, &store->records, identity, draft, sizeof *draft);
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
    map_add(&store->inline_namespaces, hash_string(identifier));
}

// Units differ, since gcc marks only the arguments that were left out at the first use.
void store_note_required_arguments(struct store *store, const char *instance, size_t required,
                                   size_t total)
{
    uint64_t key = hash_mix(hash_string(instance), total);
    size_t *known = map_get(&store->required_arguments, key);

    if (known)
        *known = MIN(*known, required);
    else
        keep(store, &store->required_arguments, key, &required, sizeof required);
}

size_t store_required_arguments(const struct store *store, struct span instance, size_t total)
{
    const size_t *known = map_get(&store->required_arguments,
                                  hash_mix(hash_span(instance.start, instance.length), total));

    return known ? *known : total;
}
