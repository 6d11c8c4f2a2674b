#!/usr/bin/env bats
# What the Makefile promises of a build. `make test-install` runs these on copies of the sources.

load ../helpers
load sources

@test "the runtime goes where LIBDIR says, and is found there" {
    unpack
    build CFLAGS=-O0 install PREFIX="$PWD/usr" LIBDIR="$PWD/elsewhere/lib64"
    rm -rf source
    [[ -f elsewhere/lib64/layoutdump/liblayoutdump-runtime.so && ! -e usr/lib ]]
    gcc -g -finstrument-functions "$FIXTURES/trace/calls.c" -o calls
    usr/bin/layoutdump trace -o run.trace -- ./calls
    contains "$(usr/bin/layoutdump replay run.trace)" 'f2(./calls)'
}

@test "a build needs nothing under .ci, is brief unless V=1, and follows changed flags" {
    unpack
    rm -r source/.ci
    local object=build/src/base/map.o
    make_object() { make --no-print-directory -C source "$object" "$@"; }
    same "$(make_object CFLAGS=-O0)" "  CC    $object"
    lacks "$(make_object CFLAGS=-O0)" CC
    contains "$(make_object CFLAGS=-O1 V=1)" "-O1 -fPIC"
    run -2 make_object CPPFLAGS=-nostdinc
    printed "Run 'make setup'"
}

@test "LIVE=0 builds without census and trace" {
    unpack
    rm -r source/src/live source/.ci
    build CFLAGS=-O0 LIVE=0 install PREFIX="$PWD/usr"
    compile_c <<<'struct s { char a; int b; } s; _Static_assert(sizeof s == 8, "");'
    LAYOUTDUMP=$PWD/usr/bin/layoutdump
    expect_rows s 'a@0 pad3 b@4' t.o
    expect_error 2 "built without 'census'" census
    lacks "$(layoutdump --help; cat usr/share/bash-completion/completions/*)" replay
}
