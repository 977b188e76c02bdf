"""A file is patched before any of it runs. From then on its code is the program's own."""

import itertools
import re

import pytest

import outputs
from harness import FTR, PROGRAMS, ROOT, require, run

PATCHING = PROGRAMS / "patching"
BUILDS = {"pg": ("gcc", "-pg"), "plt": ("gcc", "-pg -fno-pic -no-pie"), "clang": ("clang", "-pg"),
          "fentry": ("gcc", "-pg -mfentry"), "patched": ("gcc", "")}
# The compiler pushes the flags without regard for either.
STEPPED = ["-mno-red-zone", "-fno-omit-frame-pointer"]


def program_and_options(build, source, kind, *flags):
    cc, hooks = BUILDS[kind]
    program = build(PATCHING / source, "-O2", "-fno-builtin", "-pthread", "-fcf-protection=none",
                    *hooks.split(), *flags, cc=cc)
    if kind != "patched":
        return program, []
    return program, ["-P", ".", "-U", "on_step|look_for_main"]


def record_busy(ftr, build, kind, options, *arguments, flags=()):
    """Checks that no byte of code changed, and returns the number of calls of `busy`."""
    program, own_options = program_and_options(build, "busy.c", kind, *flags)
    calls, verdict = ftr.record(*own_options, *options.split(), program, *arguments).stdout.split()
    assert verdict == "unchanged"
    return int(calls)


@pytest.mark.parametrize("threads", [0, 4])
@pytest.mark.parametrize("kind", BUILDS)
def test_a_busy_function_keeps_its_code_and_loses_no_call(ftr, build, kind, threads):
    calls = record_busy(ftr, build, kind, "", threads)
    assert ftr.calls()["busy"] == calls
    assert outputs.without_pauses(ftr("report").stderr) == ""


@pytest.mark.parametrize("options", ["-F run_round", "-H busy", "-N run_round", "--cull", "--count",
                                     "-a", "-e", "-l", "-H busy --keep-hooks"])
def test_no_option_changes_code_later(ftr, build, options):
    record_busy(ftr, build, "pg", options, 2)


@pytest.mark.parametrize("offset", [1, 4, 7])
def test_the_call_of_a_hook_may_follow_padding(ftr, build, offset):
    calls = record_busy(ftr, build, "fentry", "", 2, flags=[f"-fpatchable-function-entry={offset}"])
    assert ftr.edges()["run_round", "busy"] == calls


@pytest.mark.parametrize("options", ["", "-F run_round"])
def test_a_program_that_forbids_writable_code_is_recorded(ftr, build, options):
    calls = record_busy(ftr, build, "pg", options, 0, "confined")
    assert ftr.calls()["busy"] == calls


@pytest.mark.parametrize("kind", BUILDS)
def test_a_program_that_mocks_a_function_can_put_its_bytes_back(ftr, build, kind):
    program, options = program_and_options(build, "mocking.c", kind)
    assert ftr.record(*options, program).stdout == "200002\n"
    calls = ftr.calls()
    assert (calls["real"], calls["fake"]) == (200000, 1)


def test_libraries_that_share_an_address_keep_their_calls_and_leave_no_stubs(ftr, build):
    one, two = (program_and_options(build, "reloaded.c", "fentry", "-shared", "-fPIC",
                                    f"-DLIBRARY={name}")[0] for name in ("one", "two"))
    program, _ = program_and_options(build, "reloaded.c", "pg")
    first, *later = map(str.split, ftr.record(program, *[one, two] * 3).stdout.splitlines())
    calls = ftr.calls()
    assert (calls["one"], calls["two"]) == (9, 9)
    assert len({address for address, _ in later}) == 1
    assert {mappings for _, mappings in later} == {first[1]}


@pytest.mark.parametrize("kind, options", [
    *((kind, "") for kind in BUILDS), ("pg", "-H leaf"), ("pg", "-F call_all -F count_step")])
def test_a_handler_unwinds_and_records_at_every_instruction(ftr, build, kind, options):
    program, own_options = program_and_options(build, "stepped.c", kind, *STEPPED)
    result = ftr.record(*own_options, *options.split(), program, 3)
    assert result.stdout == "sum=24 lost=0\n"
    calls = ftr.calls()
    assert calls["call_all"] == 3
    assert calls["count_step"] == int(re.search(r"steps=(\d+)", result.stderr)[1])


def test_a_tail_call_spoils_no_register_that_the_unwinder_finds_in_the_red_zone(ftr, build):
    """gcc's rules go on naming the place from which a register has been popped."""
    program, _ = program_and_options(build, "stepped.c", "pg", "-fno-omit-frame-pointer")
    assert ftr.record(program, 3).stdout == "sum=24 lost=0\n"


def test_llvms_unwinder_finds_its_way_from_inside_a_hook(ftr, build):
    """In compiled code it goes astray by itself."""
    flags = ["-Wl,--no-as-needed", "-l:libunwind.so.1"]
    build.require_flags(*flags)
    program, _ = program_and_options(build, "stepped.c", "fentry", "-DONLY_IN_HOOK", *STEPPED,
                                     *flags)
    symbols = run("nm", "--print-size", "--radix=d", FTR.parent / "libmcount.so").stdout
    hooks = re.findall(r"^(\d+) (\d+) t (?!survey)\w+_hook$", symbols, re.M)
    if not hooks:
        pytest.skip("libmcount.so has been stripped")
    result = ftr.record("--no-libcall", program, 2, *itertools.chain(*hooks))
    assert result.stdout == "sum=12 lost=0\n"
    assert ftr.calls()["count_step"] > 100


@pytest.mark.parametrize("source", ["hooks.S", "values.S"])
def test_both_assemblers_agree_on_the_unwind_rules(tmp_path, source):
    require("clang", "readelf")

    def tables(cc):
        run(cc, "-I", ROOT, "-c", ROOT / "arch/x86_64/runtime" / source, "-o", tmp_path / "made.o")
        rules = run("readelf", "--debug-dump=frames-interp", tmp_path / "made.o").stdout
        functions = [entry for entry in rules.split("\n\n") if " FDE " in entry]
        return [re.findall(r"^[0-9a-f]{16} (.*)", entry, re.M) for entry in functions]

    assert tables("clang") == tables("gcc") != []
