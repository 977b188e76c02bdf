"""What happens when the program, the recorder, the disk, the trace or the clock fails."""

import contextlib
import fcntl
import json
import os
import pty
import random
import re
import resource
import select
import shutil
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

import outputs
from harness import FTR, TIMEOUT, Ftr, limit, read_line, require, run, send, wait_until

READERS = [["replay"], ["report"], ["graph"], ["slowest"], ["dump"], ["dump", "--chrome"],
           ["dump", "--flame-graph"]]
FINISHED = "finished, caught 0\n"


@pytest.fixture(scope="module")
def obedient(build):
    return build("faults/obedient.c", "-pg", "-O1", "-pthread")


def order(recording, *lines):
    for line in lines:
        send(recording, line)
        assert read_line(recording.stdout) == "done"


def start_recording(ftr, *arguments):
    return ftr.started("record", *arguments, stdin=subprocess.PIPE)


def calls_so_far(ftr, name):
    return outputs.call_counts(ftr("report", "-f", "call").stdout).get(name, 0)


def check_complete(ftr, **wanted):
    report = ftr("report", "-f", "call")
    assert outputs.without_pauses(report.stderr) == ""
    calls = outputs.call_counts(report.stdout)
    assert {name: calls.get(name, 0) for name in wanted} == wanted


def check_loss_is_told(ftr, words):
    assert re.search(words, ftr("info").stdout)
    for command in READERS:
        assert re.search(words, ftr(*command, stdout=subprocess.DEVNULL).stderr), command


# The program dies

@pytest.mark.parametrize("way, number", [
    ("segv", signal.SIGSEGV), ("abort", signal.SIGABRT), ("trap", signal.SIGILL),
    ("overflow", signal.SIGSEGV), ("thread", signal.SIGSEGV)])
def test_a_crash_prints_the_open_calls(ftr, build, way, number):
    stderr = ftr.record(build("faults/crash.c", "-pg", "-pthread"), way, status=128 + number,
                        preexec_fn=limit(resource.RLIMIT_STACK, 8 << 20)).stderr
    assert "doomed" in stderr and "last_words" in stderr
    assert "returned_earlier" not in stderr
    assert len(stderr.splitlines()) < 200
    check_complete(ftr, main=1, doomed=1, returned_earlier=1, last_words=1)


def test_a_busy_program_that_is_killed_keeps_every_call(ftr, build):
    counter = ftr.folder / "count"
    counter.write_bytes(bytes(8))

    def count():
        return int.from_bytes(counter.read_bytes(), "little")

    with ftr.started("record", build("faults/counter.c")) as recording:
        pid = int(read_line(recording.stdout))
        wait_until(lambda: count() > 500_000, "the program is busy")
        os.kill(pid, signal.SIGKILL)
        assert recording.wait(TIMEOUT) == 137
    # The last call may have been entered and not yet have counted itself.
    assert ftr.calls()["step"] - count() in (0, 1)


# ftr gets a signal

@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_ftr_ends_the_program(ftr, obedient, number):
    with start_recording(ftr, obedient) as recording:
        order(recording, "work 1000")
        recording.send_signal(number)
        assert recording.wait(TIMEOUT) == 128 + number
    check_complete(ftr, work=1000, finish=0)


def check_signal_is_caught_once(ftr, recording, send_signal):
    order(recording, "catch")
    send_signal()
    assert read_line(recording.stdout) == "caught"
    order(recording, "work 1000")
    wait_until(lambda: calls_so_far(ftr, "work") == 1000, "the recorder has run again")
    assert recording.communicate(timeout=TIMEOUT)[0] == "finished, caught 1\n"
    assert recording.returncode == 0
    check_complete(ftr, on_signal=1, work=1000, finish=1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_program_that_catches_the_signal_is_recorded_further(ftr, obedient, number):
    with start_recording(ftr, obedient) as recording:
        check_signal_is_caught_once(ftr, recording, lambda: recording.send_signal(number))


def test_ctrl_c_reaches_the_program_once(ftr, obedient):
    keyboard, terminal = pty.openpty()
    with open(keyboard, "wb", 0) as keys, open(terminal, "rb"), ftr.started(
            "record", obedient, stdin=subprocess.PIPE,
            preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)) as recording:
        check_signal_is_caught_once(ftr, recording, lambda: keys.write(b"\x03"))


# The recorder dies

def shared_memory_made_by(pid):
    rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()]
    return [row for row in rows[1:] if int(row[rows[0].index("cpid")]) == pid]


@pytest.mark.parametrize("pending", [None, "work 1000000", "load", "spawn"])
def test_the_program_outlives_a_killed_recorder(ftr, obedient, pending):
    with start_recording(ftr, "-b", "64K", obedient) as recording:
        order(recording, "work 1000")
        wait_until(lambda: calls_so_far(ftr, "work") == 1000, "the first calls are on disk")
        assert shared_memory_made_by(recording.pid)
        if pending:
            # The program then needs the recorder, and is waiting for it when it dies.
            recording.send_signal(signal.SIGSTOP)
            send(recording, pending)
            time.sleep(0.2)
        recording.kill()
        if pending:
            assert read_line(recording.stdout) == "done"
        order(recording, "work 1000000", "thread 100000", "load", "spawn")
        assert recording.communicate(timeout=TIMEOUT) == (FINISHED, "")
        wait_until(lambda: not shared_memory_made_by(recording.pid), "the memory is freed")
    assert ftr.calls()["work"] >= 1000
    check_loss_is_told(ftr, "killed before it finished")


# Space runs out

def check_recording_without_space(ftr, result):
    assert result.stdout == "done\n" + FINISHED
    assert 0 < result.returncode < 128
    assert 0 < ftr.calls()["work"] < 2_000_000
    check_loss_is_told(ftr, "cut short|did not finish|disk|written")


def test_a_limit_on_file_size(ftr, obedient):
    result = ftr.record(obedient, input="work 2000000\n", status=None,
                        preexec_fn=limit(resource.RLIMIT_FSIZE, 200 << 10))
    assert "File too large" in result.stderr
    check_recording_without_space(ftr, result)


def test_a_full_disk(ftr, obedient):
    require("unshare")
    (ftr.folder / "disk").mkdir()
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=256k tmpfs disk"
    if run(*in_namespace, mount, cwd=ftr.folder, status=None).returncode:
        pytest.skip("this user cannot mount a small disk in a private namespace")
    script = f'{mount}; "$0" record -d disk/ftr.data "$1"; s=$?; cp -r disk/ftr.data .; exit $s'
    result = run(*in_namespace, script, FTR, obedient, input="work 2000000\n", cwd=ftr.folder,
                 status=None)
    assert "No space left" in result.stderr
    check_recording_without_space(ftr, result)


def test_a_full_buffer_makes_the_program_wait_and_loses_nothing(ftr, obedient):
    with start_recording(ftr, "-b", "64K", obedient) as recording:
        order(recording, "work 1")
        recording.send_signal(signal.SIGSTOP)
        send(recording, "work 300000")
        assert not select.select([recording.stdout], [], [], 0.3)[0]
        recording.send_signal(signal.SIGCONT)
        assert recording.communicate(timeout=TIMEOUT)[0] == "done\n" + FINISHED
        assert recording.returncode == 0
    check_complete(ftr, work=300_001)
    assert re.search(r"pauses by ftr *: [1-9]", ftr("info").stdout)

    events = json.loads(ftr("dump", "--chrome", "-D", "1", "-F", "main").stdout)["traceEvents"]
    begin, end = [event["ts"] for event in events if event["ph"] in "BE"]
    paused = sum(event["dur"] for event in events if event["ph"] == "X")
    rows = json.loads(ftr("report", "--format=json").stdout)["functions"]
    total, = [row["total"] for row in rows if row["name"] == "main"]
    assert paused > 0
    assert total == pytest.approx((end - begin - paused) * 1000, abs=5)


def test_threads_beyond_the_shared_memory_are_counted(ftr, build):
    program = build("gauntlet/thr_many.c", "-pthread", "-O2", "-pg")
    result = ftr.record("--max-threads", "8", program, "together", status=None)
    assert result.stdout == "sum=10000\n"
    assert 0 < result.returncode < 128
    assert "--max-threads" in result.stderr
    recorded = ftr.calls()["worker"]
    assert 0 < recorded < 2000
    check_loss_is_told(ftr, rf"\b{2000 - recorded} threads")


def test_the_buffers_of_ended_threads_are_used_again(ftr, obedient):
    ftr.record("--max-threads", "4", obedient, input="thread 10\n" * 200)
    check_complete(ftr, in_thread=200, work=2000)


def test_a_child_that_cannot_be_followed_is_counted(ftr, build):
    build.require_flags("-static")
    script = f"{build('empty.c', '-static')}; echo $?"
    assert ftr.record("sh", "-c", script, status=None).stdout == "0\n"
    check_loss_is_told(ftr, r"\b1 program")


# The trace is read while it grows

def test_reading_during_a_recording(ftr, obedient):
    with start_recording(ftr, obedient) as recording:
        for total in (1000, 2000):
            order(recording, "work 1000")
            wait_until(lambda: calls_so_far(ftr, "work") == total, f"{total} calls are shown")
        for command in [*READERS, ["info"]]:
            assert ftr(*command).stdout
        assert "ftr.data" in ftr.refuses("record", "true")
        assert recording.communicate(timeout=TIMEOUT) == (FINISHED, "")
    check_complete(ftr, work=2000, finish=1)


def test_follow_prints_calls_as_they_happen(ftr, obedient):
    with start_recording(ftr, "--no-libcall", obedient) as recording:
        order(recording, "work 1")
        with ftr.started("replay", "--follow", "-f", "none") as follower:
            for _ in range(3):
                while "} /* obey */" not in read_line(follower.stdout):
                    pass
                order(recording, "work 1")
            recording.communicate(timeout=TIMEOUT)
            rest, _ = follower.communicate(timeout=TIMEOUT)
            assert follower.returncode == 0
    assert [line.strip() for line in rest.splitlines()[-2:]] == ["finish();", "} /* main */"]


# The trace is damaged

@pytest.fixture(scope="module")
def intact(tmp_path_factory, obedient):
    ftr = Ftr(tmp_path_factory.mktemp("intact"))
    ftr.record(obedient, input="work 200000\nthread 1000\nwork 200000\n")
    return ftr


@contextlib.contextmanager
def editing(path):
    content = bytearray(path.read_bytes())
    yield content
    path.write_bytes(content)


def copy_trace(intact, ftr):
    """Returns the files, the largest last."""
    shutil.copytree(intact.data, ftr.data, dirs_exist_ok=True)
    return sorted(ftr.data.iterdir(), key=lambda path: path.stat().st_size)


def test_a_trace_cut_short_shows_its_start(ftr, intact):
    with editing(copy_trace(intact, ftr)[-1]) as content:
        del content[len(content) // 2:]
    assert 100_000 < ftr.calls()["work"] < 401_000
    check_loss_is_told(ftr, "damaged|cut")


def test_a_damaged_byte_costs_only_its_chunk(ftr, intact):
    with editing(copy_trace(intact, ftr)[-1]) as content:
        content[len(content) // 4] ^= 1
    assert 300_000 < ftr.calls()["work"] < 401_000
    assert ftr.edges()["main", "finish"] == 1
    check_loss_is_told(ftr, "damaged")


@pytest.mark.parametrize("seed", range(4))
def test_no_damage_is_fatal_or_silent(ftr, intact, seed):
    chance = random.Random(seed)
    whole = intact.calls()
    for _ in range(10):
        with editing(chance.choice(copy_trace(intact, ftr))) as content:
            start = chance.randrange(len(content))
            end = chance.choice([start, start + 1, start + 8, start + 4096, len(content)])
            content[start:end] = chance.choice([b"", b"\xff" * 8, bytes(8), chance.randbytes(64)])
        result = ftr("report", "-f", "call", status=None)
        assert result.returncode in (0, 1, 2), result.stderr
        assert result.stderr or outputs.call_counts(result.stdout) == whole


# The clock misbehaves

def record_clocks(ftr, build, options, step, microseconds):
    """Checks the length of the nap, and that no call is longer than the whole recording."""
    start = time.monotonic_ns()
    result = ftr.record(*options, build("faults/clocks.c"), step, microseconds, status=None)
    elapsed = time.monotonic_ns() - start
    if result.returncode == 77:
        pytest.skip(f"this kernel does not let a process step its own clock ({step})")
    assert result.returncode == 0, result.stderr
    least, most = map(int, result.stdout.split())
    rows = ftr.report()
    assert least * 0.99 <= rows["nap"]["Total time"] <= most * 1.01
    assert rows["work"]["Calls"] == 101
    for name, row in rows.items():
        assert 0 <= row["Self time"] <= row["Total time"] <= elapsed, name


@pytest.mark.parametrize("options", [[], ["--clock=mono"]], ids=["default", "mono"])
@pytest.mark.parametrize("step", ["none", "counter_near", "counter_far", "monotonic"])
def test_a_clock_that_steps_back_gives_no_absurd_time(ftr, build, options, step):
    record_clocks(ftr, build, options, step, 20_000)
    times = re.findall(r"^ *(\d+\.\d+) ", ftr("replay", "-f", "time").stdout, re.M)
    assert len(times) > 100
    assert times == sorted(times, key=float)


def test_a_call_longer_than_32_bits_of_cycles(ftr, build):
    record_clocks(ftr, build, [], "none", 2_500_000)
