#!/usr/bin/env python3
"""Usage: compare_btf.py BTF_JSON LAYOUTDUMP_JSON

Every named struct and union in a kernel's own BTF (from `bpftool btf dump -j`) must be reported
with the same size and member offsets.
"""
import collections
import json
import sys


def btf_members(record, by_id, start=0):
    for member in record["members"]:
        offset = start + member["bits_offset"]
        inner = by_id.get(member["type_id"], {})
        while inner.get("kind") in ("CONST", "VOLATILE", "TYPEDEF"):
            inner = by_id[inner["type_id"]]
        if member["name"] != "(anon)":
            yield member["name"], offset
        elif "members" in inner:
            yield from btf_members(inner, by_id, offset)


def reported_members(rows):
    for row in rows:
        if "rows" in row:
            yield from reported_members(row["rows"])
        elif row["kind"] == "member":
            yield row["name"], row.get("bit_offset", 8 * row["offset"])


def main(btf_path, reported_path):
    with open(btf_path) as btf, open(reported_path) as document:
        by_id = {entry["id"]: entry for entry in json.load(btf)["types"]}
        reported = collections.defaultdict(list)
        for record in json.load(document)["types"]:
            reported[record["name"]].append(
                (record["size"], sorted(reported_members(record["rows"]))))
    named = [entry for entry in by_id.values()
             if entry["kind"] in ("STRUCT", "UNION") and entry["name"] != "(anon)"]
    wrong = [entry["name"] for entry in named
             if (entry["size"], sorted(btf_members(entry, by_id))) not in reported[entry["name"]]]
    print(f"{len(named) - len(wrong)} of {len(named)} BTF records match", *wrong[:20])
    sys.exit(1 if wrong or not named else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
