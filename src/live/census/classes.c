#include "live/census/classes.h"

#include "base/hash.h"
#include "inputs/system_code.h"
#include "layout/extent.h"
#include "live/census/containers.h"
#include "live/census/headers.h"
#include "live/census/namesakes.h"
#include "live/census/vfptrs.h"

static struct class *add_class(struct classes *classes, uint64_t key, struct class class)
{
    struct class *added = arena_copy(&classes->arena, &class, sizeof class);

    added->number = (uint32_t)classes->all.count;
    map_put(&classes->by_layout, key, added);
    VECTOR_PUSH(&classes->all, added);
    return added;
}

static struct class *find_or_add(struct classes *classes, uint64_t key, const struct shape *shape,
                                 struct unit_ref unit, struct class *counted_as)
{
    const struct record *record = shape->record;
    struct class *known = map_get(&classes->by_layout, key);

    if (known)
        return known;
    return add_class(
        classes, key,
        (struct class){
            .name = record->name,
            .shape = shape,
            .size = record->size,
            .unit = unit,
            .counted_as = counted_as,
            .is_polymorphic = shape->is_dynamic || (counted_as && counted_as->is_polymorphic),
            .has_virtual_destructor = shape->has_virtual_destructor,
            .is_system = is_system_type(record->name, record->path, record->toolchain->language),
        });
}

struct class *class_of_shape(struct classes *classes, const struct shape *shape,
                             struct unit_ref unit)
{
    const struct definition *definition =
        catalog_find_record(inputs_catalog(classes->inputs), shape->record);
    uint64_t key = hash_mix((uintptr_t)shape->record->name, shape->written_signature);
    struct class *class =
        find_or_add(classes, key, shape, definition ? unit_of_definition(definition) : unit, NULL);

    if ((unit.name == class->unit.name && unit.build == class->unit.build) ||
        !unit_gives_own_meaning(classes, shape, unit))
        return class;
    return find_or_add(classes, hash_mix(hash_mix(key, unit.build), (uintptr_t)unit.name), shape,
                       unit, class);
}

struct class *class_without_shape(struct classes *classes, const char *name)
{
    struct class *known = map_get(&classes->by_layout, (uintptr_t)name);

    return known ? known
                 : add_class(classes, (uintptr_t)name,
                             (struct class){.name = name,
                                            .size = UNKNOWN,
                                            .is_polymorphic = true,
                                            .is_system = is_system_type(name, NULL, LANGUAGE_CXX)});
}

// A vfptr tells more of its object than a pointer to it does, so such pointers are not followed.
struct slot_type slot_type_of(struct classes *classes, const struct type *type,
                              struct unit_ref unit, uint64_t *count)
{
    struct shapes *shapes = inputs_shapes(classes->inputs);
    const struct type *inner = type_innermost(type);
    uint64_t size = type_size(shapes, type);
    struct slot_type slot = {.size = element_stride(shapes, type)};

    *count = size != UNKNOWN && slot.size ? size / slot.size : 0;
    for (; type_is_pointer(inner) && inner->target; inner = type_innermost(inner->target))
        slot.pointers++;
    if (inner->kind != TYPE_RECORD)
        return slot;

    const struct shape *shape =
        slot.pointers ? shape_meant_in(classes, inner->name, unit) : shape_of_type(shapes, inner);
    if (shape && shape->record->size != UNKNOWN && shape->record->size != 0 && !shape->is_empty &&
        !(slot.pointers && (shape->is_dynamic || is_container_node(shape->record))))
        slot.class = class_of_shape(classes, shape, unit);
    return slot;
}

static void add_leaf_member(struct class *class, struct class *inner, uint64_t count)
{
    VECTOR_EACH (known, &class->leaf_members)
        if (known->class == inner) {
            known->count += count;
            return;
        }
    VECTOR_PUSH(&class->leaf_members, (struct leaf_member){inner, count});
}

static void add_member(struct classes *classes, struct class *class, const struct row *row,
                       const struct record *owner)
{
    struct class_field field = {
        .kind = FIELD_ARRAY,
        .offset = row->offset,
        .is_inside_system_type =
            is_system_type(owner->name, owner->path, owner->toolchain->language),
    };

    field.type = slot_type_of(classes, row->member->type, class->unit, &field.count);
    if (!field.type.class)
        add_declared_string(class, row);
    if (field.type.pointers && field.count == 1) {
        field.type.holder = owner;
        field.type.offset_in_holder = row->member->bit_offset / 8;
    }
    if (!field.type.class || field.count == 0 || row->offset > class->size ||
        row->size > class->size - row->offset)
        return;

    struct class *inner = field.type.class;
    if (!field.type.pointers) {
        class_plan(classes, inner);
        class->starts_with_vfptr |= field.offset == 0 && inner->starts_with_vfptr;
        class->owns_containers |= inner->owns_containers;
    }
    if (field.type.pointers || inner->is_polymorphic || !inner->is_leaf) {
        VECTOR_PUSH(&class->fields, field);
        return;
    }
    if (!field.is_inside_system_type || !inner->is_system)
        add_leaf_member(class, inner, field.count);
    VECTOR_EACH (deeper, &inner->leaf_members)
        add_leaf_member(class, deeper->class, deeper->count * field.count);
}

// Which member of a union is in use cannot be told, so none is.
static void add_rows(struct classes *classes, struct class *class, const struct row *box)
{
    if (!box->shape || box->offset == UNKNOWN || box->shape->record->kind == RECORD_UNION ||
        box->kind == ROW_VARIANT || add_container_fields(classes, class, box->shape, box->offset))
        return;
    ARRAY_EACH (row, box->rows, box->row_count)
        if (row_is_box(row))
            add_rows(classes, class, row);
        else if (row->kind == ROW_MEMBER && !row_is_bit_field(row))
            add_member(classes, class, row, box->shape->record);
}

static void add_selected_bases(const struct classes *classes, struct class *class,
                               const struct hierarchy *hierarchy)
{
    for (size_t s = 0; s < classes->selected->count; s++) {
        const struct shape *wanted = classes->selected->items[s]->shape;

        for (size_t i = 0; i < hierarchy->count; i++) {
            const struct shape *shape = hierarchy->all[i]->shape;

            if (shape && is_same_class(shape, wanted) &&
                (shape->signature == wanted->signature ||
                 shape->written_signature == wanted->written_signature))
                VECTOR_PUSH(&class->selected_bases,
                            (struct selected_base){s, hierarchy->all[i]->offset});
        }
    }
}

void class_plan(struct classes *classes, struct class *class)
{
    SCOPED(arena_free) struct arena arena = {0};

    if (class->is_planned)
        return;
    class->is_planned = true;
    class->starts_with_vfptr = class->is_polymorphic;
    VECTOR_EACH (alternative, &class->alternatives)
        class_plan(classes, *alternative);

    const struct layout *layout =
        class->shape ? layout_of_part(inputs_layouts(classes->inputs), class->shape, &arena) : NULL;
    if (!layout)
        return;
    add_selected_bases(classes, class, &layout->hierarchy);
    add_rows(
        classes, class,
        &(struct row){.shape = class->shape, .rows = layout->rows, .row_count = layout->row_count});
    class->is_leaf = class->fields.count == 0 && class->selected_bases.count == 0;
}

void classes_init(struct classes *classes, struct code_map *code, const selection *selected)
{
    *classes = (struct classes){.inputs = code->inputs, .code = code, .selected = selected};
    classes->vfptr_filter = arena_alloc(&classes->arena, VFPTR_FILTER_SIZE);
}

void classes_find_marks(struct classes *classes, const uint64_t *biases)
{
    find_vfptrs(classes, biases);
    VECTOR_EACH (definition, &inputs_catalog(classes->inputs)->definitions)
        note_vector_element(classes, *definition);
}

void classes_free(struct classes *classes)
{
    VECTOR_EACH (class, &classes->all) {
        VECTOR_FREE(&(*class)->fields);
        VECTOR_FREE(&(*class)->leaf_members);
        VECTOR_FREE(&(*class)->selected_bases);
        VECTOR_FREE(&(*class)->alternatives);
    }
    VECTOR_FREE(&classes->all);
    map_free(&classes->by_layout);
    map_free(&classes->by_vfptr);
    map_free(&classes->unit_answers);
    map_free(&classes->namesake_users);
    extensions_free(classes->extensions);
    arena_free(&classes->arena);
}
