#!/usr/bin/env bats
# No input may crash the program, hang it or exhaust memory. tests/fuzz has the tools.

load helpers

@test "2,000 mutated files each get an answer or a reason" {
    needs clang
    "$ROOT/tests/fuzz/mutate.py" "$LAYOUTDUMP" mutants --count 2000 >score || fail "$(cat score)"
    sed 's/^/# /' score >&3
}

@test "cycles, absurd numbers and types that double at each level end quickly" {
    "$ROOT/tests/fuzz/absurd.py" "$LAYOUTDUMP"
}

@test "the judge of those two sees a crash, a silent refusal and a control character" {
    for fault in 'kill -SEGV $$' 'exit 2' 'printf "\033[2J"' 'printf "%65535s\302\233"'; do
        printf '#!/bin/sh\n%s\n' "$fault" >faulty
        chmod +x faulty
        run -1 "$ROOT/tests/fuzz/absurd.py" ./faulty const-cycle
        printed 'layoutdump --all const-cycle.o: '
    done
}

@test "the judge runs the program under its caps on time and memory" {
    cat >faulty <<'EOF'
#!/bin/sh
# The cap on time comes just after the start.
until [ "$(ulimit -t)" != unlimited ]; do sleep 0.01; done
echo "caps $(ulimit -t) $(ulimit -v)" >&2
exit 9
EOF
    chmod +x faulty
    run -1 "$ROOT/tests/fuzz/mutate.py" ./faulty mutants --count 1 --file faulty
    printed 'caps 10 1048576'
    run -1 "$ROOT/tests/fuzz/absurd.py" ./faulty const-cycle
    printed 'caps 10 1048576'
}

@test "a section that claims terabytes, or inflates beyond all real programs, is refused" {
    compile_c -gz -fno-eliminate-unused-debug-types <<<'#include <stdio.h>'
    patch_bytes t.o .debug_info 8 0000000000040000
    expect_error 2 "t.o: section '.debug_info' claims to inflate from" t.o

    as -o bomb.o --compress-debug-sections=zstd <<<'.section .debug_info; .fill 300 << 17, 8, 0'
    expect_error 2 'bomb.o: its debug sections claim 314572800 bytes, over 256 times its size' bomb.o
}

@test "a file that shrinks while it is read is named, and the old output is kept" {
    for i in {1..2000}; do echo "struct s$i { char a; long b; } v$i;"; done | compile_c
    echo old >out
    mkfifo late
    # The pipe is opened after t.o is mapped, and before its DWARF is read.
    bash -c 'exec 4>late; truncate -s 100 t.o; echo' 3>&- &
    expect_error 2 't.o: it shrank or vanished while it was being read' -o out t.o late
    same "$(cat out*)" old
}

@test "running out of memory is a message and exit code 2" {
    # AddressSanitizer cannot start under such a limit, but has one of its own.
    local limit='ulimit -v 100000'
    ! grep -q __asan_init "$LAYOUTDUMP" ||
        limit='export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=100:detect_leaks=0'
    # shellcheck disable=SC2016 # the inner shell expands it
    run -2 bash -c "$limit"'; head -c 200M /dev/zero | "$LAYOUTDUMP" -'
    printed 'layoutdump: not enough memory'
}

@test "found by fuzzing: a source pattern that matches no part of the path" {
    printf '[rule]\nsource = class.cpp\nmax-size = 8\n' >rules.ini
    expect_error 3 class.cpp check --config rules.ini "$FIXTURES/formats/snapshot-v1.json"
}

@test "found by mutation: locate says why a snapshot gives nothing" {
    expect_error 3 'is a snapshot' locate "$FIXTURES/formats/snapshot-v1.json"
}
