#!/usr/bin/env python3
"""Compiles the orders that --reorder proposes, and every order of the small types.

Each proposal must have exactly the promised size and keep every sign of intent, and no allowed
permutation may be smaller or need fewer moves. A type whose base hides whether its tail is reusable
need only stay within the promise.
"""
import bisect
import itertools
import os
import random
from dataclasses import dataclass

from harness import ElfObject, Score, layoutdump, parse_arguments, run, score_in_parallel
from intent import Member, after_moves, broken_rule

RECORDING_CLANG = ["clang", "-grecord-command-line"]
COMPILERS = {
    "gcc-x86_64": ["gcc"], "gcc-i386": ["gcc", "-m32"],
    "clang-x86_64": ["clang"], "clang-i386": ["clang", "-m32"],
    "clang-arm": ["clang", "--target=armv7-linux-gnueabihf"],
    "gcc-arm": ["arm-linux-gnueabihf-gcc"],
    "gcc-ms": ["gcc", "-mms-bitfields"], "clang-ms": [*RECORDING_CLANG, "-mms-bitfields"],
    "clang-mingw-ms": ["clang", "--target=x86_64-w64-windows-gnu"],
    "gcc-pack2": ["gcc", "-fpack-struct=2"], "gcc-pack4": ["gcc", "-fpack-struct=4"],
    "clang-pack4": [*RECORDING_CLANG, "-fpack-struct=4"],
}
ALSO_AS_CXX = ["gcc-x86_64", "gcc-i386", "clang-x86_64", "clang-i386", "clang-arm"]
PRELUDE = """
struct three { char c[3]; };
struct pair { long long a; char b; };
struct tailed { short n; char data[1]; };
typedef struct { int state; } spinlock_t;
typedef float vec16 __attribute__((vector_size(16)));
"""
CXX_PRELUDE = """
struct Empty {};
struct Dynamic { virtual void f() {} char d; };
struct Private { private: long long p; char q; };
struct Plain { long long p; char q; };
struct Initialized { long long p = 0; char q; };
struct Shared { int s; };
struct Owner { Owner(); long long p; };
struct Guard { ~Guard(); char c; };
struct Holder { Guard g; short s; };
"""
BASES = ["", "", "", "Empty", "Dynamic", "Private", "Plain", "Initialized", "virtual Shared",
         "Dynamic, virtual Shared", "Private, virtual Dynamic"]

# Declarations, with the signs of intent that each carries.
PLAIN = [(text, set()) for text in [
    "char @;", "char @;", "short @;", "int @;", "long long @;", "double @;", "void *@;",
    "char @[5];", "short @[3];", "long double @;", "int (*@)(int);"]]
RECORDS = [(text, {"record"}) for text in [
    "struct three @;", "struct pair @;", "union { int @; char @_[6]; };",
    "struct { char x; short y; } @;"]]
ARRAYS = [("char @[1];", {"short array"}), ("struct tailed @;", {"short array", "record"}),
          ("short @[0];", {"short array", "empty array"})]
ALIGNED = [("ALIGNAS(16) char @;", set()), ("ALIGNAS(64) int @;", {"aligned"})]
LOCK = ("spinlock_t @;", {"hot", "record"})
SPACERS = [("long long @[7];", set()), ("char @[61];", set()), ("int @[15];", set())]
CLASSES = [("Empty @;", {"record"})] + [
    (f"{name} @;", {"record", "nontrivial"}) for name in ["Owner", "Guard", "Holder"]] * 2
BIT_FIELDS = [("unsigned", 31), ("unsigned char", 7), ("unsigned short", 15),
              ("unsigned long long", 63)]
MAX_PERMUTED = 5


@dataclass
class Record:
    name: str
    bases: str
    declarations: list
    members: list
    last: str  # a virtual function

    def source(self, name, declarations):
        return f"struct {name} {': ' if self.bases else ''}{self.bases} " \
               f"{{ {' '.join(declarations)} {self.last} }};\n"


def choose_members(chooser, compiler, is_cxx):
    kinds = PLAIN + RECORDS + ARRAYS + CLASSES * is_cxx + ALIGNED * ("pack" not in compiler)
    # Android aligns it otherwise, and clang's objects for Arm do not say which they are for.
    kinds += [("vec16 @;", set())] * (compiler != "clang-arm")
    kinds += [("_BitInt(100) @;", set())] * (compiler == "clang-x86_64")
    chosen = []
    for _ in range(chooser.choice([3, 3, 4, 4, 4, 4, 5, 5, 9, 14, 25])):
        kind, bits = chooser.choice(BIT_FIELDS)
        is_bit_field = chooser.random() < (0.45 if compiler.endswith("ms") else 0.2)
        chosen.append((f"{kind} @ : {chooser.randint(1, bits)};", set()) if is_bit_field
                      else chooser.choice(kinds))
    if chooser.random() < 0.2:
        at = chooser.randrange(2)
        other = LOCK if is_cxx or "pack" in compiler else ("_Atomic short @;", {"hot"})
        chosen[at:at + 3] = [LOCK, chooser.choice(SPACERS), chooser.choice(PLAIN), other]
    return chosen


def generate(chooser, name, compiler, is_cxx):
    chosen = choose_members(chooser, compiler, is_cxx)
    kept = chooser.randrange(10 * len(chosen))
    is_volatile = chooser.random() < 0.03
    if is_volatile:
        chosen = [("volatile char @;", set()), ("volatile int @;", set())] * 2
    declarations, members = [], []
    for index, (text, signs) in enumerate(chosen):
        member = "kept" if index == kept else f"m{index}"
        declarations.append(text.replace("@", member)
                            .replace("ALIGNAS", "alignas" if is_cxx else "_Alignas"))
        members.append(Member(f"(union with {member})" if text.startswith("union") else member, 0,
                              signs | ({"kept"} if index == kept else set())))
    if is_volatile or not is_cxx:
        return Record(name, "", declarations, members, "")
    return Record(name, chooser.choice(BASES), declarations, members,
                  "virtual void g() {}" * (chooser.random() < 0.1))


def compile_source(command, path, text):
    with open(path, "w") as source:
        source.write(text)
    run(*command, "-w", "-Wno-psabi", "-c", path, "-o", f"{path}.o")
    return f"{path}.o"


def order_of(record, proposal):
    names = [member.name for member in record.members]
    return [names.index(name) for name in after_moves(names, proposal["moves"] if proposal else [])]


def count_moves(order):
    """All but a longest increasing subsequence."""
    tails = []
    for index in order:
        place = bisect.bisect(tails, index)
        tails[place:place + 1] = [index]
    return len(order) - len(tails)


def trials_of(record, proposal):
    """The orders to compile, with their declarations: as it is, as proposed, and every other."""
    count = len(record.members)
    others = itertools.permutations(range(count)) if count <= MAX_PERMUTED else []
    orders = [list(range(count)), order_of(record, proposal), *map(list, others)]
    texts = [[record.declarations[index] for index in order] for order in orders]
    if proposal:
        texts[1] = [member["declaration"] for member in proposal["members"]]
    return orders, texts


def hot_indices(record):
    return [index for index, member in enumerate(record.members) if "hot" in member.signs]


def measuring_source(record, texts):
    """For each trial, its size and then the offsets of its atomics and locks."""
    names = [f"{record.name}_{number}" for number in range(len(texts))]
    numbers = [f"sizeof(struct {name})" + "".join(
        f", __builtin_offsetof(struct {name}, {record.members[index].name})"
        for index in hot_indices(record)) for name in names]
    return "".join(map(record.source, names, texts)) + \
        f"unsigned {record.name}[] = {{{', '.join(numbers)}}};\n"


def judge_search(score, where, record, reports, trials):
    """`trials` are all the permutations, as (order, size, the rule that it breaks)."""
    reported, unrestricted = reports
    proposal = reported["reorder"]
    promised = reported["size"] - reported["savings"]
    allowed = [(order, size) for order, size, broken in trials if not broken]
    score.judge("smallest allowed order", where, promised, min(size for _, size in allowed))

    is_flexible = "empty array" in record.members[-1].signs
    smallest = min(size for order, size, _ in trials
                   if not is_flexible or order[-1] == len(order) - 1)
    score.judge("smallest of all orders", where, reported["size"] - unrestricted["savings"],
                smallest)
    if not any("kept" in member.signs for member in record.members):
        score.judge("left alone", where, "left_alone" in reported,
                    smallest < promised == reported["size"])
    if not proposal:
        return
    best = [order for order, size in allowed if size == promised]
    if "record" in record.members[0].signs and any(order[0] == 0 for order in best):
        best = [order for order in best if order[0] == 0]
        score.judge("first struct stays where free", where, order_of(record, proposal)[0], 0)
    if not hot_indices(record) and "ms" not in where.split("/")[-1]:
        score.judge("fewest moves", where, len(proposal["moves"]), min(map(count_moves, best)))


def judge_record(score, where, record, reports, orders, numbers):
    reported = reports[0]
    proposal = reported["reorder"]
    if all(text.startswith("volatile") for text in record.declarations):
        score.judge("register map", where, "register map" in reported["reorder_refusal"], True)
        return
    if reported["align"] is None:  # as where the packed attribute would give the same offsets
        score.counts["not refused", "unknown"] += 1
        return
    score.judge("not refused", where, reported.get("reorder_refusal"), None)
    if reported["savings"] is None:
        return

    hot = hot_indices(record)
    rows = [numbers[at:at + 1 + len(hot)] for at in range(0, len(numbers), 1 + len(hot))]
    for index, offset in zip(hot, rows[0][1:]):
        record.members[index].offset = offset
    trials = [(order, row[0], broken_rule(record.members, order, dict(zip(hot, row[1:])),
                                          reported["language"] == "c"))
              for order, row in zip(orders, rows)]
    if record.bases in ("Plain", "Initialized"):
        score.judge("within the promise", where,
                    trials[1][1] <= reported["size"] - reported["savings"], True)
        return
    if proposal:
        score.judge("promised size", where, proposal["size"], trials[1][1])
        score.judge("intent kept", where, trials[1][2], None)
        score.judge("moves give the order", where, proposal["order"],
                    [None if name[0] == "(" else name
                     for name in (record.members[index].name for index in orders[1])])
        for sign in set().union(*(member.signs for member in record.members)):
            score.counts[f"proposals with the sign '{sign}'", "seen"] += 1
    if trials[2:]:
        judge_search(score, where, record, reports, trials[2:])


def check_c_family(folder, chooser, count, compiler, suffix):
    is_cxx = suffix == "cpp"
    records = [generate(chooser, f"r{number}", compiler, is_cxx) for number in range(count)]
    prelude = PRELUDE + CXX_PRELUDE * is_cxx
    keep_all = "-fstandalone-debug" if "clang" in compiler else "-femit-class-debug-always"
    path = f"{folder}/{compiler}.{suffix}"
    built = compile_source(
        [*COMPILERS[compiler], "-gdwarf-5", keep_all], path,
        prelude + "struct any { int kept; } any;\n" + "".join(
            each.source(each.name, each.declarations) + f"struct {each.name} v{each.name};\n"
            for each in records))
    reported = layoutdump("--reorder", "--keep", "kept", built)
    unrestricted = layoutdump("--ignore-intent", built)

    trials = [trials_of(each, reported[each.name]["reorder"]) for each in records]
    # The same rules, but in an object that ElfObject can read.
    command = [part + "-elf" * part.endswith("windows-gnu") for part in COMPILERS[compiler]]
    answers = ElfObject(compile_source(
        command, f"{folder}/{compiler}-all.{suffix}", prelude + "".join(
            measuring_source(each, texts) for each, (_, texts) in zip(records, trials))))

    score = Score()
    for each, (orders, _) in zip(records, trials):
        judge_record(score, f"{path}: {each.name}", each,
                     (reported[each.name], unrestricted[each.name]), orders,
                     answers.numbers(each.name))
    return score


def build_go(folder, name, lines):
    with open(f"{folder}/{name}.go", "w") as source:
        source.write("\n".join(["package main", 'import "unsafe"', *lines, ""]))
    run("go", "build", "-o", name, f"{name}.go", cwd=folder,
        env={**os.environ, "GO111MODULE": "off", "GOFLAGS": ""})
    return f"{folder}/{name}"


def check_go(folder, chooser, count):
    kinds = ["bool", "int16", "int32", "int64", "string", "*Peer", "[3]byte", "map[string]Peer",
             "func(Peer) error", "struct{}", "struct{}"]
    records = {f"R{number}": [f"F{index} {chooser.choice(kinds)}"
                              for index in range(chooser.randint(2, 4))] for number in range(count)}
    prelude = ["type Peer struct{ n int }", "var _ unsafe.Pointer"]
    reported = layoutdump("--reorder", "-t", "main.R*", build_go(folder, "types", [
        *prelude, *(f"type {name} struct {{ {'; '.join(fields)} }}; var v{name} {name}"
                    for name, fields in records.items()),
        f"func main() {{ println({', '.join(f'&v{name}' for name in records)}) }}"]))

    calls = []
    for name, fields in records.items():
        proposal = reported[f"main.{name}"]["reorder"]
        pasted = [member["declaration"] for member in proposal["members"]] if proposal else fields
        calls.append("println(" + ", ".join(
            f"unsafe.Sizeof(struct {{ {'; '.join(order)} }}{{}})"
            for order in [pasted, *itertools.permutations(fields)]) + ")")
    program = build_go(folder, "sizes", [*prelude, "func main() {", *calls, "}"])

    score = Score()
    for name, line in zip(records, run("sh", "-c", '"$0" 2>&1', program).splitlines()):
        pasted, *others = map(int, line.split())
        record = reported[f"main.{name}"]
        promised = record["savings"] is not None and record["size"] - record["savings"]
        score.judge("Go's promised and smallest size", f"{folder}/types.go: {name}",
                    (promised, promised), (pasted, min(others)))
    return score


def check_file(job):
    folder, seed, count, compiler, suffix = job
    chooser = random.Random(f"{seed} {compiler} {suffix}")
    if suffix == "go":
        return check_go(folder, chooser, count)
    return check_c_family(folder, chooser, count, compiler, suffix)


def main():
    options = parse_arguments(__doc__, usual_count=90)
    builds = [(compiler, "c") for compiler in COMPILERS] + \
        [(compiler, "cpp") for compiler in ALSO_AS_CXX] + [("go", "go")]
    score = score_in_parallel(check_file, [(options.folder, options.seed, options.count, *build)
                                           for build in builds])
    score.require(score.counts["promised size", "right"] >= 500, "too few orders were proposed")
    score.require(score.share("not refused", "unknown") < 0.01, "too many types were refused")
    score.require(score.counts["register map", "right"] > 0, "no register map was generated")
    for sign in ["short array", "record", "empty array", "aligned", "hot", "nontrivial", "kept"]:
        score.require(score.counts[f"proposals with the sign '{sign}'", "seen"] >= 20,
                      f"too few proposals have the sign '{sign}'")
    score.finish()


if __name__ == "__main__":
    main()
