"""Whatever reads return addresses finds the real ones, and calls still have exact ends."""

import re

import pytest

import outputs
from harness import XRAY, run

HOOKS = pytest.mark.parametrize("hook, options", [
    ("-pg", []), ("-pg -mfentry", ["-a"]), ("-finstrument-functions", []), ("", ["-P", "."])])
FRAME = re.compile(r"^ +#\d+ (?:0x\w+ in )?(\w+) .*sanitized\.c:(\d+)", re.M)


def verdict(result):
    """The status, the kind of fault and the program's own frames in a sanitizer's report."""
    kind = re.search(r"Sanitizer: (\S+ \S+)", result.stderr)
    status = 128 - result.returncode if result.returncode < 0 else result.returncode
    return status, kind and kind[1], FRAME.findall(result.stderr)


def assert_exact_ends(ftr):
    assert not re.search("estimated|unwound", ftr("replay").stdout)


@HOOKS
@pytest.mark.parametrize("cc, sanitizer, fault, function", [
    ("gcc", "address", "leak", "leak"),
    ("gcc", "leak", "leak", "leak"),
    ("gcc", "address", "overflow", "overflow"),
    ("gcc", "address", "crash", "crash"),
    ("clang", "address", "crash", "crash"),
    ("gcc", "thread", "race", "start_race"),
    ("clang", "address", "leak", "leak"),
    ("clang", "memory", "uninitialized", "uninitialized")])
def test_a_sanitizer_reports_as_it_does_untraced(ftr, build, hook, options, cc, sanitizer, fault,
                                                 function):
    flags = ["-g", "-O1", "-pthread", "-fno-omit-frame-pointer", f"-fsanitize={sanitizer}"]
    build.require_flags(*flags, cc=cc)
    program = build("real_returns/sanitized.c", *flags, *hook.split(), cc=cc)
    untraced = verdict(run(program, fault, status=None, cwd=ftr.folder))
    if function not in dict(untraced[2]):
        pytest.skip(f"-fsanitize={sanitizer} does not work with {hook} on this system")
    assert verdict(ftr.record(*options, program, fault, status=None)) == untraced
    assert ftr.edges()["choose", function] == 1


def test_a_leak_is_suppressed_by_the_name_of_a_caller(ftr, build):
    build.require_flags("-fsanitize=address")
    program = build("real_returns/sanitized.c", "-pg", "-g", "-pthread", "-fsanitize=address")
    (ftr.folder / "rules").write_text("leak:choose\n")
    result = ftr.record(program, "leak", env={"LSAN_OPTIONS": "suppressions=rules"})
    assert "Suppressions used" in result.stderr
    assert ftr.calls()["leak"] == 1


@pytest.mark.parametrize("cc, hook, options", [
    ("gcc", "-pg", []), ("gcc", "-pg -mfentry -minstrument-return=nop5", []), ("clang", XRAY, []),
    ("gcc", "", ["-P", "."])])
def test_frame_pointers_lead_to_the_real_callers(ftr, build, cc, hook, options):
    flags = ["-O2", "-rdynamic", "-fno-omit-frame-pointer", *hook.split()]
    build.require_flags(*flags, cc=cc)
    program = build("real_returns/walker.c", *flags, cc=cc)
    untraced = run(program, cwd=ftr.folder).stdout
    assert re.findall(r"(\w+)\+", untraced) == ["inner", "inner", "outer", "main"]
    assert ftr.record(*options, program).stdout == untraced
    assert ftr.edges()["inner", "walk"] == 1
    assert_exact_ends(ftr)


def test_dlopen_and_dlsym_end_with_their_results(ftr, build):
    result = ftr.record("-a", build("real_returns/looker.c"))
    replay = ftr("replay", "-f", "none")
    assert re.findall(r"^ +dl(?:open|sym)\(.*\) = (0x\w+)", replay.stdout,
                      re.M) == result.stdout.split()
    assert outputs.without_pauses(replay.stderr) == ""
    assert_exact_ends(ftr)
