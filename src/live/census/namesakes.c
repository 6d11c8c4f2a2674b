#include "live/census/namesakes.h"

#include "base/hash.h"
#include "layout/declarations.h"

// Asking a unit means scanning it again, so each answer is kept.
static const struct shape *ask_unit(struct classes *classes, const char *name, struct unit_ref unit)
{
    uint64_t key = hash_mix(hash_mix(hash_pointer(name), unit.build), (uintptr_t)unit.name);
    const struct shape **answer = map_get(&classes->unit_answers, key);

    if (!answer) {
        answer = ARENA_NEW(&classes->arena, const struct shape *);
        *answer = shape_in_unit(classes->code, unit, name);
        map_put(&classes->unit_answers, key, answer);
    }
    return *answer;
}

static bool has_namesakes(struct classes *classes, const char *name, uint32_t build)
{
    return catalog_find_name(inputs_catalog(classes->inputs), name) &&
           !shape_named(inputs_shapes(classes->inputs), name, build);
}

const struct shape *shape_meant_in(struct classes *classes, const char *name, struct unit_ref unit)
{
    return has_namesakes(classes, name, unit.build)
               ? ask_unit(classes, name, unit)
               : shape_named(inputs_shapes(classes->inputs), name, unit.build);
}

static bool mentions_namesake(struct classes *classes, const struct shape *shape, uint32_t build);

static bool type_mentions_namesake(struct classes *classes, const struct type *type, uint32_t build)
{
    const struct shape *held = shape_of_type(inputs_shapes(classes->inputs), type_innermost(type));

    if (held)
        return mentions_namesake(classes, held, build);
    for (type = type_innermost(type); type_is_pointer(type) && type->target;)
        type = type_innermost(type->target);
    return type->kind == TYPE_RECORD && has_namesakes(classes, type->name, build);
}

static bool mentions_namesake(struct classes *classes, const struct shape *shape, uint32_t build)
{
    const struct record *record = shape->record;
    uint64_t key = hash_mix(hash_pointer(shape), build);
    bool *mentions = map_get(&classes->namesake_users, key);
    if (mentions)
        return *mentions;

    mentions = ARENA_NEW(&classes->arena, bool);
    map_put(&classes->namesake_users, key, mentions);
    ARRAY_EACH (member, record->members, record->member_count)
        *mentions = *mentions || type_mentions_namesake(classes, member->type, build);
    ARRAY_EACH (base, record->bases, record->base_count)
        *mentions = *mentions || type_mentions_namesake(classes, base->type, build);
    ARRAY_EACH (argument, record->template_arguments, record->template_argument_count)
        *mentions = *mentions || (*argument && type_mentions_namesake(classes, *argument, build));
    return *mentions;
}

bool unit_gives_own_meaning(struct classes *classes, const struct shape *shape,
                            struct unit_ref unit)
{
    if (!unit.name || !mentions_namesake(classes, shape, unit.build))
        return false;

    const struct shape *own = ask_unit(classes, shape->record->name, unit);
    return own && own->signature == shape->signature;
}
