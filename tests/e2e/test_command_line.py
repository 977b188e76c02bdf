"""What all commands share: terminals, pipes, messages, and what uftrace has and ftr lacks."""

import contextlib
import os
import re
import shutil

import pytest

from harness import FACTORIAL, ROOT, Ftr

ADDR_NO_RANDOMIZE = 0x40000
ESCAPE = "\033["
READING_COMMANDS = ["replay", "report", "graph", "slowest", "dump", "html", "info"]


@pytest.fixture(scope="module")
def traced(build, tmp_path_factory):
    """A trace whose replay is far larger than a pipe."""
    ftr = Ftr(tmp_path_factory.mktemp("traced"))
    ftr.record(build(FACTORIAL), input="1000")
    return ftr


def on_terminal(ftr, *arguments, **env):
    """What appears on a terminal that is ftr's stdout and stderr."""
    screen, terminal = os.openpty()
    env = {"TERM": "xterm", "NO_COLOR": "", "PAGER": "sed s/^/paged:/", **env}
    shown = b""
    with ftr.started(*arguments, stdout=terminal, stderr=terminal, env=env) as process:
        os.close(terminal)
        with contextlib.suppress(OSError):
            while block := os.read(screen, 65536):
                shown += block
        assert process.wait() == 0
    os.close(screen)
    return shown.decode()


def test_a_terminal_gets_a_pager_and_colour(traced):
    shown = on_terminal(traced, "replay", "-D2", "-T", "main@color=red")
    assert shown.startswith("paged:") and ESCAPE in shown


@pytest.mark.parametrize("flags, env, paged, coloured", [
    (["--no-pager"], {}, False, True),
    ([], {"PAGER": ""}, False, True),
    ([], {"PAGER": "cat | sed s/^/paged:/"}, True, True),
    ([], {"PAGER": "no-such-pager"}, False, True),
    (["--color=no"], {}, True, False),
    ([], {"NO_COLOR": "1"}, True, False),
    (["--color=yes"], {"NO_COLOR": "1"}, True, True),
    ([], {"TERM": "dumb"}, False, False),
])
def test_turning_them_off(traced, flags, env, paged, coloured):
    shown = on_terminal(traced, "replay", "-D2", "-T", "main@color=red", *flags, **env)
    assert "main" in shown
    assert ("paged:" in shown, ESCAPE in shown) == (paged, coloured)


def test_a_pipe_gets_neither(traced):
    text = traced("replay", "-D2", "-T", "main@color=red", env={"PAGER": "false"}).stdout
    assert "main" in text and ESCAPE not in text


def test_leaving_the_pager_early_is_quiet(traced):
    assert len(on_terminal(traced, "replay", PAGER="head -1").splitlines()) == 1


def test_warnings_follow_the_pager(traced):
    last_line = on_terminal(traced, "report", "-N", "mian").splitlines()[-1]
    assert last_line == "ftr: warning: -N 'mian' matches no function; did you mean main?"


@pytest.mark.parametrize("command", READING_COMMANDS + ["help"])
def test_a_closed_pipe_is_quiet(traced, command):
    reading, writing = os.pipe()
    os.close(reading)
    assert traced(command, stdout=writing).stderr == ""
    os.close(writing)


def test_output_that_cannot_be_written_is_an_error(traced):
    assert "No space left" in traced.refuses("replay", "-o", "/dev/full")
    assert "no/folder" in traced.refuses("report", "-o", "no/folder")


def test_a_missing_trace_leaves_the_output_file_alone(ftr):
    (ftr.folder / "kept").write_text("precious")
    assert "ftr.data" in ftr.refuses("report", "-o", "kept")
    assert (ftr.folder / "kept").read_text() == "precious"


@pytest.mark.parametrize("command", READING_COMMANDS)
def test_every_reading_command_warns_of_losses(ftr, traced, command):
    shutil.copytree(traced.data, ftr.data)
    events = ftr.data / "events"
    os.truncate(events, events.stat().st_size - 20)
    assert "ftr: warning: " in ftr(command).stderr


def test_options_of_other_commands_are_accepted(traced):
    foreign = ["-a", "-b", "1M", "--force", "--no-sched", "--no-event", "--no-merge",
               "--clock=mono"]
    assert traced("report", *foreign).stdout == traced("report").stdout


def test_the_log_file_takes_ftrs_messages_and_not_the_programs(ftr):
    result = ftr.record("--logfile=log", "-N", "nothing", "sh", "-c", "echo own >&2")
    assert result.stderr == "own\n"
    assert "'nothing' matches no function" in (ftr.folder / "log").read_text()


def test_the_log_file_takes_the_whole_of_a_crash_report(ftr):
    assert ftr.record("--logfile=log", "sh", "-c", "kill -SEGV $$", status=139).stderr == ""
    assert re.search(r"crashed.*\n.*\n +\[0] kill", (ftr.folder / "log").read_text())


def test_a_fatal_error_goes_to_the_log_file_and_to_stderr(ftr):
    line = ftr.refuses("report", "--logfile=log")
    assert (ftr.folder / "log").read_text() == line + "\n"


def test_time_prints_how_long_the_program_ran(ftr):
    printed = ftr.record("--time", "--logfile", "log", "true").stderr
    assert re.findall(r"(\w+) time: \d+\.\d{9} sec", printed) == ["elapsed", "system", "user"]


def test_randomisation_can_be_turned_off(ftr):
    shown = ftr.record("--no-randomize-addr", "sh", "-c", "cat /proc/self/personality; :").stdout
    assert int(shown, 16) & ADDR_NO_RANDOMIZE


def test_live_keeps_the_trace_on_request(ftr, build):
    ftr("live", "--record", build(FACTORIAL), input="3")
    assert ftr.calls()["factorial"] == 3


def test_an_option_file_from_windows(ftr, traced):
    options = ftr.folder / "options"
    options.write_bytes('\ufeff# Two levels\r\n\r\n-F "factorial"\r\n--depth=2\r\n'.encode())
    assert traced.calls("--opt-file", options) == {"factorial": 2}
    options.write_bytes("-D 2".encode("utf-16"))
    assert "save it as UTF-8" in traced.refuses("report", "--opt-file", options)


def test_a_mistyped_command_is_not_taken_for_a_program(ftr):
    assert "did you mean replay?" in ftr.refuses("repaly")


def test_version(ftr):
    assert re.fullmatch(r"ftr v\d+\.\d+\.\d+ \( x86_64 [a-z_ ]*\)\n", ftr("--version").stdout)


def test_the_manual_lists_exactly_the_options_that_are_refused(ftr):
    missing = (ROOT / "doc/uftrace.md").read_text().partition("## Missing")[2]
    first_column = " ".join(line.split("|")[1] for line in missing.splitlines() if "|" in line)
    listed = set(re.findall(r"`(--[\w-]+)", first_column))
    table = (ROOT / "cmds/option_table.c").read_text()
    assert listed == {f"--{name}" for name in re.findall(r'MISSING\(\S+, "([\w-]+)"', table)}
    for option in listed:
        assert f"uftrace's {option} is not in ftr" in ftr.refuses("record", option, "true")
