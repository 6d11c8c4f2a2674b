#!/usr/bin/env python3
"""Patches generated C and C++ programs, and builds them before and after.

The types have comments, default initialisers and constructors in several styles, some defined in
another file. After the patch each must compile without a warning to the promised size, the program
must print the same values, and every comment must still be with its member.
"""
import collections
import os
import random
import re
import subprocess
from pathlib import Path

from harness import Score, layoutdump, parse_arguments, run, score_in_parallel

SCALARS = ["char", "char", "bool", "short", "int", "int", "long", "double", "unsigned long long"]
BUILDS = [("gcc", "c"), ("clang", "c"), ("g++", "cpp"), ("clang++", "cpp")]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
PRELUDE = """#include <stdbool.h>
#include <stdio.h>
#define NOTED(what)
"""
CXX_PRELUDE = """
inline int counter;
inline int next() { return ++counter; }
struct Ticket { Ticket() : number(next()) {} long number; };
"""


def commented(chooser, name, code):
    """A member's lines. Every comment names its member."""
    above = chooser.choice(["", "", f"// about {name}; isn't it {{ odd\n",
                            f"/* about {name},\n     * in two lines */\n",
                            f"\n    /// about {name}\n"])
    beside = chooser.choice(["", "", f" // on {name}", f" /* on {name} */",
                             f" /* on {name},\n                 at length */"])
    return f"{'    ' * bool(above)}{above}    {code}{beside}\n"


def value_for(chooser, kind):
    return "true" if kind == "bool" else str(chooser.randint(1, 99))


def c_type(chooser, name):
    """The definition, what the second file adds, and the statements that print an object."""
    body, values, prints = "", [], ""
    for index in range(chooser.randint(3, 9)):
        kind, member = chooser.choice(SCALARS), f"m{index}"
        form = chooser.choice(["{} {};"] * 4 + ["const {} {} NOTED(x);", "{}\n        {};",
                                                "union {{ {} {}; char raw%d[3]; }};" % index])
        body += commented(chooser, member, form.format(kind, member))
        values.append(f".{member} = {value_for(chooser, kind)}")
        prints += f'printf(" %ld", (long)v.{member}); '
    is_alias = chooser.random() < 0.3
    text = f"typedef struct {{\n{body}}} {name};\n" if is_alias else \
        f"struct {name}\n{{\n{body}}};\ntypedef struct {name} {name};\n"
    return text, "", f"{name} v = {{{', '.join(values)}}}; {prints}"


def initializer_list(chooser, entries):
    style = chooser.randrange(4)
    if style < 3 or not entries:
        separator = [", ", ",\n          ", "\n        , "][style % 3]
        return " : " * bool(entries) + separator.join(entries)
    return "\n        : " + "          ".join(
        f"{entry}{',' * (entry != entries[-1])} // on {re.split('[({]', entry)[0]}\n"
        for entry in entries)


def expression(chooser, kind, earlier, has_parameter):
    """Now and then one that only works in the present order."""
    luck = chooser.random()
    if luck < 0.04 and earlier:
        return f"static_cast<{kind}>({chooser.choice(earlier)})"
    if luck < 0.08:
        return f"static_cast<{kind}>(next())"
    return f"static_cast<{kind}>(n)" if has_parameter and luck < 0.5 else value_for(chooser, kind)


def cxx_type(chooser, name):
    body, entries, prints, scalars = "", [], "", []
    for index in range(chooser.randint(3, 9)):
        kind, member = chooser.choice(SCALARS + ["Ticket"]), f"m{index}"
        code = f"{chooser.choice(['', '', '', 'mutable '])}{kind} {member}"
        if kind != "Ticket":
            has_default = chooser.random() < 0.5
            if has_default:
                code += chooser.choice([" = {}", "{{{}}}", " NOTED(x) = {}"]).format(
                    expression(chooser, kind, scalars, False))
            if not has_default or chooser.random() < 0.3:
                entries.append(chooser.choice(["{}({})", "{}{{{}}}"]).format(
                    member, expression(chooser, kind, scalars, True)))
            scalars.append(member)
        body += commented(chooser, member, code + ";")
        body += f"    int get{index}() const {{ return '}}'; }}\n" * (chooser.random() < 0.1)
        prints += f'printf(" %ld", (long){member}{".number" * (kind == "Ticket")}); '
    rest = f"(int n){initializer_list(chooser, entries)} {{ (void)n; }}\n"
    is_outside = chooser.random() < 0.4
    constructor = f"    explicit {name}" + ("(int n);\n" if is_outside else rest)
    text = f"class {name} {{\npublic:\n{constructor}    void print() const {{ {prints}}}\n" \
           f"{chooser.choice(['private:', 'public:'])}\n{body}}};\n"
    return text, f"{name}::{name}{rest}" * is_outside, f"{name} v(7); v.print();"


def write_program(folder, chooser, count, suffix):
    is_cxx = suffix == "cpp"
    names = [f"T{number}" for number in range(count)]
    types = [(cxx_type if is_cxx else c_type)(chooser, name) for name in names]
    (folder / "types.h").write_text(
        PRELUDE + CXX_PRELUDE * is_cxx + "\n".join(text for text, _, _ in types))
    (folder / f"more.{suffix}").write_text(
        '#include "types.h"\n' + "".join(more for _, more, _ in types))
    (folder / f"main.{suffix}").write_text('#include "types.h"\nint main(void)\n{\n' + "".join(
        f'    {{ printf("{name} %zu", sizeof({name})); {use} puts(""); }}\n'
        for name, (_, _, use) in zip(names, types)) + "}\n")


def build_and_run(folder, compiler, suffix):
    """For each type, its size and its values."""
    for unit in ("main", "more"):
        run(compiler, "-g", *WARNINGS, *["-std=c++17"] * (suffix == "cpp"), "-c",
            f"{unit}.{suffix}", cwd=folder)
    run(compiler, "main.o", "more.o", "-o", "program", cwd=folder)
    rows = [line.split() for line in run(folder.resolve() / "program").splitlines()]
    return {name: (int(size), values) for name, size, *values in rows}


def strayed_comments(text):
    """The comments that are no longer just above or beside their member."""
    above = re.findall(r"about (m\d+)(?:.*lines \*/|[^,\n]*|,\n.*)\n(?:.*?|.*\n.*?)\b(m\d+)", text)
    beside = re.findall(r"^[^/\n]*?\b(m\d+)\b[^/\n]*/[/*] on (m\d+)", text, re.M)
    return [pair for pair in above + beside if pair[0] != pair[1]]


def read_sources(folder, suffix):
    return (folder / "types.h").read_text() + (folder / f"more.{suffix}").read_text()


def check_program(job):
    root, seed, count, compiler, suffix = job
    folder = Path(root, compiler)
    folder.mkdir()
    write_program(folder, random.Random(f"{seed} {compiler}"), count, suffix)
    before, old_text = build_and_run(folder, compiler, suffix), read_sources(folder, suffix)
    reported = layoutdump("--reorder", folder / "program")
    patched = subprocess.run([os.environ["LAYOUTDUMP"], "--format", "patch", "program"], cwd=folder,
                             capture_output=True, text=True, check=True)
    declined = dict(re.findall(r"(T\d+): not patched, because (.*)", patched.stderr))

    score = Score()
    score.judge("sources are only read", folder, read_sources(folder, suffix) == old_text, True)
    run("patch", "-p1", "--fuzz=0", input=patched.stdout, cwd=folder)
    after, new_text = build_and_run(folder, compiler, suffix), read_sources(folder, suffix)
    score.judge("no line is added", folder, new_text.count("\n"), old_text.count("\n"))
    score.judge("no word is lost", folder,
                collections.Counter(re.findall(r"\w+", new_text)) ==
                collections.Counter(re.findall(r"\w+", old_text)), True)
    score.judge("comments stay with members", folder, strayed_comments(new_text), [])
    for name, (size, values) in before.items():
        where, proposal = f"{folder}: {name}", reported[name]["reorder"]
        score.judge("same values", where, after[name][1], values)
        if name in declined:
            score.judge("declined for an initialiser", where,
                        declined[name].startswith("the initialiser"), True)
        is_patched = proposal and name not in declined
        score.judge("promised size" if is_patched else "same size", where, after[name][0],
                    proposal["size"] if is_patched else size)
    return score


def main():
    options = parse_arguments(__doc__, usual_count=170)
    score = score_in_parallel(check_program, [(options.folder, options.seed, options.count, *build)
                                              for build in BUILDS])
    score.require(score.counts["promised size", "right"] >= 300, "too few types were patched")
    score.require(score.counts["declined for an initialiser", "right"] > 0, "no type was declined")
    score.finish()


if __name__ == "__main__":
    main()
