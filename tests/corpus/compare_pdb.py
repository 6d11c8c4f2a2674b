#!/usr/bin/env python3
"""Usage: compare_pdb.py PDB... Checks each definition's size and offsets against llvm-pdbutil.

The two tools spell names differently, so a definition is matched by its size, its members' names
and their offsets, and by its name too where that is a plain one. A definition without a name need
be found only if a member has it.
"""
import json
import os
import re
import subprocess
import sys


def dumped_definitions(path):
    """Each as (name, size, {(member, first bit)})."""
    dump = subprocess.check_output(
        ["llvm-pdbutil", "dump", "-types", path], text=True, errors="replace"
    )
    parts = re.split(r"^ *(0x[0-9A-F]+) \| (LF_\w+)", dump, flags=re.M)
    records = {
        index: (kind, text) for index, kind, text in zip(parts[1::3], parts[2::3], parts[3::3])
    }

    def members(index):
        text = records[index][1] if index in records else ""
        for name, type_index, offset in re.findall(
            r"LF_MEMBER \[name = `(.*)`, Type = (\w+).*offset = (\d+)", text
        ):
            kind, detail = records.get(type_index, ("", ""))
            yield name, 8 * int(offset) + (
                int(re.search(r"bit offset = (\d+)", detail)[1]) if "BIT" in kind else 0
            )
        for more in re.findall(r"LF_INDEX continuation = (\w+)", text):
            yield from members(more)

    by_value = set(re.findall(r"LF_MEMBER \[name = `.*`, Type = (\w+)", dump))
    for index, (kind, text) in records.items():
        if kind in ("LF_CLASS", "LF_STRUCTURE", "LF_UNION") and "forward ref" not in text:
            name = re.search(r"`(.*)`", text)[1]
            if not name.endswith(("<unnamed-tag>", "<anonymous-tag>")) or index in by_value:
                yield (
                    name,
                    int(re.search(r"sizeof (\d+)", text)[1]),
                    frozenset(members(re.search(r"field list: (\w+|<no type>)", text)[1])),
                )


def own_members(rows):
    for row in rows:
        if row["kind"] == "member" and row["name"] is None:
            yield from own_members(row["rows"])
        elif row["kind"] == "member":
            yield row["name"], row.get("bit_offset", 8 * row["offset"])


def compare(path):
    run = subprocess.run(
        [os.environ["LAYOUTDUMP"], "--all", "--format", "json", path],
        capture_output=True,
        check=True,
    )
    names = {}
    for record in json.loads(run.stdout)["types"]:
        layout = record["size"], frozenset(own_members(record["rows"]))
        names.setdefault(layout, set()).update([record["name"], *record["aliases"]])
    definitions = list(dumped_definitions(path))
    missing = [
        name
        for name, size, members in definitions
        if (size, members) not in names
        or (re.fullmatch(r"\w+", name) and name not in names[size, members])
    ]
    print(
        f"{path}: {len(definitions) - len(missing)} of {len(definitions)} definitions agree",
        *missing[:5],
    )
    return definitions and not missing


if __name__ == "__main__":
    sys.exit(not all([compare(path) for path in sys.argv[1:]]))
