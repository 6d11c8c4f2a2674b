#!/usr/bin/env bats
# Types that stay in other files: a Mach-O program's objects, -gmodules files, and wasm's debug file.

load helpers
needs clang

ITEM='struct item { char kind; long stamp; } item; int part(void); int main(void) { return part(); }'

# Links `app` from main.o and from part.o in an archive.
link_for_macos() {
    needs ld64.lld llvm-ar
    clang --target=arm64-apple-macos12 -g -c -x c - -o main.o <<<"$ITEM"
    clang --target=arm64-apple-macos12 -g -c -x c - -o part.o <<<'struct piece { int i; } p; int part(void) { return 1; }'
    clang --target=arm64-apple-macos12 -g -c -x c - -o unused.o <<<'struct unused { int i; } u;'
    llvm-ar --format=darwin rcs libpart.a unused.o part.o
    touch -d '1 minute ago' main.o libpart.a
    ld64.lld -arch arm64 -platform_version macos 12 12 main.o libpart.a -o app
}

@test "a Mach-O program without a dSYM is read from the objects that it names" {
    link_for_macos
    expect_names 'item | piece' app
    said_nothing
    expect_rows item 'kind@0 pad7 stamp@8' app
    expect_same_by_walk app
    expect_exit 0 locate --format json app
    same "$(query '[.companions[] | .kind, (.found | split("/")[-1])]')" '["object","main.o","object","libpart.a"]'
}

@test "an object that was built again is refused, whether or not the linker noted its time" {
    for without_times in 0 1; do
        ZERO_AR_DATE=$without_times link_for_macos
        expect_names 'item | piece' app
        touch -d '1 minute' main.o
        expect_error 3 'main.o: from another build' app
        lacks "$output" 'class item'
        printed 'class piece'
    done
}

@test "objects that have moved are found with --debug-dir, as the message says" {
    link_for_macos
    mkdir moved
    mv main.o libpart.a moved
    expect_error 3 --debug-dir -t item app
    lacks "$stderr" 'no type'
    expect_names 'item | piece' --debug-dir moved app
}

@test "a type in a precompiled header is found, and refused once the header is built again" {
    echo 'struct header { char kind; long stamp; }; typedef struct { short s; } small;' >pre.h
    for version in 4 5; do
        clang "-gdwarf-$version" -gmodules -x c-header pre.h -o pre.pch
        compiler=clang compile_c "-gdwarf-$version" -gmodules -include-pch pre.pch \
            <<<'struct frame { struct header head; small s; } f; _Static_assert(sizeof f == 24, "");'
        expect_rows frame 'head@0 s@16 pad6' t.o
        said_nothing
        expect_rows header 'kind@0 pad7 stamp@8' pre.pch
        touch -d '1 minute' pre.pch
        expect_json '.types[0].rows[0].size' null -t frame t.o
        said 'pre.pch: from another build'
    done
}

@test "modules lead to further modules, and are no part of a type's name" {
    echo 'module Base { header "base.h" export * } module Top { header "top.h" export * }' >module.modulemap
    echo 'namespace n { struct B { long x; }; }' >base.h
    printf '#include "base.h"\nstruct T : n::B { char z; };\n' >top.h
    compiler=clang++ compile_cxx -gmodules -fmodules -fmodules-cache-path=modules \
        <<<$'#include "top.h"\nstruct U { T t; } u; static_assert(sizeof u == 16);'
    expect_names 'T | U | n::B' t.o
    expect_rows T 'n::B@0 z@8 pad7' t.o
    expect_same_by_walk t.o
    rm -r modules
    expect_json '.types[0].rows[0].size' null t.o
    said 'is missing'
}

@test "a wasm module names its debug file, which must have the same code" {
    needs wasm-ld llvm-objcopy
    for number in 1 2; do
        compiler='clang --target=wasm32' compile_c <<<"$ITEM int part(void) { return $number; }"
        wasm-ld --no-entry --export-all t.o -o "debug $number.wasm"
    done
    printf '\016debug%%201.wasm' >url
    llvm-objcopy --strip-debug --add-section external_debug_info=url 'debug 1.wasm' app.wasm
    expect_rows item 'kind@0 pad3 stamp@4' app.wasm
    mv 'debug 2.wasm' 'debug 1.wasm'
    expect_error 3 'from another build' app.wasm
}
