"""Measures ftr beside uftrace, and fails if a target is missed. See doc/testing.md."""

import argparse
import os
import re
import sys
from collections import Counter
from pathlib import Path

from cases import CASES
from figures import HEADING
from runner import Failure, Runner, Unavailable


def describe_machine(run: Runner) -> str:
    models = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    method = "a quick run, whose figures mean nothing" if run.quick else f"medians of {run.runs}"
    return (f"{''.join(models[:1])}, {len(os.sched_getaffinity(0))} cores, "
            f"load {os.getloadavg()[0]:.1f}; {method}\n"
            f"floor: two clock reads take {run.medians(run.floor)[0]:.1f} ns")


def run_case(run: Runner, name: str, heading: str) -> str:
    print(heading, flush=True)
    outcome = "met"
    try:
        for figure in CASES[name](run):
            print(f"  {figure.line()}", flush=True)
            if figure.is_missed():
                outcome = "missed"
    except Unavailable as reason:
        print(f"  skipped: {reason}")
        outcome = "skipped"
    except Failure as reason:
        print(f"  FAILED: {reason}")
        outcome = "failed"
    finally:
        run.clean()
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"cases: {', '.join(CASES)}")
    parser.add_argument("--ftr", type=Path, required=True, action="append",
                        help="given again, each case runs with each build in turn")
    parser.add_argument("--work", type=Path, required=True, help="a folder for builds and traces")
    parser.add_argument("--runs", type=int, default=3, help="of each command (3)")
    parser.add_argument("--quick", action="store_true", help="one small run, to try a case")
    parser.add_argument("names", nargs="*", metavar="NAME", help="a case, or how some begin")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be 1 or more")
    for prefix in options.names:
        if not any(name.startswith(prefix) for name in CASES):
            parser.error(f"no case begins with '{prefix}'; they are: {', '.join(CASES)}")

    runs = [Runner(ftr, options.work, 1 if options.quick else options.runs, options.quick)
            for ftr in options.ftr]
    runs[0].clean()
    print(f"{describe_machine(runs[0])}\n\n  {HEADING}")
    outcomes = Counter(run_case(run, name, f"{name}, {run.ftr.path}" if runs[1:] else name)
                       for name in CASES if name.startswith(tuple(options.names or [""]))
                       for run in runs)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["failed"] or (outcomes["missed"] and not options.quick) else 0


if __name__ == "__main__":
    sys.exit(main())
