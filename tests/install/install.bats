#!/usr/bin/env bats
# Each way to install. `make test-install` runs these; each builds a copy of the sources.

load ../helpers
load sources
needs clang git man pkg-config dpkg-shlibdeps

# expect_working PREFIX: the sources are gone, and program and library draw the compiler's layout.
expect_working() {
    rm -rf source
    compile_c <<<'struct s { char a; int b; } s; _Static_assert(sizeof s == 8, "");'
    LAYOUTDUMP=$1/bin/layoutdump expect_rows s 'a@0 pad3 b@4' t.o
    eval "cc '$FIXTURES/example.c' -o example $(PKG_CONFIG_PATH=$1/lib/pkgconfig \
        pkg-config "${@:2}" --cflags --libs layoutdump)"
    same "$(./example t.o s)" 's: a gap of 3 at 1'
    gcc -g -finstrument-functions "$FIXTURES/trace/calls.c" -o calls
    "$1/bin/layoutdump" trace -o run.trace -- ./calls
    contains "$("$1/bin/layoutdump" replay run.trace)" ',-< f2(./calls) from f1+'
    contains "$(MANPATH=$1/share/man man layoutdump)" 'SYNOPSIS'
}

@test "the tarball holds every file under version control" {
    git -C "$ROOT" rev-parse 2>/dev/null || skip 'not a git checkout'
    unpack
    same "$(comm -23 <(git -C "$ROOT" ls-files | sort) <(cd source && find . -type f -printf '%P\n' | sort))" ''
}

@test "from the tarball: PREFIX, DESTDIR and the compiler's variables are honoured" {
    unpack
    local flags=(CC=clang CFLAGS=-O0 CPPFLAGS=-DNDEBUG 'LDFLAGS=-Wl,--build-id=0x1a70beef')
    build "${flags[@]}" install DESTDIR="$PWD/stage" PREFIX=/opt/ld
    contains "$(readelf -n -p .comment stage/opt/ld/bin/layoutdump)" 'clang version'
    contains "$(readelf -n stage/opt/ld/lib/liblayoutdump.so)" 'Build ID: 1a70beef'
    same "$(head -1 stage/opt/ld/lib/pkgconfig/layoutdump.pc)" prefix=/opt/ld
    [[ -f stage/opt/ld/share/bash-completion/completions/layoutdump ]]
    [[ -f stage/opt/ld/share/zsh/site-functions/_layoutdump ]]
    build uninstall DESTDIR="$PWD/stage" PREFIX=/opt/ld
    same "$(find stage ! -type d)" ''

    build "${flags[@]}" install PREFIX="$PWD/my tools"
    expect_working "$PWD/my tools"
}

@test "from a clone" {
    unpack
    git -C source init -q
    git -C source add .
    git -C source -c user.name=test -c user.email=test@example.org commit -qm sources
    mv source origin
    git clone -q "file://$PWD/origin" source
    build CFLAGS=-O0 install PREFIX="$PWD/usr"
    same "$(git -C source status --porcelain)" ''
    rm -rf origin
    expect_working "$PWD/usr"
}

@test "from the Debian package, whose dependencies cover every library that it loads" {
    unpack
    build CFLAGS=-O0 deb
    mv source/build/*.deb package.deb
    dpkg-deb --extract package.deb root
    local depends library
    depends=$(dpkg-deb --field package.deb Depends)
    for library in $(readelf -d root/usr/bin/layoutdump root/usr/lib/*.so.0 | grep -oP 'NEEDED.*\[\K[^]]+'); do
        contains "$depends" "$(dpkg-query --search "*/$(uname -m)-linux-gnu/$library" | cut -d: -f1) ("
    done
    for library in libbpf.so.1 libmspack.so.0 libzstd.so.1; do
        grep -q $library root/usr/bin/layoutdump
        contains "$depends" "$(dpkg-query --search "*/$(uname -m)-linux-gnu/$library" | cut -d: -f1)"
    done
    LD_LIBRARY_PATH=$PWD/root/usr/lib expect_working "$PWD/root/usr" --define-prefix
}
