"""Times commands against each other, and prints tables."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field

SECONDS_PER_RACE = 6
MIN_ROUNDS = 3
MAX_ROUNDS = 500


@dataclass
class Runner:
    """A command that must print `evidence`, so that a quick failure cannot pass for speed."""

    name: str
    command: list
    evidence: str
    exit_codes: tuple = (0,)
    times: list = field(default_factory=list)
    megabytes: float = 0
    failure: str = ""

    @property
    def seconds(self):
        return statistics.median(self.times)

    def warm_up(self):
        """Also takes the peak memory: a child of this process would start with Python's."""
        with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as output:
            code = subprocess.call(["time", "-f", "%M", "-o", peak.name, *self.command],
                                   stdout=output, stderr=subprocess.DEVNULL)
            self.megabytes = int(peak.read().split()[-1]) / 1024
            output.seek(0)
            if code not in self.exit_codes:
                self.failure = f"exit code {code}"
            elif not any(self.evidence.encode() in line for line in output):
                self.failure = f"did not print '{self.evidence}'"

    def run(self):
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
        command = [str(word) for word in self.command]
        start = time.perf_counter()
        os.waitpid(os.posix_spawnp(command[0], command, os.environ, file_actions=quiet), 0)
        self.times.append(time.perf_counter() - start)


def race(*runners):
    """The runners take turns, so that a change in the machine's load falls on all alike."""
    for runner in runners:
        runner.warm_up()
        if runner.failure:
            sys.exit(f"{' '.join(map(str, runner.command[:8]))}: {runner.failure}")
    start = time.perf_counter()
    for done in range(MAX_ROUNDS):
        if done >= MIN_ROUNDS and time.perf_counter() - start > SECONDS_PER_RACE:
            break
        for runner in runners:
            runner.run()


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def cost(runner):
    return f"{duration(runner.seconds)}, {runner.megabytes:,.0f} MiB"


class Table:
    """Markdown, printed a row at a time. It remembers whether any target was missed."""

    def __init__(self, *headings):
        self.is_met = True
        print()
        self.row(*headings)
        self.row(*["---"] * len(headings))

    def row(self, *cells):
        print("| " + " | ".join(cells) + " |", flush=True)

    def judge(self, ratio, at_least=None, at_most=None):
        is_met = (at_least is None or ratio >= at_least) and (at_most is None or ratio <= at_most)
        self.is_met &= is_met
        target = at_least or at_most
        shown = f"{ratio:.2f}" if ratio < 2 else f"{ratio:.1f}"
        return shown + (f" ({'' if is_met else 'MISSES '}{target})" if target else "")
