"""The share of `--all` that only the main thread can do, which caps what more cores can give."""

import subprocess

from measure import Table

MAX_SERIAL_PERCENT = 15
SAMPLES_PER_SECOND = 997
STACK_BYTES = 16384
# The functions of src/base/parallel.c under which any thread can work.
SHARED = {"produce_next", "run_loop"}
INFLATER = ("decode_huffman_code_block", "adler32")
STREAM = "inflate_in_steps"


def stacks_of(data):
    """Each sample as whether the main thread took it, and the functions on its stack."""
    script = subprocess.check_output(
        ["perf", "script", "--no-inline", "-i", data, "-F", "pid,tid,ip,sym"],
        text=True, errors="replace", stderr=subprocess.DEVNULL)
    for sample in filter(str.strip, script.split("\n\n")):
        heading, *frames = sample.strip().splitlines()
        process, thread = heading.split()[0].split("/")
        yield thread, thread == process, {frame.split()[1].split(".")[0] for frame in frames}


def is_shared(stack):
    return stack & SHARED or any(name.startswith(INFLATER) for name in stack)


def measure(bench, path):
    """A stack that cannot be unwound counts as serial if it is the main thread's. The assembly of
    the inflater has no unwind tables, but the main thread runs it only as one of several."""
    data = bench.scratch / "perf.data"
    subprocess.run(["perf", "record", "-q", "-e", "cpu-clock", "-F", str(SAMPLES_PER_SECOND),
                    "-m", "8M", "--call-graph", f"dwarf,{STACK_BYTES}", "-o", data,
                    bench.layoutdump, "-j2", "--all", path],
                   check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    samples = list(stacks_of(data))
    streams = {thread for thread, is_main, stack in samples if STREAM in stack and not is_main}
    counted = [(is_main, stack) for thread, is_main, stack in samples if thread not in streams]
    return len(counted), sum(is_main and not is_shared(stack) for is_main, stack in counted)


def run(bench):
    table = Table("`--all`", "Samples", "Serial", "Per cent")
    for name, file in [("Kernel", "vmlinux"), ("ceph-osd", "ceph-osd.debug")]:
        total, serial = measure(bench, bench.corpus() / file)
        table.row(name, f"{total:,}", f"{serial:,}",
                  table.judge(100 * serial / total, at_most=MAX_SERIAL_PERCENT))
    return table.is_met
