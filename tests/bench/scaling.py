"""Time and memory at 1 and 10 times the size, along each way in which an input can grow."""

import subprocess

from measure import Runner, Table, cost, race
from speed import compile_all, small_objects

# Ten times the input may cost this much more. The excess allows for caches and for sorting.
MOST_GROWTH = 15


def compile_source(folder, name, text, *command):
    folder.mkdir()
    (folder / name).write_text(text)
    return compile_all([folder / name], *command, "-w", "-fno-eliminate-unused-debug-types")


def many_records(count):
    """Each holds one of the first hundred, so that references cross between type units."""
    return "".join(f"struct last{i} {{ char a; long b; short c; "
                   f"{f'struct last{i % 100} d;' if i >= 100 else ''} }};\n" for i in range(count))


def link(folder, objects):
    (folder / "objects").write_text("\n".join(map(str, objects)))
    subprocess.run(["gcc", "-shared", "-o", folder / "all.so", f"@{folder}/objects"], check=True)
    return [folder / "all.so"]


def units(folder, count):
    return link(folder, small_objects(folder, count))


def types(folder, count):
    return compile_source(folder, "t.c", many_records(count), "gcc")


def members(folder, count):
    body = " ".join(f"{('char', 'long', 'short')[i % 3]} m{i};" for i in range(count))
    return compile_source(folder, "t.c", "".join(f"struct last{i} {{ {body} }};\n"
                                                 for i in range(20)), "gcc")


def inheritance(folder, depth):
    """Only the last class of each chain is asked for: all would make the output quadratic."""
    text = ""
    for chain in range(100):
        text += f"struct c{chain}_0 {{ virtual void f() {{}} }};\n"
        text += "".join(f"struct c{chain}_{i} : c{chain}_{i - 1} {{ char m; void f() {{}} }};\n"
                        for i in range(1, depth))
        text += f"struct last{chain} : c{chain}_{depth - 1} {{}} object{chain};\n"
    return ["-t", "last*", *compile_source(folder, "t.cpp", text, "g++")]


def type_units(folder, count):
    return link(folder, compile_source(folder, "t.cpp", many_records(count), "g++",
                                       "-fdebug-types-section"))


def run(bench):
    table = Table("What grows", "Usual number", "Cost", "At ten times", "Time grows (limit)",
                  "Memory grows (limit)")
    for name, build, usual, evidence in [("Units", units, 500, "own_0_0"),
                                         ("Types", types, 10000, "last0"),
                                         ("Members of a type", members, 500, "last0"),
                                         ("Inheritance depth", inheritance, 10, "last0"),
                                         ("Input files", small_objects, 500, "own_0_0"),
                                         ("Type units", type_units, 2000, "last0")]:
        small, large = [Runner(name, [bench.layoutdump, "--format", "json",
                                      *build(bench.scratch / f"{build.__name__}{size}", size)],
                               evidence) for size in (usual, 10 * usual)]
        race(small, large)
        table.row(name, f"{usual:,}", cost(small), cost(large),
                  table.judge(large.seconds / small.seconds, at_most=MOST_GROWTH),
                  table.judge(large.megabytes / small.megabytes, at_most=MOST_GROWTH))
    return table.is_met
