"""Measures the TUI through a pseudo-terminal."""

import contextlib
import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from figures import Figure
from measures import MB, Figures
from runner import Command, Failure, Runner
from workloads import Workload

ROWS, COLUMNS = 50, 160
PATIENCE_SECONDS = 300
ANSWER_MS = 50
ENTER, DOWN, HOME, END, PAGE_UP, PAGE_DOWN = "\r", "j", "\033OH", "\033OF", "\033[5~", "\033[6~"
BACKSPACE, REDRAW = "\x7f", "\x0c"
# The screen is cleared, and then drawn down to the footer's last word.
REDRAWN = rb"\033\[2J.*quit"

# Each item is one key, or the keys of one dialog.
TOUR = [
    "E", END, PAGE_UP, HOME, "s", "s", "s", "s", "/getprop" + ENTER, "N", "g", "E", "L", DOWN,
    ENTER, PAGE_DOWN, PAGE_UP, "u", "u", "u", "u", "u", "c", "l", "n", "P", "N", HOME, "l", "l",
    "l", "c", PAGE_DOWN, PAGE_DOWN, "/duk_destroy_heap" + ENTER, "b", "2", "s", END, ENTER, "r",
    "4", DOWN, DOWN, ENTER, "5", "?q", "tq", "1", "fq",
]


class Session:
    def __init__(self, process: "subprocess.Popen[bytes]", terminal: int) -> None:
        self.process = process
        self.terminal = terminal

    def answer(self, keys: str, pattern: bytes) -> float:
        """Seconds from typing the keys until the output has the pattern."""
        start = time.perf_counter()
        output = b""
        os.write(self.terminal, keys.encode())
        while not re.search(pattern, output, re.DOTALL):
            try:
                if not select.select([self.terminal], [], [], PATIENCE_SECONDS)[0]:
                    raise TimeoutError
                output += os.read(self.terminal, 1 << 16)
            except OSError:
                raise Failure(f"no answer to {keys!r}: {output[-300:]!r}") from None
        return time.perf_counter() - start

    def press(self, keys: str) -> float:
        """Until the work is done and drawn, which a redraw after it shows."""
        return self.answer(keys + REDRAW, REDRAWN)

    def peak_memory(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024


@contextlib.contextmanager
def session(command: Command) -> Iterator[Session]:
    terminal, inside = os.openpty()
    fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    env = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
    with subprocess.Popen(command, stdin=inside, stdout=inside, stderr=inside, env=env) as process:
        os.close(inside)
        try:
            yield Session(process, terminal)
        finally:
            process.kill()
            os.close(terminal)


def until_shown(command: Command, pattern: bytes) -> float:
    start = time.perf_counter()
    with session(command) as tui:
        tui.answer("", pattern)
        return time.perf_counter() - start


def first_screen(run: Runner, workload: Workload) -> Figures:
    run.record(run.ftr, workload)
    run.record(run.uftrace, workload)
    ftr, uftrace = run.medians(
        lambda: until_shown(run.read_command(run.ftr, "tui"), b"main"),
        lambda: until_shown(run.read_command(run.uftrace, "tui"), b"main"))
    yield Figure("first screen", "ms", ftr * 1e3, uftrace * 1e3, ratio_at_most=0.1)


def take_tour(command: Command) -> list[float]:
    """The peak memory, and the times of End in the replay, of new filters and of each key."""
    with session(command) as tui:
        tui.answer("", b"quit")
        tui.press("3")
        end = tui.press(END)
        tui.press("1")
        keys = [tui.press(key) for key in TOUR]
        tui.press("3" + HOME + "E" + PAGE_DOWN * 50 + "/free" + ENTER + "N" * 50)
        tui.answer("F -N malloc~", b"~")
        filters = tui.answer(BACKSPACE + ENTER, b"Reading|Esc")
        tui.press("")
        return [tui.peak_memory(), end, filters, *keys]


def keys(run: Runner, workload: Workload) -> Figures:
    run.record(run.ftr, workload)
    for suffix in "", " -t 10us":
        options = suffix.split()
        tours = [take_tour(run.read_command(run.ftr, "tui", *options)) for _ in range(run.runs)]
        memory, end, filters, *times = [median(samples) for samples in zip(*tours)]
        yield Figure(f"End in the replay{suffix}", "ms", end * 1e3, at_most=ANSWER_MS)
        yield Figure(f"slowest of {len(TOUR)} keys{suffix}", "ms", max(times) * 1e3,
                     at_most=ANSWER_MS)
        yield Figure(f"bar for new filters{suffix}", "ms", filters * 1e3, at_most=ANSWER_MS)
        yield Figure(f"memory{suffix}", "MB", memory / MB, at_most=300)
