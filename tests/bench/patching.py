"""Measures patching, and what is left to pay once hooks are turned off."""

import re
from collections.abc import Sequence

from figures import Figure
from measures import Figures
from runner import Failure, Runner
from workloads import EMPTY_HOOKS_C, Workload


def coverage(run: Runner, workload: Workload, skipped_percent: float) -> Figures:
    run.record(run.ftr, workload, "-P", ".")
    info = run.text(run.read_command(run.ftr, "info"))
    if not (tally := re.search(r"patched (\d+) functions, skipped (\d+)", info)):
        raise Failure("ftr info does not say how many functions were patched")
    patched, skipped = int(tally[1]), int(tally[2])
    yield Figure(f"skipped of {patched + skipped} functions", "%",
                 100 * skipped / (patched + skipped), at_most=skipped_percent)


def beside_empty_hooks(run: Runner, workload: Workload, options: Sequence[str],
                       ratio: float) -> Figures:
    """The whole recording, beside the same binary with hooks that only return."""
    preloaded = ["env", f"LD_PRELOAD={run.binary(EMPTY_HOOKS_C)}", *run.command(workload)]
    ftr, empty = run.medians(lambda: run.record(run.ftr, workload, *options),
                             lambda: run.seconds(preloaded))
    if not run.calls(run.ftr):
        raise Failure("no call was recorded")
    yield Figure(f"record {' '.join(options)}", "ms", ftr * 1e3, empty * 1e3, "empty hooks",
                 ratio_at_most=ratio)
