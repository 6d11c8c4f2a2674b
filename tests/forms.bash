# Builds fixtures/forms in the form under test. The compiler's answers travel inside the objects.

# build_objects COMPILER FLAG...: makes 1.o and 2.o from C, and 3.o from C++.
build_objects() {
    "$@" -w -c "$FIXTURES/forms/first.c" -o 1.o
    "$@" -w -c "$FIXTURES/forms/second.c" -o 2.o
    "$@" -w -c "$FIXTURES/forms/third.cpp" -o 3.o
}

build_program() {
    build_objects "$@"
    "$@" -w 1.o 2.o 3.o -o app
}

# expect_facts ARGUMENT...: all the facts of $witnesses, or of the three objects, are reported once.
expect_facts() {
    expect_same_by_walk "$@" 2>errors
    same "$(cat errors)" ''
    # shellcheck disable=SC2086 # several files
    "$ROOT/tests/compare_facts.py" by-scan.json ${witnesses:-1.o 2.o 3.o}
}
