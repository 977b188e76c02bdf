"""replay, report, graph, slowest and info on a real program. Exact times are in tests/unit."""

import csv
import json
import os
import re
import shlex
import shutil

import pytest

from export_traces import record_culled
from harness import FACTORIAL, FTR, Ftr, require, require_feature, run

LOOKUP = "Table::operator[]"
SLEEP = 300_000_000


@pytest.fixture(scope="module")
def queries(build, tmp_path_factory):
    require_feature("demangle")
    ftr = Ftr(tmp_path_factory.mktemp("queries"))
    ftr.record("-A", f"{LOOKUP}@arg2/i32", "-R", f"{LOOKUP}@retval/i32",
               build("queries.cc", "-pg", "-g", "-pthread"))
    return ftr


def test_slowest_finds_the_call_and_its_cause(queries):
    text = queries("slowest", "-n", "1", LOOKUP).stdout
    assert f"of 80 calls of {LOOKUP}" in text
    assert f"{LOOKUP}(117) = 118;" in text
    assert f"serve > {LOOKUP}\n" in text
    table = text.split("FUNCTION\n")[1]
    assert [line.split()[-1] for line in table.splitlines()] == [LOOKUP, "take_lock", "usleep"]


def test_the_command_of_slowest_shows_just_that_call(queries, tmp_path):
    require("bash")
    data = tmp_path / "it's a trace"
    data.symlink_to(queries.data)
    text = queries("slowest", "-d", data, "-n", "1", LOOKUP).stdout
    arguments = re.search(r"replay: +ftr (.*)", text)[1]
    replay = run("bash", "-c", f"{shlex.quote(str(FTR))} {arguments} -f none --no-event")
    assert replay.stderr == ""
    assert replay.stdout.splitlines() == [
        f"{LOOKUP}(117) {{", *["  parse();"] * 3, "  take_lock() {", "    usleep();",
        "  } /* take_lock */", f"}} = 118; /* {LOOKUP} */"]


def test_fold_keeps_calls_with_different_values_apart(queries):
    options = ["--fold", "--no-event", "-F", LOOKUP]
    assert queries.replay(*options).count("  parse(); /* 3 times */") == 80
    counts = re.findall(r"\[\]: (\d+) times", "\n".join(queries.replay(*options, "--no-args")))
    assert sorted(map(int, counts)) == [17, 22, 40]


def test_replay_names_arguments_and_sources(ftr, build):
    require_feature("dwarf")
    ftr.record("-a", build(FACTORIAL), input="3")
    first = ftr.replay("-F", "factorial", "--arg-names", "--srcline")[0]
    assert re.fullmatch(r"factorial\(n=3\) \{ /\* .*factorial\.c:\d+ \*/", first)


def test_report_formats_agree(queries):
    options = ["report", "-f", "total,call,p50,max"]
    as_json = json.loads(queries(*options, "--format=json").stdout)["functions"]
    as_csv = list(csv.DictReader(queries(*options, "--format=csv").stdout.splitlines()))
    assert as_csv == [{key: str(value) for key, value in row.items()} for row in as_json]
    assert {row["name"]: row["call"] for row in as_json} == queries.calls()
    lookup = next(row for row in as_json if row["name"] == LOOKUP)
    assert lookup["p50"] < SLEEP <= lookup["total-max"] <= lookup["total"]


def test_self_times_add_up_to_the_threads_times(queries):
    def self_time(key, *options):
        rows = json.loads(queries("report", "--format=json", *options).stdout)[key]
        return sum(row["self"] for row in rows)

    assert self_time("functions") == self_time("tasks", "--task") >= SLEEP


def test_histogram_counts_every_call(queries):
    bars = json.loads(queries("report", "--histogram", LOOKUP, "--format=json").stdout)["histogram"]
    assert sum(bar["call"] for bar in bars) == 80
    assert bars[-1]["below"] > SLEEP


def test_diff_with_the_previous_run(ftr, build):
    ftr.record(build(FACTORIAL), input="3")
    ftr.record(build(FACTORIAL), input="8")
    text = ftr("report", "--diff", "ftr.data.old", "-f", "call", "-s", "call").stdout
    assert re.search(r"base: ftr.data\t\(from .*factorial\)", text)
    assert re.search(r"=\n +-5 +factorial\n", text)


def test_graph_and_callers(queries):
    assert f"(80) {LOOKUP}\n +-(1) take_lock\n" in queries(
        "graph", "-f", "none", "-s", "total", LOOKUP).stdout
    assert f"(240) parse\n(240) {LOOKUP}\n(240) serve\n" in queries(
        "graph", "-f", "none", "--callers", "parse").stdout


def test_tasks(queries):
    assert queries("graph", "--task", "-f", "none").stdout.split()[-2:] == ["queries", "+-queries"]
    assert len(queries("info", "--task").stdout.splitlines()) == 3


def test_info(queries):
    facts = dict(re.findall(r"^# (.*?) +: (.*)", queries("info").stdout, re.M))
    assert facts["cmdline"].endswith("queries")
    assert facts["exe image"].endswith("/queries")
    assert facts["number of tasks"] == "2"
    assert facts["exit status"] == "exited with code: 0"
    assert facts["losses"] == "none"
    assert re.search(r"0x[0-9a-f]+: take_lock \(size: \d+\)", queries("info", "--symbols").stdout)


def test_srcline_says_when_none_were_recorded(ftr, build):
    ftr.record(build(FACTORIAL), input="3")
    assert "record it with --srcline" in ftr("report", "--srcline").stderr


@pytest.mark.parametrize("window", ["1000s~", "0.001~0.002"])
def test_a_window_outside_the_trace_says_so(queries, window):
    warning = queries("report", "-r", window).stderr
    timestamps = re.search(r"-r lies outside the trace.* timestamps ([\d.~]+);", warning)[1]
    assert queries.calls("-r", timestamps) == queries.calls()


def test_compensation_takes_out_no_more_than_the_costs(queries):
    def rows(*options):
        text = queries("report", "--format=json", *options).stdout
        return {row["name"]: row for row in json.loads(text)["functions"]}

    inside = float(re.search(r"hook cost inside +: ([\d.]+) ns", queries("info").stdout)[1])
    before, after = rows(), rows("--compensate")
    assert before["usleep"]["self"] - after["usleep"]["self"] == pytest.approx(inside, abs=1)
    assert after["parse"]["self"] < before["parse"]["self"]
    for name, row in after.items():
        assert row["call"] == before[name]["call"]
        assert row["self"] <= row["total"] <= before[name]["total"]


def test_a_forked_child_adds_no_inherited_calls(ftr, build):
    ftr.record(build("gauntlet/proc_fork_return.c", "-pg", "-pthread"))
    assert "(1) child_work\n(1) worker\n" in ftr(
        "graph", "-f", "none", "--callers", "child_work").stdout
    assert "slowest 1 of 1 call of split" in ftr("slowest", "split").stdout
    assert ftr.replay().count("  split() {") == 1
    assert ftr.replay().count("  } /* split */") == 2
    assert "+----" in ftr("graph", "--task").stdout


def test_fibers_have_their_own_stacks(ftr, build):
    ftr.record(build("gauntlet/fiber_context.c"))
    lines = ftr.replay()
    assert lines[lines.index("/* on fiber 2 */") + 1] == "body_b() {"
    assert "\n +-(1) body_a\n" in ftr("graph", "-f", "none").stdout
    assert ", fiber 1\n" in ftr("slowest", "-n", "1", "work_a").stdout
    rows = json.loads(ftr("report", "--format=json").stdout)["functions"]
    assert sum(row["self"] for row in rows) <= next(
        row["total"] for row in rows if row["name"] == "main")


def test_every_view_reads_an_empty_trace(ftr, build):
    ftr.record(build("empty.c", "-O2"))
    for view in ["replay", "replay --fold", "replay --flat", "report", "report --task",
                 "report --avg-self", "report --diff ftr.data", "graph", "graph --task", "slowest",
                 "info", "info --task", "info --symbols"]:
        assert ftr(*view.split()).stderr == ""
    assert json.loads(ftr("report", "--format=json").stdout)["functions"] == []
    assert "no function 'main'" in ftr.refuses("graph", "main")


def test_a_trace_reads_the_same_without_its_program(ftr, build, tmp_path):
    program = shutil.copy(build(FACTORIAL), tmp_path)
    ftr.record("--srcline", program, input="3")
    before = ftr("replay", "--srcline").stdout
    os.remove(program)
    ftr.data.rename(tmp_path / "moved")
    assert ftr("replay", "--srcline", "-d", "moved").stdout == before
    assert "factorial();" in before


def test_a_difference_is_partial_if_either_side_is(ftr, build):
    record_culled(build, ftr.folder, "hot")
    ftr.record("-d", "whole", ftr.folder / "culled", 1, 0)
    for base, other in [("ftr.data", "whole"), ("whole", "ftr.data")]:
        diff = ftr("report", "-d", base, "--diff", other).stdout
        assert re.findall(r"(\w+) \[partial]", diff) == ["hot"]


def test_live_writes_the_report_and_the_replay_to_one_file(ftr, build):
    (ftr.folder / "out").write_text("stale")
    ftr("live", "--report", "-o", "out", build(FACTORIAL), input="3")
    assert re.match(r" +Total time.*factorial\n.*# DURATION.*factorial\(\);",
                    (ftr.folder / "out").read_text(), re.DOTALL)


def test_live_count_takes_the_options_of_report(ftr, build):
    printed = ftr("live", "--count", "-f", "call", "--format=csv", build(FACTORIAL), input="3")
    assert "3,factorial" in printed.stdout.splitlines()
    assert "no sort key" in ftr.refuses("live", "--count", "-s", "nothing", "touch", "started")
    assert not (ftr.folder / "started").exists()
