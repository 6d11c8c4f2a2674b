#include "live/values/value.h"

#include "base/hash.h"
#include "layout/extent.h"
#include "live/values/members.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_ELEMENTS = 64,
    MAX_TEXT_LENGTH = 256,
    MAX_VALUE_DEPTH = 8,
    MAX_VALUES = 4096, // in one object
};

typedef VECTOR(struct value) value_list;

struct reader_of_values {
    const struct viewer *viewer;
    struct layouts *layouts;
    struct arena *arena;
    unsigned depth;
    size_t count;
};

static struct value read_value(struct reader_of_values *reader, struct place place);

static struct value plain(struct reader_of_values *reader, enum value_form form, const char *text)
{
    return (struct value){.form = form, .text = arena_strdup(reader->arena, text)};
}

static struct value number_value(struct reader_of_values *reader, const struct type *type,
                                 struct number number)
{
    SCOPED(text_free) struct text text = {0};

    ARRAY_EACH (enumerator, type->enumerators, type->enumerator_count)
        if (enumerator_value(reader->viewer->shapes, type, enumerator) == number.integer)
            return plain(reader, VALUE_WORD, enumerator->name);
    if (type_is_pointer(type) && number.integer == 0)
        return (struct value){.form = VALUE_NULL};
    if (type_is_pointer(type))
        text_printf(&text, "0x%" PRIx64, (uint64_t)number.integer);
    else if (type->scalar == SCALAR_BOOLEAN && number.integer <= 1)
        text_add(&text, number.integer ? "true" : "false");
    else
        text_add_number(&text, number);
    return plain(reader,
                 type_is_pointer(type) || !isfinite(number.real) ? VALUE_WORD : VALUE_LITERAL,
                 text_string(&text));
}

static struct value array_value(struct reader_of_values *reader, const struct type *element,
                                uint64_t address, uint64_t count)
{
    uint64_t stride = type_size(reader->viewer->shapes, element);
    struct value array = {.form = VALUE_ARRAY};

    array.items = ARENA_ARRAY(reader->arena, struct value, MIN(count, MAX_ELEMENTS));
    for (; stride != UNKNOWN && array.item_count < MIN(count, MAX_ELEMENTS) &&
           reader->count < MAX_VALUES;
         array.item_count++)
        array.items[array.item_count] =
            read_value(reader, (struct place){.type = element,
                                              .address = address + array.item_count * stride});
    array.is_cut = array.item_count < count;
    return array;
}

static void add_members(struct reader_of_values *reader, const struct row *box, const char *base,
                        uint64_t address, value_list *members, string_list *bases)
{
    ARRAY_EACH (row, box->rows, box->row_count) {
        if (row_is_box(row) && row->kind != ROW_VARIANT)
            add_members(reader, row, row->kind == ROW_MEMBER ? base : row->name, address, members,
                        bases);
        if (row_is_box(row) || row->kind != ROW_MEMBER || !row->name)
            continue;

        struct value value = {0};
        if (row->bit_offset != UNKNOWN)
            value = read_value(reader, (struct place){row->member->type, address + row->offset,
                                                      row->bit_offset % 8, row->member->bit_size,
                                                      box->shape ? box->shape->record : NULL});
        value.name = row->name;
        VECTOR_PUSH(members, value);
        VECTOR_PUSH(bases, base);
    }
}

// A base that is there twice has its members numbered too.
static void tell_namesakes_apart(struct arena *arena, value_list *members, const string_list *bases)
{
    SCOPED(map_free) struct map seen = {0};
    SCOPED(map_free) struct map repeated = {0};

    VECTOR_EACH (member, members)
        if (!map_add(&seen, (uintptr_t)member->name))
            map_add(&repeated, (uintptr_t)member->name);
    for (size_t i = 0; repeated.count && i < members->count; i++) {
        const char *name = members->items[i].name;

        if (!map_has(&repeated, (uintptr_t)name) || !bases->items[i])
            continue;
        members->items[i].name = arena_printf(arena, "%s::%s", bases->items[i], name);
        for (int number = 2; !map_add(&seen, hash_string(members->items[i].name)); number++)
            members->items[i].name =
                arena_printf(arena, "%s#%d::%s", bases->items[i], number, name);
    }
}

static struct value record_value(struct reader_of_values *reader, const struct layout *layout,
                                 uint64_t address)
{
    AUTO(free) value_list members = {0};
    AUTO(free) string_list bases = {0};

    add_members(reader,
                &(struct row){.shape = layout->hierarchy.all[0]->shape,
                              .rows = layout->rows,
                              .row_count = layout->row_count},
                NULL, address, &members, &bases);
    tell_namesakes_apart(reader->arena, &members, &bases);
    return (struct value){.form = VALUE_RECORD,
                          .items = ARENA_COPY_VECTOR(reader->arena, &members),
                          .item_count = members.count};
}

static struct value class_value(struct reader_of_values *reader, const struct shape *shape,
                                uint64_t address)
{
    struct shapes *shapes = reader->viewer->shapes;
    struct inner_member wrapped = find_wrapped_value(shapes, shape);
    struct inner_member start = span_is(standard_template(shape->record), "vector") &&
                                        !strstr(shape->record->name, "vector<bool,")
                                    ? find_inner_member(shapes, shape, "_M_start __begin_")
                                    : (struct inner_member){0};

    if (wrapped.type)
        return read_value(
            reader, (struct place){.type = wrapped.type, .address = address + wrapped.offset});
    if (start.type && type_is_pointer(value_type(start.type))) {
        const struct type *element = pointee_of(reader->viewer, value_type(start.type));
        uint64_t first = memory_word(reader->viewer->memory, address + start.offset);
        uint64_t end = memory_word(reader->viewer->memory, address + start.offset + WORD);
        uint64_t size = type_size(shapes, element);

        if (size && size != UNKNOWN && first <= end)
            return array_value(reader, element, first, (end - first) / size);
    }

    const struct layout *layout = layout_of_part(reader->layouts, shape, reader->arena);
    return layout ? record_value(reader, layout, address) : (struct value){0};
}

static struct value read_value(struct reader_of_values *reader, struct place place)
{
    const struct viewer *viewer = reader->viewer;
    const struct type *type = value_type(place.type);
    const struct shape *shape = shape_of_type(viewer->shapes, type);
    struct value value = {0};
    struct number number;
    struct bytes text;

    reader->count++;
    if (type_is_text(viewer->shapes, type) && read_text(viewer, place, &text))
        return (struct value){
            .form = VALUE_TEXT,
            .is_cut = text.size > MAX_TEXT_LENGTH || (text.size && memchr(text.data, 0, text.size)),
            .text = arena_strndup(reader->arena, text.size ? (const char *)text.data : "",
                                  MIN(text.size, MAX_TEXT_LENGTH))};
    if (type_is_number(viewer->shapes, type))
        return read_number(viewer, place, &number) ? number_value(reader, type, number) : value;
    if (shape && (reader->depth >= MAX_VALUE_DEPTH || reader->count >= MAX_VALUES))
        return (struct value){.form = VALUE_RECORD, .is_cut = true};

    reader->depth++;
    if (shape)
        value = class_value(reader, shape, place.address);
    else if ((type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR) && type->count != UNKNOWN)
        value = array_value(reader, type->target, place.address, type->count);
    reader->depth--;
    return value;
}

struct value value_of_object(const struct viewer *viewer, const struct layout *layout,
                             uint64_t address, struct layouts *layouts)
{
    return record_value(
        &(struct reader_of_values){.viewer = viewer, .layouts = layouts, .arena = viewer->arena},
        layout, address);
}
