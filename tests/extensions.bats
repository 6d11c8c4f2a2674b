#!/usr/bin/env bats
# Extensions of ELF and DWARF. One that is not known is called unsupported: never absent or damaged.

load helpers

ITEM='struct item { char kind; long stamp; } item; _Static_assert(sizeof item == 2 * sizeof(long), "");'
SHAPE='struct Shape { virtual int area(); virtual int sides() = 0; virtual int ink() { return 2; } };
    int Shape::area() { return 1; }'
SLOTS='[.types[0].vftables[0].slots[] | if has("pure") then "?" else .kind end] | join(" ")'

# edited_c SED-SCRIPT < SOURCE: makes t.o from gcc's annotated assembly.
edited_c() { gcc -g -dA -S -x c - -o - | sed "$1" | as -o t.o; }

# set_section_type FILE SECTION TYPE, in a 64-bit little-endian file.
set_section_type() {
    local table index
    table=$(readelf -h "$1" | awk '/Start of section headers/ { print $5 }')
    index=$(readelf -SW "$1" | tr -d '[]' | awk -v name="$2" '$2 == name { print $1 }')
    python3 -c "import sys; sys.stdout.buffer.write(($3).to_bytes(4, 'little'))" |
        dd of="$1" bs=1 seek=$((table + 64 * index + 4)) conv=notrunc status=none
}

@test "an object with CREL relocations reads like one without" {
    needs clang
    for target in x86_64-linux-gnu i386-linux-gnu powerpc64-linux-gnu; do
        compiler="clang++ --target=$target" compile_cxx <<<"$SHAPE"
        layoutdump --format json t.o >plain.json
        compiler="clang++ --target=$target" compile_cxx -Wa,--crel,--allow-experimental-crel <<<"$SHAPE"
        contains "$(readelf -SW t.o)" .crel.debug_info
        layoutdump --format json t.o | diff -u plain.json -
    done
}

@test "Android's packed relocations tell which functions are pure" {
    needs ld.lld
    # Many like relocations make the linker use each kind of group.
    for bits in 64 32; do
        compile_cxx -fPIC "-m$bits" <<<"$SHAPE static int i; int *many[] = {$(printf '&i,%.0s' {1..20})};"
        for options in '' -Bsymbolic; do
            ld.lld -shared --pack-dyn-relocs=android $options t.o -o t.so
            expect_json "$SLOTS" 'function pure function' -t Shape t.so
            said_nothing
        done
    done
}

@test "a table of relocations of an unknown kind leaves what it fills in unknown" {
    needs ld.lld
    compile_cxx -fPIC <<<"$SHAPE"
    ld.lld -shared t.o -o t.so
    set_section_type t.so .rela.dyn 0x60000077
    expect_json "$SLOTS" '? ? ?' -t Shape t.so
    said unsupported
    set_section_type t.o .rela.debug_info 0x60000077
    expect_error 2 unsupported t.o
    lacks "$stderr" damaged
}

@test "Xtensa keeps part of each addend in place" {
    needs xtensa-lx106-elf-gcc
    compiler=xtensa-lx106-elf-gcc compile_c <<<"$ITEM"
    expect_json '.types[0] | [.name, rows, .rows[2].type]' '["item","kind@0 pad3 stamp@4","long"]' t.o
}

@test "LLVM's form for an address and an offset is read" {
    needs clang llvm-dwarfdump
    compiler=clang compile_c -mllvm -minimize-addr-in-v5=Form <<<"int f(void) { return 1; }
        int g(int n) { if (n) { $ITEM return item.kind; } return 0; }"
    contains "$(llvm-dwarfdump --debug-abbrev t.o)" DW_FORM_LLVM_addrx_offset
    expect_rows item 'kind@0 pad7 stamp@8' t.o
    expect_same_by_walk t.o
}

@test "an unknown form is unsupported, and other units are still read" {
    edited_c '0,/0xb\t# (DW_FORM_data1)/s//0x2fff/' <<<"$ITEM"
    gcc -g -c -x c - -o other.o <<<'struct other { int i; } other;'
    ld -r t.o other.o -o both.o
    expect_error 2 'form 0x2fff is unsupported' both.o
    lacks "$stderr" damaged
    printed 'class other'
}

# `make test-generators` has a clang that writes this tag itself.
@test "pointer authentication is a qualifier" {
    edited_c '/TAG: DW_TAG_volatile_type/s/0x35/0x4300/' <<<'struct ops { char tag; void (*volatile call)(void); } o;'
    expect_json '.types[0] | [rows, .rows[2].size, .align]' '["tag@0 pad7 call@8",8,8]' t.o
    expect_same_by_walk t.o
}

@test "a type with an unknown tag has no size" {
    edited_c '/TAG: DW_TAG_volatile_type/s/0x35/0x4fff/' <<<'struct s { volatile int odd; long after; } v;'
    expect_json '.types[0] | [rows, .rows[0].size, .padding_bytes, .align]' '["odd@0 after@8",null,null,null]' t.o
    said "describes type '<tag 0x4fff>' in a way that is unsupported"
    expect_same_by_walk t.o
}

@test "a member with an unknown tag is not taken for padding" {
    edited_c '0,/0xd\t# (TAG: DW_TAG_member)/s//0x4fff/' <<<"$ITEM"
    expect_json '.types[0] | [rows, .padding_bytes]' '["kind@0 stamp@8",null]' t.o
    said unsupported
    expect_same_by_walk t.o
}

@test "an unknown kind of unit or of compression is unsupported" {
    compile_c <<<"$ITEM"
    patch_bytes t.o .debug_info 6 85
    expect_error 2 'units of type 0x85 are unsupported' t.o
    compile_c -gz=zlib -fno-eliminate-unused-debug-types <<<'#include <stdio.h>'
    patch_bytes t.o .debug_info 0 07
    expect_error 2 'compressed in an unsupported way' t.o
}
