#include "model/type.h"

#include "model/spelling.h"

const struct type *type_bare_qualified(const struct type *type, unsigned *qualifiers)
{
    for (;; type = type->target) {
        if (type->kind == TYPE_CONST)
            *qualifiers |= QUALIFIER_CONST;
        else if (type->kind == TYPE_VOLATILE)
            *qualifiers |= QUALIFIER_VOLATILE;
        else if (type->kind == TYPE_RESTRICT)
            *qualifiers |= QUALIFIER_RESTRICT;
        else if (type->kind != TYPE_TYPEDEF)
            return type;
    }
}

const struct type *type_bare(const struct type *type)
{
    unsigned qualifiers = 0;

    return type_bare_qualified(type, &qualifiers);
}

const struct type *type_innermost(const struct type *type)
{
    type = type_bare(type);
    while (type->kind == TYPE_ARRAY || type->kind == TYPE_ATOMIC)
        type = type_bare(type->target);
    return type;
}

const char *record_kind_name(enum record_kind kind)
{
    return kind == RECORD_UNION ? "union" : kind == RECORD_CLASS ? "class" : "struct";
}

const struct type *method_returned_class(const struct method *method)
{
    const struct type *result = type_bare(method->type->target);

    if (!type_is_pointer(result) || type_bare(result->target)->kind != TYPE_RECORD)
        return NULL;
    return type_bare(result->target);
}

const struct type *alias_target(const struct type *type)
{
    type = type_bare(type);
    return type->kind == TYPE_ATOMIC ? type_bare(type->target) : type;
}

bool has_internal_linkage(const char *name)
{
    return strstr(name, ANONYMOUS_NAMESPACE) || strstr(name, "()::");
}
