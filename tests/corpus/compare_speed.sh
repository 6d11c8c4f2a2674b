#!/usr/bin/env bash
# Usage: compare_speed.sh LAYOUTDUMP. Times --all on the kernel beside pahole, with hyperfine.
set -euo pipefail
kernel=$("$(dirname "$0")/fetch.sh")/vmlinux
hyperfine --shell=none --warmup 1 --runs 5 "$1 --all $kernel" "pahole -F dwarf -j2 $kernel"
