"""Counters for each call, top-down, and `info --system`."""

import json
import re

import pytest

from harness import ROOT
from software_pmu import CLASSIC, LEVEL_1, LEVEL_2, with_pmu

# Other pages than the test's own: the stack's, and those of code that runs for the first time.
STRAY = 6
SHARES = {"frontend": 10, "bad-speculation": 15, "backend": 50, "retiring": 25}
PARTS = {"fetch-latency": 2.5, "fetch-bandwidth": 7.5, "branch-mispredicts": 10,
         "machine-clears": 5, "core-bound": 10, "memory-bound": 40, "light-operations": 20,
         "heavy-operations": 5}


@pytest.fixture
def pages(build):
    return build("counters/pages.c", "-pg", "-O2", "-pthread")


def rows(ftr, *options):
    table = json.loads(ftr("report", "--format=json", *(options or ["--counters"])).stdout)
    return {row["name"]: row for row in table["functions"]}


def shape(lines):
    return [re.sub(r"\d+", "N", line) for line in lines]


def changes(ftr, name, *options):
    return [int(count) for count in re.findall(rf"diff:.*\b{name}=([+-]\d+)",
                                               ftr("replay", *options).stdout)]


def about(count, expected):
    return expected <= count <= expected + STRAY


@pytest.mark.parametrize("flags", ["-pg", "-pg -mfentry", "-finstrument-functions"])
def test_replay_and_report_give_the_pages_that_were_touched(ftr, build, flags):
    ftr.record("-T", "touch|recurse@read=proc/statm,read=page-fault", "--no-libcall",
               build("counters/pages.c", "-O2", "-pthread", *flags.split()))
    assert shape(ftr.replay("-F", "touch"))[:6] == [
        "touch() {",
        "  /* read:proc/statm (vmsize=NKB vmrss=NKB shared=NKB) */",
        "  /* read:page-fault (major=N minor=N) */",
        "  /* diff:proc/statm (vmsize=+NKB vmrss=+NKB shared=+NKB) */",
        "  /* diff:page-fault (major=+N minor=+N) */",
        "} /* touch */"]
    faults = changes(ftr, "minor", "-F", "touch")
    assert about(faults[0], 100) and faults[1:] == [200, 10, 10, 10]
    assert changes(ftr, "vmsize", "-F", "touch") == [400, 800, 40, 40, 40]
    sums = rows(ftr)
    assert set(sums) == {"touch", "recurse"}
    assert (sums["touch"]["call"], sums["touch"]["minor"]) == (5, sum(faults))
    assert (sums["recurse"]["call"], sums["recurse"]["vmsize"]) == (1, 120)
    assert about(sums["recurse"]["minor"], 30)
    assert re.search(rf"\+1320KB .* {sum(faults)}  touch$", ftr("report").stdout, re.MULTILINE)
    assert list(rows(ftr, "--counters", "-s", "func")) == ["recurse", "touch"]


def test_readings_go_with_values_and_library_calls(ftr, pages):
    ftr.record("-T", "mmap@read=proc/statm,arg2", "-F", "touch", pages)
    lines = ftr.replay()
    assert lines[1] == "  mmap(409600) {" and "diff:proc/statm (vmsize=+400KB" in lines[3]
    for view in (["dump"], ["dump", "--chrome"], ["replay", "--flat"]):
        assert ftr(*view).stdout.count("diff:proc/statm") == 5


def test_a_call_into_an_instrumented_library_is_read_once(ftr, build):
    library = build("counters/library.c", "-pg", "-DLIBRARY", "-shared", "-fPIC", name="lib.so")
    ftr.record("-T", "twice@read=page-fault,retval/i32",
               build("counters/library.c", "-pg", library))
    assert shape(ftr.replay("-F", "twice")) == [
        "twice() {", "  /* read:page-fault (major=N minor=N) */", "  add();",
        "  /* diff:page-fault (major=+N minor=+N) */", "} = N; /* twice */"]


@pytest.mark.parametrize("rule, kept", [
    ("-N recurse", {"touch": 2, "idle": 1, "doze": 1}),
    ("-H touch", {"idle": 1, "doze": 1}),
    ("-F recurse -D 2", {"touch": 1}),
    ("-C doze", {"doze": 1}),
    ("-t 25ms -N touch", {"doze": 1})])
def test_readings_are_filtered_with_their_calls(ftr, pages, rule, kept):
    trigger = ("-T", "^(touch|idle|doze)$@read=page-fault")
    for recording, reading in ((rule.split(), []), ([], rule.split())):
        ftr.record(*trigger, *recording, pages)
        text = ftr("replay", *reading).stdout
        assert text.count("read:") == text.count("diff:") == sum(kept.values())
        assert {name: row["call"]
                for name, row in rows(ftr, "--counters", *reading).items()} == kept
    assert "page-fault" not in ftr("replay", "--no-event").stdout


def test_each_thread_counts_its_own(ftr, pages):
    with_pmu(ftr, {}, "record", "-T", "touch@read=page-fault,read=pmu-cycle", pages, "threads")
    for name in ("minor", "instructions"):
        assert [about(count, 100) for count in changes(ftr, name)] == [True] * 4


def test_a_child_counts_its_own(ftr, pages):
    with_pmu(ftr, {}, "record", "-T", "touch|split@read=pmu-branch", pages, "fork")
    # A child takes a fault for each page of code that it runs.
    assert [100 <= count < 150 for count in changes(ftr, "branch", "-F", "touch")] == [True] * 2
    assert ftr("replay").stdout.count("(missing: its entry was not read here)") == 1


def test_signal_handlers_do_not_mix_readings_up(ftr, pages):
    assert ftr.record("-T", "touch|idle@read=page-fault,proc/statm", pages, "signals").stderr == ""
    sums = rows(ftr)
    assert (sums["touch"]["call"], sums["touch"]["vmsize"]) == (3000, 12000)
    assert sums["touch"]["missing"] == sums["idle"]["missing"] == sums["idle"]["vmsize"] == 0


def test_a_busy_callee_adds_no_memory_of_ftrs_to_a_reading(ftr, pages):
    ftr.record("-T", "spin@read=proc/statm", pages, "busy")
    assert changes(ftr, "vmsize", "-D", "2") == [0]


def test_a_call_that_never_returns_has_no_figure(ftr, pages):
    ftr.record("-T", "jump@read=page-fault", pages, "jump")
    assert "diff:page-fault (missing: its return was not seen)" in ftr("replay").stdout
    assert (rows(ftr)["jump"]["missing"], rows(ftr)["jump"]["minor"]) == (1, None)


@pytest.mark.parametrize("way, calls, missing, reason", [
    ("lowest", 2, 0, ""), ("replace", 5, 0, ""), ("tasks", 104, 0, ""),
    ("close", 2, 1, "were closed"), ("close-one", 2, 1, "were closed"),
    ("full", 2, 1, "could not be read")])
def test_descriptors_never_harm_the_program(ftr, build, way, calls, missing, reason):
    program = build("counters/descriptors.c", "-pg", "-pthread")
    result = with_pmu(ftr, {}, "record", "-T", "measured@read=proc/statm|pmu-cycle", program, way)
    assert ("of counters" in result.stderr) == bool(missing)
    row = rows(ftr)["measured"]
    assert (row["call"], row["missing"]) == (calls, missing)
    assert row["cycles"] > 0 and reason in ftr("replay", "-F", "measured").stdout


def test_groups_have_uftraces_layout(ftr, pages):
    with_pmu(ftr, {}, "record", "-T", "touch@read=pmu-cycle,read=pmu-cache,read=pmu-branch",
             "--no-libcall", "-F", "touch", pages)
    lines = ftr.replay()[8:16]
    assert sorted(shape(lines[1:5])) == [
        "  /* diff:pmu-cycle (cycles=+N instructions=+N IPC=N.N) */",
        "  /* read:pmu-branch (branch=N misses=N) */",
        "  /* read:pmu-cache (refers=N misses=N) */",
        "  /* read:pmu-cycle (cycles=N instructions=N) */"]
    assert lines[5:7] == ["  /* diff:pmu-cache (refers=+200 misses=+0 hit=100.00%) */",
                          "  /* diff:pmu-branch (branch=+200 misses=+200 predict=0.00%) */"]


@pytest.mark.parametrize("cpu, option, expected", [
    (CLASSIC, "--topdown", SHARES), (LEVEL_1, "--topdown", SHARES), (LEVEL_2, "--topdown", SHARES),
    (LEVEL_2, "--topdown=2", {**SHARES, **PARTS})])
def test_topdown_from_sysfs_to_the_report(ftr, pages, cpu, option, expected):
    with_pmu(ftr, cpu, "record", option, "-F", "recurse", pages)
    [row] = rows(ftr, "--topdown").values()
    assert (row.pop("name"), row.pop("call"), row.pop("missing")) == ("recurse", 1, 0)
    assert row.pop("total") > 0 and row.pop("counted") == 100
    assert row == pytest.approx(expected, abs=0.1)
    largest = re.findall(r"(\w[\w ]+?) +\d.*<== largest", ftr("report", "--topdown").stdout)
    assert largest == ["Backend Bound", "Memory Bound"][:1 + (option == "--topdown=2")]
    assert ftr("replay").stdout.count("diff:topdown") == 1


def test_topdown_reads_a_recursion_once_with_paired_hooks_too(ftr, build):
    program = build("counters/pages.c", "-O2", "-pthread", "-finstrument-functions")
    with_pmu(ftr, LEVEL_1, "record", "--topdown", "-F", "recurse", program)
    assert ftr("replay").stdout.count("diff:topdown") == 1
    assert rows(ftr, "--topdown")["recurse"]["backend"] == 50


def test_no_slots_give_no_figures(ftr, pages):
    with_pmu(ftr, LEVEL_1, "record", "--topdown", "-F", "touch", "-F", "idle", pages)
    assert rows(ftr, "--topdown")["idle"]["retiring"] is None
    assert "%" not in ftr("report", "--topdown", "-N", "touch").stdout
    assert "of level 2" in ftr.refuses("report", "--topdown=2")


@pytest.mark.parametrize("cpu, options, words", [
    (None, "--topdown -F main", "has no PMU"), ({}, "--topdown -F main", "no top-down events"),
    (CLASSIC, "--topdown=2 -F main", "only level 1"), (LEVEL_1, "--topdown", "add -F FUNC"),
    (LEVEL_1, "--topdown -e -F main", "leave -e out")])
def test_refusals_come_before_the_program_starts(ftr, cpu, options, words):
    result = with_pmu(ftr, cpu, "record", *options.split(), "touch", "started", status=None)
    assert result.returncode and words in result.stderr and len(result.stderr.splitlines()) == 1
    assert not (ftr.folder / "started").exists() and not ftr.data.exists()


def test_a_trace_without_counters_is_refused(ftr, pages):
    ftr.record(pages)
    assert "record with --topdown -F FUNC" in ftr.refuses("report", "--topdown")
    assert "has no counters" in ftr.refuses("report", "--counters")


@pytest.mark.parametrize("name, function", [
    ("branch", "guess"), ("sum", "sum"), ("fibonacci", "fibonacci")])
def test_the_examples_have_one_call_to_measure(ftr, build, name, function):
    source = ROOT / f"doc/examples/{name}.c"
    flags = re.search(rf"gcc (.*) {name}.c .* -F {function} ", source.read_text())[1]
    with_pmu(ftr, LEVEL_1, "record", "--topdown", "-F", function, build(source, *flags.split()))
    assert ftr.calls() == {function: 1} and list(rows(ftr, "--topdown")) == [function]


def test_info_system_agrees_with_what_can_be_recorded(ftr, pages):
    def offers(result):
        return {name: (answer == "yes", words) for name, answer, words
                in re.findall(r"^(.+?) +(yes|no) +(.+)$", result.stdout, re.MULTILINE)}

    here = offers(ftr("info", "--system"))
    assert list(here) == ["TSC", "Intel PT", "PT emulator", "PMU", "top-down", "top-down level 2",
                          "kernel tracing", "function_graph", "perf permissions"]
    assert all(is_there or "; " in words for is_there, words in here.values())
    result = ftr.record("-T", "touch@read=pmu-cycle", pages, status=None)
    assert here["PMU"][0] == (result.returncode == 0)
    assert here["PMU"][0] or here["PMU"][1] in result.stderr
    older = offers(with_pmu(ftr, CLASSIC, "info", "--system"))
    assert [older[name][0] for name in ("PMU", "top-down", "top-down level 2")] == [
        True, True, False]
