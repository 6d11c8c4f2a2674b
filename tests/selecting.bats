#!/usr/bin/env bats
# Which types a name, a glob or a filter selects, and what each type is called.

load helpers
needs clang

configs() {
    compile_cxx <<'EOF'
namespace net { struct Config { char on; long port; }; }
namespace gfx { struct Config { int w, h, d; }; }
template <class K, class V> struct Pair { K k; V v; };
struct List { struct Item { char used; long value; } item; };
net::Config a; gfx::Config b; Pair<char, int> c; Pair<List *, int> d; Pair<List **, int> e; List f;
namespace ns { int run(int n) { struct Local { int n; } local{n}; return local.n; } }
EOF
}

@test "--all lists namespaced, nested and local types once, sorted by name" {
    for compiler in g++ clang++; do
        configs
        expect_names 'List | List::Item | Pair<List**, int> | Pair<List*, int> | Pair<char, int> | gfx::Config | net::Config | ns::run()::Local' t.o t.o
    done
    same "$(layoutdump t.o)" "$(layoutdump --all t.o)"
    same "$(layoutdump /d1reportAllClassLayout t.o)" "$(layoutdump t.o -a)"
}

@test "a name matches whole or by its last parts" {
    configs
    expect_names 'net::Config' -t net::Config t.o
    expect_names 'gfx::Config | net::Config' -t Config t.o
    expect_names 'List::Item | ns::run()::Local' -t 'struct Item' -t 'run(int)::Local' t.o
    expect_exit 3 -t ::Config t.o
    expect_exit 3 -t onfig t.o
}

@test "a bare template is all its instances, and an exact name wins over a glob" {
    configs
    expect_names 'Pair<List**, int> | Pair<List*, int> | Pair<char, int>' -t Pair t.o
    expect_names 'Pair<List*, int>' -t 'Pair<List*,int>' t.o
    expect_names 'Pair<List**, int> | Pair<List*, int>' -t 'Pair<L*>' t.o
    expect_names 'net::Config' -t 'net::*' t.o
}

@test "--match and MSVC's switches select by substring" {
    configs
    expect_names 'gfx::Config | net::Config' --match onfi t.o
    expect_names 'gfx::Config | net::Config' /d1reportSingleClassLayoutConfig t.o
    expect_names 'List::Item' -d1reportSingleClassLayoutItem t.o
    expect_error 3 "contains 'Nothing'" --match Nothing t.o
}

@test "a typedef finds its struct, and a nameless struct takes its typedef's name" {
    compile_c <<'EOF'
typedef struct link link;
struct link { link *next; };
typedef struct cell_s { int n; } cell; typedef cell cell2;
typedef struct { double value; } reading;
link *head; cell2 one; reading r;
int local(void) { struct scratch { int n; } s = {0}; return s.n; }
EOF
    expect_json '[.types[] | [.name] + .aliases]' '[["cell_s","cell","cell2"],["link"],["reading"],["scratch"]]' t.o
    expect_json '[.types[] | [.name] + .aliases]' '[["cell_s","cell","cell2"],["link"],["reading"]]' \
        -t cell -t link -t reading t.o
}

@test "a typedef finds a struct that another unit defines" {
    echo 'typedef struct secret handle; handle *h;' | gcc -g -c -x c - -o user.o
    compile_c <<<'struct secret { int key; } s;'
    expect_names secret -t handle user.o t.o
    expect_error 3 "'secret' is only declared" -t handle user.o
}

@test "a type is found in whichever input has it" {
    echo 'struct other { int n; } o;' | gcc -g -c -x c - -o first.o
    compile_c <<<'struct frame { char kind; long stamp; } f;'
    expect_rows frame 'kind@0 pad7 stamp@8' first.o t.o
    said_nothing
}

@test "filters select by file, by name and by being the system's" {
    mkdir lib
    echo 'struct theirs { int n; };' >lib/theirs.h
    compile_c <<'EOF'
#include <time.h>
#include "lib/theirs.h"
struct mine { struct timespec when; struct theirs what; } mine;
EOF
    expect_names 'mine | theirs | timespec' t.o
    expect_names 'mine | theirs' --no-system t.o
    expect_names theirs --source 'lib/*' t.o
    expect_names theirs --source lib t.o
    expect_names 'mine | theirs' --source '*.c' --source theirs.h t.o
    expect_names mine --exclude 't*' t.o
    expect_error 3 'left out by' -t timespec --no-system t.o
}

two_cursors() {
    echo 'struct Cursor { int pos; } plain;' >a.cpp
    echo 'struct Cursor { long limit; int pos; } checked; int main() {}' >b.cpp
    g++ -g a.cpp b.cpp -o app
}

@test "two layouts of one name are both shown, with where each came from" {
    two_cursors
    expect_json '[.types[] | .size, .conflict.unit]' '[4,"a.cpp",16,"b.cpp"]' -t Cursor app
    said "conflict: 'Cursor' has 2 different layouts"
    expect_exit 0 app
    printed 'Cursor: conflict: layout 2 of 2, from app, unit b.cpp, declared at b.cpp:1'
}

@test "--first stops at the first definition" {
    two_cursors
    expect_json '[.types[].size]' '[4]' --first -t Cursor app
    expect_json '[.types[].size]' '[4]' --first --all app
}

@test "records that differ only in a member's type, or deep inside one, are different" {
    echo 'struct in { int a; }; struct out { struct in in; } VAR; struct same { TYPE n; } SAME;' >t.c
    gcc -g -c t.c -DVAR=v1 -DSAME=s1 -DTYPE=int -o 1.o
    gcc -g -c t.c -DVAR=v2 -DSAME=s2 -DTYPE=float -Da=b -o 2.o
    clang -g -c t.c -DVAR=v3 -DSAME=s3 -DTYPE=int -o 3.o
    ld -r 1.o 2.o 3.o -o all.o
    expect_names 'in | in | out | out | same | same' all.o
    expect_names 'in | in | out | out | same | same' 1.o 2.o 3.o
    expect_same_by_walk all.o
}

@test "a name that is not found gets near matches and the flag for unused types" {
    compile_cxx <<<'namespace net { struct Packet { int n; } p; } struct Unused { char op; };'
    expect_error 3 "no type 'Pakcet' in t.o; did you mean 'net::Packet'?" -t Pakcet t.o
    expect_error 3 -fno-eliminate-unused-debug-types -t Unused -t Packet t.o
    printed 'class net::Packet'
    g++ -g -fno-eliminate-unused-debug-types -c t.cpp
    expect_names Unused -t Unused t.o
}

templates() {
    compile_cxx "$@" <<'EOF'
template <class T> struct Box { T v; };
template <auto V> struct Value { int n; };
template <class T, int N = 4> struct Ring { T cells[N]; };
template <template <class> class W, int... Ns> struct Grid { char tag; W<long> cells[sizeof...(Ns)]; };
enum class Color { Red, Green };
namespace lib { inline namespace v2 { struct Item { int n; }; } }
namespace { struct Hidden { int n; }; }
typedef unsigned long word;
typedef Grid<Box, 4, 5> G2;
int object; void function() {}
word w; Box<int> u; Box<word> a; Box<const char *> b; Box<int (*)(short, ...)> c; Box<Box<signed char>> d; Box<int[2][3]> e;
Box<void (Box<int>::*)() const &> f; Box<lib::Item> g; Ring<char> h; G2 i; Box<unsigned __int128> j;
Value<3ul> k; Value<'a'> l; Value<(short)-2> m; Value<Color::Green> n; Value<true> o; Value<&object> p;
Value<&function> q; Value<(unsigned char)200> r; Value<'\n'> s; Box<_Complex double> t;
int use(int x) {
    struct Local { int n; };
    Box<Local> local{}; Box<Hidden> hidden{};
    auto first = [x] { return x; };
    auto second = [&x] { return x; };
    Box<decltype(second)> held{second};
    return first() + held.v() + local.v.n + hidden.v.n;
}
EOF
}

@test "a type has one name from gcc, clang and -gsimple-template-names" {
    templates
    layoutdump --format json t.o | jq -r '.types[].name' >gcc.names
    for flag in -g -gsimple-template-names -fdebug-types-section; do
        compiler=clang++ templates "$flag"
        layoutdump --format json t.o | jq -r '.types[].name' | diff -u gcc.names -
        expect_same_by_walk t.o
    done
    for name in 'Box<unsigned long>' 'Box<const char*>' 'Box<use()::Local>' 'Box<use()::<lambda_2>>' \
        'Value<3>' 'Value<(Color)1>' 'Value<&function>' 'Grid<Box, 4, 5>' 'Box<(anonymous namespace)::Hidden>'; do
        grep -Fx "$name" gcc.names
    done
}

@test "names are found as people type them" {
    for compiler in g++ clang++ 'clang++ -gsimple-template-names'; do
        templates
        for typed in 'Box<unsigned long>' 'Box<long unsigned int>' ' Box < unsigned  long > ' 'Box<word>'; do
            expect_names 'Box<unsigned long>' -t "$typed" t.o
        done
        expect_names 'Box<const char*>' -t 'Box<char const *>' t.o
        expect_names 'Box<lib::v2::Item> | lib::v2::Item' -t 'Box<lib::Item>' -t lib::Item t.o
        expect_names 'Ring<char, 4> | Value<3>' -t 'Ring<char>' -t 'Value<3UL>' t.o
        expect_rows 'use()::<lambda_1>' 'x@0' t.o
        expect_rows G2 'tag@0 pad7 cells@8' t.o
        said_nothing
        expect_exit 3 -t 'Grid<Box, 4>' t.o
    done
}

@test "standard types need no default arguments or inline namespaces" {
    needs "$LLVM/include/c++/v1"
    for compiler in g++ clang++ 'clang++ -stdlib=libc++ -fstandalone-debug'; do
        compile_cxx <<'EOF'
#include <map>
#include <string>
#include <vector>
std::basic_string<char> s; std::vector<int> v; std::vector<long> w; std::map<int, std::vector<std::string>> m;
EOF
        for typed in std::string string 'std::vector<int>' 'vector<int>' 'std::map<int, std::vector<std::string>>'; do
            expect_json '.types | length' 1 -t "$typed" t.o
        done
    done
}

@test "a coroutine frame is named after its function" {
    for compiler in g++ clang++; do
        compile_cxx <<'EOF'
#include <coroutine>
struct Task { struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
}; };
void use(char *);
namespace io { Task pump(int) { char buffer[500]; co_await std::suspend_always{}; use(buffer); } }
EOF
        expect_json '.types[] | [.name, .size > 500]' '["io::pump()::<coroutine frame>",true]' -t 'pump()::<coroutine frame>' t.o
    done
}
