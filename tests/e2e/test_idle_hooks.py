"""Hooks that the filters or --cull have no use for are left out, or stay out of the runtime."""

import json
import re

import pytest

import outputs
from harness import PROGRAMS

SUM = "749951370"
ROUNDS = 20
BUILDS = {"pg": "-pg", "plt": "-pg -mfentry -fno-pic -no-pie", "paired": "-finstrument-functions",
          "patched": "-fcf-protection=none"}


def record(ftr, build, kind, options, threads, *arguments):
    """Returns whether the program saw a call of `hot` run no hook."""
    if kind == "patched":
        options = "-P . -U on_step " + options
    program = build(PROGRAMS / "patching" / "hot.c", "-O2", "-fno-builtin", "-pthread",
                    "-mno-red-zone", "-fno-omit-frame-pointer", *BUILDS[kind].split())
    result = ftr.record(*options.split(), program, threads, *arguments)
    *sums, verdict = result.stdout.split()
    assert sums == [SUM] * threads
    assert "warning" not in outputs.without_pauses(result.stderr)
    return verdict == "idle"


def check_goes_idle(ftr, build, kind, options, threads):
    """Paired hooks name their function only as they run, so the recorder drops their calls."""
    can_idle = kind != "paired"
    assert record(ftr, build, kind, options, threads, 30 * can_idle) == can_idle


@pytest.mark.parametrize("kind", BUILDS)
def test_a_hidden_function_loses_its_hook(ftr, build, kind):
    check_goes_idle(ftr, build, kind, "-H hot", 3)
    edges = ftr.edges()
    assert (edges["work", "rare"], edges["rare", "slow"]) == (3 * ROUNDS, 3 * ROUNDS)
    assert "hot" not in ftr.calls()
    assert "unwound" not in ftr("replay", "-F", "rare").stdout


@pytest.mark.parametrize("options", ["-U hot", "-Z 40", "-F rare -D 1"])
def test_other_filters_that_rule_a_function_out(ftr, build, options):
    assert record(ftr, build, "pg", options, 1)
    calls = ftr.calls()
    assert (calls["rare"], calls.get("hot")) == (ROUNDS, None)


@pytest.mark.parametrize("options", ["-H hot -T hot@depth=1", "-H hot --keep-hooks",
                                     "--cull -A hot@arg1"])
def test_hooks_that_are_still_needed_stay(ftr, build, options):
    assert not record(ftr, build, "pg", options, 1, 0)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("kind", BUILDS)
def test_sleeping_hooks_wake_for_a_selected_function(ftr, build, kind, threads):
    check_goes_idle(ftr, build, kind, "-F rare", threads)
    calls = threads * ROUNDS
    assert ftr.edges() == {("hot (program)", "rare"): calls, ("rare", "hot"): 2 * calls,
                           ("rare", "labs"): calls, ("rare", "slow"): calls,
                           ("slow", "usleep"): calls}


def test_a_dropped_function_keeps_its_hook_unless_it_is_a_leaf(ftr, build):
    assert record(ftr, build, "pg", "-N hot -N slow", 1)
    assert ftr.calls().keys() & {"hot", "rare", "slow", "usleep"} == {"rare"}


def test_code_that_the_program_made_writable_stays_so(ftr, build):
    assert record(ftr, build, "pg", "-F rare", 1, 30, "writable")


@pytest.mark.parametrize("kind", BUILDS)
def test_culling_while_threads_run(ftr, build, kind):
    check_goes_idle(ftr, build, kind, "--cull", 4)
    calls = ftr.calls()
    assert calls["hot [partial]"] >= 1000
    assert (calls["rare"], calls["slow"], calls["work"]) == (4 * ROUNDS, 4 * ROUNDS, 4)
    assert ftr.edges()["work", "rare"] == 4 * ROUNDS
    assert "unwound" not in ftr("replay", "-F", "rare").stdout


def test_every_view_says_what_was_culled(ftr, build):
    record(ftr, build, "pg", "--cull", 1)
    for view in ["replay", "report", "graph", "slowest rare", "dump", "dump --chrome",
                 "dump --flame-graph", "dump --graphviz", "html -o page.html"]:
        assert "partial: --cull stopped tracing hot" in ftr(*view.split()).stderr
    assert ") hot [partial]" in ftr("graph").stdout
    for view in ["slowest", "report --histogram"]:
        assert ftr(*view.split(), "hot").stdout.splitlines()[0].endswith(" of hot [partial]")
        assert ftr(*view.split(), "rare").stdout.splitlines()[0].endswith(" of rare")
    assert re.search(r'-> "hot" .*partial', ftr("dump", "--graphviz").stdout)
    rows = json.loads(ftr("report", "--format", "json").stdout)["functions"]
    assert {row["name"] for row in rows if row["coverage"] == "partial"} == {"hot"}

    when = re.search(r"culled +: hot at ([\d.]+) +(\w+)", ftr("info").stdout)
    later = f"{float(when[1]) + 0.002:.3f}{when[2]}~"
    calls = ftr.calls("-r", later)
    assert calls["rare"] == ROUNDS
    assert calls.get("hot [partial]", 0) <= 1, "only a call that was open then may go on"
