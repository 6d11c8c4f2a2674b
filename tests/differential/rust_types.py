#!/usr/bin/env python3
"""Generates Rust types from a seed and compares layoutdump's answers with those of the program.

The program prints size_of, align_of and offset_of for each struct. For each variant of an enum it
makes a value, and prints where its fields lie and the bytes of the whole, which hold the tag.
"""
import json
import random
import re
from dataclasses import dataclass, field

from harness import Score, layoutdump, parse_arguments, run

PRELUDE = """
#![allow(warnings)]
use std::{mem::*, num::NonZeroU16, ptr};
fn at<T: ?Sized, F: ?Sized>(whole: &T, part: &F) -> [usize; 2] {
    [part as *const F as *const u8 as usize - whole as *const T as *const u8 as usize,
     size_of_val(part)]
}
fn bytes_of<T>(value: &T) -> Vec<u8> {
    let start = value as *const T as *const u8;
    (0..size_of::<T>()).map(|i| unsafe { start.add(i).read_volatile() }).collect()
}
#[repr(align(64))] struct Room([u8; 4096]);
static ROOM: Room = Room([0; 4096]);
"""
INTEGERS = [(name, "1") for name in ("u8", "i8", "u16", "i32", "u64", "u128", "usize")]
# A type and a value of it. Those from `bool` on have values to spare, which are niches.
LEAVES = INTEGERS + [
    ("f64", "1.0"), ("()", "()"), ("[u16; 3]", "[1; 3]"), ("[u64; 0]", "[]"),
    ("(u8, u32)", "(1, 2)"),
    ("bool", "true"), ("char", "'x'"), ("&'static u8", "&1"), ("&'static str", '"x"'),
    ("NonZeroU16", "NonZeroU16::MIN"), ("Option<bool>", "None"), ("String", "String::new()"),
    ("std::cmp::Ordering", "std::cmp::Ordering::Less"), ("&'static dyn Send", "&1"),
]
TAG_BITS = [8, 16, 32, 64]
FIRST_WITH_WIDE_TAGS = (1, 89)


@dataclass
class Type:
    name: str
    kind: str
    values: dict = field(default_factory=dict)  # the discriminants that the source gives


class Generator:
    def __init__(self, seed, tag_bits):
        self.random = random.Random(seed)
        self.tag_bits = tag_bits
        self.types = []
        self.parts = []  # the sized types that are small enough to be fields, with a value
        self.unsized = []

    def fields(self, least, choices=None):
        choices = choices or LEAVES + self.parts[-8:]
        return [(f"f{index}", *self.random.choice(choices))
                for index in range(self.random.randint(least, 4))]

    def offer(self, name, value):
        if len(value) < 150:
            self.parts.append((name, value))
            self.parts.append((f"Option<{name}>", "None"))

    def struct(self, name):
        representation = self.random.choice(["Rust", "Rust", "C", "align(32)", "C, packed(2)"])
        fields = self.fields(0, LEAVES if "packed" in representation else None)
        value = f"{name} {{ {initializers(fields)} }}"
        self.offer(name, value)
        places = [f"[offset_of!({name}, {part}), size_of::<{kind}>()]" for part, kind, _ in fields]
        return (Type(name, "struct"),
                f"#[repr({representation})] struct {name} {{ {declarations(fields)} }}",
                f"let value = &{value}; {answer(name, places)}")

    def discriminants(self, tag, count):
        bits = int(tag[1:])
        low, high = (-1 << bits - 1, (1 << bits - 1) - 1) if tag[0] == "i" else (0, (1 << bits) - 1)
        edges = [low, high, low // 2, high // 2 + 1, -1, -100, -129, 0, 1, 127, 128, 200, 1 << 15,
                 1 << 31, 1 << 63, 1 << 64]
        return self.random.sample(sorted({edge for edge in edges if low <= edge <= high}), count)

    def enum(self, name):
        made = Type(name, "enum")
        tag = self.random.choice([None, self.random.choice("iu")
                                  + str(self.random.choice(self.tag_bits))])
        variants = {f"V{index}": self.fields(1) if index == 0 or self.random.random() < 0.5 else []
                    for index in range(self.random.randint(1, 4))}
        if tag:
            made.values = dict(zip(variants, self.discriminants(tag, len(variants))))
        arms, questions = [], []
        for variant, fields in variants.items():
            arms.append(f"{variant} {{ {declarations(fields)} }}"
                        + (f" = {made.values[variant]}" if tag else ""))
            value = f"{name}::{variant} {{ {initializers(fields)} }}"
            names = [part for part, _, _ in fields]
            places = [f"at(value, {part})" for part in names]
            questions.append(f"let value = &{value}; "
                             f"if let {name}::{variant} {{ {', '.join(names)} }} = value "
                             f"{{ {answer(f'{name}::{variant}', places, 'bytes_of(value)')} }}")
        self.offer(name, value)
        attribute = f"#[repr({tag})]" if tag else ""
        return made, f"{attribute} enum {name} {{ {', '.join(arms)} }}", " ".join(questions)

    def unsized_struct(self, name):
        """It is looked at with an empty slice, in zeroed memory."""
        tails = ["[u8]", "[u64]", "str", "[[u16; 3]]", "[(u8, u8)]", "[(u8, u64)]"]
        fields = self.fields(0, INTEGERS)
        fields.append((f"f{len(fields)}", self.random.choice(tails + self.unsized[-2:]), None))
        self.unsized.append(name)
        places = [f"at(value, &value.{part})" for part, _, _ in fields]
        return (Type(name, "unsized"),
                f"#[repr({self.random.choice(['Rust', 'C'])})] "
                f"struct {name} {{ {declarations(fields)} }}",
                f"let value = unsafe {{ &*(ptr::slice_from_raw_parts(ROOM.0.as_ptr(), 0) "
                f"as *const {name}) }}; {answer(name, places)}")

    def program(self, count):
        lines = [PRELUDE]
        for number in range(count):
            make = self.random.choices([self.struct, self.enum, self.unsized_struct], [3, 5, 2])[0]
            made, definition, questions = make(f"T{number}")
            self.types.append(made)
            lines.append(f"{definition}\nfn ask{number}() {{ {questions} }}")
        calls = " ".join(f"ask{number}();" for number in range(count))
        return "\n".join([*lines, f"fn main() {{ {calls} }}\n"])


def declarations(fields):
    return ", ".join(f"{name}: {kind}" for name, kind, _ in fields)


def initializers(fields):
    return ", ".join(f"{name}: {value}" for name, _, value in fields)


def answer(name, places, content="[0u8; 0]"):
    """Prints a line of JSON about `value`."""
    return (f'let places: &[[usize; 2]] = &[{", ".join(places)}]; '
            f'println!("[\\"{name}\\", {{}}, {{}}, {{:?}}, {{:?}}]", '
            f"size_of_val(value), align_of_val(value), places, {content});")


def check_fields(score, where, reported, rows, truth, is_unsized=False):
    """Returns the bytes that the fields cover."""
    size, align, places, _ = truth
    members = {row["name"]: row for row in rows if row["kind"] == "member"}
    score.judge("size", where, reported["size"], size)
    score.judge("alignment", where, reported["align"], align)
    score.judge("fields", where, len(members), len(places))
    for index, (offset, length) in enumerate(places):
        row = members.get(f"f{index}", {})
        is_tail = is_unsized and index == len(places) - 1
        score.judge("offset", f"{where}.f{index}", row.get("offset"), offset)
        score.judge("unsized tail" if is_tail else "field size", f"{where}.f{index}",
                    row.get("size", "missing"), length, may_be_unknown=is_tail)
    return {byte for offset, length in places for byte in range(offset, offset + length)}


def check_tag(score, where, tag, variant, variants, content):
    """The value's own bytes must choose its variant, read as the diagram says to read them."""
    held = int.from_bytes(content[tag["offset"]:tag["offset"] + tag["size"]], "little",
                          signed=tag["type"].startswith("i"))
    by_value = {other["discriminant"]: other["name"] for other in variants}
    score.judge("niche" if tag["name"] == "{niche}" else "tag", where,
                by_value.get(held, by_value.get(None)), variant["name"])


def check_enum(score, made, reported, truths):
    variants = [row for row in reported["rows"] if row["kind"] == "variant"]
    tag = next((row for row in reported["rows"] if row["kind"] == "member"), None)
    used = set(range(tag["offset"], tag["offset"] + tag["size"])) if tag else set()
    score.judge("variants", made.name, len(variants),
                sum(name.startswith(f"{made.name}::") for name in truths))
    for variant in variants:
        where = f"{made.name}::{variant['name']}"
        used |= check_fields(score, where, reported, variant["rows"], truths[where])
        if tag:
            check_tag(score, where, tag, variant, variants, bytes(truths[where][3]))
        if made.values and tag:
            score.judge("discriminant", where, variant["discriminant"],
                        made.values[variant["name"]])
    return used


def main():
    options = parse_arguments(__doc__, usual_count=40)
    version = tuple(map(int, re.search(r"(\d+)\.(\d+)", run("rustc", "--version")).groups()))
    generator = Generator(options.seed, TAG_BITS + [128] * (2 * (version >= FIRST_WITH_WIDE_TAGS)))
    program = f"{options.folder}/k"
    with open(f"{program}.rs", "w") as source:
        source.write(generator.program(options.count).replace("#[repr(Rust)]", ""))
    run("rustc", "--edition=2021", "-g", "--emit=obj,link", "--out-dir", options.folder,
        f"{program}.rs")

    score = Score()
    truths = {name: facts for name, *facts in map(json.loads, run(program).splitlines())}
    types = layoutdump("--all", f"{program}.o")
    score.require(types == layoutdump("--all", "--verify-index", f"{program}.o"), "the index errs")
    for made in generator.types:
        reported = types[f"k::{made.name}"]
        used = check_enum(score, made, reported, truths) if made.kind == "enum" else check_fields(
            score, made.name, reported, reported["rows"], truths[made.name], made.kind == "unsized")
        score.judge("padding", made.name, reported["padding_bytes"], reported["size"] - len(used),
                    may_be_unknown=made.kind == "unsized")
    score.require(score.share("unsized tail", "unknown") <= 0.5, "too many tails are unknown")
    score.finish()


if __name__ == "__main__":
    main()
