#include "live/census/containers.h"

#include "layout/extent.h"
#include "live/census/namesakes.h"
#include "live/values/members.h"

struct container {
    const char *name;
    const char *anchor; // the member that the field's offset, or its guard, is of
    enum field_kind kind;
    uint8_t argument;         // the template argument that it holds
    uint8_t links, node_size; // in a node: where the children are, and what comes before the value
    const char *index;        // the member that points to its buckets, or to its map of blocks
};

// Each library's class is the innermost one that still has the element type as an argument.
static const struct container containers[] = {
    {"vector", "_M_start __begin_", FIELD_VECTOR, 0, 0, 0, ""},
    {"_List_base", "_M_next", FIELD_LIST, 0, 0, 16, ""},
    {"_Fwd_list_base", "_M_next", FIELD_LIST, 0, 0, 8, ""},
    {"_Hashtable", "_M_nxt", FIELD_LIST, 1, 0, 8, "_M_buckets"},
    {"_Rb_tree", "_M_parent", FIELD_TREE, 1, 16, 32, ""},
    {"_Deque_base", "_M_start", FIELD_DEQUE, 0, 0, 0, "_M_map"},
    {"__list_imp", "__prev_", FIELD_LIST, 0, 0, 16, ""},
    {"__forward_list_base", "__next_", FIELD_LIST, 0, 0, 8, ""},
    {"__hash_table", "__next_", FIELD_LIST, 0, 0, 16, "__bucket_list_"},
    {"__tree", "__left_", FIELD_TREE, 0, 0, 25, ""},
    {"deque", "__map_", FIELD_BLOCKS, 0, 0, 0, "__map_"},
    {"optional", "_M_engaged __engaged_", FIELD_OPTIONAL, 0, 0, 0, ""},
    {"variant", "_M_index __index __index_", FIELD_OPTIONAL, 0, 0, 0, ""},
    {"_Sp_counted_ptr_inplace", "_M_use_count", FIELD_OPTIONAL, 0, 0, 0, ""},
    {"__shared_ptr_emplace", "__shared_owners_", FIELD_OPTIONAL, 0, 0, 0, ""},
};

// Their pointers stay when the object goes, or lead just past the last one.
static const char *const borrowers[] = {"weak_ptr",        "__weak_ptr",       "__wrap_iter",
                                        "_Deque_iterator", "__deque_iterator", "reverse_iterator"};

// NULL if there is no such argument, or it is no type.
static const struct type *template_argument(const struct record *record, size_t index)
{
    return index < record->template_argument_count ? record->template_arguments[index] : NULL;
}

// An argument is known only by its name, whether or not it is a pointer. `type` may be NULL.
static struct slot_type slot_type_of_argument(struct classes *classes, const struct type *type,
                                              struct unit_ref unit, uint64_t *align)
{
    struct slot_type slot = {.size = WORD};

    for (; type && (type = type_bare(type))->kind == TYPE_POINTER; type = type->target)
        slot.pointers++;
    if (type && !slot.pointers && type->kind == TYPE_SCALAR && type->stated_size - 1 < WORD)
        slot.size = type->stated_size;

    const struct shape *shape =
        type && type->kind == TYPE_RECORD ? shape_meant_in(classes, type->name, unit) : NULL;
    *align = highest_bit(shape && !slot.pointers ? shape->align : slot.size);
    if (!shape || shape->record->size == UNKNOWN || shape->record->size == 0 ||
        (slot.pointers && shape->is_dynamic))
        return slot;
    slot.class = class_of_shape(classes, shape, unit);
    slot.size = slot.pointers ? WORD : shape->record->size;
    return slot;
}

static void add_buffer(struct class *class, uint64_t offset)
{
    VECTOR_PUSH(&class->fields, (struct class_field){.kind = FIELD_BUFFER, .offset = offset});
}

// libc++ keeps a short string in the object, and has a pointer there only if the lowest bit is set.
static bool add_string(struct classes *classes, struct class *class, const struct shape *shape,
                       uint64_t offset)
{
    struct shapes *shapes = inputs_shapes(classes->inputs);
    struct inner_member characters = find_inner_member(shapes, shape, "* _M_p __data_");

    if (!characters.type)
        return false;
    add_buffer(class, offset + characters.offset);
    if (find_inner_member(shapes, shape, "__is_long_").type) {
        VECTOR_LAST(&class->fields)->guard.offset = offset;
        VECTOR_LAST(&class->fields)->guard.size = 1;
    }
    return true;
}

void add_declared_string(struct class *class, const struct row *member)
{
    const struct type *type = type_bare(member->member->type);

    if (type->kind == TYPE_RECORD && starts_with(type->name, "std::__cxx11::basic_string<"))
        add_buffer(class, member->offset);
}

bool is_container_node(const struct record *record)
{
    struct span name = standard_template(record);

    return name.length && *name.start == '_' && memmem(name.start, name.length, "_node", 5);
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
                          struct class_field *field)
{
    struct span name = standard_template(shape->record);

    if (span_is(name, "optional") || span_is(name, "variant")) {
        field->guard.min = field->guard.max = span_is(name, "optional") ? 1 : (int64_t)argument;
        return true;
    }

    // A make_shared block outlives its object while weak pointers remain. libc++ counts from -1.
    struct inner_member storage =
        find_inner_member(inputs_shapes(classes->inputs), shape, "_M_storage __storage_");
    field->offset += storage.offset;
    field->guard.min = span_is(name, "_Sp_counted_ptr_inplace");
    field->guard.max = INT64_MAX;
    return storage.type != NULL;
}

static void add_field(struct classes *classes, struct class *class, const struct shape *shape,
                      const struct container *container, size_t argument,
                      struct inner_member anchor, uint64_t offset)
{
    struct class_field field = {
        .kind = container->kind, .offset = offset, .links = container->links};
    uint64_t align = WORD;

    field.type = slot_type_of_argument(classes, template_argument(shape->record, argument),
                                       class->unit, &align);
    field.value_at = align_up(container->node_size, MAX(align, 1));
    if (container->kind != FIELD_OPTIONAL) {
        field.offset += anchor.offset;
        class->owns_containers = true;
    } else {
        field.guard.offset = offset + anchor.offset;
        field.guard.size = type_size(inputs_shapes(classes->inputs), anchor.type);
        if (field.guard.size - 1 >= WORD || !place_guarded(classes, shape, argument, &field))
            return;
        if (field.type.class && !field.type.pointers) {
            class_plan(classes, field.type.class);
            class->owns_containers |= field.type.class->owns_containers;
            class->starts_with_vfptr |= field.offset == 0 && field.type.class->starts_with_vfptr;
        }
    }
    // Even a vector of bytes is worth knowing: its block is then explained, and what it once held
    // is no object.
    if (field.type.class || field.kind != FIELD_OPTIONAL)
        VECTOR_PUSH(&class->fields, field);
}

bool add_container_fields(struct classes *classes, struct class *class, const struct shape *shape,
                          uint64_t offset)
{
    struct span name = standard_template(shape->record);

    if (starts_with(shape->record->name, "__gnu_cxx::__normal_iterator<"))
        return true;
    ARRAY_EACH (borrower, borrowers, ARRAY_LENGTH(borrowers))
        if (span_is(name, *borrower))
            return true;
    if (span_is(name, "basic_string"))
        return add_string(classes, class, shape, offset);
    ARRAY_EACH (container, containers, ARRAY_LENGTH(containers)) {
        struct inner_member anchor =
            span_is(name, container->name)
                ? find_inner_member(inputs_shapes(classes->inputs), shape, container->anchor)
                : (struct inner_member){0};
        if (!anchor.type || (container->kind == FIELD_VECTOR && holds_bits(shape->record)))
            continue;

        size_t argument = container->argument;
        do
            add_field(classes, class, shape, container, argument, anchor, offset);
        while (span_is(name, "variant") && ++argument < shape->record->template_argument_count);

        struct inner_member index =
            find_inner_member(inputs_shapes(classes->inputs), shape, container->index);
        if (index.type)
            add_buffer(class, offset + index.offset);
        return true;
    }
    return false;
}

void note_vector_element(struct classes *classes, const struct definition *definition)
{
    uint64_t align;

    if (!span_is(standard_template(definition->record), "vector"))
        return;

    struct slot_type type = slot_type_of_argument(classes, template_argument(definition->record, 0),
                                                  unit_of_definition(definition), &align);
    for (struct class *class = type.pointers ? NULL : type.class; class && !class->is_element;) {
        class->is_element = true;
        class_plan(classes, class);

        const struct class_field *first = class->fields.count ? class->fields.items : NULL;
        class = first && first->kind == FIELD_ARRAY && first->offset == 0 && !first->type.pointers
                    ? first->type.class
                    : NULL;
    }
}
