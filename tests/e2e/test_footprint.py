"""What libmcount adds to every traced process stays small."""

import pytest

from harness import FTR, require, run

MEGABYTE = 1 << 20


def test_its_segments_take_under_two_megabytes():
    require("size")
    _, sizes = run("size", FTR.parent / "libmcount.so").stdout.splitlines()
    assert sum(map(int, sizes.split()[:3])) < 2 * MEGABYTE


def test_its_file_takes_under_two_megabytes():
    assert (FTR.parent / "libmcount.so").stat().st_size < 2 * MEGABYTE


@pytest.mark.parametrize("hook, options", [
    ("-pg", []), ("-pg", ["-a"]), ("-pg", ["-F", "child"]), ("-finstrument-functions", []),
    ("", ["-P", "."])])
def test_a_first_call_makes_no_system_call(ftr, build, hook, options):
    result = ftr.record(*options, build("first_calls.c", "-g", *hook.split()))
    assert result.stdout == "markers=2 others=0\n"
    assert ftr.calls()["f39"] == 1


def test_mlockall_by_number_leaves_the_runtime_out_too(ftr, build):
    command = [build("processes/locker.c"), "syscall"]
    alone = run(*command, cwd=ftr.folder).stdout.split()
    if alone == ["refused"]:
        pytest.skip("this user may not lock memory")
    resident, *locked = ftr.record(*command).stdout.split()
    assert locked == alone[1:]
    assert int(resident) < int(alone[0]) + (16 << 10)
