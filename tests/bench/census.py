"""A census of ten million objects in a 1 GiB heap, beside reading its core file once."""

import subprocess

from measure import Runner, Table, cost, race

PROGRAM = """
#include <cstdio>
#include <sys/prctl.h>
#include <unistd.h>
#include <vector>
struct Point { int x = 1, y = 2; };
struct Shape { virtual ~Shape() {} Shape *parent = nullptr; char kind = 1; Point at; };
struct Small : Shape { long data[5] = {}; };
struct Large : Shape { long data[11] = {}; };
std::vector<Shape *> all;
int main() {
    all.reserve(11000000);
    for (unsigned i = 0, random = 1; i < 11000000; i++) {
        random = random * 1103515245 + 12345;
        all.push_back(random >> 30 & 1 ? static_cast<Shape *>(new Small) : new Large);
    }
    for (unsigned i = 0; i < 11000000; i += 11)
        delete all[i];
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    puts("ready");
    fflush(stdout);
    pause();
}
"""


def run(bench):
    app, core = bench.scratch / "heap", bench.scratch / "core"
    subprocess.run(["g++", "-g", "-O2", "-x", "c++", "-", "-o", app], input=PROGRAM, text=True,
                   check=True)
    with subprocess.Popen([app], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            subprocess.run(["gdb", "-nx", "-batch", "--readnever", "-p", str(process.pid), "-ex",
                            f"gcore {core}"], capture_output=True, check=True)
            # Each object holds one Point, so that count covers both classes.
            by_core, by_pid = [Runner("", [bench.layoutdump, "census", *source], " 10000000 ")
                               for source in (["--core", core, app], ["--pid", str(process.pid)])]
            reading = Runner("", ["sh", "-c", 'dd if="$0" of=/dev/null bs=128K 2>&1', core],
                             "bytes")
            race(by_core, reading, by_pid)
        finally:
            process.kill()

    table = Table(f"Ten million objects; the core has {core.stat().st_size >> 20:,} MiB", "Cost",
                  "Times the reading (limit)")
    table.row("Reading the core, with `dd bs=128K`", cost(reading), "")
    table.row("`census --core`", cost(by_core),
              table.judge(by_core.seconds / reading.seconds, at_most=5))
    table.row("`census --pid`", cost(by_pid), table.judge(by_pid.seconds / reading.seconds))
    core.unlink()
    return table.is_met
