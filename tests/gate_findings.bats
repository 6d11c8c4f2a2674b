#!/usr/bin/env bats
# How findings are shown: one for each cause, in every format, and into which file.

load helpers

# A baseline, and then one more bool in a struct that four types hold.
add_a_bool() {
    printf 'struct Knobs {\n    long a;\n};\n' >knobs.h
    cat >app.cpp <<'EOF'
#include <array>
#include "knobs.h"
struct Owner { Knobs knobs; char old_hole; long z; };
struct Derived : Knobs { long d; } derived;
struct Wrapped { std::array<Knobs, 2> pair; } wrapped;
struct Table { Owner owners[4]; } table;
EOF
    g++ -g -c app.cpp -o old.o
    layoutdump check --baseline base.json --update-baseline old.o
    printf 'struct Knobs {\n    long a;\n    bool fast;\n};\n' >knobs.h
    g++ -g -c app.cpp
}

@test "one new member gives one finding, at its line, in every format but JSON" {
    add_a_bool
    expect_exit 1 check --baseline base.json app.o
    same "$output" "knobs.h:3: warning: 'Knobs' is worse than in the baseline; its size grew from 8 to 16, as member 'fast' was added; new padding: 7 bytes after 'fast'; 'Derived', 'Owner', 'Table' and 'Wrapped' grew with it; if that is meant, run again with --update-baseline [baseline]
5 types checked, 5 failed, 0 accepted, 0 not judged"
    for format in github:::warning sarif:ruleId 'junit:<failure' 'markdown:| baseline |'; do
        expect_exit 1 check --baseline base.json --format "${format%%:*}" app.o
        same "$(grep -c -- "${format#*:}" <<<"$output")" 1
    done
    expect_exit 1 check --baseline base.json --format json app.o
    same "$(query '[.findings[] | "\(.type):\(.caused_by)"] | sort | join(" ")')" \
        'Derived:Knobs Knobs:null Owner:Knobs Table:Knobs Wrapped:Knobs'

    expect_exit 1 check --baseline base.json -t Owner app.o
    printed "as member 'knobs' went from 8 to 16 bytes"
    lacks "$output" old_hole

    expect_exit 1 diff --format github old.o app.o
    same "$(cut -d: -f3 <<<"$output")" 'warning file=knobs.h,line=3,title=layoutdump diff'
    expect_exit 1 diff --format markdown old.o app.o
    printed "| knobs.h:3 | changed Knobs | size changed: 8 -&gt; 16; member fast added at 8; 'Derived', 'Owner'"
    expect_exit 1 diff --format json old.o app.o
    same "$(query '.types[] | select(.name == "Table") | .caused_by')" Knobs
}

@test "a holder with a fault of its own keeps its own finding" {
    compile_c <<'EOF'
struct tail { int n; char last; };
struct innocent { struct tail tail; } innocent;
struct guilty { char own; struct tail tail; } guilty;
EOF
    expect_exit 1 check --no-padding --format json t.o
    same "$(query '[.findings[] | "\(.type):\(.caused_by)"] | sort | join(" ")')" \
        'guilty:null innocent:tail tail:null'
}

@test "instances of one template are one finding, and the largest savings come first" {
    compile_cxx <<'EOF'
template <class T> struct Box { char a; T b; char c; };
template <> struct Box<float> { short a; float b; short c; };
Box<short> s; Box<long> l; Box<int> i; Box<float> f;
struct Apple { char a; short b; char c; } apple;
struct Zebra { char a; long double b; char c; } zebra;
EOF
    expect_exit 1 check t.o
    same "$(grep -oP "warning: '\K[^']+" <<<"$output" | xargs)" 'Zebra Box<long> Box<float> Apple'
    printed "2 more instances of its template fail too: 'Box<int>' and 'Box<short>'"
    printed '6 types checked, 6 failed'
}

@test "with several targets each finding names its own, and JUnit names are unique" {
    echo 'struct loose { char a; long b[COUNT]; char c; } loose;' >t.c
    gcc -g -DCOUNT=1 -c t.c -o a.o && gcc -g -DCOUNT=2 -c t.c -o b.o && gcc -g -DCOUNT=1 -m32 -c t.c -o c.o
    expect_exit 1 check a.o c.o
    printed "'loose' (x86_64-64le-elf) is 24 bytes"
    printed "'loose' (i386-32le-elf) is 12 bytes"
    expect_exit 1 check --format junit a.o b.o c.o
    same "$(grep -oP '<testcase [^>]*' <<<"$output" | sort -u | wc -l)" 3
}

@test "paths are relative to the repository's root, wherever the step runs" {
    mkdir -p project/.git project/engine/module/.git outside
    echo 'struct loose { char a; long b; char c; } loose;' >project/engine/module/t.c
    ln -s project link
    gcc -g -c "$PWD/link/engine/module/t.c"
    object=$PWD/t.o
    path_from() { (cd "$1" && layoutdump check --format json "$object" | jq -r '.findings[].file'); }
    same "$(path_from project)" engine/module/t.c
    same "$(path_from project/engine)" engine/module/t.c
    same "$(GITHUB_WORKSPACE=$PWD/project path_from project/engine/module)" engine/module/t.c
    rmdir project/engine/module/.git
    same "$(path_from outside)" engine/module/t.c
}

@test "SARIF follows the schema's rules and GitHub's, and a finding keeps its fingerprint" {
    source='struct V { int x; }; template <V> struct N { char a; long b; char c; }; N<V{0}> n;'
    compile_cxx <<<"$source"
    expect_exit 1 check --format sarif t.o
    printed '{{0}}>'
    "$ROOT/tests/sarif.py" <<<"$output"
    before=$(query '.runs[0].results[].partialFingerprints')
    for fault in '.version = 2' '.runs[0].extra = 1' 'del(.runs[0].tool.driver.rules[0].help)' \
        '.runs[0].results[0].message.text = "{0}"' '.runs[0].results[0].ruleIndex = 1'; do
        jq "$fault" <<<"$output" >broken.sarif
        (run -1 "$ROOT/tests/sarif.py" <broken.sarif)
    done
    compile_cxx <<<$'\n\n'"$source"
    expect_exit 1 check --format sarif t.o
    same "$(query '.runs[0].results[].partialFingerprints')" "$before"
    expect_exit 2 check --format sarif t.o absent.o
    "$ROOT/tests/sarif.py" <<<"$output"
}

@test "Markdown keeps names as text, and never reads as a pass after an error" {
    compile_cxx <<<'template <class T> struct __a__ { char a; T b; char c; }; __a__<int *> loose;'
    mkdir 'a|@b' && mv t.cpp 'a|@b' && g++ -g -c 'a|@b/t.cpp'
    expect_exit 1 check --format markdown t.o
    printed "| a\\|@&#8288;b/t.cpp:1 | reorder | '\\_\\_a\\_\\_&lt;int\\*&gt;' is 24 bytes"
    same "${lines[-1]}" '1 type checked, 1 failed, 0 accepted, 0 not judged'
    expect_exit 0 check --format markdown --max-size 24 t.o
    same "${lines[0]}" '### Layout check passed'
    expect_exit 2 check --format markdown --max-size 24 t.o absent.o
    same "${lines[0]}" '### Layout check incomplete'
    expect_exit 2 diff --format markdown t.o absent.o
    same "${lines[0]}" '### Layout comparison incomplete'
}

@test "-o refuses every file that the run reads" {
    compile_c <<<'struct fine { int n; } fine;'
    mkdir folder && cp t.o folder/found.o && cp t.o listed.o && cp t.o member.o
    echo listed.o >list
    ar qcT thin.a member.o
    layoutdump check --baseline base.json --update-baseline t.o
    printf '[rule]\nmax-size = 9\n' >.layoutdump.ini
    refuses() {
        cp "$1" before
        expect_error 2 'both an input and the output' "${@:2}" -o "$1"
        cmp "$1" before
    }
    refuses base.json check --baseline base.json t.o
    refuses .layoutdump.ini check t.o
    refuses folder/found.o folder
    refuses listed.o @list
    refuses list diff t.o @list
    refuses member.o thin.a
}

@test "-o does not put a partial snapshot in place of a whole one" {
    compile_c <<<'struct a { int n; } a; struct b { int n; } b;'
    layoutdump --format json t.o -o whole.json
    cp whole.json before
    expect_error 2 'left as it was' --format json t.o absent.o -o whole.json
    expect_error 3 'left as it was' --format json -t a -t absent t.o -o whole.json
    cmp whole.json before
}

@test "-o writes through a link and an open descriptor, and a signal leaves nothing behind" {
    compile_c <<<'struct loose { char a; long b; char c; } loose;'
    ln -s real.txt link
    layoutdump t.o -o link
    [[ -L link && -s real.txt ]]
    layoutdump check t.o -o /dev/stdout >log 2>&1 || true
    same "$(grep -c '^t.c:1: warning\|1 type checked' log)" 3

    # Opening the pipe's other end returns only once the run is waiting for its input.
    mkfifo slow
    "$LAYOUTDUMP" slow -o out.txt 3>&- &
    exec 7>slow
    compgen -G 'out.txt.*'
    kill -TERM $!
    wait $! || true
    exec 7>&-
    run ! compgen -G 'out.txt*'
}
