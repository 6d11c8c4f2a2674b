#!/usr/bin/env bats
# The check of each layout. A definition from another version of the program is what upsets it here.

load helpers

# with_grown_part DEFINITION: t.o only declares Part, which has 16 bytes there and 32 in new.o.
with_grown_part() {
    compile_cxx <<<'struct Part { virtual void key(); long a, b, c; }; void Part::key() {}'
    mv t.o new.o
    compile_cxx <<<"struct Part { virtual void key(); long a; }; $1 Whole *use(Whole &w) { return &w; }"
}

# edited_c SED-SCRIPT < SOURCE: makes t.o from gcc's annotated assembly.
edited_c() { gcc -g -dA -S -x c - -o - | sed "$1" | as -o t.o; }

@test "a member that runs into the next has no size, and its type no padding or alignment" {
    with_grown_part 'struct Whole { Part part; char after; long last, more; }; struct Outer { Whole w; } o;'
    expect_json '.types[0] | [rows, .rows[0].size, .padding_bytes, .align, .savings]' \
        '["part@0 after@16 last@24 more@32",null,null,null,null]' -t Whole t.o --types-from new.o
    said "'part' would overlap another part or pass the end"
    expect_json '.types[0] | [.size, .deep_padding_bytes, .align]' '[40,null,null]' -t Outer t.o --types-from new.o
}

@test "a member that passes the end is not opened" {
    with_grown_part 'struct Whole { char first; Part part; };'
    expect_json '.types[0] | [rows, .rows[1].size, .rows[1].rows]' '["first@0 part@8",null,null]' \
        --expand -t Whole t.o --types-from new.o
}

@test "a base that runs into a member is shown closed" {
    with_grown_part 'struct Whole : Part { virtual void key(); long own, more; }; void Whole::key() {}'
    expect_json '.types[0] | [rows, .rows[0].size, .rows[0].rows, .padding_bytes]' \
        '["Part@0 own@16 more@24",null,[],null]' -t Whole t.o --types-from new.o
}

@test "members that start at one byte lose their offsets" {
    edited_c '/0x8.*# DW_AT_data_member_location/s/0x8/0/' <<<'struct s { long a, b; char c; } v;'
    expect_json '.types[0] | [rows, .padding_bytes]' '["a@null b@null c@16",null]' t.o
    expect_exit 3 check t.o
}

@test "a bit-field that passes the end loses its position" {
    edited_c '/0x4.*# DW_AT_data_bit_offset/s/0x4/0x1f/' <<<'struct s { unsigned a : 4, b : 4; } v;'
    expect_json '.types[0] | [rows, .padding_bytes]' '["a@0:4 b@null:4",null]' t.o
}

@test "overlaps that have a reason pass" {
    compile_cxx <<'EOF'
struct Empty {};
struct Tailed { Tailed(); long a; char b; };
struct Sharing { [[no_unique_address]] Empty e; [[no_unique_address]] Tailed t; char in_tail; };
struct Derived : Sharing, Empty { char also_in_tail; union { int i; char c; }; int none[0]; } d;
Tailed::Tailed() {}
static_assert(__builtin_offsetof(Derived, in_tail) == 9);
EOF
    expect_json '[.types[].padding_bytes | numbers] | length' 4 t.o
    said_nothing
}
