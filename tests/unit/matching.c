#include "unit.h"

#include "model/name_match.h"

static const char *expand_size_t(void *data, struct span name)
{
    (void)data;
    return span_is(name, "size_t") ? "unsigned long" : NULL;
}

static enum match_quality match(const char *pattern, const char *name)
{
    SCOPED(store_free) struct store store = {0};

    store_note_inline_namespace(&store, "v2");
    store_note_required_arguments(&store, "Table<int, Hash>", 1, 2);
    return name_match(&(struct name_context){&store, expand_size_t, NULL}, pattern, name);
}

TEST(outer_scopes_may_be_left_out_unless_the_pattern_starts_at_the_root)
{
    assert_int_equal(match("Config", "net::tcp::Config"), MATCH_EXACT);
    assert_int_equal(match("tcp::Config", "net::tcp::Config"), MATCH_EXACT);
    assert_int_equal(match("net::Config", "net::tcp::Config"), MATCH_NONE);
    assert_int_equal(match("::Config", "net::Config"), MATCH_NONE);
    assert_int_equal(match("Config", "MyConfig"), MATCH_NONE);
}

TEST(inline_namespaces_and_default_arguments_may_be_left_out)
{
    assert_int_equal(match("net::Config", "net::v2::Config"), MATCH_EXACT);
    assert_int_equal(match("Table<int>", "Table<int, Hash>"), MATCH_EXACT);
    assert_int_equal(match("Pair<int>", "Pair<int, Hash>"), MATCH_NONE);
}

TEST(a_template_stands_for_its_instances_but_not_for_its_arguments)
{
    assert_int_not_equal(match("Box", "Box<Key>"), MATCH_NONE);
    assert_int_equal(match("Key", "Box<Key>"), MATCH_NONE);
    assert_int_equal(match("Box<int>", "Box<long>"), MATCH_NONE);
}

TEST(an_argument_may_be_a_typedef_or_lack_its_scope)
{
    assert_int_not_equal(match("Box<size_t>", "Box<unsigned long>"), MATCH_NONE);
    assert_int_equal(match("Box<Key>", "Box<net::Key>"), MATCH_LOOSE);
}

int test_matching(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outer_scopes_may_be_left_out_unless_the_pattern_starts_at_the_root),
        cmocka_unit_test(inline_namespaces_and_default_arguments_may_be_left_out),
        cmocka_unit_test(a_template_stands_for_its_instances_but_not_for_its_arguments),
        cmocka_unit_test(an_argument_may_be_a_typedef_or_lack_its_scope),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
