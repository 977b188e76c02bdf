"""The libunwind of nongnu.org. The gauntlet has libgcc's unwinder and LLVM's."""

import pytest

from harness import PROGRAMS

LIBUNWIND = ["-Wl,--no-as-needed", "-l:libunwind.so.8"]
THROWER = PROGRAMS / "gauntlet" / "exc_basic.cc"


@pytest.fixture(autouse=True)
def needs_libunwind(build):
    build.require_flags(*LIBUNWIND)


@pytest.mark.parametrize("options", [[], ["--reroute-all"]])
def test_its_backtrace_passes_the_thunks(ftr, build, options):
    program = build("unwound_by_libunwind.c", "-O2", "-pg", "-mfentry", *LIBUNWIND)
    result = ftr.record(*options, program)
    # own_frames, 11 of descend, main and _start
    assert (result.stdout, result.stderr) == ("14\n", "")


@pytest.mark.parametrize("hooks", ["-pg", "-pg -mfentry"])
def test_its_exceptions_cost_the_ends_of_calls(ftr, build, hooks):
    result = ftr.record(build(THROWER, "-O2", *hooks.split(), *LIBUNWIND))
    assert result.stdout == "caught=10\n"
    assert "LD_PRELOAD=libgcc_s.so.1" in result.stderr
    assert "estimated ends" in ftr("report").stderr
    assert ftr.calls()["thrower"] == 10


def test_the_advice_gives_them_back(ftr, build):
    program = build(THROWER, "-O2", "-pg", *LIBUNWIND)
    result = ftr.record(program, env={"LD_PRELOAD": "libgcc_s.so.1"})
    assert (result.stdout, result.stderr) == ("caught=10\n", "")
    assert "thrower: unwound" in ftr("replay").stdout
