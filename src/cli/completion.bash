# Completion for layoutdump in bash. It needs no other package.

_layoutdump_options() {
    local common='--format --output --color --jobs --debug-file --debug-dir --help --version'
    local select='--type --all --match --source --exclude --no-system --first --types-from --no-index'
    case $1 in
    locate) echo "$common" ;;
    diff) echo "$common $select" ;;
    trace) echo '--output --every --debug-file --debug-dir --help' ;;
    replay) echo "$common --type --all --match --exclude --function --class --depth --objects --counters --every" ;;
    census)
        echo "$common ${select/--first/} --pid --core --instances --assert --every --count" \
            --sort --top --config
        ;;
    check)
        echo "$common $select --max-padding --max-size --no-padding --deep --baseline" \
            --update-baseline --config
        ;;
    *)
        echo "$common $select --long --expand --at --summary --sort --top --reorder --conflicts" \
            --cacheline --generated --no-vtables --hex
        ;;
    esac
}

_layoutdump_formats() {
    case $1 in
    check) echo text json sarif github junit ;;
    census) echo text json html ;;
    replay) echo text json html chrome ;;
    locate | diff) echo text json ;;
    *) echo text json html asserts ;;
    esac
}

_layoutdump() {
    local commands='check diff locate census trace replay'
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command='' words='' word kind=()

    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -n $command || " $commands " != *" $word "* ]] || command=$word
    done
    # bash splits --format=json into three words.
    [[ $current != = ]] || current=''
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

    case $previous in
    --format) words=$(_layoutdump_formats "$command") ;;
    --sort)
        words='name size padding savings deep'
        [[ $command != census ]] || words=${words/deep/instances bytes}
        ;;
    --color) words='auto always never' ;;
    --debug-dir) kind=(-d) ;;
    -t | --type | --match | --exclude | --at | --top | --cacheline | -j | --jobs | --max-*) ;;
    --pid | --assert | --every | --count | --function | --class | --depth) ;;
    *)
        if [[ $current == -* ]]; then
            words=$(_layoutdump_options "$command")
        else
            kind=(-f)
            ((COMP_CWORD > 1)) || words=$commands
        fi
        ;;
    esac
    COMPREPLY=()
    while IFS= read -r word; do
        [[ -z $word ]] || COMPREPLY+=("$word")
    done <<<"$(compgen "${kind[@]}" -W "$words" -- "$current")"
}

complete -o filenames -F _layoutdump layoutdump
