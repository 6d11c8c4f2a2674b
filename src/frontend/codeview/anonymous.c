#include "frontend/codeview/anonymous.h"

#include "model/spelling.h"

enum {
    MAX_NESTING_DEPTH = 32,
    MAX_SCALAR_ALIGN = 16,
};

// Some neighbouring members, and the bytes that they must stay within.
struct run {
    const struct flat_member *first, *end;
    uint64_t start, limit;
};

struct nester {
    struct store *store;
    const struct record *parent;
    unsigned depth;
};

static uint64_t end_byte(const struct flat_member *flat)
{
    return flat->offset + (flat->size == UNKNOWN ? 1 : flat->size);
}

// Whether a member cannot follow the one before it in a struct.
static bool goes_back(const struct flat_member *flat)
{
    const struct member *previous = &flat[-1].member;

    return flat->member.bit_offset < (previous->bit_size ? previous->bit_offset + previous->bit_size
                                                         : 8 * end_byte(flat - 1));
}

// The alignment that a type shows by the sizes of its scalars. It only decides how much tail
// padding a rebuilt union claims, so it need not look deep.
static uint64_t apparent_align(const struct type *type, unsigned depth)
{
    uint64_t align = 1;

    type = type_innermost(type);
    if (!type->record)
        return type->stated_size == UNKNOWN || !type->stated_size
                   ? 1
                   : MIN(lowest_bit(type->stated_size), MAX_SCALAR_ALIGN);
    if (depth == 0)
        return 1;
    for (uint32_t i = 0; i < MIN(type->record->member_count, MAX_SCALAR_ALIGN); i++) {
        uint64_t inner = apparent_align(type->record->members[i].type, depth - 1);

        align = MAX(align, inner);
    }
    return type->record->size ? MIN(align, lowest_bit(type->record->size)) : align;
}

static uint64_t size_of_run(struct run run)
{
    uint64_t end = run.start;
    uint64_t align = 1;

    for (const struct flat_member *each = run.first; each < run.end; each++) {
        uint64_t own = apparent_align(each->member.type, 2);

        end = MAX(end, end_byte(each));
        align = MAX(align, each->offset ? MIN(own, lowest_bit(each->offset)) : own);
    }
    while (align > 1 && run.start + align_up(end - run.start, align) > run.limit)
        align /= 2; // it is packed
    return align_up(end - run.start, align);
}

static void add_flat(const struct flat_member *flat, uint64_t start, member_list *members)
{
    VECTOR_PUSH(members, flat->member);
    VECTOR_LAST(members)->bit_offset -= 8 * start;
}

static void add_struct_members(struct nester *nester, struct run run, member_list *members);
static void add_union_members(struct nester *nester, struct run run, member_list *members);

static void add_anonymous(struct nester *nester, enum record_kind kind, struct run run,
                          uint64_t outer_start, member_list *outer)
{
    const struct record *parent = nester->parent;
    AUTO(free) char *name = xasprintf("%s::%s", parent->name, UNNAMED_TAG);
    AUTO(free) member_list members = {0};
    struct record record = {.name = store_string(nester->store, name),
                            .kind = kind,
                            .naming = NAMED_BY_NOTHING,
                            .size = size_of_run(run),
                            .toolchain = parent->toolchain};

    run.limit = run.start + record.size;
    nester->depth++;
    (kind == RECORD_UNION ? add_union_members : add_struct_members)(nester, run, &members);
    nester->depth--;
    record.members = members.items;
    record.member_count = (uint32_t)members.count;

    struct type type = {.kind = TYPE_RECORD,
                        .record_kind = kind,
                        .naming = NAMED_BY_NOTHING,
                        .name = record.name,
                        .stated_size = UNKNOWN,
                        .record = store_record(nester->store, &record),
                        .toolchain = parent->toolchain};
    VECTOR_PUSH(outer, (struct member){.type = store_type(nester->store, &type),
                                       .bit_offset = 8 * (run.start - outer_start),
                                       .access = run.first->member.access});
}

// An arm that is a flexible array has no bytes, so the next one does not seem to go back.
static bool starts_arm(const struct flat_member *flat, uint64_t start)
{
    return flat->offset == start && (goes_back(flat) || flat[-1].size == 0);
}

static void add_union_members(struct nester *nester, struct run run, member_list *members)
{
    for (struct run arm = run; arm.first < run.end; arm.first = arm.end) {
        for (arm.end = arm.first + 1; arm.end < run.end && !starts_arm(arm.end, run.start);)
            arm.end++;
        if (arm.end - arm.first == 1 && arm.first->member.bit_offset == 8 * run.start)
            add_flat(arm.first, run.start, members);
        else
            add_anonymous(nester, RECORD_STRUCT, arm, run.start, members);
    }
}

// Just past the last member of the union whose last arm starts at `last_arm`. That arm takes the
// members that start within the union so far.
static const struct flat_member *find_union_end(struct run run, const struct flat_member *last_arm)
{
    const struct flat_member *each = run.first;
    uint64_t end = 0;

    for (; each < run.end && (each <= last_arm || each->offset < end); each++)
        end = MAX(end, end_byte(each));
    return each;
}

// Finds the union that starts with `run.first`, if there is one, and narrows the run to it.
static bool narrow_to_union(struct run *run, const struct flat_member *last_arm)
{
    if (!last_arm)
        return false;

    const struct flat_member *end = find_union_end(*run, last_arm);
    for (const struct flat_member *each = run->first; each < end; each++)
        if (each->offset < run->first->offset)
            return false;
    run->start = run->first->offset;
    run->limit = end < run->end ? MIN(end->offset, run->limit) : run->limit;
    run->end = end;
    return true;
}

// For each member, the last one after it that goes back to its offset, or NULL.
static const struct flat_member **find_last_arms(struct run run)
{
    const struct flat_member **last_arms = xcalloc((size_t)(run.end - run.first), sizeof(void *));
    SCOPED(map_free) struct map by_offset = {0};

    for (const struct flat_member *each = run.end; each-- > run.first + 1;) {
        if (goes_back(each) && !map_has(&by_offset, each->offset))
            map_put(&by_offset, each->offset, each);
        if (each[-1].size != 0)
            last_arms[each - 1 - run.first] = map_get(&by_offset, each[-1].offset);
    }
    return last_arms;
}

static void add_struct_members(struct nester *nester, struct run run, member_list *members)
{
    AUTO(free) const struct flat_member **last_arms = find_last_arms(run);

    for (const struct flat_member *each = run.first; each < run.end;) {
        struct run inner = {each, run.end, run.start, run.limit};

        if (nester->depth < MAX_NESTING_DEPTH &&
            narrow_to_union(&inner, last_arms[each - run.first])) {
            add_anonymous(nester, RECORD_UNION, inner, run.start, members);
            each = inner.end;
        } else {
            add_flat(each++, run.start, members);
        }
    }
}

// Only C and C++ keep a struct's members in the order of their declaration.
void nest_anonymous_members(struct store *store, const struct record *parent,
                            const flat_member_list *flat, member_list *nested)
{
    struct nester nester = {store, parent, 0};

    if (flat->count == 0)
        return;

    struct run all = {flat->items, flat->items + flat->count, 0, parent->size};
    if (!is_c_family(parent->toolchain))
        VECTOR_EACH (each, flat)
            add_flat(each, 0, nested);
    else if (parent->kind == RECORD_UNION)
        add_union_members(&nester, all, nested);
    else
        add_struct_members(&nester, all, nested);
}
