"""PT with libmcount shows the program's own instructions, as if nothing had been patched."""

import re
import struct

import pytest

from harness import Ftr, run
from test_gauntlet import Case

CODE_RECORD = 0x667472
PACKETS_RECORD = 71
OWN = {"shapes", "square", "descend", "many_exits", "by_tail", "by_pointer", "by_pointer_tail",
       "compare", "cramped", "system_call", "use_plugin", "plugged"}
BUILDS = ["gcc -O0 -pg", "gcc -O2 -pg -mfentry", *(
    pytest.param(flags, marks=pytest.mark.matrix) for flags in [
        "gcc -O0", "gcc -O2 -fcf-protection -Wl,-z,ibtplt", "gcc -Os -pg -fno-plt",
        "gcc -O2 -pg -mfentry -minstrument-return=nop5", "gcc -O2 -finstrument-functions",
        "clang -O0 -pg -fno-pie -no-pie", "clang -Os -pg", "clang -O2 -finstrument-functions"])]


def command(build, flags):
    """The program, and twice a plugin for it."""
    cc, *flags = [*flags.split(), "-g", "-fno-builtin"]
    plugin = build("pt_sources/patched.c", *(flag for flag in flags if "no-pie" not in flag),
                   "-shared", "-fPIC", "-DPLUGIN", cc=cc, name="libplugin.so")
    return [build("pt_sources/patched.c", *flags, cc=cc), plugin, plugin]


def own_code(ftr):
    """What each view says of the program's functions, without the addresses of this run."""
    def lines(*arguments):
        text = re.sub(r"0x[0-9a-f]{6,}", "", ftr("dump", *arguments, "-f", "symbol").stdout)
        return [line.split() for line in text.splitlines()
                if line.split()[0].split("+")[0] in OWN]

    rows = ftr.report("-f", "call,insn,branch")
    assert "gap" not in ftr("info").stdout
    return {
        "counts": {name: rows[name] for name in OWN},
        "instructions": lines("--insn"),
        "branches": [line for line in lines("--branches") if line[-1] != "interrupt"],
        "annotations": [ftr("annotate", name).stdout for name in sorted(OWN)],
    }


def without_callees(views):
    """A hook is not where it was, nor is a function that libmcount stands in for."""
    views["branches"] = [line if line[-2].split("+")[0] in OWN else (line[0], line[-1])
                         for line in views["branches"]]
    return views


def record_bare(ftr, *arguments):
    """Only the program that is named is checked for hooks. gprof's timer must not go off."""
    program = next(i for i, word in enumerate(arguments) if not isinstance(word, str))
    result = ftr.record(*arguments[:program], "env", "--block-signal=PROF", *arguments[program:])
    assert "libmcount" not in ftr("info", "--mappings").stdout
    return result


@pytest.mark.parametrize("flags", BUILDS)
def test_the_same_as_without_libmcount(ftr, build, emulator, flags):
    record_bare(ftr, "--pt=emu", *command(build, flags))
    bare = without_callees(own_code(ftr))
    ftr.record("--pt=emu", "-a", *command(build, flags))
    assert without_callees(own_code(ftr)) == bare
    calls = [line.strip() for line in ftr.replay("-F", "shapes")]
    assert calls.count("abs(-5) = 5;") == 2
    assert calls.count('strlen("tail") = 4;') == 2
    assert [line for line in calls if line.startswith('strcmp("')] == [
        'strcmp("a", "b") = -1;', 'strcmp("c", "a") = 2;', 'strcmp("c", "b") = 1;']


@pytest.mark.parametrize("flags", BUILDS[:2])
def test_steps_from_a_breakpoint_among_the_edits(ftr, build, pt_source, flags):
    program, plugin, _ = command(build, flags)
    selection = ["-F", "many_exits", "-F", "by_tail", "-F", "plugged", "-F", "system_call",
                 "-F", "compare"]
    found = []
    for record in record_bare, lambda ftr, *arguments: ftr.record("-a", *arguments):
        record(ftr, pt_source, *selection, program, plugin, plugin)
        rows = ftr.report("-f", "call,insn,branch")
        found.append({name: rows[name] for name in rows.keys() & OWN})
    assert found[0] == found[1]
    outermost = ftr.replay("-D", "1")
    assert outermost.count("plugged(3) = 6;") == 2
    assert outermost.count("many_exits(2) = 4;") == 1


@pytest.mark.parametrize("flags", ["-O0 -pg", "-O2 -pg -mfentry", "-O2 -finstrument-functions"])
def test_signals_inside_stubs_change_no_count(ftr, build, emulator, flags):
    program = build("pt_sources/tasks.c", "-pthread", *flags.split())
    found = []
    for record in record_bare, Ftr.record:
        calls, ticks = map(int, record(ftr, "--pt=emu", program, "timer").stdout.split())
        rows = ftr.report("-f", "call,insn,branch")
        found.append([value / times for name, times in [("work", calls), ("on_tick", ticks)]
                      for value in rows[name].values()])
    assert found[0] == found[1]


@pytest.mark.parametrize("flags", ["-O0 -pg", "-O2 -pg -mfentry"])
def test_a_handler_at_each_instruction(ftr, build, emulator, flags):
    program = Case("sig_every_step.c").build(build, "gcc", [*flags.split(), "-g", "-mno-red-zone"])
    found = []
    for record in record_bare, lambda ftr, *arguments: ftr.record("-a", *arguments):
        record(ftr, "--pt=emu", program, "return")
        rows = ftr.report("-f", "call,insn,branch")
        found.append([rows[name] for name in ("attempt", "victim", "after")])
    assert found[0] == found[1]
    results = re.findall(r"= (\d+);", "".join(ftr.replay("-F", "victim", "-D", "1")))
    assert len(results) == rows["victim"]["Calls"]


def without_watched_code(packets):
    """As the hardware leaves them: it does not save the code that ran."""
    kept, at = packets[:16], 16
    while at < len(packets):
        kind, _, size = struct.unpack_from("<IHH", packets, at)
        if kind == PACKETS_RECORD:
            size += struct.unpack_from("<Q", packets, at + 8)[0]
        if kind != CODE_RECORD:
            kept += packets[at:at + size]
        at += size
    assert len(kept) < len(packets)
    return kept


def test_the_plan_alone_tells_the_code(ftr, build, emulator):
    ftr.record("--pt=emu", "-a", *command(build, BUILDS[0]))
    watched = own_code(ftr)
    packets = (ftr.data / "side-pt-packets").read_bytes()
    (ftr.folder / "perf.data").write_bytes(without_watched_code(packets))
    assert "warning" not in ftr("import").stderr
    assert own_code(ftr) == watched


def test_it_reads_without_the_binaries(ftr, build, emulator):
    run("cp", *command(build, BUILDS[1])[:2], ftr.folder)
    copies = [ftr.folder / "patched", ftr.folder / "libplugin.so"]
    ftr.record("--pt=emu", "-a", *copies)
    before = own_code(ftr)
    for copy in copies:
        copy.unlink()
    assert own_code(ftr) == before
