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

@test "the page shows markup as text, and searches, sorts, links and opens by keyboard" {
    needs chromium
    g++ -g -S -x c++ - -o t.s <<'EOF'
struct Inner { char c; int deep; };
struct PLACEHOLDER { virtual void run() {} char a; long b; char c; Inner inner; } p;
EOF
    local name='</script><img src=x onerror=window.hit=1>'
    sed "s|\"PLACEHOLDER\"|\"$name\"|" t.s | gcc -c -x assembler - -o t.o
    layoutdump --format html t.o >page.html
    same "$(grep -cE 'https?://|<img' page.html)" 0
    output=$("$ROOT/tests/browse.py" page.html '
        const seen = {names: texts("#list a"), images: document.images.length, hit: !!window.hit};
        seen.headings = texts("h2").map(text => text.split(/[,:]/)[0]).slice(0, 4);
        seen.padding = document.querySelector(".map").querySelectorAll(".padding").length;
        seen.slot = texts("pre").at(-1).includes("::run()");
        document.querySelector("details:not([open]) summary").click();
        await settle();
        seen.opened = texts("details .row").find(text => text.includes("deep")).slice(0, 3);
        for (const turn of [1, 2]) document.querySelectorAll("th button")[1].click();
        seen.smallest = texts("#list a")[0];
        press("/");
        document.activeElement.value = "inn";
        document.activeElement.dispatchEvent(new Event("input"));
        press("ArrowDown");
        await settle();
        return {...seen, found: texts("#list a"), hash: location.hash, title: texts("h1")[0]};')
    same "$(query '.names[1], .images, .hit' | tr '\n' ' ')" "Inner 0 false "
    contains "$(query '.names[0]')" '<img src=x onerror=window.hit=1>'
    same "$(query .headings)" '["Present","Proposed","Members","Proposed order"]'
    same "$(query '[.padding, .slot, .opened, .smallest, .found, .hash, .title]')" \
        '[3,true,"324","Inner",["Inner"],"#Inner","struct Inner"]'
}
