#!/usr/bin/env python3
"""Usage: run_examples.py PAGE.md. Runs a page's examples in the current folder.

In a `console` block each "$ " line is run, and must print the lines after it; a line of "..."
stands for any lines. A block that names a file after its language, as in "```ini rules.ini", is
written to that file; if the file is a fixture, the two must be equal.
"""

import difflib
import re
import shutil
import subprocess
import sys
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


def run_session(page, text):
    """Returns how many commands printed something else."""
    failures = 0
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        printed = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, text=True,
                                 stderr=subprocess.STDOUT, check=False).stdout
        pattern = "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line)
                          for line in expected.splitlines(True))
        if re.fullmatch(pattern, printed):
            print(f"ok {command}")
            continue
        failures += 1
        print(f"{page}: {command}", file=sys.stderr)
        sys.stderr.writelines(difflib.unified_diff(expected.splitlines(True),
                                                   printed.splitlines(True), "page", "printed"))
    return failures


def main(page):
    failures = 0
    shutil.copytree(FIXTURES, "fixtures", dirs_exist_ok=True)
    for language, name, text in re.findall(r"^```(\w*) ?(.*)\n((?:.*\n)*?)```$",
                                           page.read_text(), re.M):
        if language == "console":
            failures += run_session(page, text)
        elif name.startswith("fixtures/") and Path(name).read_text() != text:
            print(f"{page}: its copy of {name} differs", file=sys.stderr)
            failures += 1
        elif name:
            Path(name).write_text(text)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
