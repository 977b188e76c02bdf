"""Programs that break tracers run unchanged, and their calls are recorded truly.

Each program in tests/programs/gauntlet states its facts in its first comment:

  flags    more compiler flags; each such line is another build
  except   compilers and flags with which the program makes no sense
  cpu      a processor feature that it needs
  plugin   a library to build from the same source, found through RUNPATH: its name and flags
  library  the same, but linked
  each     arguments; the program runs once with each
  stdout   what it prints
  exit     its status as a shell reports it, if not 0
  calls    NAME=COUNT; the program may add to these with a line on stderr
  edges    CALLER>CALLEE: nobody else calls CALLEE
  roots    functions that no traced function calls
  unwound  NAME=COUNT of the calls that replay marks as unwound
  guessed  functions that in some build have no exit to hook, so that their ends are estimated
"""

import itertools
import re
import resource
from collections import Counter

import pytest

import outputs
from harness import PROGRAMS, XRAY, limit, require_cpu

GAUNTLET = PROGRAMS / "gauntlet"
HOOKS = ["-pg", "-pg -mfentry", "-finstrument-functions"]
ESTIMATED = re.compile(r"ftr: warning: the times rest on estimated ends for \d+ calls?: (.*)\n")
UNWOUND = re.compile(r"\} /\* (.+): unwound \*/|(\S+)\(\); /\* unwound \*/")


class Case:
    def __init__(self, name):
        self.source = GAUNTLET / name
        self.text = self.source.read_text()

    def lines(self, fact):
        return [line.split() for line in re.findall(rf"^ \* {fact}:(.*)$", self.text, re.M)]

    def words(self, fact):
        return [word for line in self.lines(fact) for word in line]

    def libraries(self):
        return [line[0] for line in self.lines("library") + self.lines("plugin")]

    def build(self, build, cc, flags):
        for feature in self.words("cpu"):
            require_cpu(feature)
        flags = ["-pthread", *flags]

        def library(name, *defines):
            return build(self.source, *flags, "-shared", "-fPIC", *defines, cc=cc, name=name)

        links = [library(*line) for line in self.lines("library")]
        links += [f"-Wl,--enable-new-dtags,-rpath,{library(*line).parent}"
                  for line in self.lines("plugin")]
        return build(self.source, *flags, *links, cc=cc)


def matrix():
    """Every build and argument of every C and C++ program; some options once for each."""
    settings = [(*setting, "") for setting in
                itertools.product(["gcc", "clang"], ["-O0", "-O2"], HOOKS)]
    settings.append(("gcc", "-O2", "-pg -g", "-a"))
    settings.append(("gcc", "-O2", "", "-P."))
    settings.append(("clang", "-Os", "", "-P."))
    settings.append(("gcc", "-O2", "-pg -mfentry -minstrument-return=nop5", ""))
    settings.append(("clang", "-O2", XRAY, ""))
    for source in sorted(GAUNTLET.glob("*.c*")):
        case = Case(source.name)
        for setting, extra, argument in itertools.product(
                settings, enumerate(case.lines("flags") or [[]]), case.words("each") or [""]):
            if set(" ".join(setting).split()) & set(case.words("except")):
                continue
            cc, level, hook, option = setting
            number, flags = extra
            name = f"{source.stem}{number or ''}{argument and ':'}{argument}"
            yield pytest.param(case, cc, [level, *hook.split()], flags, option.split(),
                               argument.split(), id=f"{name}-{''.join(setting).replace(' ', '')}",
                               marks=[] if option else [pytest.mark.matrix])


def counts(words):
    return {name: int(count) for name, count in (word.split("=") for word in words)}


def check_recording(ftr, case, *command, **options):
    status = int(*case.words("exit") or [0])
    result = ftr.record(*command, status=status, **options)
    assert result.stdout.split() == case.words("stdout")
    assert not (ftr.folder / "gmon.out").exists()

    report = ftr("report", "-f", "call", **options)
    warnings = outputs.without_pauses(report.stderr)
    if estimated := ESTIMATED.search(warnings):
        assert set(re.findall(r"(\S+) \(\d+\)", estimated[1])) <= set(case.words("guessed"))
    assert ESTIMATED.sub("", warnings) == "", "something was lost"
    told = re.findall(r"^calls: (\S+)$", result.stderr, re.M)
    wanted = counts(case.words("calls") + told)
    calls = outputs.call_counts(report.stdout)
    assert {name: calls.get(name, 0) for name in wanted} == wanted

    edges = ftr.edges()
    for caller, callee in (edge.split(">") for edge in case.words("edges")):
        assert [edge for edge in edges if edge[1] == callee] == [(caller, callee)]
    assert not [edge for edge in edges if edge[0] in calls and edge[1] in case.words("roots")]


def check_unwound(ftr, case):
    if wanted := counts(case.words("unwound")):
        marks = UNWOUND.findall(ftr("replay", "-f", "none", "--no-args").stdout)
        unwound = Counter(closed or leaf for closed, leaf in marks)
        assert {name: unwound[name] for name in wanted} == wanted


@pytest.mark.parametrize("case, cc, flags, extra_flags, options, arguments", matrix())
def test_case(ftr, build, case, cc, flags, extra_flags, options, arguments):
    build.require_flags(*extra_flags, cc=cc)
    if "-P." in options or "-fxray-instrument" in flags:
        options = [*options, *(f"-P.@{name}" for name in case.libraries())]
    check_recording(ftr, case, *options, case.build(build, cc, flags + extra_flags), *arguments)
    # gcc calls this exit hook while it unwinds too, so those calls look like any other.
    if not (cc == "gcc" and "-finstrument-functions" in flags and case.source.suffix == ".cc"):
        check_unwound(ftr, case)


def test_rust_panics(ftr, build):
    case = Case("rust_panic.rs")
    check_recording(ftr, case, build.rust(case.source))
    check_unwound(ftr, case)


@pytest.mark.parametrize("argument", ["batches", "together"])
def test_more_threads_than_descriptors(ftr, build, argument):
    case = Case("thr_many.c")
    check_recording(ftr, case, case.build(build, "gcc", ["-O2", "-pg"]), argument,
                    preexec_fn=limit(resource.RLIMIT_NOFILE, 1024))


def test_a_chain_of_tail_calls_does_not_deepen_the_stack(ftr, build):
    ftr.record(Case("tail.c").build(build, "gcc", ["-O2", "-pg"]))
    assert ftr.calls("-D", "4")["is_even"] == 5001


def test_a_suspended_fiber_gains_no_self_time(ftr, build):
    ftr.record(Case("fiber_context.c").build(build, "gcc", ["-O0", "-pg"]), "sleep")
    rows = ftr.report()
    slept = rows["usleep"]["Total time"]
    assert rows["body_a"]["Total time"] > slept / 2
    for name in ("body_a", "yield_to_main", "swapcontext"):
        assert rows[name]["Self time"] < slept / 2
