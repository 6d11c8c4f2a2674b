# Completion for layoutdump in bash. It needs no other package.
#
# The first three functions come from the program's option tables. The main command's name is empty.
#   _layoutdump_commands                 prints the names of the other commands
#   _layoutdump_options COMMAND          prints a command's options
#   _layoutdump_values COMMAND OPTION    prints the choices, -f for a file or -d for a directory,
#                                        and fails if the option takes no value

# @TABLES@

_layoutdump() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local commands command='' words='' word kind=()

    commands=$(_layoutdump_commands)
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -n $command || " $commands " != *" $word "* ]] || command=$word
    done
    # bash splits --format=json into three words.
    [[ $current != = ]] || current=''
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

    if words=$(_layoutdump_values "$command" "$previous"); then
        [[ $words != -[fd] ]] || kind=("$words") words=''
    elif [[ $current == -* ]]; then
        words=$(_layoutdump_options "$command")
    elif [[ $COMP_CWORD == 2 && $previous == help ]]; then
        words=$commands
    else
        kind=(-f)
        ((COMP_CWORD > 1)) || words="$commands help"
    fi
    COMPREPLY=()
    while IFS= read -r word; do
        [[ -z $word ]] || COMPREPLY+=("$word")
    done <<<"$(compgen "${kind[@]}" -W "$words" -- "$current")"
}

complete -o filenames -F _layoutdump layoutdump
