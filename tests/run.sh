#!/usr/bin/env bash
# Usage: LAYOUTDUMP=PROGRAM tests/run.sh [FILE.bats | FOLDER]...
# Runs the tests and ends with a count, in which skipped tests are shown.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
: "${LAYOUTDUMP:?set it to the program to test, or run make test}"
(($# > 0)) || set -- tests
export BATS_TEST_TIMEOUT=${BATS_TEST_TIMEOUT:-900}

bats --tap "$@" | awk '
    { print; fflush() }
    /^ok .* # skip/ { skipped++; next }
    /^ok / { passed++ }
    /^not ok / { failed++ }
    END {
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed > 0 || passed == 0
    }'
