#include "live/census/code_map.h"

#include "abi/symbol_names.h"

static const struct unwind_rule no_rule;

void code_map_init(struct code_map *map, struct inputs *inputs)
{
    *map = (struct code_map){.inputs = inputs, .options = inputs_options_of(inputs)->read};
    map->options.has_many_builds = true;
    map->options.demangler = (struct demangler){text_add_demangled_name, text_add_demangled_type};
}

void code_map_free(struct code_map *map)
{
    ARRAY_EACH (slot, map->readers.slots, map->readers.capacity)
        if (slot->value)
            inputs_build(map->inputs, (uint32_t)slot->key)->frontend->frames->close(slot->value);
    VECTOR_EACH (module, &map->modules) {
        if (module->unwind_table)
            unwind_table_close(module->unwind_table);
        if (module->image && !module->build)
            image_close(module->image);
    }
    VECTOR_FREE(&map->modules);
    map_free(&map->readers);
    map_free(&map->rules);
    map_free(&map->scopes);
    arena_free(&map->arena);
}

struct code_module *code_module_at(const struct code_map *map, uint64_t address)
{
    VECTOR_EACH (module, &map->modules)
        if (range_holds(module->range, address))
            return module;
    return NULL;
}

const struct unwind_rule *code_rule_at(void *context, uint64_t address)
{
    struct code_map *map = context;
    const struct unwind_rule *known = map_get(&map->rules, address);
    struct code_module *module = known ? NULL : code_module_at(map, address);
    struct unwind_rule rule;

    if (module && module->image) {
        if (!module->unwind_table)
            module->unwind_table = unwind_table_open(
                module->image, module->build ? build_debug_image(module->build) : NULL);
        known = unwind_table_find(module->unwind_table, address - module->bias, &rule)
                    ? arena_copy(&map->arena, &rule, sizeof rule)
                    : &no_rule;
        map_put(&map->rules, address, known);
    }
    return known == &no_rule ? NULL : known;
}

// The state of the build's frame reader; NULL if it has none. `build` may be NULL.
static void *reader_of(struct code_map *map, struct build *build)
{
    SCOPED(problems_free) problem_list repeats = {0}; // reading the types has reported them

    if (!build || !build->frontend || !build->frontend->frames)
        return NULL;
    if (!map_has(&map->readers, build->id) && build_load_whole(build, &repeats))
        map_put(&map->readers, build->id,
                build->frontend->frames->open(build, inputs_store(map->inputs), &map->options));
    return map_get(&map->readers, build->id);
}

struct frame_scope code_scope_at(struct code_map *map, const struct code_module *module,
                                 uint64_t address)
{
    struct frame_scope *scope = map_get(&map->scopes, address);

    if (!scope) {
        void *reader = reader_of(map, module->build);

        scope = ARENA_NEW(&map->arena, struct frame_scope);
        if (reader)
            *scope = module->build->frontend->frames->read_scope(reader, address - module->bias,
                                                                 &map->arena);
        map_put(&map->scopes, address, scope);
    }
    return *scope;
}

struct unit_ref code_unit_at(struct code_map *map, uint32_t build, uint64_t linked_address)
{
    struct build *holder = inputs_build(map->inputs, build);
    void *reader = reader_of(map, holder);

    return (struct unit_ref){
        build, reader ? holder->frontend->frames->unit_at(reader, linked_address) : NULL};
}

const struct shape *shape_in_unit(struct code_map *map, struct unit_ref unit, const char *name)
{
    struct build *build = unit.name ? inputs_build(map->inputs, unit.build) : NULL;
    void *reader = reader_of(map, build);
    AUTO(free) record_list records = {0};
    const struct shape *chosen = NULL;

    if (reader)
        build->frontend->frames->find_records(reader, unit.name, name, &records);
    VECTOR_EACH (record, &records) {
        const struct shape *shape = shape_of(inputs_shapes(map->inputs), *record);

        if (!shape || (chosen && shape->signature != chosen->signature))
            return NULL;
        chosen = shape;
    }
    return chosen;
}
