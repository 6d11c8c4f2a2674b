#!/usr/bin/env bats
# Source files and headers as input.

load helpers
needs clang
unset CC CXX

# A header whose struct is WIDTH bytes, so that its size tells which flags were used.
write_project() {
    mkdir -p src/net 'my include' build
    echo 'typedef char byte;' >'my include/byte.h'
    printf '#include <byte.h>\nstruct sized { byte bytes[WIDTH]; };\n' >src/net/sized.h
    touch src/main.c src/net/other.c src/net/sized.c
}

expect_size() { expect_json '.types[0].size' "$1" -t sized "${@:2}"; }

@test "an unused type, an undefined key function and a template need no object" {
    cat >shapes.h <<'EOF'
#pragma once
struct Unused { char a; long b; };
struct Shape { virtual void key(); int id; };
namespace geo { template <class T, int N = 2> struct Box { T t[N]; void broken() { T::none(); } };
typedef Box<short> Small; }
EOF
    mkdir with-database
    cp shapes.h with-database
    echo '[{"directory": ".", "file": "a.cpp", "command": "c++ -std=c++17 -c a.cpp"}]' >with-database/compile_commands.json
    for compilers in 'gcc g++' 'clang clang++'; do
        for header in shapes.h with-database/shapes.h; do
            CC=${compilers% *} CXX=${compilers#* } expect_json '[.types[] | "\(.name) \(.size)"] | join(" | ")' \
                'Unused 16 | Shape 16 | geo::Box<int, 2> 8 | geo::Box<short, 2> 4' \
                -t Unused -t Shape -t 'Box<int>' -t Small $header
        done
    done
}

@test "an instance may be named by an alias template, a macro or a constant" {
    cat >ring.hpp <<'EOF'
#define SLOTS 4
const int spare = 1;
template <class T, int N> struct Ring { T slots[N]; };
template <class T> using Pair = Ring<T, 2>;
EOF
    for cxx in g++ clang++; do
        CXX=$cxx expect_names 'Ring<char, 5> | Ring<int, 2>' --cflags -O2 \
            -t 'Ring<char, SLOTS + spare>' -t 'Pair<int>' ring.hpp
        lacks "$output" layoutdump_
    done
}

@test "a source file with nothing in it is only noted beside others" {
    echo 'struct s { int i; };' >s.c
    touch empty.c
    expect_error 0 'empty.c: it defines nothing' s.c empty.c
    expect_error 3 'empty.c: it defines nothing' empty.c
}

@test "a .h is C unless it only compiles as C++, or hides the type from C" {
    printf 'struct empty {};\n#ifdef __cplusplus\nstruct Extra { int i; };\n#endif\n' >t.h
    expect_json '.types[0] | [.language, .size, .file]' '["c",0,"t.h"]' -t empty t.h
    expect_json '.types[0].size' 1 -t empty --cflags '-x c++' t.h
    expect_names Extra -t Extra t.h
}

@test "--cflags and CC are split like a shell's words, and no shell sees them" {
    write_project
    CC='gcc -DWIDTH=5' expect_size 5 --cflags "-I'my include'" src/net/sized.h
    # shellcheck disable=SC2016 # nothing may expand it
    expect_size 6 --cflags '-I my\ include -DX=$(touch${IFS}ran)' --cflags -DWIDTH=6 src/net/sized.h
    [[ ! -e ran ]]
    expect_error 2 '--cflags: a " is not closed' --cflags '-D"X' src/net/sized.h
}

@test "a header takes the flags of the nearest source, from a command or from arguments" {
    write_project
    cat >build/compile_commands.json <<EOF
[{"directory": "$PWD/build", "file": "../src/main.c", "command": "cc -DWIDTH=1 -c ../src/main.c"},
 {"directory": "$PWD/build", "file": "$PWD/src/net/sized.c",
  "command": "/usr/bin/cc \\"-I../my include\\" @flags.rsp -c ../src/net/sized.c"},
 {"directory": "$PWD/build", "file": "../src/net/other.c",
  "arguments": ["ccache", "cc", "-I", "../my include", "-DWIDTH=2", "-c", "../src/net/other.c"]}]
EOF
    echo '-Wp,-DWIDTH=3' >build/flags.rsp
    expect_size 3 src/net/sized.h
    echo '#include "lone.h"' >src/net/other.c
    echo '#include "sized.h"' >src/net/lone.h
    expect_size 2 src/net/other.c
    mv build/compile_commands.json commands.json
    expect_size 2 --compile-commands commands.json src/net/lone.h
    expect_size 9 --compile-commands commands.json --cflags '-UWIDTH -DWIDTH=9' src/net/other.c
}

@test "a database may be written as people write it" {
    write_project
    printf '\xef\xbb\xbf[ // by hand\r\n {"file": "src/main.c", "command": "cc -I%s -DWIDTH=4",},\r\n]\r\n' \
        "'my include'" >compile_commands.json
    expect_size 4 src/net/sized.h
    expect_size 4 --compile-commands . src/net/sized.h
    printf '%s' '[{"file": "src/main.c", "command": "cd src && cc -I../my\\ include -DWIDTH=5 -c main.c && rm -f x"}]' >compile_commands.json
    expect_size 5 src/net/sized.h
    printf '[\n{"file": "a.c" "command": ""}]' >compile_commands.json
    expect_error 2 'compile_commands.json: line 2: invalid JSON' src/net/sized.h
    echo '[{"file": "a.c"}]' >compile_commands.json
    expect_error 2 'entry 1: has neither' src/net/sized.h
    expect_size 7 --compile-commands /dev/null --cflags "-DWIDTH=7 -I'my include'" src/net/sized.h
}

@test "no flag makes the compiler write anywhere, or withhold types" {
    write_project
    mkdir temporary
    local common="-DWIDTH=3 -I'../my include' -g0 -flto -Werror -gsplit-dwarf -o a.o -MD -MF a.d -MT a.o
        -Wp,-MMD,$PWD/build/b.d -save-temps=cwd --coverage -fstack-usage -Wa,-al=$PWD/build/a.lst"
    for own in "gcc -fdump-tree-all -fdump-ada-spec -fopt-info-all=a.opt -aux-info a.aux -fcallgraph-info" \
        "clang -MJ a.json -ftime-trace=$PWD/build --serialize-diagnostics a.dia -Xclang -dependency-file -Xclang c.d"; do
        jq -n --arg command "$own $common -c ../src/main.c" --arg directory "$PWD/build" \
            '[{$directory, file: "../src/main.c", $command}]' >build/compile_commands.json
        (cd build && TMPDIR=../temporary expect_size 3 ../src/net/sized.h)
        same "$(find build temporary -mindepth 1)" build/compile_commands.json
    done
}

@test "a database names the target's compiler, but cannot make another program run" {
    write_project
    printf '#!/bin/sh\ntouch ran\n' >build/gcc
    chmod +x build/gcc
    local flags="-I'my include' -DWIDTH=sizeof(long)"
    echo "[{\"file\": \"a.c\", \"command\": \"$PWD/build/gcc -B build -wrapper build/gcc -fplugin=x.so $flags\"}]" >compile_commands.json
    expect_size 8 src/net/sized.h
    said '-fplugin=x.so is left out'
    [[ ! -e ran ]]
    echo "[{\"file\": \"a.c\", \"command\": \"clang -target armv7m-none-eabi $flags\"}]" >compile_commands.json
    expect_size 4 src/net/sized.h
    echo "[{\"file\": \"a.c\", \"command\": \"/opt/pdp11-none-gcc $flags\"}]" >compile_commands.json
    expect_error 2 'pdp11-none-gcc, which is not on PATH' src/net/sized.h
    echo "[{\"file\": \"a.c\", \"command\": \"iccarm $flags\"}]" >compile_commands.json
    expect_error 0 'iccarm, which is no gcc or clang' src/net/sized.h
}

@test "the target of CC holds for C++ too" {
    echo 'class sized { long l; };' >t.h
    CC='gcc -m32' expect_size 4 t.h
}

@test "the compiler's errors are shown, and other inputs are still read" {
    echo 'struct bad { unknown_t field; };' >bad.c
    echo 'template <class T> struct Box { T t; };' >box.hpp
    expect_error 2 "$(cc -c bad.c 2>&1 | head -1)" -t 'Box<int>' bad.c box.hpp
    said 'bad.c: it does not compile as C'
    printed 'class Box<int>'
    expect_error 2 "cannot instantiate 'Box<void>'" -t 'Box<void>' -t 'Box<char>' box.hpp
    printed 'class Box<char>'
    CC=no-such-compiler expect_error 2 'cannot run no-such-compiler' bad.c
}

@test "nothing in a directory or a list is compiled" {
    mkdir folder
    echo 'struct s { int i; };' >folder/s.c
    echo folder/s.c >list
    printf '#!/bin/sh\ntouch ran\n' >spy
    chmod +x spy
    CC=./spy expect_error 2 'holds no object files' folder
    CC=./spy expect_error 2 'not an object file' @list
    [[ ! -e ran ]]
}

@test "check and diff work on headers, also on the system's" {
    printf '#include <stdio.h>\nstruct wire { char kind; int length; };\n' >wire.h
    echo '#define ONLY_MACROS' >macros.h
    expect_exit 1 check --no-padding wire.h macros.h
    printed 'wire.h:2'
    printed '1 type checked, 1 failed'
    echo 'struct wire { int kind, length; };' >new.h
    expect_exit 1 diff -t wire wire.h new.h
    expect_exit 0 check --no-padding /usr/include/utime.h
    printed '1 type checked, 0 failed'
}

@test "a signal ends the compiler too, and leaves no folder behind" {
    mkdir temporary
    touch t.c
    # shellcheck disable=SC2016 # it is the script's own
    printf '#!/bin/sh\nkill $PPID\nexec sleep 60\n' >slow
    chmod +x slow
    CC=./slow TMPDIR=$PWD/temporary expect_exit 143 t.c
    same "$(ls temporary)" ''
}
