#!/usr/bin/env bats
# What `layoutdump check` looks at, and the rules that fit it to a real project.

load helpers

failed() { query '[.findings[].type] | sort | join(" ")'; }

@test "--min-savings takes bytes or a share, and a narrower setting outranks a wider one" {
    compile_c <<'EOF'
struct small { char a; short b; char c; } small;
struct large { char a; long b[20]; char c; } large;
_Static_assert(sizeof small == 6 && sizeof large == 176, "they could be 4 and 168");
EOF
    fails() { run --separate-stderr layoutdump check --format json "${@:2}" t.o && same "$(failed)" "$1"; }
    fails 'large small' --min-savings 2
    fails large --min-savings 3
    fails '' --min-savings 9
    fails small --min-savings 33%
    fails '' --min-savings 33.4%
    printf '[rule]\ntype = small\nmin-savings = 1\n[rule]\nmin-savings = 50 %%\n' >.layoutdump.ini
    fails small
    fails 'large small' --min-savings 8
    for value in many -1 1.5 101% 8k; do
        expect_error 2 "not '$value'" check --min-savings "$value" t.o
    done
}

@test "--exclude-source leaves files out of any command, and the rules file can too" {
    mkdir gen
    echo 'struct made { char a; long b; char c; } made;' >gen/made.h
    compile_c <<<$'#include "gen/made.h"\nstruct own { int n; } own;'
    expect_names own --exclude-source gen t.o
    expect_exit 0 check --exclude-source 'gen/*.h' --exclude-source older t.o
    said 'skipped 1 type: 1 by --exclude-source'
    said "--exclude-source 'older' matches no type"
    printf '[rule]\nexclude-source = gen\n' >.layoutdump.ini
    expect_exit 0 check --format json t.o
    same "$(query '[.checked, .skipped.exclude_source, .rules_files]')" '[1,1,[".layoutdump.ini"]]'
    printf '[rule]\ntype = made\nmax-size = 8\n' >>.layoutdump.ini
    expect_exit 1 check t.o
}

@test "keep in a rule holds a member, and must name one" {
    compile_c <<<'struct split { char a; long fence; char c; } split;'
    layoutdump --format json t.o -o t.json
    printf '[rule]\ntype = split\nkeep = fence\n' >.layoutdump.ini
    expect_exit 0 check t.o
    expect_error 3 'its snapshot holds an order' check t.json
    sed -i s/fence/fense/ .layoutdump.ini
    expect_error 3 "'keep = fense' matches no member" check t.o
}

@test "--same-layout compares sizes and offsets, but not alignment or spelling" {
    cat >wire.c <<'EOF'
struct good { __UINT64_TYPE__ id; int a, b; } good;
struct inner { int kind; long long id; };
struct outer { struct inner inner; } outer;
#ifdef __i386__
struct lonely { int n; } lonely;
#endif
EOF
    gcc -g -c wire.c -o 64.o && gcc -g -m32 -c wire.c -o 32.o && gcc -g -mx32 -c wire.c -o x32.o
    expect_exit 0 check --same-layout -t good 64.o 32.o x32.o
    expect_exit 1 check --same-layout 64.o 32.o x32.o
    same "$(grep -c warning <<<"$output")" 1
    printed "wire.c:2: warning: 'inner' (i386-32le-elf) differs in 32.o from "
    printed "member 'id' is at 4, not 8; 'outer' fails through it"
    printed "'lonely' (i386-32le-elf) is not judged, because only one input has it"
    layoutdump --format json 32.o -o 32.json
    expect_exit 1 check --same-layout -t outer 64.o 32.json
    expect_error 3 'no type is in two inputs' check --same-layout 64.o
    printf '[rule]\ntype = outer\nsame-layout = true\n' >.layoutdump.ini
    expect_exit 1 check 64.o 32.o
    expect_exit 0 check 64.o x32.o
}

@test "--same-layout sees swapped members, and does not confuse private namesakes" {
    echo 'struct node { int x, y; } a;' >a.c
    echo 'struct node { int y, x; } b;' >b.c
    gcc -g -c a.c b.c && cp a.o a2.o && cp b.o b2.o && ld -r a.o b.o -o both.o && cp both.o both2.o
    expect_exit 1 check --same-layout a.o b.o
    expect_exit 0 check --same-layout a.o a2.o
    expect_exit 0 check --same-layout both.o both2.o
    expect_exit 0 check --same-layout a.o b.o a2.o b2.o
}

@test "--no-false-sharing finds locks at any depth, but not in two arms of a union" {
    compile_c <<'EOF'
#include <pthread.h>
struct near { _Atomic int hits;
              _Atomic int misses; } near;
struct apart { _Atomic int hits; _Alignas(64) pthread_mutex_t lock; } apart;
struct arms { union { _Atomic int one; struct { int n; _Atomic int other; }; }; } arms;
struct counter { _Atomic long n; long limit; };
struct nested { struct counter in, out; } nested;
struct array { char name[60]; _Atomic int slots[2][2]; } array;
struct padded { struct { _Alignas(64) _Atomic int n; } slots[1000]; } padded;
struct holder { long n; struct near near; } holder;
EOF
    layoutdump --format json t.o -o t.json
    for input in t.o t.json; do
        expect_exit 1 check --no-false-sharing --format json "$input"
        same "$(failed)" 'array holder near nested'
        expect_exit 1 check --no-false-sharing "$input"
        printed "t.c:3: warning: 'near' has 'hits' at offset 0 and 'misses' at 4 in one cache line of 64 bytes; 'holder' fails through it"
        printed "'in.n' at offset 0 and 'out.n' at 16"
        printed "'slots[0][1]' at offset 64 and 'slots[1][0]' at 68"
        expect_exit 1 check --no-false-sharing --cacheline 128 -t apart "$input"
    done
}

@test "a baseline excuses old false sharing, but not new, even at the same size" {
    compile_c <<<'struct old { _Atomic int a, b; int c; } o; struct new { _Atomic int a; int b; } n;'
    layoutdump check --baseline base.json --update-baseline t.o
    compile_c <<<'struct old { _Atomic int a, b; float c; } o; struct new { _Atomic int a, b; } n;'
    printf '[rule]\nno-false-sharing = yes\n' >.layoutdump.ini
    expect_exit 1 check --baseline base.json --format json t.o
    same "$(failed)" new
}

@test "a rule's type finds what -t finds, also under a selection" {
    compile_cxx <<'EOF'
#include <stddef.h>
template <class T> struct Box { T t; }; Box<size_t> box; size_t size;
struct Wide { long n; }; struct Out { typedef Wide in_t; in_t x; } out;
EOF
    for name in 'Box<size_t>' Out::in_t; do
        printf '[rule]\ntype = %s\nmax-size = 1\n' "$name" >.layoutdump.ini
        expect_exit 1 check t.o
        printed '3 types checked, 1 failed'
        expect_exit 1 check -t Box -t Wide t.o
    done
    printf '[rule]\ntype = Absent\nmax-size = 1\n' >.layoutdump.ini
    expect_exit 0 check -t Wide t.o
    said "'type = Absent' matches no type"
}

@test "a pattern brings in system types only if it matches nothing else" {
    mkdir include
    echo 'struct own { int n; } own;' >include/own.h
    compile_c <<<$'#include <fcntl.h>\n#include "include/own.h"\nstruct flock lock;'
    expect_exit 1 check --no-padding --source fcntl.h t.o
    expect_exit 0 check --no-padding --source include t.o
    said 'skipped 1 type: 1 from system headers'
    for line in 'source = fcntl.h' 'type = flo*'; do
        printf '[rule]\n%s\nno-padding = true\n' "$line" >.layoutdump.ini
        expect_exit 1 check t.o
    done
    printf '[rule]\ntype = *\nno-padding = true\n' >.layoutdump.ini
    expect_exit 0 check t.o
}

@test "a project in /usr is the user's own, and a cross compiler's sysroot is not" {
    mkdir include
    echo 'struct loose { char a; long b; char c; } loose;' >include/loose.h
    for folder in 1:app 1:my-app 0:aarch64-linux-gnu 0:avr; do
        compile_c -fdebug-prefix-map="$PWD=/usr/${folder#*:}" <<<$'#include "include/loose.h"\nstruct own { int n; } own;'
        expect_exit "${folder%:*}" check t.o
    done
}

# A type's second file makes layoutdump classify it anew, so no Go compiler is needed.
@test "a Go module is not standard because its host starts with a standard package's name" {
    jq -n '{format: "layoutdump", version: 1, types: [$ARGS.positional[] | {name: ., language: "go",
        size: 1, padding_bytes: 0, rows: [], file: "a.go", declared_in: [{file: "b.go"}]}]}' \
        --args go.uber.org/zap.Field go/ast.File 'sync.Pool[go.uber.org/zap.Field]' >go.json
    expect_names 'go.uber.org/zap.Field' --no-system --exclude-source a.go go.json
}

@test "no setting is dropped in silence" {
    compile_c <<<'struct fine { int n; } fine;'
    expect_error 3 "--source 'u.c' matches no type" check --source t.c --source u.c t.o
    printf '[rule]\nmax-size = 1\n' >strict.ini
    printf '[rule]\nmax-size = 9\n' >lax.ini
    expect_error 1 'rules from lax.ini' check --config strict.ini --config lax.ini t.o
    expect_error 2 '--each-arm needs' check --each-arm t.o
    expect_error 2 'given twice' check --baseline a.json --baseline b.json t.o
    ln -s absent/rules.ini .layoutdump.ini
    expect_error 2 '.layoutdump.ini: No such file' check t.o
    ln -sf strict.ini .layoutdump.ini
    here=$(pwd -P)
    mkdir build && cd build
    expect_error 0 "no rules file is in force; to use $here/.layoutdump.ini" check ../t.o
}

@test "what a directory holds but cannot be read is an error" {
    compile_c <<<'struct fine { int n; } fine;'
    mkdir build && cp t.o build
    echo 'INPUT(-lc)' >build/libscript.so
    expect_exit 0 check build
    for name in libempty.a libempty.so empty.obj; do
        touch "build/$name"
        expect_error 2 "$name" check build
        rm "build/$name"
    done
    ln -s absent.o build/link.o
    expect_error 2 'link.o' check build
}
