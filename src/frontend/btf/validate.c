#include "frontend/btf/validate.h"

#include <bpf/btf.h>

#define BAD_NAME "has a name that is not among the strings"
#define BAD_REFERENCE "refers to a type that does not exist"

// No producer shares the tail of a string, so a name that starts inside one is wrong. That is also
// what gives away a module that is read over another kernel's base.
static bool is_name(const struct btf *btf, uint32_t offset)
{
    const char *name = btf__name_by_offset(btf, offset);

    return name && (offset == 0 || name[-1] == '\0');
}

// 0 is void. Functions, variables, sections and tags are numbered like types, but are none.
static bool is_type(const struct btf *btf, uint32_t id)
{
    const struct btf_type *type = id < btf__type_cnt(btf) ? btf__type_by_id(btf, id) : NULL;

    return type && !btf_is_func(type) && !btf_is_var(type) && !btf_is_datasec(type) &&
           !btf_is_decl_tag(type);
}

// This and the next functions return what is wrong, or NULL.
static const char *check_use(const struct btf *btf, uint32_t name, uint32_t type)
{
    return !is_name(btf, name) ? BAD_NAME : !is_type(btf, type) ? BAD_REFERENCE : NULL;
}

static const char *check_item(const struct btf *btf, const struct btf_type *type, uint32_t index)
{
    switch (btf_kind(type)) {
    case BTF_KIND_STRUCT:
    case BTF_KIND_UNION:
        if (btf_member_bit_offset(type, index) > UINT64_C(8) * type->size)
            return "has a member that lies past its end";
        return check_use(btf, btf_members(type)[index].name_off, btf_members(type)[index].type);
    case BTF_KIND_ENUM:
        return check_use(btf, btf_enum(type)[index].name_off, 0);
    case BTF_KIND_ENUM64:
        return check_use(btf, btf_enum64(type)[index].name_off, 0);
    case BTF_KIND_FUNC_PROTO:
        return check_use(btf, btf_params(type)[index].name_off, btf_params(type)[index].type);
    case BTF_KIND_DATASEC:
        return btf_var_secinfos(type)[index].type < btf__type_cnt(btf) ? NULL : BAD_REFERENCE;
    default:
        return NULL;
    }
}

static const char *check_type(const struct btf *btf, const struct btf_type *type)
{
    bool has_target = btf_is_ptr(type) || btf_is_typedef(type) || btf_is_mod(type) ||
                      btf_is_func_proto(type) || btf_is_var(type);
    uint32_t target = btf_is_array(type) ? btf_array(type)->type : has_target ? type->type : 0;
    const char *fault = check_use(btf, type->name_off, target);

    for (uint32_t i = 0; !fault && i < btf_vlen(type); i++)
        fault = check_item(btf, type, i);
    return fault;
}

struct error *btf_validate(const struct btf *btf, uint32_t first)
{
    for (uint32_t id = first; id < btf__type_cnt(btf); id++) {
        const char *fault = check_type(btf, btf__type_by_id(btf, id));

        if (fault)
            return error_damaged("BTF type %u %s", id, fault);
    }
    return NULL;
}
