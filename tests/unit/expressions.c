#include "unit.h"

#include "abi/abi.h"
#include "live/values/expression.h"
#include "model/store.h"

// Whether an assertion that names no member holds. `fault` receives what is wrong with it.
static bool holds(const char *source, struct text *fault)
{
    static const struct toolchain toolchain = {
        .target = {.machine = MACHINE_X86_64, .pointer_size = 8}, .language = LANGUAGE_C};
    static const struct record record = {.name = "empty", .toolchain = &toolchain};
    static const struct store store;
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(shapes_free) struct shapes shapes = {.abi_of = cxx_abi_of};
    struct viewer viewer = {.shapes = &shapes, .arena = &arena};
    struct binding binding = {
        .viewer = &viewer, .store = &store, .shape = shape_of(&shapes, &record), .arena = &arena};
    struct expression *expression = NULL;
    AUTO(error_free) struct error *error = expression_parse(source, &arena, &expression);

    error = error ? error : expression_bind(&expression, &binding);
    if (error)
        text_add(fault, error->message);
    return !error && expression_holds(expression, &viewer, 0, fault);
}

static void expect_result(const char *source, bool value)
{
    SCOPED(text_free) struct text fault = {0};

    assert_int_equal(holds(source, &fault), value);
    assert_string_equal(text_string(&fault), "");
}

static void expect_fault(const char *source)
{
    SCOPED(text_free) struct text fault = {0};

    assert_false(holds(source, &fault));
    assert_int_not_equal(fault.length, 0);
}

// The compiler works out the same text.
#define EXPECT_AS_IN_C(expression) expect_result(#expression, (expression))
#pragma GCC diagnostic ignored "-Wparentheses"

TEST(operators_bind_as_in_c)
{
    EXPECT_AS_IN_C(2 + 3 * 4 == 14);
    EXPECT_AS_IN_C(10 - 4 - 3 == 9);
    EXPECT_AS_IN_C(6 & 3 == 2);
    EXPECT_AS_IN_C(1 || 1 && 0);
    EXPECT_AS_IN_C((0x10 >> 2 | 1) == 5);
}

TEST(integers_and_reals_divide_as_in_c)
{
    EXPECT_AS_IN_C(-7 / 2 == -3);
    EXPECT_AS_IN_C(-7 % 2 == -1);
    EXPECT_AS_IN_C(7 / 2.0 > 3);
}

TEST(the_right_side_is_skipped_once_the_left_decides)
{
    expect_result("1 || 1 / 0", true);
    expect_result("0 && 1 / 0", false);
    expect_fault("0 || 1 / 0");
}

TEST(a_mistake_is_refused_with_a_reason)
{
    expect_fault("(1 + 2");
    expect_fault("1 +");
    expect_fault("1.5 % 2");
    expect_fault("absent > 0");
}

int test_expressions(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_c),
        cmocka_unit_test(integers_and_reals_divide_as_in_c),
        cmocka_unit_test(the_right_side_is_skipped_once_the_left_decides),
        cmocka_unit_test(a_mistake_is_refused_with_a_reason),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
