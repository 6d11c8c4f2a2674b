"""Reverse queries beside --all, BTF beside pahole, and the cost of many -t options."""

import subprocess

from measure import Runner, Table, cost, race
from speed import compile_all

TYPES = 2000
# A reverse query reads what --all reads, so the two differ by little more than the machine's noise.
MAX_COST_BESIDE_ALL = 1.1


def reverse_queries(bench):
    table = Table("Kernel", "Cost", "Times `--all` (limit)")
    kernel = bench.corpus() / "vmlinux"
    everything = Runner("`--all`", [bench.layoutdump, "--all", kernel], "tcp_sock")
    queries = [Runner(f"`{option} {name}`", [bench.layoutdump, option, name, kernel], "tcp_sock")
               for option, name in [("--contains", "list_head"), ("--points-to", "sk_buff")]]
    race(everything, *queries)
    table.row(everything.name, cost(everything), "")
    for query in queries:
        table.row(query.name, cost(query),
                  table.judge(query.seconds / everything.seconds, at_most=MAX_COST_BESIDE_ALL))
    return table.is_met


def raw_btf(bench):
    table = Table("The kernel's raw BTF", "layoutdump", "`pahole -F btf`", "Times as fast (target)")
    raw = bench.scratch / "vmlinux.btf"
    subprocess.run(["objcopy", "-O", "binary", "--only-section=.BTF", bench.corpus() / "vmlinux",
                    raw], check=True)
    for ours, theirs, target in [(["--all"], [], 1),
                                 (["-t", "tcp_sock"], ["-C", "tcp_sock"], None)]:
        runners = [Runner("layoutdump", [bench.layoutdump, *ours, raw], "snd_cwnd"),
                   Runner("pahole", ["pahole", "-F", "btf", *theirs, raw], "snd_cwnd")]
        race(*runners)
        table.row(f"`{' '.join(ours)}`", *map(cost, runners),
                  table.judge(runners[1].seconds / runners[0].seconds, target))
    return table.is_met


def many_names(bench):
    """One -t for each type, so that a cost of names times types would grow a hundredfold."""
    table = Table("One `-t` for each", f"{TYPES:,}", f"{10 * TYPES:,}", "Time grows (limit)")
    for what, pattern, line in [
            ("Struct", "s{}", "struct s{0} {{ int last; }} v{0};"),
            ("Instance of one template", "Box<int, {}>", "Box<int, {0}> v{0};")]:
        runners = []
        for count in TYPES, 10 * TYPES:
            source = bench.scratch / f"names_{len(what)}_{count}.cpp"
            source.write_text("template <class T, int N> struct Box { T last; };\n" +
                              "\n".join(map(line.format, range(count))))
            options = [f"-t{pattern.format(i)}" for i in range(count)]
            runners.append(Runner(what, [bench.layoutdump, *options, *compile_all([source], "g++")],
                                  "last"))
        race(*runners)
        table.row(what, *map(cost, runners),
                  table.judge(runners[1].seconds / runners[0].seconds, at_most=15))
    return table.is_met


def run(bench):
    return all([reverse_queries(bench), raw_btf(bench), many_names(bench)])
