#!/usr/bin/env python3
"""Holds `check` and `diff` to their promises on generated projects.

Each project has a shared header and several folders with private types of equal names. The compiler
says what an edit did: every unit holds each type's size, and each member's offset and size.
"""
import copy
import dataclasses
import json
import os
import random
import subprocess
from pathlib import Path

from harness import ElfObject, Score, parse_arguments, run, score_in_parallel

UNITS = ["src/main.cpp", "src/net/wire.cpp", "lib/main.cpp", "vendor/zip.cpp"]
HEADER = "include/shared.h"
SCALARS = ["char", "bool", "short", "int", "long", "double", "void *", "Word", "atomic_word"]
PRELUDE = """typedef unsigned long Word;
struct atomic_word { int value; };
struct Undefined { virtual void key(); long hidden; };
template <class T> struct Box { char open; T value; char close; };
"""
GCC = ["g++"]
FULL_GCC = ["g++", "-femit-class-debug-always"]
FULL_CLANG = ["clang++", "-fstandalone-debug"]
RULES = """[rule]
source = src
no-padding = true
[rule]
type = Box
type = net::*
max-size = 24
[rule]
source = lib
no-false-sharing = true
[rule]
exclude-source = vendor
min-savings = 20%
"""


@dataclasses.dataclass
class Record:
    name: str
    file: str
    bases: list
    members: list  # of (type, name, array suffix)

    def text(self):
        space, _, tag = self.name.rpartition("::")
        bases = " : " + ", ".join(self.bases) if self.bases else ""
        body = "".join(f"    {kind} {name}{suffix};\n" for kind, name, suffix in self.members)
        text = f"struct {tag}{bases} {{\n{body}}};\n"
        return f"namespace {space} {{ {text}}}\n" if space else text

    def held(self):
        return self.bases + [kind for kind, _, _ in self.members]


def make_members(rng, prefix, records):
    kinds = SCALARS * 2 + records + [f"Box<{kind}>" for kind in ["Word", "short"] + records[:2]]
    return [(rng.choice(kinds), f"{prefix}{i}", rng.choice(["", "", "", "[3]"]))
            for i in range(rng.randint(2, 5))]


def make_project(rng):
    records = []
    for index in range(8):
        names = [record.name for record in records if "Undefined" not in record.bases]
        bases = rng.sample(names, 1) if names and rng.random() < 0.3 else []
        if index == 7:
            bases = ["Undefined", names[0]]
        records.append(Record(f"{rng.choice(['', 'net::'])}T{index}", HEADER, bases,
                              make_members(rng, f"t{index}_", names)))
    twin = make_members(rng, "m", [])
    for unit in UNITS:
        records.append(Record("node", unit, [], make_members(rng, "m", [records[0].name])))
        records.append(Record("twin", unit, [], list(twin)))
    return records


def build(folder, records, compiler):
    """Compiles each unit in its own folder. Returns the objects and the compiler's facts."""
    (folder / "include").mkdir(parents=True)
    (folder / ".git").mkdir()
    shared = [record for record in records if record.file == HEADER]
    (folder / HEADER).write_text(PRELUDE + "".join(record.text() for record in shared)
                                 + f"typedef {shared[1].name} alias_t;\n"
                                 + f"struct Scope {{ typedef {shared[2].name} in_t; in_t in; }};\n")
    objects, facts = [], {}
    for unit in UNITS:
        own = [record for record in records if record.file == unit]
        text = f'#include "{folder / HEADER}"\n' + "".join(record.text() for record in own)
        text += "alias_t aliased; Scope scope; Box<Word> box; Word word;\n"
        for index, record in enumerate(shared + own):
            numbers = "".join(f", __builtin_offsetof({record.name}, {name}), "
                              f"sizeof({record.name}::{name})" for _, name, _ in record.members)
            text += f"{record.name} object{index};\n"
            text += f"unsigned facts{index}[] = {{sizeof({record.name}){numbers}}};\n"
        source = folder / unit
        source.parent.mkdir(exist_ok=True)
        source.write_text(text)
        run(*compiler, "-g", "-w", "-c", source.name, cwd=source.parent)
        objects.append(source.with_suffix(".o"))
        answers = ElfObject(objects[-1])
        for index, record in enumerate(shared + own):
            size, *rest = answers.numbers(f"facts{index}")
            places = dict(zip((name for _, name, _ in record.members), zip(rest[::2], rest[1::2])))
            facts[record.name, record.file] = size, places
    return objects, facts


def gate(folder, *arguments):
    """The exit code and the JSON document of a run in `folder`."""
    done = subprocess.run([os.environ["LAYOUTDUMP"], "--format", "json", *arguments], cwd=folder,
                          capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1, 3) and done.stdout, f"{arguments}: {done.stderr}"
    return done.returncode, json.loads(done.stdout)


def write_baseline(folder, name, *arguments):
    gate(folder, "check", "--baseline", name, "--update-baseline", *arguments)
    return (folder / name).read_text()


def verdict(folder, *arguments):
    """Without lines: of equal types in two files, a snapshot has the members' lines of only one."""
    code, document = gate(folder, "check", *arguments)
    for finding in document["findings"]:
        del finding["line"]
    return code, document


def check_forms_of_input(score, rng, folder, objects):
    snapshots = [path.with_suffix(".json") for path in objects]
    for path, snapshot in zip(objects, snapshots):
        gate_output = gate(path.parent, path.name)[1]
        snapshot.write_text(json.dumps(gate_output))
    (folder / "whole.json").write_text(json.dumps(gate(folder, *objects)[1]))
    run("ar", "qc", folder.parent / "all.a", *reversed(objects))
    forms = {"reversed": objects[::-1], "archive": [folder.parent / "all.a"], "directory": ["."],
             "snapshots": rng.sample(snapshots, len(snapshots)), "one snapshot": ["whole.json"],
             "mixed": snapshots[:2] + objects[2:]}
    (folder / "rules.ini").write_text(RULES)
    for options in ([], ["--config", "rules.ini"]):
        expected = verdict(folder, *options, *objects)
        score.require(expected[1]["findings"], f"{folder}: {options} finds nothing to compare")
        for name, inputs in forms.items():
            score.judge("any form of input", f"{folder}: {name} {options}",
                        verdict(folder, *options, *inputs), expected)


def failed_types(folder, *arguments):
    return {finding["type"] for finding in gate(folder, "check", *arguments)[1]["findings"]}


def check_patterns(score, rng, folder, objects, records):
    name = rng.choice(records[:8]).name
    patterns = [("type", "-t", text) for text in
                [name, name.split("::")[-1], "Box", "Box<Word>", "Box<unsigned long>", "alias_t",
                 "Scope::in_t", "::node", "T[0-3]", "net::*", "*o*e", "Box<*T?>", "absent"]]
    patterns += [("source", "--source", text) for text in
                 ["src", "./lib", "main.cpp", "src/net/", "*.h", "v[a-f]ndor", "absent"]]
    for key, option, text in rng.sample(patterns, 10):
        (folder / "one.ini").write_text(f"[rule]\n{key} = {text}\nmax-size = 0\n")
        by_rule = gate(folder, "check", "--config", "one.ini", *objects)[1]["findings"]
        score.judge("a pattern selects as the option does", f"{folder}: {text}",
                    {finding["type"] for finding in by_rule if finding["rule"] == "max-size"},
                    failed_types(folder, option, text, "--max-size", "0", *objects))


def check_unchanged(score, folder, records):
    score.judge("equals itself", f"{folder}: baseline",
                gate(folder, "check", "--baseline", "base.json", ".")[0], 0)
    for stored in ["base.json", "whole.json"]:
        score.judge("equals itself", f"{folder}: {stored}", gate(folder, "diff", stored, ".")[0], 0)
    gcc, clang = folder.parent / "gcc", folder.parent / "clang"
    build(gcc, records, FULL_GCC)
    build(clang, records, FULL_CLANG)
    score.judge("gcc equals clang", f"{folder}: diff", gate(folder, "diff", gcc, clang)[0], 0)
    score.judge("gcc equals clang", f"{folder}: baseline",
                write_baseline(clang, "base.json", "."), write_baseline(gcc, "base.json", "."))


def edit(rng, record, kind):
    members = record.members
    if kind == "swap":
        members[0], members[-1] = members[-1], members[0]
    elif kind == "add":
        members.insert(rng.randint(0, len(members)), ("long", "added", "[9]"))
    else:
        members[-1] = members[-1][:2] + ("[20]",)


def holders_of(records, edited):
    """The records that hold the edited one by value, at any depth. Holders come later."""
    names, found = {edited.name} if edited.file == HEADER else set(), []
    for record in records:
        if any(held in (name, f"Box<{name}>") for held in record.held() for name in names):
            found.append(record)
            names |= {record.name} if record.file == HEADER else set()
    return found


def check_edit(score, rng, folder, records, facts, index, kind):
    records = copy.deepcopy(records)
    edited = records[index]
    edit(rng, edited, kind)
    new = folder.parent / f"{kind}-{index}"
    new_facts = build(new, records, GCC)[1]
    holders = holders_of(records, edited)
    changed = {key[0] for key in facts if facts[key] != new_facts[key]}
    changed |= {record.name for record in holders}
    grown = {key for key in facts if new_facts[key][0] > facts[key][0]}
    where = f"{new}: {edited.name} in {edited.file}"
    score.require(edited.name in changed, f"{where}: the edit changed nothing")

    for old in [folder, folder / "base.json", folder / "whole.json"]:
        types = gate(new, "diff", old, ".")[1]["types"]
        names = {each["name"] for each in types if not each["name"].startswith(("Box", "Scope"))}
        score.judge("an edit is reported", f"{where}, against {old.name}", names, changed)
    for holder in rng.sample(holders, min(len(holders), 2)):
        score.judge("an edit inside is reported", f"{where}, in {holder.name}",
                    gate(new, "diff", "-t", holder.name, folder / "base.json", ".")[0], 1)

    findings = gate(new, "check", "--baseline", folder / "base.json", ".")[1]["findings"]
    failed = {(finding["type"], finding["file"]) for finding in findings}
    score.judge("growth fails", where, grown - failed, set())
    if (edited.name, edited.file) in grown:
        causes = [(each["type"], each["file"]) for each in findings if "caused_by" not in each]
        score.judge("one cause, one finding", where, causes, [(edited.name, edited.file)])


def check_project(job):
    root, seed = job
    rng, score = random.Random(seed), Score()
    folder = Path(root).resolve() / f"project{seed}" / "old"
    records = make_project(rng)
    objects, facts = build(folder, records, GCC)
    write_baseline(folder, "base.json", *objects)
    check_forms_of_input(score, rng, folder, objects)
    check_patterns(score, rng, folder, objects, records)
    check_unchanged(score, folder, records)
    # T0 is a base beside the undefined one, and from 8 on each `node` is followed by a `twin`.
    for index, kind in [(0, "swap"), (rng.randrange(8), "add"), (rng.randrange(8, 16, 2), "widen"),
                        (rng.randrange(9, 16, 2), "add")]:
        check_edit(score, rng, folder, records, facts, index, kind)
    return score


if __name__ == "__main__":
    options = parse_arguments(__doc__, 4)
    score_in_parallel(check_project, [(options.folder, options.seed + i)
                                      for i in range(options.count)]).finish()
