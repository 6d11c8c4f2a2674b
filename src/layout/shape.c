#include "layout/shape.h"

#include "base/hash.h"
#include "base/vector.h"
#include "layout/alignment.h"
#include "layout/cxx_abi.h"
#include "layout/declarations.h"
#include "layout/extent.h"
#include "layout/signature.h"
#include "layout/verify.h"

enum {
    MAX_SHAPE_DEPTH = 2048,
    DESTRUCTOR_KEY = 1,
};

const char *basis_name(enum basis basis)
{
    static const char *const names[] = {"unknown", "stated", "vtable", "derived"};

    return names[basis];
}

void shapes_free(struct shapes *shapes)
{
    memo_free(&shapes->memo);
    arena_free(&shapes->arena);
}

struct shapes shapes_branch(struct shapes *shapes, size_t expected)
{
    return (struct shapes){.catalog = shapes->catalog,
                           .abi_of = shapes->abi_of,
                           .memo = memo_branch(&shapes->memo, expected)};
}

void shapes_close_branch(struct shapes *branch, struct shapes *shapes)
{
    arena_adopt(&shapes->arena, &branch->arena);
    memo_free(&branch->memo);
}

const struct shape *shape_of_type(struct shapes *shapes, const struct type *type)
{
    type = type_bare(type);
    if (type->kind != TYPE_RECORD)
        return NULL;

    const struct record *record = type->record ? type->record : resolve_declaration(shapes, type);
    return record ? shape_of(shapes, record) : NULL;
}

bool shape_has_own_vfptr(const struct shape *shape)
{
    ARRAY_EACH (member, shape->record->members, shape->record->member_count)
        if (member->is_vfptr)
            return true;
    return false;
}

const struct shape *shape_dynamic_base_at_start(const struct shape *shape)
{
    for (uint32_t i = 0; i < shape->record->base_count; i++) {
        const struct base *stated = &shape->record->bases[i];
        const struct shape *base = shape->bases[i].shape;

        if (!stated->is_virtual && stated->offset == 0 && base && base->is_dynamic)
            return base;
    }
    return NULL;
}

static void link_bases(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;
    struct shape_base *bases = ARENA_ARRAY(&shapes->arena, struct shape_base, record->base_count);
    SCOPED_VECTOR(struct shape_base) virtual_bases = {0};
    SCOPED(map_free) struct map seen = {0};

    shape->subobject_count = 1;
    for (uint32_t i = 0; i < record->base_count; i++) {
        const struct base *stated = &record->bases[i];
        const struct shape *base = shape_of_type(shapes, stated->type);

        bases[i] = (struct shape_base){stated->type, base};
        if (stated->is_virtual && map_add(&seen, (uintptr_t)stated->type->name))
            VECTOR_PUSH(&virtual_bases, bases[i]);
        if (!stated->is_virtual)
            shape->subobject_count += base ? MIN(base->subobject_count, UINT32_MAX) : 1;
        shape->has_opaque_base |= !base || base->has_opaque_base;
        shape->is_dynamic |= stated->is_virtual || (base && base->is_dynamic);
        if (!base)
            continue;
        shape->has_virtual_destructor |= base->has_virtual_destructor;
        ARRAY_EACH (inherited, base->virtual_bases, base->virtual_base_count)
            if (map_add(&seen, (uintptr_t)inherited->type->name))
                VECTOR_PUSH(&virtual_bases, *inherited);
    }
    shape->bases = bases;
    shape->virtual_bases = ARENA_COPY_VECTOR(&shapes->arena, &virtual_bases);
    shape->virtual_base_count = (uint32_t)virtual_bases.count;
}

// The return type is left out, as an override may narrow it.
uint64_t method_key(const struct method *method, unsigned counted_qualifiers)
{
    const struct type *type = method->type;
    uint64_t key = hash_mix_string((type->qualifiers & counted_qualifiers) * 2U + type->is_variadic,
                                   method->name);

    for (uint32_t i = 0; i < type->parameter_count; i++)
        key = hash_mix(key, type_bare(type->parameters[i])->meaning);
    return method->is_destructor ? DESTRUCTOR_KEY : key;
}

const struct virtual_function *shape_find_function(const struct shapes *shapes,
                                                   const struct shape *shape, uint64_t key)
{
    if (shape->function_count == 0)
        return NULL;
    return memo_find(&shapes->memo, hash_mix(hash_pointer(shape), key));
}

// A class that inherits a virtual destructor and declares none gets one after its other functions.
static void list_functions(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;
    bool needs_destructor = shape->has_virtual_destructor;

    struct virtual_function *functions = ARENA_ARRAY(
        &shapes->arena, struct virtual_function, record->virtual_method_count + needs_destructor);

    ARRAY_EACH (method, record->virtual_methods, record->virtual_method_count) {
        functions[shape->function_count++] =
            (struct virtual_function){method, method_key(method, ~0U)};
        shape->has_virtual_destructor |= method->is_destructor;
        needs_destructor &= !method->is_destructor;
    }
    if (needs_destructor)
        functions[shape->function_count++] = (struct virtual_function){NULL, DESTRUCTOR_KEY};
    for (uint32_t i = shape->function_count; i-- > 0;) // of two with one key, the later counts
        memo_note(&shapes->memo, hash_mix(hash_pointer(shape), functions[i].key), &functions[i]);
    shape->functions = functions;
    shape->is_dynamic |= shape->function_count > 0 || shape_has_own_vfptr(shape);
}

static void find_emptiness(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;

    // With no base to explain it, a size above the alignment means unnamed bit-fields.
    shape->may_be_empty = record->toolchain->language == LANGUAGE_CXX && !shape->is_dynamic &&
                          (record->base_count || record->member_count ||
                           record->size <= MAX(record->stated_align, 1));
    shape->is_empty = shape->may_be_empty && record->member_count == 0;

    ARRAY_EACH (base, shape->bases, record->base_count) {
        shape->is_empty &= base->shape && base->shape->is_empty;
        shape->may_be_empty &= !base->shape || base->shape->may_be_empty;
    }
    ARRAY_EACH (member, record->members, record->member_count) {
        const struct type *inner = type_innermost(member->type);
        const struct shape *part = shape_of_type(shapes, inner);

        shape->may_be_empty &= part && part->may_be_empty && inner == type_bare(member->type);
    }
}

static void find_data_end(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;

    shape->data_end = shape->is_dynamic ? record->toolchain->target.pointer_size : 0;
    for (uint32_t i = 0; i < record->base_count; i++) {
        const struct shape *base = shape->bases[i].shape;

        if (!record->bases[i].is_virtual && base && base->data_end)
            shape->data_end = MAX(shape->data_end, record->bases[i].offset + base->data_end);
    }
    ARRAY_EACH (member, record->members, record->member_count) {
        uint64_t end = member_end_bit(shapes, member);

        if (end != UNKNOWN)
            shape->data_end = MAX(shape->data_end, bits_to_bytes(end));
    }
}

static void find_plain_align(struct shapes *shapes, struct shape *shape)
{
    shape->plain_align = 1;
    ARRAY_EACH (base, shape->bases, shape->record->base_count)
        shape->plain_align = MAX(shape->plain_align, base->shape ? base->shape->plain_align : 1);
    ARRAY_EACH (member, shape->record->members, shape->record->member_count) {
        uint64_t align = type_plain_align(shapes, member->type);

        shape->plain_align = MAX(shape->plain_align, align);
    }
}

static void add_rows_of(struct shape *shape, const struct shape *part, bool is_always_open)
{
    shape->row_count += 1 + (part && is_always_open ? MIN(part->row_count, UINT32_MAX) : 0);
    shape->expanded_row_count += 1 + (part ? MIN(part->expanded_row_count, UINT32_MAX) : 0);
}

// A type can hold another twice, and so double at each level. Counting first lets that be refused
// before any work is done.
static void count_rows(struct shapes *shapes, struct shape *shape)
{
    const struct record *record = shape->record;

    for (uint32_t i = 0; i < record->base_count; i++)
        if (!record->bases[i].is_virtual)
            add_rows_of(shape, shape->bases[i].shape, true);
    ARRAY_EACH (member, record->members, record->member_count)
        add_rows_of(shape, shape_of_type(shapes, member->type), !member->name);
    ARRAY_EACH (variant, record->variants, record->variant_count)
        add_rows_of(shape, shape_of_type(shapes, variant->type), true);
}

uint64_t shape_count_inner_rows(const struct shape *shape, bool is_expanded)
{
    struct shape whole = *shape;

    ARRAY_EACH (base, shape->virtual_bases, shape->virtual_base_count)
        add_rows_of(&whole, base->shape, true);
    return (is_expanded ? whole.expanded_row_count : whole.row_count) - shape->record->member_count;
}

static bool ends_in_slice(const struct record *record)
{
    const struct type *tail = record->members[record->member_count - 1].type;

    return tail->has_variable_length || (tail->kind == TYPE_ARRAY && tail->count == UNKNOWN);
}

// Only the units that point to a Rust struct show that its last member is a slice. The others
// describe the same struct, so they are given that unit's record.
static const struct record *best_description(const struct shapes *shapes,
                                             const struct record *record)
{
    if (record->toolchain->language != LANGUAGE_RUST || record->is_variant ||
        record->member_count == 0 || ends_in_slice(record))
        return record;
    for (const struct definition *each = catalog_find_name(shapes->catalog, record->name); each;
         each = each->next_namesake) {
        const struct record *other = each->record;
        uint32_t last = record->member_count - 1;

        if (other->toolchain == record->toolchain && other->size == record->size &&
            other->member_count == record->member_count && ends_in_slice(other) &&
            other->members[last].name == record->members[last].name &&
            other->members[last].bit_offset == record->members[last].bit_offset)
            return other;
    }
    return record;
}

const struct shape *shape_of(struct shapes *shapes, const struct record *record)
{
    const void *known;
    struct question question;

    if (memo_recall(&shapes->memo, record->identity, &known))
        return known;
    if (shapes->depth == MAX_SHAPE_DEPTH) {
        shapes->memo.loops++; // this too depends on where the asking began
        return NULL;
    }

    struct shape *shape = ARENA_NEW(&shapes->arena, struct shape);
    shape->record = best_description(shapes, record);
    shape->abi = shapes->abi_of(&record->toolchain->target);
    memo_open(&shapes->memo, &question, record->identity);
    shapes->depth++;
    link_bases(shapes, shape);
    count_rows(shapes, shape);
    list_functions(shapes, shape);
    find_emptiness(shapes, shape);
    find_data_end(shapes, shape);
    verify_parts(shapes, shape);
    shape->abi->classify(shapes, shape);
    derive_alignment(shapes, shape);
    if (shape->abi->finish)
        shape->abi->finish(shapes, shape);
    find_plain_align(shapes, shape);
    compute_signatures(shapes, shape);
    shapes->depth--;
    return memo_close(&shapes->memo, &question, shape);
}
