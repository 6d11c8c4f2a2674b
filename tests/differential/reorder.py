#!/usr/bin/env python3
"""Compiles the orders that --reorder proposes, and every order of the small types.

Each proposal must have exactly the promised size, and no permutation may be smaller. A type whose
base hides whether its tail is reusable need only stay within the promise.
"""
import itertools
import random
from dataclasses import dataclass

from harness import ElfObject, Score, layoutdump, parse_arguments, run, score_in_parallel

COMPILERS = {
    "gcc-x86_64": ["gcc"], "gcc-i386": ["gcc", "-m32"],
    "clang-x86_64": ["clang"], "clang-i386": ["clang", "-m32"],
    "clang-arm": ["clang", "--target=armv7-linux-gnueabihf"],
    "gcc-arm": ["arm-linux-gnueabihf-gcc"],
}
PRELUDE = """
struct three { char c[3]; };
struct pair { long long a; char b; };
typedef float vec16 __attribute__((vector_size(16)));
"""
CXX_PRELUDE = """
struct Empty {};
struct Dynamic { virtual void f() {} char d; };
struct Private { private: long long p; char q; };
struct Plain { long long p; char q; };
struct Initialized { long long p = 0; char q; };
struct Shared { int s; };
"""
BASES = ["", "", "Empty", "Dynamic", "Private", "Plain", "Initialized", "virtual Shared",
         "Dynamic, virtual Shared", "Private, virtual Dynamic"]
MEMBERS = ["char @;", "char @;", "short @;", "int @;", "long long @;", "double @;", "void *@;",
           "char @[5];", "short @[3];", "struct three @;", "struct pair @;", "long double @;",
           "vec16 @;", "int (*@)(int);", "ALIGNAS(16) char @;", "union { int @; char @_[6]; };",
           "struct { char x; short y; } @;"]
BIT_FIELDS = [("unsigned", 31), ("unsigned char", 7), ("unsigned short", 15),
              ("unsigned long long", 63)]


@dataclass
class Record:
    name: str
    bases: str
    members: list
    last: str  # a flexible array or a virtual function

    def source(self, name, members):
        return f"struct {name} {': ' if self.bases else ''}{self.bases} " \
               f"{{ {' '.join(members)} {self.last} }};\n"


def generate(chooser, name, is_cxx):
    members = []
    for index in range(chooser.choice([3, 3, 4, 4, 4, 5, 5, 6, 9, 14, 25])):
        kind, bits = chooser.choice(BIT_FIELDS)
        text = f"{kind} @ : {chooser.randint(1, bits)};" if chooser.random() < 0.25 \
            else chooser.choice(MEMBERS + ["Empty @;"] * is_cxx)
        members.append(text.replace("@", f"m{index}")
                       .replace("ALIGNAS", "alignas" if is_cxx else "_Alignas"))
    last = "" if chooser.random() > 0.1 else "virtual void g() {}" if is_cxx else "short rest[];"
    return Record(name, chooser.choice(BASES) if is_cxx else "", members, last)


def compile_source(command, path, text):
    with open(path, "w") as source:
        source.write(text)
    run(*command, "-w", "-Wno-psabi", "-c", path, "-o", f"{path}.o")
    return f"{path}.o"


def check_file(job):
    folder, seed, count, compiler, suffix = job
    is_cxx = suffix == "cpp"
    chooser = random.Random(f"{seed} {compiler} {suffix}")
    records = [generate(chooser, f"r{number}", is_cxx) for number in range(count)]
    prelude = PRELUDE + CXX_PRELUDE * is_cxx
    keep_all = "-fstandalone-debug" if "clang" in compiler else "-femit-class-debug-always"
    reported = layoutdump("--reorder", compile_source(
        [*COMPILERS[compiler], "-g", keep_all], f"{folder}/{compiler}.{suffix}", prelude + "".join(
            each.source(each.name, each.members) + f"struct {each.name} v{each.name};\n"
            for each in records)))

    text = prelude
    for each in records:
        proposal = reported[each.name]["reorder"]
        pasted = [member["declaration"] for member in proposal["members"]
                  if member["name"] != "rest"] if proposal else each.members
        orders = [pasted, *(itertools.permutations(each.members) if len(each.members) <= 6 else [])]
        names = [f"{each.name}_{index}" for index in range(len(orders))]
        text += "".join(map(each.source, names, orders)) + \
            f"unsigned {each.name}[] = {{{', '.join(f'sizeof(struct {n})' for n in names)}}};\n"
    answers = ElfObject(
        compile_source(COMPILERS[compiler], f"{folder}/{compiler}-all.{suffix}", text))

    score = Score()
    for each in records:
        record = reported[each.name]
        where = f"{folder}/{compiler}.{suffix}: {each.name}"
        promised = record["reorder"]["size"] if record["reorder"] else record["size"]
        compiled, *permutations = answers.numbers(each.name)
        score.judge("not refused", where, record.get("reorder_refusal"), None)
        if each.bases in ("Plain", "Initialized"):
            score.judge("within the promise", where, compiled <= promised, True)
            continue
        if record["reorder"]:
            score.judge("promised size", where, promised, compiled)
        if permutations:
            score.judge("smallest of all orders", where, promised, min(permutations))
    return score


def main():
    options = parse_arguments(__doc__, usual_count=110)
    score = score_in_parallel(check_file, [
        (options.folder, options.seed, options.count, compiler, suffix)
        for compiler in COMPILERS for suffix in ("c", "cpp")
        if (compiler, suffix) != ("gcc-arm", "cpp")])
    score.require(score.counts["promised size", "right"] >= 500, "too few orders were proposed")
    score.finish()


if __name__ == "__main__":
    main()
