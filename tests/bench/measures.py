"""The ways of measuring. Each takes a runner and a case's parameters, and yields figures."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from figures import Figure
from runner import Failure, Runner, require
from workloads import Workload

Figures = Iterator[Figure]
MB = 1e6
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
MEMORY_LIMIT_MB = 100
# What counts as "the same" between two runs.
NOISE = 1.1


def added_time(run: Runner, workload: Workload, share: float, options: Sequence[str] = (),
               floor_aim: float | None = None, own: Sequence[str] = ()) -> Figures:
    """Wall time that recording adds to each call, with the trace on disk. `own` is for ftr."""
    plain, ftr, uftrace, floor = run.medians(
        lambda: run.untraced(workload),
        lambda: run.record(run.ftr, workload, *options, *own),
        lambda: run.record(run.uftrace, workload, *options),
        run.floor)
    calls, uftrace_calls = run.calls(run.ftr), run.calls(run.uftrace)
    if calls < uftrace_calls * 0.99:
        raise Failure(f"ftr recorded {calls} calls, and uftrace {uftrace_calls}")
    added = (ftr - plain) / calls * 1e9
    yield Figure("time added to a call", "ns", added, (uftrace - plain) / calls * 1e9,
                 ratio_at_most=share)
    yield Figure("time added to a call", "ns", added, floor, "floor", ratio_at_most=floor_aim,
                 is_aim=True)


def option_cost(run: Runner, workload: Workload, options: Sequence[str]) -> Figures:
    """Options that should cost this workload nothing."""
    with_options, without = run.medians(lambda: run.record(run.ftr, workload, *options),
                                        lambda: run.record(run.ftr, workload))
    yield Figure(f"record {' '.join(options)}", "ms", with_options * 1e3, without * 1e3, "plain",
                 ratio_at_most=NOISE)


def scheduling_cost(run: Runner, workload: Workload) -> Figures:
    """Scheduling is recorded unasked, so it should cost nothing."""
    plain, without = run.medians(lambda: run.record(run.ftr, workload),
                                 lambda: run.record(run.ftr, workload, "--no-sched"))
    yield Figure("record", "ms", plain * 1e3, without * 1e3, "--no-sched", ratio_at_most=NOISE)


def recording_time(run: Runner, workload: Workload, share: float,
                   options: Sequence[str] = ()) -> Figures:
    """Such short runs are cheap and noisy, so there are more of them."""
    ftr, uftrace = run.medians(lambda: run.record(run.ftr, workload, *options),
                               lambda: run.record(run.uftrace, workload, *options), times=7)
    yield Figure("whole recording", "ms", ftr * 1e3, uftrace * 1e3, ratio_at_most=share)


def first_calls(run: Runner, workload: Workload, options: Sequence[str] = ()) -> Figures:
    """Wall time, pauses included, by the program's own clock."""
    ftr, uftrace = run.medians(
        lambda: float(run.text(run.record_command(run.ftr, workload, *options))),
        lambda: float(run.text(run.record_command(run.uftrace, workload, *options))), times=7)
    yield Figure("all first calls", "us", ftr / 1e3, uftrace / 1e3, ratio_at_most=1)


def emulation(run: Runner, workload: Workload, millions_a_second: float) -> Figures:
    """--pt=emu on a build without hooks: the program's run, and that with the decoding after it."""
    require("qemu-x86_64")
    plain = replace(workload, program=workload.program.without_hooks())

    def fact(key: str) -> float:
        if not (line := re.search(rf"^# {key} *: ([\d.]+)",
                                  run.text(run.read_command(run.ftr, "info")), re.M)):
            raise Failure(f"the trace does not state its {key}")
        return float(line[1])

    whole, running = run.medians(lambda: run.record(run.ftr, plain, "--pt=emu"),
                                 lambda: fact("elapsed time"))
    instructions = fact("instructions")
    for label, seconds in ("running an instruction", running), ("with its decoding", whole):
        yield Figure(label, "ns", seconds / instructions * 1e9, at_most=1e3 / millions_a_second)


def trace_size(run: Runner, workload: Workload, at_most: float,
               aim: float | None = None) -> Figures:
    sizes = []
    for tracer in run.ftr, run.uftrace:
        run.record(tracer, workload)
        sizes.append(run.trace_size(tracer) / run.calls(tracer))
    yield Figure("bytes a call", "B", sizes[0], sizes[1], at_most=at_most)
    if aim:
        yield Figure("bytes a call", "B", sizes[0], sizes[1], at_most=aim, is_aim=True)


def reading_time(run: Runner, workload: Workload, command: Sequence[str],
                 times_faster: float, aim: float | None = None) -> Figures:
    """A command with its output going to a file."""
    run.record(run.ftr, workload)
    run.record(run.uftrace, workload)
    ftr, uftrace = run.medians(lambda: run.read(run.ftr, *command),
                               lambda: run.read(run.uftrace, *command))
    calls = run.calls(run.ftr)
    figure = Figure("time for a call", "ns", ftr / calls * 1e9, uftrace / calls * 1e9,
                    times_faster=times_faster)
    yield figure
    if aim:
        yield replace(figure, times_faster=aim, is_aim=True)


def main_seconds(run: Runner, *options: str) -> float:
    report = run.text(run.read_command(run.ftr, "report", "-f", "total", *options))
    if not (row := re.search(r"([\d.]+) +(ns|us|ms|s) +main$", report, re.M)):
        raise Failure("the report has no time for main")
    return float(row[1]) * SECONDS[row[2]]


def window_time(run: Runner, workload: Workload, command: str) -> Figures:
    """A command on the middle 1% of a trace."""
    run.record(run.ftr, workload)
    microseconds = main_seconds(run) * 1e6
    window = f"{microseconds * 0.495:.0f}us~{microseconds * 0.505:.0f}us"
    part, whole = run.medians(lambda: run.read(run.ftr, command, "-r", window),
                              lambda: run.read(run.ftr, command))
    yield Figure("-r over 1%", "ms", part * 1e3, whole * 1e3, "whole", ratio_at_most=0.1)


def compensation(run: Runner, workload: Workload) -> Figures:
    """The time of main beside the whole run of a build without hooks."""
    def recorded() -> float:
        run.record(run.ftr, workload)
        return main_seconds(run)

    traced, compensated, plain = run.medians(recorded, lambda: main_seconds(run, "--compensate"),
                                             lambda: run.untraced(workload))
    yield Figure("main as recorded", "ms", traced * 1e3, plain * 1e3, "untraced")
    yield Figure("main with --compensate", "ms", compensated * 1e3, plain * 1e3, "untraced")
    yield Figure("error left by --compensate", "ms", abs(compensated - plain) * 1e3,
                 (traced - plain) * 1e3, "without", ratio_at_most=1 / 4, is_aim=True)


def growth(run: Runner, small: Workload, large: Workload, readers: Sequence[str]) -> Figures:
    """Memory and time for a call, in one long run beside a short one."""
    def usages(workload: Workload) -> list[tuple[float, float]]:
        results = [run.usage(run.record_command(run.ftr, workload))]
        results += [run.usage(run.read_command(run.ftr, reader)) for reader in readers]
        calls = run.calls(run.ftr)
        return [(seconds / calls * 1e9, memory / MB) for seconds, memory in results]

    for name, short, long in zip(["record", *readers], usages(small), usages(large)):
        yield Figure(f"{name}: memory", "MB", long[1], short[1], "short run",
                     at_most=MEMORY_LIMIT_MB, ratio_at_most=NOISE)
        # One run of each is noisier than a median.
        yield Figure(f"{name}: time for a call", "ns", long[0], short[0], "short run",
                     ratio_at_most=1.25)


def pt_decoding(run: Runner, workload: Workload, times_faster: float) -> Figures:
    """Call trees and counts from a perf.data, beside perf's list of its calls and returns."""
    require("qemu-x86_64")
    packets = run.scratch / "perf.data"
    run.record(run.ftr, replace(workload, program=workload.program.without_hooks()), "--pt=emu")
    run.read(run.ftr, "dump", "--format=perf-data", "-o", str(packets))
    importing = run.read_command(run.ftr, "import", packets)
    ftr, perf = run.medians(
        lambda: run.seconds(importing) + run.read(run.ftr, "report", "-f", "call,insn,branch"),
        lambda: run.seconds([require("perf"), "script", "-i", packets, "--itrace=cr"]))
    rows = run.text(run.read_command(run.ftr, "report", "-f", "insn")).splitlines()[2:]
    instructions = sum(int(row.split()[0]) for row in rows)
    if instructions < 1e8 and not run.quick:
        raise Failure(f"the recording has only {instructions} instructions")
    yield Figure("time for an instruction", "ns", ftr / instructions * 1e9,
                 perf / instructions * 1e9, "perf", times_faster=times_faster)
    yield Figure("memory", "MB", run.usage(importing)[1] / MB, at_most=MEMORY_LIMIT_MB)


def html_page(run: Runner, workload: Workload) -> Figures:
    page = run.scratch / "trace.html"
    run.record(run.ftr, workload)
    run.seconds(["sh", "-c", '"$@" 2>&1', "-", *run.read_command(run.ftr, "html", "-o", page)])
    yield Figure("size", "MB", page.stat().st_size / MB, at_most=20)

    browser = [require("chromium"), "--headless", "--disable-gpu", "--disable-quic",
               "--no-first-run", "--disable-background-networking", "--disable-component-update",
               "--disable-sync", f"--user-data-dir={run.scratch}/browser",
               f"--screenshot={run.scratch}/page.png", *["--no-sandbox"] * (os.geteuid() == 0)]
    opened, blank = run.medians(lambda: run.seconds([*browser, page.as_uri()]),
                                lambda: run.seconds([*browser, "about:blank"]))
    yield Figure("opening, less the browser's start", "ms", (opened - blank) * 1e3, at_most=2000)
