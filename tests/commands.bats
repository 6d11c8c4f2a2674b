#!/usr/bin/env bats
# Each command's own help, and the hints for a command line that is nearly right.

load helpers

@test "help for a command shows that command alone, with examples" {
    expect_exit 0 check --help
    printed 'Usage: layoutdump check'
    printed '--max-padding N'
    printed '  layoutdump check --baseline'
    lacks "$output" --pid
    lacks "$output" --reorder
    same "$(layoutdump help check)" "$output"
    expect_error 2 "there is no command 'bake'" help bake
}

@test "the overview names every command, and has only the main command's options" {
    expect_exit 0 --help
    for command in check diff locate census trace replay; do printed $'\n'"  $command "; done
    printed --reorder
    lacks "$output" --max-padding
    same "$(layoutdump help)" "$output"
}

@test "every line of help fits a terminal, and every example is accepted" {
    local command example
    for command in '' check diff locate census trace replay; do
        layoutdump $command --help >>all
    done
    same "$(awk 'length > 80' all)" ''
    while read -r example; do
        eval "${example/layoutdump/layoutdump --help}" >/dev/null || fail "$example"
    done < <(grep '^  layoutdump ' all)
}

@test "an option may stand before its command, and its value is never taken for one" {
    compile_c <<<'struct diff { char a; long b; char c; } d;'
    expect_exit 1 -t diff check t.o
    expect_exit 0 --max-size 24 check t.o
    expect_error 2 "--max-size does not apply to 'layoutdump'" --max-size 24 t.o
    expect_error 2 "--format takes text or json, not 'html'" locate --format html t.o
}

@test "a mistyped command gets one line that names the right one" {
    compile_c <<<'struct s { int a; } s;'
    for typed in chek chekc checks; do
        expect_exit 2 "$typed" --max-size 8 t.o
        same "$stderr" "layoutdump: '$typed' is no file and no command; did you mean 'layoutdump check'?"
    done
}

@test "a file is a file, even if its name is near a command's or is 'help'" {
    compile_c <<<'struct s { int a; } s;'
    cp t.o chek
    cp t.o help
    expect_names s chek
    expect_exit 0 help
    printed $'class s\tsize(4)'
}

@test "a type's name that is given as a file gets a hint" {
    compile_c <<<'struct Window { int a; } w;'
    expect_error 2 "if 'Window' is a type, name it with -t" Window t.o
    expect_exit 2 missing.o t.o
    lacks "$stderr" 'is a type'
}

@test "pahole's -C gets one line that names -t" {
    expect_exit 2 -C Window t.o
    same "$stderr" "layoutdump: unknown option '-C'; pahole's -C NAME is -t NAME here"
}
