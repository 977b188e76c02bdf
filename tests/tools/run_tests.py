"""Runs the unit tests and the end-to-end tests, and ends with one line of totals."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

END_TO_END = Path(__file__).resolve().parents[1] / "e2e"
UNIT_TIMEOUT = 300
CMOCKA_OUTCOMES = {"OK": "passed", "FAILED": "failed", "ERROR": "failed", "SKIPPED": "skipped"}
# A sanitizer's usual status of 1 would pass for ftr refusing bad input.
SANITIZER_OPTIONS = {
    # It guesses the size of a late library's thread-local storage, and a wrong guess crashes it.
    "ASAN_OPTIONS": "abort_on_error=1:intercept_tls_get_addr=0",
    "UBSAN_OPTIONS": "abort_on_error=1:print_stacktrace=1",
}


def with_exit_status(tally: Counter[str], status: int) -> Counter[str]:
    """A crash, a leak or a run that found no test is a failure that no test case reports."""
    if not tally["failed"] and (status or not sum(tally.values())):
        tally["failed"] = 1
    return tally


def run_unit_test(binary: str) -> Counter[str]:
    try:
        result = subprocess.run([binary], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, errors="replace", timeout=UNIT_TIMEOUT)
    except subprocess.TimeoutExpired:
        print(f"{binary}: no end after {UNIT_TIMEOUT} s", flush=True)
        return Counter(failed=1)
    # The summary at the end names the failed and the skipped again.
    cases = re.sub(r"(?s)test\(s\) run\..*?(?=Running \d+ test|\Z)", "", result.stdout)
    words = re.findall(r"\[ +(OK|FAILED|ERROR|SKIPPED) +\] \w", cases)
    tally = with_exit_status(Counter(CMOCKA_OUTCOMES[word] for word in words), result.returncode)
    details = result.stdout if tally["failed"] or tally["skipped"] else ""
    print(f"{details}{Path(binary).name}: {'FAILED' if tally['failed'] else 'ok'}", flush=True)
    return tally


def junit_outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def run_end_to_end(jobs: int, flags: list[str]) -> Counter[str]:
    with tempfile.TemporaryDirectory(prefix="ftr-tests-") as folder:
        report = Path(folder) / "junit.xml"
        status = subprocess.call([sys.executable, "-B", "-m", "pytest", str(END_TO_END), "-q",
                                  "-rfEs", "--tb=short", f"-n{jobs}", f"--junitxml={report}",
                                  f"--basetemp={folder}/work", *flags])
        if not report.exists():
            print("pytest did not run; ./configure --install-test-deps installs it")
            return Counter(failed=1)
        cases = ElementTree.parse(report).iter("testcase")
        return with_exit_status(Counter(map(junit_outcome, cases)), status)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--unit", nargs="*", default=[], metavar="BINARY")
    parser.add_argument("pytest_flags", nargs="*")
    options = parser.parse_args()
    for name, value in SANITIZER_OPTIONS.items():
        os.environ.setdefault(name, value)

    tally: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for result in pool.map(run_unit_test, options.unit):
            tally += result
    tally += run_end_to_end(options.jobs, options.pytest_flags)
    print(f"{tally['passed']} passed, {tally['failed']} failed, {tally['skipped']} skipped")
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
