"""The libunwind of nongnu.org. The gauntlet has libgcc's unwinder and LLVM's."""

import pytest

import outputs
from harness import PROGRAMS

LIBUNWIND = ["-Wl,--no-as-needed", "-l:libunwind.so.8"]
THROWER = PROGRAMS / "gauntlet" / "exc_basic.cc"


@pytest.fixture(autouse=True)
def needs_libunwind(build):
    build.require_flags(*LIBUNWIND)


@pytest.mark.parametrize("hooks, options", [("-pg -mfentry", ""), ("", "-P .")])
def test_its_backtrace_finds_every_frame(ftr, build, hooks, options):
    program = build("unwound_by_libunwind.c", "-O2", *hooks.split(), *LIBUNWIND)
    result = ftr.record(*options.split(), program)
    # own_frames, 11 of descend, main and _start
    assert result.stdout == "14\n" and "warning" not in outputs.without_pauses(result.stderr)
    assert ftr.calls()["descend"] == 11


@pytest.mark.parametrize("preload", ["", "libgcc_s.so.1"])
@pytest.mark.parametrize("hooks", ["-pg", "-pg -mfentry"])
def test_its_exceptions_end_calls_as_unwound(ftr, build, hooks, preload):
    result = ftr.record(build(THROWER, "-O2", *hooks.split(), *LIBUNWIND),
                        env={"LD_PRELOAD": preload})
    assert (result.stdout, outputs.without_pauses(result.stderr)) == ("caught=10\n", "")
    assert "estimated" not in ftr("report").stderr
    assert ftr("replay").stdout.count("thrower: unwound") == ftr.calls()["thrower"] == 10
