// Which definition a forward reference stands for.
//
// A member's type is mostly a forward reference, which gives only a name. The linker pools the
// types of all objects, so a name can have several definitions, and nothing says which was meant.
// Most are repeats of one layout, with other lists of methods. Where they really differ, as when
// two C files each have a `struct state`, the room that the member has in its parent may tell.
#include "frontend/codeview/decoder.h"

#include "base/hash.h"

enum {
    MAX_NAMESAKES = 1024,
};

// Equal for definitions that put fields of the same names and sizes in the same places.
static uint64_t layout_hash(struct cv_decoder *decoder, uint32_t index, const struct tag *tag)
{
    uint64_t *known = &decoder->layout_hashes[index - FIRST_TYPE_INDEX];
    struct field_reader reader = fields_begin(&decoder->file->types, tag->field_list);
    uint64_t hash = hash_mix(tag->size, tag->kind == LF_UNION);
    struct tag base;

    if (*known)
        return *known;
    for (struct field field; fields_next(&reader, &field);) {
        if (field.kind == LF_MEMBER || field.kind == LF_ENUMERATE)
            hash = hash_mix(hash_mix_string(hash + field.offset, field.name),
                            cv_size(decoder, field.type));
        else if ((field.kind == LF_BCLASS || field.kind == LF_VBCLASS) &&
                 table_tag(&decoder->file->types, field.type, &base))
            hash = hash_mix_string(hash + field.offset + field.kind, base.name);
        else if (field.kind == LF_ONEMETHOD && field_introduces_slot(&field) &&
                 !(field.attributes & FIELD_IS_GENERATED))
            hash = hash_mix_string(hash + field.offset, field.name);
    }
    return *known = hash | 1;
}

static bool fits(const struct tag *tag, uint64_t array_size, struct room room)
{
    if (array_size == UNKNOWN)
        return tag->size >= room.least && tag->size <= room.most;
    return tag->size && array_size % tag->size == 0;
}

// The size of the innermost array that holds the record, or UNKNOWN if none does.
static uint64_t array_size_of(const struct cv_decoder *decoder, uint32_t type, uint32_t innermost)
{
    uint64_t size = UNKNOWN;
    struct cursor fields;

    while (type != innermost) {
        if (table_record(&decoder->file->types, type, &fields) == LF_ARRAY)
            size = cv_size(decoder, type);
        type = cursor_u32(&fields);
    }
    return size;
}

// Of equal layouts, the last before the user is most likely from the user's own object.
uint32_t cv_choose_definition(struct cv_decoder *decoder, uint32_t type, uint32_t user,
                              struct room room)
{
    const struct type_file *file = decoder->file;
    uint32_t forward = cv_innermost(decoder, type);
    uint32_t chosen = 0;
    uint64_t chosen_layout = 0;
    struct tag tag;

    if (!table_tag(&file->types, forward, &tag))
        return 0;

    uint32_t each = type_file_find_definition(file, &tag);
    if (!each || !type_file_notes(file, each)->next_namesake)
        return each;

    uint64_t array_size = array_size_of(decoder, type, forward);
    for (int count = 0; each; each = type_file_notes(file, each)->next_namesake) {
        if (++count > MAX_NAMESAKES)
            return 0;
        if (each == user || !table_tag(&file->types, each, &tag) || !fits(&tag, array_size, room))
            continue;
        if (chosen && layout_hash(decoder, each, &tag) != chosen_layout)
            return 0;
        chosen_layout = layout_hash(decoder, each, &tag);
        chosen = !chosen || each < user ? each : chosen;
    }
    return chosen;
}
