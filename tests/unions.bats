#!/usr/bin/env bats
# The arms of unions: their holes, twins, and what can be live together.

load helpers

@test "the holes that a member group's two arms have in common are padding" {
    compile_c <<'EOF'
#define GROUP(tag, name, ...) union { struct { __VA_ARGS__ }; struct tag { __VA_ARGS__ } name; }
struct plain { long id; char kind; union { int length; float f; }; char last; } p;
struct grouped { long id; GROUP(, group, char kind; union { int length; float f; }; char last;); } g;
struct tagged { long id; GROUP(header, group, char kind; union { int length; float f; }; char last;); } t;
EOF
    expect_json '[.types[].padding_bytes]' '[10,10,10]' -t plain -t grouped -t tagged t.o
    expect_exit 1 check --max-padding 0 -t tagged t.o
    printed "3 bytes after 'kind'"
    expect_exit 0 --format source -t grouped -t tagged t.o
    printed 'hole: 3 bytes'
    lacks "$output" 'in this arm'
}

@test "a named arm with other members is no twin, and stays solid" {
    compile_c <<<'struct s { union { struct { char kind; int length; }; struct { int code; int length; } other; }; } s;'
    expect_json '.types[0].padding_bytes' 0 -t s t.o
}

@test "a baseline that counted no padding under a twin still passes the unchanged build" {
    compile_c <<<'struct s { union { struct { char kind; int length; }; struct { char kind; int length; } group; }; } s;'
    cat >old.json <<'EOF'
{"format": "layoutdump", "version": 1, "types": [
  {"name": "s", "aliases": [], "kind": "struct", "target": "x86_64-64le-elf", "size": 8, "align": 4,
   "padding_bytes": 0, "padding_bits": 0, "deep_padding_bytes": 3, "deep_padding_bits": 0, "vftables": [], "rows": [
    {"kind": "member", "name": null, "type": "s::<unnamed-tag>", "offset": 0, "size": 8, "class_type": true, "rows": [
      {"kind": "member", "name": null, "type": "s::<unnamed-tag>", "offset": 0, "size": 8, "class_type": true, "rows": [
        {"kind": "member", "name": "kind", "type": "char", "offset": 0, "size": 1},
        {"kind": "member", "name": "length", "type": "int", "offset": 4, "size": 4}]},
      {"kind": "member", "name": "group", "type": "s::<unnamed-type-group>", "offset": 0, "size": 8, "class_type": true}]}]}]}
EOF
    expect_exit 0 check --baseline old.json -t s t.o
    expect_exit 0 diff -t s old.json t.o
}

# Each type's program writes every member of one arm after another into zeroed memory, and counts
# the bytes that stayed zero under at least one choice.
@test "each_arm counts the bytes that some arm leaves unwritten, as a program finds them" {
    cat >t.c <<'EOF'
#include <stdio.h>
#include <string.h>
struct pair { char c; int n; };
union value { short code; struct pair pair; long raw; };
struct holed { long id; union { struct { char kind; int length; }; long raw; }; };
struct nested { char tag; union value values[2]; };
struct even { union { int i; float f; }; char rest[0]; };
struct bits { union { unsigned low : 12; unsigned all; }; };
#define SET(member) memset(&v.member, 255, sizeof v.member)
#define ARM(...) memset(&v, 0, sizeof v); __VA_ARGS__; \
    for (size_t i = 0; i < sizeof v; i++) unwritten[i] |= !((char *)&v)[i];
#define COUNT(type, ...) { type v; char unwritten[sizeof v] = {0}; int count = 0; __VA_ARGS__ \
    for (size_t i = 0; i < sizeof v; i++) count += unwritten[i]; printf("%d\n", count); }
int main(void) {
    COUNT(struct bits, ARM(v.low = -1) ARM(SET(all)))
    COUNT(struct even, ARM(SET(i)) ARM(SET(f)))
    COUNT(struct holed, ARM(SET(id); SET(kind); SET(length)) ARM(SET(id); SET(raw)))
    COUNT(struct nested, ARM(SET(tag); SET(values[0].code); SET(values[1].raw))
          ARM(SET(tag); SET(values[0].raw); SET(values[1].code))
          ARM(SET(tag); for (int k = 0; k < 2; k++) SET(values[k].pair.c), SET(values[k].pair.n)))
    COUNT(union value, ARM(SET(code)) ARM(SET(pair.c); SET(pair.n)) ARM(SET(raw)))
}
EOF
    gcc -g -w -c t.c
    gcc t.o -o program
    for key in padding_bytes deep_padding_bytes; do
        expect_json ".types[] | .each_arm.$key // .$key" "$(./program)" -t bits -t even -t holed -t nested -t value t.o
    done
}

@test "check --each-arm fails a hole that another arm hides, in objects and in their snapshot" {
    compile_c <<'EOF'
struct reply { long id; union { struct { char kind; int length; }; long raw; }; } r;
struct named { union { int code; long raw; } u; } n;
struct even { union { int i; float f; }; } e;
EOF
    layoutdump --format json t.o >t.json
    for input in t.o t.json; do
        for rule in --no-padding --max-padding=0; do
            expect_exit 0 check "$rule" -t reply -t named "$input"
            expect_exit 0 check "$rule" --each-arm -t even "$input"
            expect_exit 1 check "$rule" --each-arm -t reply -t named "$input"
            printed "3 bytes after 'kind'"
            printed "4 bytes inside 'u'"
        done
    done
}

@test "unions of unions and huge arrays of them take no time" {
    (echo 'union u0 { char c; short s; };' &&
        for n in $(seq 40); do echo "union u$n { union u$((n - 1)) a, b; };"; done &&
        echo 'struct many { union u40 all[1000000000]; } *many; long n = sizeof *many;') | compile_c
    expect_json '.types[0].each_arm.padding_bytes' 1000000000 -t many t.o
}

@test "--long and check agree that only what can be live together shares a cache line" {
    compile_c <<'EOF'
struct arms { union { struct { _Atomic int a; int x; }; struct { int y; _Atomic int b; }; }; } arms;
union whole { struct { _Atomic int a; }; struct { int y; _Atomic int b; }; } whole;
struct opened { union { struct { _Atomic int a; } one; struct { int y; _Atomic int b; } two; } u; } opened;
struct one_arm { union { struct { _Atomic int a, b; }; long raw; }; } one_arm;
struct beside { _Atomic int a; union { int x; _Atomic int b; }; } beside;
EOF
    for type in arms whole opened; do
        lacks "$(layoutdump --long -E -t $type t.o)" 'false sharing'
        expect_exit 0 check --no-false-sharing -t $type t.o
    done
    for type in one_arm beside; do
        contains "$(layoutdump --long -t $type t.o)" 'shares cache line 0 with b'
        expect_exit 1 check --no-false-sharing -t $type t.o
    done
}

@test "--long puts no variant of a Rust enum under the mark of a later cache line" {
    needs rustc
    cat >t.rs <<'EOF'
#[repr(u8)] pub enum Msg { Data([u8; 200], u8), Count(u32) }
#[no_mangle] pub fn is_count(m: &Msg) -> bool { matches!(m, Msg::Count(_)) }
EOF
    rustc -g --crate-type lib --emit obj t.rs
    expect_exit 0 --long -t Msg t.o
    same "$(grep -oE 'variant [A-Za-z]+|--- cache line [0-9]' <<<"$output" | paste -sd,)" \
        'variant Data,--- cache line 3,--- cache line 0,variant Count'
}
