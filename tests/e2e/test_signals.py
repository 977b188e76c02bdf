"""Signals and job control, where ftr stands between the program and those who signal it."""

import contextlib
import ctypes
import fcntl
import os
import pty
import re
import select
import signal
import subprocess
import termios
from pathlib import Path

import pytest

from harness import FTR, TIMEOUT, read_line, require, send, started, wait_until

# It goes to ftr alone and last, so it comes after any signal that ftr passes on by mistake.
LAST = signal.SIGRTMAX
SIGNALS = [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGUSR1, signal.SIGWINCH,
           signal.SIGVTALRM, signal.SIGABRT, signal.SIGPIPE, signal.SIGTSTP, signal.SIGCONT,
           signal.SIGCHLD, signal.SIGRTMIN + 1]


@pytest.fixture(scope="module")
def signalled(build):
    return build("processes/signalled.c")


def order(job, line):
    send(job, line)
    assert read_line(job.stdout) == "done"


@contextlib.contextmanager
def running(ftr, *command, before=()):
    """Yields the job and the program's pid."""
    with started(*before, FTR, "record", *command, stdin=subprocess.PIPE, cwd=ftr.folder) as job:
        yield job, int(read_line(job.stdout))


def stat(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def children(pid):
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            found += [int(path.name)] * (int(stat(path.name)[1]) == pid)
    return sorted(found)


def caught(job, recorder):
    os.kill(recorder, LAST)
    return list(iter(lambda: read_line(job.stdout), f"signal {LAST}"))


def finish(ftr, job):
    order(job, "work 1000")
    assert job.communicate(timeout=TIMEOUT) == ("", "")
    assert job.returncode == 0
    assert ftr.calls()["work"] == 1000


def one_by_one(pids, number):
    for pid in pids:
        os.kill(pid, number)


SENDERS = {
    "group": os.killpg,
    "ftr": os.kill,
    "all": lambda pid, number: one_by_one([pid, *children(pid)], number),
    "all_backwards": lambda pid, number: one_by_one([*children(pid)[::-1], pid], number),
}


@pytest.mark.parametrize("sender, number, place", [
    *((sender, number, "together") for sender in ("group", "ftr") for number in SIGNALS),
    *((sender, signal.SIGRTMIN, place) for sender in SENDERS for place in ("together", "apart"))])
def test_a_signal_arrives_once(ftr, signalled, sender, number, place):
    with running(ftr, signalled, place) as (job, _):
        order(job, f"catch {number}")
        order(job, f"catch {LAST}")
        for _ in range(2):
            SENDERS[sender](job.pid, number)
            assert caught(job, job.pid) == [f"signal {number}"]
        finish(ftr, job)


def test_real_time_signals_keep_their_number_and_value(ftr, signalled):
    number = signal.SIGRTMIN
    with running(ftr, signalled) as (job, _):
        order(job, f"catch {number}")
        order(job, f"catch {LAST}")
        for _ in range(3):
            os.killpg(job.pid, number)
        assert caught(job, job.pid) == [f"signal {number}"] * 3
        assert ctypes.CDLL(None).sigqueue(job.pid, number, ctypes.c_void_p(42)) == 0
        assert caught(job, job.pid) == [f"signal {number} with 42"]


def test_the_signal_of_timeout_arrives_once(ftr, signalled):
    require("timeout")
    with running(ftr, signalled, before=["timeout", "1000"]) as (job, program):
        order(job, f"catch {signal.SIGTERM}")
        order(job, f"catch {LAST}")
        job.send_signal(signal.SIGALRM)
        assert read_line(job.stdout) == f"signal {signal.SIGTERM}"
        assert caught(job, int(stat(program)[1])) == []


def test_only_ftr_itself_goes_by_its_name(ftr, signalled):
    with running(ftr, signalled) as (job, program):
        others = [Path(f"/proc/{pid}") for pid in children(job.pid) if pid != program]
        assert others
        wait_until(lambda: not any(b"ftr" in (path / name).read_bytes() for path in others
                                   for name in ("comm", "cmdline")), "they have other names")
        job.kill()
        wait_until(lambda: not any(path.exists() and stat(path.name)[0] != "Z" for path in others),
                   "they have died with ftr")


def await_stop(job):
    found = []
    wait_until(lambda: found.append(os.waitid(os.P_PID, job.pid, os.WSTOPPED | os.WNOHANG))
               or found[-1], "ftr has stopped")
    return found[-1].si_status


@pytest.mark.parametrize("stopped", ["itself", "group"])
@pytest.mark.parametrize("continued", ["group", "ftr", "program"])
def test_the_job_stops_and_goes_on_with_the_program(ftr, signalled, stopped, continued):
    with running(ftr, "-b", "4k", signalled) as (job, program):
        if stopped == "itself":
            send(job, f"raise {signal.SIGSTOP}")
        else:
            os.killpg(job.pid, signal.SIGSTOP)
        assert await_stop(job) == signal.SIGSTOP
        os.kill({"group": -job.pid, "ftr": job.pid, "program": program}[continued], signal.SIGCONT)
        if stopped == "itself":
            assert read_line(job.stdout) == "done"
        finish(ftr, job)


def test_a_stopped_program_may_be_killed(ftr, signalled):
    with running(ftr, signalled) as (job, program):
        send(job, f"raise {signal.SIGSTOP}")
        await_stop(job)
        os.kill(program, signal.SIGKILL)
        assert job.wait(TIMEOUT) == 137


def test_the_children_of_a_stopped_program_run_on(ftr, signalled):
    script = f"exec 3<&0; ({signalled} <&3; kill -CONT $$) & kill -STOP $$; wait"
    with running(ftr, "-b", "4k", "sh", "-c", script) as (job, _):
        await_stop(job)
        finish(ftr, job)


class Shell:
    """An interactive bash on a terminal of its own."""

    def __init__(self, keyboard):
        self.keyboard = keyboard
        self.unread = ""

    def type(self, keys, answer):
        os.write(self.keyboard, keys.encode())
        while not (match := re.search(answer, self.unread)):
            assert select.select([self.keyboard], [], [], TIMEOUT)[0], self.unread
            self.unread += os.read(self.keyboard, 4096).decode()
        self.unread = self.unread[match.end():]


@pytest.fixture
def shell(ftr):
    require("bash")
    keyboard, terminal = pty.openpty()
    with open(keyboard, "rb"), open(terminal, "rb"), started(
            "bash", "--norc", "--noediting", "-ib", stdin=terminal, stdout=terminal,
            stderr=terminal, cwd=ftr.folder, env={"PS1": "ready>", "HISTFILE": "", "LC_ALL": "C"},
            preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)):
        yield Shell(keyboard)


@pytest.mark.parametrize("pipeline", ["", "| cat"])
def test_ctrl_z_and_ctrl_c(ftr, shell, signalled, pipeline):
    shell.type(f"{FTR} record {signalled} {pipeline}\nwork 1\n", "done")
    shell.type("\x1a", "Stopped")
    shell.type("bg\n", "Stopped")  # It reads the terminal.
    shell.type("fg\nwork 1\n", "done")
    shell.type("\x03", "ready>")
    assert ftr.calls()["work"] == 2


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGTSTP])
def test_the_shell_sees_a_program_stop_itself(ftr, shell, signalled, number):
    shell.type(f"{FTR} record {signalled}\nraise {number}\n", "Stopped")
    shell.type("echo status $?\n", f"status {128 + number}")
    shell.type("fg\n", "done")
    shell.type("\x04", "ready>")
    shell.type("echo status $?\n", "status 0")
