#!/usr/bin/env bats
# Files that MSVC made, and the long comparison with clang. `make test-corpus` runs these.

load ../helpers
needs npm micromamba llvm-pdbutil

windows_corpus() { "$ROOT/tests/corpus/fetch_windows.sh"; }

@test "every definition in node-pty's and OpenSSL's PDBs has the size and offsets that llvm-pdbutil prints" {
    corpus=$(windows_corpus)
    "$ROOT/tests/corpus/compare_pdb.py" "$corpus"/node-pty/*/*.pdb "$corpus"/openssl/*.pdb >score || fail "$(cat score)"
}

@test "std::stringstream has its virtual base at 152, after a vtordisp" {
    corpus=$(windows_corpus)
    for file in "$corpus"/node-pty/win32-{x64,arm64}/conpty.{node,pdb}; do
        expect_json '.types[0] | [.size, (.rows[-2:][] | .kind, .offset), .vbtables[].entries]' \
            '[248,"vtordisp",148,"virtual_base",152,[0,152],[0,136]]' -t 'std::basic_stringstream<char>' "$file"
    done
}

@test "1,000 hierarchies on three machines are laid out as clang does" {
    needs clang++ lld-link
    for rtti in on off; do
        "$ROOT/tests/differential/microsoft_hierarchies.py" . --count 1000 --rtti $rtti >score ||
            fail "$(cat score)"
    done
}
