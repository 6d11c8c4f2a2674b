#!/usr/bin/env python3
"""Compares layouts under Microsoft's C++ ABI with clang's, for random hierarchies on 3 machines.

Each is read as an object, as a program with its PDB, and from clang's DWARF, where nothing may be
unknown; and from the PDB alone, where it may. One more copy of the PDB claims to be MSVC's, whose
order of bases cannot be trusted and whose checksums of tables cannot be used.
"""
import pathlib
import random

import harness
import microsoft_dumps as dumps
import microsoft_generator

MACHINES = ["x86_64", "i686", "aarch64"]
BATCH = 50


class Truth:
    def __init__(self, stem, target, flags, classes):
        dump = harness.run(
            "clang++",
            f"--target={target}",
            "-w",
            "-g",
            "-fstandalone-debug",
            "-S",
            "-emit-llvm",
            "-Xclang",
            "-fdump-record-layouts",
            "-Xclang",
            "-fdump-vtable-layouts",
            *flags,
            f"{stem}.cpp",
            "-o",
            f"{stem}.ll",
        )
        harness.run("clang", f"--target={target}", "-w", "-c", f"{stem}.ll", "-o", f"{stem}.obj")
        self.classes = classes
        self.rtti = "on" if "-frtti" in flags else "off"
        self.layouts = dumps.read_layouts(dump)
        self.vftables = dumps.read_vftables(dump)
        self.vbtables, self.vftable_names = dumps.read_table_symbols(
            pathlib.Path(f"{stem}.ll").read_text()
        )

    def vfptr_offset(self, path):
        offset = 0
        for outer, inner in zip(path, path[1:]):
            direct = self.layouts[outer].bases
            offset = (
                offset + direct[inner]
                if inner in direct
                else self.layouts[path[0]].virtual_bases[inner]
            )
        return offset


class Judge:
    def __init__(self, score, truth, form, where, may_be_unknown):
        self.score, self.truth, self.form, self.where = score, truth, form, where
        self.may_be_unknown = may_be_unknown

    def fact(self, topic, reported, truth):
        self.score.judge(
            f"{self.form}, {topic}",
            f"{self.where} {self.name}",
            reported,
            truth,
            self.may_be_unknown,
        )

    def rows(self, record, layout):
        bases = {
            row["name"]: row["offset"] for row in record["rows"] if row["kind"] == "virtual_base"
        }
        vtordisps = {row["name"]: row for row in record["rows"] if row["kind"] == "vtordisp"}
        self.fact("sizes", record["size"], layout.size)
        self.score.require(
            record["align"] in (None, layout.align) or not self.truth.classes[self.name].is_plain,
            f"{self.where} {self.name}: alignment {record['align']}, not {layout.align}",
        )
        for base, offset in layout.virtual_bases.items():
            row = vtordisps.get(base)
            self.fact("virtual bases", bases[base], offset)
            self.fact(
                "vtordisps", bool(row) if not row or row["size"] else None, base in layout.vtordisps
            )
            if row and row["offset"] is not None:
                self.fact("vtordisps", row["offset"], offset - 4)
        fields = [
            (
                row.get("name", row["kind"]),
                row.get("bit_offset", row["offset"] and 8 * row["offset"]),
            )
            for row in harness.leaves(record["rows"])
            if row["kind"] not in ("padding", "vtordisp")
        ]
        placed = [field for field in fields if field[1] is not None]
        self.fact("offsets", len(fields), len(layout.fields))
        for field in placed:
            self.fact("offsets", field, field if field in layout.fields else "elsewhere")
        is_known = len(placed) == len(fields) and None not in bases.values()
        if bases and self.may_be_unknown:
            kind = "plain" if self.truth.classes[self.name].is_plain else "other"
            self.fact(
                f"{kind} classes with virtual bases, RTTI {self.truth.rtti}",
                is_known and all(row["size"] for row in vtordisps.values()) or None,
                True,
            )

    def slot(self, reported, slot, vfptr, layout):
        self.fact(
            "slots",
            (reported["signature"], reported["kind"] == "pure"),
            (slot.signature, slot.is_pure),
        )
        if slot.is_pure:
            return
        adjustment = reported["this_adjust"]
        thunk = (
            "vtordispex"
            if reported.get("vtordispex")
            else "vtordisp"
            if reported.get("vtordisp")
            else None
        )
        if thunk == "vtordispex" and adjustment is not None:  # clang counts from the overrider
            starts = [offset for name, offset in layout.subobjects if name == reported["class"]]
            adjustment = min(
                (adjustment + vfptr - start for start in starts),
                key=lambda it: it != slot.this_adjust,
            )
        self.fact(
            "adjustments",
            None if adjustment is None else (adjustment, thunk),
            (slot.this_adjust, slot.thunk),
        )
        is_virtual = reported.get("result_vbase", False)
        result = reported.get("result_adjust", 0)
        if is_virtual and result is not None:  # clang counts from the virtual base
            result -= self.truth.layouts["R3"].virtual_bases["R2"]
        self.fact("adjustments", None if result is None else (is_virtual, result), slot.result)

    def tables(self, record, layout):
        reported = {table["vfptr_offset"]: table for table in record["vftables"]}
        expected = self.truth.vftables.get(self.name, [])
        self.fact("vftables", len(record["vftables"]), len(expected))
        for path, slots in expected:
            vfptr = self.truth.vfptr_offset(path)
            table = reported.get(vfptr)
            self.fact("vftables", table and table["slots"] and len(table["slots"]), len(slots))
            for each, slot in zip(table and table["slots"] or [], slots):
                self.slot(each, slot, vfptr, layout)
        self.fact(
            "names",
            {table["name"] for table in record["vftables"]},
            self.truth.vftable_names[self.name],
        )
        vbtables = {table["name"]: table["entries"] for table in record.get("vbtables", [])}
        self.fact("names", set(vbtables), set(self.truth.vbtables[self.name]))
        for name, entries in self.truth.vbtables[self.name].items():
            for each, entry in zip(vbtables.get(name, []), entries):
                self.fact("vbtable entries", each, entry)

    def file(self, path):
        reported = harness.layoutdump("--all", path)
        for self.name in self.truth.classes:
            self.rows(reported[self.name], self.truth.layouts[self.name])
            self.tables(reported[self.name], self.truth.layouts[self.name])


def as_from_msvc(pdb):
    """Renames the compiler, and the tables, so that their checksums cannot be found."""
    return (
        pdb.replace(b"clang version", b"Microsoft (R)")
        .replace(b"??_8", b"x?_8")
        .replace(b"??_R4", b"x?_R4")
    )


def check(job):
    folder, seed, count, machine, rtti = job
    stem, target = f"{folder}/{machine}-{seed}", f"{machine}-pc-windows-msvc"
    source, classes = microsoft_generator.generate(random.Random(seed), count)
    if rtti == "mixed":
        rtti = "on" if (seed + MACHINES.index(machine)) % 2 else "off"
    rtti = "-frtti" if rtti == "on" else "-fno-rtti"
    score = harness.Score()
    pathlib.Path(f"{stem}.cpp").write_text(source)

    truth = Truth(stem, target, ["-gcodeview", rtti], classes)
    harness.run(
        "lld-link",
        "/dll",
        "/noentry",
        "/nodefaultlib",
        "/debug",
        "/force:unresolved",
        "/opt:noref,icf",
        f"/out:{stem}.dll",
        f"{stem}.obj",
    )
    pdb = pathlib.Path(f"{stem}.pdb").read_bytes()
    pathlib.Path(f"{stem}.msvc").write_bytes(as_from_msvc(pdb))
    for form, ending in (
        ("object", "obj"),
        ("program", "dll"),
        ("PDB alone", "pdb"),
        ("PDB as MSVC's", "msvc"),
    ):
        Judge(score, truth, form, f"{stem}.{ending}", may_be_unknown="PDB" in form).file(
            f"{stem}.{ending}"
        )
    if machine == MACHINES[seed % len(MACHINES)]:
        pathlib.Path(f"{stem}-dwarf.cpp").write_text(source)
        truth = Truth(f"{stem}-dwarf", target, ["-gdwarf", "-DDWARF", rtti], classes)
        Judge(score, truth, "DWARF", f"{stem}-dwarf.obj", may_be_unknown=False).file(
            f"{stem}-dwarf.obj"
        )
    return score


def main():
    arguments = harness.parse_arguments(__doc__, usual_count=12, rtti=["mixed", "on", "off"])
    jobs = [
        (
            arguments.folder,
            1000 * arguments.seed + first // BATCH,
            min(BATCH, arguments.count - first),
            machine,
            arguments.rtti,
        )
        for first in range(0, arguments.count, BATCH)
        for machine in MACHINES
    ]
    score = harness.score_in_parallel(check, jobs)
    # The classes of one hierarchy are open or settled together, so a small sample swings widely.
    limits = {"on": 0.05, "off": 0.2 if arguments.count >= 300 else 0.5}
    for rtti in limits if arguments.rtti == "mixed" else [arguments.rtti]:
        topic = f"PDB alone, plain classes with virtual bases, RTTI {rtti}"
        share = 1 - score.share(topic, "right")
        score.require(share <= limits[rtti], f"{topic}: {share:.1%} are left open")
    score.finish()


if __name__ == "__main__":
    main()
