#!/usr/bin/env python3
"""Usage: absurd.py LAYOUTDUMP [NAME...]. Tries DWARF that no compiler writes and no mutation finds.

Each file is made in the current folder, and shown in every way under the caps of mutate.py.
"""

import subprocess
import sys
from pathlib import Path

import mutate

TAGS = dict(array=0x01, parameter=0x05, member=0x0d, pointer=0x0f, unit=0x11, struct=0x13,
            function_type=0x15, typedef=0x16, union=0x17, base=0x1c, member_pointer=0x1f,
            subrange=0x21, scalar=0x24, const=0x26, function=0x2e, argument=0x2f, namespace=0x39,
            imports=0x3d)
STRING, NUMBER, REFERENCE = (0x08, '.asciz "{}"'), (0x0f, ".uleb128 {}"), (0x13, ".long {} - unit")
ATTRIBUTES = dict(name=(0x03, STRING), size=(0x0b, NUMBER), bits=(0x0d, NUMBER),
                  language=(0x13, NUMBER), target=(0x18, REFERENCE), owner=(0x1d, REFERENCE),
                  count=(0x37, NUMBER), at=(0x38, NUMBER), declaration=(0x3c, NUMBER),
                  specification=(0x47, REFERENCE), type=(0x49, REFERENCE), virtual=(0x4c, NUMBER),
                  slot=(0x4d, NUMBER), bit_at=(0x6b, NUMBER), align=(0x88, NUMBER))


def die(tag, label=None, *children, **attributes):
    return tag, label, children, attributes


def record(label, *children, tag="struct", size=8, **attributes):
    return die(tag, label, *children, **{"name": label, "size": size, **attributes})


def holder(type_label, **attributes):
    return record("Box", die("member", name="m", type=type_label, **{"at": 0, **attributes}))


def assemble(name, dies, extra=""):
    codes, info = {}, []

    def emit(tag, label, children, attributes):
        code = codes.setdefault((tag, bool(children), tuple(attributes)), len(codes) + 1)
        info.append(f"{label + ':' if label else ''} .uleb128 {code}")
        info.extend(ATTRIBUTES[key][1][1].format(value) for key, value in attributes.items())
        for child in children:
            emit(*child)
        info.extend([".byte 0"] * bool(children))

    emit(*die("unit", None, die("scalar", "char", name="char", size=1), *dies, language=4))
    abbreviations = [
        f".uleb128 {code}, {TAGS[tag]}, {int(has_children)}, " +
        "".join(f"{ATTRIBUTES[key][0]}, {ATTRIBUTES[key][1][0]}, " for key in keys) + "0, 0"
        for (tag, has_children, keys), code in codes.items()]
    source = [extra, ".section .debug_abbrev", *abbreviations, ".byte 0", ".section .debug_info",
              "unit: .long end - unit - 4; .short 4; .long 0; .byte 8", *info, "end:\n"]
    subprocess.run(["as", "-o", name], input="\n".join(source), text=True, check=True)


def chain(depth, make, first="char"):
    """t1 to tDEPTH, each made from its label, that of the one before, and its level."""
    return [make(f"t{n}", f"t{n - 1}" if n > 1 else first, n) for n in range(1, depth + 1)]


def twice(tag, member, **attributes):
    return lambda label, inner, level: record(
        label, *[die(member, type=inner, at=0, **attributes) for _ in "ab"], tag=tag)


def diamonds(label, inner, level):
    """Each level has two paths to the one below, so there are 2**level paths but few bases."""
    def derived(name, *bases, virtual):
        return record(name, *[die("base", type=base, at=0, virtual=virtual) for base in bases],
                      die("function", name="f", virtual=1, slot=0))
    return die("namespace", None, derived(f"l{level}", inner, virtual=1),
               derived(f"r{level}", inner, virtual=1),
               derived(label, f"l{level}", f"r{level}", virtual=0), name="n")


def doubling_symbol():
    """Each argument is a pair of the one before, so the name demangles to 2**34 characters."""
    pairs = "".join(f"S0_IS{digit}_S{digit}_E" for digit in "123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
    return f'.data\n"_ZTV3BoxI1PIiiE{pairs}E": .quad 0, 0, 0'


LEAF = record("leaf", die("member", name="c", type="char", at=0))
DYNAMIC = record("Box", die("function", name="f", virtual=1, slot=2**40))
CYCLE = "contains itself"

# Each is the DIEs, what some way of showing them must say, and any other assembly.
CASES = {
    "typedef-cycle": ([die("typedef", "a", name="a", type="b"),
                       die("typedef", "b", name="b", type="a"), holder("a")], CYCLE),
    "const-cycle": ([die("const", "a", type="a"), holder("a")], CYCLE),
    "pointer-cycle": ([die("pointer", "a", type="a"), holder("a")], CYCLE),
    "array-cycle": ([die("array", "a", die("subrange", count=2), type="a"), holder("a")], CYCLE),
    "base-cycle": ([record("Box", die("base", type="Box", at=0))], CYCLE),
    "owner-cycle": ([die("member_pointer", "a", type="char", owner="a"), holder("a")], CYCLE),
    "parameter-cycle": ([die("function_type", "f", *[die("parameter", type="a")] * 2),
                         die("pointer", "a", type="f"), holder("a")], CYCLE),
    "argument-cycle": ([record("Box", *[die("argument", type="Box")] * 2)], CYCLE),
    "scope-cycle": ([record("Box", die("struct", "in", declaration=1), specification="in")], CYCLE),
    "import-cycle": ([die("imports", "a", target="a"), holder("char")], "Box"),
    "declaration-cycle": ([die("struct", "a", name="Box", declaration=1), holder("a")], "Box"),
    "many-cycles": ([die("const", "a", type="a"),
                     *[record(f"s{n}", die("member", type="a", at=0)) for n in range(20000)]],
                    CYCLE),
    "long-chain": ([*chain(50000, lambda label, inner, _: die("const", label, type=inner)),
                    holder("t50000")], "more than 2000 deep"),
    "deep-members": (chain(1900, lambda label, inner, _: record(
        label, die("member", name="m", type=inner, at=0))), "t1900"),
    "huge-size": ([record("Box", die("member", name="m", type="char", at=2**61), size=2**63)],
                  "larger than 64 PiB"),
    "huge-array": ([LEAF, die("array", "a", *[die("subrange", count=2**40)] * 3, type="leaf"),
                    holder("a")], "Box"),
    "huge-union": ([LEAF, die("array", "a", die("subrange", count=2**44), type="leaf"),
                    record("Box", *[die("member", name=name, type="a") for name in "ab"],
                           tag="union", size=2**47)], "Box"),
    "huge-bits": ([holder("char", bits=2**40, bit_at=2**62, align=2**31)], "outside its type"),
    "huge-slot": ([DYNAMIC], "Box"),
    "doubling-bases": ([LEAF, *chain(60, twice("struct", "base"), "leaf")], "subobjects"),
    "doubling-members": ([LEAF, *chain(60, twice("union", "member", name="m"), "leaf")], "t60"),
    "doubling-anonymous": ([LEAF, *chain(60, twice("union", "member"), "leaf")], "rows"),
    "diamonds": ([LEAF, *chain(60, diamonds, "leaf")], "t60"),
    "doubling-arguments": (chain(60, lambda label, inner, _: record(
        label, *[die("argument", type=inner)] * 2)), "longer than"),
    "doubling-parameters": ([*chain(60, lambda label, inner, _: die(
        "function_type", label, *[die("parameter", type=inner)] * 2)),
        die("pointer", "a", type="t60"), holder("a")], "Box"),
    "doubling-symbol": ([DYNAMIC], "Box", doubling_symbol()),
}


def main(program, names):
    mutate.cap_memory(program)
    failures = 0
    for name in names or CASES:
        dies, expected, *extra = CASES[name]
        assemble(f"{name}.o", dies, *extra)
        said = b""
        for way in mutate.WAYS:
            run, fault = mutate.judge(program, *way.split(), f"{name}.o")
            said += b"" if fault else run.stderr[:10000] + run.stdout
            if fault:
                print(f"layoutdump {way} {name}.o: {fault}", flush=True)
                failures += 1
        if expected.encode() not in said:
            print(f"{name}.o: nothing said '{expected}'", flush=True)
            failures += 1
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
