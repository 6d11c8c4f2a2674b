#include "frontend/btf/decode.h"

#include "base/cursor.h"
#include "base/hash.h"
#include "frontend/btf/libbpf.h"
#include "model/spelling.h"

enum {
    MAX_DEPTH = 1000,
    MAX_WRAPPERS = 32, // between a use and the nameless type that it names
    MAX_NAME_LENGTH = 1 << 12,
    // Nameless types that each use the next one twice would double in number at every level.
    MAX_USES_PER_TYPE = 16,
    SPARE_USES = 1 << 16,
    RECENT_NAMES = 8191,
};

// How a type is reached.
struct use {
    bool is_by_value; // else through a pointer, where a record's name is enough
    enum naming naming;
    const char *name; // for the nameless type at the end, if there is one; else NULL
};

static const struct type *decode(struct btf_decoder *decoder, uint32_t id, struct use use);

void btf_decoder_free(struct btf_decoder *decoder)
{
    VECTOR_FREE(&decoder->named_by_use);
    free(decoder->by_id);
    free(decoder->recent_names);
    map_free(&decoder->by_use);
    error_free(decoder->error);
}

// NULL for no name.
static const char *name_at(struct btf_decoder *decoder, uint32_t offset)
{
    struct recent_name *recent = &decoder->recent_names[offset % RECENT_NAMES];

    if (recent->offset != offset) {
        const char *name = libbpf.name_by_offset(decoder->btf, offset);

        *recent = (struct recent_name){offset, *name ? store_string(decoder->store, name) : NULL};
    }
    return recent->name;
}

static struct type new_draft(const struct btf_decoder *decoder, enum type_kind kind)
{
    return (struct type){.kind = kind, .stated_size = UNKNOWN, .toolchain = decoder->toolchain};
}

// `*is_direct` is false if an array or a pointer lies on the way.
static bool leads_to_nameless(const struct btf *btf, uint32_t id, bool *is_direct)
{
    const struct btf_type *type = libbpf.type_by_id(btf, id);

    *is_direct = true;
    for (int i = 0;
         i < MAX_WRAPPERS && (btf_is_mod(type) || btf_is_ptr(type) || btf_is_array(type)); i++) {
        *is_direct &= btf_is_mod(type);
        type = libbpf.type_by_id(btf, btf_is_array(type) ? btf_array(type)->type : type->type);
    }
    return (btf_is_composite(type) || btf_is_any_enum(type)) &&
           !*libbpf.name_by_offset(btf, type->name_off);
}

// For the type of `user`, which is a typedef, a variable, or a member of `owner`.
static struct use use_by(struct btf_decoder *decoder, uint32_t id, const char *owner,
                         const char *user, bool is_typedef)
{
    SCOPED(text_free) struct text name = {0};
    bool is_direct;

    if (decoder->by_id[2 * (size_t)id + 1] || !leads_to_nameless(decoder->btf, id, &is_direct))
        return (struct use){.is_by_value = true};
    if (is_typedef && is_direct && user)
        return (struct use){true, NAMED_BY_TYPEDEF, user};
    if (owner && strlen(owner) < MAX_NAME_LENGTH) {
        text_add(&name, owner);
        // An anonymous member is no scope: what it holds belongs to its owner.
        if (ends_with(owner, "::" UNNAMED_TAG))
            text_truncate(&name, name.length - strlen("::" UNNAMED_TAG));
        text_add(&name, "::");
    }
    if (user)
        text_printf(&name, "<unnamed-type-%s>", user);
    else
        text_add(&name, UNNAMED_TAG);
    return (struct use){true, user ? NAMED_BY_USE : NAMED_BY_NOTHING,
                        store_string(decoder->store, name.data)};
}

static void set_name(struct btf_decoder *decoder, const struct btf_type *type, struct use use,
                     struct type *draft)
{
    draft->name = name_at(decoder, type->name_off);
    if (draft->name)
        return;
    draft->name = use.name ? use.name : store_string(decoder->store, UNNAMED_TAG);
    draft->naming = use.name ? use.naming : NAMED_BY_NOTHING;
    draft->has_irregular_name = draft->naming != NAMED_BY_TYPEDEF;
}

static const struct type *decode_void(struct btf_decoder *decoder)
{
    struct type draft = new_draft(decoder, TYPE_VOID);

    draft.name = store_string(decoder->store, "void");
    return store_type(decoder->store, &draft);
}

// In old BTF a bit-field has an integer type of its own, which holds its width.
static bool is_narrow_integer(const struct btf_type *type)
{
    return btf_is_int(type) && btf_int_bits(type) < UINT64_C(8) * type->size;
}

static const struct type *decode_scalar(struct btf_decoder *decoder, const struct btf_type *type)
{
    struct type draft = new_draft(decoder, TYPE_SCALAR);
    const char *stated = libbpf.name_by_offset(decoder->btf, type->name_off);
    const char *part = after_prefix(stated, "complex ");
    SCOPED(text_free) struct text name = {0};

    if (btf_is_float(type))
        draft.scalar = part ? SCALAR_COMPLEX : SCALAR_FLOAT;
    else if (btf_int_encoding(type) & BTF_INT_BOOL)
        draft.scalar = SCALAR_BOOLEAN;
    else
        draft.scalar = btf_int_encoding(type) & BTF_INT_SIGNED ? SCALAR_SIGNED : SCALAR_UNSIGNED;
    text_add(&name, part ? "_Complex " : "");
    text_add_canonical(&name, part ? part : *stated ? stated : "?");
    draft.name = store_string(decoder->store, name.data);
    draft.stated_size = type->size;
    decoder->has_narrow_integers |= is_narrow_integer(type);
    return store_type(decoder->store, &draft);
}

static struct enumerator decode_enumerator(struct btf_decoder *decoder, const struct btf_type *type,
                                           uint32_t index)
{
    bool is_wide = btf_is_enum64(type);
    const char *name = name_at(decoder, is_wide ? btf_enum64(type)[index].name_off
                                                : btf_enum(type)[index].name_off);
    uint64_t value =
        is_wide ? btf_enum64_value(&btf_enum64(type)[index]) : (uint32_t)btf_enum(type)[index].val;

    return (struct enumerator){name ? name : store_string(decoder->store, "?"),
                               btf_kflag(type) && !is_wide ? (uint64_t)sign_extend(value, 4)
                                                           : value};
}

// BTF gives an enum a size and a sign, but no underlying type.
static const struct type *decode_enum(struct btf_decoder *decoder, const struct btf_type *type,
                                      struct use use)
{
    struct type draft = new_draft(decoder, TYPE_ENUM);
    SCOPED_VECTOR(struct enumerator) enumerators = {0};

    set_name(decoder, type, use, &draft);
    if (!use.is_by_value)
        return store_type(decoder->store, &draft);
    for (uint32_t i = 0; decoder->wants_enumerators && i < btf_vlen(type); i++)
        VECTOR_PUSH(&enumerators, decode_enumerator(decoder, type, i));
    draft.scalar = btf_kflag(type) ? SCALAR_SIGNED : SCALAR_UNSIGNED;
    draft.stated_size = type->size;
    draft.target = decode_void(decoder);
    draft.enumerators = enumerators.items;
    draft.enumerator_count = (uint32_t)enumerators.count;
    return store_type(decoder->store, &draft);
}

static void take_width_from_integer(const struct btf *btf, uint32_t id, struct member *member)
{
    const struct btf_type *type = libbpf.type_by_id(btf, id);

    for (int i = 0; i < MAX_WRAPPERS && (btf_is_mod(type) || btf_is_typedef(type)); i++)
        type = libbpf.type_by_id(btf, type->type);
    if (is_narrow_integer(type)) {
        member->bit_size = btf_int_bits(type);
        member->bit_offset += btf_int_offset(type);
    }
}

static const struct record *decode_contents(struct btf_decoder *decoder,
                                            const struct btf_type *type, const struct type *named)
{
    AUTO(free) struct member *members = xcalloc(btf_vlen(type), sizeof *members);
    const struct btf_member *stated = btf_members(type);
    uint32_t count = 0;
    struct use use = {0};

    for (uint32_t i = 0; i < btf_vlen(type); i++) {
        struct member *member = &members[count];

        *member = (struct member){.name = name_at(decoder, stated[i].name_off),
                                  .bit_offset = btf_member_bit_offset(type, i),
                                  .bit_size = btf_member_bitfield_size(type, i)};
        // `struct { ... } first, second;` is one type, which is named after the first.
        if (i == 0 || stated[i].type != stated[i - 1].type || use.naming != NAMED_BY_USE ||
            !member->name)
            use = use_by(decoder, stated[i].type, named->name, member->name, false);
        if (!(member->type = decode(decoder, stated[i].type, use)))
            return NULL;
        if (decoder->has_narrow_integers && !btf_kflag(type))
            take_width_from_integer(decoder->btf, stated[i].type, member);
        count += member->name || !member->bit_size; // an unnamed bit-field is padding
    }
    return store_record(decoder->store, &(struct record){.name = named->name,
                                                         .kind = named->record_kind,
                                                         .naming = named->naming,
                                                         .size = type->size,
                                                         .members = members,
                                                         .member_count = count,
                                                         .toolchain = decoder->toolchain});
}

static const struct type *decode_record(struct btf_decoder *decoder, uint32_t id,
                                        const struct btf_type *type, struct use use)
{
    struct type draft = new_draft(decoder, TYPE_RECORD);
    bool is_union = btf_is_fwd(type) ? btf_kflag(type) : btf_is_union(type);

    draft.record_kind = is_union ? RECORD_UNION : RECORD_STRUCT;
    set_name(decoder, type, use, &draft);
    if (!use.is_by_value)
        return store_type(decoder->store, &draft);
    if (btf_is_fwd(type) || (decoder->has_distilled_base && id < decoder->first_id)) {
        draft.build = decoder->build;
        draft.stated_size = btf_is_fwd(type) ? UNKNOWN : type->size;
    } else if (!(draft.record = decode_contents(decoder, type, &draft))) {
        return NULL;
    } else if (draft.naming == NAMED_BY_USE && id >= decoder->first_id) {
        VECTOR_PUSH(&decoder->named_by_use, draft.record);
    }
    return store_type(decoder->store, &draft);
}

// A last parameter of type void stands for "...".
static const struct type *decode_function(struct btf_decoder *decoder, const struct btf_type *type)
{
    struct type draft = new_draft(decoder, TYPE_FUNCTION);
    AUTO(free) type_list parameters = {0};

    ARRAY_EACH (parameter, btf_params(type), btf_vlen(type)) {
        const struct type *decoded = decode(decoder, parameter->type, (struct use){0});

        if (!decoded)
            return NULL;
        if (parameter->type)
            VECTOR_PUSH(&parameters, decoded);
        draft.is_variadic = parameter->type == 0;
    }
    draft.parameters = parameters.items;
    draft.parameter_count = (uint32_t)parameters.count;
    draft.target = decode(decoder, type->type, (struct use){0});
    return draft.target ? store_type(decoder->store, &draft) : NULL;
}

// A typedef, a qualifier, a pointer or an array: one type round another.
static const struct type *decode_wrapper(struct btf_decoder *decoder, const struct btf_type *type,
                                         enum type_kind kind, struct use use)
{
    struct type draft = new_draft(decoder, kind);
    bool is_by_value = use.is_by_value && kind != TYPE_POINTER;

    if (kind == TYPE_TYPEDEF) {
        set_name(decoder, type, (struct use){0}, &draft);
        use = use_by(decoder, type->type, NULL, draft.name, true);
    }
    use.is_by_value = is_by_value;
    draft.count = kind == TYPE_ARRAY ? btf_array(type)->nelems : 0;
    draft.target = decode(decoder, kind == TYPE_ARRAY ? btf_array(type)->type : type->type, use);
    return draft.target ? store_type(decoder->store, &draft) : NULL;
}

static const struct type *decode_uncached(struct btf_decoder *decoder, uint32_t id, struct use use)
{
    const struct btf_type *type = libbpf.type_by_id(decoder->btf, id);

    switch (btf_kind(type)) {
    case BTF_KIND_INT:
    case BTF_KIND_FLOAT:
        return decode_scalar(decoder, type);
    case BTF_KIND_ENUM:
    case BTF_KIND_ENUM64:
        return decode_enum(decoder, type, use);
    case BTF_KIND_STRUCT:
    case BTF_KIND_UNION:
    case BTF_KIND_FWD:
        return decode_record(decoder, id, type, use);
    case BTF_KIND_FUNC_PROTO:
        return decode_function(decoder, type);
    case BTF_KIND_TYPEDEF:
        return decode_wrapper(decoder, type, TYPE_TYPEDEF, use);
    case BTF_KIND_CONST:
        return decode_wrapper(decoder, type, TYPE_CONST, use);
    case BTF_KIND_VOLATILE:
        return decode_wrapper(decoder, type, TYPE_VOLATILE, use);
    case BTF_KIND_RESTRICT:
        return decode_wrapper(decoder, type, TYPE_RESTRICT, use);
    case BTF_KIND_PTR:
        return decode_wrapper(decoder, type, TYPE_POINTER, use);
    case BTF_KIND_ARRAY:
        return decode_wrapper(decoder, type, TYPE_ARRAY, use);
    case BTF_KIND_TYPE_TAG: // such as __user, which changes no layout
        return decode(decoder, type->type, use);
    default:
        return decode_void(decoder);
    }
}

static const struct type *decode(struct btf_decoder *decoder, uint32_t id, struct use use)
{
    size_t slot = 2 * (size_t)id + use.is_by_value;
    uint64_t key = hash_mix(slot, (uintptr_t)use.name);
    const struct type *type = use.name ? map_get(&decoder->by_use, key) : decoder->by_id[slot];

    if (type || decoder->error)
        return decoder->error ? NULL : type;

    size_t max_uses = (size_t)MAX_USES_PER_TYPE * libbpf.type_cnt(decoder->btf) + SPARE_USES;
    if (decoder->depth++ < MAX_DEPTH && decoder->by_use.count < max_uses)
        type = decode_uncached(decoder, id, use);
    decoder->depth--;
    if (type && type->depth <= MAX_DEPTH) {
        if (use.name)
            map_put(&decoder->by_use, key, type);
        else
            decoder->by_id[slot] = type;
        return type;
    }
    if (!decoder->error)
        decoder->error = error_damaged("BTF type %u contains itself, or nests too deeply", id);
    return NULL;
}

const struct type *btf_decode(struct btf_decoder *decoder, uint32_t id, const char *variable)
{
    if (!decoder->by_id) {
        decoder->by_id = xcalloc(2 * (size_t)libbpf.type_cnt(decoder->btf), sizeof *decoder->by_id);
        decoder->recent_names = xcalloc(RECENT_NAMES, sizeof *decoder->recent_names);
    }
    return decode(decoder, id, use_by(decoder, id, NULL, variable, false));
}
