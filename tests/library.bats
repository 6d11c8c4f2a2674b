#!/usr/bin/env bats
# The C API, through tests/library_client.c.

load helpers

setup_file() {
    ${TEST_CC:-cc} -I "$ROOT/include" "$ROOT/tests/library_client.c" -o "$BATS_FILE_TMPDIR/client" \
        -L "$BUILT" -Wl,-rpath,"$BUILT" -llayoutdump
}

# The library must print nothing, so stderr stays empty.
client() {
    run -0 --separate-stderr "$BATS_FILE_TMPDIR/client" "$@"
    said_nothing
}

# The program's JSON, in the client's words.
as_client_prints() {
    layoutdump --format json "$@" 2>/dev/null | jq -r '
        def row: "\(.kind) \(.name) \(.type) \(.offset) \(.size // .type_size) \(.bit_offset) " +
            "\(.bit_size // 0) \(.basis // "stated") \(if .opaque then 1 else 0 end)", (.rows[]? | row);
        .types[] | "\(.kind) \(.name) \(.file):\(.line) \(.size) \(.align) \(.padding_bytes) " +
            "\(.padding_bits) \(.deep_padding_bytes) \(.align_basis)", (.rows[] | row),
        (.vftables[]? | "\(.name) \(.basis) \(.vfptr_offset)", (.slots[]? |
            "\(.kind) \(.class) \(.name) \(.signature) \(.this_adjust) \(if has("pure") then 1 else 0 end)"))'
}

@test "the library gives the compiler's offsets" {
    compile_c <<'EOF'
struct pair { char a; int b; } p;
_Static_assert(sizeof p == 8 && __builtin_offsetof(struct pair, b) == 4, "");
EOF
    client t.o -- pair
    same "$output" '# status 0
struct pair t.c:1 8 4 3 0 3 derived
member a char 0 1 null 0 stated 0
padding null null 1 3 null 0 stated 0
member b int 4 4 null 0 stated 0
# status 0'
}

@test "the library and the program agree on every fact" {
    compile_cxx <"$FIXTURES/seed.cpp"
    client t.o -- ''
    printed 'virtual_base Root'
    printed "# 0 Opaque: base 'Declared' is only declared"
    diff -u <(as_client_prints t.o) <(grep -v '^#' <<<"$output")
}

@test "one handle answers many names, also those that need a second reading" {
    compile_cxx <<'EOF'
typedef unsigned long count_t;
template <class T> struct Box { T item; };
struct Outer { typedef Box<char> inner_t; inner_t in; Box<count_t> box; count_t n; } outer;
EOF
    client t.o -- Outer inner_t 'Box<count_t>' Otter 'B*' Outer
    printed "# 3 no type 'Otter' in t.o; did you mean 'Outer'?"
    diff -u <(for name in Outer inner_t 'Box<count_t>' 'B*' Outer; do as_client_prints -t "$name" t.o; done) \
        <(grep -v '^#' <<<"$output")
}

@test "types_from supplies a definition" {
    echo 'struct Base { virtual void f(); int i; };' >base.h
    g++ -g -c -x c++ - -o base.o <<<$'#include "base.h"\nvoid Base::f() {}'
    compile_cxx <<<$'#include "base.h"\nstruct Derived : Base { char c; } d;'
    client t.o --types-from base.o -- Derived
    printed 'member i int 8 4'
}

@test "bad input gives a status and a message, and the good inputs still answer" {
    compile_c <<<'struct good { int a; } g;'
    head -c 200 t.o >cut.o
    gcc -c t.c -o plain.o
    client cut.o missing.o t.o -- good
    same "${lines[0]}" '# status 2'
    printed '# 2 cut.o: truncated'
    printed '# 2 missing.o: No such file or directory (check the path'
    printed 'struct good t.c:1 4'
    client plain.o -- good
    printed $'# status 3\n# 3 plain.o: no debug info (build it with -g)\n# status 3'
}

@test "wrong arguments and NULL handles are harmless" {
    client
    same "$output" '# status 2
# 2 layoutdump_options.size is not set (null)
# status 3
# 3 no input could be read (null)
# status 2
none null null null null null 0 unknown 0'
}

@test "the library exports the header's functions and nothing else, and the header stands alone" {
    diff -u <(grep -oP '\blayoutdump_\w+(?=\()' "$ROOT/include/layoutdump.h" | sort -u) \
        <(nm -D --defined-only --format=just-symbols "$BUILT/liblayoutdump.so" | sort)
    gcc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only "$ROOT/include/layoutdump.h"
    g++ -pedantic -Wall -Wextra -Werror -fsyntax-only -x c++ "$ROOT/include/layoutdump.h"
    lacks "$(nm -D --undefined-only "$BUILT/liblayoutdump.so")" ' exit@'
}
