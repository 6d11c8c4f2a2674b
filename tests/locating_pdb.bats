#!/usr/bin/env bats
# Finding, verifying and refusing a program's PDB.

load helpers
load windows

# Leaves app.dll, its PDB as right.pdb, another build's as stale.pdb, and its folder in a store as $entry.
build() {
    compile_windows <<<'struct P { int old; } p;'
    link_windows
    mv app.pdb stale.pdb
    compile_windows <<<'struct P { int right; } p;'
    link_windows
    mv app.pdb right.pdb
    guid=$(guid_of right.pdb)
    entry=app.pdb/${guid//-/}1
    export XDG_CACHE_HOME=$PWD/.xdg no_proxy=127.0.0.1
    cache=$XDG_CACHE_HOME/layoutdump/symbols
}

put() { mkdir -p "$(dirname "$2")" && cp "$1" "$2"; }

put_packed() {
    needs gcab
    put "$1" packing/app.pdb
    (cd packing && gcab --create --zip app.pd_ app.pdb)
    put packing/app.pd_ "$2"
}

# expect_found PATH [ARGUMENT...]
expect_found() {
    expect_rows P right@0 app.dll "${@:2}"
    expect_exit 0 locate --format json app.dll "${@:2}"
    same "$(realpath "$(query .found)")" "$(realpath "$1")"
}

serve() {
    local port
    mkdir -p served
    mkfifo announced
    python3 "$ROOT/tests/symbol_server.py" served >announced 2>requests 3>&- &
    server=$!
    read -r port <announced
    url=http://127.0.0.1:$port
}

stop_server() {
    [[ -n ${server:-} ]] || return 0
    kill "$server"
    wait "$server" || true
    server=
}

teardown() { stop_server; }

@test "a PDB is found by its path, beside the program in any case, by --debug-file and in --debug-dir" {
    build
    expect_error 3 'its PDB C:\build\app.pdb was not found' app.dll
    said _NT_SYMBOL_PATH
    expect_found right.pdb --debug-file right.pdb
    put right.pdb flat/app.pdb
    expect_found flat/app.pdb --debug-dir flat
    cp right.pdb APP.PDB
    expect_found APP.PDB
    mkdir elsewhere
    link_windows /pdb:elsewhere/other.pdb "/pdbaltpath:$PWD/elsewhere/other.pdb"
    expect_found elsewhere/other.pdb
}

@test "another build's PDB is refused, and the search goes on" {
    build
    cp stale.pdb app.pdb
    expect_error 3 'app.pdb: from another build: its GUID and age are' app.dll
    put right.pdb "store/$entry/app.pdb"
    expect_found "store/$entry/app.pdb" --debug-dir store
    same "$(query '[.attempts[].outcome] | unique')" '["found","missing","other_build"]'
}

@test "the age must match too, but a tool that edits a PDB may raise the one in the info stream" {
    build
    cp right.pdb app.pdb
    edit_pdb app.pdb '0,/Age: .*/s//Age: 5/'
    expect_found app.pdb
    edit_pdb app.pdb 's/Age: .*/Age: 2/'
    expect_error 3 'from another build' app.dll
}

@test "a store on disk can have two tiers, other letter case, a pointer or a cabinet" {
    build
    put right.pdb "tiers/ap/$entry/app.pdb"
    touch tiers/index2.txt
    _NT_SYMBOL_PATH='missing;SRV*tiers' expect_found "tiers/ap/$entry/app.pdb"
    put right.pdb "lower/${entry,,}/App.pdb"
    _NT_SYMBOL_PATH='symsrv*symsrv.dll*lower' expect_found "lower/${entry,,}/App.pdb"
    mkdir -p "pointing/$entry"
    printf 'PATH:%s\r\n' "$PWD/right.pdb" >"pointing/$entry/file.ptr"
    expect_found right.pdb --debug-dir pointing
    echo 'MSG:it was withdrawn' >"pointing/$entry/file.ptr"
    expect_error 3 'it was withdrawn' app.dll --debug-dir pointing
    put_packed right.pdb "packed/$entry/app.pd_"
    expect_found "$cache/$entry/app.pdb" --debug-dir packed
}

@test "a stale or damaged cabinet is named, and nothing is kept of it" {
    build
    put_packed stale.pdb "store/$entry/app.pd_"
    expect_error 3 'app.pd_: from another build' app.dll --debug-dir store
    truncate -s 200 "store/$entry/app.pd_"
    expect_error 3 'app.pd_: it cannot be unpacked' app.dll --debug-dir store
    same "$(find "$cache" -type f)" ''
}

@test "without a usable libmspack, a cabinet is named with what it needs" {
    build
    put_packed right.pdb "store/$entry/app.pd_"
    gcc -shared -x c /dev/null -o libmspack.so.0
    LD_LIBRARY_PATH=$PWD expect_error 3 'libmspack.so.0 is not installed' app.dll --debug-dir store
}

@test "what one store has is copied to those on its left" {
    build
    put right.pdb "far/$entry/app.pdb"
    _NT_SYMBOL_PATH='cache*kept;srv*near*far' expect_rows P right@0 app.dll
    cmp right.pdb "near/$entry/app.pdb"
    cmp right.pdb "kept/$entry/app.pdb"
}

@test "a server is asked only when it is set, and once, since its file is kept" {
    build
    serve
    put right.pdb "served/$entry/app.pdb"
    expect_exit 3 app.dll
    same "$(cat requests)" ''
    _NT_SYMBOL_PATH="srv*$url" expect_found "$cache/$entry/app.pdb"
    same "$(grep -c GET requests) $(query '.servers[0]')" "1 $url"
    stop_server
    expect_found "$cache/$entry/app.pdb"
}

@test "a server can redirect and send a cabinet, which is unpacked into the store on its left" {
    build
    serve
    put_packed right.pdb "served/$entry/app.pd_"
    _NT_SYMBOL_PATH="srv*mine*$url/moved/" expect_found "mine/$entry/app.pdb"
    same "$(find mine -type f)" "mine/$entry/app.pdb"
}

@test "a server with no file, a stale one or an error, or that is down, is named, and the next is asked" {
    build
    serve
    _NT_SYMBOL_PATH="srv*$url" expect_exit 3 locate app.dll
    printed "$url/$entry/app.pdb: the server has no such file"
    put stale.pdb "served/$entry/app.pdb"
    _NT_SYMBOL_PATH="srv*$url" expect_error 3 "$url/$entry/app.pdb: from another build" app.dll
    _NT_SYMBOL_PATH="srv*$url/broken" expect_error 3 'HTTP status 500' app.dll
    stop_server
    _NT_SYMBOL_PATH="srv*$url" expect_error 3 'the server cannot be reached' app.dll
    same "$(find "$cache" -type f)" ''
    put right.pdb "store/$entry/app.pdb"
    _NT_SYMBOL_PATH="srv*$url;store" expect_found "store/$entry/app.pdb"
}

@test "a name from the program cannot lead out of a store" {
    build
    link_windows '/pdbaltpath:C:\build\..'
    rm app.pdb
    expect_exit 3 locate --format json --debug-dir store app.dll
    lacks "$(query '.attempts[].path')" store
}

@test "locate lists the identity, the stores and every path tried" {
    build
    put right.pdb "store/$entry/app.pdb"
    _NT_SYMBOL_PATH='srv*store' expect_text locate app.dll <<EOF
app.dll: PE/COFF, x86_64-64le-msvc
  PDB GUID     $guid
  PDB age      1
  debug path   C:\\build\\app.pdb
  local store  store
  local cache  $cache
  server       none (_NT_SYMBOL_PATH names none)
  tried        C:\\build\\app.pdb: not found
  tried        app.pdb: not found
  tried        store/app.pdb: not found
  tried        store/$entry/app.pdb: found, and its GUID and age match
  found        store/$entry/app.pdb
EOF
}
