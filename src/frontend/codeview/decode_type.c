// One function for each kind of type record.
#include "frontend/codeview/decoder.h"

#include "frontend/codeview/names.h"
#include "model/spelling.h"

enum {
    MAX_TYPE_DEPTH = 512,
    SPARE_RENAMINGS = 4096,

    // A built-in type's index is a kind in the low byte, and above it a mode that makes a pointer.
    T_NOTYPE = 0x00,
    T_VOID = 0x03,
    T_NULLPTR = 0x103,
    MODE_64_BIT = 6,

    POINTER_64_BIT = 0x0c,
    POINTER_IS_VOLATILE = 1 << 9,
    POINTER_IS_CONST = 1 << 10,
    POINTER_IS_RESTRICT = 1 << 12,
    POINTER_IS_LVALUE_THIS = 1 << 20,
    POINTER_IS_RVALUE_THIS = 1 << 21,
};

static const struct builtin {
    const char *name;
    uint8_t size;
    enum scalar_kind scalar;
} builtins[256] = {
    [0x08] = {"HRESULT", 4, SCALAR_SIGNED},
    [0x10] = {"signed char", 1, SCALAR_SIGNED},
    [0x11] = {"short", 2, SCALAR_SIGNED},
    [0x12] = {"long", 4, SCALAR_SIGNED},
    [0x13] = {"long long", 8, SCALAR_SIGNED},
    [0x14] = {"__int128", 16, SCALAR_SIGNED},
    [0x20] = {"unsigned char", 1, SCALAR_UNSIGNED},
    [0x21] = {"unsigned short", 2, SCALAR_UNSIGNED},
    [0x22] = {"unsigned long", 4, SCALAR_UNSIGNED},
    [0x23] = {"unsigned long long", 8, SCALAR_UNSIGNED},
    [0x24] = {"unsigned __int128", 16, SCALAR_UNSIGNED},
    [0x30] = {"bool", 1, SCALAR_BOOLEAN},
    [0x31] = {"__bool16", 2, SCALAR_BOOLEAN},
    [0x32] = {"__bool32", 4, SCALAR_BOOLEAN},
    [0x33] = {"__bool64", 8, SCALAR_BOOLEAN},
    [0x40] = {"float", 4, SCALAR_FLOAT},
    [0x41] = {"double", 8, SCALAR_FLOAT},
    [0x43] = {"long double", 16, SCALAR_FLOAT},
    [0x46] = {"_Float16", 2, SCALAR_FLOAT},
    [0x50] = {"_Complex float", 8, SCALAR_COMPLEX},
    [0x51] = {"_Complex double", 16, SCALAR_COMPLEX},
    [0x53] = {"_Complex long double", 32, SCALAR_COMPLEX},
    [0x56] = {"_Complex _Float16", 4, SCALAR_COMPLEX},
    [0x68] = {"signed char", 1, SCALAR_SIGNED},
    [0x69] = {"unsigned char", 1, SCALAR_UNSIGNED},
    [0x70] = {"char", 1, SCALAR_SIGNED},
    [0x71] = {"wchar_t", 2, SCALAR_UNSIGNED},
    [0x72] = {"short", 2, SCALAR_SIGNED},
    [0x73] = {"unsigned short", 2, SCALAR_UNSIGNED},
    [0x74] = {"int", 4, SCALAR_SIGNED},
    [0x75] = {"unsigned int", 4, SCALAR_UNSIGNED},
    [0x76] = {"long long", 8, SCALAR_SIGNED},
    [0x77] = {"unsigned long long", 8, SCALAR_UNSIGNED},
    [0x78] = {"__int128", 16, SCALAR_SIGNED},
    [0x79] = {"unsigned __int128", 16, SCALAR_UNSIGNED},
    [0x7a] = {"char16_t", 2, SCALAR_UNSIGNED},
    [0x7b] = {"char32_t", 4, SCALAR_UNSIGNED},
    [0x7c] = {"char8_t", 1, SCALAR_UNSIGNED},
};

static const struct toolchain *toolchain_of(struct cv_decoder *decoder, struct producer producer)
{
    return store_toolchain(decoder->store, &(struct toolchain){.target = decoder->file->target,
                                                               .language = producer.language,
                                                               .compiler = producer.compiler,
                                                               .omits_alignment = true});
}

void cv_decoder_init(struct cv_decoder *decoder, const struct type_file *file, struct store *store,
                     const struct read_options *options, uint32_t build)
{
    bool is_c = file->languages == 1U << LANGUAGE_C;

    *decoder = (struct cv_decoder){
        .file = file,
        .store = store,
        .options = options,
        .build = build,
        .known = {xcalloc(table_end(&file->types), sizeof(const struct type *)),
                  xcalloc(table_end(&file->types), sizeof(const struct type *))},
        .layout_hashes = xcalloc(file->types.count, sizeof(uint64_t)),
        .renamings_left = file->types.count + SPARE_RENAMINGS,
    };
    decoder->toolchain = toolchain_of(
        decoder, (struct producer){NULL, is_c ? LANGUAGE_C : LANGUAGE_CXX, file->compiler});
}

void cv_decoder_free(struct cv_decoder *decoder)
{
    ARRAY_EACH (slot, decoder->failures.slots, decoder->failures.capacity)
        if (slot->value)
            error_free(slot->value);
    map_free(&decoder->failures);
    map_free(&decoder->reported);
    free(decoder->known[BY_VALUE]);
    free(decoder->known[BY_NAME]);
    free(decoder->layout_hashes);
}

void *cv_fail(struct cv_decoder *decoder, struct error *error)
{
    if (decoder->error)
        error_free(error);
    else
        decoder->error = error;
    return NULL;
}

static struct type new_draft(const struct cv_decoder *decoder, enum type_kind kind)
{
    return (struct type){.kind = kind, .stated_size = UNKNOWN, .toolchain = decoder->toolchain};
}

static uint64_t builtin_size(const struct cv_decoder *decoder, uint32_t index)
{
    if (index == T_NULLPTR)
        return decoder->file->target.pointer_size;
    if (index >> 8)
        return index >> 8 == MODE_64_BIT ? 8 : 4;
    return builtins[index].name ? builtins[index].size : UNKNOWN;
}

// Old compilers leave the size out, and a pointer to a member of an incomplete class has none.
static uint64_t pointer_size(uint32_t attributes, bool is_to_member)
{
    unsigned stated = attributes >> 13 & 0x3f;

    if (stated || is_to_member)
        return stated ? stated : UNKNOWN;
    return (attributes & 0x1f) == POINTER_64_BIT ? 8 : 4;
}

static enum type_kind pointer_kind(uint32_t attributes)
{
    static const enum type_kind kinds[8] = {TYPE_POINTER, TYPE_REFERENCE, TYPE_MEMBER_POINTER,
                                            TYPE_MEMBER_POINTER, TYPE_RVALUE_REFERENCE};

    return kinds[attributes >> 5 & 7] ? kinds[attributes >> 5 & 7] : TYPE_POINTER;
}

static uint64_t tag_size(const struct cv_decoder *decoder, struct tag tag)
{
    const struct type_file *file = decoder->file;
    uint64_t size = UNKNOWN;
    int count = 0;

    if (tag.kind == LF_ENUM)
        return tag.underlying < FIRST_TYPE_INDEX ? builtin_size(decoder, tag.underlying) : UNKNOWN;
    if (!(tag.properties & TAG_IS_FORWARD))
        return tag.size;
    for (uint32_t each = type_file_find_definition(file, &tag); each;
         each = type_file_notes(file, each)->next_namesake) {
        table_tag(&file->types, each, &tag);
        if ((size != UNKNOWN && size != tag.size) || ++count > MAX_TYPE_DEPTH)
            return UNKNOWN;
        size = tag.size;
    }
    return size;
}

uint64_t cv_size(const struct cv_decoder *decoder, uint32_t index)
{
    for (int depth = 0; index >= FIRST_TYPE_INDEX && depth < MAX_TYPE_DEPTH; depth++) {
        struct cursor fields;
        unsigned kind = table_record(&decoder->file->types, index, &fields);
        uint32_t target = cursor_u32(&fields);
        uint32_t second = cursor_u32(&fields);
        struct tag tag;

        if (kind == LF_POINTER)
            return pointer_size(second, pointer_kind(second) == TYPE_MEMBER_POINTER);
        if (kind == LF_ARRAY)
            return cursor_numeric(&fields);
        if (kind != LF_MODIFIER && kind != LF_BITFIELD)
            return table_tag(&decoder->file->types, index, &tag) ? tag_size(decoder, tag) : UNKNOWN;
        index = target;
    }
    return index < FIRST_TYPE_INDEX ? builtin_size(decoder, index) : UNKNOWN;
}

uint32_t cv_innermost(const struct cv_decoder *decoder, uint32_t index)
{
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
        struct cursor fields;
        unsigned kind = table_record(&decoder->file->types, index, &fields);

        if (kind != LF_MODIFIER && kind != LF_ARRAY)
            break;
        index = cursor_u32(&fields);
    }
    return index;
}

// clang writes no type at all for what CodeView lacks, such as _Atomic.
static const struct type *undescribed_type(struct cv_decoder *decoder)
{
    struct type draft = new_draft(decoder, TYPE_OTHER);

    draft.name = store_string(decoder->store, "?");
    return store_type(decoder->store, &draft);
}

static const struct type *decode_builtin(struct cv_decoder *decoder, uint32_t index)
{
    const struct builtin *builtin = &builtins[index & 0xff];
    struct type draft = new_draft(decoder, TYPE_SCALAR);

    draft.stated_size = builtin_size(decoder, index);
    if (index == T_NULLPTR) {
        draft.name = store_string(decoder->store, "std::nullptr_t");
        draft.scalar = SCALAR_UNSIGNED;
    } else if (index >> 8) {
        draft.kind = TYPE_POINTER;
        draft.target = decode_builtin(decoder, index & 0xff);
    } else if (index == T_VOID) {
        draft.kind = TYPE_VOID;
        draft.name = store_string(decoder->store, "void");
    } else if (builtin->name) {
        draft.name = store_string(decoder->store, builtin->name);
        draft.scalar = builtin->scalar;
    } else {
        return undescribed_type(decoder);
    }
    return store_type(decoder->store, &draft);
}

static const struct type *qualify(struct cv_decoder *decoder, const struct type *type,
                                  enum type_kind qualifier, bool applies)
{
    struct type draft = new_draft(decoder, qualifier);

    draft.target = type;
    return type && applies ? store_type(decoder->store, &draft) : type;
}

static const struct type *decode(struct cv_decoder *decoder, uint32_t index, enum cv_reach reach,
                                 struct use use);

static const struct type *decode_modifier(struct cv_decoder *decoder, struct cursor *fields,
                                          enum cv_reach reach, struct use use)
{
    const struct type *type = decode(decoder, cursor_u32(fields), reach, use);
    unsigned modifiers = cursor_u16(fields);

    return qualify(decoder, qualify(decoder, type, TYPE_VOLATILE, modifiers & 2), TYPE_CONST,
                   modifiers & 1);
}

static const struct type *decode_pointer(struct cv_decoder *decoder, struct cursor *fields)
{
    const struct type *target = cv_decode(decoder, cursor_u32(fields), BY_NAME);
    uint32_t attributes = cursor_u32(fields);
    struct type draft = new_draft(decoder, pointer_kind(attributes));

    draft.target = target;
    draft.stated_size = pointer_size(attributes, draft.kind == TYPE_MEMBER_POINTER);
    if (!target || (draft.kind == TYPE_MEMBER_POINTER &&
                    !(draft.owner = cv_decode(decoder, cursor_u32(fields), BY_NAME))))
        return NULL;

    const struct type *type = store_type(decoder->store, &draft);
    type = qualify(decoder, type, TYPE_RESTRICT, attributes & POINTER_IS_RESTRICT);
    type = qualify(decoder, type, TYPE_VOLATILE, attributes & POINTER_IS_VOLATILE);
    return qualify(decoder, type, TYPE_CONST, attributes & POINTER_IS_CONST);
}

// An array states its bytes and not its count. `[]` and `[0]` look alike.
static const struct type *decode_array(struct cv_decoder *decoder, struct cursor *fields,
                                       enum cv_reach reach, struct use use)
{
    uint32_t element = cursor_u32(fields);
    struct type draft = new_draft(decoder, TYPE_ARRAY);

    cursor_skip(fields, 4); // the type of its subscripts
    draft.stated_size = cursor_numeric(fields);
    if (draft.stated_size > MAX_TYPE_SIZE)
        return cv_fail(decoder, error_new(ERROR_INPUT, "it claims to be larger than 64 PiB"));
    if (!(draft.target = decode(decoder, element, reach, use)))
        return NULL;

    const struct record *record = type_bare(draft.target)->record;
    uint64_t stride = record ? record->size : cv_size(decoder, element);
    draft.count =
        draft.stated_size && stride && stride != UNKNOWN ? draft.stated_size / stride : UNKNOWN;
    return store_type(decoder->store, &draft);
}

// A member function's qualifiers are those of its `this`, and of what that points to.
static unsigned qualifiers_of_this(const struct cv_decoder *decoder, uint32_t index)
{
    const record_table *types = &decoder->file->types;
    struct cursor fields;

    if (table_record(types, index, &fields) != LF_POINTER)
        return 0;

    uint32_t target = cursor_u32(&fields);
    uint32_t attributes = cursor_u32(&fields);
    unsigned qualifiers = (attributes & POINTER_IS_LVALUE_THIS ? QUALIFIER_LVALUE : 0) |
                          (attributes & POINTER_IS_RVALUE_THIS ? QUALIFIER_RVALUE : 0);
    if (table_record(types, target, &fields) != LF_MODIFIER)
        return qualifiers;
    cursor_skip(&fields, 4);
    return qualifiers | (cursor_u16(&fields) & (QUALIFIER_CONST | QUALIFIER_VOLATILE));
}

static const struct type *decode_function(struct cv_decoder *decoder, struct cursor *fields,
                                          bool is_member)
{
    struct type draft = new_draft(decoder, TYPE_FUNCTION);
    AUTO(free) type_list parameters = {0};
    uint32_t result = cursor_u32(fields);
    struct cursor list;

    if (is_member) {
        cursor_skip(fields, 4); // the class
        draft.qualifiers = (uint8_t)qualifiers_of_this(decoder, cursor_u32(fields));
    }
    cursor_skip(fields, 4); // the calling convention, options and count
    if (table_record(&decoder->file->types, cursor_u32(fields), &list) != LF_ARGLIST)
        return cv_fail(decoder, error_damaged("a function has no list of parameters"));
    for (uint32_t left = cursor_u32(&list); left > 0 && !list.failed; left--) {
        uint32_t index = cursor_u32(&list);
        const struct type *parameter = cv_decode(decoder, index, BY_NAME);

        if (!parameter)
            return NULL;
        if (index == T_NOTYPE && left == 1)
            draft.is_variadic = true;
        else
            VECTOR_PUSH(&parameters, parameter);
    }
    fields->failed |= list.failed;
    draft.parameters = parameters.items;
    draft.parameter_count = (uint32_t)parameters.count;
    draft.target = cv_decode(decoder, result == T_NOTYPE ? T_VOID : result, BY_NAME);
    return draft.target ? store_type(decoder->store, &draft) : NULL;
}

static void set_name(struct cv_decoder *decoder, uint32_t index, const struct tag *tag,
                     struct type *draft)
{
    const char *by_typedef = type_file_notes(decoder->file, index)->typedef_name;
    SCOPED(text_free) struct text name = {0};

    if (draft->toolchain->language == LANGUAGE_RUST)
        text_add(&name, tag->name);
    else
        text_add_codeview_name(&name,
                               by_typedef   ? by_typedef
                               : *tag->name ? tag->name
                                            : UNNAMED_TAG,
                               (tag->properties & (TAG_IS_LOCAL | TAG_IS_NESTED)) == TAG_IS_LOCAL &&
                                   draft->toolchain->compiler != COMPILER_MSVC);
    draft->name = store_string(decoder->store, text_string(&name));
    if (by_typedef)
        draft->naming = NAMED_BY_TYPEDEF;
    else if (is_unnamed(tag->name))
        draft->naming = NAMED_BY_NOTHING;
    else if (strstr(draft->name, "::<") || draft->name[0] == '<')
        draft->naming = NAMED_BY_USE;
}

static const struct type *decode_enum(struct cv_decoder *decoder, uint32_t index,
                                      const struct tag *tag, struct type *draft)
{
    SCOPED_VECTOR(struct enumerator) enumerators = {0};
    struct tag defined = *tag;

    if (!(draft->target = cv_decode(decoder, tag->underlying, BY_NAME)))
        return NULL;
    draft->scalar = draft->target->scalar;
    draft->stated_size = draft->target->stated_size;
    if (!decoder->options->wants_values)
        return store_type(decoder->store, draft);
    if (tag->properties & TAG_IS_FORWARD)
        table_tag(&decoder->file->types, cv_choose_definition(decoder, index, 0, ANY_ROOM),
                  &defined);

    // Compilers write a value in any width that holds its bits, whatever its sign.
    unsigned size = (unsigned)MIN(draft->stated_size, 8);
    struct field_reader reader = fields_begin(&decoder->file->types, defined.field_list);
    for (struct field field; fields_next(&reader, &field);)
        if (field.kind == LF_ENUMERATE && size)
            VECTOR_PUSH(&enumerators,
                        (struct enumerator){store_string(decoder->store, field.name),
                                            draft->scalar == SCALAR_SIGNED
                                                ? (uint64_t)sign_extend(field.offset, size)
                                                : field.offset & UINT64_MAX >> (64 - 8 * size)});
    draft->enumerators = enumerators.items;
    draft->enumerator_count = (uint32_t)enumerators.count;
    return store_type(decoder->store, draft);
}

static const struct type *decode_tag(struct cv_decoder *decoder, uint32_t index,
                                     const struct tag *tag, enum cv_reach reach, struct use use)
{
    struct type draft = new_draft(decoder, tag->kind == LF_ENUM ? TYPE_ENUM : TYPE_RECORD);
    bool is_forward = tag->properties & TAG_IS_FORWARD;

    if (tag->is_cut_short)
        return cv_fail(decoder, error_damaged("type record 0x%x is cut short", index));
    if (is_forward && reach == BY_VALUE && draft.kind == TYPE_RECORD) {
        uint32_t definition =
            use.definition ? use.definition : cv_choose_definition(decoder, index, 0, ANY_ROOM);

        if (definition)
            return decode(decoder, definition, reach, (struct use){.name = use.name});
        draft.build = decoder->build;
    }
    draft.toolchain = toolchain_of(decoder, type_file_producer(decoder->file, index, tag));
    draft.record_kind = tag->kind == LF_UNION ? RECORD_UNION : RECORD_STRUCT;
    set_name(decoder, index, tag, &draft);
    if (draft.kind == TYPE_ENUM && reach == BY_VALUE)
        return decode_enum(decoder, index, tag, &draft);
    if (use.name && draft.naming == NAMED_BY_NOTHING) {
        draft.name = use.name;
        draft.naming = NAMED_BY_USE;
    }
    if (!is_forward && reach == BY_VALUE &&
        !(draft.record = cv_decode_record(decoder, index, tag, &draft)))
        return NULL;
    return store_type(decoder->store, &draft);
}

static const struct type *decode_uncached(struct cv_decoder *decoder, uint32_t index,
                                          enum cv_reach reach, struct use use)
{
    struct cursor fields;
    unsigned kind = table_record(&decoder->file->types, index, &fields);
    const struct type *type;
    struct tag tag;

    if (index < FIRST_TYPE_INDEX)
        return decode_builtin(decoder, index);
    if (table_tag(&decoder->file->types, index, &tag))
        return decode_tag(decoder, index, &tag, reach, use);
    if (kind == LF_MODIFIER)
        type = decode_modifier(decoder, &fields, reach, use);
    else if (kind == LF_POINTER)
        type = decode_pointer(decoder, &fields);
    else if (kind == LF_ARRAY)
        type = decode_array(decoder, &fields, reach, use);
    else if (kind == LF_PROCEDURE || kind == LF_MFUNCTION)
        type = decode_function(decoder, &fields, kind == LF_MFUNCTION);
    else
        type = undescribed_type(decoder);
    return fields.failed ? cv_fail(decoder, error_damaged("type record 0x%x is cut short", index))
                         : type;
}

// A type that is decoded for one use is not kept. One that fails is not tried again, since a type
// that holds it twice at each level would double the work each time.
static const struct type *decode(struct cv_decoder *decoder, uint32_t index, enum cv_reach reach,
                                 struct use use)
{
    if (index >= table_end(&decoder->file->types))
        return cv_fail(decoder, error_damaged("type index 0x%x has no record", index));

    bool is_shared = !use.definition && !use.name;
    const struct type *type = is_shared ? decoder->known[reach][index] : NULL;
    if (type)
        return type;

    uint64_t key = 2 * (uint64_t)index + reach;
    const struct error *cause = map_get(&decoder->failures, key);
    if (cause)
        return cv_fail(decoder, error_copy(cause));
    if (decoder->depth++ < MAX_TYPE_DEPTH)
        type = decode_uncached(decoder, index, reach, use);
    decoder->depth--;
    if (!type || type->depth > MAX_TYPE_DEPTH) {
        cv_fail(decoder,
                error_damaged("it contains itself, or nests more than %d deep", MAX_TYPE_DEPTH));
        if (!map_has(&decoder->failures, key))
            map_put(&decoder->failures, key, error_copy(decoder->error));
        return NULL;
    }
    if (is_shared)
        decoder->known[reach][index] = type;
    return type;
}

const struct type *cv_decode(struct cv_decoder *decoder, uint32_t index, enum cv_reach reach)
{
    return decode(decoder, index, reach, (struct use){0});
}

const struct type *cv_decode_used(struct cv_decoder *decoder, uint32_t index, struct use use)
{
    return decode(decoder, index, BY_VALUE, use);
}
