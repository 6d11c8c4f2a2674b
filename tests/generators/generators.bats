#!/usr/bin/env bats
# The generators at full width. `make test-generators` runs these; they are too long for every run.
# SEED picks other types.

load ../helpers

# generate PROGRAM ARGUMENT...
generate() {
    "$ROOT/tests/differential/$1" . --seed "${SEED:-1}" "${@:2}" >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

# Puts conda-forge's compilers first on PATH, under the usual names. Its clang cannot link with the
# system's libraries, so the usual one does that.
use_newest() {
    local from=$NEWEST/c/bin name
    needs "$from/clang"
    mkdir newest
    for name in gcc g++; do
        printf '#!/bin/sh\nexec "%s" "$@"\n' "$from/$(uname -m)-conda-linux-gnu-$name" >"newest/$name"
    done
    for name in clang clang++; do
        printf '#!/bin/sh\ncase "$*" in *-fuse-ld=*) exec "%s" "$@" ;; esac\n' "$LLVM/bin/$name" >"newest/$name"
        printf 'exec "%s" --no-default-config "$@"\n' "$from/$name" >>"newest/$name"
    done
    chmod +x newest/*
    PATH=$PWD/newest:$PATH
    { gcc --version && clang --version; } | grep -E 'gcc.*\) [0-9]|clang version' | sed 's/^/# /' >&3
}

@test "C records on every target, and under every option" {
    needs clang {s390x,aarch64,riscv64}-linux-gnu-gcc arm-linux-gnueabihf-gcc avr-gcc \
        xtensa-lx106-elf-gcc x86_64-w64-mingw32-gcc-posix
    generate c_records.py --targets '*' --dwarf 4 5 --max-unknown 0.15
}

@test "C records with the newest gcc and clang" {
    use_newest
    generate c_records.py --targets 'gcc*' 'clang*' --dwarf 5 --max-unknown 0.15
}

@test "C++ hierarchies with the newest gcc and clang" {
    needs ld.lld
    use_newest
    generate cxx_hierarchies.py --count 200
}

@test "a signed pointer from the newest clang" {
    use_newest
    compiler='clang --target=arm64e-apple-macos' compile_c <<'EOF'
struct ops { char tag; void (*__ptrauth(0, 1, 1234) call)(void); } ops;
_Static_assert(sizeof ops == 16 && __builtin_offsetof(struct ops, call) == 8, "");
EOF
    expect_json '.types[0] | [rows, .rows[2].size, .align]' '["tag@0 pad7 call@8",8,8]' t.o
}

@test "a packed struct from the newest Zig" {
    needs "$NEWEST/zig/bin/zig"
    cat >t.zig <<'EOF'
const Flags = packed struct(u16) { on: bool, level: u6, count: u9 };
var flags: Flags = undefined;
export fn address() usize { return @intFromPtr(&flags); }
comptime { if (@sizeOf(Flags) != 2 or @bitOffsetOf(Flags, "count") != 7) @compileError("layout"); }
EOF
    ZIG_GLOBAL_CACHE_DIR=$PWD ZIG_LOCAL_CACHE_DIR=$PWD "$NEWEST/zig/bin/zig" build-obj -fno-llvm -O Debug t.zig
    expect_rows t::Flags 'on@0:1 level@1:6 count@7:9' t.o
}

@test "Rust types" {
    needs rustc
    generate rust_types.py --count 1000
}

@test "Go structs on 64-bit, 32-bit and big-endian machines" {
    needs go
    for machine in amd64 386 arm mips; do
        GOARCH=$machine generate go_types.py --count 1000
    done
}
