#!/usr/bin/env python3
"""Compiles the source view of generated C records, and compares the compiler's answers for the
view with its answers for the original.

Each view is compiled three ways: among the other views, after the original types that it names,
and with --expand. Its gaps are compared with the bits that the compiler leaves unused.
"""
import argparse
import fnmatch
import itertools
import os
import re

import c_targets
from c_records import PRELUDE, Answers, Generator, Member, Record, alignment_macro, questions
from harness import Score, run, score_in_parallel

USUAL_TARGETS = ["gcc", "gcc-m32", "arm-linux-gnueabihf-gcc", "clang-x86_64-linux-gnu",
                 "clang-s390x-linux-gnu", "clang-x86_64-windows-gnu"]


class NestingGenerator(Generator):
    """Adds what the view must write out in place: nameless structs, unions and enums with names of
    their own, and reserved words."""

    def plain_member(self, record):
        if self.chance(0.88):
            return super().plain_member(record)
        name = next(self.names)
        record.members.append(Member(name))
        if self.chance(0.3):
            packed = "__attribute__((packed))" if self.chance(0.3) else ""
            value = self.random.choice([-200, -1, 5, 255, 30000])
            return f"enum {packed} {{ E{name}, E{name}_last = {value} }} {name};"
        if self.chance(0.2):
            record.hides_alignment = True
            return f"char {name}; " + "u32 : 32; " * self.random.choice([1, 2, 9])
        inner = Record(name, "")
        body = self.body(inner, 2)
        attribute = self.random.choices(["", "packed", "aligned(16)"], [6, 2, 1])[0]
        bounds = self.random.choice(["", "", "[2]"])
        record.hides_alignment |= inner.hides_alignment or attribute == "packed"
        for member in inner.members:
            if not member.is_bit_field:
                record.members.append(Member(f"{name}{bounds and '[1]'}.{member.name}"))
        keyword = self.random.choice(["struct", "union"])
        return f"{keyword} __attribute__(({attribute})) {{ {body} }} {name}{bounds};"


def compile_text(command, path, text, *options):
    with open(f"{path}.c", "w") as source:
        print(PRELUDE, alignment_macro(command), text, sep="\n", file=source)
    run(*command, *options, "-std=gnu11", "-w", "-Wno-psabi", "-Wno-packed-bitfield-compat", "-c",
        f"{path}.c", "-o", f"{path}.o")
    return Answers(f"{path}.o")


def facts_of(answers, record):
    """The size, the alignment, and the bits that each member has."""
    numbers = answers.numbers(record.name)
    size, align, value_offset = itertools.islice(numbers, 3)
    places = []
    for member in record.members:
        if member.is_bit_field:
            bits = answers.set_bits(member.name, value_offset, size)
            places.append((bits[0], len(bits)))
        else:
            offset, length, _ = itertools.islice(numbers, 3)
            places.append((8 * offset, 8 * length))
    return size, align, places


def views_by_name(*arguments):
    blocks = run(os.environ["LAYOUTDUMP"], "--format", "source", *arguments).split("\n\n")
    named = ((re.search(r"^\w+ (r\d+) \{", block, re.M) or re.search(r" (r\d+);$", block, re.M),
              block)
             for block in blocks)
    return {name[1]: block for name, block in named if name}


def as_copy(text, record):
    """Renames the record and its enumerators, so that it can stand beside the original."""
    return re.sub(rf"\b({record.name}|Em\w+)\b(?!@)", r"copy_\1", text)


def compare(score, topic, records, original, compiled):
    for record in records:
        size, align, places = facts_of(original, record)
        new_size, new_align, new_places = facts_of(compiled, record)
        score.judge(f"{topic}: size and offsets", record.name, (new_size, new_places),
                    (size, places))
        if not record.hides_alignment:
            score.judge(f"{topic}: alignment", record.name, new_align, align)


def compare_gaps(score, record, view, original):
    """Without unions and nameless types, each unused bit is in exactly one gap."""
    if re.search(r"union|\} .*m\d+|padding \?", view):
        return
    size, _, places = facts_of(original, record)
    gaps = re.findall(r"(?:hole|tail): (\d+) (bytes|bits)", view)
    score.judge("gaps", record.name,
                sum(int(count) * (8 if unit == "bytes" else 1) for count, unit in gaps),
                8 * size - sum(length for _, length in places))


def check_target(job):
    folder, seed, count, name, command = job
    stem = f"{folder}/view-{name}"
    version = 4 if command[0] in c_targets.BEFORE_DWARF_5 else 5
    generator = NestingGenerator(f"{seed} {name}", has_atomics=version >= 5)
    texts = [generator.record() for _ in range(count)]
    records = generator.records
    original = compile_text(command, stem, "\n".join(texts), f"-gdwarf-{version}")
    views = views_by_name(f"{stem}.o")
    expanded = views_by_name("--expand", f"{stem}.o")
    for record in records:
        record.hides_alignment |= "align ?" in views[record.name]
    asked = "\n".join(questions(record) for record in records)

    score = Score()
    compare(score, "alone", records, original,
            compile_text(command, f"{stem}-alone", "\n".join([*views.values(), asked])))
    definitions = "\n".join(text.replace(questions(record), "")
                            for text, record in zip(texts, records))
    for topic, blocks in (("after the originals", views), ("expanded", expanded)):
        copies = "\n".join(as_copy(blocks[record.name] + "\n" + questions(record), record)
                           for record in records)
        compare(score, topic, records, original,
                compile_text(command, f"{stem}-{topic.split()[0]}", definitions + copies))
    for record in records:
        compare_gaps(score, record, views[record.name], original)
    score.faults = [f"{stem}.c: {fault}" for fault in score.faults]
    return score


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="where the generated files go")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200, help="records for each target")
    parser.add_argument("--targets", nargs="+", metavar="GLOB", default=USUAL_TARGETS,
                        help="names from c_targets.py")
    options = parser.parse_args()
    score_in_parallel(check_target, [
        (options.folder, options.seed, options.count, name, command)
        for name, command in c_targets.ALL.items()
        if any(fnmatch.fnmatch(name, glob) for glob in options.targets)]).finish()


if __name__ == "__main__":
    main()
