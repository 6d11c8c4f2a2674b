#!/usr/bin/env bats
# --summary, --long and the other views.

load helpers

wasteful() {
    compile_c <<'EOF'
struct loose { char a; long b; char c; long d; char e; } loose;
struct opts { unsigned a : 1; long x; unsigned b : 1; long y; unsigned c : 1; } opts;
struct tight { long b, d; char a, c, e; } tight;
struct outer { struct tight many[9]; } outer;
_Static_assert(sizeof loose == 40 && sizeof opts == 40 && sizeof tight == 24, "");
EOF
}

@test "--summary ranks types, with totals over all of them" {
    wasteful
    expect_text --summary --sort savings --top 2 t.o <<'EOF'
     size   padding      deep   savings  type
       40        21        21        16  loose
       40        21        21        16  opts
      320        47        92        32  total of 4 types, 2 not shown
EOF
    expect_names 'outer | loose' --sort size --top 2 t.o
    expect_names 'outer | loose | opts | tight' --sort deep t.o
    expect_json '[.types[0].name, .totals.savings]' '["loose",32]' --summary --sort name t.o
}

@test "--long shows sizes, types, unused bits, cache lines and what shares or straddles one" {
    compile_cxx <<'EOF'
#include <atomic>
#include <mutex>
#include <string>
struct Hot { std::atomic<int> hits; std::mutex lock; std::string name; unsigned flag : 3; alignas(64) long cold; } hot;
static_assert(offsetof(Hot, name) == 48 && offsetof(Hot, cold) == 128);
EOF
    expect_exit 0 -t Hot --long t.o
    for text in '4  std::atomic<int>  [shares cache line 0 with lock' '32  std::string  [straddles cache lines 0-1]' \
        '--- cache line 1, from offset 64 ---' '<unused bits> (nbits=5)' $'(size=4)\n' \
        '(size=47)  [asked for by alignas]' 'size 192, align 64, cache lines 3; padding 107' 'declared at t.cpp:4'; do
        printed "$text"
    done
    expect_exit 0 -t Hot -l --cacheline 128 t.o
    lacks "$output" straddles
}

@test "--long keeps its columns with long names, and gives a class type once" {
    compile_cxx <<<'struct Inner { int n; }; struct S { Inner inner; char a_name_that_reaches_far_past_the_usual_column; char größe; } s;'
    expect_text -t S --long t.o <<'EOF'
class S→size(8):
→+---
 0→| inner                                             4  Inner
 4→| a_name_that_reaches_far_past_the_usual_column     1  char
 5→| größe                                             1  char
  →| <alignment member> (size=2)
→+---
→size 8, align 4, cache lines 1; padding 2, unused bits 0, deep padding 2
→declared at t.cpp:1
EOF
}

@test "--long --hex leaves counts of bits and cache lines decimal" {
    compile_c <<<'struct s { char a : 1; int n; char b : 2; long many[100]; } s;'
    expect_exit 0 --long --hex t.o
    printed 'size 0x330, align 0x8, cache lines 13; padding 0xa, unused bits 13,'
}

@test "a target without a cache gets no cache lines, unless they are asked for" {
    needs clang
    compiler=clang compile_c --target=msp430 <<<'struct s { char text[100]; _Atomic char a, b; } s;'
    for view in --long --format=source; do
        lacks "$(layoutdump $view t.o)" cache
        contains "$(layoutdump $view --cacheline 32 t.o)" 'cache line 3'
    done
    layoutdump --format json t.o >t.json
    lacks "$(layoutdump --long t.json)" cache
}

connection() {
    compile_c <<'EOF'
struct addr { char family; short port; };
struct conn { int id; struct { struct addr addr[3]; } peer; union { int i; char c; }; char rest[]; } conn;
_Static_assert(__builtin_offsetof(struct conn, peer.addr[2].port) == 14, "");
struct wrap { char tag; struct addr to; } wrap;
EOF
}

@test "--expand opens members, with absolute offsets" {
    connection
    expect_text -t wrap -E --hex t.o <<'EOF'
class wrap→size(0x6):
→+---
0x0→| tag
  →| <alignment member> (size=0x1)
0x2→| addr to
0x2→| | family
  →| | <alignment member> (size=0x1)
0x4→| | port
→+---
EOF
}

@test "--at gives the member path at an offset" {
    connection
    expect_text -t conn --at 14 t.o <<<'conn+14: peer.addr[2].port (short)'
    expect_text -t conn --at 0xf t.o <<<'conn+15: peer.addr[2].port + 1 (short)'
    expect_text -t conn --at 5 t.o <<<'conn+5: peer.addr[0].<padding>'
    expect_json '[.types[0].at[].path]' '["i","c"]' -t conn --at 16 t.o
    expect_json '[.types[0].at[].path]' '["rest[80]"]' -t conn --at 100 t.o
    expect_error 3 'past the end of wrap' -t wrap --at 6 t.o
}

@test "--at is repeatable, and names types as a person writes them" {
    compile_cxx <<'EOF'
#include <string>
#include <vector>
template <class T> struct Base { T *first; };
template <class T> struct Box : Base<T> { long second; };
Box<std::vector<std::string>> box;
EOF
    expect_text -t Box --at 8 --at 0 t.o <<'EOF'
Box<std::vector<std::string>>+8: second (long)
Box<std::vector<std::string>>+0: Base<std::vector<std::string>>::first (std::vector<std::string>*)
EOF
    expect_json '[.types[0].at[].offset]' '[8,0]' -t Box --at 8 --at 0 t.o
    expect_error 3 'offset 16 lies past the end' -t Box --at 0 --at 16 t.o
    printed first
}

@test "--conflicts shows only names with more than one layout" {
    echo 'struct same { int n; } a; struct odd { TYPE n; } b;' >t.c
    gcc -g -c t.c -DTYPE=int -o 1.o
    gcc -g -c t.c -DTYPE=long -o 2.o
    expect_names 'odd | odd' --conflicts 1.o 2.o
    expect_error 0 'no name has more than one layout' --conflicts 1.o
}

@test "colour appears on a terminal only, and honours NO_COLOR" {
    needs script
    wasteful
    on_terminal() { TERM=xterm script -qec "'$LAYOUTDUMP' t.o" /dev/null </dev/null; }
    contains "$(on_terminal)" $'\e['
    lacks "$(NO_COLOR=1 on_terminal)" $'\e['
    lacks "$(layoutdump t.o)" $'\e['
    contains "$(layoutdump t.o --color always)" $'\e['
}

@test "--format asserts compiles as C11 and C++, and fails once a member moves" {
    cat >types.h <<'EOF'
typedef struct { char tag; int n; unsigned bit : 1; union { long l; char c; }; } item;
union either { int i; struct { char x; } nameless; };
EOF
    compile_c -include types.h <<<'item i; union either e; int f(void) { struct local { int n; } l = {0}; return l.n; }'
    layoutdump --format asserts t.o >pins.h
    contains "$(cat pins.h)" 'offsetof(item, l) == 16'
    gcc -std=c11 -pedantic-errors -include types.h -fsyntax-only -x c pins.h
    g++ -std=c++11 -include types.h -fsyntax-only -x c++ pins.h
    sed -i 's/char tag; int n;/int n; char tag;/' types.h
    run ! gcc -std=c11 -include types.h -fsyntax-only -x c pins.h
    printed 'item: n has moved'
}

@test "--format asserts handles templates, and leaves out what is private" {
    needs clang
    cat >types.h <<'EOF'
namespace n { template <class A, class B> struct Pair { A a; B b; }; }
class Keeper { struct Secret { int s; } secret; public: virtual void f() {} n::Pair<char, long> open; };
EOF
    compile_cxx -include types.h <<<'Keeper k;'
    layoutdump --format asserts t.o >pins.h
    contains "$(cat pins.h)" 'n::Pair<char, long>), b) == 8'
    for compiler in g++ clang++; do $compiler -Werror -include types.h -fsyntax-only -x c++ pins.h; done
    gcc -std=c11 -fsyntax-only -x c pins.h
}
