#!/usr/bin/env bats
# --reorder: which order is proposed, and how it is shown. tests/patch.bats has --format patch.
# shellcheck disable=SC2016 # the backquotes are in the expected text

load helpers
needs clang

# expect_order TYPE 'a b c' ARGUMENT...
expect_order() { expect_json '.types[0].reorder.order | join(" ")' "$2" --reorder -t "$1" "${@:3}" t.o; }

# expect_kept TYPE 'MEMBER...' WORDS: those members are held, for a reason that has the words.
expect_kept() {
    expect_json "[.types[0] | (.reorder // .).kept[] | select(.reason | contains(\"$3\")).member] | join(\" \")" \
        "$2" --reorder -t "$1" t.o
}

declarations() { grep '^    ' <<<"$output"; }
assertion() { grep '^#include\|^static_assert' <<<"$output"; }

@test "the moves come first, and the declarations compile to the promised size" {
    compile_c <<'EOF'
struct loose { char a; long b; char c; long d; char e; } loose;
struct opts { unsigned a : 1; long x; unsigned b : 1; long y; unsigned c : 1; } opts;
struct tight { long b, d; char a, c, e; } tight;
EOF
    for type in opts loose; do
        expect_exit 0 -t $type --reorder t.o
        printed 'reordering saves 16 bytes, from 40 to 24 (the smallest order):'$'\n''//   move `'
        (echo "struct $type {" && declarations && echo '};' && assertion) | gcc -std=c11 -fsyntax-only -x c -
    done
    expect_json '.types[0] | [.savings, .reorder, .left_alone]' '[0,null,null]' -t tight --reorder t.o
}

@test "a move to the front has no member to go after" {
    compile_cxx <<<'struct S { char a; long b; char c, d; } s;'
    JQ=jq expect_json '.types[0].reorder.moves' '[{"member":"b","after":null}]' --reorder t.o
    expect_exit 0 --reorder t.o
    printed '//   move `b` first'
}

@test "a large type gets the few moves that fill its holes" {
    (echo 'struct big {' && for i in $(seq 20); do
        echo "int lone$i; void *p$i; char s${i}[$i]; char t${i}[48 - $i]; long u$i;"
    done && echo '} big;') | compile_c
    expect_json '.types[0] | [.savings, (.reorder.moves | length)]' '[80,10]' --reorder t.o
}

@test "a trailing array stays last, and so does a type that ends in one" {
    compile_c <<'EOF'
struct entry { int live; long value; int hash; long stamp; char key[1]; } a;
struct text { char length; char bytes[1]; };
struct named { char live; long value; int hash; long stamp; struct text name; } b;
EOF
    expect_order entry 'live value stamp hash key'
    expect_kept entry key 'trailing array'
    expect_kept named name 'trailing array'
    expect_json '.types[0].reorder | [.size, (.order | last)]' '[24,"name"]' --reorder -t named t.o
}

@test "a first struct stays first in C, and in C++ where that is free" {
    local source='struct head { char tag; }; struct free_ { struct head h; long a; int x; long b; } v;'
    compile_c <<<"$source"
    expect_order free_ 'h x a b'
    expect_kept free_ h 'cast'
    compile_cxx <<<"$source"' struct wide { long word; };
        struct Tail { virtual void f() {} char c; }; struct after : Tail { wide h; char c[7]; } t;'
    expect_order free_ 'h x a b'
    expect_order after 'c h'
    expect_json '.types[0].reorder.kept' '[]' --reorder -t after t.o
}

@test "no member crosses a marker, or a member that is aligned to a cache line" {
    compile_c <<'EOF'
struct job { char tag; long id; char from[0]; int tries; long when; int error; char to[0]; long owner; char state; } j;
struct queue { char a; long b[7]; char c; _Alignas(64) int tail; } q;
EOF
    expect_json '.types[0].reorder.order | .[2:7] | [first, (.[1:4] | sort[]), last] | join(" ")' \
        'from error tries when to' --reorder -t job t.o
    expect_json '.types[0].reorder | [.size, .order[3]]' '[128,"tail"]' --reorder -t queue t.o
    expect_kept queue tail 'cache line'
}

@test "atomics stay a cache line apart, also inside members and bases" {
    compile_cxx <<'EOF'
#include <atomic>
struct Side { std::atomic<int> count; };
struct Ring { Side head; long a[7]; long b; std::atomic<int> tail; long c; char d[4]; long e; } ring;
struct Derived : Side { long a[8]; std::atomic<int> own; long b; } derived;
EOF
    # Each would lose 8 bytes if its second atomic filled the hole after the first.
    expect_json '[.types[].reorder.size] | sort' '[80,96]' --reorder --ignore-intent -t Ring -t Derived t.o
    expect_json '.types[0].reorder | [.size, (.members | map({(.name): .bit_offset}) | add | .tail - .head >= 512)]' \
        '[96,true]' --reorder -t Ring t.o
    expect_kept Ring 'head tail' 'apart'
    expect_json '.types[0].left_alone | contains("`own`")' true -t Derived t.o
    expect_json '.types[0].savings' 8 -t Derived --cacheline 128 t.o
}

@test "members with constructors or destructors keep their order" {
    for compiler in g++ clang++; do
        compiler=$compiler compile_cxx <<'EOF'
struct Guard { ~Guard() {} char c; };
struct Owner { Owner() {} long p; };
struct S { Guard first; Owner second; Guard third; } s;
struct T { Guard first; Owner second; char plain; } t;
EOF
        expect_kept S 'first second third' 'constructor'
        expect_order T 'first plain second'
    done
}

@test "a register map gets no advice" {
    compile_c <<<'typedef volatile int reg; struct uart { volatile char a; const reg b[2]; volatile char c; } u;'
    expect_exit 0 --reorder t.o
    printed 'uart: not reordered, because every member is volatile'
    expect_json '.types[0].savings' 4 --ignore-intent t.o
}

@test "a type that only intent holds is left alone, in every command" {
    compile_c <<<'struct queue { int head; _Alignas(64) int tail; } q; struct tight { long a; } t;'
    expect_exit 0 -t queue --reorder t.o
    printed 'queue: left alone, because every smaller order disturbs `tail`'
    printed '--ignore-intent gives an order of 64 bytes'
    expect_json '.types[0] | [.savings, .reorder, .kept[0].member]' '[0,null,"tail"]' -t queue --reorder t.o
    expect_exit 0 check t.o
    contains "$output$stderr" '1 not judged'
    expect_exit 1 check --ignore-intent t.o
}

@test "--summary, JSON, the page and check give the same savings" {
    compile_c <<<'struct entry { char a; long b; char c; long mark[0]; long d; char e; } e;'
    same "$(layoutdump --summary t.o | awk '$5 == "entry" { print $4 }')" 8
    same "$(layoutdump --summary --ignore-intent t.o | awk '$5 == "entry" { print $4 }')" 16
    expect_json '.types[0].savings' 8 t.o
    contains "$(layoutdump --format html t.o)" '"savings": 8'
    expect_exit 1 check t.o
    printed 'is 40 bytes, but could be 32'
}

@test "--keep holds a member, also one inside an anonymous union" {
    compile_c <<<'struct s { char a; long b; char c; union { long d; int raw; }; char e; long f; char g; } s;'
    expect_json '.types[0].savings' 24 t.o
    expect_json '.types[0].reorder | [.size, .order[3], .kept[0].member]' '[40,null,"raw"]' --reorder --keep raw t.o
    expect_json '.types[0].savings' 0 --ignore-intent --keep b --keep d --keep f t.o
    expect_error 2 "no selected type has a member 'z'" --reorder --keep z t.o
}

@test "a flexible array stays last even with --ignore-intent" {
    compile_c <<<'struct s { char a; long b; char c; long d; char rest[]; } s;'
    expect_json '.types[0].reorder.order | last' rest --reorder --ignore-intent t.o
}

@test "a snapshot keeps the advice, and refuses options that would change it" {
    compile_c <<<'struct entry { int live; long value; int hash; long stamp; char key[1]; } e;'
    layoutdump --format json t.o >new.json
    diff <(layoutdump --reorder t.o) <(layoutdump --reorder new.json)
    for option in --ignore-intent --keep=key --format=patch; do
        expect_error 2 'need the objects, not a snapshot' "$option" new.json
    done
    jq 'del(.types[].smaller_order | .moves, .kept, .warnings)' new.json >old.json
    expect_exit 0 --reorder old.json
    printed 'move `stamp` after `value`'
    printed 'comes from an old snapshot'
}

@test "advice on a type and on one that holds it can be followed together, or alone" {
    compile_cxx <<<'struct In { char a; long b; char c; }; struct Out { char x; In in; char y; } o;'
    expect_exit 0 -t In --reorder t.o
    local inner outer
    inner="struct In { $(declarations) }; $(assertion)"
    expect_exit 0 -t Out --reorder t.o
    printed 'reordered too, it is 24 bytes'
    outer="struct Out { $(declarations)
        }; $(assertion)"
    g++ -fsyntax-only -x c++ - <<<"${inner// \/\/ moved/} $outer static_assert(sizeof(Out) == 24);"
    g++ -fsyntax-only -x c++ - <<<"struct In { char a; long b; char c; }; $outer"
}

@test "C++ declarations use the names that people write, and compile in place" {
    local head='#include <map>
#include <memory>
#include <string>
#include <sys/stat.h>
namespace app { namespace { struct Peer { int n; };
void *use() { struct Local { enum Dir { Up };'
    for compiler in g++ 'clang++ -fstandalone-debug'; do
        compiler=$compiler compile_cxx <<EOF
$head char a; std::map<std::string, Peer> all; Dir dir; std::unique_ptr<Local> next; struct stat status;
enum { On, Off } state; int Local::*field; char z; };
return new Local; } } void *(*keep)() = use; }
EOF
        expect_exit 0 -t Local --reorder t.o
        printed '    std::map<std::string, app::Peer> all;'
        printed '    std::unique_ptr<Local> next;'
        printed 'leave out default initialisers, attributes, `mutable` and access'
        (echo "$head" && declarations && echo '};' && assertion && echo 'return 0; } } }') |
            g++ -fsyntax-only -x c++ -
    done
}

@test "C declarations compile, whatever the member" {
    compiler=clang compile_c -std=gnu17 <<'EOF'
struct s { char a; int (*call)(); _BitInt(100) wide; _Complex float z; enum { ON } state;
           struct __attribute__((packed)) { char k; int n; } wire; _Atomic long count; char b; } s;
EOF
    expect_exit 0 -t s --reorder t.o
    printed '    int (*call)();'
    (echo 'struct s {' && declarations && echo '};' && assertion) | clang -std=gnu17 -fsyntax-only -x c -
}

@test "a move that needs an access label says so, and one that needs none is preferred" {
    compile_cxx <<'EOF'
struct Split { char a; private: long b; protected: char c; } x;
struct Free { char a; long b; char c; private: long d; int e; long f; int g; } y;
EOF
    expect_json '.types[0].reorder.warnings[0]' '`c` needs a `protected:` of its own to keep its access.' \
        --reorder -t Split t.o
    expect_json '.types[0].reorder.order[:3] | sort | join(" ")' 'a b c' --reorder -t Free t.o
}

@test "Go declarations keep embedded fields, and name packages as the source does" {
    needs go
    local head='package main
import ("container/list"; "sync"; "unsafe")
type Peer struct{ n int }
type Pool struct {'
    printf '%s\n' "$head" 'open bool; peers [2]*Peer; all map[string]*list.List; sync.Mutex; idle bool }' \
        'var p Pool; func main() { println(&p, unsafe.Sizeof(p)) }' >main.go
    GO111MODULE=off go build -o app main.go
    expect_exit 0 -t main.Pool --reorder app
    printed 'from 48 to 40'
    printf '%s\n' "$head" "$(declarations)" '}' 'func main() { p := &Pool{}; p.Lock(); print(unsafe.Sizeof(*p)) }' >main.go
    GO111MODULE=off go build -o app main.go
    same "$(./app 2>&1)" 40
}

@test "a repr(C) struct gets advice, and one that rustc ordered does not" {
    needs rustc
    echo '#[repr(C)] pub struct Head { pub a: u8, pub b: [u64; 2], pub c: u8 }
        pub struct Own { pub a: u8, pub b: u64, pub c: u8 }
        #[no_mangle] pub fn get(h: &Head, o: &Own) -> u8 { h.c + o.c }' >t.rs
    rustc -g --crate-type lib --emit obj t.rs -o t.o
    expect_json '.types[0].reorder' null -t Own --reorder t.o
    expect_exit 0 -t Head --reorder t.o
    printed 'from 32 to 24'
    (echo '#[repr(C)] pub struct Head {' && declarations && echo '}' && grep ^const <<<"$output") >new.rs
    rustc --crate-type lib --emit metadata new.rs
}

@test "what the rules cannot reproduce is declined, with the reason" {
    compile_c <<'EOF'
struct ctrl { unsigned on : 1, : 31; unsigned : 32; unsigned data; } c;
#pragma pack(2)
struct disk { char kind; int size; char flag; long where; } d;
EOF
    expect_exit 0 --reorder t.o
    printed 'ctrl: not reordered, because the ABI'
    printed 'disk: not reordered, because it is packed'
    expect_json '[.types[] | .reorder, .savings]' '[null,null,null,null]' --reorder t.o
    compile_c -m32 -mms-bitfields <<<'struct s { char a; int b; char c; } s;'
    expect_json '.types[0].reorder_refusal | contains("-mms-bitfields")' true t.o
}

@test "an order that is not proven smallest says so" {
    (echo 'struct big { char lead; long middle;' &&
        for width in $(seq 33 63); do echo "unsigned long f$width : $width;"; done && echo '} big;') | compile_c
    expect_exit 0 --reorder t.o
    printed 'not proven smallest'
}

@test "500 and more generated orders keep their promise and their intent, and no allowed order beats them" {
    needs arm-linux-gnueabihf-gcc go
    "$ROOT/tests/differential/reorder.py" . >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}
