#!/usr/bin/env bats
# Each family of file forms gives the compiler's answers, by the scanner and by the libdwarf walk.

load helpers
load forms
needs clang

@test "the judge of these tests sees a wrong fact, a repeated one and objects without any" {
    build_objects gcc -g
    expect_facts 1.o 2.o 3.o
    for JQ in jq "$JQ"; do
        same "$(misreported_facts by-scan.json 1.o)" '[]'
        for edit in '.types[].size += 1' '.types[].rows[].offset += 1' '.types += .types'; do
            $JQ "$edit" by-scan.json >edited.json
            contains "$(misreported_facts edited.json 1.o)" '["position'
        done
        contains "$(misreported_facts by-scan.json by-scan.json)" 'no facts'
    done
}

@test "objects, ld -r, libraries and programs in DWARF 2 to 5" {
    for compiler in gcc clang; do
        for version in 2 3 4 5; do
            build_program "$compiler" "-gdwarf-$version" -fPIC
            ld -r 1.o 2.o 3.o -o joined.o
            "$compiler" -shared 1.o 2.o 3.o -o lib.so
            expect_facts 1.o 2.o 3.o
            for file in app joined.o lib.so; do expect_facts "$file"; done
        done
    done
}

@test "relocations that a linker has applied and kept are left alone" {
    build_program gcc -g -O2 -Wl,--emit-relocs
    expect_facts app
}

@test "compressed sections and DWARF64" {
    needs ld.lld
    for command in 'gcc -gz=zlib' 'gcc -gz=zlib-gnu' 'clang -gz=zstd -fuse-ld=lld' \
        'gcc -gdwarf64' 'clang -gdwarf64 -gdwarf-4' 'clang -gdwarf64'; do
        # shellcheck disable=SC2086 # several words
        build_program $command -g
        expect_facts 1.o 2.o 3.o
        expect_facts app
    done
}

@test "without a usable libzstd, a zstd section is refused with the cure" {
    compile_c -fno-eliminate-unused-debug-types <<<'#include <stdio.h>'
    objcopy --compress-debug-sections=zstd t.o
    gcc -shared -x c /dev/null -o libzstd.so.1
    if ldd "$LAYOUTDUMP" | grep -q libzstd; then # libelf or libdwarf brings it, so it cannot be missing
        expect_names _IO_FILE -t _IO_FILE t.o
    else
        LD_LIBRARY_PATH=$PWD expect_error 2 "t.o: section '.debug_info' is read with libzstd.so.1" t.o
        said 'install libzstd'
    fi
}

@test "type units, in objects too" {
    for compiler in gcc clang; do
        for version in 4 5; do
            build_program "$compiler" "-gdwarf-$version" -fdebug-types-section
            ld -r 1.o 2.o 3.o -o joined.o
            expect_facts 1.o 2.o 3.o
            expect_facts joined.o
            expect_facts app
            expect_names 'route | map::Tile::Corner' -t route -t Corner app
        done
    done
}

@test "split DWARF: .dwo files, a .dwp, and sections left in the object" {
    needs llvm-ar
    for compiler in gcc clang; do
        for flags in -gdwarf-4 -gdwarf-5 '-gdwarf-4 -fdebug-types-section'; do
            # shellcheck disable=SC2086 # several words
            build_program "$compiler" $flags -gsplit-dwarf
            expect_facts app
            expect_json '.types[0].file | endswith("common.h")' true -t position app
            expect_facts 1.o 2.o 3.o
            expect_facts 1.dwo 2.dwo 3.dwo
            # llvm-dwp can loop for ever on gcc's DWARF 5.
            [[ "$compiler $flags" != 'gcc -gdwarf-5' ]] || continue
            llvm-dwp 1.dwo 2.dwo 3.dwo -o app.dwp
            rm ./*.dwo
            expect_facts app
            expect_facts app.dwp
            rm app.dwp
        done
    done
    build_program clang -g -gsplit-dwarf=single
    expect_facts app
    expect_facts 1.o 2.o 3.o
}

@test "dwz: within a file, across files, and .debug_sup" {
    needs dwz
    for version in 4 5; do
        build_program gcc "-gdwarf-$version"
        for name in single multi twin sup sup-twin; do cp app "$name"; done
        dwz single
        dwz -m shared.debug -M shared.debug multi twin
        dwz -5 -m shared.sup -M shared.sup sup sup-twin
        for file in single multi sup; do
            expect_facts "$file"
            expect_names 'route | map::Tile' -t route -t Tile "$file"
        done
    done
}

@test "a dwz file's other programs stay out of the listing" {
    needs dwz
    build_program gcc -g
    echo 'struct foreign { long a, b, c, d, e, f, g, h; } f; int main(void) {}' | gcc -g -x c - -o other
    cp app twin
    cp other other-twin
    dwz -m shared.debug -M shared.debug app twin other other-twin
    expect_exit 3 -t foreign app
    expect_names foreign other
}

@test "link-time optimization" {
    needs ld.lld
    build_objects gcc -g
    mkdir plain && mv ./*.o plain
    local witnesses='plain/1.o plain/2.o plain/3.o'
    for flags in -flto '-flto -ffat-lto-objects'; do
        # shellcheck disable=SC2086 # several words
        build_program gcc -g -O2 $flags
        expect_facts 1.o 2.o 3.o
        expect_facts app
    done
    for flag in -flto -flto=thin; do
        build_program clang -g "$flag" -fuse-ld=lld
        expect_facts app
        expect_error 3 'LLVM bitcode' 1.o
    done
}

@test "objects for other machines" {
    needs aarch64-linux-gnu-gcc riscv64-linux-gnu-gcc arm-linux-gnueabihf-gcc avr-gcc
    for compiler in 'gcc -m32' {s390x,aarch64,riscv64}-linux-gnu-gcc arm-linux-gnueabihf-gcc 'avr-gcc -gdwarf-4'; do
        # shellcheck disable=SC2086 # several words
        $compiler -g -c "$FIXTURES/forms/first.c" -o 1.o
        witnesses=1.o expect_facts 1.o
    done
    for target in mips-linux-gnu mips64el-linux-gnuabi64 mips64-linux-gnuabi64 powerpc-linux-gnu \
        powerpc64-linux-gnu powerpc64le-linux-gnu loongarch64-linux-gnu riscv32 riscv64-linux-gnu \
        armv7-none-eabi aarch64_be-linux-gnu sparcv9-linux-gnu bpfel bpfeb avr msp430; do
        build_objects clang -g "--target=$target"
        expect_facts 1.o 2.o 3.o
        expect_json '.types[0].file | endswith("common.h")' true -t position 1.o
    done
}

@test "COFF and PE from MinGW, with Microsoft's bit-fields" {
    needs x86_64-w64-mingw32-g++-posix
    local compiler=x86_64-w64-mingw32-gcc-posix
    for flag in -g -Wa,-mbig-obj -fdebug-types-section; do
        build_objects $compiler -g "$flag"
        expect_facts 1.o 2.o 3.o
    done
    build_objects $compiler -g
    $compiler 1.o 2.o 3.o -o app.exe
    expect_facts app.exe --source 'fixtures/*'
    compile_c <<<'struct shape { unsigned rank : 5; _Bool dense : 1; } s; _Static_assert(sizeof s == 8, "");'
    expect_rows shape 'rank@0:5 pad3 dense@32:1 pad3' t.o
}

@test "Mach-O objects, universal files and dSYM bundles" {
    needs llvm-ar lld-link
    for arch in x86_64 arm64; do
        mkdir $arch && cd $arch
        build_objects clang -g "--target=$arch-apple-macos12"
        expect_facts 1.o 2.o 3.o
        ld64.lld -arch $arch -platform_version macos 12.0 12.0 1.o 2.o 3.o -o app
        expect_facts app # through its debug map
        dsymutil app
        expect_facts app
        expect_facts app.dSYM
        cd ..
    done
    llvm-lipo -create x86_64/1.o arm64/1.o -output universal.o
    expect_json '[.types[].target]' '["x86_64-64le-darwin","aarch64-64le-darwin"]' -t route universal.o
    expect_json .uuid "$(llvm-dwarfdump --uuid arm64/app | cut -d' ' -f2)" locate arm64/app
    cp -r x86_64/app.dSYM arm64/
    expect_json '[.types[].target]' '["aarch64-64le-darwin"]' -t route arm64/app
    expect_exit 0 locate arm64/app
    printed 'from another build'
    rm arm64/?.o
    expect_error 3 'from another build' arm64/app
}

@test "WebAssembly objects and modules" {
    needs lld-link
    build_objects clang -g --target=wasm32
    wasm-ld --no-entry --export-all 1.o 2.o 3.o -o app.wasm
    expect_facts 1.o 2.o 3.o
    expect_facts app.wasm
}

@test "GNU, BSD and thin archives" {
    needs llvm-ar
    build_objects gcc -g
    cp 3.o a-member-with-a-long-name.o
    mkdir lib
    ar rcs gnu.a 1.o 2.o a-member-with-a-long-name.o
    llvm-ar rcs --format=bsd bsd.a 1.o 2.o a-member-with-a-long-name.o
    ar rcsT lib/thin.a 1.o 2.o a-member-with-a-long-name.o
    for archive in gnu.a bsd.a lib/thin.a; do expect_facts "$archive"; done

    rm a-member-with-a-long-name.o
    expect_error 2 'a-member-with-a-long-name.o is missing' lib/thin.a
    printed 'class route'
    head -c "$(($(stat -c %s gnu.a) - 100))" gnu.a >cut.a
    expect_error 2 'cut.a: truncated' cut.a
}

@test "an archive member without debug info is named, and fails the run if it could hold types" {
    build_objects gcc -g
    echo '.globl start; start:' | gcc -c -x assembler - -o start.o
    ar rcs lib.a 1.o start.o
    expect_error 0 'lib.a(start.o): no debug info' lib.a
    compile_c -g0 <<<'struct hidden { int n; } h;'
    ar rcs lib.a t.o
    expect_error 3 'lib.a(t.o): no debug info' lib.a
    printed 'class route'
}

@test "a directory stands for the objects under it, and @FILE for a list" {
    build_objects gcc -g
    mkdir -p tree/deep 'tree/a space'
    cp 1.o tree && cp 2.o tree/deep && cp 3.o 'tree/a space'
    echo notes >tree/notes.txt
    ln -s .. tree/deep/loop
    expect_facts tree
    printf '\xef\xbb\xbf1.o\r\n\r\n  tree/deep\r\ntree/a space/3.o' >list
    expect_facts @list
    echo '1.o 2.o 3.o' >one-line
    expect_facts @one-line
    echo @loop >loop
    expect_error 2 'includes itself' @loop
    expect_error 2 'absent: No such file' @absent
}

@test "-g1 output says what it is" {
    needs llvm-ar
    for compiler in gcc clang; do
        build_program "$compiler" -g1
        expect_error 3 'only line tables' app
        expect_error 3 'build it with -g' -t route 1.o
    done
}

@test "a form that the scanner does not know falls back to the libdwarf walk" {
    gcc -c "$FIXTURES/indirect_form.s" -o t.o
    expect_rows pair 'first@0 second@4' t.o
}

@test "output does not depend on the number of threads" {
    for i in $(seq 12); do
        echo "struct own$i { std::map<int, std::string> m; char c[$i]; } v$i;" >"$i.cpp"
    done
    printf '#include <%s>\n' map string >common.h
    g++ -g -fPIC -x c++-header common.h # precompiled, to be parsed only once
    g++ -g -shared -fPIC -include common.h ./*.cpp -o lib.so
    expect_same_by_walk lib.so
    expect_same_by_walk lib.so -t own7 -t std::string
}
