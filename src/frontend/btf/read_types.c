#include "frontend/btf/read_types.h"

#include "frontend/btf/libbpf.h"

enum {
    MAX_TYPEDEF_CHAIN_LENGTH = 256,
};

struct pass {
    struct btf_decoder *decoder;
    struct catalog *catalog;
    const struct keywords *wanted;
    bool wants_named_values;
};

static const char *name_of(const struct pass *pass, const struct btf_type *type)
{
    return libbpf.name_by_offset(pass->decoder->btf, type->name_off);
}

static bool is_named(const struct pass *pass, const struct btf_type *type)
{
    return pass->wanted->list.count && keywords_match(pass->wanted, name_of(pass, type));
}

static bool is_wanted(const struct pass *pass, const struct btf_type *type)
{
    return pass->wanted->list.count ? is_named(pass, type) : *name_of(pass, type) != '\0';
}

// A kernel may be both an input and the base of the module before it.
static void add_record(const struct pass *pass, const struct record *record, struct provenance from)
{
    catalog_add_record(pass->catalog, record, from)->is_extra &= from.is_extra;
}

// A typedef is wanted for its own name, or as an alias of a wanted record.
static void take_typedef(const struct pass *pass, uint32_t id, struct provenance from)
{
    const struct btf_type *stated = libbpf.type_by_id(pass->decoder->btf, id);
    const struct btf_type *target = stated;
    bool is_asked_for = is_wanted(pass, stated);

    for (int i = 0; i < MAX_TYPEDEF_CHAIN_LENGTH && (btf_is_typedef(target) || btf_is_mod(target));
         i++) {
        target = libbpf.type_by_id(pass->decoder->btf, target->type);
        is_asked_for |= is_named(pass, target);
    }

    const struct type *type = is_asked_for ? btf_decode(pass->decoder, id, NULL) : NULL;
    if (!type)
        return;
    if (is_named(pass, stated))
        VECTOR_PUSH(&pass->catalog->named_typedefs, type);
    if (pass->wants_named_values && type_bare(type)->kind == TYPE_ENUM)
        VECTOR_PUSH(&pass->catalog->enums, (struct alias){type, from.build, from.is_extra});
    catalog_add_alias(pass->catalog, type, from);
    if (alias_target(type)->naming == NAMED_BY_TYPEDEF && alias_target(type)->record)
        add_record(pass, alias_target(type)->record, from);
}

static void take_tagged(const struct pass *pass, uint32_t id, struct provenance from)
{
    const struct type *type = btf_decode(pass->decoder, id, NULL);

    if (type && type->kind == TYPE_ENUM)
        VECTOR_PUSH(&pass->catalog->enums, (struct alias){type, from.build, from.is_extra});
    else if (type && type->record)
        add_record(pass, type->record, from);
    else if (type && pass->wanted->list.count)
        VECTOR_PUSH(&pass->catalog->declared_names, type->name);
}

// A section lists its variables, with their sizes. It can list functions too.
static void take_variables(const struct pass *pass, const struct btf_type *section)
{
    struct btf_decoder *decoder = pass->decoder;

    ARRAY_EACH (place, btf_var_secinfos(section), btf_vlen(section)) {
        const struct btf_type *stated = libbpf.type_by_id(decoder->btf, place->type);
        if (!btf_is_var(stated) || !is_wanted(pass, stated))
            continue;

        struct named_variable variable = {
            .name = store_string(decoder->store, name_of(pass, stated)),
            .type = btf_decode(decoder, stated->type, name_of(pass, stated)),
            .build = decoder->build,
            .address = UNKNOWN,
            .section = store_string(decoder->store, name_of(pass, section)),
            .size = place->size ? place->size : UNKNOWN,
            .is_defined = btf_var(stated)->linkage != BTF_VAR_GLOBAL_EXTERN,
        };
        if (variable.type)
            VECTOR_PUSH(&pass->catalog->named_variables, variable);
    }
}

void btf_read_types(struct btf_decoder *decoder, struct catalog *catalog, struct provenance from,
                    const struct keywords *wanted, bool wants_named_values)
{
    const struct pass pass = {decoder, catalog, wanted, wants_named_values};
    uint32_t count = libbpf.type_cnt(decoder->btf);
    bool is_by_name = wanted->list.count > 0;

    for (uint32_t id = is_by_name ? 1 : decoder->first_id; id < count && !decoder->error; id++) {
        const struct btf_type *type = libbpf.type_by_id(decoder->btf, id);
        struct provenance own = {from.build, NULL, from.is_extra || id < decoder->first_id};
        bool is_tagged = btf_is_composite(type) || btf_is_fwd(type) ||
                         (wants_named_values && btf_is_any_enum(type));

        if (btf_is_typedef(type))
            take_typedef(&pass, id, own);
        else if (is_tagged && is_wanted(&pass, type))
            take_tagged(&pass, id, own);
        else if (wants_named_values && btf_is_datasec(type))
            take_variables(&pass, type);
    }
    for (size_t i = 0; !is_by_name && i < decoder->named_by_use.count; i++)
        add_record(&pass, decoder->named_by_use.items[i], from);
}
