#include "abi/itanium/offset_words.h"

struct lister {
    const struct hierarchy *hierarchy;
    offset_word_list *words;
    struct map listed; // virtual bases by address, and functions by key
};

// clang gives `f() &` and `f() &&` one vcall offset, and gcc gives them two.
uint64_t vcall_key(const struct shape *shape, const struct virtual_function *function)
{
    bool ignores_references = shape->record->toolchain->compiler == COMPILER_CLANG;

    return function->method && ignores_references
               ? method_key(function->method, QUALIFIER_CONST | QUALIFIER_VOLATILE)
               : function->key;
}

static void add_vcall_offsets(struct lister *lister, struct subobject *subobject)
{
    const struct shape *shape = subobject->shape;
    struct subobject *primary = subobject_primary(lister->hierarchy, subobject);

    if (primary && !primary->is_virtual)
        add_vcall_offsets(lister, primary);
    ARRAY_EACH (function, shape->functions, shape->function_count)
        if (map_add(&lister->listed, vcall_key(shape, function)))
            VECTOR_PUSH(lister->words, (struct offset_word){subobject, function});
    ARRAY_EACH (base, subobject->bases, subobject->base_count)
        if (!(*base)->is_virtual && *base != primary)
            add_vcall_offsets(lister, *base);
}

// A primary base's words come first, so that they are where its own code expects them.
static void add_words(struct lister *lister, struct subobject *subobject)
{
    const struct shape *shape = subobject->shape;
    struct subobject *primary = subobject_primary(lister->hierarchy, subobject);

    if (primary)
        add_words(lister, primary);
    ARRAY_EACH (base, shape->virtual_bases, shape->virtual_base_count) {
        struct subobject *found = hierarchy_virtual_base(lister->hierarchy, base->type->name);

        if (map_add(&lister->listed, (uintptr_t)found))
            VECTOR_PUSH(lister->words, (struct offset_word){found, NULL});
    }
    if (subobject->is_virtual)
        add_vcall_offsets(lister, subobject);
}

void list_offset_words(const struct hierarchy *hierarchy, struct subobject *owner,
                       offset_word_list *words)
{
    struct lister lister = {.hierarchy = hierarchy, .words = words};

    add_words(&lister, owner);
    map_free(&lister.listed);
}

static bool matches_stated_positions(const struct subobject *subobject)
{
    for (uint32_t i = 0; i < subobject->base_count; i++) {
        int64_t stated = subobject->shape->record->bases[i].vtable_offset;
        const struct subobject *base = subobject->bases[i];

        if (base->is_virtual && stated && stated != base->vtable_offset)
            return false;
        if (!base->is_virtual && base->shape == subobject->shape->primary &&
            !matches_stated_positions(base))
            return false;
    }
    return true;
}

unsigned locate_vbase_offsets(struct hierarchy *hierarchy)
{
    const unsigned sizes[] = {hierarchy->complete->shape->record->toolchain->target.pointer_size,
                              4};
    AUTO(free) offset_word_list words = {0};

    list_offset_words(hierarchy, hierarchy->complete, &words);
    for (size_t attempt = 0; attempt < ARRAY_LENGTH(sizes); attempt++) {
        for (size_t i = 0; i < words.count; i++)
            if (!words.items[i].function)
                words.items[i].subobject->vtable_offset = offset_word_position(i, sizes[attempt]);
        if (matches_stated_positions(hierarchy->complete))
            return sizes[attempt];
    }
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
        (*base)->vtable_offset = 0;
    return 0;
}
