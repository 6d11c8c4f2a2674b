# Builds fixtures/forms in the form under test. The compiler's answers travel inside the objects.

# build_objects COMPILER FLAG...: makes 1.o and 2.o from C, and 3.o from C++.
build_objects() {
    "$@" -w -c "$FIXTURES/forms/first.c" -o 1.o
    "$@" -w -c "$FIXTURES/forms/second.c" -o 2.o
    "$@" -w -c "$FIXTURES/forms/third.cpp" -o 3.o
}

build_program() {
    build_objects "$@"
    "$@" -w 1.o 2.o 3.o -o app
}

# misreported_facts JSON OBJECT...: what fixtures/forms/facts.h wrote into the objects, and the report
# does not have exactly once.
misreported_facts() {
    # shellcheck disable=SC2016 # these are jq's variables
    LC_ALL=C grep -ahoP 'FACT \K[^\0]+\0 \d{4} \d{4}(?=;)' "${@:2}" | $JQ -Rcn --slurpfile report "$1" '
        [inputs | [.[:-11], (.[-9:-5], .[-4:] | tonumber)]] as $facts
        | [$report[0].types[] | .name as $type | [$type, 0, .size],
            (.rows[] | select(.kind == "member") | ["\($type).\(.name)", .offset, .size])] as $reported
        | if $facts == [] then "the objects hold no facts"
          else $facts | map(select([.] as $fact | $reported | indices($fact) | length != 1)) end'
}

# expect_facts ARGUMENT...: all the facts of $witnesses, or of the three objects, are reported once.
expect_facts() {
    expect_same_by_walk "$@" 2>errors
    same "$(<errors)" ''
    # shellcheck disable=SC2086 # several files
    same "$(misreported_facts by-scan.json ${witnesses:-1.o 2.o 3.o})" '[]'
}
