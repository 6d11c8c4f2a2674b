#!/usr/bin/env bats
# The rules of docs/architecture.md that the compiler does not hold.

load helpers

# files_with PATTERN: the sources that match, as paths below src/.
files_with() { (cd "$ROOT/src" && grep -rlP --include='*.[ch]' -- "$1" ./* | cut -c3- | sort); }

# only_in PATTERN PLACE...: some source matches, and all that do start with one of the places.
only_in() {
    local file place found
    found=$(files_with "$1")
    [[ -n $found ]] || fail "nothing matches $1"
    for file in $found; do
        for place in "${@:2}"; do [[ $file != "$place"* ]] || continue 2; done
        fail "src/$file has: $(grep -m1 -P -- "$1" "$ROOT/src/$file")"
    done
}

@test "each folder includes only the folders above it in docs/architecture.md" {
    local above=' ' folder used
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    while read -r folder; do
        above+="$folder "
        while read -r used; do
            [[ $above == *" $used "* ]] || fail "src/$folder includes src/$used"
        done < <(grep -rhoP '^#include "\K\w+(?=/)' "$ROOT/src/$folder" | sort -u)
    done < <(grep -oP '^\| `\K\w+(?=/` \|)' "$ROOT/docs/architecture.md")
    for folder in "$ROOT"/src/*; do contains "$above" " ${folder##*/} "; done
}

@test "only the DWARF front end names a DWARF tag, attribute or version, or calls libdwarf" {
    only_in '\bDW_[A-Z]+_|<(lib)?dwarf\.h>|\bdwarf_\w+\(' frontend/dwarf/
    only_in '(?i)dwarf[ _-]?(v?[2-5]\b|version)' frontend/dwarf/
}

@test "each front end is reached only through the seam" {
    local folder
    for folder in "$ROOT"/src/frontend/*/; do
        folder=frontend/$(basename "$folder")/
        only_in "#include \"$folder" "$folder" frontend/frontends.c
    done
}

@test "only abi/itanium spells an Itanium symbol prefix" {
    only_in '(?<![A-Za-z0-9_])_Z' abi/itanium/
}

@test "each C++ ABI is reached only through the seam" {
    # live/ reads Linux processes, which all follow the Itanium ABI.
    only_in '#include "abi/itanium/' abi/itanium/ abi/abi.c abi/symbol_names.c live/
    only_in '#include "abi/microsoft/' abi/microsoft/ abi/abi.c abi/symbol_names.c
    only_in PLATFORM_MSVC target/ binary/ frontend/ abi/abi.c
}

@test "the handle over the inputs is opaque" {
    only_in '#include "inputs/state.h"' inputs/
    same "$(files_with '^struct inputs \{')" inputs/state.h
}

@test "only the CLI prints or exits; elsewhere only running out of memory ends the program" {
    only_in '^[^/]*\b(stdout|stderr|STD(OUT|ERR)_FILENO|(d|f|v)?printf\(|f?puts\(|perror\(|_?[eE]xit\()' cli/
    only_in '^[^/]*\b(abort|assert)\(' base/memory.c
}

@test "outside live/, a call that only Linux has is guarded" {
    local calls='sched_getaffinity|MADV_HUGEPAGE|MAP_NORESERVE' file name
    only_in '\b(ptrace|process_vm_readv|memfd_create|mremap|prctl|syscall|sigtimedwait)\(|"/proc/(?!self/fd/")|<linux/' \
        live/ cli/census.c
    for file in $(files_with "$calls" | grep -v ^live/); do
        while read -r name; do
            grep -qP "^#if.*(${name/sched_getaffinity/CPU_COUNT})" "$ROOT/src/$file" || fail "src/$file: $name"
        done < <(grep -oP "$calls" "$ROOT/src/$file" | sort -u)
    done
}
