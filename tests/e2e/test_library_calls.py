"""Calls from the executable into libraries appear, however it was compiled and linked."""

import itertools

import pytest

from harness import run

OUTPUT = "1 2 3 4 5 6 7 sum=470.0 same=1\n"
OWN_EDGES = {("main", "work"): 10, ("work", "by_tail_call"): 10}
LIBRARY_EDGES = {
    ("work", "qsort"): 10, ("qsort", "compare"): 10, ("work", "strlen"): 10, ("work", "cos"): 10,
    ("work", "getppid"): 10, ("by_tail_call", "strtol"): 10, ("main", "printf"): 1,
    ("main", "strcmp"): 1,
}
LINKERS = ["bfd", "lld", "mold"]
POSITIONS = {"pie": "-fPIE -pie", "fixed": "-fno-pie -no-pie"}
BINDINGS = {
    "lazy": "-Wl,-z,lazy",
    "now": "-Wl,-z,now,-z,relro",
    "noplt": "-fno-plt",
    "cet": "-fcf-protection=full",
}
# The C library's start files may lack the mark that makes a linker choose CET stubs unasked.
CET_STUBS = {"bfd": "-Wl,-z,ibtplt", "lld": "-Wl,-z,force-ibt", "mold": "-Wl,-z,ibt"}


def program(build, *flags, cc="gcc"):
    return build("library_calls.c", "-O2", "-fno-builtin", "-U_FORTIFY_SOURCE", *flags, "-lm",
                 cc=cc)


def check_edges(ftr, wanted):
    edges = ftr.edges()
    assert {edge: edges.get(edge, 0) for edge in wanted} == wanted


@pytest.mark.parametrize("cc, linker, position, binding", [
    pytest.param(*setting, marks=[] if setting[:2] == ("gcc", "bfd") else [pytest.mark.matrix])
    for setting in itertools.product(["gcc", "clang"], LINKERS, POSITIONS, BINDINGS)])
def test_every_way_of_linking(ftr, build, cc, linker, position, binding):
    build.require_flags(f"-fuse-ld={linker}", cc=cc)
    flags = [f"-fuse-ld={linker}", *POSITIONS[position].split(), BINDINGS[binding]]
    if binding == "cet":
        flags.append(CET_STUBS[linker])
    result = ftr.record(program(build, "-pg", *flags, cc=cc))
    assert (result.stdout, result.stderr) == (OUTPUT, "")
    check_edges(ftr, OWN_EDGES | LIBRARY_EDGES)


@pytest.mark.parametrize("hook", ["-pg", "-pg -mfentry", "-finstrument-functions"])
def test_the_hooks_are_not_shown_as_library_calls(ftr, build, hook):
    assert ftr.record(program(build, *hook.split())).stdout == OUTPUT
    check_edges(ftr, OWN_EDGES | LIBRARY_EDGES)
    hooks = {"mcount", "__fentry__", "__cyg_profile_func_enter", "__cyg_profile_func_exit"}
    assert not hooks & ftr.calls().keys()


@pytest.mark.parametrize("variable", ["LD_BIND_NOW", "LD_BIND_NOT"])
def test_binding_chosen_by_the_environment(ftr, build, variable):
    assert ftr.record(program(build, "-pg"), env={variable: "1"}).stdout == OUTPUT
    check_edges(ftr, LIBRARY_EDGES)


def test_no_libcall_when_recording_or_reading(ftr, build):
    own_calls = {"main": 1, "work": 10, "compare": 10, "by_tail_call": 10}
    assert ftr.record("--no-libcall", program(build, "-pg")).stdout == OUTPUT
    assert ftr.calls() == own_calls
    check_edges(ftr, {("work", "compare"): 10})
    ftr.record(program(build, "-pg"))
    assert ftr.calls("--no-libcall") == own_calls


def test_a_stripped_program_without_hooks(ftr, build):
    assert ftr.record(program(build, "-s")).stdout == OUTPUT
    calls = ftr.calls()
    assert [calls.get(name) for name in ("qsort", "strtol", "printf")] == [10, 10, 1]


@pytest.mark.parametrize("options", [[], ["--force"]], ids=["plain", "force"])
def test_stock_ls(ftr, options):
    folder = ftr.folder / "listed"
    folder.mkdir()
    for name in "abc":
        (folder / name).touch()
    assert ftr.record(*options, "ls", "-l", folder).stdout == run("ls", "-l", folder).stdout
    calls = ftr.calls()
    assert calls["opendir"] == 1
    # The three files, the two dots and the end.
    assert calls["readdir"] == 6


def test_a_stock_shell_and_its_children(ftr):
    script = "echo b a | tr ' ' '\\n' | sort; (exit 3); echo $?; exit 4"
    assert ftr.record("sh", "-c", script, status=4).stdout == "a\nb\n3\n"
    assert ftr.calls()["fork"] >= 3


def test_a_library_call_has_the_address_of_its_stub_in_the_program(ftr, build):
    ftr.record(build("library_calls.c", "-pg", "-pie", "-fPIE"))
    lines = ftr("replay", "-f", "addr").stdout.splitlines()
    addresses = [int(line.split()[0], 16) for line in lines if line.endswith(("();", "() {"))]
    assert len(addresses) > 1 and max(addresses) - min(addresses) < 1 << 20


@pytest.mark.parametrize("scheduling", [False, True])
def test_a_library_that_is_slow_to_enter_keeps_its_values(ftr, build, scheduling):
    """The recorder writes the trace out several times while such calls are half entered."""
    common = ["slow_to_enter.c", "-O2", "-D_GNU_SOURCE"]
    delay = build(*common, "-shared", "-fPIC", "-DDELAY", name="libdelay.so")
    library = build(*common, "-shared", "-fPIC", "-DLIBRARY", "-g", "-pg", name="libtwice.so")
    ftr.scheduling = scheduling
    ftr.record("-a", build(*common, "-pg", "-Wl,--no-as-needed", delay, library))
    assert ftr.replay("--no-sched", "-F", "twice") == ["twice(7) = 14;"] * 120


@pytest.mark.parametrize("source, flags", [
    ("gauntlet/jmp_forms.c", "-fcf-protection"), ("gauntlet/proc_launch.c", "-fcf-protection"),
    ("gauntlet/exc_basic.cc", "-fno-pie -no-pie")])
def test_ends_are_exact_after_endbr64_and_through_a_canonical_stub(ftr, build, source, flags):
    ftr.record(build(source, "-O2", "-pthread", *flags.split()), status=None)
    assert ftr.calls() and "estimated" not in ftr("replay").stdout
