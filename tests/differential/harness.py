"""What the differential tests share: running tools, reading objects, and keeping score."""
import argparse
import collections
import json
import os
import struct
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[:3000]}")
    return done.stdout


def json_report(*arguments):
    return run(os.environ["LAYOUTDUMP"], "--format", "json", *arguments)


def types_by_name(report):
    return {record["name"]: record for record in json.loads(report)["types"]}


def layoutdump(*arguments):
    return types_by_name(json_report(*arguments))


class ElfObject:
    """The constants of an unlinked ELF object, which is how a cross compiler gives its answers."""

    def __init__(self, path):
        with open(path, "rb") as stream:
            self.data = stream.read()
        is_64_bit = self.data[4] == 2
        self.big_endian = self.data[5] == 2
        self.order = ">" if self.big_endian else "<"
        table, stride, count = self.unpack("40xQ10xHH" if is_64_bit else "32xI10xHH", 0)
        sections = [self.unpack("4xI16xQQI" if is_64_bit else "4xI8xIII", table + i * stride)
                    for i in range(count)]
        _, start, size, strings = next(section for section in sections if section[0] == 2)
        self.symbols = {}
        for at in range(start, start + size, 24 if is_64_bit else 16):
            if is_64_bit:
                name, section, value, length = self.unpack("I2xHQQ", at)
            else:
                name, value, length, section = self.unpack("III2xH", at)
            if 0 < section < count:
                name += sections[strings][1]
                text = self.data[name:self.data.index(0, name)].decode()
                self.symbols[text] = (sections[section][1] + value, length)

    def unpack(self, layout, offset):
        return struct.unpack_from(self.order + layout, self.data, offset)

    def content(self, name):
        start, length = self.symbols[name]
        return self.data[start:start + length]

    def numbers(self, name):
        """An array of 32-bit numbers."""
        start, length = self.symbols[name]
        return self.unpack(f"{length // 4}I", start)

    def set_bits(self, name):
        """The positions of the bits that are 1, numbered as DW_AT_data_bit_offset does."""
        return [8 * index + bit for index, byte in enumerate(self.content(name)) if byte
                for bit in range(8) if byte >> (7 - bit if self.big_endian else bit) & 1]


class Score:
    """Counts facts by topic as right, unknown or wrong."""

    def __init__(self):
        self.counts = collections.Counter()
        self.faults = []

    def judge(self, topic, where, reported, truth, may_be_unknown=False):
        if reported == truth:
            self.counts[topic, "right"] += 1
        elif reported is None and may_be_unknown:
            self.counts[topic, "unknown"] += 1
        else:
            self.counts[topic, "wrong"] += 1
            self.faults.append(f"{where}: {topic}: reported {reported}, compiler says {truth}")

    def add(self, other):
        self.counts += other.counts
        self.faults += other.faults

    def share(self, topic, verdict):
        total = sum(count for (name, _), count in self.counts.items() if name == topic)
        return self.counts[topic, verdict] / total if total else 0

    def require(self, condition, fault):
        if not condition:
            self.faults.append(fault)

    def finish(self):
        for topic in sorted({topic for topic, _ in self.counts}):
            verdicts = sorted((verdict, count) for (name, verdict), count in self.counts.items()
                              if name == topic)
            print(f"{topic}: " + ", ".join(f"{count} {verdict}" for verdict, count in verdicts))
        print(*self.faults[:20], sep="\n")
        sys.exit(1 if self.faults or not self.counts else 0)


def score_in_parallel(work, jobs):
    total = Score()
    with ProcessPoolExecutor() as pool:
        for score in pool.map(work, jobs):
            total.add(score)
    return total


def parse_arguments(description, usual_count, **choices):
    """Each keyword adds an option, with its values. The first of those is the default."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", help="where the generated files go")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=usual_count)
    for name, values in choices.items():
        parser.add_argument(f"--{name}", choices=values, default=values[0])
    return parser.parse_args()


def leaves(rows):
    """The rows that stand for bytes, from inside bases and anonymous members too."""
    for row in rows:
        if "rows" in row:
            yield from leaves(row["rows"])
        else:
            yield row
