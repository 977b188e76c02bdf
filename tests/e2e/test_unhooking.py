"""Hooks that are turned off while the program runs: by the filters, and by --cull."""

import json
import re

import pytest

from harness import PROGRAMS

SUM = "749951370"
ROUNDS = 20
BUILDS = {"pg": "-pg", "plt": "-pg -mfentry -fno-pic -no-pie", "paired": "-finstrument-functions",
          "patched": "-fcf-protection=none"}


def record(ftr, build, kind, options, threads, *arguments):
    """Returns whether the program saw its code change."""
    if kind == "patched":
        options = "-P . " + options
    program = build(PROGRAMS / "patching" / "hot.c", "-O2", "-fno-builtin", "-pthread",
                    *BUILDS[kind].split())
    result = ftr.record(*options.split(), program, threads, *arguments)
    *sums, verdict = result.stdout.split()
    assert sums == [SUM] * threads
    assert "warning" not in result.stderr
    return verdict == "changed"


@pytest.mark.parametrize("kind", BUILDS)
def test_a_hidden_function_loses_its_hook(ftr, build, kind):
    assert record(ftr, build, kind, "-H hot", 3)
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
    """Paired hooks never sleep, and a patched function's hook is not in its own code."""
    can_be_seen = kind in ("pg", "plt")
    assert record(ftr, build, kind, "-F rare", threads, 30 * can_be_seen) == can_be_seen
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
    assert record(ftr, build, kind, "--cull", 4)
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
