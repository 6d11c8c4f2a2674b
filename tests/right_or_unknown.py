#!/usr/bin/env python3
"""Usage: right_or_unknown.py JSON < ANSWERS. Fails on a wrong fact, and prints the unknown ones.

An answer is a line "TYPE SIZE" or "TYPE.MEMBER OFFSET SIZE", from the compiler. Letter case and
scopes do not count. A padding row may cover no byte of any member that is named.
"""
import json
import sys


def leaves(rows):
    for row in rows:
        yield from leaves(row["rows"]) if "rows" in row else [row]


def main(path):
    with open(path) as stream:
        types = {record["name"].lower().split("::")[-1]: record
                 for record in json.load(stream)["types"]}
    unknown = []
    for line in sys.stdin:
        name, *numbers = line.lower().split()
        truth = list(map(int, numbers))
        owner, _, member = name.partition(".")
        rows = list(leaves(types[owner]["rows"]))
        row = {(row.get("name") or "").lower(): row for row in rows}.get(member)
        reported = [row["offset"], row["size"]] if member else [types[owner]["size"]]
        if any(fact not in (None, true) for fact, true in zip(reported, truth, strict=True)):
            sys.exit(f"{name}: reported {reported}, compiler says {truth}")
        if member and any(gap["offset"] < sum(truth) and truth[0] < gap["offset"] + gap["size"]
                          for gap in rows if gap["kind"] == "padding"):
            sys.exit(f"{name} is drawn as padding")
        unknown += [name] * (None in reported)
    print(*unknown)


if __name__ == "__main__":
    main(sys.argv[1])
