#include "live/census/classes.h"

#include "abi/itanium/offset_words.h"
#include "abi/itanium/read_offsets.h"
#include "abi/symbol_names.h"
#include "base/hash.h"
#include "inputs/vtable_choice.h"
#include "layout/declarations.h"
#include "layout/extent.h"
#include "live/census/containers.h"
#include "model/spelling.h"

static struct class *add_class(struct classes *classes, uint64_t key, struct class class)
{
    struct class *added = arena_copy(&classes->arena, &class, sizeof class);

    added->number = (uint32_t)classes->all.count;
    map_put(&classes->by_layout, key, added);
    VECTOR_PUSH(&classes->all, added);
    return added;
}

struct class *class_of_shape(struct classes *classes, const struct shape *shape, uint32_t build)
{
    const struct record *record = shape->record;
    uint64_t key = hash_mix((uintptr_t)record->name, shape->written_signature);
    struct class *known = map_get(&classes->by_layout, key);

    if (known)
        return known;
    return add_class(
        classes, key,
        (struct class){
            .name = record->name,
            .shape = shape,
            .size = record->size,
            .build = build,
            .is_polymorphic = shape->is_dynamic,
            .has_virtual_destructor = shape->has_virtual_destructor,
            .is_system = is_system_type(record->name, record->path, record->toolchain->language),
        });
}

static struct class *class_without_debug_info(struct classes *classes, const char *symbol)
{
    SCOPED(text_free) struct text demangled = {0};
    SCOPED(text_free) struct text canonical = {0};

    text_add_canonical(&canonical,
                       text_add_class_of_symbol(&demangled, symbol) ? demangled.data : symbol);

    const char *name = store_string(inputs_store(classes->inputs), text_string(&canonical));
    struct class *known = map_get(&classes->by_layout, (uintptr_t)name);
    return known ? known
                 : add_class(classes, (uintptr_t)name,
                             (struct class){.name = name,
                                            .size = UNKNOWN,
                                            .is_polymorphic = true,
                                            .is_system = is_system_type(name, NULL, LANGUAGE_CXX)});
}

// A vfptr tells more of its object than a pointer to it does, so such pointers are not followed.
struct content content_of_type(struct classes *classes, const struct type *type, uint32_t build,
                               uint64_t *count)
{
    struct shapes *shapes = inputs_shapes(classes->inputs);
    const struct type *inner = type_innermost(type);
    uint64_t size = type_size(shapes, type);
    struct content content = {.size = element_stride(shapes, type)};

    *count = size != UNKNOWN && content.size ? size / content.size : 0;
    for (; type_is_pointer(inner) && inner->target; inner = type_innermost(inner->target))
        content.pointers++;
    if (inner->kind != TYPE_RECORD)
        return content;

    const struct shape *shape =
        content.pointers ? shape_named(shapes, inner->name, build) : shape_of_type(shapes, inner);
    if (shape && shape->record->size != UNKNOWN && shape->record->size != 0 && !shape->is_empty &&
        !(content.pointers && shape->is_dynamic))
        content.class = class_of_shape(classes, shape, build);
    return content;
}

static void add_inert_part(struct class *class, struct class *inner, uint64_t count)
{
    VECTOR_EACH (known, &class->inert_parts)
        if (known->class == inner) {
            known->count += count;
            return;
        }
    VECTOR_PUSH(&class->inert_parts, (struct inert_part){inner, count});
}

static void add_member(struct classes *classes, struct class *class, const struct row *row,
                       const struct record *owner)
{
    struct object_region part = {
        .kind = PART_ARRAY,
        .offset = row->offset,
        .is_inside_system_type =
            is_system_type(owner->name, owner->path, owner->toolchain->language),
    };

    part.content = content_of_type(classes, row->member->type, class->build, &part.count);
    if (!part.content.class || part.count == 0 || row->offset > class->size ||
        row->size > class->size - row->offset)
        return;

    struct class *inner = part.content.class;
    if (!part.content.pointers) {
        class_plan(classes, inner);
        class->starts_with_vfptr |= part.offset == 0 && inner->starts_with_vfptr;
        class->owns_containers |= inner->owns_containers;
    }
    if (part.content.pointers || inner->is_polymorphic || !inner->is_leaf) {
        VECTOR_PUSH(&class->parts, part);
        return;
    }
    if (!part.is_inside_system_type || !inner->is_system)
        add_inert_part(class, inner, part.count);
    VECTOR_EACH (deeper, &inner->inert_parts)
        add_inert_part(class, deeper->class, deeper->count * part.count);
}

// Which member of a union is in use cannot be told, so none is.
static void add_rows(struct classes *classes, struct class *class, const struct row *box)
{
    if (!box->shape || box->offset == UNKNOWN || box->shape->record->kind == RECORD_UNION ||
        box->kind == ROW_VARIANT || add_container_parts(classes, class, box->shape, box->offset))
        return;
    ARRAY_EACH (row, box->rows, box->row_count)
        if (row_is_box(row))
            add_rows(classes, class, row);
        else if (row->kind == ROW_MEMBER && !row_is_bit_field(row))
            add_member(classes, class, row, box->shape->record);
}

static void add_views(const struct classes *classes, struct class *class,
                      const struct hierarchy *hierarchy)
{
    for (size_t s = 0; s < classes->selected->count; s++) {
        const struct shape *wanted = classes->selected->items[s]->shape;

        for (size_t i = 0; i < hierarchy->count; i++) {
            const struct shape *shape = hierarchy->all[i]->shape;

            if (shape && is_same_class(shape, wanted) &&
                (shape->signature == wanted->signature ||
                 shape->written_signature == wanted->written_signature))
                VECTOR_PUSH(&class->views, (struct view){s, hierarchy->all[i]->offset});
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

    const struct layout *layout =
        class->shape ? layout_of_part(inputs_layouts(classes->inputs), class->shape, &arena) : NULL;
    if (!layout)
        return;
    add_views(classes, class, &layout->hierarchy);
    add_rows(
        classes, class,
        &(struct row){.shape = class->shape, .rows = layout->rows, .row_count = layout->row_count});
    class->is_leaf = class->parts.count == 0 && class->views.count == 0;
}

// Only the vfptr at offset 0 counts, so that an object with several is met once. It never holds
// the value that it has in a base's own objects.
static void add_vfptr(struct classes *classes, struct class *class, uint64_t value)
{
    if (map_has(&classes->by_vfptr, value))
        return;
    map_put(&classes->by_vfptr, value, class);
    classes->vfptr_filter[vfptr_slot(value)] = 1;
}

static uint64_t find_address_point(struct inputs *inputs, const struct shape *shape,
                                   const struct class_symbol *vtable)
{
    SCOPED(arena_free) struct arena arena = {0};
    struct hierarchy hierarchy;
    bool has_hierarchy =
        shape && succeeded(hierarchy_build(inputs_shapes(inputs), shape, &arena, &hierarchy));
    uint64_t point = has_hierarchy && !shape->virtual_base_count && !shape->has_opaque_base
                         ? UNKNOWN
                         : vtable_address_point(has_hierarchy ? &hierarchy : NULL, vtable);

    return point != UNKNOWN ? point : vtable->symbol->address + (uint64_t)FIXED_VTABLE_WORDS * WORD;
}

static void add_vtables_of(struct classes *classes, const struct definition *definition,
                           const uint64_t *biases, struct map *placed)
{
    struct inputs *inputs = classes->inputs;
    const struct shape *shape = shape_of(inputs_shapes(inputs), definition->record);
    bool is_certain = false;

    if (!shape || !(shape->is_dynamic || shape->has_opaque_base) || shape->record->size == UNKNOWN)
        return;
    for (const struct class_symbol *vtable = find_vtable_symbols(inputs, shape->record); vtable;
         vtable = vtable->next) {
        if (biases[vtable->build - 1] == UNKNOWN ||
            !symbol_may_belong(inputs, shape, vtable->build, &is_certain) || !is_certain ||
            !map_add(placed, (uintptr_t)vtable->symbol))
            continue;

        struct class *class = class_of_shape(classes, shape, definition->first_build);
        class->is_polymorphic = true;
        add_vfptr(classes, class,
                  biases[vtable->build - 1] + find_address_point(inputs, shape, vtable));
    }
}

static void add_other_vtables(struct classes *classes, struct build *build, uint64_t bias,
                              const struct map *placed)
{
    struct symbols *symbols = build_symbols(build);

    VECTOR_EACH (symbol, &symbols->by_address)
        if (symbol->is_defined && symbol_kind_of(symbol->name) == SYMBOL_VTABLE &&
            !map_has(placed, (uintptr_t)symbol))
            add_vfptr(classes, class_without_debug_info(classes, symbol->name),
                      bias + find_address_point(
                                 classes->inputs, NULL,
                                 &(struct class_symbol){symbols, symbol, build->id, NULL}));
}

void classes_init(struct classes *classes, struct inputs *inputs, const selection *selected,
                  const uint64_t *biases)
{
    SCOPED(map_free) struct map placed = {0};

    *classes = (struct classes){.inputs = inputs, .selected = selected};
    classes->vfptr_filter = arena_alloc(&classes->arena, VFPTR_FILTER_SIZE);
    VECTOR_EACH (definition, &inputs_catalog(inputs)->definitions)
        add_vtables_of(classes, *definition, biases, &placed);
    VECTOR_EACH (build, inputs_builds(inputs))
        if (biases[(*build)->id - 1] != UNKNOWN)
            add_other_vtables(classes, *build, biases[(*build)->id - 1], &placed);
    VECTOR_EACH (definition, &inputs_catalog(inputs)->definitions)
        note_vector_element(classes, *definition);
}

void classes_free(struct classes *classes)
{
    VECTOR_EACH (class, &classes->all) {
        VECTOR_FREE(&(*class)->parts);
        VECTOR_FREE(&(*class)->inert_parts);
        VECTOR_FREE(&(*class)->views);
    }
    VECTOR_FREE(&classes->all);
    map_free(&classes->by_layout);
    map_free(&classes->by_vfptr);
    arena_free(&classes->arena);
}
