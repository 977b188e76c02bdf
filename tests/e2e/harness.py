"""Runs ftr and compiles the programs that it traces. The fixtures are in conftest.py."""

import contextlib
import fcntl
import hashlib
import os
import re
import resource
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import outputs

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
FACTORIAL = ROOT / "doc" / "examples" / "factorial.c"
FTR = Path(os.environ.get("FTR", ROOT / "ftr")).resolve()
TIMEOUT = 60
# The command lines that test_pt_commands.py runs in place of test_manual.py.
NEEDS_PT_TRACE = re.compile(r"^import|^annotate|insn|branch|packets|perf-data|--sample |--mappings")
XRAY = "-fxray-instrument -fxray-instruction-threshold=1"
CXX = {"gcc": "g++", "clang": "clang++"}


def require(*tools):
    """Skips the test unless these programs are installed."""
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")


def require_feature(feature):
    """Skips the test unless `ftr --version` lists the feature."""
    if feature not in run(FTR, "--version").stdout.split():
        pytest.skip(f"ftr was built without {feature}")


def require_cpu(flag):
    if flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this CPU lacks {flag}")


@contextlib.contextmanager
def started(*command, env=None, **options):
    """Starts a command in a session of its own, and ends whatever is left of it afterwards.

    `env` is added to the environment; the other options are Popen's. Output is text, in which
    bytes that are not UTF-8 survive as surrogates, unless `encoding=None`.
    """
    pipe = subprocess.PIPE
    options = {"stdin": subprocess.DEVNULL, "stdout": pipe, "stderr": pipe, "encoding": "utf-8",
               **options}
    if options["encoding"]:
        options["errors"] = "surrogateescape"
    with subprocess.Popen([str(word) for word in command], env={**os.environ, **(env or {})},
                          start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run(*command, status=0, input=None, timeout=TIMEOUT, **options):
    """Runs a command to its end, and checks its exit status unless `status` is None."""
    if input is not None:
        options["stdin"] = subprocess.PIPE
    with started(*command, **options) as process:
        stdout, stderr = process.communicate(input, timeout)
    assert status in (None, process.returncode), (
        f"{' '.join(process.args)}\nexited with {process.returncode}, not {status}\n{stderr}")
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def limit(kind, value):
    """A `preexec_fn` that sets a resource limit, as ulimit does."""
    return lambda: resource.setrlimit(kind, (value, value))


def wait_until(condition, what, timeout=TIMEOUT):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting until {what}"
        time.sleep(0.01)


def read_line(pipe):
    """One line, with nothing read ahead."""
    line = b""
    while not line.endswith(b"\n"):
        assert select.select([pipe], [], [], TIMEOUT)[0], f"no more output after {line}"
        byte = os.read(pipe.fileno(), 1)
        assert byte, f"the output ended after {line}"
        line += byte
    return line.decode().rstrip("\n")


def send(recording, line):
    recording.stdin.write(line + "\n")
    recording.stdin.flush()


class Compiler:
    """Compiles each program once in a run, however many tests and workers ask for it."""

    def __init__(self, cache):
        self.cache = cache

    def __call__(self, source, *flags, cc="gcc", name=None):
        """Returns the binary built from `source`, a path that may be relative to tests/programs.

        The flags are `-pg -g` if none are given. C++ sources get the C++ driver of `cc`.
        """
        source = PROGRAMS / source
        if source.suffix in (".cc", ".cpp"):
            cc = CXX.get(cc, cc)
        require(cc)
        command = [cc, str(source), *map(str, flags or ("-pg", "-g"))]
        key = hashlib.sha256(repr((command, name)).encode() + source.read_bytes()).hexdigest()
        folder = self.cache / key[:16]
        folder.mkdir(parents=True, exist_ok=True)
        binary = folder / (name or source.stem)
        with open(folder / ".lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not binary.exists():
                run(*command, "-o", binary, cwd=folder)
        return binary

    def rust(self, source, *flags):
        """Returns the binary, built with rustc's counterpart of -pg."""
        require("rustc")
        binary = self.cache / f"rust{''.join(flags)}-{Path(source).stem}" / Path(source).stem
        binary.parent.mkdir(parents=True, exist_ok=True)
        run("rustc", "-g", "-Zinstrument-mcount", "-Cforce-frame-pointers=yes", *flags, "-o",
            binary, PROGRAMS / source, env={"RUSTC_BOOTSTRAP": "1"})
        if "mcount" not in run("nm", "--undefined-only", binary).stdout:
            pytest.skip("this rustc ignores -Zinstrument-mcount")
        return binary

    def require_flags(self, *flags, cc="gcc"):
        """Skips the test unless the flags, and the libraries they name, build an empty program."""
        try:
            self("empty.c", "-w", *flags, cc=cc)
        except AssertionError:
            pytest.skip(f"{cc} cannot build with {' '.join(flags)}")


class Ftr:
    """Runs ftr in one folder, so the trace is that folder's ftr.data.

    A thread may be pre-empted anywhere, so it records with --no-sched unless `scheduling` is set.
    """

    def __init__(self, folder, scheduling=False):
        self.folder = folder
        self.scheduling = scheduling
        self.data = folder / "ftr.data"

    def complete(self, arguments):
        if self.scheduling or not arguments:
            return arguments
        if arguments[0] in ("record", "live"):
            return (arguments[0], "--no-sched", *arguments[1:])
        if any(isinstance(word, Path) for word in arguments) and not str(arguments[0]).isalpha():
            return ("--no-sched", *arguments)
        return arguments

    def __call__(self, *arguments, **options):
        return run(FTR, *self.complete(arguments), **{"cwd": self.folder, **options})

    def started(self, *arguments, **options):
        return started(FTR, *self.complete(arguments), **{"cwd": self.folder, **options})

    def record(self, *arguments, **options):
        return self("record", *arguments, **options)

    def refuses(self, *arguments, **options):
        """Checks that ftr fails with one line on stderr, and returns the line."""
        result = self(*arguments, status=None, **options)
        assert 0 < result.returncode < 128, result
        assert len(result.stderr.splitlines()) == 1, result.stderr
        return result.stderr.strip()

    def replay(self, *arguments):
        """The lines of replay without its columns: `main() {`, `  leaf();`, `} /* main */`."""
        return outputs.replay_lines(self("replay", "-f", "none", *arguments).stdout)

    def report(self, *arguments):
        """{function: {column heading: value}}, with times in nanoseconds."""
        return outputs.report_rows(self("report", *arguments).stdout)

    def calls(self, *arguments):
        """{function: number of calls}"""
        return outputs.call_counts(self("report", "-f", "call", *arguments).stdout)

    def edges(self, *arguments):
        """{(caller, callee): number of calls}"""
        return outputs.graphviz_edges(self("dump", "--graphviz", *arguments).stdout)
