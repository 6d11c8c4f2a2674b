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
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def list_files(arguments):
    """Files that run a generator or a fuzzer, or that wait, come first. Short ones end the run."""
    files = []
    for path in map(Path, arguments or [ROOT / "tests"]):
        files += sorted(path.glob("*.bats")) if path.is_dir() else [path]
    return sorted(files, reverse=True, key=lambda file: (
        bool(re.search("differential/|fuzz/|TIMEOUT", file.read_text())), file.stat().st_size))


def run_file(file):
    """The lines of a file's report, in the Test Anything Protocol."""
    start = time.monotonic()
    done = subprocess.run(["bats", "--tap", file], text=True, errors="replace",
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    lines = [line for line in done.stdout.splitlines() if not re.fullmatch(r"1\.\.\d+", line)]
    if done.returncode != 0 and not any(line.startswith("not ok ") for line in lines):
        lines.append(f"not ok - bats ended with exit code {done.returncode}")
    return [f"# {file.name}, in {time.monotonic() - start:.1f} s", *lines]


def choose_python(folder):
    """Tests start Python hundreds of times, and a version manager's takes twice as long to start.

    Compiled modules are kept for the length of the run, outside the source tree.
    """
    Path(folder, "python3").symlink_to(shutil.which("/usr/bin/python3") or sys.executable)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def run_files(files):
    passed = failed = skipped = 0
    # One more than there are processors, since some tests mostly wait.
    with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
        for job in as_completed([pool.submit(run_file, file) for file in files]):
            print(*job.result(), sep="\n", flush=True)
            results = [line for line in job.result() if line.startswith(("ok ", "not ok "))]
            failed += sum(line.startswith("not ok ") for line in results)
            skipped += sum(line.startswith("ok ") and " # skip" in line for line in results)
            passed += sum(line.startswith("ok ") and " # skip" not in line for line in results)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return failed > 0 or passed + skipped == 0 or (skipped > 0 and os.environ.get("CI") == "true")


def main():
    if "LAYOUTDUMP" not in os.environ or not shutil.which("bats"):
        sys.exit("The tests need bats and a built program: run 'make setup test'.")
    os.environ.setdefault("BATS_TEST_TIMEOUT", "900")
    with tempfile.TemporaryDirectory() as folder:
        choose_python(folder)
        return run_files(list_files(sys.argv[1:]))


if __name__ == "__main__":
    sys.exit(main())
