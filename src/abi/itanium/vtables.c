#include "abi/itanium/vtables.h"

#include "abi/covariance.h"
#include "abi/itanium/confirm.h"
#include "abi/itanium/offset_words.h"
#include "abi/itanium/table_names.h"
#include "abi/overrider.h"

// A slot while its table is being built, from the innermost primary base outwards.
struct draft_slot {
    enum slot_role role;
    const struct virtual_function *introduced; // whose return type callers expect
    const struct virtual_function *latest;     // the outermost function that has taken it over
    const struct subobject *declarer;          // of that function
};

struct builder {
    struct layouts *layouts;
    struct layout *layout;
    struct hierarchy *hierarchy;
    struct arena *arena;
    struct overriders overriders;
    unsigned word_size;
    VECTOR(struct vftable) tables;
    VECTOR(struct draft_slot) slots;
    struct map slot_by_key; // to the index of the newest, plus 1
    bool contradicts_stated_slots;
};

// An override takes over its base's slot, unless the result needs adjusting: then it gets a new
// one, and the old one a thunk. DWARF's own slot number settles it without the returned class.
static bool takes_over(struct builder *builder, const struct virtual_function *function,
                       size_t index)
{
    const struct method *method = function->method;

    if (method && method->stated_slot != UNKNOWN)
        return method->stated_slot < builder->slots.count;
    return !adjust_result(builder->layouts, method, builder->slots.items[index].latest->method)
                .is_needed;
}

static void add_function(struct builder *builder, const struct subobject *class,
                         const struct virtual_function *function)
{
    const struct method *method = function->method;
    bool is_destructor = !method || method->is_destructor;
    size_t index = (uintptr_t)map_get(&builder->slot_by_key, function->key) - 1;

    if (index == SIZE_MAX || !takes_over(builder, function, index)) {
        index = builder->slots.count;
        map_put(&builder->slot_by_key, function->key,
                (void *)(index + 1)); // NOLINT(performance-no-int-to-ptr)
        VECTOR_PUSH(&builder->slots,
                    (struct draft_slot){is_destructor ? SLOT_COMPLETE_DESTRUCTOR : SLOT_FUNCTION,
                                        function, NULL, NULL});
        if (is_destructor)
            VECTOR_PUSH(&builder->slots,
                        (struct draft_slot){SLOT_DELETING_DESTRUCTOR, function, NULL, NULL});
    }
    for (size_t i = index; i <= index + is_destructor; i++) {
        builder->slots.items[i].latest = function;
        builder->slots.items[i].declarer = class;
    }
    if (method && method->stated_slot != UNKNOWN && method->stated_slot != index)
        builder->contradicts_stated_slots = true;
}

static void add_functions(struct builder *builder, const struct subobject *class)
{
    const struct subobject *primary = subobject_primary(builder->hierarchy, class);

    if (primary)
        add_functions(builder, primary);
    ARRAY_EACH (function, class->shape->functions, class->shape->function_count)
        add_function(builder, class, function);
}

// Whether a class between `class` and the slot's declarer has a covariant override, which has a
// slot of its own.
static bool has_covariant_override(const struct builder *builder, const struct subobject *class,
                                   const struct draft_slot *slot)
{
    for (; class != slot->declarer; class = subobject_primary(builder->hierarchy, class))
        if (shape_find_function(builder->hierarchy->shapes, class->shape, slot->latest->key))
            return true;
    return false;
}

// Calls reach a slot only through the classes that really lie at this table's vfptr. Past a
// covariant override, clang fills the slot regardless. gcc still leaves it empty where a class that
// has a covariant thunk there, other than the overrider, has lost its primary base.
static bool is_reachable(const struct builder *builder, const struct subobject *class,
                         const struct draft_slot *slot, const struct subobject *overrider)
{
    const struct hierarchy *hierarchy = builder->hierarchy;
    bool is_clang = class->shape->record->toolchain->compiler == COMPILER_CLANG;
    bool is_declared = false;

    for (; class != slot->declarer; class = subobject_primary(hierarchy, class)) {
        is_declared |=
            shape_find_function(hierarchy->shapes, class->shape, slot->latest->key) != NULL;
        if (subobject_lost_primary(hierarchy, class) &&
            (!is_declared ||
             (!is_clang && class != overrider && has_covariant_override(builder, class, slot))))
            return false;
    }
    return true;
}

static enum slot_state stated_state(const struct overrider *overrider)
{
    const struct method *method = overrider->function->method;

    if (!method)
        return STATE_CALLABLE;
    if (method->is_deleted)
        return STATE_DELETED;
    if (method->is_pure)
        return STATE_PURE;
    return overrider->subobject->shape->record->toolchain->compiler == COMPILER_CLANG
               ? STATE_CALLABLE
               : STATE_MAYBE_PURE;
}

// A virtual thunk goes where its vcall offset leads. That is to the overrider, unless clang has
// given the function the offset of another that differs only in `&` or `&&`.
static const struct subobject *thunk_destination(struct builder *builder,
                                                 const struct draft_slot *draft,
                                                 const struct subobject *overrider)
{
    AUTO(free) offset_word_list words = {0};

    uint64_t key = vcall_key(draft->declarer->shape, draft->latest);

    if (draft->latest->key != key)
        list_offset_words(builder->hierarchy, draft->declarer->root, &words);
    VECTOR_EACH (word, &words)
        if (word->function && vcall_key(word->subobject->shape, word->function) == key)
            return find_final_overrider(&builder->overriders, word->subobject, word->function->key)
                .subobject;
    return overrider;
}

static struct vtable_slot finish_slot(struct builder *builder, const struct subobject *owner,
                                      const struct draft_slot *draft)
{
    uint64_t key = draft->latest->key;
    struct overrider overrider = find_final_overrider(&builder->overriders, draft->declarer, key);
    const struct subobject *class = overrider.subobject;
    struct vtable_slot slot = {
        .role = draft->role,
        .state =
            is_reachable(builder, owner, draft, class) ? stated_state(&overrider) : STATE_UNUSED,
        .overrider = class,
        .method = overrider.function->method,
    };

    if (slot.state != STATE_CALLABLE && slot.state != STATE_MAYBE_PURE)
        return slot;
    slot.this_adjust = class->root == owner->root
                           ? offset_between(owner->offset_in_root, class->offset_in_root)
                           : offset_between(owner->offset, class->offset);
    slot.is_virtual_thunk = slot.this_adjust != 0 && class->root != draft->declarer->root;
    if (slot.is_virtual_thunk)
        slot.this_adjust =
            offset_between(owner->offset, thunk_destination(builder, draft, class)->offset);

    struct result_adjustment result =
        adjust_result(builder->layouts, slot.method, draft->introduced->method);
    // A function that took a slot over returns a class with the same address as its base's.
    if (result.unresolved && overrider.function == draft->latest)
        return slot;
    slot.is_covariant = result.is_needed;
    slot.result_is_virtual = result.is_virtual;
    slot.result_adjust = result.offset;
    if (result.unresolved)
        layout_add_unknown(builder->layout, builder->arena,
                           (struct unknown_reason){UNKNOWN_RETURN_CLASS, result.unresolved->name,
                                                   result.unresolved, NULL});
    return slot;
}

static void add_offsets(struct builder *builder, struct vftable *table, struct subobject *owner)
{
    AUTO(free) offset_word_list words = {0};

    list_offset_words(builder->hierarchy, owner, &words);
    table->offsets = ARENA_ARRAY(builder->arena, struct vtable_offset, words.count);
    VECTOR_EACH (word, &words) {
        const struct virtual_function *function = word->function;
        const struct subobject *target =
            function ? find_final_overrider(&builder->overriders, word->subobject, function->key)
                           .subobject
                     : word->subobject;
        bool is_destructor = function && (!function->method || function->method->is_destructor);

        table->offsets[table->offset_count] = (struct vtable_offset){
            .name = !function       ? target->name
                    : is_destructor ? "{dtor}"
                                    : function->method->name,
            .is_vcall = function != NULL,
            .value = target == owner ? 0 : offset_between(owner->offset, target->offset),
            .position = offset_word_position(table->offset_count, builder->word_size),
        };
        table->offset_count++;
    }
}

static void add_table(struct builder *builder, struct subobject *owner)
{
    struct vftable table = {.owner = owner};

    builder->slots.count = 0;
    map_free(&builder->slot_by_key);
    add_functions(builder, owner);
    add_offsets(builder, &table, owner);
    table.slots = ARENA_ARRAY(builder->arena, struct vtable_slot, builder->slots.count);
    VECTOR_EACH (draft, &builder->slots)
        table.slots[table.slot_count++] = finish_slot(builder, owner, draft);
    VECTOR_PUSH(&builder->tables, table);
}

// A primary base shares its class's table, but its own other bases still need theirs.
static void add_tables(struct builder *builder, struct subobject *class, bool has_own)
{
    if (has_own)
        add_table(builder, class);
    ARRAY_EACH (base, class->bases, class->base_count)
        if (!(*base)->is_virtual && (*base)->shape->is_dynamic)
            add_tables(builder, *base, *base != subobject_primary(builder->hierarchy, class));
}

static bool derive_tables(struct builder *builder, struct vtables *vtables)
{
    struct hierarchy *hierarchy = builder->hierarchy;

    builder->word_size = vtables->word_size = locate_vbase_offsets(hierarchy);
    add_tables(builder, hierarchy->complete, true);
    ARRAY_EACH (base, hierarchy->virtual_bases, hierarchy->virtual_base_count)
        if ((*base)->shape->is_dynamic && !(*base)->claimed_by)
            add_tables(builder, *base, true);
    vtables->tables = ARENA_COPY_VECTOR(builder->arena, &builder->tables);
    vtables->count = builder->tables.count;
    name_tables(hierarchy, vtables, builder->arena);

    VECTOR_FREE(&builder->tables);
    VECTOR_FREE(&builder->slots);
    map_free(&builder->slot_by_key);
    map_free(&builder->overriders.above_virtual_bases);
    return builder->word_size && !builder->contradicts_stated_slots;
}

static bool may_have_pure_slot(const struct vtables *vtables)
{
    ARRAY_EACH (table, vtables->tables, vtables->count)
        ARRAY_EACH (slot, table->slots, table->slot_count)
            if (slot->state == STATE_MAYBE_PURE)
                return true;
    return false;
}

const struct vtables *itanium_build_vtables(struct layouts *layouts, struct layout *layout,
                                            const struct class_symbol *symbol, bool is_certain,
                                            struct arena *arena)
{
    const struct shape *shape = layout->shape;
    struct vtables *vtables = ARENA_NEW(arena, struct vtables);

    struct builder builder = {
        .layouts = layouts,
        .layout = layout,
        .hierarchy = &layout->hierarchy,
        .arena = arena,
        .overriders = {.hierarchy = &layout->hierarchy, .arena = arena},
    };

    if (shape->has_opaque_base || !is_c_family(shape->record->toolchain))
        return vtables;
    vtables->basis = BASIS_DERIVED;
    if (!shape->is_dynamic)
        return vtables;

    bool is_sound = derive_tables(&builder, vtables);
    if (is_sound && symbol && symbols_has_content(symbol->symbols, symbol->symbol))
        is_sound = confirm_with_bytes(vtables, symbol) || !is_certain;
    if (!is_sound)
        *vtables = (struct vtables){.basis = BASIS_UNKNOWN};
    if (!is_sound || may_have_pure_slot(vtables)) {
        enum unknown_kind kind = !is_sound                        ? UNKNOWN_VTABLE_MISMATCH
                                 : vtables->basis == BASIS_VTABLE ? UNKNOWN_UNSUPPORTED_SLOTS
                                                                  : UNKNOWN_PURITY;

        layout_add_unknown(layout, arena,
                           (struct unknown_reason){.kind = kind, .subject = shape->record->name});
    }
    return vtables;
}
