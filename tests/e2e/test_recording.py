"""What `ftr record` promises about the program, the trace directory and bad input."""

import os
import shutil
import signal

import pytest

from harness import FACTORIAL, run

FACTORIAL_TREE = [
    "main() {",
    "  factorial() {",
    "    factorial() {",
    "      factorial();",
    "    } /* factorial */",
    "  } /* factorial */",
    "} /* main */",
]


@pytest.fixture
def factorial(build):
    return build(FACTORIAL)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("hook", ["-pg", "-pg -mfentry", "-finstrument-functions"])
@pytest.mark.parametrize("position", ["-fPIE -pie", "-fno-pie -no-pie"])
def test_the_factorial_example(ftr, build, cc, hook, position):
    result = ftr.record(build(FACTORIAL, *hook.split(), *position.split(), cc=cc), input="3")
    assert (result.stdout, result.stderr) == ("3! = 6\n", "")
    assert ftr.replay("--no-libcall") == FACTORIAL_TREE
    assert os.listdir(ftr.folder) == ["ftr.data"]


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O1", "-O3", "-Os", "-O2 -flto"])
def test_other_optimisation_levels(ftr, build, cc, level):
    build.require_flags(*level.split(), cc=cc)
    ftr.record("--no-libcall", build("gauntlet/plain.c", "-pg", *level.split(), cc=cc), status=3)
    assert ftr.calls() == {"main": 1, "outer": 5, "inner": 15}


@pytest.mark.parametrize("command", [[], ["live"]], ids=["bare", "live"])
def test_live_records_and_replays_and_leaves_nothing(ftr, factorial, command):
    result = ftr(*command, "--no-libcall", "-f", "none", factorial, input="3",
                 env={"TMPDIR": str(ftr.folder)})
    assert [line.strip() for line in result.stdout.splitlines() if line[0] != "#"] == [
        "3! = 6", *map(str.strip, FACTORIAL_TREE)]
    assert os.listdir(ftr.folder) == []


def test_an_empty_tmpdir_does_not_mean_the_root(ftr):
    result = ftr("sh", "-c", "ls -l /proc/$PPID/fd", env={"TMPDIR": ""})
    assert "-> /tmp/ftr-" in result.stdout


def test_a_folder_may_be_named_like_a_deleted_file(ftr, factorial):
    folder = ftr.folder / "old (deleted)"
    folder.mkdir()
    ftr.record("--no-libcall", shutil.copy(factorial, folder / "kept"), input="1")
    assert "kept | main() {" in ftr("replay", "-f", "module").stdout


def ignore_and_block_some_signals():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGTERM])


@pytest.mark.parametrize("prepare", [None, ignore_and_block_some_signals, lambda: os.close(0)],
                         ids=["plain", "signals", "closed_stdin"])
def test_the_program_inherits_what_it_would_without_ftr(ftr, build, prepare):
    command = [build("inheritance.c", "-finstrument-functions"), "-d", "", "two words", "--help"]
    assert ftr.record(*command, preexec_fn=prepare).stdout == run(*command,
                                                                  preexec_fn=prepare).stdout


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 255", 255), ("kill $$", 143)])
def test_the_status_is_the_programs(ftr, script, status):
    ftr.record("sh", "-c", script, status=status)


def test_a_descendant_that_outlives_the_program_is_announced(ftr, build):
    result = ftr.record(build("gauntlet/proc_daemon.c"))
    assert "wait" in result.stderr
    assert ftr.calls()["serve"] == 10


def test_a_trace_needs_neither_its_program_nor_its_place(ftr, build, factorial):
    program = shutil.copy(factorial, ftr.folder)
    ftr.record(program, input="3")
    before = ftr("replay", "--srcline").stdout
    shutil.copy(build("gauntlet/plain.c"), program)
    assert ftr("replay", "--srcline").stdout == before
    os.remove(program)
    ftr.data.rename(ftr.folder / "moved")
    assert ftr("replay", "--srcline", "-d", "moved").stdout == before


@pytest.mark.parametrize("name, options", [
    ("ftr.data", []), ("my trace", ["-d", "my trace"]), ("slash", ["--data=slash/"])])
def test_the_previous_trace_becomes_old(ftr, factorial, name, options):
    for number in "234":
        ftr.record(*options, factorial, input=number)
    assert sorted(os.listdir(ftr.folder)) == [name, f"{name}.old"]
    assert ftr.calls("-d", name)["factorial"] == 4
    assert ftr.calls("-d", f"{name}.old")["factorial"] == 3


def test_an_empty_directory_is_used(ftr, factorial):
    ftr.data.mkdir()
    ftr.record(factorial, input="3")
    assert ftr.calls()["factorial"] == 3


def test_a_directory_that_is_not_a_trace_is_left_alone(ftr, factorial):
    ftr.data.mkdir()
    (ftr.data / "thesis").write_bytes(b"years of work")
    assert "ftr.data" in ftr.refuses("record", factorial, input="3")
    assert os.listdir(ftr.folder) == ["ftr.data"]
    assert contents(ftr.data) == {"thesis": b"years of work"}


def test_an_old_directory_that_is_not_a_trace_is_left_alone(ftr, factorial):
    ftr.record(factorial, input="3")
    old = ftr.folder / "ftr.data.old"
    old.mkdir()
    (old / "thesis").write_bytes(b"years of work")
    assert "ftr.data.old" in ftr.refuses("record", factorial, input="4")
    assert contents(old) == {"thesis": b"years of work"}
    assert ftr.calls()["factorial"] == 3


def test_a_file_kept_inside_a_trace_is_never_deleted(ftr, factorial):
    ftr.record(factorial, input="3")
    (ftr.data / "notes").write_text("mine")
    for _ in range(2):
        ftr.record(factorial, input="3", status=None)
    assert [path.read_text() for path in ftr.folder.glob("*/notes")] == ["mine"]


def test_a_file_in_the_way_is_left_alone(ftr, factorial):
    ftr.data.write_text("mine")
    assert "ftr.data" in ftr.refuses("record", factorial, input="3")
    assert ftr.data.read_text() == "mine"


@pytest.mark.parametrize("arguments, cause", [
    (["./missing"], "./missing"),
    (["no-such-command"], "no-such-command"),
    (["./not_executable"], "not_executable"),
    (["./folder"], "folder"),
    ([], "program"),
    (["--no-such-flag", "true"], "--no-such-flag"),
    (["-t", "soon", "true"], "soon"),
    (["-F", "(", "true"], "("),
    (["-b", "lots", "true"], "lots"),
    (["--clock=sundial", "true"], "sundial"),
    (["-d", "missing/trace", "true"], "missing/trace"),
    (["--libmcount-path=folder", "true"], "libmcount"),
], ids=str)
def test_bad_input_is_refused_and_keeps_the_last_trace(ftr, factorial, arguments, cause):
    (ftr.folder / "not_executable").write_bytes(factorial.read_bytes())
    (ftr.folder / "folder").mkdir()
    ftr.record(factorial, input="3")
    before = contents(ftr.data)
    assert cause in ftr.refuses("record", *arguments)
    assert contents(ftr.data) == before


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_a_static_program_is_refused(ftr, build, flag):
    build.require_flags(flag)
    assert "static" in ftr.refuses("record", build("empty.c", flag, "-finstrument-functions"))
    assert os.listdir(ftr.folder) == []


@pytest.mark.parametrize("command", ["replay", "report", "graph", "dump", "info"])
def test_a_missing_or_foreign_trace_is_refused(ftr, command):
    assert "ftr record" in ftr.refuses(command)
    foreign = ftr.folder / "uftrace.data"
    foreign.mkdir()
    (foreign / "info").write_bytes(b"Ftrace!\0" + bytes(32))
    assert "uftrace.data" in ftr.refuses(command, "-d", foreign)
