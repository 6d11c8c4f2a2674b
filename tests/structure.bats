#!/usr/bin/env bats
# The rules of docs/architecture.md that the compiler does not hold.

load helpers

@test "each folder includes only the folders above it in docs/architecture.md" {
    local above=' ' folder used
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    while read -r folder; do
        above+="$folder "
        while read -r used; do
            [[ $above == *" $used "* ]] || fail "src/$folder includes src/$used"
        done < <(grep -rhoP '^#include "\K\w+(?=/)' "$ROOT/src/$folder")
    done < <(grep -oP '^\| `\K\w+(?=/` \|)' "$ROOT/docs/architecture.md")
    for folder in "$ROOT"/src/*; do contains "$above" " ${folder##*/} "; done
}

@test "only src/dwarf includes libdwarf, and only src/cli prints or exits" {
    cd "$ROOT/src"
    same "$(grep -rlE '<libdwarf.h>|"dwarf/(handle|die|node).h"' . | cut -d/ -f2 | sort -u)" dwarf
    same "$(grep -rlE '\b(stderr|exit\()' --include='*.c' . | cut -d/ -f2 | sort -u)" cli
}
