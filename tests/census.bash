# Starts programs to take a census of. See fixtures/census/tally.h.

# build_app [FLAG...] < SOURCE: the source follows tally.h and the standard headers that it uses.
build_app() {
    local source header
    source=$(cat)
    {
        printf '#include <%s>\n' cstring malloc.h new
        for header in deque forward_list list map optional set string thread unordered_map variant vector; do
            [[ $source != *"$header"* ]] || echo "#include <$header>"
        done
        [[ ! $source =~ _ptr|make_ ]] || echo '#include <memory>'
        echo '#include "tally.h"'
        echo '#define COUNTED(name) static constexpr auto label = #name;'
        echo "$source"
    } >app.cpp
    ${compiler:-g++} -g -w -std=c++17 -pthread -I "$FIXTURES/census" app.cpp -o app "$@"
}

# start [COMMAND...]: sets $pid, and leaves the program's own counts in the file `tally`.
start() {
    stop
    (($# > 0)) || set -- ./app
    : >tally # or the wait below could end on what the last program wrote
    "$@" >tally 3>&- &
    pid=$!
    until grep -q ready tally; do
        kill -0 "$pid" || fail 'the program ended'
        sleep 0.02
    done
}

stop() {
    if [[ -n ${pid:-} ]]; then
        kill -KILL "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    fi
    pid=
}

teardown() { stop; }

dump_core() {
    needs gdb
    gdb -q -nx -batch -iex 'set auto-solib-add off' --readnever -p "$pid" -ex 'gcore core' >gdb.log 2>&1 ||
        fail "$(cat gdb.log)"
}

# counts_match ARGUMENT...: every class that counts itself has exactly its own count.
counts_match() {
    expect_exit 0 census --format json --no-system --exclude 'Tally' --exclude 'Slot' --exclude '*lambda*' "$@"
    diff -u <(grep -v ready tally | sort) <(query '.classes[] | "\(.name) \(.instances)"' | sort)
}

# expect_tally [ARGUMENT...]: by pid and by core.
expect_tally() {
    counts_match --pid "$pid" "$@"
    dump_core
    counts_match --core core app "$@"
}

# of CLASS KEY: from the JSON in $output.
of() { query "(.classes + .only_candidates)[] | select(.name == \"$1\") | .$2"; }

state_of() { awk '$1 == "State:" { print $2 }' /proc/"$1"/task/*/status | sort -u | tr -d '\n'; }

# build_c [FLAG...]: app.c, after fixtures/census/ready.h.
build_c() { ${compiler:-gcc} -g -w -pthread -include "$FIXTURES/census/ready.h" app.c -o app "$@"; }

# expect_counts 'a 1, b 2' ARGUMENT...: the classes of the running program, by name.
expect_counts() {
    expect_json '[.classes[] | "\(.name) \(.instances)"] | join(", ")' "$1" census --pid "$pid" --sort name "${@:2}"
}
