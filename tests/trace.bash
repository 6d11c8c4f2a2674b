# Builds, records and replays the programs of the trace tests.

# build [FLAG...] < SOURCE
build() {
    cat >a.cpp
    ${compiler:-g++} -g -w -finstrument-functions -pthread -I "$ROOT/include" a.cpp -o a "$@"
}

record() { expect_exit "${1:-0}" trace -o run.trace -- ./a; }

# tree [ARGUMENT...]: each thread on a line, as "main(f() g())". An unwound call ends in "!", and one
# that never ended stays open.
tree() {
    layoutdump replay run.trace --format json "$@" 2>errors | $JQ -r '.threads[] | [.events[] |
        {call: " \(.function | sub("\\(.*"; ""))(", return: ")", unwound: ")!", unfinished: ""}[.event]] |
        join("") | gsub("\\( "; "(") | ltrimstr(" ")'
}

objects() { expect_exit 0 replay run.trace --objects --format json; }
totals() { query '[.classes[] | "\(.name) \(.constructed) \(.destructed) \(.live)"] | sort | join(", ")'; }
