#!/usr/bin/env python3
"""Usage: compare_holes.py PAHOLE_OUTPUT SOURCE_VIEW

Checks that the source view has a gap over every hole and every tail padding that pahole prints.
The two cut a run of unused bits in different places, so they are compared as ranges of bits.
"""
import collections
import re
import sys

POSITION = re.compile(r"/\* +(\d+)(?:[.:] ?(\d+))? +(\d+)(b?) \*/")


def definitions(path):
    """The name and the inner lines of each struct or union that has a tag."""
    with open(path, errors="replace") as stream:
        for found in re.finditer(r"^(?:struct|union) (\w+) \{.*\n((?:[ \t].*\n|\n)*)\}",
                                 stream.read(), re.M):
            yield found[1], found[2].splitlines()


def pahole_holes(lines):
    """A hole starts where the member before it ends. A body's position is on its last line."""
    holes, end, size = [], 0, None
    for line in lines:
        position = POSITION.search(line)
        width = re.search(r":(\d+)(?: __attribute__.*)?;", line)
        hole = re.search(r"XXX (\d+) (bit|byte)s? hole", line)
        total = re.match(r"\t/\* (size|padding): (\d+)", line)
        if position:
            start = 8 * int(position[1]) + int(position[2] or 0)
            end = start + (int(width[1]) if width else 8 * int(position[3]))
        elif hole:
            holes.append((end, end + int(hole[1]) * (8 if hole[2] == "byte" else 1)))
            end = holes[-1][1]
        elif total and total[1] == "size":
            size = int(total[2])
        elif total:
            holes.append((8 * (size - int(total[2])), 8 * size))
    return holes


def view_gaps(lines):
    """A gap starts where the row before it ends. A body's position is on its first line."""
    gaps, end, body_ends = [], 0, []
    for line in lines:
        position = POSITION.search(line)
        if position:
            start = 8 * int(position[1]) + int(position[2] or 0)
            end = start + int(position[3]) * (1 if position[4] else 8)
        if re.search(r"\{ *(/\*.*)?$", line.split(";")[0]) and "}" not in line:
            body_ends.append(end)
            end = start if position else end
        elif line.lstrip().startswith("}"):
            end = body_ends.pop()
        for count, unit in re.findall(r"(?:hole|tail): (\d+) (bytes|bits)", line):
            gaps.append((end, end + int(count) * (8 if unit == "bytes" else 1)))
            end = gaps[-1][1]
    return gaps


def covers(gaps, hole):
    reached = hole[0]
    for start, end in sorted(gaps):
        if start <= reached:
            reached = max(reached, end)
    return reached >= hole[1]


def main(pahole_path, view_path):
    layouts = collections.defaultdict(list)
    for name, lines in definitions(view_path):
        layouts[name].append(view_gaps(lines))
    types = count = 0
    missing = []
    for name, lines in definitions(pahole_path):
        holes = pahole_holes(lines)
        types += 1
        count += len(holes)
        # Where a name has several layouts, one of them must have all the holes.
        missing += min(([f"{name}: bits {hole[0]} to {hole[1]}" for hole in holes
                         if not covers(gaps, hole)] for gaps in layouts[name]),
                       key=len, default=[f"{name}: not in the view"])
    print(*missing, f"{types} types, {count} holes in pahole's output, {len(missing)} missing",
          sep="\n")
    return bool(missing) or count == 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
