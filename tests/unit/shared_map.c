#include "unit.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "base/shared_map.h"

#include <stdlib.h>

enum {
    // Enough for the tables that are outgrown to give their pages back.
    KEY_COUNT = 200000,
    RIVALS = 4,
};

struct contest {
    struct shared_map map;
    void *results[RIVALS][KEY_COUNT];
    atomic_size_t lost;
};

// Each rival offers its own address for every key, and looks for one that it added long before.
static void add_every_key(void *context, size_t rival)
{
    struct contest *contest = context;
    void **results = contest->results[rival];

    for (size_t i = 0; i < KEY_COUNT; i++) {
        results[i] = shared_map_add(&contest->map, hash_mix(0, i), &results[i]);
        if (shared_map_get(&contest->map, hash_mix(0, i / 2)) != results[i / 2])
            contest->lost++;
    }
}

TEST(threads_agree_on_one_value_for_each_key_and_lose_none_while_the_map_grows)
{
    AUTO(free) struct contest *contest = xcalloc(1, sizeof *contest);
    size_t count = 0;

    shared_map_share(&contest->map, 0);
    parallel_for(RIVALS, RIVALS, add_every_key, contest);
    assert_int_equal(contest->lost, 0);
    for (size_t i = 0; i < KEY_COUNT; i++) {
        size_t winners = 0;

        for (size_t rival = 0; rival < RIVALS; rival++) {
            assert_ptr_equal(contest->results[rival][i], contest->results[0][i]);
            winners += contest->results[rival][i] == &contest->results[rival][i];
        }
        assert_int_equal(winners, 1);
    }
    for (size_t at = 0; shared_map_next(&contest->map, &at);)
        count++;
    assert_int_equal(count, KEY_COUNT);
    shared_map_free(&contest->map);
}

TEST(a_key_keeps_its_first_value_even_if_it_is_zero_and_the_map_is_shared_later)
{
    SCOPED(shared_map_free) struct shared_map map = {0};
    const char values[2] = {0};

    assert_null(shared_map_get(&map, 0));
    assert_null(shared_map_next(&map, &(size_t){0}));
    assert_ptr_equal(shared_map_add(&map, 0, &values[0]), &values[0]);
    assert_ptr_equal(shared_map_add(&map, 0, &values[1]), &values[0]);
    shared_map_share(&map, 1000);
    assert_ptr_equal(shared_map_add(&map, 0, &values[1]), &values[0]);
    assert_ptr_equal(shared_map_get(&map, 0), &values[0]);
    assert_null(shared_map_get(&map, 2));
}

int test_shared_map(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_agree_on_one_value_for_each_key_and_lose_none_while_the_map_grows),
        cmocka_unit_test(
            a_key_keeps_its_first_value_even_if_it_is_zero_and_the_map_is_shared_later),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
