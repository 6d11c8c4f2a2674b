#!/usr/bin/env bats
# Reverse queries, BTF and variables on real programs, against pahole, the DWARF and nm.

load ../helpers
needs pahole

setup_file() {
    CORPUS=$("$ROOT/tests/corpus/fetch.sh")
    export CORPUS
}

# finds_all_of PAHOLE_OPTION OPTION NAME. pahole reads the BTF, which has each type just once.
finds_all_of() {
    pahole -F btf "$1" "$3" "$CORPUS/vmlinux" | sed 's/:.*//' | grep -v '^(null)$\|^$' | sort -u >theirs
    layoutdump --format json "$2" "$3" "$CORPUS/vmlinux" | jq -r '.types[].name' | sort -u >ours
    [[ -s theirs ]]
    same "$(comm -23 theirs ours)" ''
    echo "# $2 $3: $(wc -l <ours) names, with all $(wc -l <theirs) of pahole $1" >&3
}

@test "reverse queries find all that pahole finds in the kernel" {
    for name in list_head sk_buff; do
        finds_all_of -f --points-to $name
        finds_all_of -i --contains $name
    done
}

# list_layouts ARGUMENT...: a line for each record that has a name of its own.
list_layouts() {
    layoutdump --format json "$@" | jq -c '.types[] | select(.name | contains("<unnamed") | not) |
        [.name, .size, [.rows | .. | objects | select(.kind == "member") |
            [.name, .offset, .size, .bit_offset, .bit_size]]]' | sort -u
}

@test "the BTF of the kernel and of a module gives the sizes and offsets of their DWARF" {
    for file in vmlinux xfs.ko; do
        list_layouts --from dwarf "$CORPUS/$file" >by-dwarf
        list_layouts --from btf --base-btf "$CORPUS/vmlinux" "$CORPUS/$file" >by-btf
        (($(wc -l <by-btf) > 400))
        same "$(comm -13 by-dwarf by-btf | cut -c1-100)" ''
        echo "# $file: all $(wc -l <by-btf) named records of the BTF are among the DWARF's $(wc -l <by-dwarf)" >&3
    done
}

@test "every data symbol of a program or module is listed with the size that nm gives" {
    for file in python xfs.ko; do
        layoutdump --variables --format json "$CORPUS/$file" >variables.json
        diff <(jq -r '.variables[], .undescribed[] | select(.symbol and .size > 0) | "\(.symbol) \(.size)"' variables.json | sort) \
            <(nm --size-sort --format=sysv --radix=d "$CORPUS/$file" |
                awk -F' *[|] *' '$4 ~ /OBJECT|TLS/ { sub(/@.*/, "", $1); print $1, $5 + 0 }' | sort)
        jq -r --arg file $file '"# \($file): \(.variables | length) variables, \(.undescribed | length) other symbols"' variables.json >&3
    done
}
