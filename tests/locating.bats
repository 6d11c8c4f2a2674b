#!/usr/bin/env bats
# Finding, verifying and refusing debug files.

load helpers
load forms

stripped_program() {
    build_program gcc -g "$@"
    objcopy --only-keep-debug app app.debug
    strip app
    id=$(readelf -n app | awk '/Build ID/ { print $3 }')
}

place() { mkdir -p "$(dirname "$2")" && mv "$1" "$2"; }

teardown() { stop_server; }

stop_server() {
    [[ -n ${server:-} ]] || return 0
    kill "$server"
    wait "$server" || true
    server=
}

free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }

# serve FOLDER: starts Debian's debuginfod, and waits until it has indexed a file.
serve() {
    local port
    port=$(free_port)
    debuginfod -F -d :memory: -p "$port" "$1" >server.log 2>&1 3>&- &
    server=$!
    export DEBUGINFOD_URLS=http://127.0.0.1:$port
    python3 - <<'EOF'
import os, re, time, urllib.request
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
for _ in range(300):
    try:
        if re.search(rb"found_debuginfo_total.* [1-9]", opener.open(os.environ["DEBUGINFOD_URLS"] + "/metrics").read()):
            break
    except OSError:
        pass
    time.sleep(0.1)
else:
    raise SystemExit("debuginfod did not come up")
EOF
}

@test "a debug file is found by name, in a build-id tree, a symbol store and the cache" {
    stripped_program
    expect_facts app --debug-file app.debug
    expect_error 2 'typo.debug: No such file' app --debug-file typo.debug
    place app.debug "tree/.build-id/${id:0:2}/${id:2}.debug"
    expect_facts app --debug-dir tree
    place tree/.build-id/*/* "store/_.debug/elf-buildid-sym-$id/_.debug"
    expect_facts app --debug-dir store
    place store/_.debug/*/_.debug "$DEBUGINFOD_CACHE_PATH/$id/debuginfo"
    expect_facts app
}

@test "a debug link is followed, and verified by CRC where there is no build id" {
    stripped_program -Wl,--build-id=none
    objcopy --add-gnu-debuglink=app.debug app
    expect_facts app
    place app.debug .debug/app.debug
    expect_facts app
    place .debug/app.debug "root$PWD/app.debug"
    expect_facts app --debug-dir root
    expect_error 3 'its debug file app.debug is missing' app
    echo >>"root$PWD/app.debug"
    expect_error 3 'its CRC differs' app --debug-dir root
}

@test "a debug file from another build is named and refused" {
    stripped_program
    objcopy --add-gnu-debuglink=app.debug app
    mv app old-app
    stripped_program -O1
    expect_error 3 'app.debug: from another build' old-app
    same "$output" ''
    expect_error 3 'app.debug: from another build' old-app --debug-file app.debug
}

@test "a debug file that cannot be verified is not used" {
    stripped_program -Wl,--build-id=none
    expect_error 3 'cannot be verified' app --debug-file app.debug
}

@test "vtable bytes come from the stripped binary, and types from its debug file" {
    echo 'struct V { int v; }; struct D : virtual V { char c; } d; int main() {}' | g++ -g -x c++ - -o app
    objcopy --only-keep-debug app app.debug
    strip app
    expect_json '.types[0].rows[-1].basis' vtable -t D app --debug-file app.debug
}

@test "the system's stripped libc works through libc6-dbg" {
    needs /usr/share/doc/libc6-dbg
    echo 'int main(void) { printf("%zu", sizeof(FILE)); }' | gcc -include stdio.h -x c - -o witness
    expect_json '.types[].size' "$(./witness)" -t _IO_FILE "$(gcc -print-file-name=libc.so.6)"
}

@test "a missing or stale .dwo is named, and the other units are still read" {
    build_program gcc -g -gsplit-dwarf
    mv 2.dwo kept.dwo
    expect_error 3 '2.dwo is missing' app
    printed 'class only_first'
    cp 1.dwo 2.dwo
    expect_error 3 '2.dwo: from another build' app
    rm 2.dwo
    place kept.dwo elsewhere/2.dwo
    expect_facts app --debug-dir elsewhere
}

@test "a stale .dwp is refused" {
    needs clang llvm-ar
    build_program clang -g -gsplit-dwarf
    llvm-dwp 1.dwo 2.dwo 3.dwo -o app.dwp
    build_program clang -g -gsplit-dwarf -Dbytes=renamed
    expect_facts app
    rm ./*.dwo
    expect_error 3 'app.dwp: from another build' app
}

@test "a missing or stale dwz file is named" {
    needs dwz
    build_program gcc -g
    cp app twin
    dwz -m shared.debug -M shared.debug app twin
    mv shared.debug moved.debug
    expect_error 3 'its dwz file shared.debug is missing' app
    expect_facts app --debug-file moved.debug
    cp twin shared.debug
    expect_error 3 'shared.debug: from another build' app
}

@test "locate shows the identity, the stores and every path tried" {
    stripped_program
    objcopy --add-gnu-debuglink=app.debug app
    expect_exit 0 locate app --debug-dir store
    for text in "$id" 'debug path   app.debug' 'local store  store' 'DEBUGINFOD_URLS is not set' \
        "store/.build-id/${id:0:2}/${id:2}.debug: not found" 'found        app.debug'; do
        printed "$text"
    done
    expect_json '[.build_id, .found, .attempts[-1].path]' "[\"$id\",\"app.debug\",\"app.debug\"]" locate app
    rm app.debug
    expect_exit 3 locate app --format json
    same "$(query '[.found, (.attempts | length > 3)]')" '[null,true]'
}

@test "locate lists the companions too" {
    build_program gcc -g -gsplit-dwarf
    rm 3.dwo
    expect_exit 3 locate app --format json
    same "$(query '[.companions[] | [.kind, .found != null]]')" '[["dwp",false],["dwo",true],["dwo",true],["dwo",false]]'
}

@test "debuginfod: fetch from a real server, then work from the cache without it" {
    needs debuginfod
    stripped_program
    place app.debug served/app.debug
    serve served
    expect_names route -t route app

    echo 'int main(void) {}' | gcc -s -x c - -o unknown
    expect_error 3 'the server has no file for this build id' unknown

    stop_server
    expect_facts app
    rm -r "$DEBUGINFOD_CACHE_PATH"
    expect_error 3 "$DEBUGINFOD_URLS/buildid/$id/debuginfo: the server cannot be reached" app
}

@test "debuginfod: a server that never answers times out with a message" {
    needs debuginfod
    stripped_program
    local port
    port=$(free_port)
    python3 -c 'import socket, sys, time
s = socket.create_server(("127.0.0.1", int(sys.argv[1])))
open("ready", "w")
time.sleep(60)' "$port" 3>&- &
    server=$!
    until [[ -e ready ]]; do sleep 0.05; done
    DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_TIMEOUT=1 expect_error 3 'timed out' app
    said 'downloading debug info'
}
