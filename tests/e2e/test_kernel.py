"""-k and -E on this machine's own kernel. test_function_graph.py boots one for the rest."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import FTR, Ftr, require, require_feature, run, wait_until

NOBODY = 65534


@pytest.fixture(scope="module")
def program(build):
    return build("kernel/syscalls.c", "-pg", "-g", "-pthread")


@pytest.fixture(scope="module")
def traced(program, tmp_path_factory):
    """A trace of every scene, with -k."""
    require_feature("kernel")
    ftr = Ftr(tmp_path_factory.mktemp("traced"), scheduling=True)
    result = ftr.record("-k", "-a", program, input="7\n", status=None)
    if re.search("kernel tracing needs|this kernel has no", result.stderr):
        pytest.skip(result.stderr.strip())
    assert (result.returncode, result.stdout, result.stderr) == (0, "7\n", "")
    return ftr


@pytest.fixture
def ftr(tmp_path, traced):
    return Ftr(tmp_path)


def system_calls(edges):
    return {edge: count for edge, count in edges.items() if edge[1].startswith("sys_")}


def instances():
    """Those of tracefs, which need not be mounted."""
    require("unshare")
    script = "mount -t tracefs tracefs /mnt && ls /mnt/instances"
    if run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("this user cannot mount in a private namespace")
    return run("unshare", "--mount", "sh", "-c", script).stdout.split()


def test_system_calls_nest_under_the_calls_that_made_them(traced):
    edges = traced.edges()
    for edge in [("__isoc99_scanf", "sys_read"), ("fflush", "sys_write"), ("kill", "sys_kill"),
                 ("getuid", "sys_getuid"), ("getgid", "sys_getgid"), ("geteuid", "sys_geteuid")]:
        assert edges[edge] == 1
    assert traced.replay("-F", "parent_id", "--no-sched", "--no-args") == [
        "parent_id() {", "  getppid() {", "    sys_getppid();", "  } /* getppid */",
        "} /* parent_id */"]


def test_a_sleep_nests_in_its_system_call(traced):
    assert traced.edges()["sys_clock_nanosleep", "linux:schedule"] == 1
    assert traced.report()["sys_clock_nanosleep"]["Total time"] >= 20_000_000


def test_kernel_only(traced, ftr, program):
    assert all(name.startswith("sys_") for name in traced.calls("--kernel-only", "--no-sched"))
    ftr.record("--kernel-only", program, "repeat", "2")
    assert ftr.replay() == 2 * ["sys_getppid();"]


def test_kernel_full_shows_what_is_outside_functions(traced):
    ends = "sys_exit_group"
    assert traced.calls()[ends] == 1
    assert traced.calls("--kernel-full")[ends] == 2


def test_kernel_patterns(traced):
    chosen = traced.calls("-F", "sys_read|sys_kill@kernel", "--no-sched")
    assert {name for name in chosen if name.startswith("sys_")} == {"sys_read", "sys_kill"}
    assert chosen["nap"] == 1
    assert set(traced.calls()) - set(traced.calls("-N", "sys_get.*id@kernel")) >= {"sys_getuid"}
    assert "getuid" in traced.calls("-N", "get.*id@kernel")


def test_each_short_call_lands_in_its_own_caller(ftr, program):
    ftr.record("-k", program, "repeat", "20000")
    assert system_calls(ftr.edges()) == {("getppid", "sys_getppid"): 20000}


def test_the_runtimes_own_calls_stay_out(ftr, program):
    ftr.record("-k", "-a", "-b", "4k", program, "quiet", "5000")
    assert system_calls(ftr.edges()) == {}


def test_exec_is_followed(ftr, program):
    ftr.record("-k", program, "exec")
    edges = ftr.edges()
    assert edges["execl", "sys_execve"] == edges["getppid", "sys_getppid"] == 1


def test_what_is_lost_is_counted(ftr, program):
    result = ftr.record("-k", "--kernel-buffer", "8k", program, "flood", "100000")
    lost = int(re.search(r"(\d+) kernel events were lost", result.stderr)[1])
    kept = ftr.edges()["flood", "sys_getppid"]
    assert kept < 100000 <= kept + lost
    assert "the kernel lost events" in ftr("replay", "-F", "flood", "-D", "1").stdout


def test_tracepoints(ftr, program):
    ftr.record("-E", "signal:signal_generate@kernel", "-E", "sys_exit_getuid", program, input="7\n")
    lines = ftr.replay("-F", "kill", "--no-merge")
    assert re.fullmatch(r"  /\* signal:signal_generate \(sig=10 .*comm=syscalls .*\) \*/", lines[1])
    assert not lines[2].startswith("  /*")
    assert ftr.edges()["getuid", "syscalls:sys_exit_getuid"] == 1
    assert "signal:" not in ftr("replay", "--no-event").stdout
    assert "[kernel event] signal:signal_generate\n" in ftr("--list-event").stdout
    assert "No space left" in ftr("--list-event", "-o", "/dev/full", status=1).stderr


def test_refusals_come_before_the_program_runs(ftr):
    touch = ("touch", "ran")
    assert "signal:signal_generate" in ftr.refuses("record", "-E", "signal:signal_genrate", *touch)
    assert "add -k" in ftr.refuses("record", "-F", "sys_read@kernel", *touch)
    assert list(ftr.folder.iterdir()) == []


def test_depth_says_what_is_missing(traced, ftr, program):
    if "function_graph" in traced("info").stdout:
        pytest.skip("this kernel has function_graph")
    assert "CONFIG_FUNCTION_GRAPH_TRACER" in ftr.refuses("record", "-K", "2", program)


def test_without_the_privilege_it_says_which(traced):
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        shutil.copy(FTR.parent / "libmcount.so", folder)
        result = run(shutil.copy(FTR, folder), "record", "-k", "touch", "ran", cwd=folder,
                     user=NOBODY, group=NOBODY, extra_groups=[], status=1)
        assert "needs root" in result.stderr
        assert not Path(folder, "ran").exists()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_stays_behind(traced, ftr, number):
    if "top level" in traced("info").stdout or os.geteuid() != 0:
        pytest.skip("it needs root, and a kernel on which -k uses an instance")
    with ftr.started("record", "-k", "sh", "-c", "echo; exec cat", stdin=subprocess.PIPE) as record:
        record.stdout.readline()
        own = f"ftr-{record.pid}"
        assert own in instances()
        record.send_signal(number)
        record.wait()
    if number == signal.SIGKILL:
        # Another test's recorder may be in the way for a moment.
        wait_until(lambda: ftr.record("true") and own not in instances(), "it is cleaned up")
    assert own not in instances()
