"""`ftr record --pt` on an instrumented program: libmcount's calls and the packets' in one tree."""

import os
import re
from collections import Counter

import pytest

import outputs
from test_gauntlet import Case, counts
from test_pt_sources import PLAIN

TREE = """\
main() {
  vendor_apply() {
    vendor_inner() {
      square(3) = 9;
    } /* vendor_inner */
    vendor_inner() {
      square(4) = 16;
    } /* vendor_inner */
  } /* vendor_apply */
  measure("four") {
    strlen("four") = 4;
    by_tail(1) {
      square(2) = 4;
    } = 4; /* by_tail */
  } = 8; /* measure */""".splitlines()
HOOK_NAMES = re.compile(r"mcount|fentry|cyg_profile|hook|thunk|library_stubs")


def hybrid(build, *flags, library_flags=(), cc="gcc"):
    common = ["-g", "-D_GNU_SOURCE", "-fno-builtin", "-Wl,-z,now"]
    library = build("pt_sources/hybrid.c", *common, "-shared", "-fPIC", "-DLIBRARY",
                    *library_flags, name="libvendor.so")
    return build("pt_sources/hybrid.c", *common, *flags, library, cc=cc)


def test_one_tree(ftr, build, pt_source):
    result = ftr.record(pt_source, "-a", "-F", "main", hybrid(build, "-pg"))
    assert (result.stdout, result.stderr) == ("35\n", "")
    lines = ftr.replay()
    assert lines[:len(TREE)] == TREE
    start = lines.index('  printf("%d\\n", 35) {')
    inside_printf = lines[start:lines.index("  } = 3; /* printf */")]
    assert any("vfprintf" in line or "libc.so.6+0x" in line for line in inside_printf)
    assert ftr.calls()["pthread_setname_np"] == 1
    assert re.search(r"pauses by ftr +: 0 ", ftr("info").stdout)


@pytest.mark.matrix
@pytest.mark.parametrize("cc, flags", [
    ("gcc", "-O2 -pg -mfentry -fno-plt"), ("clang", "-pg -no-pie -Wl,-z,lazy"),
    ("gcc", "-O2 -finstrument-functions"),
])
def test_no_call_twice_and_no_hook(ftr, build, emulator, cc, flags):
    program = hybrid(build, *flags.split(), cc=cc)
    ftr.record("-a", program)
    recorded = ftr.calls("--no-sched")
    ftr.record("--pt=emu", "-a", program)
    rows = ftr.report("-f", "call,module")
    assert not [name for name, row in rows.items() if HOOK_NAMES.search(f"{name} {row}")]
    if "lazy" in flags and not any(name.startswith("_dl_runtime_resolve") for name in rows):
        pytest.skip("the loader's functions have no names without libc's debug files")
    calls = ftr.calls("-F", "main", "-N", "_dl_runtime_resolve.*", "-T", "printf@depth=1",
                      "-T", "pthread_setname_np@depth=1")
    assert calls == {**recorded, "vendor_inner": 2}
    assert not (ftr.folder / "gmon.out").exists()


def test_hooks_are_in_no_count(ftr, build, pt_source):
    """Of a hook, only the instruction that calls it is the program's."""
    instructions = []
    for flags in ["-O2"], ["-O2", "-pg", "-mfentry"]:
        ftr.record(pt_source, "-F", "square", hybrid(build, *flags))
        instructions.append({name: tuple(row.values())
                             for name, row in ftr.report("-f", "call,insn").items()})
    calls, plain = instructions[0]["square"]
    assert instructions[1] == {"square": (calls, plain + calls)}


def test_little_code_is_saved(ftr, build, emulator):
    ftr.record("--pt=emu", hybrid(build, "-pg"))
    assert (ftr.folder / "ftr.data/side-pt-code").stat().st_size < 1 << 20


def test_an_instrumented_library(ftr, build, emulator):
    ftr.record("--pt=emu", "-a", hybrid(build, "-pg", library_flags=["-pg"]))
    assert ftr.calls("-F", "vendor_apply") == {"vendor_apply": 1, "vendor_inner": 2, "square": 2}
    assert ftr.replay("-F", "vendor_apply")[0] == "vendor_apply(&square, 3) {"


def test_values_of_a_program_without_hooks(ftr, build, emulator):
    ftr.record("--pt=emu", "-A", "strlen@arg1/s", hybrid(build))
    assert ftr.replay("-F", "measure", "-D", "2") == [
        "measure() {", '  strlen("four");', "  by_tail();", "} /* measure */"]


def test_filters_see_the_whole_tree(ftr, build, emulator):
    ftr.record("--pt=emu", "-R", "square", "-T", "square@filter,if:arg1>3", hybrid(build, "-pg"))
    assert ftr.replay() == ["square(4) = 16;"]


def test_live(ftr, build, emulator):
    result = ftr("--pt=emu", "-a", "-f", "none", "-F", "vendor_inner", hybrid(build, "-pg"),
                 env={"TMPDIR": str(ftr.folder)})
    assert outputs.replay_lines(result.stdout)[1:] == [line[4:] for line in TREE[2:8]]
    assert os.listdir(ftr.folder) == []


def test_processes_keep_their_values(ftr, build, emulator):
    program = build("pt_sources/tasks.c", *PLAIN, "-g", "-pg")
    ftr.record("--pt=emu", "-a", "-F", "work", "-D", "1", program, "processes")
    text = "".join(ftr.replay())
    assert (text.count("work(0)"), text.count(" = 1;")) == (4, 4)


@pytest.mark.parametrize("hooks", ["-pg", "-finstrument-functions"])
def test_signals_inside_hooks(ftr, build, emulator, hooks):
    program = build("pt_sources/tasks.c", *PLAIN, "-g", hooks)
    calls, ticks = map(int, ftr.record("--pt=emu", "-a", program, "timer").stdout.split())
    edges = ftr.edges("-F", "on_tick")
    assert edges["on_tick", "write"] == ticks
    found = ftr.calls()
    assert [found[name] for name in ("work", "getppid", "on_tick")] == [calls, calls, ticks]
    if hooks == "-pg":
        lines = ftr.replay("-F", "work", "-D", "1")
        assert lines == [f"work({n}) = {n + 1};" for n in range(calls)]


@pytest.mark.matrix
@pytest.mark.parametrize("name, argument", [
    ("dl_threads.c", ""), ("fiber_context.c", ""), ("proc_launch.c", "vfork"),
    ("proc_raw.c", "syscall"), ("die_kill9.c", ""), ("thr_unwind.cc", "cancel"),
])
def test_the_gauntlets_counts(ftr, build, emulator, name, argument):
    case = Case(name)
    program = case.build(build, "gcc", ["-O2", "-pg", "-g", *(case.lines("flags") or [[]])[0]])
    result = ftr.record("--pt=emu", "-a", program, *argument.split(),
                        status=int(*case.words("exit") or [0]))
    assert result.stdout.split() == case.words("stdout")
    wanted = counts(case.words("calls"))
    calls = Counter(ftr.calls())
    assert {name: calls[name] for name in wanted} == wanted
