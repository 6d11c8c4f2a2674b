#!/usr/bin/env python3
"""Generates C++ hierarchies from a seed and compares layoutdump's answers with the compilers'.

Offsets come from each compiler's own dump and from offsetof, and vtables from clang's dump. Each
batch is read as every kind of file, and again with its vtables withheld.
"""
import hashlib
import json
import os
from pathlib import Path

import cxx_dumps
from cxx_generator import Hierarchy
from harness import (ElfObject, Score, json_report, leaves, parse_arguments, run, score_in_parallel,
                     types_by_name)

BATCH = 100
COMPILERS = {"gcc": ["g++", "-femit-class-debug-always"],
             "clang": ["clang++", "-fstandalone-debug"]}


def flavor_of(number):
    return {8: "packed", 9: "no_unique_address"}.get(number % 10, "plain")


def build_kinds(compiler, source, stem):
    """Returns the compiler's dump, and the files by kind."""
    compile_it = [*COMPILERS[compiler], "-std=c++20", "-g", "-w", "-fPIC", "-c", source]
    dump_flags = ["-fdump-lang-class=stdout"] if compiler == "gcc" else \
        ["-Xclang", "-fdump-record-layouts", "-Xclang", "-fdump-vtable-layouts"]
    dump = run(*compile_it, *dump_flags, "-o", f"{stem}.o")
    # Where variables lie is no part of a type, and takes gcc long to work out.
    run(*compile_it, "-O2", "-fno-rtti", "-ffunction-sections", "-o", f"{stem}-O2-no-rtti.o",
        *["-fno-var-tracking"] * (compiler == "gcc"))

    lld = ["clang++", "-fuse-ld=lld"]
    links = {
        "shared": ["g++", "-shared", f"{stem}.o"],
        "pie-relr": ["g++", "-pie", "-Wl,-z,pack-relative-relocs", f"{stem}.o"],
        "non-pie": ["g++", "-no-pie", f"{stem}.o"],
        "O2-pie-icf": [*lld, "-pie", "-Wl,--icf=all", f"{stem}-O2-no-rtti.o"],
    }
    for kind, command in links.items():
        run(*command, "-o", f"{stem}-{kind}")
    run("objcopy", "--only-keep-debug", f"{stem}-shared", f"{stem}-withheld")
    return dump, {"object": f"{stem}.o", "O2-no-rtti": f"{stem}-O2-no-rtti.o",
                  **{kind: f"{stem}-{kind}" for kind in [*links, "withheld"]}}


def build_once(compiler, source, stem):
    """CI runs the tests three times, and ccache can keep neither a dump nor a linked file."""
    if "TEST_CACHE" not in os.environ:
        return build_kinds(compiler, source, stem)
    key = hashlib.sha256(Path(source).read_bytes()).hexdigest()
    kept = Path(os.environ["TEST_CACHE"], f"{compiler}-{key}")
    if not kept.exists():
        kept.write_text(json.dumps(build_kinds(compiler, source, kept.with_suffix(".built"))))
    return json.loads(kept.read_text())


def subobjects(rows):
    for row in rows:
        if row["kind"] in ("base", "virtual_base"):
            yield row
            yield from subobjects(row["rows"])


def check_offsets(score, topic, where, reported, bases, facts):
    """Judges a class as a whole. Returns whether all its offsets are known."""
    rows = list(subobjects(reported["rows"]))
    placed = [(row["name"], row["offset"], row["kind"] == "virtual_base") for row in rows
              if row["offset"] is not None]
    is_known = len(placed) == len(rows)
    is_sound = len(rows) == len(bases) and all(base in bases for base in placed)
    score.judge(topic, where, None if is_sound and not is_known else sorted(placed), bases,
                may_be_unknown="withheld" in topic)

    for box in [{**reported, "offset": 0}] + rows:
        size, offsets = facts[box["name"]]
        own = {row["name"]: row["offset"] - box["offset"] for row in box["rows"]
               if row["kind"] == "member" and box["offset"] is not None}
        if box["offset"] is not None:
            score.judge("member offsets", where, own, offsets)
    score.judge("size", where, reported["size"], facts[reported["name"]][0])
    return is_known


def check_coverage(score, where, reported):
    """Padding rows and everything else share no byte, and together leave none out."""
    def covered(is_padding):
        return [byte for row in leaves(reported["rows"]) if (row["kind"] == "padding") == is_padding
                for byte in range(row["offset"], row["offset"] + row["size"])]
    used = set(covered(False))
    unused = [byte for byte in range(reported["size"]) if byte not in used] if used else []
    score.judge("padding rows", where, sorted(covered(True)), unused)


def check_vtables(score, has_bytes, where, reported, truth):
    vfptrs = sorted(row["offset"] for row in leaves(reported["rows"]) if row["kind"] == "vfptr")
    score.judge("vfptrs", where, vfptrs, sorted(truth))
    score.judge("table offsets", where,
                sorted(table["vfptr_offset"] for table in reported["vftables"]), sorted(truth))
    for table in reported["vftables"]:
        words, slots = truth.get(table["vfptr_offset"], ([], []))
        score.judge("basis", where, table["basis"], "vtable" if has_bytes else "derived")
        score.judge("offset words", where,
                    [(word["kind"], word["value"]) for word in table.get("offsets", [])], words)
        score.judge("slot count", where, len(table["slots"] or []), len(slots))
        for slot, expected in zip(table["slots"] or [], slots):
            if "pure" in slot and expected[0] == "pure":  # gcc does not record it, and says so
                score.judge("slot", where, None, expected, may_be_unknown=True)
                continue
            score.judge("slot", where, (slot["kind"], slot["signature"], slot["this_adjust"],
                                        "result_adjust" in slot), expected)


def check_report(report, kind, path, hierarchies, bases, vtables, answers):
    score = Score()
    reported = types_by_name(report)
    for hierarchy in hierarchies:
        facts = {}
        for each in hierarchy.classes:
            size, *offsets = answers.numbers(f"facts_{hierarchy.namespace}_{each.name}")
            name = f"{hierarchy.namespace}::{each.name}"
            facts[name] = (size, dict(zip(each.members, offsets)))
            where = f"{path}: {name}"
            # clang emits no vtable for an abstract class with virtual bases.
            symbol = f"_ZTVN{len(hierarchy.namespace)}{hierarchy.namespace}2{each.name}E"
            has_bytes = kind != "withheld" and (symbol in answers.symbols or not each.is_dynamic)
            topic = "base offsets" if has_bytes else f"base offsets, withheld, {hierarchy.flavor}"
            if not check_offsets(score, topic, where, reported[name], bases[name], facts):
                continue
            check_coverage(score, where, reported[name])
            if name in vtables:
                check_vtables(score, has_bytes, where, reported[name], vtables[name])
    return score


def check_kinds(score, kinds, *truth):
    """Most kinds of file give the same report, byte for byte, which then has the same score."""
    judged = {}
    for kind, path in kinds.items():
        report = json_report("--all", path)
        if kind == "object":
            score.require(report == json_report("--all", "--no-index", path),
                          f"{path}: the scanner and the libdwarf walk differ")
        key = report, kind == "withheld"
        if key not in judged:
            judged[key] = check_report(report, kind, path, *truth)
        score.add(judged[key])


def check_batch(job):
    folder, seed, numbers = job
    hierarchies = [Hierarchy(f"{seed} {number}", f"h{number}", flavor_of(number))
                   for number in numbers]
    source = f"{folder}/batch{numbers[0]}.cpp"
    with open(source, "w") as stream:
        stream.write("".join(each.source for each in hierarchies) + "int main() {}\n")

    score = Score()
    for compiler in ("clang", "gcc"):
        dump, kinds = build_once(compiler, source, f"{folder}/batch{numbers[0]}-{compiler}")
        if compiler == "clang":
            bases, vtables = cxx_dumps.clang_bases(dump), cxx_dumps.clang_vtables(dump)
        else:
            # clang's vtables are no witness for a class that gcc lays out differently, nor where
            # clang gives k() & and k() && one vcall offset.
            clang_bases, bases = bases, cxx_dumps.gcc_bases(dump)
            differing = {name for name in vtables if bases[name] != clang_bases[name]} | {
                f"{hierarchy.namespace}::{each.name}" for hierarchy in hierarchies
                for each in hierarchy.classes
                if each.has_virtual_bases and {"k() &", "k() &&"} <= each.functions}
            score.counts["gcc vtables", "compared"] += len(vtables) - len(differing)
            score.counts["gcc vtables", "not compared, as the compilers differ"] += len(differing)
            vtables = {name: tables for name, tables in vtables.items() if name not in differing}
            vtables = cxx_dumps.with_gcc_nulls(vtables, dump)
        check_kinds(score, kinds, hierarchies, bases, vtables, ElfObject(kinds["object"]))
    return score


def main():
    options = parse_arguments(__doc__, usual_count=1000)
    score = score_in_parallel(check_batch, [
        (options.folder, options.seed, range(first, min(first + BATCH, options.count)))
        for first in range(0, options.count, BATCH)])
    score.require(score.share("base offsets, withheld, plain", "unknown") <= 0.02,
                  "more than 2% of plain classes are unknown without their vtables")
    score.finish()


if __name__ == "__main__":
    main()
