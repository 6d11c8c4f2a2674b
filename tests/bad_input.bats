#!/usr/bin/env bats
# Bad input, wrong usage and failed output: a short message, a cure, and the right exit code.

load helpers

good_object() { compile_c <<<'struct good { int n; } g; struct also { char c; } a;'; }

@test "a missing, empty, truncated or foreign file is named with its cause" {
    good_object
    : >empty.o
    head -c 200 t.o >cut.o
    head -c 20 t.o >stub.o
    mkdir folder
    expect_error 2 'missing.o: No such file' missing.o
    expect_error 2 'empty.o: the file is empty' empty.o
    expect_error 2 'cut.o: truncated' cut.o
    expect_error 2 'stub.o: the ELF header is truncated' stub.o
    cp t.c t.txt
    expect_error 2 't.txt: not an object file' t.txt
    said 'cc -g -c'
    expect_error 2 'folder: the directory holds no object files' folder
    same "$output" ''
}

@test "a file built without -g says so" {
    compile_c -g0 <<<'struct packet { int n; } p; int main(void) {}'
    expect_error 3 't.o: no debug info' t.o
    said 'build it with -g'
    gcc t.o -o app
    expect_error 3 'app: no debug info' -t packet app
    said 'layoutdump locate app'
    lacks "$stderr" 'no type'
}

@test "debug info without any record is not silence" {
    compile_c <<<'int n;'
    expect_error 3 'no struct, class or union in t.o' t.o
}

@test "good inputs are still reported, and 2 wins over 3" {
    good_object
    gcc -c t.c -o plain.o
    expect_exit 3 plain.o t.o
    printed 'class good'
    expect_exit 2 plain.o missing.o t.o
    printed 'class good'
}

@test "one undecodable type is reported and does not end the run" {
    good_object
    local reference
    reference=$(readelf -wi t.o | awk '/DW_TAG_member/ { found = 1 } found && /DW_AT_type/ { gsub(/[<>]/, "", $1); print $1; exit }')
    patch_bytes t.o .debug_info "0x$reference" ffffff00
    expect_error 2 "cannot decode type 'good'" t.o
    printed 'class also'
}

@test "a type that contains itself is refused" {
    good_object
    local record reference
    record=$(readelf -wi t.o | awk -F'[<>]' '/DW_TAG_structure_type/ { print $4; exit }')
    reference=$(readelf -wi t.o | awk '/DW_TAG_member/ { found = 1 } found && /DW_AT_type/ { gsub(/[<>]/, "", $1); print $1; exit }')
    patch_bytes t.o .debug_info "0x$reference" "${record}000000"
    expect_error 2 'contains itself' t.o
}

@test "a damaged unit header or compressed section is refused" {
    good_object
    gcc -g -gz=zlib -x c -c -include stdio.h -fno-eliminate-unused-debug-types /dev/null -o packed.o
    cp packed.o bomb.o
    patch_bytes packed.o .debug_info 40 ffffffffffff
    expect_error 2 'does not inflate' packed.o
    patch_bytes bomb.o .debug_info 8 0000000000010000
    expect_error 2 'claims to inflate' bomb.o
    patch_bytes t.o .debug_info 0 ffff0000
    expect_error 2 'is truncated' t.o
}

@test "control characters in names stay text" {
    gcc -g -S -x c - -o t.s <<<'struct PLACEHOLDER { int n; } p;'
    sed 's/PLACEHOLDER/a\\033[31m\\"\\377b/' t.s | gcc -c -x assembler - -o t.o
    expect_exit 0 t.o
    printed 'class a\x1b[31m"\xffb'
    expect_json '.types[0].name | explode' '[97,27,91,51,49,109,34,65533,98]' t.o
}

@test "wrong usage is exit code 2, with the nearest option" {
    good_object
    expect_error 2 'no input file'
    expect_error 2 "did you mean '--format'" --fromat json t.o
    expect_error 2 '--type needs a value' t.o -t
    expect_error 2 "not 'yaml'" --format yaml t.o
    expect_error 2 'whole number' -j0 t.o
    expect_error 2 "does not apply to 'locate'" locate --all t.o
}

@test "--help has examples, and --version names libdwarf" {
    expect_exit 0 --help
    printed 'layoutdump -t MyStruct foo.o'
    expect_exit 0 --version
    printed "(libdwarf ${EXPECTED_LIBDWARF:-}"
}

@test "a closed pipe ends quietly" {
    for i in $(seq 3000); do echo "struct s$i { char a; long b; } v$i;"; done | compile_c
    layoutdump t.o 2>errors | head -n 1
    same "${PIPESTATUS[0]} $(cat errors)" '0 '
}

@test "a failed write is an error, and -o keeps the old file" {
    good_object
    run -2 sh -c "'$LAYOUTDUMP' t.o >/dev/full"
    printed 'No space left on device'
    echo old >out.txt
    run -2 sh -c "ulimit -f 0; '$LAYOUTDUMP' t.o -o out.txt 2>/dev/null"
    expect_exit 3 -t absent -o out.txt t.o
    same "$(cat out.txt)" old
    expect_error 2 'both an input and the output' t.o -o t.o
    expect_exit 0 t.o -o out.txt
    same "$(cat out.txt)" "$(layoutdump t.o)"
    same "$(echo out.txt*)" out.txt
}
