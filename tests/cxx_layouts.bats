#!/usr/bin/env bats
# C++ object layouts. Offsets of bases come from running the program that the object is part of.

load helpers
needs clang

# witness 'EXPRESSION, ...': prints numbers from a run of t.cpp.
witness() {
    cat >witness.cpp <<EOF
#include "t.cpp"
#include <cstdio>
#define AT(object, member) ((char *)&(object).member - (char *)&(object))
#define BASE(object, ...) ((char *)static_cast<__VA_ARGS__ *>(&(object)) - (char *)&(object))
int main() { for (long n : (long[]){$1}) std::printf("%ld ", n); }
EOF
    ${compiler:-g++} -w -Wno-narrowing -std=c++20 -c witness.cpp "${@:2}" &&
        ${compiler:-g++} -w witness.o -o witness "${@:2}" && ./witness
}

@test "a base's bytes count, and an empty base has none" {
    compile_cxx <<'EOF'
struct Shape { long id; };
struct Circle : Shape { double radius; } circle;
struct NoCopy {}; struct NoMove {};
struct Handle : NoCopy, NoMove { int fd; } handle;
struct Holder { NoCopy guard; int fd; } holder;
EOF
    same "$(witness 'AT(circle, radius), sizeof handle, AT(holder, fd)')" '8 4 4 '
    expect_rows Circle 'Shape@0 radius@8' t.o
    expect_rows Handle 'NoCopy@0 NoMove@0 fd@0' t.o
    expect_rows Holder 'guard@0 pad3 fd@4' t.o
    expect_rows NoCopy '' t.o
    said_nothing
}

@test "a base whose tail is reused has no padding there" {
    compile_cxx <<'EOF'
struct Plain { long a; char b; };
struct Built { long a = 0; char b = 0; };
struct OnPlain : Plain { char c; } plain;
struct OnBuilt : Built { char c; short d; int e; } built;
EOF
    same "$(witness 'AT(plain, c), AT(built, c), sizeof built')" '16 9 16 '
    expect_json '.types[0] | [(.rows[0] | rows), rows, .padding_bytes]' \
        '["a@0 b@8 pad7","Plain@0 c@16 pad7",14]' -t OnPlain t.o
    expect_json '.types[0] | [(.rows[0] | rows), rows, .padding_bytes]' \
        '["a@0 b@8","Built@0 c@9 d@10 e@12",0]' -t OnBuilt t.o
}

@test "static members take no room in any DWARF version" {
    for compiler in 'g++ -gdwarf-4' 'g++ -gdwarf-5' 'clang++ -gdwarf-4' 'clang++ -gdwarf-5'; do
        compile_cxx <<'EOF'
struct Stats { char on; static long total; static const int cap = 9; static Stats self; int n; } stats;
static_assert(sizeof stats == 8);
EOF
        expect_rows Stats 'on@0 pad3 n@4' t.o
    done
}

@test "members whose size DWARF omits have their real size" {
    for compiler in g++ clang++; do
        compile_cxx <<'EOF'
int n;
struct Odd { int Odd::*field; void (Odd::*method)(); decltype(nullptr) null; int &ref = n; char end; } odd;
EOF
        same "$(witness 'AT(odd, method), AT(odd, null), AT(odd, end)')" '8 24 40 '
        expect_rows Odd 'field@0 method@8 null@24 ref@32 end@40 pad7' t.o
    done
}

@test "a diamond has its virtual base once, with or without the vtable" {
    for compiler in g++ 'clang++ -fstandalone-debug'; do
        compile_cxx <<'EOF'
struct Node { long id; };
struct Reader : virtual Node { long in; };
struct Writer : virtual Node { long out; };
struct Pipe : Reader, Writer { long cap; } pipe;
EOF
        same "$(witness 'BASE(pipe, Writer), AT(pipe, cap), BASE(pipe, Node)')" '16 32 40 '
        objcopy --only-keep-debug t.o t.debug
        expect_rows Pipe 'Reader@0 Writer@16 cap@32 Node@40' t.o
        same "$(query '.types[0].rows[3].basis')" vtable
        expect_rows Pipe 'Reader@0 Writer@16 cap@32 Node@40' t.debug
        same "$(query '.types[0].rows[3].basis')" derived
    done
}

@test "a primary virtual base shares the vfptr, which appears once" {
    compile_cxx <<<'struct Api { virtual void call() {} }; struct Impl : virtual Api { int n; } impl;'
    same "$(witness 'BASE(impl, Api), AT(impl, n)')" '0 8 '
    expect_json '[.. | objects | select(.kind == "vfptr") | .offset]' '[0]' -t Impl t.o
}

@test "equal DWARF with different layouts is read from the vtables, or else unknown" {
    cat >t.cpp <<'EOF'
struct First { int a INIT; char b; };
struct Second { char c; };
struct Both : virtual First, virtual Second { short own; } both;
EOF
    same "$(witness 'BASE(both, Second), sizeof both' -DINIT=)" '20 24 '
    same "$(witness 'BASE(both, Second), sizeof both' -DINIT='{}')" '17 24 '
    g++ -g -c t.cpp -DINIT= -o pod.o
    g++ -g -c t.cpp -DINIT='{}' -o built.o
    expect_json '[.types[].rows[-1].offset]' '[20,17]' -t Both pod.o built.o

    objcopy --only-keep-debug pod.o pod.debug
    expect_json '.types[0] | [.rows[-2].offset, .rows[-1].offset, .rows[-1].basis, .padding_bytes]' \
        '[12,null,"unknown",null]' -t Both pod.debug
    said "the offset of virtual base 'Second' is unknown"
    expect_exit 0 -t Both pod.debug
    printed $' ?\t| c'
}

declared_only() {
    cat >device.h <<<'struct Device { virtual void poll(); long regs[3]; };'
    compile_cxx <<'EOF'
#include "device.h"
struct Uart : Device { long baud; char mode; } uart;
struct Board { char id; Device device; long serial; } board;
EOF
    echo 'void Device::poll() {}' | ${compiler:-g++} -g -include device.h -c -x c++ - -o device.o
}

@test "a type that is only declared is found in other units, inputs and --types-from" {
    for compiler in g++ clang++; do
        declared_only
        same "$(witness 'AT(uart, baud), AT(board, serial)' device.o)" '32 40 '
        ld -r t.o device.o -o both.o
        for inputs in both.o 't.o device.o' 't.o --types-from device.o'; do
            # shellcheck disable=SC2086 # several words
            expect_rows Uart 'Device@0 baud@32 mode@40 pad7' $inputs
            same "$(query '.types[0].rows[0] | rows')" 'vfptr@0 regs@8'
            said_nothing
        done
        expect_names 'Board | Uart' t.o --types-from device.o
    done
}

@test "what stays undefined is opaque, never padding, and the cure is named once" {
    declared_only
    expect_json '.types[] | [rows, .padding_bytes]' \
        $'["id@0 pad7 device@8 serial@40",null]\n["Device@0 baud@32 mode@40",null]' t.o
    said "'Device' is only declared in t.o"
    same "$(grep -c -- -femit-class-debug-always <<<"$stderr")" 1
    expect_exit 0 t.o
    printed 'Device device (size=?)'
    printed '<opaque> (size=?)'
    expect_error 3 'only declared' -t Device t.o
}

@test "definitions that disagree are not used" {
    declared_only
    sed 's/regs\[3\]/other[3]/' device.h >rival.h
    echo 'void Device::poll() {}' | g++ -g -include rival.h -c -x c++ - -o rival.o
    expect_json '.types[0].rows[0].opaque' true -t Uart t.o device.o rival.o
    said 'definitions elsewhere differ'
}

@test "the standard library's classes match the compiler, in libstdc++ and libc++" {
    needs "$LLVM/include/c++/v1"
    for compiler in 'g++ -femit-class-debug-always' 'clang++ -fstandalone-debug' \
        'clang++ -fstandalone-debug -stdlib=libc++'; do
        cat >t.cpp <<'EOF'
#include <fstream>
#include <optional>
#include <sstream>
#include <tuple>
#include <variant>
std::fstream file;
std::stringstream stream;
std::tuple<char, double, int> tuple;
std::optional<double> optional;
std::variant<char, long> variant;
#define INDEX(n) (char *)&std::get<n>(tuple) - (char *)&tuple
EOF
        local truth
        # These headers are slow to compile, so one object gives all the answers and is also read.
        read -ra truth <<<"$(witness 'sizeof file, BASE(file, std::ostream), BASE(file, std::ios),
            sizeof stream, BASE(stream, std::ostream), BASE(stream, std::ios),
            sizeof tuple, INDEX(0), INDEX(2), INDEX(1),
            sizeof optional, alignof(decltype(optional)), sizeof optional - sizeof(double) - 1,
            sizeof variant, alignof(decltype(variant))' -g)"
        mv witness.o t.o
        local bases='.types[0] | [.size, (.. | objects | select(.kind == "base" or .kind == "virtual_base")
            | select(.name | test("::basic_(ostream|ios)<")) | .offset)] | join(" ") + " "'
        expect_json "$bases" "${truth[*]:0:3} " -t std::fstream t.o
        expect_json "$bases" "${truth[*]:3:3} " -t std::stringstream t.o
        # libc++ keeps a tuple's elements in a member, so that member's type is asked for too.
        local elements=()
        [[ $compiler != *libc++ ]] || elements=(-t '__tuple_impl<*, char, double, int>')
        expect_json '[.types[0].size] + ([.. | objects | select((.canonical_type // .type) == ("char", "double", "int"))]
            | sort_by(.size) | map(.offset)) | join(" ") + " "' "${truth[*]:6:4} " \
            -t 'std::tuple<char, double, int>' "${elements[@]}" t.o
        expect_json '[.types[] | .size, .align, .deep_padding_bytes] | join(" ") + " "' \
            "${truth[*]:10:3} " -t 'std::optional<double>' t.o
        expect_json '[.types[] | .size, .align] | join(" ") + " "' \
            "${truth[*]:13:2} " -t 'std::variant<char,long>' t.o
        said_nothing
        expect_same_by_walk t.o
    done
}

@test "1,000 generated hierarchies equal the compilers' own dumps in every kind of file" {
    needs ld.lld
    "$ROOT/tests/differential/cxx_hierarchies.py" . >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}
