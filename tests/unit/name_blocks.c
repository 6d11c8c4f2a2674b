// Names are read in blocks of characters, so each case is tried at every distance from a block's
// start.
#include "unit.h"

#include "model/name.h"

#include <ctype.h>

enum {
    MAX_SHIFT = 3 * sizeof(byte_block),
};

TEST(a_word_ends_at_the_first_character_that_no_identifier_has)
{
    for (unsigned character = 0; character <= UINT8_MAX; character++)
        for (size_t shift = 0; shift < MAX_SHIFT; shift++) {
            char word[MAX_SHIFT + 1];
            bool goes_on = character >= 0x80 || isalnum((int)character) || character == '_' ||
                           character == '$';

            memset(word, 'w', sizeof word);
            word[shift] = (char)character;
            assert_int_equal(name_word_end(word, word + sizeof word) - word,
                             goes_on ? sizeof word : shift);
        }
}

// The group is deep enough for whole blocks to be passed, and more text follows it.
static void expect_group_around(const char *inner)
{
    for (int shift = 0; shift < MAX_SHIFT; shift++) {
        AUTO(free)
        char *group = xasprintf("<<<<<<<<%*s%s%*s>>>>>>>>", shift, "", inner, MAX_SHIFT, "");
        AUTO(free) char *name = xasprintf("%s%*s>", group, MAX_SHIFT, "");

        assert_int_equal(name_step(name, name + strlen(name)) - name, strlen(group));
    }
}

TEST(a_group_ends_at_its_own_bracket)
{
    expect_group_around("");
    expect_group_around("a<b<c>, d(e[1]), {f}>");
    expect_group_around("<<<<<<<<<<<<<<<<<<<<a>>>>>>>>>>>>>>>>>>>>");
    expect_group_around("my_operator<int>, property<open>");
}

TEST(false_brackets_do_not_count)
{
    expect_group_around("'>'");
    expect_group_around("'('");
    expect_group_around("fn() -> u8");
    expect_group_around("operator>>(int)");
    expect_group_around("operator<(int)");
}

TEST(an_unclosed_group_ends_with_the_name)
{
    for (int shift = 0; shift < MAX_SHIFT; shift++) {
        AUTO(free) char *name = xasprintf("<<%*s>", shift, "");

        assert_int_equal(name_step(name, name + strlen(name)) - name, strlen(name));
    }
}

int test_name_blocks(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_word_ends_at_the_first_character_that_no_identifier_has),
        cmocka_unit_test(a_group_ends_at_its_own_bracket),
        cmocka_unit_test(false_brackets_do_not_count),
        cmocka_unit_test(an_unclosed_group_ends_with_the_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
