"""layoutdump beside its own first release, which is built from the history."""

import subprocess
from pathlib import Path

from measure import Runner, Table, cost, race

RELEASE = "5530dd0"
ROOT = Path(__file__).resolve().parents[2]
# Each row has its arguments, its file, a word that must be printed, and the target, if it has one.
ROWS = {
    "`--all`, kernel": ("--all", "vmlinux", "tcp_sock", 1.8),
    "`--all`, ceph-osd": ("--all", "ceph-osd.debug", "OSDMap", 1.4),
    "`--all`, HotSpot": ("--all", "libjvm.debug", "InstanceKlass", None),
    "`-t InstanceKlass`, HotSpot": ("-t InstanceKlass", "libjvm.debug", "_vtable_len", 1.4),
    "`-t tcp_sock`, kernel": ("-t tcp_sock", "vmlinux", "snd_cwnd", 1.4),
}


def build_release(folder):
    folder.mkdir()
    sources = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
    subprocess.run(["tar", "-x", "-C", folder], input=sources, check=True)
    subprocess.run(["make", "-s", "-j2", "-C", folder, "build/layoutdump"], check=True,
                   env={"PATH": "/usr/bin:/bin"})  # without the variables of the make above
    return folder / "build" / "layoutdump"


def run(bench):
    release = build_release(bench.scratch / "release")
    table = Table("Work", "layoutdump", f"Release {RELEASE}", "Times as fast (target)",
                  "Times the memory (limit)")
    seconds = {}
    for work, (arguments, file, evidence, target) in ROWS.items():
        ours, theirs = [Runner(work, [program, *arguments.split(), bench.corpus() / file], evidence)
                        for program in (bench.layoutdump, release)]
        race(ours, theirs)
        seconds[work] = ours.seconds
        table.row(work, cost(ours), cost(theirs),
                  table.judge(theirs.seconds / ours.seconds, target),
                  table.judge(ours.megabytes / theirs.megabytes, at_most=1))
    table.row("`-t InstanceKlass` beside our own `--all`", "", "", table.judge(
        seconds["`--all`, HotSpot"] / seconds["`-t InstanceKlass`, HotSpot"], 1), "")
    return table.is_met
