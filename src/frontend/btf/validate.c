#include "frontend/btf/validate.h"

#include "frontend/btf/libbpf.h"

#include <stdlib.h>

#define BAD_NAME "has a name that is not among the strings"
#define BAD_REFERENCE "refers to a type that does not exist"

struct validator {
    const struct btf *btf;
    uint32_t count;
    const bool *is_type; // by number; a kernel's types do not fit the cache, and this does
};

// No producer shares the tail of a string, so a name that starts inside one is wrong. That is also
// what gives away a module that is read over another kernel's base. `offset` is not 0.
static bool is_name(const struct btf *btf, uint32_t offset)
{
    const char *name = libbpf.name_by_offset(btf, offset);

    return name && name[-1] == '\0';
}

// Functions, variables, sections and tags are numbered like types, but are none. 0 is void.
static bool is_type(const struct btf_type *type)
{
    return !btf_is_func(type) && !btf_is_var(type) && !btf_is_datasec(type) &&
           !btf_is_decl_tag(type);
}

// This and the next functions return what is wrong, or NULL.
static const char *check_use(const struct validator *validator, uint32_t name, uint32_t type)
{
    if (name && !is_name(validator->btf, name))
        return BAD_NAME;
    return type < validator->count && validator->is_type[type] ? NULL : BAD_REFERENCE;
}

static const char *check_item(const struct validator *validator, const struct btf_type *type,
                              uint32_t index)
{
    switch (btf_kind(type)) {
    case BTF_KIND_STRUCT:
    case BTF_KIND_UNION:
        if (btf_member_bit_offset(type, index) > UINT64_C(8) * type->size)
            return "has a member that lies past its end";
        return check_use(validator, btf_members(type)[index].name_off,
                         btf_members(type)[index].type);
    case BTF_KIND_ENUM:
        return check_use(validator, btf_enum(type)[index].name_off, 0);
    case BTF_KIND_ENUM64:
        return check_use(validator, btf_enum64(type)[index].name_off, 0);
    case BTF_KIND_FUNC_PROTO: // the names of parameters are never read
        return check_use(validator, 0, btf_params(type)[index].type);
    case BTF_KIND_DATASEC:
        return btf_var_secinfos(type)[index].type < validator->count ? NULL : BAD_REFERENCE;
    default:
        return NULL;
    }
}

static const char *check_type(const struct validator *validator, const struct btf_type *type)
{
    bool has_target = btf_is_ptr(type) || btf_is_typedef(type) || btf_is_mod(type) ||
                      btf_is_func_proto(type) || btf_is_var(type);
    uint32_t target = btf_is_array(type) ? btf_array(type)->type : has_target ? type->type : 0;
    const char *fault = check_use(validator, type->name_off, target);

    for (uint32_t i = 0; !fault && i < btf_vlen(type); i++)
        fault = check_item(validator, type, i);
    return fault;
}

struct error *btf_validate(const struct btf *btf, uint32_t first)
{
    uint32_t count = libbpf.type_cnt(btf);
    AUTO(free) bool *are_types = xcalloc(count, sizeof *are_types);
    const struct validator validator = {btf, count, are_types};

    for (uint32_t id = 0; id < count; id++)
        are_types[id] = is_type(libbpf.type_by_id(btf, id));
    for (uint32_t id = first; id < count; id++) {
        const char *fault = check_type(&validator, libbpf.type_by_id(btf, id));

        if (fault)
            return error_damaged("BTF type %u %s", id, fault);
    }
    return NULL;
}
