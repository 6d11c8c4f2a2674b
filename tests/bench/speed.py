"""layoutdump beside pahole, drgn and gdb."""

import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

from measure import Runner, Table, cost, race

SMALL_OBJECTS = 2000
FLOOR = "the floor"
DRGN = """import drgn, sys
program = drgn.Program()
program.load_debug_info([sys.argv[1]])
print(program.type("struct tcp_sock"))"""


def compile_all(sources, *command):
    """Each object lands beside its source. One compiler driver takes many files."""
    def compile_batch(batch):
        subprocess.run([*command, "-g", "-c", *batch], cwd=batch[0].parent, check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compile_batch, [sources[i:i + 100] for i in range(0, len(sources), 100)]))
    return [source.with_suffix(".o") for source in sources]


def small_objects(folder, count):
    """As in a real build, each has a few types of its own, a shared header's and the system's."""
    rng = random.Random(1)

    def record(name):
        kinds = ["char", "short", "int", "long", "double", "void *", "uint16_t", "FILE *"]
        members = " ".join(f"{rng.choice(kinds)} m{i};" for i in range(rng.randint(2, 9)))
        return f"struct {name} {{ {members} }};\n"

    folder.mkdir()
    (folder / "shared.h").write_text("#include <stdint.h>\n#include <stdio.h>\n" +
                                     "".join(record(f"shared_{i}") for i in range(20)))
    sources = [folder / f"unit_{n}.c" for n in range(count)]
    for n, source in enumerate(sources):
        names = [f"own_{n}_{i}" for i in range(3)]
        uses = names + [f"shared_{i}" for i in rng.sample(range(20), 4)]
        parameters = ", ".join(f"struct {name} *p{i}" for i, name in enumerate(uses))
        source.write_text('#include "shared.h"\n' + "".join(map(record, names)) +
                          f"int use_{n}({parameters}) {{ return p0 && p1; }}\n")
    return compile_all(sources, "gcc")


def compare(table, work, ours, peers, speed, memory=None):
    """The targets are set against the first peer."""
    race(ours, *peers)
    for peer in peers:
        is_rival = peer is peers[0]
        if peer.name == FLOOR:
            slower = f"{ours.seconds / peer.seconds:.1f} times slower"
            table.row("", "", FLOOR, cost(peer), slower, "")
            continue
        table.row(work if is_rival else "", cost(ours) if is_rival else "", peer.name, cost(peer),
                  table.judge(peer.seconds / ours.seconds, speed if is_rival else None),
                  table.judge(peer.megabytes / ours.megabytes, memory if is_rival else None))


def run(bench):
    def ours(evidence, *arguments, exit_codes=(0,)):
        return Runner("layoutdump", [bench.layoutdump, *arguments], evidence, exit_codes)

    def pahole(evidence, options, *files):
        return Runner(f"`pahole {options}".strip() + "`", ["pahole", *options.split(), *files],
                      evidence)

    table = Table("Work", "layoutdump", "Peer", "Its cost", "Times as fast (target)",
                  "Times less memory (target)")
    kernel = bench.corpus() / "vmlinux"
    for name, file, known, speed, memory in [("kernel", "vmlinux", "tcp_sock", 8, 6),
                                             ("HotSpot", "libjvm.debug", "InstanceKlass", 6, 5),
                                             ("ceph-osd", "ceph-osd.debug", "OSDMap", 6, 4)]:
        path = bench.corpus() / file
        compare(table, f"`--all`, {name}", ours(known, "--all", path),
                [pahole(known, "-F dwarf -j2", path),
                 Runner(FLOOR, [bench.floor, path], "DIEs")], speed, memory)

    gdb = ["gdb", "-nx", "-batch", "-ex", "ptype /o struct tcp_sock", kernel]
    compare(table, "`-t tcp_sock`, kernel", ours("snd_cwnd", "-t", "tcp_sock", kernel),
            [Runner("drgn", ["/usr/bin/python3", "-c", DRGN, kernel], "snd_cwnd"),
             Runner("gdb", gdb, "snd_cwnd")], 1.3)
    compare(table, "`--first -t task_struct`, kernel",
            ours("real_parent", "--first", "-t", "task_struct", kernel),
            [pahole("real_parent", "-F dwarf -C task_struct", kernel)], 1)

    objects = small_objects(bench.scratch / "small", SMALL_OBJECTS)
    compare(table, "`-t`, one small object", ours("m1", "-t", "own_0_0", objects[0]),
            [pahole("m1", "-C own_0_0", objects[0])], 1)
    compare(table, f"`check`, {SMALL_OBJECTS:,} small objects",
            ours("own_19", "check", *objects, exit_codes=(1,)),
            [pahole(f"own_{SMALL_OBJECTS - 1}_0", "", *objects)], 2)
    return table.is_met
