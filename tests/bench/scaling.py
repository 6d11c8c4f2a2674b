"""Time and memory at 1 and 10 times the size, along each way in which an input can grow."""

import functools
import subprocess

from measure import Runner, Table, cost, race
from speed import compile_all, small_objects

# Ten times the input may cost this much more. The excess allows for caches and for sorting.
MAX_GROWTH = 15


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


def rule_sections(folder, count):
    objects = types(folder, count)
    (folder / "rules.ini").write_text("".join(f"[accept]\ntype = last{i}\nreason = known\n"
                                              for i in range(count)))
    return ["check", "--config", folder / "rules.ini", *objects]


def namesakes(folder, count, last_member="char"):
    """Each function has a struct of the same name and another size."""
    return compile_source(folder, "t.c", "".join(
        f"int f{i}(void) {{ struct last0 {{ char a; long b[{i + 1}]; {last_member} c; }} s;"
        " return sizeof s; }\n" for i in range(count)), "gcc")


def namesakes_in_diff(folder, count):
    return ["diff", *namesakes(folder, count), *namesakes(folder / "new", count, "short")]


def namesakes_in_baseline(folder, count, layoutdump):
    command = ["check", "--baseline", folder / "baseline.json", *namesakes(folder, count)]
    subprocess.run([layoutdump, *command, "--update-baseline"], check=True, capture_output=True)
    return command


def type_options(folder, count):
    return [*(f"-tlast{i}" for i in range(count)), *types(folder, count)]


def atomics(folder, count):
    body = " ".join(f"_Atomic long a{i};" for i in range(count))
    return ["--format", "text", "--long",
            *compile_source(folder, "t.c", f"struct last0 {{ {body} }};", "gcc")]


def run(bench):
    table = Table("What grows", "Usual number", "Cost", "At ten times", "Time grows (limit)",
                  "Memory grows (limit)")
    in_baseline = functools.partial(namesakes_in_baseline, layoutdump=bench.layoutdump)
    for number, (name, build, usual, evidence) in enumerate([
            ("Units", units, 500, "own_0_0"),
            ("Types", types, 10000, "last0"),
            ("Members of a type", members, 500, "last0"),
            ("Inheritance depth", inheritance, 10, "last0"),
            ("Input files", small_objects, 500, "own_0_0"),
            ("Type units", type_units, 2000, "last0"),
            ("Sections of the rules file", rule_sections, 500, "last0"),
            ("Layouts of one name, in `diff`", namesakes_in_diff, 300, "last0"),
            ("Layouts of one name, in a baseline", in_baseline, 300, "last0"),
            ("`-t` options", type_options, 500, "last0"),
            ("Atomics, under `--long`", atomics, 2000, "false sharing")]):
        small, large = [Runner(name, [bench.layoutdump, "--format", "json",
                                      *build(bench.scratch / f"growth{number}-{size}", size)],
                               evidence, exit_codes=(0, 1)) for size in (usual, 10 * usual)]
        race(small, large)
        table.row(name, f"{usual:,}", cost(small), cost(large),
                  table.judge(large.seconds / small.seconds, at_most=MAX_GROWTH),
                  table.judge(large.megabytes / small.megabytes, at_most=MAX_GROWTH))
    return table.is_met
