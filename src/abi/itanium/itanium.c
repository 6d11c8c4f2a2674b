#include "abi/itanium/itanium.h"

#include "abi/itanium/classify.h"
#include "abi/itanium/derive_offsets.h"
#include "abi/itanium/footprint.h"
#include "abi/itanium/offset_words.h"
#include "abi/itanium/read_offsets.h"
#include "abi/itanium/vtables.h"

// Section 2.3: a pointer to a member function carries an adjustment for `this` too.
static uint64_t member_pointer_size(const struct type *pointer)
{
    uint64_t words = type_bare(pointer->target)->kind == TYPE_FUNCTION ? 2 : 1;

    return words * pointer->toolchain->target.pointer_size;
}

static void place_virtual_bases(struct hierarchy *hierarchy, const struct class_symbol *vtable)
{
    if (!is_c_family(hierarchy->complete->shape->record->toolchain))
        return;
    if (vtable && read_virtual_base_offsets(hierarchy, vtable))
        return;
    if (!hierarchy->complete->shape->has_opaque_base && locate_vbase_offsets(hierarchy))
        derive_virtual_base_offsets(hierarchy);
}

static void list_footprints(struct shapes *shapes, const struct shape *shape,
                            footprint_list *footprints)
{
    list_footprints_if_packed(shapes, shape, false, footprints);
}

const struct cxx_abi itanium_abi = {
    .offset_table = "vtable",
    .classify = itanium_classify,
    .member_pointer_size = member_pointer_size,
    .place_virtual_bases = place_virtual_bases,
    .list_footprints = list_footprints,
    .list_base_footprints = list_base_footprints,
    .build_vtables = itanium_build_vtables,
};
