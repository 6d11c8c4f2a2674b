"""layoutdump beside llvm-pdbutil, on a generated PDB and on one that MSVC made."""

import random
import re
import subprocess
from pathlib import Path

from measure import Runner, Table
from speed import compare

CLASSES = 10000
TESTS = Path(__file__).resolve().parents[1]


def llvm_tool(name):
    return name + "-" + re.search(r"LLVM_VERSION=(\d+)", (TESTS / "tools.env").read_text())[1]


def generated_pdb(folder):
    """Classes with members, methods and bases, of which some are virtual."""
    rng = random.Random(1)
    kinds = ["char", "short", "int", "long long", "double", "void *", "const char *"]
    with open(folder / "classes.cpp", "w") as source:
        for n in range(CLASSES):
            base = rng.choice(["", "", ": ", ": ", ": ", ": virtual "]) if n % 5 else ""
            members = "".join(f"{rng.choice(kinds)} m{i}; " for i in range(rng.randint(2, 9)))
            methods = "".join(
                f"{rng.choice(['', '', 'virtual '])}void f{n}_{i}({rng.choice(kinds)}); "
                for i in range(rng.randint(0, 5))
            )
            base = base and f"{base}C{n - 1}"
            print(f"struct C{n} {base} {{ {members}{methods}}} *p{n};", file=source)
    subprocess.run(
        [
            llvm_tool("clang"),
            "--target=x86_64-pc-windows-msvc",
            "-g",
            "-gcodeview",
            "-fstandalone-debug",
            "-c",
            "classes.cpp",
            "-o",
            "classes.obj",
        ],
        cwd=folder,
        check=True,
    )
    subprocess.run(
        [llvm_tool("lld-link"), "/dll", "/noentry", "/nodefaultlib", "/debug", "classes.obj"],
        cwd=folder,
        check=True,
    )
    return folder / "classes.pdb"


def run(bench):
    real = Path(subprocess.check_output([TESTS / "corpus" / "fetch_windows.sh"], text=True).strip())
    table = Table(
        "Work", "layoutdump", "Peer", "Its cost", "Times as fast (target)", "Times less memory"
    )
    for name, path, known in [
        (f"{CLASSES:,} classes", generated_pdb(bench.scratch), f"C{CLASSES - 1}"),
        ("conpty.pdb", real / "node-pty/win32-x64/conpty.pdb", "_OVERLAPPED"),
        ("libcrypto's PDB", real / "openssl/libcrypto-4-x64.pdb", "evp_pkey_st"),
    ]:
        compare(
            table,
            f"`--all`, {name}",
            Runner("layoutdump", [bench.layoutdump, "--all", path], known),
            [
                Runner(
                    "`llvm-pdbutil dump -types`",
                    [llvm_tool("llvm-pdbutil"), "dump", "-types", path],
                    known,
                )
            ],
            2,
        )
    return table.is_met
