#include "unit.h"

#include "model/spelling.h"

static void expect_canonical(const char *written, const char *expected)
{
    SCOPED(text_free) struct text once = {0};
    SCOPED(text_free) struct text twice = {0};

    text_add_canonical(&once, written);
    assert_string_equal(text_string(&once), expected);
    text_add_canonical(&twice, text_string(&once));
    assert_string_equal(text_string(&twice), expected);
}

TEST(gcc_clang_and_the_demangler_come_to_one_spelling)
{
    const char *canonical = "Box<unsigned long, const char*, Pair<3>>";

    expect_canonical("Box<long unsigned int, char const*, Pair<3> >", canonical);
    expect_canonical("Box<unsigned long, const char *, Pair<3U> >", canonical);
    expect_canonical("Box<unsigned long, char const*, Pair<3u> >", canonical);
}

TEST(the_words_of_an_integer_type_may_come_in_any_order)
{
    expect_canonical("short unsigned int", "unsigned short");
    expect_canonical("long long int", "long long");
    expect_canonical("int unsigned long long", "unsigned long long");
    expect_canonical("signed char", "signed char");
}

TEST(a_qualifier_stays_with_what_it_qualifies)
{
    expect_canonical("Box<char * const>", "Box<char* const>");
    expect_canonical("Box<Key const &>", "Box<const Key&>");
}

TEST(brackets_in_a_literal_do_not_nest)
{
    expect_canonical("Tag<'>', Box<int> >", "Tag<'>', Box<int>>");
}

int test_spelling(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gcc_clang_and_the_demangler_come_to_one_spelling),
        cmocka_unit_test(the_words_of_an_integer_type_may_come_in_any_order),
        cmocka_unit_test(a_qualifier_stays_with_what_it_qualifies),
        cmocka_unit_test(brackets_in_a_literal_do_not_nest),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
