#!/usr/bin/env bats
# `layoutdump check`: rules, the rules file, baselines and the CI formats.

load helpers

types() {
    compile_c <<'EOF'
#include <time.h>
struct loose { char a; long b; char c; } loose;
struct tail { int n; char last; } tail;
struct solid { int a, b; } solid;
struct holder { struct tail many[4]; } holder;
struct bits { unsigned char low : 3; } bits;
struct apart { char a; _Alignas(64) long b; char c; } apart;
struct tm system_type;
_Static_assert(sizeof loose == 24 && sizeof tail == 8 && sizeof apart == 128, "");
EOF
}

last_line_is() { same "${output##*$'\n'}" "$1"; }

@test "by default only what another order would shrink is flagged" {
    types
    expect_exit 1 check t.o
    same "$output" "t.c:2: warning: 'loose' is 24 bytes, but could be 16: 7 bytes after 'a', 7 bytes after 'c'; to make it 16 bytes, move \`c\` after \`a\` [reorder]
t.c:7: note: 'apart' is not judged, because every smaller order disturbs \`b\`, and no member crosses one that is aligned to a cache line
5 types checked, 1 failed, 0 accepted, 1 not judged"
    same "$stderr" 'layoutdump: skipped 1 type: 1 from system headers'
    expect_exit 0 check -t apart t.o
    expect_exit 0 check --exclude loose t.o
}

@test "each rule passes and fails" {
    types
    expect_exit 0 check -t tail -t holder --max-padding 3 t.o
    expect_exit 1 check -t tail --max-padding 2 t.o
    expect_exit 0 check -t holder --max-padding 12 --deep t.o
    expect_exit 1 check -t holder --max-padding 11 --deep t.o
    printed "12 bytes inside 'many'"
    expect_exit 0 check -t solid --no-padding t.o
    expect_exit 1 check -t holder --no-padding t.o
    expect_exit 1 check -t bits --no-padding t.o
    printed "5 bits after 'low'"
    expect_exit 0 check -t loose --max-size 24 t.o
    expect_exit 1 check -t loose --max-size 23 t.o
    expect_exit 1 check -t tm --no-padding t.o
}

@test "checking nothing never passes" {
    types
    gcc -c t.c -o plain.o
    expect_error 3 'build it with -g' check plain.o
    last_line_is '0 types checked, 0 failed, 0 accepted, 0 not judged'
    expect_error 3 'no debug info' check plain.o t.o
    expect_error 3 "no type 'absent'" check -t absent -t solid t.o
    expect_error 3 'left out by' check --source nowhere t.o
    printf '[rule]\ntype = wire_*\nno-padding = yes\n' >rules.ini
    expect_error 3 "rules.ini:2: 'type = wire_*' matches no type" check --config rules.ini t.o
    expect_error 2 'absent.ini: No such file' check --config absent.ini t.o
    compile_c <<<$'#include <time.h>\nstruct tm t;'
    expect_error 3 'from a system header' check t.o
}

@test "what is unknown is not judged by default, and breaks an explicit rule" {
    compile_cxx <<<'struct Base { virtual void key(); }; struct Uart : Base { long baud; } uart; struct Fine { int n; } fine;'
    expect_exit 0 check t.o
    last_line_is '1 type checked, 0 failed, 0 accepted, 1 not judged'
    expect_error 3 'no type could be judged' check -t Uart t.o
    expect_exit 1 check -t Uart --max-padding 100 t.o
    printed 'cannot be shown'
}

@test "the rules file sets rules by type and path, and accepts known gaps" {
    types
    cat >.layoutdump.ini <<'EOF'
[rule wire]
type = tail
type = bits
source = t.c
no-padding = true

[accept]
type = tail
after = last
reason = Reserved; see the protocol.

[accept legacy]
type = loo*
reason = It is ABI.
EOF
    expect_exit 1 check t.o
    printed "'bits' has padding"
    last_line_is '5 types checked, 1 failed, 2 accepted, 1 not judged'
    expect_exit 0 check -t tail t.o
    sed -i 's/after = last/after = n/' .layoutdump.ini
    expect_error 3 "'after = n' matches no gap" check t.o
}

@test "the rules file reads the same with CRLF, a byte-order mark, other case and long names" {
    local name
    name="Box<$(printf 'a_long_name_%.0s' {1..40})>"
    compile_cxx <<<"template <class T> struct Box { char c; T t; }; struct ${name:4:-1} { int n; }; $name box;"
    printf '\xef\xbb\xbf\r\n; comment\r\n[RULE]\r\n\r\n  Type = %s\r\nMAX_Padding: 2 ; bytes\r\n' "$name" >.layoutdump.ini
    expect_exit 1 check t.o
    printed 'above the limit of 2'
}

@test "a mistake in the rules file is an error with its line" {
    types
    mistake() { printf '%b' "$1" >.layoutdump.ini && expect_error 2 "$2" check t.o; }
    mistake '[rule]\n\nmax-pading = 0\n' ".layoutdump.ini:3: unknown key 'max-pading'; did you mean 'max-padding'?"
    mistake '[rlue]\n' "did you mean 'rule'"
    mistake '[rule]\nmax-size = big\n' ":2: max-size takes a whole number"
    mistake '[rule]\ntype = loose\n' ':1: [rule] checks nothing'
    mistake '[accept]\ntype = loose\n' 'needs a reason'
    mistake 'max-size = 1\n' 'needs a [rule]'
}

@test "with a baseline only what is new or worse fails" {
    types
    expect_error 2 '--update-baseline writes it' check --baseline base.json t.o
    expect_exit 0 check --baseline base.json --update-baseline t.o
    expect_exit 0 check --baseline base.json t.o
    last_line_is '6 types checked, 0 failed, 1 accepted, 0 not judged'

    compile_c <<'EOF'
struct loose { long b; char a, c; } loose;
struct solid { int a, b, c; } solid;
struct tail { int n; } tail;
struct fresh { char a; int b; char c; } fresh;
EOF
    expect_exit 1 check --baseline base.json t.o
    printed "'solid' is worse than in the baseline; its size grew from 8 to 12"
    printed "'fresh' is 12 bytes, but could be 8"
    printed "'loose' has improved since the baseline: its size shrank from 24 to 16"
    printed "'holder' is in the baseline, but has vanished"
}

@test "a baseline is the same from gcc and clang, wherever the lines are" {
    needs clang
    cat >a.cpp <<'EOF'
template <class T> struct Box { char flag; T value; };
struct Api { virtual void run() = 0; virtual ~Api() {} };
struct V { int v; };
struct Impl : Api, virtual V { void run() override {} Box<unsigned long> box; unsigned bit : 1; union { int i; }; } impl;
EOF
    (echo && echo && cat a.cpp) >b.cpp
    g++ -g -c "$PWD/a.cpp"
    clang++ -g -fstandalone-debug -c b.cpp
    layoutdump check --baseline gcc.json --update-baseline a.o
    layoutdump check --baseline clang.json --update-baseline b.o
    diff -u gcc.json clang.json
    lacks "$(cat gcc.json)" "$PWD"
    expect_exit 0 check --baseline gcc.json b.o
    expect_exit 0 diff gcc.json b.o
}

@test "a baseline that is damaged, newer or for another target is refused" {
    types
    layoutdump check --baseline base.json --update-baseline t.o
    head -c 300 base.json >cut.json
    expect_error 2 'cut.json: damaged snapshot: it is truncated' check --baseline cut.json t.o
    sed 's/"size": 24/"size": "big"/' base.json >typed.json
    expect_error 2 '"size" is missing or invalid' check --baseline typed.json t.o
    sed 's/"version": 1/"version": 99/' base.json >newer.json
    expect_error 2 'format version 99' check --baseline newer.json t.o
    expect_error 2 'left as it is' check --baseline t.c --update-baseline t.o
    compile_c -m32 <<<'struct solid { int a, b; } solid;'
    expect_error 2 'the baseline is for target x86_64' check --baseline base.json t.o
}

@test "a full disk, a kill or a bad input leaves the old baseline whole" {
    needs strace
    types
    layoutdump check --baseline base.json --update-baseline -t solid t.o
    cp base.json old.json
    interrupted() {
        ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e "inject=write:$1:when=1" \
            "$LAYOUTDUMP" check --baseline base.json --update-baseline t.o
    }
    run -2 interrupted error=ENOSPC
    printed 'cannot write base.json: No space left on device'
    same "$(echo base.json*)" base.json
    run -137 interrupted signal=KILL
    expect_exit 2 check --baseline base.json --update-baseline t.o missing.o
    cmp base.json old.json
}

@test "findings come as JSON, SARIF, GitHub annotations and JUnit XML" {
    mkdir 'a, b'
    echo 'template <class T> struct Loose { char a; T b; char c; }; Loose<long> loose; struct Fine { int n; } fine;' >'a, b/t.cpp'
    g++ -g -c 'a, b/t.cpp'
    expect_exit 1 check --format json t.o
    same "$(query '[.checked, (.findings[] | .type, .file, .line, .rule)]')" '[2,"Loose<long>","a, b/t.cpp",1,"reorder"]'
    said '2 types checked, 1 failed'
    expect_exit 1 check --format sarif t.o
    same "$(query '[.version, (.runs[0].results[] | .ruleId, (.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine))]')" \
        '["2.1.0","reorder","a%2C%20b/t.cpp",1]'
    expect_exit 1 check --format github t.o
    printed "::warning file=a%2C b/t.cpp,line=1,title=layoutdump reorder::'Loose<long>' is 24 bytes"
    junit() { python3 -c 'import sys, xml.etree.ElementTree as x
print(*(case.get("name") + "".join(":" + part.tag for part in case) for case in x.parse(sys.stdin).iter("testcase")))' <<<"$output"; }
    expect_exit 1 check --format junit t.o
    same "$(junit)" 'Fine Loose<long>:failure'
    expect_exit 3 check --format junit -t absent t.o
    same "$(junit)" inputs:error
}
