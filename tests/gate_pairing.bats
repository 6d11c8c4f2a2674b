#!/usr/bin/env bats
# Which old type became which new one, for baselines and `diff`.

load helpers

# unit NAME SOURCE [FLAG...]: makes NAME.c and NAME.o.
unit() { echo "$2" >"$1.c" && gcc -g -w -c "$1.c" -o "$1.o" "${@:3}"; }
update() { expect_exit 0 check --baseline base.json --update-baseline "$@"; }
entries() { jq -r '[.types[] | "\(.name):\(.size)"] | join(" ")' base.json; }

@test "generated projects keep the gate's promises" {
    needs clang++
    "$ROOT/tests/differential/gate.py" . >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

@test "a type cannot hide its growth behind a larger namesake" {
    unit a 'struct node { long v[1]; } a;'
    unit b 'struct node { long v[8]; } b;'
    update a.o b.o
    for words in 6 8; do
        unit a "struct node { long v[$words]; } a;"
        expect_exit 1 check --baseline base.json a.o b.o
        printed "its size grew from 8 to $((8 * words))"
    done
    unit b 'struct node { long v[1]; } b;'
    expect_exit 1 check --baseline base.json b.o a.o
    printed "a.c:1: warning: 'node' is worse"
}

@test "a new namesake must meet the rules, and need not be small" {
    unit a 'struct node { long v[4]; } a;'
    update a.o
    unit b 'struct node { long w[9]; } b;'
    expect_exit 0 check --baseline base.json a.o b.o
    unit b 'struct node { char a; int b; char c; } b;'
    expect_exit 1 check --baseline base.json a.o b.o
    printed '[reorder]'
}

@test "a second layout of one declaration is held against the baseline too" {
    echo 'struct config { long v[COUNT]; };' >config.h
    unit a '#include "config.h"
struct config a;' -DCOUNT=1
    update a.o
    gcc -g -c a.c -DCOUNT=2 -o b.o
    expect_exit 1 check --baseline base.json a.o b.o
    printed 'grew from 8 to 16'
}

@test "a baseline that lists no files still fails one of two equal types that grows" {
    unit a 'struct node { long v; } a;'
    unit b 'struct node { long v; } b;'
    update a.o b.o
    jq 'del(.tells_namesakes_apart, .types[].declared_in, .types[].each_arm)' base.json >early.json
    expect_exit 0 check --baseline early.json a.o b.o
    unit b 'struct node { long v, w; } b;'
    expect_exit 1 check --baseline early.json a.o b.o
}

@test "an early baseline pairs namesakes that differ only in a member's type" {
    unit a 'struct in { int n; }; struct node { struct in in; int v; } a;'
    unit b 'struct in { int n; }; struct node { struct in in; float v; } b;'
    unit c 'struct in { int n; }; struct node { struct in in; unsigned v; } c;'
    update a.o b.o c.o
    jq 'del(.tells_namesakes_apart, .types[].declared_in, .types[].rows[].inner_layout)' base.json >early.json
    expect_exit 0 diff early.json .
}

@test "a type that shrank is worse only if it could be smaller still" {
    unit t 'struct record { long a, b, c; int d, e; } r;'
    update t.o
    unit t 'struct record { long a; int d; } r;'
    expect_exit 0 check --baseline base.json t.o
    printed 'its size shrank from 32 to 16'
    expect_exit 1 check --baseline base.json --no-padding t.o
    unit t 'struct record { int d; long a; int e; } r;'
    expect_exit 1 check --baseline base.json t.o
    printed 'its padding grew from 0 to 8'
}

@test "--allow-growth lets a size grow, but not padding, nor past a limit" {
    unit t 'struct record { char a; long b; char c; } r;'
    update t.o
    unit t 'struct record { char a; long b, more; char c; } r;'
    expect_exit 1 check --baseline base.json t.o
    expect_exit 0 check --baseline base.json --allow-growth t.o
    expect_exit 1 check --baseline base.json --allow-growth --max-size 24 t.o
    printf '[rule]\nallow-growth = true\n' >.layoutdump.ini
    expect_exit 0 check --baseline base.json t.o
    unit t 'struct record { char a; long b; int more; long d; char c; } r;'
    expect_exit 1 check --baseline base.json t.o
    printed "new padding: 4 bytes after 'more'"
    expect_error 2 'needs --baseline' check --allow-growth t.o
}

@test "a renamed type keeps its place in the baseline, and a copy of it does not" {
    unit t 'struct legacy { char a; long b; char c; } l;'
    update t.o
    unit t 'struct renamed { char a; long b; char c; } r;'
    expect_exit 0 check --baseline base.json t.o
    printed "'renamed' is taken for the baseline's 'legacy'"
    lacks "$output" vanished
    unit t 'struct legacy { char a; long b; char c; } l; struct copy { char a; long b; char c; } c;'
    expect_exit 1 check --baseline base.json t.o
    expect_exit 1 check --baseline base.json -t copy t.o
    expect_exit 1 check --baseline base.json --exclude legacy t.o
}

@test "--update-baseline with a selection keeps the other entries" {
    unit a 'struct node { int v; } a; struct gone { int g; } g; struct other { int o; } o;'
    unit b 'struct node { int v[8]; } b;'
    update a.o b.o
    unit a 'struct node { int v[2]; } a; struct other { int o[3]; } o;'
    update --source a.c a.o b.o
    said 'wrote 2 types to base.json, and kept 2 others'
    same "$(entries)" 'gone:4 node:8 node:32 other:12'
    cp base.json before.json
    update -t other a.o
    cmp base.json before.json
    update a.o b.o
    same "$(entries)" 'node:8 node:32 other:12'
}

@test "a selection cannot update a baseline that is damaged or for another target" {
    unit t 'struct a { int n; } a; struct b { int n; } b;'
    update t.o
    gcc -g -m32 -c t.c -o i386.o
    expect_error 2 'left as it was' check --baseline base.json --update-baseline -t a i386.o
    truncate -s 200 base.json
    expect_error 2 'left as it is' check --baseline base.json --update-baseline -t a t.o
    update t.o
}

@test "a build equals its baseline, whatever is filtered or from the system" {
    unit a '#include <stdio.h>
struct log { FILE *file; } log;'
    unit b 'struct other { int n; } other;'
    update a.o b.o
    printf 'a.o\nb.o\n' >list
    expect_exit 0 diff base.json @list
    said 'from system headers that only one side describes'
    expect_exit 0 diff --source a.c base.json @list
    expect_exit 0 diff --exclude-source a.c base.json @list
    expect_error 3 "--source 'c.c' matches no type" diff --source a.c --source c.c base.json @list
}

@test "diff sees a change inside a member, also from a snapshot without that type" {
    unit old 'struct point { int x, y; }; struct path { struct point points[2]; } p;'
    unit new 'struct point { int y, x; }; struct path { struct point points[2]; } p;'
    expect_exit 1 diff -t path old.o new.o
    same "$output" 'changed path
  member points changed inside: point[2]
changed point
  member y moved: 4 -> 0
  member x moved: 0 -> 4'
    layoutdump -t path --format json old.o -o path.json
    expect_exit 1 diff -t path path.json new.o
    layoutdump --format json old.o | jq 'del(.types[].rows[].inner_layout)' >early.json
    expect_exit 1 diff -t path early.json new.o
    expect_exit 0 diff -t path early.json old.o
}

@test "an undefined base hides only its own inside" {
    class() {
        echo "struct Far { virtual void key(); int far; }; namespace app { struct Near { $2 }; }
              struct D : Far $3 { long own; } d; app::Near near;" | g++ -g -c -x c++ - -o "$1.o" "${@:4}"
    }
    class one 'int a;' ', app::Near'
    class two 'int a, b;' ', app::Near'
    class none 'int a;' ''
    class full 'int a;' ', app::Near' -femit-class-debug-always
    expect_exit 1 diff -t D one.o two.o
    printed 'member app::Near::b added'
    expect_exit 1 diff -t D none.o one.o
    printed 'base app::Near added'
    expect_exit 0 diff -t D one.o full.o
}

@test "a target's choice of integer, a compiler's name for va_list and a name's encoding are no change" {
    needs clang clang++
    echo 'struct wire { __UINT64_TYPE__ id; } wire;' >wire.c
    clang --target=x86_64-linux-gnu -g -c wire.c -o x86.o
    clang --target=armv7-linux-gnueabihf -g -c wire.c -o arm.o
    expect_exit 0 diff x86.o arm.o
    printf '#include <stddef.h>\nstruct Sink { virtual void say(__builtin_va_list) {} max_align_t room; } sink;' >sink.cpp
    g++ -g -c sink.cpp -o gcc.o
    clang++ -g -c sink.cpp -o clang.o
    expect_exit 0 diff gcc.o clang.o
    update gcc.o
    mv base.json gcc.json
    update clang.o
    diff -u gcc.json base.json
    unit t 'struct GrXsse { int HXhe; } s;'
    LC_ALL=C sed 's/GrXsse/Gr\xf6sse/; s/HXhe/H\xf6he/' t.o >latin.o
    layoutdump --format json latin.o -o latin.json
    expect_exit 0 diff latin.json latin.o
}

@test "diff reports a change of byte order" {
    unit old 'struct wire { int port; } w;'
    unit new 'struct __attribute__((scalar_storage_order("big-endian"))) wire { int port; } w;'
    expect_exit 1 diff old.o new.o
    printed 'member port retyped: int -> int in reversed byte order'
}
