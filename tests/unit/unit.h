// The unit tests of the pure parts. Each file defines one group, and tests/unit.bats runs each.
#pragma once

// cmocka.h needs these first.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// cmocka passes every test a state, which none of these uses.
#define TEST(name) static void name(void **state __attribute__((unused)))

// Each returns how many of its tests failed.
int test_cursor(void);
int test_expressions(void);
int test_matching(void);
int test_name_blocks(void);
int test_order_search(void);
int test_pipeline(void);
int test_shared_map(void);
int test_shared_set(void);
int test_spelling(void);
