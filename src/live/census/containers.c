#include "live/census/containers.h"

#include "layout/declarations.h"
#include "layout/extent.h"
#include "live/values/members.h"

struct container {
    const char *name;
    const char *anchor; // the member that the part's offset, or its guard, is of
    enum part_kind kind;
    uint8_t argument;         // the template argument that it holds
    uint8_t links, node_size; // in a node: where the children are, and what comes before the value
};

// Each library's class is the innermost one that still has the element type as an argument.
static const struct container containers[] = {
    {"vector", "_M_start __begin_", PART_VECTOR, 0, 0, 0},
    {"_List_base", "_M_next", PART_LIST, 0, 0, 16},
    {"_Fwd_list_base", "_M_next", PART_LIST, 0, 0, 8},
    {"_Hashtable", "_M_nxt", PART_LIST, 1, 0, 8},
    {"_Rb_tree", "_M_parent", PART_TREE, 1, 16, 32},
    {"_Deque_base", "_M_start", PART_DEQUE, 0, 0, 0},
    {"__list_imp", "__prev_", PART_LIST, 0, 0, 16},
    {"__forward_list_base", "__next_", PART_LIST, 0, 0, 8},
    {"__hash_table", "__next_", PART_LIST, 0, 0, 16},
    {"__tree", "__left_", PART_TREE, 0, 0, 25},
    {"deque", "__map_", PART_BLOCKS, 0, 0, 0},
    {"optional", "_M_engaged __engaged_", PART_OPTIONAL, 0, 0, 0},
    {"variant", "_M_index __index __index_", PART_OPTIONAL, 0, 0, 0},
    {"_Sp_counted_ptr_inplace", "_M_use_count", PART_OPTIONAL, 0, 0, 0},
    {"__shared_ptr_emplace", "__shared_owners_", PART_OPTIONAL, 0, 0, 0},
};

// NULL if there is no such argument, or it is no type.
static const struct type *template_argument(const struct record *record, size_t index)
{
    return index < record->template_argument_count ? record->template_arguments[index] : NULL;
}

// An argument is known only by its name, whether or not it is a pointer. `type` may be NULL.
static struct content content_of_argument(struct classes *classes, const struct type *type,
                                          uint32_t build, uint64_t *align)
{
    struct content content = {.size = WORD};

    for (; type && (type = type_bare(type))->kind == TYPE_POINTER; type = type->target)
        content.pointers++;

    const struct shape *shape = type && type->kind == TYPE_RECORD
                                    ? shape_named(inputs_shapes(classes->inputs), type->name, build)
                                    : NULL;
    *align = shape && !content.pointers ? highest_bit(shape->align) : WORD;
    if (!shape || shape->record->size == UNKNOWN || shape->record->size == 0 ||
        (content.pointers && shape->is_dynamic))
        return content;
    content.class = class_of_shape(classes, shape, build);
    content.size = content.pointers ? WORD : shape->record->size;
    return content;
}

// A vector<bool> holds bits, and has other members.
static bool holds_bits(const struct record *vector)
{
    const struct type *element = template_argument(vector, 0);

    return element && type_bare(element)->kind == TYPE_SCALAR &&
           type_bare(element)->scalar == SCALAR_BOOLEAN;
}

// Sets when a guard means that the value is there, and where that lies.
static bool place_guarded(struct classes *classes, const struct shape *shape, size_t argument,
                          struct object_region *part)
{
    struct span name = standard_template(shape->record);

    if (span_is(name, "optional") || span_is(name, "variant")) {
        part->guard.least = part->guard.most = span_is(name, "optional") ? 1 : (int64_t)argument;
        return true;
    }

    // A make_shared block outlives its object while weak pointers remain. libc++ counts from -1.
    struct inner_member storage =
        find_inner_member(inputs_shapes(classes->inputs), shape, "_M_storage __storage_");
    part->offset += storage.offset;
    part->guard.least = span_is(name, "_Sp_counted_ptr_inplace");
    part->guard.most = INT64_MAX;
    return storage.type != NULL;
}

static void add_part(struct classes *classes, struct class *class, const struct shape *shape,
                     const struct container *container, size_t argument, struct inner_member anchor,
                     uint64_t offset)
{
    struct object_region part = {
        .kind = container->kind, .offset = offset, .links = container->links};
    uint64_t align = WORD;

    part.content = content_of_argument(classes, template_argument(shape->record, argument),
                                       class->build, &align);
    part.value_at = align_up(container->node_size, MAX(align, 1));
    if (container->kind != PART_OPTIONAL) {
        part.offset += anchor.offset;
        class->owns_containers = true;
    } else {
        part.guard.offset = offset + anchor.offset;
        part.guard.size = type_size(inputs_shapes(classes->inputs), anchor.type);
        if (part.guard.size - 1 >= WORD || !place_guarded(classes, shape, argument, &part))
            return;
        if (part.content.class && !part.content.pointers) {
            class_plan(classes, part.content.class);
            class->owns_containers |= part.content.class->owns_containers;
            class->starts_with_vfptr |= part.offset == 0 && part.content.class->starts_with_vfptr;
        }
    }
    // Even a vector of bytes is worth knowing, since what its block once held is then no object.
    if (part.content.class || part.kind == PART_VECTOR)
        VECTOR_PUSH(&class->parts, part);
}

bool add_container_parts(struct classes *classes, struct class *class, const struct shape *shape,
                         uint64_t offset)
{
    struct span name = standard_template(shape->record);

    // Their pointers stay when the object goes.
    if (span_is(name, "weak_ptr") || span_is(name, "__weak_ptr"))
        return true;
    ARRAY_EACH (container, containers, ARRAY_LENGTH(containers)) {
        struct inner_member anchor =
            span_is(name, container->name)
                ? find_inner_member(inputs_shapes(classes->inputs), shape, container->anchor)
                : (struct inner_member){0};
        if (!anchor.type || (container->kind == PART_VECTOR && holds_bits(shape->record)))
            continue;

        size_t argument = container->argument;
        do
            add_part(classes, class, shape, container, argument, anchor, offset);
        while (span_is(name, "variant") && ++argument < shape->record->template_argument_count);
        return true;
    }
    return false;
}

void note_vector_element(struct classes *classes, const struct definition *definition)
{
    uint64_t align;

    if (!span_is(standard_template(definition->record), "vector"))
        return;

    struct content content = content_of_argument(classes, template_argument(definition->record, 0),
                                                 definition->first_build, &align);
    for (struct class *class = content.pointers ? NULL : content.class;
         class && !class->is_element;) {
        class->is_element = true;
        class_plan(classes, class);

        const struct object_region *first = class->parts.count ? class->parts.items : NULL;
        class = first && first->kind == PART_ARRAY && first->offset == 0 && !first->content.pointers
                    ? first->content.class
                    : NULL;
    }
}
