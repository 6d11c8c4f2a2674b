#!/usr/bin/env bats
# The manual, the man page and the completions say what the program does.

load helpers

# Taken from the sources, so that a table which no command lists is found too.
long_options() { grep -rhoP '^    \{"\K[a-z-]+(?=", (0|.\w.), )' "$ROOT/src/cli" | sort -u; }

@test "every example in the README and docs/ prints what the page shows" {
    needs pkg-config
    # As if installed, for the examples that use the library.
    local page
    mkdir tools
    "$ROOT/.packaging/pkg-config-file" 0 /opt "$BUILT" "$ROOT/include" >tools/layoutdump.pc
    printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v gcc) $(cut -sd' ' -f2- <<<"${TEST_CC:-}")" >tools/cc
    chmod +x tools/cc
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        mkdir "${page##*/}"
        (cd "${page##*/}" && PATH=$BUILT:$BATS_TEST_TMPDIR/tools:$PATH \
            PKG_CONFIG_PATH=$BATS_TEST_TMPDIR/tools "$ROOT/tests/run_examples.py" "$page") >>ran
    done
    same "$(wc -l <ran)" "$(cat "$ROOT/README.md" "$ROOT"/docs/*.md | grep -c '^\$ ')"
}

@test "an example that prints something else fails" {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    printf '```console\n$ echo one\ntwo\n```\n' >page.md
    run -1 "$ROOT/tests/run_examples.py" page.md
    printed '+one'
}

@test "every link between pages leads to a page and a heading" {
    local page link file
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        while read -r link; do
            file=${page%/*}/${link%%#*}
            [[ $link != '#'* ]] || file=$page
            [[ -f $file ]] || fail "$page: $link"
            [[ $link != *'#'* ]] ||
                sed -n 's/^#* //p' "$file" | tr 'A-Z ' 'a-z-' | tr -dc 'a-z0-9\n-' |
                grep -qx "${link#*#}" || fail "$page: $link"
        done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
    done
}

@test "each option is in --help, the manual, the man page and both completions" {
    needs man
    local option file
    for option in '' check diff locate census trace replay; do layoutdump $option --help; done >help
    cat "$ROOT"/docs/*.md >manual
    MANWIDTH=200 man --warnings --local-file "$BUILT/layoutdump.1" >page 2>warnings
    same "$(cat warnings)" ''
    (($(long_options | wc -l) > 30))
    for option in $(long_options); do
        for file in help manual page "$BUILT"/completion.{bash,zsh}; do
            grep -qP -- "--$option(?![a-z-])" "$file" || fail "$file lacks --$option"
        done
    done
}

# bash_offers WORD...: for a command line that ends in the word being completed.
bash_offers() {
    # shellcheck disable=SC1091 # it is checked by itself
    source "$BUILT/completion.bash"
    COMP_WORDS=(layoutdump "$@") COMP_CWORD=$#
    _layoutdump
    echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options, choices and files" {
    touch 'some file.o'
    same "$(bash_offers ch)" check
    same "$(bash_offers --su)" --summary
    same "$(bash_offers check --su)" ''
    same "$(bash_offers check --max)" '--max-padding --max-size'
    same "$(bash_offers check --format = s)" sarif
    same "$(bash_offers -t so)" ''
    same "$(bash_offers census --sort i)" instances
    same "$(bash_offers help lo)" locate
    same "$(bash_offers --all so)" 'some file.o'
}

@test "zsh completes commands, options and choices" {
    needs zsh
    cp "$BUILT/completion.zsh" _layoutdump
    cat >drive.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; layoutdump() { echo "$*" >>got }'
zpty -w shell $'layoutdump che\t--max-p\t1 --format sar\t'
zpty -w shell $'layoutdump --summ\t--sort sav\t'
zpty -w shell exit
zpty -r shell >/dev/null
END
    timeout 60 zsh -f drive.zsh || true
    same "$(cat got)" $'check --max-padding=1 --format sarif\n--summary --sort savings'
}
