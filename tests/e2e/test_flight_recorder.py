"""--ring, --snapshot-on and --max-size."""

import os
import signal
import subprocess

import pytest

from harness import TIMEOUT, read_line, send

RING = 64 << 10
MANY = 200_000


@pytest.fixture(scope="module")
def requests(build):
    return build("requests.c", "-pg", "-pthread")


def size_of(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def traces(ftr):
    return sorted(path.name for path in ftr.folder.glob("ftr.data*"))


def start(ftr, *arguments):
    return ftr.started("record", "--ring", RING, *arguments, stdin=subprocess.PIPE)


def request(recording, line):
    """Returns the program's pid."""
    send(recording, line)
    return int(read_line(recording.stdout))


def check_latest_history(ftr, name):
    assert ftr("report", "-d", name).stderr == ""
    assert RING / 2 < size_of(ftr.folder / name) < RING * 1.1
    calls = ftr.calls("-d", name)
    assert 1000 < calls["handle"] < MANY
    assert "first_request" not in calls
    edges = set(ftr.edges("-d", name))
    assert {("main", "serve"), ("serve", "handle"), ("handle", "parse")} <= edges
    assert {callee for caller, callee in edges if caller == "requests"} == {"main", "wait_forever"}
    assert ("wait_forever", "pause") in edges


def test_the_end_keeps_the_latest_calls_under_the_right_callers(ftr, requests):
    assert ftr.record("--ring", RING, requests, input=f"fast {MANY}\n").stderr == ""
    check_latest_history(ftr, "ftr.data")
    assert ftr.calls()["last_request"] == 1
    assert {"/* inside main */", "  /* inside serve */"} <= set(ftr.replay())


def test_a_run_that_fits_is_whole(ftr, requests):
    ftr.record("--ring", "1M", requests, input="fast 1000\n")
    ftr.record("-d", "plain", requests, input="fast 1000\n")
    assert ftr.edges() == ftr.edges("-d", "plain")


def test_a_signal_takes_a_snapshot_and_the_program_goes_on(ftr, requests):
    (ftr.folder / "ftr.data.1").mkdir()
    with start(ftr, requests) as recording:
        request(recording, f"fast {MANY}")
        assert traces(ftr) == ["ftr.data.1"]
        for number in (2, 3):
            recording.send_signal(signal.SIGUSR2)
            assert f"ftr.data.{number}" in read_line(recording.stderr)
            check_latest_history(ftr, f"ftr.data.{number}")
            request(recording, "fast 10")
        recording.communicate(timeout=TIMEOUT)
        assert recording.returncode == 0
    assert "SIGUSR2" in ftr("info", "-d", "ftr.data.2").stdout
    assert "last_request" not in ftr.calls("-d", "ftr.data.3")
    assert "last_request" in ftr.calls()


@pytest.mark.parametrize("number", [signal.SIGABRT, signal.SIGKILL])
def test_a_death_leaves_a_snapshot(ftr, requests, number):
    with start(ftr, requests) as recording:
        pid = request(recording, f"fast {MANY}")
        os.kill(pid, number)
        assert recording.wait(TIMEOUT) == 128 + number
    check_latest_history(ftr, "ftr.data")


def test_a_slow_call_takes_a_snapshot_that_holds_it(ftr, requests):
    result = ftr.record("--ring", RING, "--snapshot-on", "usleep@350ms", requests,
                        input=f"fast {MANY}\nslow\nfast {MANY}\n")
    assert "ftr.data.1: usleep took" in result.stderr
    assert traces(ftr) == ["ftr.data", "ftr.data.1"]
    assert ftr.report("-d", "ftr.data.1")["usleep"]["Total time"] >= 400e6
    assert "usleep" not in ftr.calls()
    assert "  /* inside pause */" in ftr.replay()


def test_a_deep_stack_is_there_at_the_start(ftr, build):
    ftr.record("--ring", RING, build("gauntlet/deep.c", "-pg", "-pthread"))
    assert ftr("report").stderr == ""
    assert ftr.replay("-D", "1")[0] == "/* inside main */"
    assert [edge for edge in ftr.edges() if edge[0] == "deep"] == [("deep", "main")]


def test_max_size_keeps_the_first_calls_and_counts_the_rest(ftr, requests):
    result = ftr.record("--max-size", RING, requests, input=f"fast {MANY}\n")
    assert RING / 2 < size_of(ftr.data) <= RING
    assert ftr.calls()["first_request"] == 1
    assert 1000 < ftr.calls()["handle"] < MANY
    for told in result.stderr, ftr("report").stderr, ftr("info").stdout:
        assert "events were left out because the trace reached --max-size" in told


def test_max_size_is_silent_while_the_trace_fits(ftr, requests):
    assert ftr.record("--max-size", "1M", requests, input="fast 1000\n").stderr == ""
    assert ftr.calls()["handle"] == 1000


@pytest.mark.parametrize("options, words", [
    ("--snapshot-on f@1ms", "--ring"), ("--ring 1M --snapshot-on f", "needs a time"),
    ("--ring 1M --snapshot-on f@soon", "soon"), ("--ring 1M --max-size 1M", "leave one out"),
    ("--ring 10", "--ring"), ("--ring 1M -d .", "not a trace")])
def test_bad_options_are_refused_before_the_program_runs(ftr, options, words):
    (ftr.folder / "precious").touch()
    assert words in ftr.refuses("record", *options.split(), "touch", "ran")
    assert not (ftr.folder / "ran").exists()


def test_a_snapshot_pattern_that_matches_nothing_is_told(ftr, requests):
    result = ftr.record("--ring", "1M", "--snapshot-on", "handel@1ms", requests, input="")
    assert "handel" in result.stderr and "handle" in result.stderr
