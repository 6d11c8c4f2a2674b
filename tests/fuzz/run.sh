#!/usr/bin/env bash
# Usage: run.sh FOLDER SECONDS TARGET...
# Runs each FOLDER/fuzz-TARGET for so long, from its seeds. With 0 seconds it only replays them.
# The corpus grows in FOLDER/corpus, and an input that fails is left in FOLDER/findings.
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=$1 seconds=$2
shift 2
# shellcheck source=tests/tools.env
source tests/tools.env
PATH=/usr/lib/llvm-$LLVM_VERSION/bin:$PATH
export DEBUGINFOD_URLS='' PYTHONDONTWRITEBYTECODE=1 UBSAN_OPTIONS=print_stacktrace=1

mkdir -p "$folder/findings"
python3 tests/fuzz/seeds.py "$folder/seeds"
limit=-max_total_time=$seconds
((seconds > 0)) || limit=-runs=0

fuzz() {
    mkdir -p "$folder/corpus/$1"
    if "$folder/fuzz-$1" "$limit" -timeout=10 -rss_limit_mb=2048 -close_fd_mask=3 -len_control=0 \
        -artifact_prefix="$folder/findings/$1-" "$folder/corpus/$1" "$folder/seeds/$1" \
        >"$folder/$1.log" 2>&1; then
        echo "ok $1: $(tail -1 "$folder/$1.log")"
    else
        grep -v '^#[0-9]' "$folder/$1.log" | tail -40 | cut -c1-200
        echo "not ok $1: see $folder/$1.log"
        return 1
    fi
}
export -f fuzz
export folder limit
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "$@" | xargs -P "$(nproc)" -n 1 bash -c 'fuzz "$1"' fuzz
