#include "abi/covariance.h"

struct result_adjustment adjust_result(struct layouts *layouts, const struct method *overrider,
                                       const struct method *overridden)
{
    const struct type *derived = overrider ? method_returned_class(overrider) : NULL;
    const struct type *base = overridden ? method_returned_class(overridden) : NULL;

    if (!derived || !base || derived->name == base->name)
        return (struct result_adjustment){0};

    const struct shape *shape = shape_of_type(layouts->shapes, derived);
    const struct class_symbol *vtable =
        shape && shape->virtual_base_count ? layouts->find_vtable(layouts->context, shape) : NULL;
    SCOPED(arena_free) struct arena arena = {0};
    struct hierarchy hierarchy;

    if (shape && succeeded(layout_place(layouts, shape, vtable, &arena, &hierarchy)))
        ARRAY_EACH (each, hierarchy.all, hierarchy.count) {
            const struct subobject *found = *each;

            if (found->name == base->name)
                return (struct result_adjustment){
                    .is_needed = found->root->is_virtual || found->offset != 0,
                    .is_virtual = found->root->is_virtual,
                    .offset = offset_between(0, found->offset),
                };
        }
    return (struct result_adjustment){
        .is_needed = true, .offset = UNKNOWN_ADJUSTMENT, .unresolved = derived};
}
