#include "model/catalog.h"

#include "base/hash.h"
#include "base/text.h"

// Whether an argument starts with the '&' at `at`.
static bool starts_address(const char *name, const char *at)
{
    return at > name && (at[-1] == '<' || at[-1] == ' ');
}

// gcc writes `Table<f>` in a declaration where the definition is known to mean `Table<&f>`.
static uint64_t name_key(const char *name)
{
    const char *first = strchr(name, '&');

    while (first && !starts_address(name, first))
        first = strchr(first + 1, '&');
    if (!first)
        return hash_string(name);

    SCOPED(text_free) struct text key = {0};
    for (const char *at = name; *at; at++)
        if (*at != '&' || (text_last(&key) != '<' && text_last(&key) != ' '))
            text_add_char(&key, *at);
    return hash_string(text_string(&key));
}

struct definition *catalog_find_name(const struct catalog *catalog, const char *name)
{
    return map_get(&catalog->by_name, name_key(name));
}

struct definition *catalog_find_record(const struct catalog *catalog, const struct record *record)
{
    return map_get(&catalog->by_record, record->identity);
}

bool definition_was_met_in(const struct definition *definition, uint32_t build)
{
    for (const struct sighting *sighting = definition->sightings; sighting;
         sighting = sighting->earlier)
        if (sighting->build == build)
            return true;
    return false;
}

void catalog_free(struct catalog *catalog)
{

    VECTOR_FREE(&catalog->definitions);
    VECTOR_FREE(&catalog->aliases);
    VECTOR_FREE(&catalog->variables);
    VECTOR_FREE(&catalog->this_slots);
    VECTOR_FREE(&catalog->enums);
    VECTOR_FREE(&catalog->named_variables);
    VECTOR_FREE(&catalog->declared_names);
    VECTOR_FREE(&catalog->named_typedefs);
    map_free(&catalog->by_record);
    map_free(&catalog->by_name);
    map_free(&catalog->known_aliases);

    arena_free(&catalog->arena);
}

void catalog_note_sighting(struct catalog *catalog, struct definition *definition, uint32_t build)
{
    if (!definition->sightings || definition->sightings->build != build)
        definition->sightings =
            arena_copy(&catalog->arena, &(struct sighting){build, definition->sightings},
                       sizeof(struct sighting));
}

static void index_definition(struct catalog *catalog, struct definition *definition)
{
    uint64_t key = name_key(definition->record->name);
    struct definition *first = map_get(&catalog->by_name, key);

    map_put(&catalog->by_record, definition->record->identity, definition);
    definition->next_namesake = first ? first->next_namesake : NULL;
    if (first)
        first->next_namesake = definition;
    else
        map_put(&catalog->by_name, key, definition);
}

struct definition *catalog_add_record(struct catalog *catalog, const struct record *record,
                                      struct provenance from)
{
    struct definition *definition = catalog_find_record(catalog, record);

    if (!definition) {
        definition = ARENA_NEW(&catalog->arena, struct definition);
        *definition = (struct definition){record, NULL, from.build, from.unit, from.is_extra, NULL};
        VECTOR_PUSH(&catalog->definitions, definition);
        index_definition(catalog, definition);
    }
    catalog_note_sighting(catalog, definition, from.build);
    return definition;
}

void catalog_add_alias(struct catalog *catalog, const struct type *type, struct provenance from)
{
    const struct type *target = alias_target(type);

    if (target->kind != TYPE_RECORD)
        return;
    if (target->record)
        catalog_add_record(catalog, target->record, from);
    if (map_add(&catalog->known_aliases, type->identity))
        VECTOR_PUSH(&catalog->aliases, (struct alias){type, from.build, from.is_extra});
}

struct catalog_mark catalog_mark(const struct catalog *catalog)
{
    return (struct catalog_mark){catalog->definitions.count,    catalog->aliases.count,
                                 catalog->variables.count,      catalog->this_slots.count,
                                 catalog->declared_names.count, catalog->named_typedefs.count,
                                 catalog->enums.count,          catalog->named_variables.count};
}

void catalog_go_back(struct catalog *catalog, struct catalog_mark mark)
{
    catalog->definitions.count = mark.definitions;
    catalog->aliases.count = mark.aliases;
    catalog->variables.count = mark.variables;
    catalog->this_slots.count = mark.this_slots;
    catalog->declared_names.count = mark.declared_names;
    catalog->named_typedefs.count = mark.named_typedefs;
    catalog->enums.count = mark.enums;
    catalog->named_variables.count = mark.named_variables;
    map_free(&catalog->by_record);
    map_free(&catalog->by_name);
    map_free(&catalog->known_aliases);
    VECTOR_EACH (definition, &catalog->definitions)
        index_definition(catalog, *definition);
    VECTOR_EACH (alias, &catalog->aliases)
        map_add(&catalog->known_aliases, alias->type->identity);
}
