"""-P, -U and -l. test_gauntlet.py runs its programs under -P too."""

import re

import pytest

import outputs
from harness import FACTORIAL, FTR, PROGRAMS, ROOT, require, require_feature, run

PATCHING = PROGRAMS / "patching"
TOO_SHORT = "it is shorter than a jump"
NO_ROOM = "there is no room for a jump at its start"


def explanations(result, what):
    """{function: reason} of -v's lines, without the C runtime's start-up code."""
    found = re.findall(rf"^ftr: \S+: {what} (\S+): (.*)$", result.stderr, re.M)
    return {name: reason for name, reason in found if "start-up" not in reason}


def tally(result, module):
    found = re.search(rf"^ftr: {module}\S*: patched (\d+) functions?, skipped (\d+)",
                      result.stderr, re.M)
    return int(found[1]), int(found[2])


def openings(build, *flags):
    return build(PATCHING / "openings.c", PATCHING / "openings.S", "-O1", "-mno-red-zone", *flags)


@pytest.mark.parametrize("flags", ["-pie", "-no-pie -fno-pic", "-Wl,-z,pack-relative-relocs"])
def test_hard_openings(ftr, build, flags):
    program = openings(build, *flags.split())
    result = ftr.record("-v", "-P", ".", program)
    assert result.stdout == run(program).stdout

    assert explanations(result, "skipped") == {"tiny_never_named": TOO_SHORT,
                                               "entered_by_another": NO_ROOM}
    assert explanations(result, "may miss calls of") == {"tiny_with_pointer": TOO_SHORT}
    assert set(explanations(result, "may estimate the ends of")) == {"computes_goto",
                                                                     "enters_another"}
    direct = re.findall(r"\bX\((\w+)\)", (PATCHING / "openings.c").read_text())
    wanted = {("call_all", name): 2 for name in [*direct, "jumps_to_reader"]
              if name != "entered_by_another"}
    wanted |= {("branches_far", "increment"): 1, ("calls_traced", "increment"): 2,
               ("jumps_short", "loads_relative"): 2, ("calls_tiny_first", "tiny"): 2,
               ("calls_library", "labs"): 2, ("calls_first", "return_address"): 2,
               ("calls_through_memory", "return_address"): 2,
               ("jumps_to_reader", "return_address"): 2}
    assert ftr.edges("-F", "call_all") == {**wanted, ("openings", "call_all"): 2}


def test_a_stripped_program_is_patched_by_its_unwind_table(ftr, build):
    named = ftr.record("-P", ".", openings(build))
    calls = sorted(ftr.calls().values())
    stripped = ftr.record("-v", "-P", ".", openings(build, "-s"))
    assert stripped.stdout == named.stdout
    assert sorted(ftr.calls().values()) == calls
    assert sorted(explanations(stripped, "skipped").values()) == [
        TOO_SHORT, "it may be entered other than by a call", NO_ROOM]


def test_the_unwinder_finds_its_way_from_every_instruction(ftr, build):
    result = ftr.record("-P", ".", "-U", "on_step|look_for_main", "--no-libcall", openings(build),
                        "step")
    assert result.stdout.splitlines()[-1] == "stepped=1 lost=0"


@pytest.mark.parametrize("flags", [[], ["-static-libgcc", "-static-libstdc++"]])
def test_an_exception_leaves_a_moved_instruction(ftr, build, flags):
    program = build(PATCHING / "fault.cc", "-O2", "-fnon-call-exceptions", *flags)
    result = ftr.record("-v", "-P", ".", program)
    assert result.stdout == "caught 11\n"
    assert ftr.edges()["load", "on_fault"] == 1
    assert "load: unwound" in ftr("replay").stdout and "estimated" not in ftr("report").stderr


def test_gdb_shows_the_callers_of_a_moved_instruction(ftr, build):
    require("gdb")
    program = build(PATCHING / "fault.cc", "-O2")
    result = run("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
                 "-ex", "set follow-fork-mode child", "-ex", "run", "-ex", "backtrace",
                 "--args", FTR, "record", "--no-sched", "-P", ".", program, "crash",
                 cwd=ftr.folder, status=None)
    if "ptrace" in result.stderr:
        pytest.skip("gdb may not trace here")
    frames = re.findall(r"^#\d+ +(?:\S+ in )?(\w+)", result.stdout, re.M)
    assert frames[:4] == ["ftr_trampoline", "load", "careless", "main"]


@pytest.mark.parametrize("cc, flags", [
    ("gcc", "-O0"), ("gcc", "-O0 -fcf-protection"), ("gcc", "-fpatchable-function-entry=5"),
    ("gcc", "-fpatchable-function-entry=7,2 -fcf-protection"),
    ("gcc", "-pg -mfentry -mnop-mcount -fno-pic -no-pie"),
    ("gcc", "-fno-asynchronous-unwind-tables"), ("clang", "-fpatchable-function-entry=5"),
    ("gcc", "-pg"), ("gcc", "-pg -mfentry -fno-pic -no-pie"), ("clang", "-finstrument-functions"),
])
def test_each_function_gets_one_hook(ftr, build, cc, flags):
    ftr.record("-P", ".", build(FACTORIAL, *flags.split(), cc=cc), input="5")
    assert ftr.edges("-F", "factorial") == {("factorial", "factorial"): 4,
                                            ("factorial (program)", "factorial"): 1}
    assert ftr.calls()["main"] == 1


@pytest.mark.parametrize("flags", ["-O0", "-O0 -pg"])
@pytest.mark.parametrize("options, traced", [
    ("-P . -U same", {"main", "greet", "scale"}),
    ("-U same -P .", {"main", "greet", "scale", "same"}),
    ("-P . -U ^s -P scale", {"main", "greet", "scale"}),
    ("--match glob -P * -U s*@values", {"main", "greet"}),
])
def test_the_last_pattern_wins(ftr, build, flags, options, traced):
    ftr.record("--no-libcall", *options.split(), build(PATCHING / "values.c", *flags.split()))
    assert set(ftr.calls()) == traced


def test_values_and_filters(ftr, build):
    require_feature("dwarf")
    program = build(PATCHING / "values.c", "-O2", "-g")
    ftr.record("-P", ".", "-a", "-F", "^(greet|s)", "-D", "1", program)
    first, second, *others = ftr.replay()
    assert '("hello", 1)' in first and '("hello", 2)' in second
    assert others == ["same(4) = 4;", 'scale(4, 0.5, "m") = 111.0;']


def test_messages(ftr, build):
    program = build(PATCHING / "values.c", "-O0")
    assert ftr.record("-P", "same", program).stderr == (
        "ftr: values: patched 1 function, skipped 0\n")
    assert "values: patched 1 function" in ftr("info").stdout
    assert "did you mean scale" in ftr.record("-P", "scal", program).stderr
    assert "-P FUNC@LIBRARY" in ftr.record("-P", "printf", program).stderr
    assert ".@libz" in ftr.refuses("record", "-P", ".@a,b", program)


@pytest.fixture
def with_libraries(build):
    def library(name, *flags):
        return build(PATCHING / "libraries.c", "-O2", "-shared", "-fPIC", f"-D{name.upper()}",
                     *flags, name=f"lib{name}.so")

    def command(*flags):
        outer = library("outer", library("inner"))
        return build(PATCHING / "libraries.c", "-O2", outer, *flags), library("plugin")

    return command


@pytest.mark.parametrize("threads", [[], ["threads"]])
def test_libraries_are_patched_before_their_constructors(ftr, with_libraries, threads):
    result = ftr.record("-P", ".@libinner", "-P", ".@libplugin", *with_libraries(), *threads)
    assert result.stdout == "5017\n"
    edges = ftr.edges()
    assert (edges["outer", "inner"], edges["inner", "hidden"]) == (2, 2)
    assert edges["plugin_start", "prepare"] == ftr.calls()["plugin_work"] == 3
    assert "main" not in ftr.calls()


@pytest.mark.parametrize("threads", [[], ["threads"]])
def test_so_they_are_if_the_program_hides_gmon_start(ftr, with_libraries, threads):
    result = ftr.record("-P", ".@libplugin", *with_libraries("-pg", "-rdynamic"), *threads)
    assert result.stdout == "5017\n" and "warning" not in outputs.without_pauses(result.stderr)
    assert ftr.edges()["plugin_start", "prepare"] == ftr.calls()["plugin_work"] == 3


@pytest.mark.parametrize("options", [[], ["-P", ".@libinner"]])
def test_calls_between_libraries(ftr, with_libraries, options):
    assert ftr.record("-l", *options, *with_libraries()).stdout == "5017\n"
    calls = ftr.calls()
    assert (ftr.edges()["outer", "inner"], calls["inner"], calls["getppid"]) == (2, 2, 3)

    ftr.record(*with_libraries())
    assert "inner" not in ftr.calls()


REAL_WORK = {
    "sqlite3": [":memory:", "create table t(x); with recursive c(x) as (select 1 union all select "
                "x + 1 from c where x < 500) insert into t select x * x % 97 from c; "
                "create index i on t(x); select x, count(*) from t group by x order by 2, 1"],
    "lua5.4": ["-e", "local t = {} for i = 1, 2000 do t[i] = ('%x'):format(i * i) end "
               "table.sort(t) print(table.concat(t), pcall(error, 'x'), "
               "coroutine.wrap(function() coroutine.yield(1) end)())"],
    "/usr/bin/python3": ["-S", "-c", "import zlib, _thread\ntry: 1 / 0\n"
                         "except Exception as e: print(e, zlib.crc32(repr(3 ** 999).encode()))"],
    "git": ["diff", "--no-index", "--histogram", ROOT / "Makefile", ROOT / "configure"],
}


@pytest.mark.parametrize("tool", REAL_WORK)
def test_real_programs(ftr, tool):
    require(tool)
    plain = run(tool, *REAL_WORK[tool], status=None)
    result = ftr.record("-l", "-P", ".", "-P", ".@libsqlite3", tool, *REAL_WORK[tool],
                        status=plain.returncode)
    assert plain.stdout and result.stdout == plain.stdout
    stderr = outputs.without_pauses(result.stderr)
    assert "warning: -P" in stderr or "warning" not in stderr
    patched, skipped = tally(result, tool.split("/")[-1])
    assert patched > 9 * skipped
    assert sum(ftr.calls().values()) > 10000


def test_the_c_library_can_be_patched(ftr, build):
    program = build("gauntlet/fiber_context.c", "-O1")
    result = ftr.record("-P", ".@libc.", program)
    assert result.stdout == run(program).stdout
    assert ftr.calls()["__libc_start_main"] == 1
