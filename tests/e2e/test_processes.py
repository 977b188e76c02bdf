"""New programs run as they would untraced, and are followed or counted. Ends of processes."""

import os
import re
import select
import subprocess
import sys
from pathlib import Path

import pytest

from harness import FTR, TIMEOUT, require, run, wait_until

WAYS = ["execv", "execvp", "fexecve", "syscall", "lookup", "deepbind", "posix_spawn", "crowded",
        "system", "popen", "wordexp"]
ONE_LOST = "ftr: warning: 1 program started by exec could not be followed\n"


@pytest.fixture(scope="module")
def greeter(build):
    return build("processes/greeter.c")


@pytest.fixture(scope="module")
def ender(build):
    return build("processes/ender.c")


@pytest.fixture
def starter(build, monkeypatch):
    library = build("processes/starter.c", "-DLIBRARY", "-shared", "-fPIC")
    monkeypatch.setenv("STARTER_LIBRARY", str(library))
    return build("processes/starter.c")


@pytest.fixture(params=["musl", "32-bit", "static"])
def foreigner(request, build):
    """A greeter that cannot load the runtime."""
    if request.param == "musl":
        return build("processes/greeter.c", "-O1", cc="musl-gcc")
    if request.param == "static":
        build.require_flags("-static")
        return build("processes/greeter.c", "-static")
    if not Path("/lib/ld-linux.so.2").exists():
        pytest.skip("the 32-bit loader is not installed")
    program = build("processes/greeter32.S", "-m32", "-nostdlib", "-pie", "-Wl,-z,notext")
    try:
        run(program)
    except OSError:
        pytest.skip("this kernel runs no 32-bit programs")
    return program


@pytest.fixture(params=["perf", "no_sched", "no_perf"])
def record(request, ftr, build):
    """Records with each way that there is to learn of an exec."""
    before = [build("kernel/forbid_perf.c", "-O1")] if request.param == "no_perf" else []
    options = ["--no-sched"] if request.param == "no_sched" else []
    return lambda *command, **more: run(*before, FTR, "record", *options, *command,
                                        cwd=ftr.folder, **more)


def script_for(interpreter, path):
    path.write_text(f"#! {interpreter}\n")
    path.chmod(0o755)
    return path


# New programs

@pytest.mark.parametrize("way", WAYS)
def test_every_way_through_libc_is_followed(ftr, starter, greeter, way):
    result = ftr.record(starter, way, greeter)
    assert (result.stdout, result.stderr) == ("hello\n", "")
    assert ftr.calls()["main"] == 2


@pytest.mark.parametrize("way", WAYS)
def test_a_foreign_child_runs_and_is_counted(ftr, starter, foreigner, way):
    result = ftr.record(starter, way, foreigner)
    assert (result.stdout, result.stderr) == ("hello\n", ONE_LOST)


@pytest.mark.parametrize("before", [[], ["env"]], ids=["first", "later"])
def test_a_script_goes_by_its_interpreter(ftr, foreigner, before):
    # The greeter would run a script that it is given, so this one is given `true` first.
    inner = script_for(f"{foreigner} /bin/true", ftr.folder / "inner")
    result = ftr.record(*before, script_for(inner, ftr.folder / "outer"))
    assert result.stdout == "hello\n"
    assert re.fullmatch(r"ftr: warning: [12] programs? started by exec .*\n", result.stderr)


def test_the_first_program_may_use_another_libc(record, build):
    result = record(build("processes/greeter.c", "-O1", cc="musl-gcc"))
    assert (result.stdout, result.stderr) == ("hello\n", ONE_LOST)


def test_the_child_of_a_static_program_inherits_nothing_of_ftr(ftr, build):
    build.require_flags("-static")
    result = ftr.record("env", build("processes/greeter.c", "-static"),
                        build("processes/greeter.c", "-O1", cc="musl-gcc"))
    assert result.stdout == "hello\nhello\n"
    assert "could not be followed" in result.stderr


@pytest.mark.parametrize("way", ["instruction", "self_instruction"])
def test_an_exec_that_the_runtime_misses_is_counted(record, starter, greeter, way):
    result = record(starter, way, greeter)
    assert (result.stdout, result.stderr) == ("hello\n", ONE_LOST)


def test_ordinary_ends_are_not_counted(record, starter, greeter):
    script = (f"./nothing; yes | head -1; sh -c 'kill -9 $$'; {starter} posix_spawn /nothing; "
              f"{starter} system {greeter}; exec {greeter}")
    assert "ftr:" not in record("bash", "-c", script).stderr


def test_a_program_that_the_last_process_leaves_behind_is_recorded(ftr, greeter):
    ftr.record("sh", "-c", f"for i in 1 2 3 4 5 6 7 8; do {greeter} {greeter} & done")
    assert ftr.calls()["main"] == 16


def test_an_exec_is_followed_where_code_cannot_be_made_writable(ftr, greeter):
    script = ("import ctypes, os, sys\n"
              "if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0): sys.exit(77)\n"  # PR_SET_MDWE
              "os.execvp('env', ['env', 'env', '-i', sys.argv[1]])")
    result = ftr.record("--no-libcall", sys.executable, "-c", script, greeter, status=None)
    if result.returncode == 77:
        pytest.skip("this kernel has no PR_SET_MDWE")
    assert (result.stdout, result.stderr) == ("hello\n", "")
    assert ftr.calls()["main"] == 1


def test_the_exec_of_libc_can_be_patched(ftr, starter, greeter):
    ftr.record("--no-libcall", "-P", "execve@libc", starter, "execv", greeter)
    calls = ftr.calls()
    assert (calls["execve"], calls["main"]) == (1, 2)


# What a program can see

@pytest.mark.parametrize("before", [[], ["env", "B=2"]], ids=["first", "later"])
@pytest.mark.parametrize("env", [{}, {"LD_PRELOAD": "libm.so.6", "Z": "1"}, {"LD_PRELOAD": ""}],
                         ids=["plain", "preload", "empty_preload"])
def test_the_environment_is_as_given(ftr, ender, before, env):
    assert ftr.record(*before, "env", env=env).stdout == run(*before, "env", env=env).stdout
    assert ftr.record(*before, ender, "vector", env=env).stdout == f"{os.sysconf('SC_PAGESIZE')}\n"


def test_ldd_does_not_list_the_runtime(ftr, greeter):
    require("ldd")
    listed = ftr.record("ldd", greeter).stdout
    assert "libc.so" in listed and "libmcount" not in listed


def test_an_orphan_gets_the_parent_that_it_would_without_ftr(ftr, ender):
    assert ftr.record(ender, "orphan").stdout == run(ender, "orphan").stdout


def test_a_writer_notices_that_the_program_has_closed_stdin(ftr):
    with ftr.started("record", "sh", "-c", "exec sleep 1000 <&-", stdin=subprocess.PIPE) as job:
        watch = select.poll()
        watch.register(job.stdin, select.POLLERR)
        assert watch.poll(TIMEOUT * 1000)


def test_a_reader_notices_that_the_program_has_closed_stdout(ftr):
    with ftr.started("record", "sh", "-c", "exec sleep 1000 >&-") as job:
        assert select.select([job.stdout], [], [], TIMEOUT)[0]
        assert job.stdout.read() == ""


# Calls whose returns are not hooked

def open_calls(ftr):
    lines = ftr("replay", "-f", "none", "--no-libcall").stdout
    return re.findall(r"^\[\d+\] (\w+)", lines.partition("remaining functions")[2], re.M)


@pytest.mark.parametrize("way", ["return", "exit", "_exit", "child"])
def test_a_clean_end_leaves_no_estimated_call_open(ftr, ender, way):
    ftr.record("-e", ender, way)
    assert ftr.calls()["inner"] == 1
    assert open_calls(ftr) == []


@pytest.mark.parametrize("options, way, status", [
    (["-e"], "kill", 137), (["-e"], "killed_child", 0), ([], "exit", 0)])
def test_calls_that_never_ended_stay_open(ftr, ender, options, way, status):
    ftr.record(*options, ender, way, status=status)
    assert open_calls(ftr) == ["inner", "outer", "main"]


def test_a_thread_that_ended_before_a_kill_leaves_no_call_open(ftr, ender):
    with ftr.started("record", "-e", ender, "thread", stdin=subprocess.PIPE) as job:
        wait_until(lambda: "} /* outer" in ftr("replay", status=None).stdout, "it has ended")
        job.communicate(timeout=TIMEOUT)
    assert open_calls(ftr) == ["main"]
