#!/usr/bin/env python3
"""Compiles the source view of generated C records, and compares the compiler's answers for the
view with its answers for the original.

Each view is compiled three ways: among the other views, after the original types that it names,
and with --expand. Its gaps are compared with the bits that the compiler leaves unused.
"""
import os
import re

from c_records import COMPILERS, PRELUDE, Generator, Member, Record, questions
from harness import ElfObject, Score, parse_arguments, run, score_in_parallel

# A compiler for the object with debug info, and one that gives the same layouts in ELF.
WINDOWS = "--target=x86_64-w64-windows-gnu"
TOOLS = {name: (COMPILERS[name], COMPILERS[name])
         for name in ("gcc-x86_64", "gcc-i386", "gcc-arm", "clang-x86_64", "clang-s390x")}
TOOLS["clang-mingw"] = (["clang", WINDOWS], ["clang", WINDOWS + "-elf"])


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
            value = self.random.choice([-200, -1, 5, 255, 70000])
            return f"enum {packed} {{ E{name}, E{name}_last = {value} }} {name};"
        if self.chance(0.2):
            record.hides_alignment = True
            return f"char {name}; " + "unsigned : 32; " * self.random.choice([1, 2, 9])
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


def answers_of(compiler, path, text):
    with open(f"{path}.c", "w") as source:
        source.write(PRELUDE + text + "\n")
    run(*compiler, "-w", "-Wno-psabi", "-Wno-packed-bitfield-compat", "-c", f"{path}.c", "-o",
        f"{path}.o")
    return ElfObject(f"{path}.o")


def views_by_name(*arguments):
    blocks = run(os.environ["LAYOUTDUMP"], "--format", "source", *arguments).split("\n\n")
    named = ((re.search(r"^\w+ (r\d+) \{", block, re.M) or re.search(r" (r\d+);$", block, re.M),
              block)
             for block in blocks)
    return {name[1]: block for name, block in named if name}


def as_copy(text, record):
    """Renames the record and its enumerators, so that it can stand beside the original."""
    return re.sub(rf"\b({record.name}|Em\w+)\b", r"copy_\1", text)


def compare(score, topic, records, original, compiled):
    for record in records:
        size, align, *members = original.numbers(f"facts_{record.name}")
        new_size, new_align, *new_members = compiled.numbers(f"facts_{record.name}")
        score.judge(f"{topic}: size and offsets", record.name, (new_size, new_members),
                    (size, members))
        if not record.hides_alignment:
            score.judge(f"{topic}: alignment", record.name, new_align, align)
        for member in record.members:
            if member.is_bit_field:
                score.judge(f"{topic}: bit-field", f"{record.name}.{member.name}",
                            compiled.set_bits(f"bits_{member.name}"),
                            original.set_bits(f"bits_{member.name}"))


def compare_gaps(score, record, view, original):
    """Without unions and nameless types, each unused bit is in exactly one gap."""
    if re.search(r"union|\} .*m\d+", view):
        return
    size, _, *numbers = original.numbers(f"facts_{record.name}")
    used = 8 * sum(numbers[1::2]) + sum(len(original.set_bits(f"bits_{member.name}"))
                                        for member in record.members if member.is_bit_field)
    gaps = re.findall(r"(?:hole|tail): (\d+) (bytes|bits)", view)
    score.judge("gaps", record.name,
                sum(int(count) * (8 if unit == "bytes" else 1) for count, unit in gaps),
                8 * size - used)


def check_compiler(job):
    folder, seed, count, name = job
    stem = f"{folder}/view-{name}"
    debug_compiler, compiler = TOOLS[name]
    generator = NestingGenerator(f"{seed} {name}", has_atomics=True)
    texts = [generator.record() for _ in range(count)]
    records = generator.records
    original = answers_of(compiler, stem, "\n".join(texts))
    run(*debug_compiler, "-gdwarf-5", "-w", "-Wno-psabi", "-c", f"{stem}.c", "-o", f"{stem}-g.o")
    views = views_by_name(f"{stem}-g.o")
    expanded = views_by_name("--expand", f"{stem}-g.o")
    for record in records:
        record.hides_alignment |= "align ?" in views[record.name]
    asked = "\n".join(questions(record) for record in records)

    score = Score()
    compare(score, "alone", records, original,
            answers_of(compiler, f"{stem}-alone", "\n".join([*views.values(), asked])))
    definitions = "\n".join(text.replace(questions(record), "")
                            for text, record in zip(texts, records))
    for topic, blocks in (("after the originals", views), ("expanded", expanded)):
        copies = "\n".join(as_copy(blocks[record.name] + "\n" + questions(record), record)
                           for record in records)
        compare(score, topic, records, original,
                answers_of(compiler, f"{stem}-{topic.split()[0]}", definitions + copies))
    for record in records:
        compare_gaps(score, record, views[record.name], original)
    score.faults = [f"{stem}.c: {fault}" for fault in score.faults]
    return score


def main():
    options = parse_arguments(__doc__, usual_count=200)
    score_in_parallel(check_compiler, [(options.folder, options.seed, options.count, name)
                                       for name in TOOLS]).finish()


if __name__ == "__main__":
    main()
