#include "unit.h"

#include "advice/packing.h"

enum {
    MAX_ITEMS = 7,
};

static uint32_t next_random(uint32_t *seed, uint32_t limit)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % limit;
}

// Scalars, short arrays and bit-fields, after a base of up to 7 bytes.
static struct puzzle random_record(uint32_t seed)
{
    struct puzzle record = {.start = UINT64_C(8) * next_random(&seed, 8), .align = 1};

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

static uint64_t try_every_order(const struct puzzle *record, uint32_t *order, size_t fixed)
{
    uint64_t smallest =
        fixed == record->items.count ? puzzle_size_of_order(record, order) : UINT64_MAX;

    for (size_t i = fixed; i < record->items.count; i++) {
        SWAP(order[fixed], order[i]);
        uint64_t size = try_every_order(record, order, fixed + 1);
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
    struct puzzle record = {.align = 4, .items = {items, ARRAY_LENGTH(items), 0}};

    assert_int_equal(puzzle_size_of_order(&record, (uint32_t[]){0, 1, 2, 3, 4}),
                     sizeof(struct sample));
}

TEST(no_permutation_is_smaller_than_the_order_found)
{
    for (uint32_t seed = 1; seed <= 200; seed++) {
        SCOPED(puzzle_free) struct puzzle record = random_record(seed * 2654435761U);
        uint32_t order[MAX_ITEMS] = {0, 1, 2, 3, 4, 5, 6};
        uint64_t smallest = try_every_order(&record, order, 0);

        assert_true(find_smallest_order(&record, order));
        assert_int_equal(puzzle_size_of_order(&record, order), smallest);
        reduce_moves(&record, order);
        assert_int_equal(puzzle_size_of_order(&record, order), smallest);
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
