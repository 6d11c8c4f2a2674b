#!/usr/bin/env bash
# Fetches programs that MSVC built, with their PDBs (about 25 MB), and prints their folder: node-pty
# through npm, and OpenSSL through micromamba. Nothing in them is run.
set -euo pipefail
folder=${XDG_CACHE_HOME:-$HOME/.cache}/layoutdump-corpus/windows
mkdir -p "$folder"
cd "$folder"

if [[ ! -d node-pty ]]; then
    npm pack --silent node-pty@1.1.0 >&2
    tar -xzf node-pty-1.1.0.tgz package/prebuilds
    mv package/prebuilds node-pty
    rm -r package node-pty-1.1.0.tgz
fi
if [[ ! -d openssl ]]; then
    micromamba create --quiet --yes --prefix "$folder/conda" --platform win-64 --no-deps \
        --channel conda-forge openssl=4.0.2=hf411b9b_0 >&2
    mv conda/Library/bin openssl
    rm -r conda
fi
echo "$folder"
