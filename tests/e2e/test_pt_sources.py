"""`ftr record --pt`: the emulator and single-stepping, each alone and against the other."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import FTR, require_feature, run, wait_until

HAS_PT = Path("/sys/bus/event_source/devices/intel_pt").exists()
without_hardware = pytest.mark.skipif(HAS_PT, reason="this machine has Intel PT")
# Binding lazily would cost most of the steps.
PLAIN = ["-pthread", "-Wl,-z,now", "-O2"]


@pytest.fixture(autouse=True)
def has_feature():
    require_feature("pt")


@pytest.fixture
def tasks(build):
    return build("pt_sources/tasks.c", *PLAIN)


def counted(build, *flags):
    return build("pt_sources/counted.S", "-nostdlib", "-static", *flags)


def counts(ftr):
    """{function: (calls, instructions, branches)}"""
    rows = ftr.report("-f", "call,insn,branch")
    return {name: tuple(row.values()) for name, row in rows.items()}


def some_calls(ftr, *names):
    calls = ftr.calls()
    return [calls.get(name, 0) for name in names]


def test_every_instruction_is_counted(ftr, build, pt_source):
    assert ftr.record(pt_source, counted(build), status=7).stderr == ""
    assert counts(ftr) == {"_start": (1, 3005, 2001), "leaf": (1000, 2000, 1000)}


def test_a_crash_keeps_the_last_instructions(ftr, build, pt_source):
    result = ftr.record(pt_source, counted(build, "-DCRASH"), status=128 + signal.SIGSEGV)
    assert "crashed with signal 11" in result.stderr
    assert counts(ftr)["_start"] == (1, 3004, 2000)


@pytest.mark.parametrize("cc, level", [("gcc", "-O0"), ("clang", "-O2")])
def test_the_sources_agree(ftr, build, emulator, cc, level):
    program = build("pt_sources/mix.c", *PLAIN, level, cc=cc)
    found = []
    for pt_source in "--pt=step", "--pt=emu":
        assert ftr.record(pt_source, "-F", "main", program).stderr == ""
        own = {name: row for name, row in counts(ftr).items() if name.startswith(("own_", "main"))}
        found.append((own, ftr.replay("-F", "own_.*", "-H", "^([^o]|o[^w])")))
    assert found[0] == found[1]
    own = found[0][0]
    assert len(own) == 10
    assert [own[name][0] for name in ("own_switch", "own_signal", "own_repair")] == [6, 3, 1]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_threads(ftr, build, pt_source, level):
    """They meet at one breakpoint, which lies on a push at -O0 and on a call at -O2."""
    tasks = build("pt_sources/tasks.c", *PLAIN[:-1], level)
    assert ftr.record(pt_source, "-F", "work", tasks, "threads").stderr == ""
    assert ftr.calls() == {"work": 400, "leaf": 400}
    assert len(set(ftr("replay", "-f", "tid").stdout.replace("]", "[").split("[")[1::2])) == 4


@pytest.fixture
def openings(build):
    assembly = Path(__file__).parents[1] / "programs/pt_sources/openings.S"
    return build("pt_sources/openings.c", *PLAIN, assembly)


def test_no_thread_slips_past_a_conditional_branch(ftr, openings):
    assert ftr.record("--pt=step", "-F", "first_conditional", openings, "branch").stderr == ""
    assert ftr.calls() == {"first_conditional": 4000}
    assert counts(ftr)["first_conditional"][1] == 2000 * 2 + 2000 * 3


def test_any_instruction_may_lie_under_a_breakpoint(ftr, openings):
    """The program checks their results, and that no waiting thread is disturbed."""
    assert ftr.record("--pt=step", "-F", "^first_", openings, "each").stderr == ""
    kinds = "register_jump", "call", "pointer_call", "load", "constant"
    assert some_calls(ftr, *(f"first_{kind}" for kind in kinds)) == [200] * len(kinds)


def test_fork_and_exec(ftr, tasks, pt_source):
    assert ftr.record(pt_source, "-F", "work", tasks, "processes").stderr == ""
    assert ftr.calls() == {"work": 4, "leaf": 4}


def test_a_script(ftr, tasks, pt_source):
    script = ftr.folder / "script"
    script.write_text(f'#!/bin/sh -e\n{tasks} "$1"\necho "$1"\n')
    script.chmod(0o755)
    result = ftr.record(pt_source, "-F", "work", script, "a, b")
    assert (result.stdout, result.stderr) == ("a, b\n", "")
    assert ftr.calls()["work"] == 1


def test_libraries_that_take_each_others_place(ftr, build, tasks, pt_source):
    first, second = (build("pt_sources/tasks.c", "-O2", "-shared", "-fPIC", f"-DPLUGIN={name}")
                     for name in ("first", "other"))
    ftr.record(pt_source, "-F", "entry", tasks, "libraries", first, second, first)
    assert some_calls(ftr, "entry", "first", "other") == [3, 2, 1]


def test_generated_code_that_changes(ftr, tasks, pt_source):
    assert ftr.record(pt_source, "-F", "main", tasks, "generated").stderr == ""
    assert some_calls(ftr, "leaf") == [3]


def test_a_system_call_that_starts_again(ftr, tasks, pt_source):
    assert ftr.record(pt_source, "-F", "blocked", tasks, "blocked").stderr == ""
    assert some_calls(ftr, "read", "on_tick") == [1, 1]


def test_signals_at_any_instruction(ftr, tasks, emulator):
    result = ftr.record("--pt=emu", tasks, "timer")
    calls, ticks = map(int, result.stdout.split())
    assert result.stderr == ""
    assert some_calls(ftr, "work", "leaf", "on_tick") == [calls, calls, ticks]
    assert counts(ftr)["leaf"][1] % calls == 0


def test_stepping_runs_freely_outside_the_filter(ftr, tasks):
    """Stepped, this loop would take hours."""
    ftr.record("--pt=step", "-F", "work", tasks, "busy")
    assert ftr.replay() == ["work() {", "  leaf();", "} /* work */"]


@pytest.mark.parametrize("selected", ["work", "main"])
def test_a_process_that_is_let_go_runs_on(ftr, tasks, pt_source, selected):
    with ftr.started("record", pt_source, "-F", selected, tasks, "outlive",
                     stdin=subprocess.PIPE) as recorder:
        assert "waiting for the processes" in recorder.stderr.readline()
        recorder.send_signal(signal.SIGINT)
        wait_until(lambda: recorder.poll() is not None, "ftr ends")
        stdout, stderr = recorder.communicate("abc")
    assert stdout == "survived 1\n"
    assert "1 process was still running" in stderr


def test_the_environment_is_the_programs_own(ftr, pt_source):
    extra = {"LD_BIND_NOW": "1", "QEMU_STRACE": "1", "LIST": "a,b"}
    plain = run("env", env=extra).stdout.splitlines()
    result = ftr.record(pt_source, "-F", "exit", "env", env=extra)
    assert (sorted(result.stdout.splitlines()), result.stderr) == (sorted(plain), "")


def test_times_are_marked(ftr, build, pt_source):
    word = {"--pt=emu": "emulated", "--pt=step": "single-stepped"}[pt_source]
    ftr.record(pt_source, counted(build), status=7)
    assert word in ftr("info").stdout
    assert word in ftr("report").stderr


def test_a_pattern_that_matches_nothing_is_named(ftr, build, pt_source):
    assert "'laef'" in ftr.record(pt_source, "-F", "laef", counted(build), status=7).stderr


@without_hardware
def test_a_bare_option_says_which_source_it_took(ftr, build, emulator):
    assert "emulator" in ftr.record("--pt", counted(build), status=7).stderr
    assert ftr.calls()["leaf"] == 1000


def test_an_exec_that_cannot_be_followed(ftr, emulator):
    plugin = shutil.copy(FTR.parent / "libftr-qemu.so", ftr.folder)
    result = ftr.record("--pt=emu", "--libmcount-path", ftr.folder, "-D", "1", "sh", "-c",
                        f"rm {plugin}; exec echo native")
    assert result.stdout == "native\n"
    assert "1 program started by exec could not be followed" in result.stderr


def test_an_exec_of_a_32_bit_program(ftr, build, pt_source):
    build.require_flags("-m32", "-nostdlib", "-static")
    (ftr.folder / "exit.s").write_text("_start: mov $1, %eax; mov $5, %ebx; int $0x80\n")
    program = build(ftr.folder / "exit.s", "-m32", "-nostdlib", "-static")
    if run("env", program, status=None).returncode != 5:
        pytest.skip("this kernel runs no 32-bit programs")
    result = ftr.record(pt_source, "-F", "execve", "env", program, status=5)
    assert "1 program started by exec could not be followed" in result.stderr


@pytest.mark.parametrize("script, words", [
    ("echo 'qemu-x86_64 version 9.2.0 (test)'", "version 9.2.0"),
    ("echo 'qemu-x86_64 version 7.2.0'", "loads no plugins"),
    (None, "install qemu-user"),
])
def test_an_unfit_emulator_keeps_the_last_trace(ftr, build, script, words):
    program = counted(build)
    ftr.record("--pt=step", "-F", "leaf", program, status=7)
    if script:
        fake = ftr.folder / "qemu-x86_64"
        fake.write_text(f"#!/bin/sh\n{script}\n")
        fake.chmod(0o755)
    assert words in ftr.refuses("record", "--pt=emu", program, env={"PATH": str(ftr.folder)})
    assert ftr.calls() == {"leaf": 1000}


@pytest.mark.parametrize("options, words", [
    pytest.param(["--pt=hw"], "no Intel PT", marks=without_hardware),
    pytest.param(["--pt-snapshot"], "no Intel PT", marks=without_hardware),
    (["--pt=hw", "--pt-config=cycles"], "'cycles' is not offered"),
    (["--pt=fast"], "choose from: auto, hw, emu, step"),
    (["--pt=emu", "--pt-config=cyc"], "--pt=hw only"),
    (["--pt=step", "--ring", "1M"], "does not go with --ring"),
])
def test_refusals(ftr, options, words):
    assert words in ftr.refuses("record", *options, "true")
    assert os.listdir(ftr.folder) == []
