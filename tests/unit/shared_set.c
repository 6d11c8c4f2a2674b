#include "unit.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "base/shared_set.h"

enum {
    KEY_COUNT = 20000,
};

static void add_key(void *set, size_t index)
{
    shared_set_add(set, hash_mix(0, index));
}

static size_t count_found(const struct shared_set *set, size_t first)
{
    size_t found = 0;

    for (size_t i = first; i < first + KEY_COUNT; i++)
        found += shared_set_has(set, hash_mix(0, i));
    return found;
}

TEST(with_room_to_spare_it_keeps_nearly_every_key_and_claims_no_other)
{
    struct shared_set set = shared_set_new((size_t)8 * KEY_COUNT);

    parallel_for(KEY_COUNT, 4, add_key, &set);
    assert_in_range(count_found(&set, 0), KEY_COUNT - KEY_COUNT / 100, KEY_COUNT);
    assert_int_equal(count_found(&set, KEY_COUNT), 0);
    assert_false(shared_set_has(&set, 0));
    shared_set_free(&set);
}

TEST(a_full_set_forgets_and_still_claims_no_other_key)
{
    struct shared_set set = shared_set_new(64);

    parallel_for(KEY_COUNT, 4, add_key, &set);
    assert_in_range(count_found(&set, 0), 1, 64);
    assert_int_equal(count_found(&set, KEY_COUNT), 0);
    shared_set_free(&set);
}

TEST(adding_tells_whether_the_key_was_missing)
{
    struct shared_set set = shared_set_new(64);

    assert_true(shared_set_add(&set, 7));
    assert_false(shared_set_add(&set, 7));
    shared_set_free(&set);
    assert_true(shared_set_add(&set, 7));
    assert_true(shared_set_add(&set, 7));
}

int test_shared_set(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_room_to_spare_it_keeps_nearly_every_key_and_claims_no_other),
        cmocka_unit_test(a_full_set_forgets_and_still_claims_no_other_key),
        cmocka_unit_test(adding_tells_whether_the_key_was_missing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
