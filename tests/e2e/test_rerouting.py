"""Busy hooks get a faster form while the program runs. test_gauntlet.py runs with it too."""

import re

import pytest

from harness import PROGRAMS, ROOT, require, run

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


def sees_change(ftr, build, kind, options, threads, *arguments, flags=()):
    program, own_options = program_and_options(build, "busy.c", kind, *flags)
    result = ftr.record(*own_options, *options, program, threads, *arguments)
    calls, verdict = result.stdout.split()
    assert ftr.calls()["busy"] == int(calls)
    assert ftr("report").stderr == ""
    return verdict == "changed"


@pytest.mark.parametrize("kind", ["pg", "plt", "clang", "fentry"])
def test_a_busy_hook_is_rerouted_and_loses_no_call(ftr, build, kind):
    assert sees_change(ftr, build, kind, [], 0)


@pytest.mark.parametrize("options", [[], ["--reroute-all"]])
def test_so_it_is_while_other_threads_run_it(ftr, build, options):
    assert sees_change(ftr, build, "fentry", options, 4)


@pytest.mark.parametrize("offset", range(8))
def test_a_jump_must_then_lie_in_one_word(ftr, build, offset):
    """At 7, all but the call's first byte does."""
    flags = [f"-fpatchable-function-entry={offset}"]
    changed = sees_change(ftr, build, "fentry", ["--reroute-all"], 2, 0, flags=flags)
    assert changed == (offset in (0, 1, 2, 3, 7))


def test_keep_hooks_leaves_the_code_alone(ftr, build):
    assert not sees_change(ftr, build, "pg", ["--reroute-all", "--keep-hooks"], 0, 0)


def test_a_program_that_forbids_writable_code_runs_on(ftr, build):
    assert not sees_change(ftr, build, "pg", ["--reroute-all"], 0, 0, "confined")


def test_a_program_that_mocks_a_function_can_put_its_bytes_back(ftr, build):
    program, _ = program_and_options(build, "mocking.c", "pg")
    assert ftr.record("--reroute-all", program, "saved").stdout == "200002\n"
    assert ftr.calls()["real"] == 200000


def test_rerouting_ends_once_the_program_has_changed_its_code(ftr, build):
    program, _ = program_and_options(build, "mocking.c", "pg", "-DBY_NAME")
    assert ftr.record("--reroute-all", program, "first").stdout == "0\n"


def test_libraries_that_share_an_address_share_a_stub_but_not_their_calls(ftr, build):
    one, two = (program_and_options(build, "reloaded.c", "fentry", "-shared", "-fPIC",
                                    f"-DLIBRARY={name}")[0] for name in ("one", "two"))
    program, _ = program_and_options(build, "reloaded.c", "pg")
    _, *jumps = ftr.record("--reroute-all", program, *[one, two] * 3).stdout.splitlines()
    calls = ftr.calls()
    assert (calls["one"], calls["two"]) == (9, 9)
    assert len(set(jumps)) == 1 and jumps[0].split()[1] == "e9"


@pytest.mark.parametrize("kind, options", [
    *((kind, "--reroute-all") for kind in BUILDS),
    ("pg", "-H leaf"), ("pg", "-F call_all -F count_step")])
def test_a_handler_unwinds_and_records_at_every_instruction(ftr, build, kind, options):
    program, own_options = program_and_options(build, "stepped.c", kind, *STEPPED)
    result = ftr.record(*own_options, *options.split(), program, 3)
    assert result.stdout == "sum=24 lost=0\n"
    calls = ftr.calls()
    assert calls["call_all"] == 3
    assert calls["count_step"] == int(re.search(r"steps=(\d+)", result.stderr)[1])


def test_llvms_unwinder_finds_its_way_from_inside_a_hook(ftr, build):
    """In compiled code it goes astray by itself."""
    flags = ["-Wl,--no-as-needed", "-l:libunwind.so.1"]
    build.require_flags(*flags)
    program, _ = program_and_options(build, "stepped.c", "fentry", "-DONLY_IN_HOOK", *STEPPED,
                                     *flags)
    result = ftr.record("--no-libcall", program, 2)
    assert result.stdout == "sum=12 lost=0\n"
    assert ftr.calls()["count_step"] > 100


@pytest.mark.parametrize("source", ["hooks.S", "values.S"])
def test_both_assemblers_agree_on_the_unwind_rules(tmp_path, source):
    require("clang", "readelf")

    def frame_sizes(cc):
        run(cc, "-I", ROOT, "-c", ROOT / "arch/x86_64/runtime" / source, "-o", tmp_path / "made.o")
        rules = run("readelf", "--debug-dump=frames", tmp_path / "made.o").stdout
        return re.findall(r"DW_CFA_def_cfa_offset: (\S+)", rules)

    assert frame_sizes("clang") == frame_sizes("gcc") != []
