"""Time off the CPU, from perf's context-switch records."""

import json
import re
import resource

import pytest

import outputs
from harness import FTR, Ftr, limit, run

BLOCKED = "linux:schedule"
PREEMPTED = "linux:schedule (pre-empted)"
NAP = 20_000_000
# The timer is set a moment before the thread leaves the CPU, and it may be pre-empted in between.
MOST_OF_A_NAP = NAP / 2


@pytest.fixture(scope="module")
def program(build):
    return build("kernel/scheduling.c", "-pg", "-g", "-pthread", "-D_GNU_SOURCE")


@pytest.fixture(scope="module")
def rested(program, tmp_path_factory):
    """A trace of two naps."""
    ftr = Ftr(tmp_path_factory.mktemp("rested"), scheduling=True)
    ftr.record(program, "rest")
    state = re.search(r"^# scheduling *: (.*)", ftr("info").stdout, re.MULTILINE)[1]
    if "perf events" in state:
        pytest.skip(state)
    return ftr


@pytest.fixture
def ftr(tmp_path, rested):
    return Ftr(tmp_path, scheduling=True)


def cpu_times(ftr, *options):
    return ftr.report("-f", "total,on-cpu,off-cpu", *options)


def test_replay_shows_a_sleep_inside_the_call_that_slept(rested):
    nap = ["nap() {", "  usleep() {", "    /* linux:schedule */", "  } /* usleep */", "} /* nap */"]
    assert rested.replay("--no-sched-preempt", "-F", "nap") == 2 * nap
    assert rested.replay("--no-sched-preempt", "-F", "usleep", "--no-merge")[:4] == [
        "usleep() {", "  /* linux:sched-out */", "  /* linux:sched-in */", "} /* usleep */"]


@pytest.mark.parametrize("view", ["report", "graph", "slowest nap", "dump", "dump --chrome",
                                  "dump --flame-graph", "dump --graphviz", "replay --flat"])
def test_every_view_shows_it(rested, view):
    assert BLOCKED in rested(*view.split()).stdout


@pytest.mark.parametrize("option", ["--no-sched", "--no-event"])
def test_it_can_be_left_out_at_either_time(rested, ftr, program, option):
    ftr.record(option, program, "rest")
    assert rested.replay(option) == ftr.replay()
    assert "linux:" not in "".join(ftr.replay())
    assert option in ftr("report", "-f", "off-cpu").stderr


def test_a_pattern_catches_it_only_by_name(rested):
    assert set(rested.calls("-F", "^l|^nap", "-D", "1")) == {"nap"}
    assert set(rested.calls("-C", BLOCKED)) >= {"main", "rest", "nap", "usleep", BLOCKED}
    assert "strcmp" not in rested.calls("-C", BLOCKED)


def test_kernel_only_says_that_it_needs_kernel_calls(rested):
    assert "record with -k" in rested("replay", "--kernel-only").stderr


def test_the_report_splits_total_time(rested):
    rows = cpu_times(rested)
    assert rows["rest"]["Off CPU"] > 2 * MOST_OF_A_NAP > rows["rest"]["On CPU"]
    for row in rows.values():
        assert row["On CPU"] + row["Off CPU"] == pytest.approx(row["Total time"], rel=1e-3)
    (task,) = rested.report("--task", "-f", "func,off-cpu").values()
    assert task["Off CPU"] == rows["main"]["Off CPU"]
    assert task["Num funcs"] == sum(rested.calls("--no-sched").values())


@pytest.mark.parametrize("options", ["-D 2", "-N nap", "-t 30ms", "--no-sched", "-C rest"])
def test_filters_do_not_change_the_time_off_the_cpu(rested, ftr, program, options):
    assert cpu_times(rested, *options.split())["rest"] == cpu_times(rested)["rest"]
    if options != "--no-sched":
        ftr.record(*options.split(), program, "rest")
        assert cpu_times(ftr)["rest"]["Off CPU"] > 2 * MOST_OF_A_NAP


def test_depth_counts_it_as_a_call(ftr, program):
    ftr.record("-F", "rest", "-D", "1", program, "rest")
    assert ftr.replay() == ["rest();"]
    phases = [event["ph"] for event in json.loads(ftr("dump", "--chrome").stdout)["traceEvents"]]
    assert [phase for phase in phases if phase != "M"] == ["B", "E"]


def test_preemption_is_told_from_blocking(ftr, program):
    ftr.record(program, "compete")
    assert {callee for caller, callee in ftr.edges() if caller == "spin"} == {PREEMPTED}
    assert ftr.replay("-F", "spin", "--no-sched-preempt") == ["spin();"]


def test_a_fiber_keeps_its_own_sleeps(ftr, program):
    ftr.record(program, "fiber")
    assert ftr.edges()["usleep", BLOCKED] == 3
    assert ftr.edges("-F", "in_fiber")["usleep", BLOCKED] == 1
    assert cpu_times(ftr)["in_fiber"]["Off CPU"] > 3 * MOST_OF_A_NAP


def test_2000_threads_need_no_descriptors(ftr, program):
    result = ftr.record(program, "crowd", "2000", preexec_fn=limit(resource.RLIMIT_NOFILE, 1024))
    assert outputs.without_pauses(result.stderr) == ""
    edges = ftr.edges()
    assert edges["nap", "usleep"] == 2000
    # A thread that is pre-empted for the whole of its nap never blocks.
    assert 1950 < edges["usleep", BLOCKED] <= 2000


def test_a_name_written_to_proc_is_kept(ftr, program):
    ftr.record(program, "christen")
    assert "christened" in ftr.report("--task")


def test_waiting_for_the_recorder_is_not_the_programs_sleep(ftr, program):
    ftr.record("-a", "-b", "4k", "-F", "leaf", program, "busy", "20000")
    assert not re.search(r"pauses by ftr *: 0 ", ftr("info").stdout)
    assert ftr.calls("--no-sched-preempt") == {"leaf": 20000}


def test_lost_switches_are_counted(ftr, program):
    result = ftr.record("--no-libcall", program, "overflow", "30000")
    assert re.search(r"\d{4,} scheduling events were lost", result.stderr)
    assert "scheduling events were lost" in ftr("replay").stderr
    assert ftr.calls()["overflow"] == 1


def test_recording_goes_on_where_perf_is_forbidden(ftr, build, program):
    result = run(build("kernel/forbid_perf.c", "-O"), FTR, "record", program, "rest",
                 cwd=ftr.folder)
    assert result.stderr == ""
    assert ftr.replay("-F", "usleep") == 2 * ["usleep();"]
    assert "perf events are forbidden" in ftr("info").stdout
    assert "perf events are forbidden" in ftr("report", "-f", "on-cpu").stderr
