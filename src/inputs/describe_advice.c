#include "inputs/describe_advice.h"

#include "advice/declaration.h"
#include "advice/reorder.h"
#include "layout/extent.h"
#include "model/type_text.h"

void describe_reordering(struct inputs *inputs, const struct layout *layout,
                         const struct report_options *wanted, struct report *report,
                         struct arena *arena)
{
    struct shapes *shapes = &inputs->shapes;
    struct reordering found = reorder_members(shapes, layout, wanted->order, arena);
    struct report_reorder *reorder = ARENA_NEW(arena, struct report_reorder);
    SCOPED(text_free) struct text declaration = {0};

    *reorder = (struct report_reorder){
        .refusal = found.refusal,
        .size = found.size,
        .is_proven = found.is_proven,
        .members = ARENA_ARRAY(arena, struct report_placement, found.count)};
    ARRAY_EACH (placed, found.members, found.count) {
        const struct member *member = placed->member;

        text_truncate(&declaration, 0);
        text_add_member_declaration(&declaration, shapes, member);
        reorder->members[reorder->count++] = (struct report_placement){
            .name = member->name,
            .declaration = arena_strdup(arena, text_string(&declaration)),
            .bit_offset = placed->bit_offset,
            .bit_size = member->bit_size ? member->bit_size : 8 * type_size(shapes, member->type),
            .is_moved = placed->is_moved,
        };
    }
    report->reorder = reorder;
}

static bool names_synchronization(const char *name)
{
    static const char *const words[] = {
        "atomic",    "mutex",    "spinlock", "spin_lock",          "rwlock",      "seqlock",
        "semaphore", "refcount", "futex",    "condition_variable", "pthread_cond"};
    struct span keyword = name_keyword(name_last_part(span_of(name), NULL).start);
    AUTO(free) char *word = xstrndup(keyword.start, keyword.length);

    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        if (strcasestr(word, words[i]) && !strstr(word, "attr"))
            return true;
    return ends_with(word, "Lock") && !ends_with(word, "BLock");
}

bool is_synchronization_type(const struct type *type)
{
    for (; type && !type_is_pointer(type) && type->kind != TYPE_MEMBER_POINTER &&
           type->kind != TYPE_ENUM;
         type = type->target)
        if (type->kind == TYPE_ATOMIC ||
            (type->name && type->kind != TYPE_SCALAR && names_synchronization(type->name)))
            return true;
    return false;
}

bool gap_was_requested(struct shapes *shapes, const struct row *gap, const struct row *next,
                       const struct shape *owner)
{
    const struct member *member = next ? next->member : NULL;
    const struct shape *shape = next ? next->shape : owner;
    uint64_t plain = member  ? type_plain_align(shapes, member->type)
                     : shape ? shape->plain_align
                             : 0;
    uint64_t actual = lowest_bit(member ? member_align(shapes, member) : shape ? shape->align : 0);

    return plain && is_c_family(owner->record->toolchain) && actual > plain &&
           align_up(gap->offset, plain) < gap->offset + gap->size &&
           align_up(gap->offset, actual) == gap->offset + gap->size;
}

const char *name_in_source(const struct selected *selected, struct arena *arena)
{
    const struct record *record = selected->shape->record;
    const char *name = selected->name;

    if (!is_c_family(record->toolchain) || record->naming == NAMED_BY_USE || record->is_hidden ||
        has_internal_linkage(name) || strstr(name, "<lambda") || strstr(name, "<unnamed") ||
        strstr(name, "__va_list"))
        return NULL;
    if (record->naming != NAMED_BY_TAG || strpbrk(name, ":<"))
        return name;
    return arena_printf(arena, "%s %s", record_kind_name(record->kind), name);
}
