#!/usr/bin/env bats
# The C unit tests in tests/unit, a group at a time. `make test` builds them if cmocka is installed.

load helpers
needs "$BUILT/unit-tests"

@test "unit: the bounds-checked cursor" {
    "$BUILT/unit-tests" cursor
}

@test "unit: the pipeline" {
    "$BUILT/unit-tests" pipeline
}

@test "unit: the set that threads share" {
    "$BUILT/unit-tests" shared-set
}

@test "unit: the map that threads share" {
    "$BUILT/unit-tests" shared-map
}

@test "unit: name normalisation" {
    "$BUILT/unit-tests" spelling
}

@test "unit: reading names in blocks" {
    "$BUILT/unit-tests" name-blocks
}

@test "unit: name matching" {
    "$BUILT/unit-tests" matching
}

@test "unit: the order search" {
    "$BUILT/unit-tests" order
}

@test "unit: assertions as expressions" {
    "$BUILT/unit-tests" expressions
}
