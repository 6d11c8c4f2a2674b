#!/usr/bin/env python3
"""Runs the whole program on damaged files, each under a cap on memory and time.

Every run must end with an exit code of the program's own, say why if that is 2 or 3, and keep
control characters out of what it prints. A file that fails is kept in FOLDER.
"""

import argparse
import collections
import functools
import os
import random
import re
import resource
import signal
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import seeds

SECONDS = 10
MEGABYTES = 1024
PIECE = 1 << 16
WAYS = ["--long --reorder --generated", "--format json --expand", "--format html", "--summary",
        "--format asserts", "--at 9", "check --format sarif", "check --no-padding", "locate",
        "-t Joined -t Box -t node_t", "--no-index", "--all", "--format source --reorder"]
EXTREMES = [0, 1, 0x7f, 0x80, 0xff, 0x7fff, 0xffff, 2**31 - 1, 2**32 - 16, 2**32 - 1, 2**40,
            2**63, 2**64 - 1]
PRINTABLE = bytes([9, 10, *range(0x20, 0x7f), *range(0x80, 0x100)])
C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")


def has_control(text):
    return bool(text.translate(None, PRINTABLE) or not text.isascii() and C1_CONTROL.search(text))


def read_output(stream):
    """Returns its start, and whether it has a control character. It can be very long."""
    stream.seek(0)
    start = piece = stream.read(PIECE)
    last_byte = b""
    while piece and not has_control(last_byte + piece):
        last_byte, piece = piece[-1:], stream.read(PIECE)
    return start, bool(piece)


def regions(data):
    """The whole file, a trace's or a PDB's blocks, and a 64-bit ELF's sections and their table."""
    found = [(0, len(data)), (0, min(len(data), 512))]
    if data.startswith(b"LDTRACE"):
        found += [(start, 1024) for start in range(1 << 14, len(data), 4096)]
    if data.startswith(b"Microsoft C/C++ MSF"):  # most of its blocks are nearly empty
        blocks = [(start, len(data[start:start + 4096].rstrip(b"\0")))
                  for start in range(0, len(data), 4096)]
        found += [block for block in blocks if block[1]]
    if data[:6] == b"\x7fELF\x02\x01":
        table, count = struct.unpack_from("<Q12xH", data, 0x28)
        found.append((table, 64 * count))
        for index in range(count):
            kind, flags, start, size = struct.unpack_from("<4xIQ8xQQ", data, table + 64 * index)
            if size > 64 and kind != 8:
                found += [(start, size)] * (1 if flags & 2 else 3)
    return found


def mutate(data, rng):
    start, size = rng.choice(regions(data))
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 4, 16])):
        at = start + rng.randrange(size)
        kind = rng.randrange(20)
        if kind == 0:
            return data[:at]
        if kind == 1:  # as a file that was sized but not yet written
            piece = bytes(rng.choice([64, 4096]))
        elif kind < 4:
            piece = data[start + rng.randrange(size):][:rng.choice([2, 4, 16])]
        elif kind < 9:
            piece = rng.choice(EXTREMES).to_bytes(8, "little")[:rng.choice([1, 2, 4, 8])]
        else:
            piece = bytes([rng.choice([rng.randrange(256), data[at] ^ 1 << rng.randrange(8)])])
        piece = piece[:len(data) - at]
        data[at:at + len(piece)] = piece
    return data


@functools.cache
def read_once(path):
    return path.read_bytes()


@functools.cache
def is_sanitized(program):
    return b"__asan_init" in program.read_bytes()


def cap_memory(program):
    """Caps this process, and so each run that it starts. That saves a wrapper around every run.

    A sanitizer reserves terabytes of addresses, so it is given a limit of its own.
    """
    os.environ.update(
        DEBUGINFOD_URLS="", _NT_SYMBOL_PATH="", UBSAN_OPTIONS="exitcode=99",
        ASAN_OPTIONS=f"exitcode=99:quarantine_size_mb=32:hard_rss_limit_mb={2 * MEGABYTES}")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if not is_sanitized(program):
        resource.setrlimit(resource.RLIMIT_AS, (MEGABYTES << 20, MEGABYTES << 20))


def run_capped(command, seconds, output):
    """Time is counted as processor time, so that a busy machine does not look like a hang."""
    with subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE) as child:
        try:
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (seconds, seconds + 1))
            _, errors = child.communicate(timeout=6 * seconds)
        finally:
            child.kill()
    return subprocess.CompletedProcess(command, child.returncode, stderr=errors)


def judge(program, *arguments):
    """Returns the finished run, with only the start of its output, and what is wrong or None.

    The process must have called cap_memory().
    """
    seconds = SECONDS * (6 if is_sanitized(program) else 1)
    try:
        with tempfile.TemporaryFile() as output:  # a large one is slow to read from a pipe
            run = run_capped([program, "-j2", *arguments], seconds, output)
            run.stdout, printed_control = read_output(output)
    except subprocess.TimeoutExpired:
        return None, "hangs"
    if run.returncode == -signal.SIGXCPU:
        return None, "hangs"
    if run.returncode not in range(4):
        return run, f"exit code {run.returncode}: {run.stderr[-1500:].decode(errors='replace')}"
    if b"not enough memory\n" in run.stderr:
        return run, "runs out of memory"
    if run.returncode >= 2 and not run.stderr.startswith(b"layoutdump: "):
        return run, "gives no reason"
    if printed_control or has_control(run.stderr):
        return run, "prints a control character"
    return run, None


def try_mutant(program, originals, ways, seed, number):
    """Returns the exit code, or None for a fault."""
    rng = random.Random(f"{seed} {number}")
    original = rng.choice(originals)
    path = Path(f"{number}-{original.name}")
    path.write_bytes(mutate(read_once(original), rng))
    way = rng.choice(ways)
    run, fault = judge(program, *way.split(), path)
    if fault:
        print(f"layoutdump {way} {path.resolve()}: {fault}", flush=True)
        return None
    path.unlink()
    return run.returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layoutdump", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--file", type=Path, action="append", help="in place of the usual files")
    parser.add_argument("--way", action="append", help="the arguments to put before the file")
    options = parser.parse_args()
    program = options.layoutdump.resolve()
    options.folder.mkdir(exist_ok=True)
    paths = options.file or [*seeds.build_objects(options.folder / "sound"),
                             *sorted((seeds.FIXTURES / "formats").glob("*.json"))]
    originals = [path.resolve() for path in paths]
    os.chdir(options.folder)

    with ProcessPoolExecutor(initializer=cap_memory, initargs=[program]) as pool:
        work = functools.partial(try_mutant, program, originals, options.way or WAYS, options.seed)
        codes = collections.Counter(pool.map(work, range(options.count), chunksize=25))
    print(f"{options.count} files: {codes[0] + codes[1]} answered, {codes[2] + codes[3]} refused, "
          f"{codes[None]} failed")
    return codes[None] > 0 or codes[0] == 0 or codes[2] == 0


if __name__ == "__main__":
    sys.exit(main())
