// The contents of a struct, class or union.
#include "frontend/codeview/decoder.h"

#include "base/path.h"
#include "frontend/codeview/anonymous.h"
#include "frontend/codeview/names.h"
#include "model/name.h"

enum {
    VBTABLE_ENTRY_SIZE = 4,
    ADJUSTOR_OFFSET = 20, // in LF_MFUNCTION
    MAX_FIELDS = 1 << 20,
};

// It is on the heap, since records nest deeply.
struct record_draft {
    struct record record;
    uint32_t index;
    VECTOR(struct field) fields;
    VECTOR(struct base) bases;
    VECTOR(struct base) indirect_bases;
    flat_member_list members;
    VECTOR(struct method) virtual_methods;
    VECTOR(struct method) implicit_methods;
    struct method implicit_destructor; // if it is virtual; or with no name
    struct map renamed;                // from the index of a type without a name to its new name
    bool has_vfptr;
};

static void record_draft_free(struct record_draft *draft)
{
    VECTOR_FREE(&draft->fields);
    VECTOR_FREE(&draft->bases);
    VECTOR_FREE(&draft->indirect_bases);
    VECTOR_FREE(&draft->members);
    VECTOR_FREE(&draft->virtual_methods);
    VECTOR_FREE(&draft->implicit_methods);
    map_free(&draft->renamed);
    free(draft);
}
DEFINE_AUTO(struct record_draft, record_draft_free)

static bool is_microsoft(const struct record_draft *draft)
{
    return draft->record.toolchain->target.platform == PLATFORM_MSVC;
}

// A member ends at or before the next field, and no alignment of that field's leaves a gap as large
// as the alignment. Unions and virtual bases allow any gap. A base can be smaller than its class.
static struct room room_of(const struct record_draft *draft, const struct field *field)
{
    uint64_t end = draft->record.size;
    bool allows_any_gap = draft->record.kind == RECORD_UNION;

    VECTOR_EACH (other, &draft->fields) {
        bool is_placed = other->kind == LF_MEMBER || other->kind == LF_BCLASS;

        if (is_placed && other->offset > field->offset)
            end = MIN(end, other->offset);
        if (other->kind == LF_VBCLASS || other->kind == LF_IVBCLASS) {
            if (field->kind != LF_MEMBER)
                return ANY_ROOM;
            allows_any_gap = true;
        }
        if (is_placed && other != field &&
            (other->offset == field->offset ||
             (other->kind == LF_MEMBER && field->kind == LF_MEMBER &&
              (other > field) != (other->offset > field->offset))))
            return (struct room){0, draft->record.size - field->offset}; // it is in a union
    }

    uint64_t most = end - field->offset;
    return (struct room){allows_any_gap || lowest_bit(end) > most ? 0 : most - lowest_bit(end) + 1,
                         most};
}

// A type without a name is called after its first member, as in the other formats.
static const char *name_by_use(struct cv_decoder *decoder, struct record_draft *draft,
                               const struct field *field, uint32_t inner)
{
    const char *name = map_get(&draft->renamed, inner);

    if (decoder->renamings_left == 0)
        return NULL;
    decoder->renamings_left--;
    if (!name) {
        AUTO(free) char *made = xasprintf("%s::<unnamed-type-%s>", draft->record.name, field->name);

        name = store_string(decoder->store, made);
        map_put(&draft->renamed, inner, name);
    }
    return name;
}

static const struct type *decode_field_type(struct cv_decoder *decoder, struct record_draft *draft,
                                            const struct field *field, uint32_t type)
{
    const struct type_file *file = decoder->file;
    uint32_t inner = cv_innermost(decoder, type);
    struct use use = {0};
    struct tag tag;

    if (!table_tag(&file->types, inner, &tag) || tag.kind == LF_ENUM)
        return cv_decode(decoder, type, BY_VALUE);

    uint32_t first = tag.properties & TAG_IS_FORWARD ? type_file_find_definition(file, &tag) : 0;
    if (first && type_file_notes(file, first)->next_namesake) {
        use.definition = cv_choose_definition(decoder, type, draft->index, ANY_ROOM);
        if (!use.definition && field->kind != LF_VBCLASS)
            use.definition =
                cv_choose_definition(decoder, type, draft->index, room_of(draft, field));
    }
    if (*field->name && is_unnamed(tag.name) && !type_file_notes(file, inner)->typedef_name)
        use.name = name_by_use(decoder, draft, field, inner);
    return cv_decode_used(decoder, type, use);
}

static enum access access_of(const struct field *field)
{
    static const enum access accesses[] = {ACCESS_PUBLIC, ACCESS_PRIVATE, ACCESS_PROTECTED,
                                           ACCESS_PUBLIC};

    return accesses[field->attributes & FIELD_ACCESS];
}

// A bit-field's offset is that of its storage unit, and its type says where in the unit it lies.
static bool add_member(struct cv_decoder *decoder, struct record_draft *draft,
                       const struct field *field)
{
    struct flat_member flat = {.offset = field->offset};
    struct member *member = &flat.member;
    uint32_t type = field->type;
    struct cursor bits;

    if (field->offset > draft->record.size)
        return cv_fail(decoder, error_damaged("member '%s' lies outside its type", field->name));
    *member = (struct member){
        .name = store_string(decoder->store, *field->name ? field->name : NULL),
        .bit_offset = 8 * field->offset,
        .access = access_of(field),
        .is_artificial = field->attributes & FIELD_IS_GENERATED,
    };
    if (table_record(&decoder->file->types, type, &bits) == LF_BITFIELD) {
        type = cursor_u32(&bits);
        member->bit_size = cursor_u8(&bits);
        member->bit_offset += cursor_u8(&bits);
        if (!member->name || !member->bit_size)
            return true;
    }
    if (!(member->type = decode_field_type(decoder, draft, field, type)))
        return false;

    const struct record *record = type_bare(member->type)->record;
    flat.size = record ? record->size : cv_size(decoder, type);
    VECTOR_PUSH(&draft->members, flat);
    return true;
}

// For MinGW, the index is the place of the vtable's word in units of four bytes, negated, and there
// is no vbptr.
static bool add_base(struct cv_decoder *decoder, struct record_draft *draft,
                     const struct field *field)
{
    bool is_indirect = field->kind == LF_IVBCLASS;
    struct base base = {.is_virtual = field->kind != LF_BCLASS, .offset = field->offset};

    if (field->offset > MIN(draft->record.size, UINT32_MAX) || field->vbtable_index > INT32_MAX)
        return cv_fail(decoder, error_damaged("a base class lies outside its type"));
    base.type = is_indirect ? cv_decode(decoder, field->type, BY_NAME)
                            : decode_field_type(decoder, draft, field, field->type);
    if (!base.type || (base.type = type_bare(base.type))->kind != TYPE_RECORD)
        return cv_fail(decoder, error_damaged("a base class is invalid"));
    if (base.is_virtual) {
        base.offset = UNKNOWN;
        base.vtable_offset =
            (is_microsoft(draft) ? 1 : -1) * (int64_t)field->vbtable_index * VBTABLE_ENTRY_SIZE;
        draft->record.states_vbptr = is_microsoft(draft);
        draft->record.vbptr_offset = (uint32_t)field->offset;
    }
    if (!is_indirect)
        VECTOR_PUSH(&draft->bases, base);
    else if (is_microsoft(draft))
        VECTOR_PUSH(&draft->indirect_bases, base);
    return true;
}

static bool decode_method(struct cv_decoder *decoder, const struct record_draft *draft,
                          const struct field *field, struct method *method)
{
    unsigned kind = field_method_kind(field);
    struct cursor function;

    if (table_record(&decoder->file->types, field->type, &function) != LF_MFUNCTION)
        return cv_fail(decoder, error_damaged("method '%s' is no function", field->name));
    cursor_skip(&function, ADJUSTOR_OFFSET);
    *method = (struct method){
        .type = cv_decode(decoder, field->type, BY_NAME),
        .stated_slot = UNKNOWN,
        .is_destructor = field->name[0] == '~',
        .is_pure = kind == METHOD_PURE_OVERRIDE || kind == METHOD_PURE_INTRODUCING,
        .states_adjustor = is_microsoft(draft),
        .adjustor = (int32_t)cursor_u32(&function),
    };
    if (field_introduces_slot(field) && is_microsoft(draft))
        method->stated_slot = field->offset / draft->record.toolchain->target.pointer_size;
    if (method->type)
        method->name = store_method_name(decoder->store, field->name, method->type);
    return method->type != NULL;
}

static void note_constructor(struct record_draft *draft, const char *name)
{
    struct record *record = &draft->record;

    record->has_user_destructor |= name[0] == '~';
    record->has_user_constructor =
        record->has_user_constructor || name[0] == '~' ||
        spans_equal(part_stem(span_of(name)),
                    part_stem(name_last_part(span_of(record->name), NULL)));
}

// MSVC lists the functions that it generates, and clang does not. Those that start with two
// underscores, such as __vecDelDtor, are its helpers, and have no slot of their own.
static bool add_method(struct cv_decoder *decoder, struct record_draft *draft,
                       const struct field *field)
{
    unsigned kind = field_method_kind(field);
    bool is_generated = field->attributes & FIELD_IS_GENERATED;
    bool is_virtual =
        field_introduces_slot(field) || kind == METHOD_OVERRIDE || kind == METHOD_PURE_OVERRIDE;
    bool is_listed = is_generated && decoder->options->wants_implicit_methods;
    struct method method = {0};

    if (!is_generated && draft->record.is_nontrivial)
        note_constructor(draft, field->name);
    if ((!is_virtual && !is_listed) || strings_equal(field->name, "__vecDelDtor") ||
        (is_generated && starts_with(field->name, "__")))
        return true;
    if (!decode_method(decoder, draft, field, &method))
        return false;
    if (is_listed)
        VECTOR_PUSH(&draft->implicit_methods, method);
    if (is_virtual && is_generated && method.is_destructor)
        draft->implicit_destructor = method;
    else if (is_virtual)
        VECTOR_PUSH(&draft->virtual_methods, method);
    return true;
}

static bool list_fields(struct cv_decoder *decoder, struct record_draft *draft, uint32_t field_list)
{
    struct field_reader reader = fields_begin(&decoder->file->types, field_list);

    for (struct field field; fields_next(&reader, &field);) {
        if (draft->fields.count == MAX_FIELDS)
            return cv_fail(decoder, error_damaged("it has more than %d fields", MAX_FIELDS));
        VECTOR_PUSH(&draft->fields, field);
    }
    if (reader.unknown_kind)
        return cv_fail(
            decoder,
            error_with_cure(error_new(ERROR_INPUT, "its list of fields has unknown kind 0x%04x",
                                      reader.unknown_kind),
                            "the file is damaged, or from a newer compiler than is supported"));
    return !reader.failed || cv_fail(decoder, error_damaged("its list of fields is invalid"));
}

static bool add_fields(struct cv_decoder *decoder, struct record_draft *draft)
{
    VECTOR_EACH (field, &draft->fields) {
        bool is_base =
            field->kind == LF_BCLASS || field->kind == LF_VBCLASS || field->kind == LF_IVBCLASS;

        draft->has_vfptr |= field->kind == LF_VFUNCTAB;
        if ((is_base && !add_base(decoder, draft, field)) ||
            (field->kind == LF_MEMBER && !add_member(decoder, draft, field)) ||
            (field->kind == LF_ONEMETHOD && !add_method(decoder, draft, field)))
            return false;
    }
    if (draft->implicit_destructor.name)
        VECTOR_PUSH(&draft->virtual_methods, draft->implicit_destructor);
    return true;
}

static void set_position(struct cv_decoder *decoder, struct record_draft *draft)
{
    struct record *record = &draft->record;
    AUTO(free) char *path = type_file_path(decoder->file, draft->index, &record->line);

    record->path = store_string(decoder->store, path);
    VECTOR_EACH (directory, &decoder->file->directories)
        if (path && !record->file)
            record->file = path_below(record->path, *directory);
    record->file = record->file ? record->file : record->path;
}

// LF_VFUNCTAB has no offset, since a class's own vfptr always comes first.
static struct member vfptr_member(struct cv_decoder *decoder, const struct record_draft *draft)
{
    uint32_t pointer_to_void = draft->record.toolchain->target.pointer_size == 8 ? 0x603 : 0x403;

    return (struct member){.name = store_string(decoder->store, "__vfptr"),
                           .type = cv_decode(decoder, pointer_to_void, BY_VALUE),
                           .is_vfptr = true,
                           .is_artificial = true};
}

static const struct record *finish(struct cv_decoder *decoder, struct record_draft *draft)
{
    struct record *record = &draft->record;
    AUTO(free) member_list members = {0};

    if (draft->has_vfptr)
        VECTOR_PUSH(&members, vfptr_member(decoder, draft));
    nest_anonymous_members(decoder->store, record, &draft->members, &members);
    record->members = members.items;
    record->member_count = (uint32_t)members.count;
    record->bases = draft->bases.items;
    record->base_count = (uint32_t)draft->bases.count;
    record->indirect_bases = draft->indirect_bases.items;
    record->indirect_base_count = (uint32_t)draft->indirect_bases.count;
    record->virtual_methods = draft->virtual_methods.items;
    record->virtual_method_count = (uint32_t)draft->virtual_methods.count;
    record->implicit_methods = draft->implicit_methods.items;
    record->implicit_method_count = (uint32_t)draft->implicit_methods.count;
    return store_record(decoder->store, record);
}

// Whether a nested class is public is not recorded, so none is taken to be.
const struct record *cv_decode_record(struct cv_decoder *decoder, uint32_t index,
                                      const struct tag *tag, const struct type *heading)
{
    AUTO(record_draft_free) struct record_draft *draft = xcalloc(1, sizeof *draft);

    if (tag->size > MAX_TYPE_SIZE)
        return cv_fail(decoder, error_new(ERROR_INPUT, "it claims to be larger than 64 PiB"));
    draft->index = index;
    draft->record = (struct record){
        .name = heading->name,
        .kind = tag->kind == LF_CLASS ? RECORD_CLASS : heading->record_kind,
        .naming = heading->naming,
        .size = tag->size,
        .linkage_name = store_string(decoder->store, tag->unique_name),
        .is_nontrivial = tag->properties & TAG_HAS_CONSTRUCTOR,
        .is_hidden =
            (tag->properties & TAG_IS_LOCAL) ||
            ((tag->properties & TAG_IS_NESTED) && heading->toolchain->language != LANGUAGE_C),
        .toolchain = heading->toolchain,
    };
    set_position(decoder, draft);
    if (!list_fields(decoder, draft, tag->field_list) || !add_fields(decoder, draft))
        return NULL;
    return finish(decoder, draft);
}
