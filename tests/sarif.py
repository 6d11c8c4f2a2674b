#!/usr/bin/env python3
"""Usage: sarif.py < LOG. Holds a log to the rules of SARIF 2.1.0, and to GitHub's further ones.

The OASIS schema forbids unknown properties, so OBJECTS lists those of its properties that a log of
layoutdump may use, with the schema's constraints. A name that starts with `!` is required by the
schema, and one that starts with `+` by GitHub's code scanning.
"""
import json
import re
import sys

LEVELS = {"none", "note", "warning", "error"}
POSITIVE = range(1, 2**63)
URI_REFERENCE = re.compile(r"(?:[\w\-.~:/?#@!$&'()*+,;=]|%[0-9A-Fa-f]{2})+", re.ASCII)
# Section 3.11.5: without arguments, a brace stands only in a pair.
MESSAGE_TEXT = re.compile(r"(?:[^{}]|\{\{|\}\})+")

OBJECTS = {
    "log": {"+$schema": URI_REFERENCE, "!version": {"2.1.0"}, "!runs": ["run"]},
    "run": {"!tool": "tool", "invocations": ["invocation"], "+results": ["result"]},
    "tool": {"!driver": "toolComponent"},
    "toolComponent": {"!name": str, "version": str, "+rules": ["reportingDescriptor"]},
    "reportingDescriptor": {"!id": str, "+shortDescription": "message",
                            "+fullDescription": "message", "+help": "message"},
    "invocation": {"!executionSuccessful": bool, "exitCodeDescription": str,
                   "toolExecutionNotifications": ["notification"]},
    "notification": {"!message": "message", "level": LEVELS},
    "result": {"ruleId": str, "ruleIndex": range(-1, 2**63), "level": LEVELS, "!message": "message",
               "+locations": ["location"], "+partialFingerprints": "fingerprints"},
    "fingerprints": {"+primaryLocationLineHash": str},
    "message": {"!text": MESSAGE_TEXT},
    "location": {"+physicalLocation": "physicalLocation"},
    "physicalLocation": {"!artifactLocation": "artifactLocation", "+region": "region"},
    "artifactLocation": {"+uri": URI_REFERENCE},
    "region": {"!startLine": POSITIVE, "+startColumn": POSITIVE, "+endLine": POSITIVE,
               "+endColumn": POSITIVE},
}


def is_valid_scalar(value, rule):
    if isinstance(rule, type):
        return isinstance(value, rule) and value != ""
    if isinstance(rule, re.Pattern):
        return isinstance(value, str) and rule.fullmatch(value)
    return isinstance(value, int if isinstance(rule, range) else str) and value in rule


def faults(value, rule, path):
    if isinstance(rule, list) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from faults(item, rule[0], f"{path}[{index}]")
    elif isinstance(rule, str) and isinstance(value, dict):
        known = {name.lstrip("!+"): inner for name, inner in OBJECTS[rule].items()}
        yield from (f"{path} lacks {name[1:]}" for name in OBJECTS[rule]
                    if name[0] in "!+" and name[1:] not in value)
        for name, item in value.items():
            if name in known:
                yield from faults(item, known[name], f"{path}.{name}")
            else:
                yield f"{path} has the unknown property {name}"
    elif isinstance(rule, (list, str)) or not is_valid_scalar(value, rule):
        yield f"{path} is invalid: {value!r}"


def broken_references(run):
    ids = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    prints = [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]
    if len(set(ids)) < len(ids) or len(set(prints)) < len(prints):
        yield "a rule or a fingerprint is there twice"
    for result in run["results"]:
        if ids[result["ruleIndex"]] != result["ruleId"]:
            yield f"ruleIndex does not lead to {result['ruleId']}"


if __name__ == "__main__":
    log = json.load(sys.stdin)
    found = list(faults(log, "log", "log"))
    found = found or [fault for run in log["runs"] for fault in broken_references(run)]
    sys.exit("\n".join(found) or None)
