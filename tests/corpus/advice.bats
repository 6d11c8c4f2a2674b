#!/usr/bin/env bats
# Advice on real programs. `make test-corpus` runs these.

load ../helpers

setup_file() {
    CORPUS=$("$ROOT/tests/corpus/fetch.sh")
    export CORPUS
}

@test "no proposal breaks a sign of intent" {
    for file in vmlinux xfs.ko libjvm.debug ceph-osd.debug python libstdc++.so; do
        layoutdump --format json --reorder "$CORPUS/$file" >all.json 2>errors
        "$ROOT/tests/corpus/check_advice.py" all.json >score || fail "$file:" "$(cat score)"
        sed "s/^/# $file: /" score >&3
    done
}

@test "the same check objects to the orders of --ignore-intent" {
    layoutdump --format json --reorder --ignore-intent "$CORPUS/python" >all.json 2>errors
    run -1 "$ROOT/tests/corpus/check_advice.py" all.json
    contains "$output" 'a trailing array moved'
}
