#include "frontend/dwarf/scan/nameless.h"

#include "base/text.h"
#include "frontend/dwarf/scan/deferred.h"

enum {
    MAX_CHAIN_LENGTH = 16, // of arrays, pointers and qualifiers between a use and its type
};

struct lambda {
    uint32_t scope, line, index;
};

// Few entries lead to a nameless type. Marking the offsets of those that do spares following the
// type of every member.
struct trail {
    entry_list types; // the nameless ones
    uint8_t *marks;   // a bit for each byte of the unit
};

static inline bool is_nameless_type(const struct entry *entry)
{
    return !entry->name && entry->origin_class != CLASS_SIGNATURE &&
           (tag_is_record(entry->tag) || entry->tag == DW_TAG_enumeration_type);
}

// Returns whether the mark is new.
static bool mark(struct trail *trail, const struct entry *entry)
{
    uint8_t *byte = &trail->marks[entry->offset / 8];
    uint8_t before = *byte;

    *byte |= 1U << entry->offset % 8;
    return *byte != before;
}

static inline bool is_marked(const uint8_t *marks, uint32_t offset)
{
    return marks[offset / 8] >> offset % 8 & 1;
}

static void lay_trail(struct trail *trail, const struct outline *outline)
{
    const uint32_t *type_offsets = outline->type_offsets.items;

    trail->marks = xcalloc(outline->root.unit->bytes.size / 8 + 1, 1);
    VECTOR_EACH (index, &outline->landmarks)
        if (is_nameless_type(outline_entry(outline, *index))) {
            VECTOR_PUSH(&trail->types, *index);
            mark(trail, outline_entry(outline, *index));
        }

    bool has_grown = trail->types.count > 0;
    for (int round = 0; has_grown && round < MAX_CHAIN_LENGTH; round++) {
        has_grown = false;
        VECTOR_EACH (index, &outline->wrappers)
            if (is_marked(trail->marks, type_offsets[*index]))
                has_grown |= mark(trail, outline_entry(outline, *index));
    }
}

// The nameless type that an entry uses, or 0. `is_direct` is false through an array or a pointer.
static uint32_t find_used_type(const struct outline *outline, uint32_t index, bool *is_direct)
{
    *is_direct = true;
    for (int steps = 0; steps < MAX_CHAIN_LENGTH && (index = outline_type_of(outline, index));
         steps++) {
        const struct entry *type = outline_entry(outline, index);

        if (!tag_is_wrapper(type->tag))
            return is_nameless_type(type) ? index : 0;
        *is_direct &= type->tag != DW_TAG_array_type && type->tag != DW_TAG_pointer_type;
    }
    return 0;
}

// gcc gives a closure's functions away by their names; clang makes it the only kind of `class`
// that goes without a name in practice.
static bool looks_like_closure(const struct outline *outline, uint32_t index)
{
    if (outline->toolchain.compiler != COMPILER_GCC)
        return outline_entry(outline, index)->tag == DW_TAG_class_type;
    OUTLINE_EACH_CHILD (child, outline, index) {
        const struct entry *function = outline_entry(outline, child);

        if (function->tag == DW_TAG_subprogram && function->name &&
            (strstr(function->name, "<lambda>") || starts_with(function->name, "operator()")))
            return true;
    }
    return false;
}

bool is_named_by_typedef(const struct outline *outline, uint32_t index)
{
    uint32_t namer = outline_entry(outline, index)->namer;
    bool is_direct = false;

    return tag_is_typedef(outline_entry(outline, namer)->tag) &&
           find_used_type(outline, namer, &is_direct) && is_direct;
}

static void offer_name(struct outline *outline, uint32_t user_index)
{
    const struct entry *user = outline_entry(outline, user_index);
    bool is_direct;
    uint32_t index = find_used_type(outline, user_index, &is_direct);
    struct entry *type = &outline->entries.items[index];

    // In C++ a nameless type travels far as a template argument; only its own scope can name it.
    if (index == 0 || (outline->toolchain.language == LANGUAGE_CXX && user->parent != type->parent))
        return;
    if (!type->namer ||
        (is_direct && tag_is_typedef(user->tag) && !is_named_by_typedef(outline, index)))
        type->namer = user_index;
}

static int compare_lambdas(const void *a, const void *b)
{
    const struct lambda *first = a;
    const struct lambda *second = b;

    if (first->scope != second->scope)
        return COMPARE(first->scope, second->scope);
    return first->line != second->line ? COMPARE(first->line, second->line)
                                       : COMPARE(first->index, second->index);
}

// Numbers go by source order, since the compilers emit lambdas in different orders, and a line
// number in a name would change with every edit.
static void number_lambdas(struct outline *outline, const struct trail *trail)
{
    SCOPED_VECTOR(struct lambda) lambdas = {0};

    VECTOR_EACH (index, &trail->types) {
        const struct entry *type = outline_entry(outline, *index);

        if (!tag_is_record(type->tag) || (type->flags & ENTRY_HAS_LINKAGE_NAME) ||
            (type->namer && outline_entry(outline, type->namer)->tag != DW_TAG_variable) ||
            !looks_like_closure(outline, *index))
            continue;
        VECTOR_PUSH(&lambdas,
                    (struct lambda){type->namer ? type->namer : type->parent, type->line, *index});
    }
    VECTOR_SORT(&lambdas, compare_lambdas);
    for (uint32_t i = 0, number = 0; i < lambdas.count; i++) {
        struct entry *lambda = &outline->entries.items[lambdas.items[i].index];

        number = i > 0 && lambdas.items[i].scope == lambdas.items[i - 1].scope ? number + 1 : 1;
        lambda->flags |= ENTRY_IS_LAMBDA;
        lambda->line = number;
    }
}

static bool can_give_name(const struct outline *outline, const struct entry *user)
{
    return user->tag == DW_TAG_member || user->tag == DW_TAG_typedef ||
           (user->tag == DW_TAG_variable &&
            (outline_entry(outline, user->parent)->flags & ENTRY_KEEPS_VARIABLES));
}

// Offers the names of the deferred members from `*position` on that lie before `offset`.
static void offer_deferred_names(struct outline *outline, const uint8_t *marks, uint32_t *position,
                                 uint64_t offset)
{
    const struct deferred_child *children = outline->deferred.items;
    uint32_t next = *position;

    for (size_t count = outline->deferred.count; next < count; next++) {
        if (!is_marked(marks, children[next].type_offset))
            continue;
        if (children[next].offset > offset)
            break;

        uint32_t index = read_deferred_child(outline, next);
        if (can_give_name(outline, outline_entry(outline, index)))
            offer_name(outline, index);
    }
    *position = next;
}

// The first use of a type counts, so they are taken in the order of the file.
static void offer_names(struct outline *outline, const uint8_t *marks)
{
    const uint32_t *type_offsets = outline->type_offsets.items;
    uint32_t position = 0;

    for (uint32_t index = 1, count = (uint32_t)outline->entries.count; index < count; index++) {
        if (!is_marked(marks, type_offsets[index]) ||
            !can_give_name(outline, outline_entry(outline, index)))
            continue;
        offer_deferred_names(outline, marks, &position, outline_entry(outline, index)->offset);
        offer_name(outline, index);
    }
    offer_deferred_names(outline, marks, &position, UINT64_MAX);
}

void name_the_nameless(struct outline *outline)
{
    struct trail trail = {0};

    lay_trail(&trail, outline);
    if (trail.types.count)
        offer_names(outline, trail.marks);
    if (outline->toolchain.language == LANGUAGE_CXX)
        number_lambdas(outline, &trail);
    VECTOR_FREE(&trail.types);
    free(trail.marks);
}
