#!/usr/bin/env bats
# The recipes of docs/recipes.md, run as the page has them.

load helpers

# recipe HEADING: the block whose opening fence ends in that, such as `cmake` or `sh wire.sh`.
recipe() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$ROOT/docs/recipes.md" | grep -v '^```'; }

project() {
    cp "$FIXTURES"/project/* .
    PATH=$BUILT:$PATH
    unset MAKEFLAGS CFLAGS
}

# The rule shows that the rules file is in force: without it the new type would pass.
limit_sizes() { printf '[rule]\nmax-size = 24\n' >.layoutdump.ini; }
add_large_type() { echo 'struct large { long words[4]; } large;' >>main.c; }

@test "the Make recipe passes and fails" {
    needs make
    project
    recipe make >>Makefile
    make check-layout
    run -2 make -B check-layout CPPFLAGS=-DWASTEFUL
    printed "'message' is 24 bytes, but could be 16"
}

@test "the CMake recipe writes a baseline, and heeds the project's rules file" {
    needs cmake make
    project
    limit_sizes
    recipe cmake >>CMakeLists.txt
    cmake -B build -DCMAKE_C_FLAGS=-DWASTEFUL
    cmake --build build --target update-layout
    ctest --test-dir build
    add_large_type
    cmake --build build
    run ! ctest --test-dir build --output-on-failure
    printed "main.c:$(wc -l <main.c): warning: 'large' is 32 bytes, above the limit of 24"
    printed '2 types checked, 1 failed'
}

@test "the Meson recipe writes a baseline, and heeds the project's rules file" {
    needs meson ninja
    project
    limit_sizes
    { echo "project('app', 'c')" && echo "app = executable('app', 'main.c')" && recipe meson; } >meson.build
    meson setup build
    meson compile -C build update-layout
    meson test -C build
    add_large_type
    run ! meson test -C build --print-errorlogs
    printed "'large' is 32 bytes, above the limit of 24"
}

# Builds the project with a baseline, and then a second time with a hole.
spoil_project() {
    project
    make
    layoutdump check --baseline layout.json --update-baseline app
    sed -i '1i #define WASTEFUL' main.c
    rm app main.o
}

@test "the GitHub and GitLab recipes report a new hole" {
    needs make
    spoil_project
    run -1 sh -ec "$(recipe yaml | sed -n 's/^- run: //p' | grep -v tools/layoutdump)"
    printed '::warning file=main.c,line='
    run -1 sh -ec "$(recipe 'yaml .gitlab-ci.yml' | sed -n 's/^    - //p')"
    contains "$(cat "$(recipe 'yaml .gitlab-ci.yml' | sed -n 's/^ *junit: //p')")" 'failures="1"'
}

@test "the pull request recipe writes the changes and the verdict" {
    needs make
    spoil_project
    make
    GITHUB_STEP_SUMMARY=summary.md run -1 sh -ec "$(recipe 'sh summary.sh')"
    contains "$(cat summary.md)" '| changed message | size changed: 16 -&gt; 24;'
    contains "$(cat summary.md)" $'different\n### Layout check failed'
}

@test "the wire recipe passes a portable header, and fails one that is not" {
    needs clang
    PATH=$BUILT:$PATH
    printf '#include <stdint.h>\nstruct request { uint32_t kind, reserved; uint64_t id; };\n' >wire.h
    run -0 sh -c "$(recipe 'sh wire.sh')"
    printed '3 types checked, 0 failed'
    sed -i 's/uint64_t id/void *id/' wire.h
    run -1 sh -c "$(recipe 'sh wire.sh')"
    printed "member 'id' is 8 bytes, not 4"
}
