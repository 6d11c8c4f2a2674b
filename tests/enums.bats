#!/usr/bin/env bats
# -t on a name that is an enum's or a variable's.

load helpers
needs clang

# expect_enums 'NAME:SIZE:UNDERLYING A=0 | ...' ARGUMENT...
expect_enums() {
    expect_json '[.enums[] | "\(.name):\(.size):\(.underlying_type) " +
        ([.enumerators[] | "\(.name)=\(.value)"] | join(" "))] | join(" | ")' "$@"
}

@test "an enum shows its size, underlying type and enumerators, with their signs" {
    for each in g++ clang++; do
        compiler=$each compile_cxx <<'EOF'
namespace paint { enum class Colour : unsigned char { Red, White = 255 }; }
struct Pixel { enum Tilt : signed char { Down = -128, Up = 127 } tilt; paint::Colour colour; } pixel;
enum Plain { Minus = -1, Byte = 200 } plain;
EOF
        expect_enums 'paint::Colour:1:unsigned char Red=0 White=255 | Pixel::Tilt:1:signed char Down=-128 Up=127 | Plain:4:int Minus=-1 Byte=200' \
            -t Colour -t Tilt -t Plain t.o
        said_nothing
    done
    expect_same_by_walk -t Colour -t Pixel t.o
}

@test "the largest values are written in full" {
    compile_cxx <<<'enum U : unsigned long { Top = ~0ul } u; enum S : long { Low = -__LONG_MAX__ - 1 } s;'
    expect_exit 0 --format json -t U -t S t.o
    printed '"value": 18446744073709551615'
    printed '"value": -9223372036854775808'
}

@test "an enum is found through a typedef, and is listed once for all units" {
    compile_c <<<'typedef enum { OFF, ON } power; typedef enum tag { ONE = 1 } tag_t; power p; tag_t t;'
    cp t.o u.o
    expect_enums 'power:4:unsigned int OFF=0 ON=1 | tag:4:unsigned int ONE=1' -t power -t tag_t -t tag t.o u.o
    expect_json '[.enums[].name] | join(" ")' 'power tag' -t 'enum *' t.o
    expect_text -t tag t.o <<'EOF'
enum tag : unsigned int { /* 4 bytes */
    ONE = 1,
};
EOF
}

@test "a record comes before an enum of its name, unless the keyword is written" {
    compile_cxx <<<'namespace a { struct Kind { int i; } k; } namespace b { enum class Kind { X } k; }'
    expect_json '[.types[].name, .enums]' '["a::Kind",null]' -t Kind t.o
    expect_json '[.types[], .enums[].name]' '["b::Kind"]' -t 'enum class Kind' t.o
    expect_error 3 "no type 'enum a::Kind'" -t 'enum a::Kind' t.o
}

@test "where an enum cannot be shown, it is not said to have been dropped" {
    compile_cxx <<<'enum class Colour : char { Red }; struct Pixel { Colour c; } p;'
    expect_error 3 'it is an enum' check -t Colour t.o
    lacks "$stderr" 'compilers drop'
    expect_error 3 'it is an enum' --at 0 -t Colour t.o
}

@test "a variable's name is said to be one, with its type" {
    compile_c <<<'struct entry { int key; } table[4]; int f(void) { static long calls; return calls++; }'
    expect_error 3 "'table' is a variable, of type 'struct entry[4]'" -t table t.o
    said "-t 'entry'"
    expect_error 3 "'calls' is a variable, of type 'long'" -t calls t.o
    compile_cxx -gdwarf-4 <<<'struct Pool { static int *free_list; }; int *Pool::free_list;'
    expect_error 3 "'Pool::free_list' is a variable, of type 'int*'" -t free_list t.o
}
