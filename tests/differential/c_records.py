#!/usr/bin/env python3
"""Generates C records from a seed and compares layoutdump's answers with the compiler's.

sizeof, offsetof and the image of an all-ones bit-field are constants, so they are read from the
object, and no target needs an emulator.
"""
import argparse
import fnmatch
import itertools
import random
import re
from dataclasses import dataclass, field

import c_targets
from harness import Score, layoutdump, leaves, run, score_in_parallel

TAG_SIZE = 32
# A type that a target or a compiler lacks is replaced by one that it has.
PRELUDE = """
typedef float vec8 __attribute__((vector_size(8)));
typedef int vec16 __attribute__((vector_size(16)));
typedef char vec32 __attribute__((vector_size(32)));
typedef int wide_int __attribute__((aligned(16)));
typedef __INT32_TYPE__ s32;
typedef __UINT32_TYPE__ u32;
enum colour { RED, GREEN };
enum __attribute__((packed)) tiny { OFF, ON };
struct three { char bytes[3]; };
struct six { char bytes[6]; };
struct twelve { char bytes[12]; };
#ifdef __SIZEOF_INT128__
typedef __int128 int128;
#else
typedef long long int128;
#endif
#if defined __FLT16_MAX__ && !(defined __i386__ && !defined __SSE2__) && !defined __arm__
typedef _Float16 half;
#else
typedef short half;
#endif
#if defined __bpf__ || defined __AVR__ || defined __MSP430__
#undef __BITINT_MAXWIDTH__
#endif
#if __BITINT_MAXWIDTH__ >= 128
typedef _BitInt(7) int7;
typedef _BitInt(17) int17;
typedef unsigned _BitInt(40) int40;
typedef _BitInt(100) int100;
#else
typedef char int7, int17, int40, int100;
#endif
// On i386, clang 19 writes constants that hold this type with a layout other than its own.
#if __BITINT_MAXWIDTH__ > 128 && !(defined __i386__ && __clang_major__ == 19)
typedef _BitInt(130) int130;
#else
typedef char int130;
#endif
#define BYTE(x, shift) (unsigned char)((unsigned long)(x) >> shift)
#define N(x) BYTE(x, 0), BYTE(x, 8), BYTE(x, 16)
#define TAGGED(type) struct { char tag[32]; type value; }
const TAGGED(u32) order = {"@order@", 1};
"""
SCALARS = ["char", "char", "short", "int", "long", "long long", "float", "double", "long double",
           "void *", "_Bool", "enum colour", "enum tiny", "_Complex float", "_Complex double",
           "vec8", "vec16", "vec32", "int128", "half", "int7", "int17", "int40", "int100", "int130"]
ATOMICS = ["_Atomic int", "_Atomic long long", "_Atomic _Complex float", "_Atomic _Complex double",
           "_Atomic struct three", "_Atomic struct six", "_Atomic struct twelve"]
ODD_SIZES = {"_Atomic struct three": 3, "_Atomic struct six": 6, "_Atomic struct twelve": 12}
BIT_FIELDS = [("unsigned char", 8), ("short", 16), ("u32", 32), ("s32", 32),
              ("unsigned long long", 64), ("_Bool", 1)]


class Answers:
    """The constants of an object of any format, each found by the tag that it starts with."""

    def __init__(self, path):
        with open(path, "rb") as stream:
            self.data = stream.read()
        self.starts = {match[1].decode(): match.start()
                       for match in re.finditer(rb"@(\w+)@\0\0\0\0", self.data)}
        self.big_endian = self.data[self.starts["order"] + TAG_SIZE] == 0

    def numbers(self, name):
        """As many as are asked for, of three bytes each."""
        return (int.from_bytes(self.data[at:at + 3], "little")
                for at in itertools.count(self.starts[name] + TAG_SIZE, 3))

    def set_bits(self, name, offset, size):
        """The positions of the bits that are 1, numbered as DW_AT_data_bit_offset does."""
        start = self.starts[name] + offset
        return [8 * index + bit for index, byte in enumerate(self.data[start:start + size]) if byte
                for bit in range(8) if byte >> (7 - bit if self.big_endian else bit) & 1]


@dataclass
class Member:
    name: str
    is_bit_field: bool = False
    is_flexible: bool = False
    atomic: str = None  # an atomic struct, which clang may pad to a power of two
    record: "Record" = None


@dataclass
class Record:
    name: str
    spelling: str
    members: list = field(default_factory=list)
    is_flexible: bool = False
    hides_alignment: bool = False  # it is packed or has unnamed bit-fields, at any depth
    may_hide_size: bool = False  # it has such an atomic, at any depth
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
            record.may_hide_size |= member.record.may_hide_size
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
        member.atomic = kind if kind in ODD_SIZES else None
        record.may_hide_size |= kind in ODD_SIZES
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
    numbers = [f"sizeof({kind})", f"ALIGNMENT({kind})",
               f"__builtin_offsetof(TAGGED({kind}), value)"]
    lines = [f"{kind} *use_{record.name};"]
    for member in record.members:
        if member.is_bit_field:
            lines.append(f"const TAGGED({kind}) bits_{member.name} = "
                         f'{{"@{member.name}@", {{.{member.name} = -1}}}};')
        else:
            numbers.append(f"__builtin_offsetof({kind}, {member.name})")
            numbers.append("0" if member.is_flexible else f"sizeof((({kind} *)0)->{member.name})")
            numbers.append(f"sizeof({member.atomic or 'char'})")
    values = ", ".join(f"N({number})" for number in numbers)
    return "\n".join(lines + [f"const TAGGED(__typeof__(unsigned char[{3 * len(numbers)}])) "
                              f'facts_{record.name} = {{"@{record.name}@", {{{values}}}}};'])


def count_padding(mask, size):
    """Whole unused bytes, and the unused bits of the other bytes."""
    image = mask.to_bytes(size, "little")
    return image.count(0), sum(8 - bin(byte).count("1") for byte in image if byte)


def check_record(score, where, record, reported, answers, deep_masks):
    numbers = answers.numbers(record.name)
    size, align, value_offset = itertools.islice(numbers, 3)
    rows = {row.get("name"): row for row in leaves(reported["rows"])}
    mask = deep = 0
    for member in record.members:
        row = rows.get(member.name, {})
        if member.is_bit_field:
            bits = answers.set_bits(member.name, value_offset, size)
            start, length = bits[0], len(bits)
            # clang describes a field as wide as its type as an ordinary member.
            position = (row["bit_offset"], row["bit_size"]) if "bit_size" in row \
                else (8 * row.get("offset", -1), 8 * row.get("size", -1))
            score.judge("bit position", f"{where}.{member.name}", position, (start, length))
        else:
            start, length, atomic_size = (8 * number for number in itertools.islice(numbers, 3))
            score.judge("offset", f"{where}.{member.name}", row.get("offset"), start // 8)
            score.judge("member size", f"{where}.{member.name}", row.get("size", "missing"),
                        length // 8, may_be_unknown=bool(member.atomic))
        whole = (1 << length) - 1 << start
        mask |= whole
        inner, stride = deep_masks[member.record.name] if member.record else (0, 0)
        if member.atomic:
            inner, stride = (1 << 8 * ODD_SIZES[member.atomic]) - 1, atomic_size
        deep |= sum(inner << at for at in range(start, start + length, stride)) if stride else whole
    deep_masks[record.name] = (deep, 8 * size)

    drawn = sorted(byte for row in leaves(reported["rows"]) if row["kind"] == "padding"
                   for byte in range(row["offset"], row["offset"] + row["size"]))
    unused = [index for index, byte in enumerate(mask.to_bytes(size, "little")) if not byte]
    score.judge("size", where, reported["size"], size)
    score.judge("padding rows", where,
                None if reported["padding_bytes"] is None and set(drawn) <= set(unused) else drawn,
                unused, may_be_unknown=record.may_hide_size)
    for prefix, used in ("", mask), ("deep_", deep):
        counts = reported[f"{prefix}padding_bytes"], reported[f"{prefix}padding_bits"]
        score.judge(f"{prefix}padding", where, None if counts[0] is None else counts,
                    count_padding(used, size), may_be_unknown=record.may_hide_size)
    if not record.hides_alignment:
        score.judge("alignment", where, reported["align"], align, may_be_unknown=True)


def alignment_macro(command):
    """A type's alignment is where it lands as a member, unless an option packs every struct."""
    is_packed = any(option.startswith("-fpack-struct") for option in command)
    return "#define ALIGNMENT(type) " + (
        "_Alignof(type)" if is_packed else "__builtin_offsetof(struct { char c; type x; }, x)")


def check_file(job):
    folder, seed, count, name, command, version = job
    stem = f"{folder}/{name}-dwarf{version}"
    # Before DWARF 5 there is no way to say _Atomic.
    generator = Generator(f"{seed} {name} {version}", has_atomics=version >= 5)
    with open(f"{stem}.c", "w") as source:
        print(PRELUDE, alignment_macro(command), *(generator.record() for _ in range(count)),
              sep="\n", file=source)
    run(*command, "-std=gnu11", f"-gdwarf-{version}", "-w", "-Wno-psabi", "-c", f"{stem}.c", "-o",
        f"{stem}.o")

    score = Score()
    answers = Answers(f"{stem}.o")
    reported = layoutdump("--all", f"{stem}.o")
    score.require(reported == layoutdump("--all", "--no-index", f"{stem}.o"),
                  f"{stem}.o: the scanner and the libdwarf walk differ")
    deep_masks = {}
    for record in generator.records:
        check_record(score, f"{stem}.c: {record.name}", record, reported[record.name], answers,
                     deep_masks)
    return score


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="where the generated files go")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100, help="records in each file")
    parser.add_argument("--targets", nargs="+", metavar="GLOB",
                        help="names from c_targets.py, in place of the usual ones")
    parser.add_argument("--dwarf", nargs="+", type=int, default=[2, 4, 5], metavar="VERSION")
    parser.add_argument("--max-unknown", type=float, default=0.1, metavar="SHARE",
                        help="of the alignments; of the sizes, a tenth as much")
    return parser.parse_args()


def main():
    options = parse_arguments()
    targets = c_targets.USUAL if not options.targets else {
        name: command for name, command in c_targets.ALL.items()
        if any(fnmatch.fnmatch(name, glob) for glob in options.targets)}
    score = score_in_parallel(check_file, [
        (options.folder, options.seed, options.count, name, command, version)
        for name, command in targets.items() for version in options.dwarf
        if version < 5 or command[0] not in c_targets.BEFORE_DWARF_5])
    score.require(score.share("alignment", "unknown") <= options.max_unknown,
                  "too many alignments are unknown")
    score.require(score.share("member size", "unknown") <= options.max_unknown / 10,
                  "too many sizes are unknown")
    print(f"{len(targets)} compilers, targets and sets of options")
    score.finish()


if __name__ == "__main__":
    main()
