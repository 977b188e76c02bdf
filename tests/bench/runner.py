"""Builds workloads, runs tracers on them and takes medians."""

import hashlib
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from workloads import FLOOR_C, Program, Workload

Command = Sequence[str | Path]
NO_LOSS = re.compile(r"the times are|ftr paused the|: patched \d|ftr: culled|--cull stopped")


class Unavailable(Exception):
    """A case cannot run on this machine."""


class Failure(Exception):
    """A command failed, or did other work than it should."""


def require(tool: str) -> str:
    if path := shutil.which(tool):
        return path
    raise Unavailable(f"{tool} is not installed; try ./configure --install-bench-deps")


@dataclass(frozen=True)
class Tracer:
    name: str
    path: str

    def command(self, verb: str, trace: Path, *arguments: str | Path) -> Command:
        return [require(self.path), verb, "--no-pager", "-d", trace, *arguments]


class Runner:
    def __init__(self, ftr: Path, work: Path, runs: int, quick: bool) -> None:
        self.ftr = Tracer("ftr", str(ftr.resolve()))
        self.uftrace = Tracer("uftrace", "uftrace")
        self.runs = runs
        self.quick = quick
        self.binaries = work.resolve() / "programs"
        self.scratch = work.resolve() / "scratch"
        self.output = self.scratch / "output"
        self.binaries.mkdir(parents=True, exist_ok=True)

    def clean(self) -> None:
        """Removes the traces and outputs, which take gigabytes."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()

    def seconds(self, command: Command) -> float:
        """Wall time of a command, whose stdout goes to the file `output`."""
        with self.output.open("wb") as output:
            start = time.perf_counter()
            result = subprocess.run(command, cwd=self.scratch, stdin=subprocess.DEVNULL,
                                    stdout=output, stderr=subprocess.PIPE, errors="replace")
            elapsed = time.perf_counter() - start
        # ftr's stderr tells of lost calls, and a run that lost some has no fair time.
        warnings = [line for line in result.stderr.splitlines() if not NO_LOSS.search(line)]
        if result.returncode or (warnings and self.ftr.path in command):
            raise Failure(f"{' '.join(map(str, command))}: status {result.returncode}\n"
                          f"{result.stderr}")
        return elapsed

    def text(self, command: Command) -> str:
        self.seconds(command)
        return self.output.read_text(errors="replace")

    def usage(self, command: Command) -> tuple[float, float]:
        """Wall time and peak resident bytes. A direct child would inherit Python's own peak."""
        report = self.scratch / "usage"
        seconds = self.seconds([require("time"), "-f", "%M", "-o", report, *command])
        return seconds, int(report.read_text()) * 1024

    def medians(self, *trials: Callable[[], float], times: int = 1) -> list[float]:
        """The trials take turns, so that a busy spell slows them all."""
        rounds = [[trial() for trial in trials] for _ in range(self.runs * times)]
        return [median(samples) for samples in zip(*rounds)]

    def binary(self, program: Program) -> Path:
        for source in program.sources:
            if isinstance(source, Path) and not source.exists():
                raise Unavailable(f"{source} is missing; try ./configure --install-bench-deps")
        texts = [source.read_text() if isinstance(source, Path) else source()
                 for source in program.sources]
        flags = ["-g", *program.hooks, *program.flags]
        key = hashlib.sha256(repr((program.compiler, flags, texts)).encode()).hexdigest()
        binary = self.binaries / key[:12] / program.name
        if not binary.exists():
            binary.parent.mkdir(exist_ok=True)
            files = []
            for number, (source, text) in enumerate(zip(program.sources, texts)):
                if not isinstance(source, Path):
                    source = binary.with_name(f"generated{number}.cc")
                    source.write_text(text)
                files.append(source)
            self.seconds([require(program.compiler), "-o", binary, *files, *flags])
        return binary

    def command(self, workload: Workload, hooks: bool = True) -> Command:
        program = workload.program if hooks else workload.program.without_hooks()
        arguments = workload.quick_arguments if self.quick else workload.arguments
        return [self.binary(program), *map(str, arguments)]

    def trace(self, tracer: Tracer) -> Path:
        """Where the tracer's latest recording is."""
        return self.scratch / f"{tracer.name}.data"

    def record_command(self, tracer: Tracer, workload: Workload, *options: str) -> Command:
        """Also removes the last trace, so that this is no part of the time."""
        shutil.rmtree(self.trace(tracer), ignore_errors=True)
        return tracer.command("record", self.trace(tracer), *options, *self.command(workload))

    def read_command(self, tracer: Tracer, verb: str, *options: str | Path) -> Command:
        return tracer.command(verb, self.trace(tracer), *options)

    def record(self, tracer: Tracer, workload: Workload, *options: str) -> float:
        return self.seconds(self.record_command(tracer, workload, *options))

    def read(self, tracer: Tracer, verb: str, *options: str | Path) -> float:
        return self.seconds(self.read_command(tracer, verb, *options))

    def untraced(self, workload: Workload) -> float:
        return self.seconds(self.command(workload, hooks=False))

    def calls(self, tracer: Tracer) -> int:
        report = self.text(self.read_command(tracer, "report", "-f", "call"))
        return sum(int(words[0]) for words in map(str.split, report.splitlines())
                   if words and words[0].isdigit())

    def trace_size(self, tracer: Tracer) -> int:
        return sum(path.stat().st_size for path in self.trace(tracer).rglob("*") if path.is_file())

    def floor(self) -> float:
        """Nanoseconds for two clock reads."""
        return float(self.text([self.binary(FLOOR_C)]))
