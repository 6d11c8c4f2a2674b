#!/usr/bin/env python3
"""Usage: bench.py BUILD [PART...]. Prints the tables of docs/performance.md.

Exits with 1 if a target is missed. Run it on a machine that is doing nothing else.
"""

import functools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import census
import pdb_speed
import queries
import release
import scaling
import serial
import speed
import tracing

PARTS = {"speed": speed, "release": release, "serial": serial, "pdb": pdb_speed, "queries": queries,
         "scaling": scaling, "census": census, "trace": tracing}


class Bench:
    def __init__(self, build, scratch):
        self.layoutdump = build / "layoutdump"
        self.floor = build / "floor"
        self.scratch = scratch

    @functools.cache
    def corpus(self):
        fetch = Path(__file__).resolve().parents[1] / "corpus" / "fetch.sh"
        return Path(subprocess.check_output([fetch], text=True).strip())


def describe_machine(bench):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}")
    sys.stdout.flush()
    subprocess.run([bench.layoutdump, "--version"], check=True)
    subprocess.run(["dpkg-query", "-W", "pahole", "gdb", "python3-drgn", "uftrace"], check=False)


def main():
    names = sys.argv[2:] or PARTS
    if len(sys.argv) < 2 or not set(names) <= set(PARTS):
        sys.exit(f"{__doc__}The parts are: {', '.join(PARTS)}")
    os.environ["DEBUGINFOD_URLS"] = ""
    build = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # away from the project's own rules file
        bench = Bench(build, Path(scratch))
        describe_machine(bench)
        return not all([PARTS[name].run(bench) for name in names])


if __name__ == "__main__":
    sys.exit(main())
