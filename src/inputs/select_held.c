#include "inputs/select_held.h"

#include "base/hash.h"
#include "inputs/snapshots.h"

static void catalog_held_records(struct inputs *inputs, const struct record *record,
                                 struct provenance from);

static void catalog_record(struct inputs *inputs, const struct type *type, struct provenance from)
{
    const struct record *record = type_innermost(type)->record;

    if (!record || catalog_find_record(&inputs->catalog, record))
        return;
    catalog_add_record(&inputs->catalog, record, from);
    catalog_held_records(inputs, record, from);
}

// A search by name decodes all that its types hold, but lists in the catalog only what it was
// asked for.
static void catalog_held_records(struct inputs *inputs, const struct record *record,
                                 struct provenance from)
{
    ARRAY_EACH (base, record->bases, record->base_count)
        catalog_record(inputs, base->type, from);
    ARRAY_EACH (member, record->members, record->member_count)
        catalog_record(inputs, member->type, from);
    ARRAY_EACH (variant, record->variants, record->variant_count)
        catalog_record(inputs, variant->type, from);
}

void inputs_select_held(struct inputs *inputs, const string_list *names, selection *result)
{
    struct grouper grouper = {
        .inputs = inputs, .query = &(struct query){.ignores_input_order = true}, .chosen = result};
    SCOPED(map_free) struct map wanted = {0};
    bool is_filtered = false;

    for (size_t i = 0; i < inputs->groups.count && !inputs->has_read_all; i++) {
        const struct definition *holder = inputs->groups.items[i]->definition;

        if (holder)
            catalog_held_records(
                inputs, holder->record,
                (struct provenance){holder->first_build, holder->first_unit, holder->is_extra});
    }
    VECTOR_EACH (name, names) {
        map_add(&wanted, hash_string(*name));
        for (const struct definition *each = catalog_find_name(&inputs->catalog, *name); each;
             each = each->next_namesake)
            groups_choose(&grouper, (struct hit){each, NULL}, false, &is_filtered);
    }
    VECTOR_EACH (report, &inputs->stored)
        if (map_has(&wanted, hash_string((*report)->name)))
            snapshots_add(&grouper, *report, false);
    groups_finish(&grouper);
}
