#!/usr/bin/env python3
"""Usage: compare_facts.py JSON OBJECT...

Checks layoutdump's JSON against the facts that fixtures/forms/facts.h wrote into the objects.
"""
import json
import re
import sys


def reported_facts(document):
    for record in document["types"]:
        yield record["name"], 0, record["size"]
        for row in record["rows"]:
            if row["kind"] == "member":
                yield f"{record['name']}.{row['name']}", row["offset"], row.get("size")


def main(json_path, *objects):
    expected = set()
    for path in objects:
        with open(path, "rb") as stream:
            expected |= {(name.decode(), int(offset), int(size)) for name, offset, size
                         in re.findall(rb"FACT ([^\0]+)\0 (\d{4}) (\d{4});", stream.read())}
    with open(json_path) as stream:
        reported = list(reported_facts(json.load(stream)))
    wrong = sorted(fact for fact in expected if reported.count(fact) != 1)
    if wrong or not expected:
        sys.exit(f"not reported exactly once: {wrong}" if wrong else "the objects hold no facts")


if __name__ == "__main__":
    main(*sys.argv[1:])
