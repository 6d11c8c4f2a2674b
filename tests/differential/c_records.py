#!/usr/bin/env python3
"""Generates C records from a seed and compares layoutdump's answers with the compiler's.

sizeof, offsetof and the image of an all-ones bit-field are constants, so they are read from the
object, and no target needs an emulator.
"""
import itertools
import random
from dataclasses import dataclass, field

from harness import ElfObject, Score, layoutdump, leaves, parse_arguments, run, score_in_parallel

COMPILERS = {
    "gcc-x86_64": ["gcc"],
    "gcc-i386": ["gcc", "-m32"],
    "gcc-s390x": ["s390x-linux-gnu-gcc"],
    "gcc-aarch64": ["aarch64-linux-gnu-gcc"],
    "gcc-arm": ["arm-linux-gnueabihf-gcc"],
    "gcc-riscv64": ["riscv64-linux-gnu-gcc"],
    **{f"clang-{target.split('-')[0]}": ["clang", f"--target={target}"] for target in (
        "x86_64-linux-gnu", "i386-linux-gnu", "s390x-linux-gnu", "aarch64-linux-gnu",
        "armv7-linux-gnueabihf", "riscv32", "mips-linux-gnu", "powerpc64-linux-gnu")},
}
PRELUDE = """
typedef float vec8 __attribute__((vector_size(8)));
typedef int vec16 __attribute__((vector_size(16)));
typedef char vec32 __attribute__((vector_size(32)));
typedef int wide_int __attribute__((aligned(16)));
enum colour { RED, GREEN };
enum __attribute__((packed)) tiny { OFF, ON };
struct three { char bytes[3]; };
const unsigned atomic_three_size = sizeof(_Atomic struct three);
"""
SCALARS = ["char", "char", "short", "int", "long", "long long", "float", "double", "long double",
           "void *", "_Bool", "enum colour", "enum tiny", "_Complex float", "_Complex double",
           "vec8", "vec16", "vec32"]
ATOMICS = ["_Atomic int", "_Atomic long long", "_Atomic struct three", "_Atomic _Complex float"]
BIT_FIELDS = [("unsigned char", 8), ("short", 16), ("unsigned", 32), ("int", 32),
              ("unsigned long long", 64), ("_Bool", 1)]


@dataclass
class Member:
    name: str
    is_bit_field: bool = False
    is_flexible: bool = False
    is_atomic_three: bool = False  # clang pads it to four bytes
    record: "Record" = None


@dataclass
class Record:
    name: str
    spelling: str
    members: list = field(default_factory=list)
    is_flexible: bool = False
    hides_alignment: bool = False  # it is packed or has unnamed bit-fields, at any depth
    weight: int = 1


class Generator:
    def __init__(self, seed, has_atomics):
        self.random = random.Random(seed)
        self.scalars = SCALARS + (ATOMICS if has_atomics else [])
        self.records = []
        self.names = (f"m{number}" for number in itertools.count())

    def chance(self, probability):
        return self.random.random() < probability

    def bit_field(self, record):
        kind, bits = self.random.choice(BIT_FIELDS)
        name = next(self.names)
        record.members.append(Member(name, is_bit_field=True))
        text = f"{kind} {name} : {self.random.randint(1, bits)};"
        if self.chance(0.1):
            record.hides_alignment = True
            text += f" {kind} : {self.random.randint(0, bits)};"
        return text

    def plain_member(self, record):
        member = Member(next(self.names))
        kind = self.random.choice(self.scalars)
        small = [other for other in self.records[-30:]
                 if not other.is_flexible and other.weight < 40]
        if small and self.chance(0.2):
            member.record = self.random.choice(small)
            kind = member.record.spelling
            record.hides_alignment |= member.record.hides_alignment
            record.weight += 4 * member.record.weight
        bounds = "".join(f"[{self.random.randint(1, 3)}]"
                         for _ in range(self.random.choice([0, 0, 0, 0, 1, 2])))
        if not member.record and self.chance(0.03):
            kind, bounds = self.random.choice([("wide_int", ""), ("char", "[1500]"),
                                               ("int", "[0]")])
        attribute = ""
        if self.chance(0.04):
            attribute = f" __attribute__((aligned({self.random.choice([16, 64, 512])})))"
        elif self.chance(0.02):
            attribute, record.hides_alignment = " __attribute__((packed))", True
        member.is_atomic_three = kind == "_Atomic struct three"
        record.members.append(member)
        return f"{kind} {member.name}{bounds}{attribute};"

    def body(self, record, depth):
        parts = []
        for _ in range(self.random.randint(1, 7 - 2 * depth)):
            if depth < 2 and self.chance(0.1):
                keyword = self.random.choice(["struct", "union"])
                parts.append(f"{keyword} {{ {self.body(record, depth + 1)} }};")
            else:
                parts.append(self.bit_field(record) if self.chance(0.3)
                             else self.plain_member(record))
        return " ".join(parts)

    def record(self):
        name = f"r{len(self.records)}"
        keyword = "union" if self.chance(0.15) else "struct"
        is_typedef = self.chance(0.2)
        record = Record(name, name if is_typedef else f"{keyword} {name}")
        body = self.body(record, 0)
        if keyword == "struct" and self.chance(0.08):
            record.is_flexible = True
            record.members.append(Member(next(self.names), is_flexible=True))
            body += f" {self.random.choice(['char', 'int', 'double'])} {record.members[-1].name}[];"
        attribute = self.random.choices(["", "packed", "aligned(32)", "packed, aligned(4)"],
                                        [85, 9, 4, 2])[0]
        head = f"{keyword} __attribute__(({attribute}))"
        text = f"typedef {head} {{ {body} }} {name};" if is_typedef \
            else f"{head} {name} {{ {body} }};"
        if self.chance(0.08):
            text = f"#pragma pack({self.random.choice([1, 2, 4])})\n{text}\n#pragma pack()"
        record.hides_alignment |= "pack" in text
        self.records.append(record)
        return text + "\n" + questions(record)


def questions(record):
    """Constants that make the compiler write down its own answers."""
    kind = record.spelling
    numbers = [f"sizeof({kind})", f"__builtin_offsetof(struct {{ char c; {kind} x; }}, x)"]
    lines = [f"{kind} *use_{record.name};"]
    for member in record.members:
        if member.is_bit_field:
            lines.append(f"const {kind} bits_{member.name} = {{.{member.name} = -1}};")
        else:
            numbers.append(f"__builtin_offsetof({kind}, {member.name})")
            numbers.append("0" if member.is_flexible else f"sizeof((({kind} *)0)->{member.name})")
    return "\n".join(lines + [f"const unsigned facts_{record.name}[] = {{{', '.join(numbers)}}};"])


def count_padding(mask, size):
    """Whole unused bytes, and the unused bits of the other bytes."""
    image = mask.to_bytes(size, "little")
    return image.count(0), sum(8 - bin(byte).count("1") for byte in image if byte)


def check_record(score, where, record, reported, answers, deep_masks):
    size, align, *numbers = answers.numbers(f"facts_{record.name}")
    rows = {row.get("name"): row for row in leaves(reported["rows"])}
    mask = deep = 0
    for member in record.members:
        row = rows.get(member.name, {})
        if member.is_bit_field:
            bits = answers.set_bits(f"bits_{member.name}")
            start, length = bits[0], len(bits)
            # clang describes a field as wide as its type as an ordinary member.
            position = (row["bit_offset"], row["bit_size"]) if "bit_size" in row \
                else (8 * row.get("offset", -1), 8 * row.get("size", -1))
            score.judge("bit position", f"{where}.{member.name}", position, (start, length))
        else:
            start, length = 8 * numbers.pop(0), 8 * numbers.pop(0)
            score.judge("offset and size", f"{where}.{member.name}",
                        (row.get("offset"), row.get("size")), (start // 8, length // 8))
        whole = (1 << length) - 1 << start
        mask |= whole
        inner, stride = deep_masks[member.record.name] if member.record else (0, 0)
        if member.is_atomic_three:
            inner, stride = 0xffffff, 8 * answers.numbers("atomic_three_size")[0]
        deep |= sum(inner << at for at in range(start, start + length, stride)) if stride else whole
    deep_masks[record.name] = (deep, 8 * size)

    drawn = sorted(byte for row in leaves(reported["rows"]) if row["kind"] == "padding"
                   for byte in range(row["offset"], row["offset"] + row["size"]))
    unused = [index for index, byte in enumerate(mask.to_bytes(size, "little")) if not byte]
    score.judge("size", where, reported["size"], size)
    score.judge("padding rows", where, drawn, unused)
    score.judge("padding", where, (reported["padding_bytes"], reported["padding_bits"]),
                count_padding(mask, size))
    score.judge("deep padding", where,
                (reported["deep_padding_bytes"], reported["deep_padding_bits"]),
                count_padding(deep, size))
    if not record.hides_alignment:
        score.judge("alignment", where, reported["align"], align, may_be_unknown=True)


def check_file(job):
    folder, seed, count, compiler, version = job
    stem = f"{folder}/{compiler}-dwarf{version}"
    # Before DWARF 5 there is no way to say _Atomic.
    generator = Generator(f"{seed} {compiler} {version}", has_atomics=version >= 5)
    with open(f"{stem}.c", "w") as source:
        source.write(PRELUDE + "\n".join(generator.record() for _ in range(count)) + "\n")
    run(*COMPILERS[compiler], f"-gdwarf-{version}", "-w", "-Wno-psabi", "-c", f"{stem}.c", "-o",
        f"{stem}.o")

    score = Score()
    answers = ElfObject(f"{stem}.o")
    reported = layoutdump("--all", f"{stem}.o")
    score.require(reported == layoutdump("--all", "--no-index", f"{stem}.o"),
                  f"{stem}.o: the scanner and the libdwarf walk differ")
    deep_masks = {}
    for record in generator.records:
        check_record(score, f"{stem}.c: {record.name}", record, reported[record.name], answers,
                     deep_masks)
    return score


def main():
    options = parse_arguments(__doc__, usual_count=100)
    score = score_in_parallel(check_file, [
        (options.folder, options.seed, options.count, compiler, version)
        for compiler in COMPILERS for version in (2, 4, 5)])
    score.require(score.share("alignment", "unknown") <= 0.05, "too many alignments are unknown")
    score.finish()


if __name__ == "__main__":
    main()
