#!/usr/bin/env bats
# Real programs. `make test-corpus` runs these; they are too large for every run.

load ../helpers

setup_file() {
    CORPUS=$("$ROOT/tests/corpus/fetch.sh")
    export CORPUS
}

# Prints how many types have an unknown size, offset, padding or vftable.
report_unknown_share() {
    layoutdump --format json "$@" >all.json 2>errors
    (($(wc -l <errors) <= 30)) || fail 'a flood of warnings:' "$(head errors)"
    jq -r '[.types[] | select(.padding_bytes == null or .vftables == null or
            any(.. | objects; .basis == "unknown" or (has("size") and .size == null)))] as $unknown
        | "# \($unknown | length) of \(.types | length) types have an unknown in their layout or vftables, " +
          "\([.types[] | select(.align == null)] | length) an unknown alignment, and " +
          "\([.types[] | select(any(.vftables[]?.slots[]?; has("pure")))] | length) a slot that may be pure"' all.json >&3
}

@test "every named record in the kernel's BTF has the same size and offsets" {
    needs bpftool
    bpftool btf dump file "$CORPUS/vmlinux" -j >btf.json
    layoutdump --format json "$CORPUS/vmlinux" >all.json
    "$ROOT/tests/corpus/compare_btf.py" btf.json all.json >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

@test "the source view has every hole that pahole prints for the kernel" {
    needs pahole
    pahole -F dwarf "$CORPUS/vmlinux" >pahole.txt 2>errors
    layoutdump --format source "$CORPUS/vmlinux" >view.txt
    "$ROOT/tests/corpus/compare_holes.py" pahole.txt view.txt >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

@test "the scanner equals the libdwarf walk on every program" {
    for file in vmlinux xfs.ko libjvm.debug ceph-osd.debug python libstdc++.so; do
        expect_same_by_walk "$CORPUS/$file" 2>errors
    done
    expect_same_by_walk -t tcp_sock -t atomic_t "$CORPUS/vmlinux"
    expect_same_by_walk -t InstanceKlass -t 'GrowableArray' "$CORPUS/libjvm.debug" 2>errors
}

@test "HotSpot is read whole, and no vtable contradicts its DWARF" {
    report_unknown_share "$CORPUS/libjvm.so" --debug-file "$CORPUS/libjvm.debug"
    lacks "$(cat errors)" 'does not fit'
}

@test "ceph-osd is read whole" {
    report_unknown_share "$CORPUS/ceph-osd.debug"
    lacks "$(cat errors)" 'does not fit'
}

@test "no layout of any program fails the check for overlaps" {
    for file in vmlinux xfs.ko libjvm.debug ceph-osd.debug python libstdc++.so; do
        layoutdump "$CORPUS/$file" >all.txt 2>errors
        lacks "$(cat errors)" 'would overlap'
    done
}

@test "--summary ranks the kernel and HotSpot by savings" {
    for file in vmlinux libjvm.debug; do
        expect_exit 0 --summary --sort savings --top 20 "$CORPUS/$file"
        same "${#lines[@]}" 22
        sed '1d; $d' <<<"$output" | awk '$4 > 0 { print $4 }' >savings
        same "$(wc -l <savings)" 20
        sort -c -rn savings
    done
}
