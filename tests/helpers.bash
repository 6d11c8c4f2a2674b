# Each test runs in an empty folder of its own, with no debuginfod server or cache but its own.

bats_require_minimum_version 1.5.0
ROOT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
FIXTURES=$ROOT/fixtures
BUILT=${LAYOUTDUMP%/*}

# shellcheck source=tests/tools.env
source "$ROOT/tests/tools.env"
LLVM=/usr/lib/llvm-$LLVM_VERSION
PATH=${TEST_CACHE:+$TEST_CACHE/bin:}$LLVM/bin:$PATH

# needs TOOL...: skips a test unless each command, or file with an absolute path, is there. At the
# top of a file it holds for all its tests. Every file may take gcc, g++, binutils, jq and Python for
# granted.
NEEDED=()
needs() {
    local tool
    NEEDED+=("$@")
    [[ -n ${is_in_test:-} ]] || return 0
    for tool in "$@"; do
        [[ $tool == /* && -e $tool ]] || command -v "$tool" >/dev/null || skip "needs $tool"
    done
}

# Before every command bats records the call stack, in case the command fails. That takes longer than
# most commands do, so here it is put off until one has failed. A test that ends in another way, such
# as a timeout, is reported at its first line.
# shellcheck disable=SC2064 # the actions are to be expanded now
trace_only_failures() {
    local traps
    eval "traps=($(trap -p DEBUG ERR))" # trap -- ACTION DEBUG trap -- ACTION ERR

    # Twice, since bats looks one command back. The subshell gives its error trap the status.
    local record="${traps[2]}; ${traps[2]}"
    trap "failure=\$?; $record; (exit \$failure) || ${traps[6]}" ERR
    trap "[[ \${FUNCNAME-} != \$BATS_TEST_NAME ]] || { $record; trap - DEBUG; }" DEBUG
}

setup() {
    trace_only_failures
    is_in_test=1
    needs "${NEEDED[@]}"
    # An object records its folder, so ccache can serve a later run only if that is the same again.
    if [[ -n ${TEST_CACHE:-} ]]; then
        BATS_TEST_TMPDIR=$TEST_CACHE/${BATS_TEST_FILENAME##*/}-$BATS_TEST_NUMBER
        rm -rf "$BATS_TEST_TMPDIR"
        mkdir "$BATS_TEST_TMPDIR"
    fi
    cd "$BATS_TEST_TMPDIR" || return
    export _NT_SYMBOL_PATH='' DEBUGINFOD_URLS='' DEBUGINFOD_CACHE_PATH=$BATS_TEST_TMPDIR/.cache
    [[ -n ${PYTHONPYCACHEPREFIX:-} ]] || export PYTHONDONTWRITEBYTECODE=1
    # So that a sanitizer's report cannot pass for one of the program's own exit codes.
    export ASAN_OPTIONS=exitcode=99:handle_sigill=1:handle_sigtrap=1 UBSAN_OPTIONS=exitcode=99 TSAN_OPTIONS=exitcode=99
    unset NO_COLOR
}

layoutdump() { "$LAYOUTDUMP" "$@"; }

# compile_c [FLAG...] < SOURCE: makes t.c and t.o. `compiler=clang compile_c` picks another.
compile_c() {
    cat >t.c
    ${compiler:-gcc} -g -w -c t.c -o t.o "$@"
}

compile_cxx() {
    cat >t.cpp
    ${compiler:-g++} -g -w -std=c++20 -c t.cpp -o t.o "$@"
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

same() { [[ $1 == "$2" ]] || fail "got:      $1" "expected: $2"; }
contains() { [[ $1 == *"$2"* ]] || fail "'$2' is missing from:" "$1"; }
lacks() { [[ $1 != *"$2"* ]] || fail "'$2' should not be in:" "$1"; }

# expect_exit CODE ARGUMENT...: leaves what was printed in $output, $lines and $stderr. It does what
# bats' own `run` does in a fraction of the time, which counts over thousands of calls.
expect_exit() {
    local - code=$1 errors=$BATS_RUN_TMPDIR/stderr-$BASHPID
    shift
    output=$("$LAYOUTDUMP" "$@" 2>"$errors") && status=0 || status=$?
    stderr=$(<"$errors")
    ((status == code)) || fail "layoutdump $*: exit code $status, not $code" "$stderr" || return
    local IFS=$'\n'
    set -f
    # shellcheck disable=SC2034,SC2206 # it is for the caller, and splitting is the point
    lines=($output)
}

# expect_error CODE TEXT ARGUMENT...
expect_error() {
    expect_exit "$1" "${@:3}"
    contains "$stderr" "$2"
}

said() { contains "$stderr" "$1"; }
printed() { contains "$output" "$1"; }
said_nothing() { same "$stderr" ''; }

# query FILTER: applies a jq filter to $output. `rows` is a type's rows in short form. gojq starts in
# a seventh of jq 1.6's time, but it sorts keys, so a test of their order sets JQ=jq.
hash gojq 2>/dev/null && JQ=gojq || JQ=jq
query() {
    $JQ -cr 'def rows: [.rows[] | if .kind == "padding" then "pad\(.size)"
        elif .bit_size then "\(.name)@\(.bit_offset):\(.bit_size)"
        else "\(.name // .kind)@\(.offset)" end] | join(" "); '"$1" <<<"$output"
}

# expect_json FILTER VALUE ARGUMENT...
expect_json() {
    expect_exit 0 --format json "${@:3}"
    same "$(query "$1")" "$2"
}

# expect_rows TYPE 'a@0 pad3 b@4' ARGUMENT...: the rows of the only layout of TYPE.
expect_rows() { expect_json '.types[] | rows' "$2" -t "$1" "${@:3}"; }

# expect_names 'A | B' ARGUMENT...
expect_names() { expect_json '[.types[].name] | join(" | ")' "$@"; }

# expect_text ARGUMENT... < TEXT, in which "→" stands for a tab.
expect_text() {
    local expected
    expected=$(sed 's/→/\t/g')
    expect_exit 0 "$@"
    diff -u <(echo "$expected") <(echo "$output")
}

# The scanner, on any number of threads, must agree with the plain libdwarf walk.
expect_same_by_walk() {
    layoutdump --format json -j1 "$@" >by-scan.json
    layoutdump --format json -j5 "$@" | cmp - by-scan.json
    layoutdump --format json --no-index "$@" | diff -u - by-scan.json
}

# patch_bytes FILE SECTION OFFSET HEX: overwrites bytes in a section of an ELF file.
patch_bytes() {
    local start
    start=$(readelf -SW "$1" | sed 's/^ *\[ *[0-9]*\]//' | awk -v name="$2" '$1 == name { print $4 }')
    python3 -c 'import sys; sys.stdout.buffer.write(bytes.fromhex(sys.argv[1]))' "$4" |
        dd of="$1" bs=1 seek=$((0x$start + $3)) conv=notrunc status=none
}
