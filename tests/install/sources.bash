# A copy of the sources to build, from the tarball.

setup_file() {
    make -s -C "$ROOT" dist BUILD="$BATS_FILE_TMPDIR"
}

unpack() {
    mkdir source
    tar -xf "$BATS_FILE_TMPDIR"/layoutdump-*.tar.gz -C source --strip-components=1
}

build() { make -s -j"$(nproc)" -C source "$@"; }
