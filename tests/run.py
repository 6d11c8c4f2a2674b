#!/usr/bin/env python3
"""Usage: LAYOUTDUMP=PROGRAM tests/run.py [FILE.bats | FOLDER]...

Runs the test files side by side, and ends with a count in which skipped tests are shown. With
CI=true a skipped test fails the run, since CI installs every tool.
"""
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def list_files(arguments):
    """The files that run a generator or a fuzzer come first, so that short ones fill the end."""
    files = []
    for path in map(Path, arguments or [ROOT / "tests"]):
        files += sorted(path.glob("*.bats")) if path.is_dir() else [path]
    return sorted(files, reverse=True, key=lambda file: (
        bool(re.search("differential/|fuzz/", file.read_text())), file.stat().st_size))


def run_file(file):
    """The lines of a file's report, in the Test Anything Protocol."""
    done = subprocess.run(["bats", "--tap", "--timing", file], text=True, errors="replace",
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    lines = [line for line in done.stdout.splitlines() if not re.fullmatch(r"1\.\.\d+", line)]
    if done.returncode != 0 and not any(line.startswith("not ok ") for line in lines):
        lines.append(f"not ok - bats ended with exit code {done.returncode}")
    return [f"# {file.name}", *lines]


def main():
    if "LAYOUTDUMP" not in os.environ or not shutil.which("bats"):
        sys.exit("The tests need bats and a built program: run 'make setup test'.")
    os.environ.setdefault("BATS_TEST_TIMEOUT", "900")
    # A version manager's wrapper can take longer to start than Python itself.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    passed = failed = skipped = 0
    # One more than there are processors, since some tests mostly wait.
    with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
        for job in as_completed([pool.submit(run_file, file) for file in list_files(sys.argv[1:])]):
            print(*job.result(), sep="\n", flush=True)
            results = [line for line in job.result() if line.startswith(("ok ", "not ok "))]
            failed += sum(line.startswith("not ok ") for line in results)
            skipped += sum(line.startswith("ok ") and " # skip" in line for line in results)
            passed += sum(line.startswith("ok ") and " # skip" not in line for line in results)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return failed > 0 or passed + skipped == 0 or (skipped > 0 and os.environ.get("CI") == "true")


if __name__ == "__main__":
    sys.exit(main())
