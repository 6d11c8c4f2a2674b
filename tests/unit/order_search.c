#include "unit.h"

#include "advice/search.h"

enum {
    MAX_ITEMS = 7,
};

static uint32_t next_random(uint32_t *seed, uint32_t limit)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % limit;
}

// Scalars, short arrays and bit-fields, after a base of up to 7 bytes.
static struct packing random_record(uint32_t seed)
{
    struct packing record = {.start = UINT64_C(8) * next_random(&seed, 8), .align = 1};

    for (uint32_t count = 2 + next_random(&seed, MAX_ITEMS - 1); count > 0; count--) {
        uint64_t align = UINT64_C(1) << next_random(&seed, 4);
        struct item item = {.bits = 8 * align * (1 + next_random(&seed, 3)), .align = align};

        if (next_random(&seed, 4) == 0)
            item = (struct item){
                .bits = 1 + next_random(&seed, 8 * (uint32_t)align), .align = align, .unit = align};
        record.align = MAX(record.align, align);
        VECTOR_PUSH(&record.items, item);
    }
    return record;
}

// Sections, a sequence, hot spots a short line apart, and any of the rules for bit-fields.
static void restrict_at_random(struct packing *record, uint32_t seed)
{
    static const struct hot_spot spot = {0, 1};
    struct frontier frontier = packing_start(record);
    uint32_t section = 0;

    record->bit_field_rule = next_random(&seed, 3);
    record->cache_line = 16;
    VECTOR_EACH (item, &record->items) {
        item->section = section += next_random(&seed, 8) == 0;
        item->is_sequenced = next_random(&seed, 3) == 0;
        item->present_offset = packing_place(record, item, &frontier) / 8;
        if (!item->unit && next_random(&seed, 3) == 0)
            item->hot_spots = (struct hot_spots){&spot, 1};
    }
}

static uint64_t smallest_permutation(const struct packing *record, uint32_t *order, size_t fixed)
{
    uint64_t smallest = fixed == record->items.count && packing_allows(record, order)
                            ? packing_size_of_order(record, order)
                            : UINT64_MAX;

    for (size_t i = fixed; i < record->items.count; i++) {
        SWAP(order[fixed], order[i]);
        uint64_t size = smallest_permutation(record, order, fixed + 1);
        SWAP(order[fixed], order[i]);
        smallest = MIN(smallest, size);
    }
    return smallest;
}

TEST(a_record_is_sized_as_the_compiler_does)
{
    struct sample {
        char a;
        int b;
        unsigned c : 20, d : 20;
        short e;
    };
    struct item items[] = {{.bits = 8, .align = 1},
                           {.bits = 32, .align = 4},
                           {.bits = 20, .align = 4, .unit = 4},
                           {.bits = 20, .align = 4, .unit = 4},
                           {.bits = 16, .align = 2}};
    struct packing record = {.align = 4, .items = {items, ARRAY_LENGTH(items), 0}};

    assert_int_equal(packing_size_of_order(&record, (uint32_t[]){0, 1, 2, 3, 4}),
                     sizeof(struct sample));
}

TEST(no_permutation_is_smaller_than_the_order_found)
{
    for (uint32_t seed = 1; seed <= 400; seed++) {
        SCOPED(packing_free) struct packing record = random_record(seed * 2654435761U);
        uint32_t order[MAX_ITEMS] = {0, 1, 2, 3, 4, 5, 6};

        if (seed % 2)
            restrict_at_random(&record, seed * 40503U);

        uint64_t smallest = smallest_permutation(&record, order, 0);
        assert_true(find_smallest_order(&record, order));
        assert_int_equal(packing_size_of_order(&record, order), smallest);
        reduce_moves(&record, order);
        assert_true(packing_allows(&record, order));
        assert_int_equal(packing_size_of_order(&record, order), smallest);
    }
}

TEST(one_member_that_goes_to_the_front_is_one_move)
{
    bool is_moved[4];

    mark_moved((uint32_t[]){3, 0, 1, 2}, 4, is_moved);
    assert_memory_equal(is_moved, ((bool[]){true, false, false, false}), sizeof is_moved);
}

int test_order_search(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_is_sized_as_the_compiler_does),
        cmocka_unit_test(no_permutation_is_smaller_than_the_order_found),
        cmocka_unit_test(one_member_that_goes_to_the_front_is_one_move),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
