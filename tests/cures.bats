#!/usr/bin/env bats
# A cure must work, and must not be one that the build has had already.

load helpers

@test "STABS is named, and the option that replaces it works" {
    needs avr-gcc
    compiler=avr-gcc compile_c -gstabs <<<'struct pin { char port; int mask; } pin;'
    expect_error 3 'STABS, which is unsupported' t.o
    said 'with -gdwarf'
    avr-gcc -gdwarf -c t.c
    expect_names pin t.o
}

@test "a stripped object that recorded its -g is not told to add one" {
    compile_c -frecord-gcc-switches <<<'struct s { int i; } v;'
    strip -g t.o
    expect_error 3 'it was stripped' t.o
    lacks "$stderr" 'with -g'
}

@test "an instance of a template that was only named has to be instantiated" {
    source='template <class T> struct Cell { T t; }; Cell<long> *p;'
    compile_cxx -femit-class-debug-always <<<"$source"
    expect_error 3 'if no code instantiates it, define a variable' -t 'Cell<long>' t.o
    lacks "$stderr" -femit-class-debug-always
    compile_cxx <<<"$source Cell<long> variable;"
    expect_names 'Cell<long>' t.o
}

@test "unused types are not asked for twice" {
    compile_c -fno-eliminate-unused-debug-types <<<'int i;'
    for selection in --all -tabsent; do
        expect_error 3 'the build keeps unused types' "$selection" t.o
        lacks "$stderr" -fno-eliminate
    done
}

@test "a struct that C only declares is offered no option of C++" {
    compile_c <<<'struct hidden *p; struct shown { int i; } s;'
    expect_error 3 --types-from -t hidden t.o
    lacks "$stderr" 'build with'
}

@test "an option that drops definitions is named" {
    echo 'struct part { int i; };' >other.h
    compile_c -femit-struct-debug-baseonly -include other.h <<<'struct whole { struct part p; } w;'
    expect_error 0 'build without the -femit-struct-debug option' t.o
}

@test "-O0 is proposed only for a build that was optimized" {
    source='struct Shape { virtual int area() { return 1; } }; int f(Shape &s) { return s.area(); }'
    compile_cxx -femit-class-debug-always -O2 <<<"$source"
    expect_error 0 -O0 t.o
    compile_cxx -femit-class-debug-always <<<"$source"
    expect_error 0 'unless some code constructs the class' t.o
}

@test "Go and Rust are offered their own options" {
    needs go rustc
    echo 'package main; func main() {}' >main.go
    GOCACHE=$PWD/cache GOPATH=$PWD/path GOPROXY=off go build -ldflags=-w -o app main.go
    expect_error 3 'without -s and -w' app
    echo 'pub struct Pair(u8, u64); pub fn first(pair: &Pair) -> u8 { pair.0 }' >k.rs
    rustc -A warnings -C debuginfo=1 --crate-type lib --emit obj k.rs
    expect_error 3 debuginfo=2 -t Pair k.o
    rustc -A warnings -C debuginfo=2 --crate-type lib --emit obj k.rs
    expect_names k::Pair -t Pair k.o
}
