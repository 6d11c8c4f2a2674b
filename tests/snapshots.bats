#!/usr/bin/env bats
# Snapshots as inputs, and `layoutdump diff`.

load helpers

# build NAME [COMPILER] < SOURCE
build() { ${2:-g++} -g -w -c -x c++ - -o "$1.o"; }

@test "a snapshot gives the same diagram, JSON and findings as its object" {
    g++ -g -c "$FIXTURES/formats/types.cpp" -o t.o
    layoutdump --format json t.o >t.json
    for view in --all --reorder --summary '--format json' '--format asserts' '-t Wire'; do
        # shellcheck disable=SC2086 # several words
        diff -u <(layoutdump $view t.o) <(layoutdump $view t.json)
    done
    diff -u <(layoutdump check --no-padding t.o) <(layoutdump check --no-padding t.json)
    expect_error 3 "did you mean 'Wire'" -t Wier t.json
    expect_error 2 'need the objects' --at 0 t.json
}

@test "snapshots and objects merge, with each layout once" {
    needs clang
    build a <<<'struct Shared { int n; } s; struct Loose { char a; long b; char c; } l; struct Odd { int n; } o;'
    build b clang++ <<<'struct Shared { int n; } s; struct Odd { long n; } o;'
    mkdir parts
    layoutdump --format json a.o -o parts/a.layout.json
    layoutdump --format json b.o -o parts/b.layout.json
    expect_names 'Loose | Odd | Odd | Shared' parts
    expect_names 'Loose | Odd | Odd | Shared' parts/a.layout.json b.o
    expect_exit 1 check parts
    printed 'to make it 16 bytes, move'
}

@test "files of format version 1 still open whole" {
    g++ -g -c "$FIXTURES/formats/types.cpp" -o t.o
    diff -u <(layoutdump t.o) <(layoutdump "$FIXTURES/formats/snapshot-v1.json")
    expect_exit 0 diff "$FIXTURES/formats/baseline-v1.json" t.o
    expect_exit 0 check --baseline "$FIXTURES/formats/baseline-v1.json" t.o
    expect_exit 1 check t.o
    expect_exit 0 check --config "$FIXTURES/formats/rules-v1.ini" t.o
}

@test "diff shows added and removed types, sizes, members, bases and slots" {
    build old <<'EOF'
struct A { int a; }; struct B { int b; };
struct P : A, B { short length; int gone; } p;
struct Api { virtual void first() {} virtual void send(int) {} } api;
struct Dropped { int n; } dropped;
EOF
    build new <<'EOF'
struct A { int a; }; struct B { int b; };
struct P : B, A { long stamp; int length; } p;
struct Api { virtual void first() {} virtual void early() {} virtual void send(int) {} } api;
struct Reply { long n; } reply;
EOF
    expect_exit 1 diff old.o new.o
    same "$output" 'changed Api
  slot early() added at 1
  slot send(int) moved: 1 -> 2
removed Dropped, size 4
changed P
  size changed: 16 -> 24
  alignment changed: 4 -> 8
  base B moved: 4 -> 0
  base A moved: 0 -> 4
  member stamp added at 8
  member length moved: 8 -> 16
  member length retyped: short -> int
  member gone removed at 12
added Reply, size 8'
    expect_exit 1 diff -t Reply --format json old.o new.o
    same "$(query '.types[] | [.name, .status, .new_size]')" '["Reply","added",8]'
    expect_exit 0 diff -t A old.o new.o
    expect_error 3 "no type 'Nowhere'" diff -t Nowhere old.o new.o
}

@test "another compiler or typedef is no change, and another target is" {
    needs clang
    echo 'template <class T> struct Box { WORD w; T t; virtual void f(T) {} }; Box<const char *> box;' >t.cpp
    build gcc 'g++ -DWORD=long' <t.cpp
    (echo 'typedef long word;' && cat t.cpp) | build clang 'clang++ -DWORD=word -fstandalone-debug'
    build i386 'g++ -m32 -DWORD=long' <t.cpp
    expect_exit 0 diff gcc.o clang.o
    same "$output" ''
    expect_exit 1 diff gcc.o i386.o
    printed 'member w resized: 8 -> 4'
}

@test "diff against an input that cannot be read reports nothing as removed" {
    build old <<<'struct A { int a; } a;'
    build plain 'g++' <<<'int n;' && strip -g plain.o
    expect_error 3 'no debug info' diff old.o plain.o
    same "$output" ''
    expect_error 2 'No such file' diff old.o missing.o
    expect_error 2 'two inputs' diff old.o
}
