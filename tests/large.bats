#!/usr/bin/env bats
# Inputs that are large enough for threads, batches of units and inflating in the background.
# `make test-threads` runs this file under ThreadSanitizer.

load helpers
needs clang

# link_large NAME COMPILER FLAG...: 120 units that repeat 400 types, between two of their own.
link_large() {
    for _ in {1..120}; do echo "$PWD/common.o"; done >copies
    "${@:2}" -g -fno-eliminate-unused-debug-types -c first.c common.c last.c
    gcc -shared -o "$1" first.o @copies last.o
}

setup_file() {
    export LARGE=$BATS_FILE_TMPDIR
    cd "$LARGE" || return
    echo 'struct first { char a; long b; };' >first.c
    echo 'struct last { short a; int b; }; typedef struct last last_t;' >last.c
    for i in {1..400}; do echo "struct common$i { char a, b, c, d, e, f, g, h[$i]; };"; done >common.c
    link_large clang.so clang
    link_large plain.so gcc
    objcopy --compress-debug-sections=zlib plain.so zlib.so
    objcopy --compress-debug-sections=zstd plain.so zstd.so
}

# section_size FILE: of .debug_info, as it is stored.
section_size() {
    echo $((0x$(readelf -SW "$1" | sed 's/^ *\[ *[0-9]*\]//' | awk '$1 == ".debug_info" { print $5 }')))
}

@test "a large program gives the same answer however it is stored and read" {
    (($(section_size "$LARGE/plain.so") > 4 << 20))
    expect_json '.types | length' 402 "$LARGE/plain.so"
    echo "$output" >expected.json
    for file in plain zlib zstd; do
        expect_same_by_walk "$LARGE/$file.so"
        cmp by-scan.json expected.json
        expect_json '.types[] | [.size, .aliases[]]' '[8,"last_t"]' -j3 -t last "$LARGE/$file.so"
        expect_rows first 'a@0 pad7 b@8' -j3 --first "$LARGE/$file.so"
    done
    expect_same_by_walk "$LARGE/clang.so"
    expect_rows last 'a@0 pad2 b@4' -j3 "$LARGE/clang.so"
}

@test "references between units are followed while the rest is still being inflated" {
    cp "$LARGE"/*.c .
    link_large types.so g++ -fdebug-types-section
    echo 'struct far { int a; struct { char b; } c; } f;' >far.cpp
    g++ -g -fdebug-types-section -fPIC -c far.cpp
    gcc -shared -Wl,--compress-debug-sections=zlib -o mixed.so far.o \
        "@$LARGE/copies" last.o
    expect_same_by_walk mixed.so
    expect_rows far 'a@0 c@4 pad3' -j3 mixed.so
    expect_same_by_walk types.so
}

@test "split files are found behind the last batch of units" {
    gcc -g -gsplit-dwarf -fno-eliminate-unused-debug-types -c "$LARGE/last.c"
    gcc -shared -o mixed.so "@$LARGE/copies" last.o
    expect_rows last 'a@0 pad2 b@4' mixed.so
    rm last.dwo
    expect_error 3 'last.dwo is missing' -t common1 mixed.so
    same "$(grep -c 'is missing' <<<"$stderr")" 1
    expect_error 3 'last.dwo is missing' locate mixed.so
}

@test "nothing is shown from a section that turns out not to inflate" {
    compile_c <<<'struct sound { int a; } s;'
    cp "$LARGE/zlib.so" checksum.so
    patch_bytes checksum.so .debug_info $(($(section_size checksum.so) - 4)) 00000000
    cp "$LARGE/zstd.so" stream.so
    patch_bytes stream.so .debug_info $(($(section_size stream.so) - 40)) "$(printf 'ff%.0s' {1..40})"
    for file in checksum.so stream.so; do
        for threads in 1 3; do
            expect_error 2 "$file: section '.debug_info' does not inflate" \
                --format json -j "$threads" "$file" t.o
            same "$(query '[.types[].name]')" '["sound"]'
        done
    done
}

@test "a damaged header late in a large program is reported, beside the units before it" {
    cp "$LARGE/plain.so" .
    local offset
    offset=$(($(section_size plain.so) - $(section_size "$LARGE/last.o")))
    patch_bytes plain.so .debug_info "$offset" ffffff7f
    expect_error 2 "plain.so: the unit at .debug_info+$(printf 0x%x "$offset"): it is truncated" \
        --format json plain.so
    same "$(query '.types | length')" 401
}

@test "many objects are opened and scanned side by side, with the same answer and messages" {
    for i in {1..80}; do
        echo "struct own$i { char a; long b[$i]; } o$i; struct all { int a; } a$i;" >"u$i.c"
    done
    gcc -g -c u*.c
    gcc -c u7.c
    echo nonsense >u40.o
    ar rc some.a u1?.o
    expect_exit 2 -j1 --format json u*.o some.a "$LARGE/zlib.so"
    same "$(query '.types | length')" $((78 + 1 + 402))
    local one=$output$stderr
    expect_exit 2 -j4 --format json u*.o some.a "$LARGE/zlib.so"
    same "$output$stderr" "$one"
    expect_rows own9 'a@0 pad7 b@8' -j4 --first u[1-6].o u9.o u[56]?.o
}

@test "each type that the index skips as a repeat is one, though namesakes differ only in detail" {
    local compiler variant
    for compiler in g++ clang++; do
        for variant in 'public A 1' 'private A 1' 'public B 1' 'public A 2'; do
            read -r access enumerator value <<<"$variant"
            compile_cxx -DACCESS="$access" -DNAME="$enumerator" -DVALUE="$value" <<'EOF'
enum State { NAME = VALUE };
class Outer { ACCESS: struct Middle { struct Inner { State state; } inner; }; public: Middle middle; };
static Outer outer [[gnu::used]];
EOF
            mv t.o "$access$enumerator$value.o"
        done
        compile_cxx <"$FIXTURES/seed.cpp"
        expect_exit 0 --verify-index --format json ./*.o
        same "$output" "$(layoutdump --format json ./*.o 2>/dev/null)"
    done
}

@test "C namesakes that differ in one detail of one member stay apart, linked or not" {
    local compiler detail number
    mkdir objects
    for compiler in gcc clang; do
        number=0
        # The last one repeats the first.
        for detail in '' -DNAME=other -DSHORT=j -DTYPE=unsigned -DBITS=4 -DINNER=float -DPARAMETER=long \
            '-DALIGN=_Alignas(4)' ''; do
            compile_c -fPIC -fno-eliminate-unused-debug-types -I"$LARGE" ${detail:+"$detail"} <<'EOF'
#include "common.c"
#ifndef NAME
#define NAME count
#endif
#ifndef SHORT
#define SHORT i
#endif
#ifndef TYPE
#define TYPE int
#endif
#ifndef BITS
#define BITS 3
#endif
#ifndef INNER
#define INNER int
#endif
#ifndef PARAMETER
#define PARAMETER int
#endif
#ifndef ALIGN
#define ALIGN
#endif
struct twin {
    int NAME, SHORT;
    TYPE value;
    unsigned flags : BITS;
    union { INNER number; char letter; };
    char before;
    ALIGN char after;
    void (*call)(int, PARAMETER);
};
#define LATER(n) struct later##n { int a, b, c, d, e, f, g, h, i, j, k, l, m, o, p, q, r, s, t, u; };
#define SEVEN(n) LATER(n##0) LATER(n##1) LATER(n##2) LATER(n##3) LATER(n##4) LATER(n##5) LATER(n##6)
SEVEN(1) SEVEN(2)
EOF
            mv t.o "objects/$((++number)).o"
        done
        gcc -shared -o all.so objects/*.o
        for inputs in all.so objects; do
            expect_json '[.types[] | select(.name == "twin")] | length' 8 -j3 "$inputs"
            expect_same_by_walk "$inputs"
            expect_exit 0 --verify-index "$inputs"
        done
    done
}

@test "a C struct that is written inside another, a prototype or a function is found by name" {
    for compiler in gcc clang; do
        compile_c <<'EOF'
struct outer { struct inner { char a; int b; } in; void (*call)(struct given { char a; long b; } *); } o;
int f(void) { struct holder { struct local { char a; short b; } l; } h = {0}; return h.l.b; }
EOF
        expect_rows inner 'a@0 pad3 b@4' t.o
        expect_rows given 'a@0 pad7 b@8' t.o
        expect_rows local 'a@0 pad1 b@2' t.o
    done
}

@test "a probe finds a name wherever it lies in a unit, and reports damage in units without it" {
    for compiler in gcc clang; do
        for i in {1..130}; do echo "struct probed$i { char a[$i]; } v$i;"; done | compile_c
        for i in 1 2 63 64 65 66 127 128 129 130; do
            expect_exit 0 -t "probed$i" t.o
            printed "size($i)"
        done
    done

    # No abbreviation has the code that takes the place of one DIE's.
    gcc -g -c t.c -o damaged.o
    offset=$(readelf --debug-dump=info damaged.o |
        sed -n 's/^ <1><\([0-9a-f]*\)>.*DW_TAG_variable.*/0x\1/p' | sed -n 70p)
    patch_bytes damaged.o .debug_info $((offset)) 7f
    echo 'struct other { int a; } o;' | compile_c
    expect_error 2 "damaged.o: the unit at .debug_info+0x0" -t other t.o damaged.o
    said "the entry at $offset is invalid"
    printed 'size(4)'
}

@test "diagrams that are drawn side by side are those of one thread, with the same notes" {
    local i
    {
        echo 'struct Hidden { virtual void key(); }; struct Root { virtual Root *self(); int r; };'
        for i in {1..500}; do
            echo "struct A$i : virtual Root { A$i *self() { return this; } char a[$i]; };"
            echo "struct B$i : A$i { long b; } b$i; struct C$i : Hidden { char c; } c$i;"
        done
    } >classes.cpp
    g++ -g -c classes.cpp -o itanium.o
    clang --target=x86_64-pc-windows-msvc -g -gcodeview -c classes.cpp -o microsoft.o
    objcopy --only-keep-debug itanium.o derived.o
    for file in itanium.o derived.o microsoft.o; do
        layoutdump -j1 --color always $file >one 2>one.notes
        (($(grep -c 'class [ABC][0-9]*.size' one) == 1500))
        layoutdump -j4 --color always $file 2>notes | cmp - one
        cmp notes one.notes
    done
}

@test "types that are decoded and shaped side by side are those of one thread, even in a loop" {
    local compiler unit i
    cat >common.h <<'EOF'
namespace lib { inline namespace v2 {
struct Policy;
enum class Mode : char { off };
template <class T, Mode M = Mode::off, class P = Policy> struct Box { T item; const T *(*get)(P &); };
} }
struct Root { virtual int count(lib::Box<long> *) const & { return 0; } };
template <int N> struct Part { typedef lib::Box<char[N]> Own; Own own; union { short s; int Root::*m; }; };
template <int N> struct Whole : virtual Root { Part<N> parts[2]; struct { unsigned long n; } inner; };
template <int N> void use() { struct Local { char c[N]; }; lib::Box<Local> box{}; Whole<N> whole; }
EOF
    # Each unit shares half of its types with the next.
    for unit in {0..9}; do
        echo '#include "common.h"' >"u$unit.cpp"
        for ((i = 1; i <= 100; i++)); do
            echo "template void use<$((50 * unit + i))>();"
        done >>"u$unit.cpp"
    done
    echo 'struct Hen { virtual void key(); }; struct Egg : Hen { void key() {} } egg;' >>u2.cpp
    echo 'struct Egg { virtual void other(); }; struct Hen : Egg { void other() {} } hen;' >>u7.cpp
    for compiler in g++ clang++; do
        $compiler -g -w -fPIC -c u?.cpp
        gcc -shared -Wl,--allow-multiple-definition -o all.so u?.o
        expect_same_by_walk all.so
        same "$(jq '[.types[] | select(.name | test("^(Whole|Part)<[0-9]+>$"))] | length' by-scan.json)" 1100
        layoutdump -j1 --all -t lib::Box all.so >one 2>one.notes
        grep -qF 'lib::v2::Box<use<550>()::Local,' one
        layoutdump -j4 --all -t lib::Box all.so 2>notes | cmp - one
        cmp notes one.notes
    done
}

@test "an argument counts as a default one if any unit leaves it out" {
    local common='struct Policy; template <class T, class P = Policy> struct Queue { T item; };'
    compile_cxx <<<"$common Queue<int, Policy> written;"
    mv t.o written.o
    compile_cxx <<<"$common Queue<int> left_out;"
    expect_names 'Queue<int, Policy>' -t 'Queue<int>' written.o t.o
    expect_names 'Queue<int, Policy>' -t 'Queue<int>' t.o written.o
}
