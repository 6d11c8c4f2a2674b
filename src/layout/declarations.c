#include "layout/declarations.h"

struct resolution {
    const struct record *record;
    bool is_ambiguous;
};

// The nearest definitions win: those of the same file, then of other inputs, then of --types-from.
enum distance {
    IN_SAME_BUILD,
    IN_OTHER_INPUT,
    IN_EXTRA_FILE,
    DISTANCE_COUNT,
};

const struct shape *shape_named(struct shapes *shapes, const char *name, uint32_t build)
{
    for (int is_anywhere = 0; is_anywhere <= 1; is_anywhere++) {
        const struct shape *chosen = NULL;

        for (const struct definition *each = catalog_find_name(shapes->catalog, name); each;
             each = each->next_namesake) {
            const struct shape *shape = is_anywhere || definition_was_met_in(each, build)
                                            ? shape_of(shapes, each->record)
                                            : NULL;

            if (shape && chosen && shape->written_signature != chosen->written_signature &&
                shape->signature != chosen->signature)
                return NULL;
            chosen = chosen ? chosen : shape;
        }
        if (chosen)
            return chosen;
    }
    return NULL;
}

static bool is_candidate(const struct definition *definition, const struct type *declared,
                         enum distance distance)
{
    if (target_hash(&definition->record->toolchain->target) !=
            target_hash(&declared->toolchain->target) ||
        (definition->record->kind == RECORD_UNION) != (declared->record_kind == RECORD_UNION))
        return false;
    if (distance == IN_SAME_BUILD)
        return definition_was_met_in(definition, declared->build);
    return definition->is_extra == (distance == IN_EXTRA_FILE) &&
           !has_internal_linkage(declared->name);
}

static struct resolution find_definition(struct shapes *shapes, const struct type *declared)
{
    for (enum distance distance = 0; distance < DISTANCE_COUNT; distance++) {
        const struct shape *chosen = NULL;

        for (const struct definition *each = catalog_find_name(shapes->catalog, declared->name);
             each; each = each->next_namesake) {
            const struct shape *shape =
                is_candidate(each, declared, distance) ? shape_of(shapes, each->record) : NULL;

            if (shape && chosen && shape->signature != chosen->signature)
                return (struct resolution){NULL, true};
            chosen = chosen ? chosen : shape;
        }
        if (chosen)
            return (struct resolution){chosen->record, false};
    }
    return (struct resolution){0};
}

// The answer is kept, so that a declaration means one thing for the whole run.
const struct record *resolve_declaration(struct shapes *shapes, const struct type *declared)
{
    const void *known;

    if (!memo_recall(&shapes->memo, declared->identity, &known)) {
        struct question question;

        memo_open(&shapes->memo, &question, declared->identity);
        struct resolution found = find_definition(shapes, declared);
        known =
            memo_close(&shapes->memo, &question, arena_copy(&shapes->arena, &found, sizeof found));
    }
    return known ? ((const struct resolution *)known)->record : NULL;
}

bool declaration_is_ambiguous(const struct shapes *shapes, const struct type *declared)
{
    const struct resolution *known = memo_find(&shapes->memo, declared->identity);

    return known && known->is_ambiguous;
}
