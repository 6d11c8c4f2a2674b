#include "unit.h"

#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    ITEM_COUNT = 2000,
    MAX_SLOTS = 64,
};

struct squares {
    size_t by_slot[MAX_SLOTS];
    size_t consumed, wrong, stop_after;
    atomic_uint visits[ITEM_COUNT];
};

static void visit(void *context, size_t index)
{
    ((struct squares *)context)->visits[index]++;
}

static void produce(void *context, size_t index, size_t slot)
{
    ((struct squares *)context)->by_slot[slot] = index * index;
    visit(context, index);
}

// A slot that another item had taken too early would hold that one's square.
static bool consume(void *context, size_t index, size_t slot)
{
    struct squares *squares = context;

    squares->wrong += index != squares->consumed++ || squares->by_slot[slot] != index * index;
    return index != squares->stop_after;
}

TEST(items_are_consumed_in_order_each_from_its_own_slot)
{
    for (unsigned threads = 1; threads <= 8; threads *= 2) {
        struct squares squares = {.stop_after = SIZE_MAX};
        struct pipeline pipeline = {ITEM_COUNT, threads, &squares, produce, consume};

        assert_in_range(pipeline_slots(&pipeline), 1, MAX_SLOTS);
        pipeline_run(&pipeline);
        assert_int_equal(squares.consumed, ITEM_COUNT);
        assert_int_equal(squares.wrong, 0);
    }
}

TEST(the_consumer_can_stop_the_producers)
{
    struct squares squares = {.stop_after = 10};
    struct pipeline pipeline = {ITEM_COUNT, 4, &squares, produce, consume};

    pipeline_run(&pipeline);
    assert_int_equal(squares.consumed, 11);
    assert_int_equal(squares.visits[11 + pipeline_slots(&pipeline)], 0);
}

TEST(parallel_for_visits_each_index_once)
{
    struct squares squares = {0};

    parallel_for(0, 4, visit, &squares);
    parallel_for(ITEM_COUNT, 4, visit, &squares);
    for (size_t i = 0; i < ITEM_COUNT; i++)
        assert_int_equal(squares.visits[i], 1);
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

// Multiplying by a number that has no factor in common with the count shuffles them.
TEST(parallel_sort_sorts_on_any_number_of_threads)
{
    const uint32_t count = 50021;
    AUTO(free) uint32_t *numbers = xcalloc(count, sizeof *numbers);

    for (unsigned threads = 1; threads <= 5; threads++) {
        for (uint32_t i = 0; i < count; i++)
            numbers[i] = threads == 2 ? count - 1 - i : i * 7919 % count;
        parallel_sort(numbers, count, sizeof *numbers, compare_numbers, threads);
        for (uint32_t i = 0; i < count; i++)
            assert_int_equal(numbers[i], i);
    }
}

int test_pipeline(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_are_consumed_in_order_each_from_its_own_slot),
        cmocka_unit_test(the_consumer_can_stop_the_producers),
        cmocka_unit_test(parallel_for_visits_each_index_once),
        cmocka_unit_test(parallel_sort_sorts_on_any_number_of_threads),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
