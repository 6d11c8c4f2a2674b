"""The cost of recording a call beside uftrace's, and what replaying and a profile take."""

import subprocess

from measure import Runner, Table, cost, race

CALLS = 10_000_000
PROGRAM = """
#include <cstdio>
#include <cstdlib>
struct Counted {
    Counted() {}
    ~Counted() {}
    void AddRef() { count++; }
    int count = 0;
};
static void step() { Counted object; object.AddRef(); }
int main(int, char **arguments) {
    for (long calls = atol(arguments[1]); calls > 0; calls -= 4)
        step();
    puts("done");
}
"""


def run(bench):
    app = bench.scratch / "calls"
    subprocess.run(["g++", "-g", "-finstrument-functions", "-x", "c++", "-", "-o", app],
                   input=PROGRAM, text=True, check=True)

    def recorder(calls):
        return Runner("`layoutdump trace`", [bench.layoutdump, "trace", "-o", f"{calls}.trace",
                                             "--", app, str(calls)], "done")

    alone = Runner("The program alone", [app, str(CALLS)], "done")
    peer = Runner("`uftrace record --no-libcall`",
                  ["uftrace", "record", "--no-libcall", app, str(CALLS)], "done")
    ours = recorder(CALLS)
    race(alone, peer, ours)
    table = Table("Ten million calls", "Cost", "Added to each call", "Times uftrace's (limit)")
    table.row(alone.name, cost(alone), "", "")
    for runner in (peer, ours):
        added = runner.seconds - alone.seconds
        table.row(runner.name, cost(runner), f"{added / CALLS * 1e9:.0f} ns",
                  table.judge(added / (peer.seconds - alone.seconds), at_most=1)
                  if runner is ours else "")

    race(recorder(CALLS // 10))
    replays = Table("Replay", "One million calls", "Ten million", "Memory grows (limit)")
    for options, last in [([], "`-> main"), (["--objects"], "AddRef")]:
        few, many = [Runner("", [bench.layoutdump, "replay", *options, f"{calls}.trace"], last)
                     for calls in (CALLS // 10, CALLS)]
        race(few, many)
        replays.row(f"`{' '.join(['replay', *options])}`", cost(few), cost(many),
                    replays.judge(many.megabytes / few.megabytes, at_most=1.2))
    return race_profiles(bench) and table.is_met and replays.is_met


def race_profiles(bench):
    """Each reads its own recording of the ten million calls, and must find them all."""
    steps = f" {CALLS // 4} "
    peer = Runner("`uftrace report`", ["uftrace", "report"], steps)
    ours = Runner("`replay --profile`",
                  [bench.layoutdump, "replay", "--profile", f"{CALLS}.trace"], steps)
    race(peer, ours)
    table = Table("A profile of ten million calls", "Cost", "Times uftrace's (limit)")
    table.row(peer.name, cost(peer), "")
    table.row(ours.name, cost(ours), table.judge(ours.seconds / peer.seconds, at_most=1))
    return table.is_met
