#include "unit.h"

#include "base/cursor.h"

#define CURSOR(is_big_endian, literal) \
    cursor_at((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1}, 0, is_big_endian)

TEST(numbers_are_read_in_either_byte_order)
{
    struct cursor little = CURSOR(false, "\x01\x02\x03\x04\x05\x06\x07");
    struct cursor big = CURSOR(true, "\x01\x02\x03\x04\x05\x06\x07");

    assert_int_equal(cursor_u32(&little), 0x04030201);
    assert_int_equal(cursor_unsigned(&little, 3), 0x070605);
    assert_int_equal(cursor_u32(&big), 0x01020304);
    assert_int_equal(cursor_unsigned(&big, 3), 0x050607);
    assert_false(little.failed || big.failed);
}

// Seven bits at a time, the lowest first: 12857 is 57 + 100 * 128.
TEST(leb128_numbers_span_bytes_and_keep_their_sign)
{
    struct cursor cursor = CURSOR(false, "\xb9\x64\x7e\xff\x00\x80\x7f");

    assert_int_equal(cursor_uleb(&cursor), 12857);
    assert_int_equal(cursor_sleb(&cursor), -2);
    assert_int_equal(cursor_sleb(&cursor), 127);
    assert_int_equal(cursor_sleb(&cursor), -128);
    assert_int_equal(cursor_left(&cursor), 0);
}

TEST(a_read_past_the_end_gives_zero_and_the_failure_lasts)
{
    struct cursor cursor = CURSOR(false, "\x01\x02\x03");

    assert_int_equal(cursor_u32(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.failed);
}

TEST(what_does_not_end_inside_the_bytes_fails)
{
    struct cursor string = CURSOR(false, "ab\0cd");
    struct cursor number = CURSOR(false, "\x80\x80");
    struct cursor skip = CURSOR(false, "ab");

    assert_string_equal(cursor_string(&string), "ab");
    assert_string_equal(cursor_string(&string), "");
    assert_int_equal(cursor_uleb(&number), 0);
    cursor_skip(&skip, UINT64_MAX);
    assert_true(string.failed && number.failed && skip.failed);
    assert_true(cursor_at((struct bytes){0}, 1, false).failed);
}

int test_cursor(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_in_either_byte_order),
        cmocka_unit_test(leb128_numbers_span_bytes_and_keep_their_sign),
        cmocka_unit_test(a_read_past_the_end_gives_zero_and_the_failure_lasts),
        cmocka_unit_test(what_does_not_end_inside_the_bytes_fails),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
