"""The call trees that the decoder builds from emulated runs, where addresses alone must do."""

import os
import re

import pytest

from harness import Ftr, require, run
from pt_files import require_emulator
from random_program import STATEMENTS, Program
from test_random_programs import listing, recorded_threads

OWN = re.compile(r" *(\} /\* )?(main|leaf|second_hop|tail_calls|library_calls|on_signal|signals|"
                 r"on_fault|store|faults|jumps|passes_on|throws|forks|getppid|kill)\b")
SEEDS = int(os.environ.get("FTR_RANDOM_SEEDS", 2))


@pytest.fixture(scope="module", params=[
    "gcc", pytest.param("clang", marks=pytest.mark.matrix),
    pytest.param("gcc -mfunction-return=thunk -fcf-protection=none", marks=pytest.mark.matrix)])
def flows(request, build, tmp_path_factory):
    require_emulator()
    ftr = Ftr(tmp_path_factory.mktemp("flows"))
    cc, *flags = request.param.split()
    ftr.program = build("pt_reading/flows.cc", "-O2", "-g", *flags, cc=cc)
    assert ftr.record("--pt=emu", ftr.program, "fork").stderr == ""
    return ftr


def own_tree(ftr, function):
    """The program's own calls as one line: `a{ b{ } }`, with `}!` for those that were unwound."""
    words = []
    for line in ftr.replay("--no-merge", "-F", function):
        if match := OWN.match(line):
            words.append(("}!" if "unwound" in line else "}") if match[1] else match[2] + "{")
    return " ".join(words)


@pytest.mark.parametrize("function, expected", [
    ("tail_calls", "tail_calls{ second_hop{ leaf{ } } }"),
    ("signals", "signals{ kill{ on_signal{ leaf{ } } } leaf{ } }"),
    ("faults", "faults{ store{ on_fault{ }! }! leaf{ } }"),
    ("jumps", "jumps{ jumps{ jumps{ jumps{ }! }! leaf{ } } leaf{ } }"),
    ("passes_on", "passes_on{ passes_on{ passes_on{ leaf{ } }! leaf{ } }! leaf{ } }"),
    ("throws", "throws{ throws{ throws{ throws{ }! }! leaf{ } } leaf{ } }"),
])
def test_tree(flows, function, expected):
    assert own_tree(flows, function) == expected
    assert [edge for edge in flows.edges("-D", "1", "-F", "main", "-F", function)
            if edge[1] == function] == [("main", function)]


def test_stubs_are_no_calls_and_binding_comes_before_the_call(flows):
    lines = flows.replay("-F", "library_calls", "-D", "2", "-N", "__x86_return_thunk")
    assert re.match(r"  (_dl_runtime_resolve|ld-linux)", lines[1])
    assert lines[2:] == ["  getppid();", "  getppid();", "} /* library_calls */"]


def test_library_calls_can_be_named_and_left_out(flows):
    assert "  getppid@libc.so.6();" in flows.replay("-F", "library_calls", "--libname")
    assert flows.calls("-F", "signals", "--no-libcall").keys() - {"__x86_return_thunk"} == {
        "signals", "on_signal", "leaf"}


def test_a_child_inherits_the_open_calls(flows):
    assert flows.calls()["forks"] == flows.calls()["main"] == 1
    assert flows.edges()["forks", "leaf"] == 1


def test_stripped_code_is_named_by_module_and_offset(flows, ftr):
    require("strip", "nm")
    run("strip", "-o", ftr.folder / "bare", flows.program)
    ftr.record("--pt=emu", "./bare")
    address = int(re.search(r"(\w+) W collatz", run("nm", flows.program).stdout)[1], 16)
    fields = ["-f", "call,insn,branch"]
    assert ftr.report(*fields)[f"bare+{address:#x}"] == flows.report(*fields)["collatz"]


@pytest.mark.parametrize("seed", [
    pytest.param(seed, marks=[pytest.mark.matrix] if seed else []) for seed in range(SEEDS)])
def test_random_tree(ftr, build, monkeypatch, seed):
    require_emulator()
    # Which of several calls' jump buffers a longjmp names is not in the packets.
    monkeypatch.setitem(STATEMENTS, "setjmp", (0, ""))
    monkeypatch.setattr("random_program.ROOT_CALLS", 4)
    program = Program(seed)
    source = ftr.folder / "random.cc"
    source.write_text(program.source())
    # QEMU 7.2 starts signal handlers on a stack that is not aligned.
    binary = build(source, "-pthread", "-mstackrealign", ["-O2", "-O0"][seed // 2 % 2],
                   cc=["gcc", "clang"][seed % 2])
    assert ftr.record("--pt=emu", binary).stdout == program.output()

    def lines(threads):
        return sum(sorted(list(listing(call, lambda call: call.left_by)) for call in threads), [])

    assert lines(recorded_threads(ftr, warnings=1)) == lines(program.threads)
