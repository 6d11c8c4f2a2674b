#!/usr/bin/env python3
"""Usage: check_advice.py TYPES.json. Holds every proposal against the signs of intent.

The signs are read from the rows of the JSON, not from what the advice says that it kept.
"""
import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "differential"))
from harness import Score  # noqa: E402
from intent import Member, broken_rule  # noqa: E402

OWNING = re.compile(r"std::(__cxx11::)?(basic_string|vector|map|set|list|\w+_ptr)<.*>")


def own_members(record):
    return [row for row in record["rows"] if row["kind"] == "member"]


def type_of(row):
    return re.sub(r"^(const |volatile )+", "", row.get("canonical_type") or row.get("type") or "")


def ends_in_short_array(row, types):
    inner = row if "rows" in row else types.get(type_of(row)) if row.get("class_type") else None
    if inner:
        return bool(own_members(inner)) and ends_in_short_array(own_members(inner)[-1], types)
    return bool(re.fullmatch(r"[^[(]*\[[01]?\](\[\d+\])*", type_of(row)))


def signs_of(row, before, types):
    inner = types.get(type_of(row)) if row.get("class_type") else None
    tests = {
        "short array": ends_in_short_array(row, types),
        "record": inner or "rows" in row,
        "empty array": row.get("size") == 0 and type_of(row).endswith("]"),
        "aligned": (inner and (inner["align"] or 0) >= 64) or
                   (before.get("requested") and before["size"] >= 32 and row["offset"] % 64 == 0),
        "hot": row.get("synchronizer"),
        "nontrivial": inner and (inner.get("vftables") or OWNING.fullmatch(type_of(row))),
    }
    return {sign for sign, is_shown in tests.items() if is_shown}


def present_order(members, proposal):
    """Indices into `members`. Anonymous ones are told apart by the first name inside them."""
    def is_declared(member, row):
        if row["name"] or member["name"]:
            return row["name"] == member["name"]
        while not row["name"] and own_members(row):
            row = own_members(row)[0]
        return not row["name"] or "bytes_at" in member["declaration"] or \
            re.search(rf"\b{row['name']}\b", member["declaration"])

    order = []
    for member in proposal["members"]:
        order.append(next(index for index, row in enumerate(members)
                          if index not in order and is_declared(member, row)))
    return order


def main():
    records = json.loads(Path(sys.argv[1]).read_text())["types"]
    types = {record["name"]: record for record in records if "conflict" not in record}
    score = Score()
    for record in records:
        proposal = record.get("reorder")
        score.counts["types", "left alone"] += "left_alone" in record
        if not proposal:
            continue
        rows = own_members(record)
        members = [Member(row["name"], row["offset"], signs_of(row, before, types))
                   for before, row in zip([{}, *record["rows"]], record["rows"])
                   if row["kind"] == "member"]
        order = present_order(rows, proposal)
        offsets = {index: member["bit_offset"] // 8
                   for index, member in zip(order, proposal["members"])}
        score.judge("intent kept", record["name"],
                    broken_rule(members, order, offsets, record["language"] == "c"), None)
        score.judge("no register map", record["name"],
                    all((row.get("canonical_type") or row.get("type") or "").startswith("volatile ")
                        and "*" not in type_of(row) for row in rows), False)
        score.counts["moves", "in all"] += len(proposal["moves"])
    score.finish()


if __name__ == "__main__":
    main()
