"""ftr's call trees equal those that random programs are known to have. See `make test-random`."""

import itertools
import os
import re
from collections import defaultdict

import pytest

import outputs
from harness import XRAY
from random_program import Call, Jump, Program

HOOKS = [("gcc", "-pg -mfentry -minstrument-return=nop5", []), ("clang", XRAY, []),
         ("gcc", "", ["-P."]), ("clang", "", ["-P."]),
         *itertools.product(["gcc", "clang"], ["-pg", "-pg -mfentry", "-finstrument-functions"],
                            [[]])]
SETTINGS = list(itertools.product([[], ["--no-libcall"]], HOOKS, ["-O2", "-O0"]))
SEEDS = int(os.environ.get("FTR_RANDOM_SEEDS", len(SETTINGS)))
LINE = re.compile(r" *\[ *(\d+)\] \| +(\}?)(?: /\* )?([^\s(]+?)(?:\(|:? )")
GENERATED = re.compile(r"main|f\d+")


def listing(call, is_unwound, depth=0):
    yield f"{'  ' * depth}{call.name}{' unwound' if is_unwound(call) else ''}"
    for child in call.children:
        yield from listing(child, is_unwound, depth + 1)


def recorded_threads(ftr, warnings=0):
    """The outermost call of each thread, without library calls. Unwound ones are left by Jump."""
    threads = []
    stacks = defaultdict(list)
    replay = ftr("replay", "-f", "tid", "--no-merge")
    assert len(outputs.without_pauses(replay.stderr).splitlines()) == warnings, replay.stderr
    for line in replay.stdout.splitlines():
        match = LINE.match(line)
        if not match or not GENERATED.fullmatch(match[3]):
            continue
        tid, is_exit, name = match.groups()
        stack = stacks[tid]
        if is_exit:
            call = stack.pop()
            assert call.name == name
            call.left_by = Jump if "unwound" in line else None
        else:
            (stack[-1].children if stack else threads).append(call := Call(name))
            stack.append(call)
    return threads


@pytest.mark.parametrize("seed", [
    pytest.param(seed, marks=[pytest.mark.matrix] if seed > 1 else []) for seed in range(SEEDS)])
def test_tree(ftr, build, seed):
    options, (cc, hook, patching), level = SETTINGS[seed % len(SETTINGS)]
    program = Program(seed)
    source = ftr.folder / "random.cc"
    source.write_text(program.source())
    binary = build(source, "-pthread", level, *hook.split(), cc=cc)
    assert ftr.record(*options, *patching, binary).stdout == program.output()

    # gcc calls this exit hook while it unwinds too, so those calls look like any other.
    throws_show = (cc, hook) != ("gcc", "-finstrument-functions")

    def is_unwound(call):
        return call.left_by is Jump or (call.left_by and throws_show)

    def lines(threads):
        return sum(sorted(list(listing(call, is_unwound)) for call in threads), [])

    assert lines(recorded_threads(ftr)) == lines(program.threads)
