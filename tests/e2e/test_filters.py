"""Filters and triggers on a real program: each gives the same tree recorded as read."""

import itertools
import re

import pytest

import outputs
from harness import Ftr, require_feature

FIRST = "first(middle(leaf) middle(leaf nap(usleep)))"
RECURSE = "recurse(recurse(recurse(leaf) leaf) leaf)"
LAST = "last(atoi middle(leaf))"


@pytest.fixture(scope="module")
def program(build):
    return build("filtered.c", "-finstrument-functions", "-fno-builtin", "-g")


@pytest.fixture(scope="module")
def program_with_values(build):
    return build("filtered.c", "-pg", "-fno-builtin", "-g")


@pytest.fixture(scope="module")
def whole(program_with_values, tmp_path_factory):
    ftr = Ftr(tmp_path_factory.mktemp("whole"))
    ftr.record("--srcline", "-A", "middle@arg1", "-A", "leaf@arg1/i32", program_with_values)
    return ftr


def shape(lines):
    """`main(a(b) c)` from the lines of a replay, without what the C library runs around main."""
    words = []
    for line in itertools.takewhile(lambda line: "remaining" not in line, map(str.strip, lines)):
        if line.startswith("}"):
            words.append(")")
        elif not line.startswith(("__", "/*")):
            words.append(re.match(r"\w+", line)[0] + ("(" if line.endswith("{") else ""))
    return " ".join(words).replace("( ", "(").replace(" )", ")")


def tree(ftr, *flags):
    return shape(ftr.replay(*flags))


@pytest.mark.parametrize("flags, expected", [
    ("-F first", FIRST),
    ("-F ^[nl]a", f"nap(usleep) {LAST}"),
    ("-N middle -N recurse", "main(first last(atoi))"),
    ("-F first -N nap", "first(middle(leaf) middle(leaf))"),
    ("-C nap", "main(first(middle(nap)))"),
    ("-D 2", "main(first recurse last)"),
    ("-D 2 -F recurse", "recurse(recurse leaf)"),
    ("-t 30ms -F middle -C usleep", "middle(nap(usleep))"),
    ("-F last -H middle --no-libcall", "last(leaf)"),
    ("-C nap -H nap", "main(first(middle))"),
    ("-L elsewhere", "last"),
    ("-F last -L last.c@hide", "atoi middle(leaf)"),
    ("-F last -Z 1", "last(middle(leaf))"),
    ("-F .@libc -F nap@filtered -N __.*", "nap(usleep) atoi"),
    ("--match=glob -F l??t", LAST),
    ("-D 2 -T last@depth=2", "main(first recurse last(atoi middle))"),
    ("-t 1h -T last@time=0", f"main({LAST})"),
    ("-t 1h -T atoi@trace", "main(last(atoi))"),
    ("-T last@filter -T middle@size=1M", "last(atoi)"),
    ("-T first@notrace -T recurse@hide -T leaf@caller", "main(leaf leaf leaf last(middle(leaf)))"),
    ("-T nap@trace_off -T last@trace_on", f"main(first(middle(leaf) middle(leaf)) {LAST})"),
    ("--trace=off -T recurse@trace_on -T last@trace_off", RECURSE),
    ("-T recurse@finish", f"main({FIRST} recurse("),
    ("-F middle@if:arg1==2", "middle(leaf nap(usleep))"),
    ("-F recurse -N leaf@if:arg1<-1", "recurse(recurse(recurse(leaf)))"),
    ("-T middle@finish,if:arg1&2", "main(first(middle(leaf) middle("),
])
def test_recording_and_reading_agree(ftr, whole, program_with_values, flags, expected):
    if "-L" in flags or "<-1" in flags:
        require_feature("dwarf")
    ftr.record(*flags.split(), program_with_values)
    assert tree(ftr) == expected
    assert tree(whole, *flags.split()) == expected


def test_live_filters_once(ftr, program):
    result = ftr("-f", "none", "-C", "nap", "-H", "nap", program)
    assert shape(outputs.replay_lines(result.stdout)) == "main(first(middle))"
    assert result.stderr == ""


def test_every_view_sees_the_same_calls(whole):
    assert whole.calls("-F", "recurse", "-D", "2") == {"recurse": 2, "leaf": 1}
    assert whole.edges("-F", "recurse", "-D", "2")["recurse", "leaf"] == 1
    for command in ("graph", "slowest", "dump", "html"):
        assert "usleep" in whole(command, "-F", "nap").stdout
        assert "usleep" not in whole(command, "-N", "nap").stdout


def test_a_dropped_call_counts_as_its_callers_own_time(whole):
    row = whole.report("-F", "first", "-D", "1")["first"]
    assert row["Self time"] == row["Total time"] >= 30e6


def test_signals_switch_tracing_and_do_not_reach_the_program(ftr, program):
    ftr.record("--no-libcall", "--trace=off", "--signal=SIGUSR1@trace_on",
               "--signal=SIGUSR2@trace_off", program, "raise")
    assert tree(ftr) == RECURSE
    ftr.record("--no-libcall", "-D2", "--signal=USR1@trace_on;USR2@finish", program, "raise")
    assert tree(ftr) == "main(first recurse"


def test_color_and_backtrace(whole):
    assert "\033[91mnap" in whole("replay", "--color=yes", "-T", "nap@color=red").stdout
    lines = whole.replay("-F", "first", "-T", "nap@backtrace")
    assert [line.split()[-2] for line in lines if "/* [" in line] == ["main", "first", "middle"]


@pytest.mark.parametrize("command", ["replay", "report", "graph", "slowest", "dump"])
@pytest.mark.parametrize("flag", ["-F", "-C"])
def test_a_pattern_that_matches_nothing_shows_nothing(whole, command, flag):
    result = whole(command, flag, "midle")
    assert f"{flag} 'midle' matches no function; did you mean middle?" in result.stderr
    assert "leaf" not in result.stdout


def test_a_pattern_that_matches_nothing_records_nothing(ftr, program):
    result = ftr.record("-F", "midle", program, status=None)
    assert "-F 'midle' matches no function; did you mean middle?" in result.stderr
    assert not ftr.data.exists() or tree(ftr) == ""


@pytest.mark.parametrize("flags, words", [
    ("--tid 1", "--tid 1 matches no thread; the trace has"),
    ("-L nowhere.c", "-L 'nowhere.c' matches no source file"),
    ("-F recurse@if:arg1>1", "record with -A 'recurse@arg1'"),
    ("--trace=off", "nothing turns tracing on"),
])
def test_idle_rules_are_explained(whole, flags, words):
    result = whole("replay", *flags.split())
    assert words in result.stderr
    assert "leaf" not in result.stdout


def test_a_bad_rule_is_refused_before_the_program_starts(ftr):
    message = ftr.refuses("record", "-T", "main@depth=x", "touch", "started")
    assert "-T 'main@depth=x': column 12: 'x' is not a whole number" in message
    assert not list(ftr.folder.iterdir())


def test_a_pattern_that_would_use_up_memory_is_refused(ftr):
    for pattern in ("a" + "+" * 40, "((a{99}){99}){99}", "(" * 50000):
        assert "repeats too much" in ftr.refuses("record", "-F", pattern, "true")


def test_a_name_matches_the_compilers_copies(ftr, build):
    ftr.record(build("switched.c", "-O2", "-pg", "-pthread"))
    assert [name.split(".")[:2] for name in ftr.calls("-F", "copied")] == [["copied", "constprop"]]


@pytest.mark.parametrize("flags", [
    "--trace=off -T open_gate@trace_on -T close_gate@trace_off",
    "--trace=off -T step@trace_on,if:arg1==1 -T getppid@trace_off",
])
def test_a_switch_acts_on_other_threads_at_once(ftr, build, flags):
    program = build("switched.c", "-O2", "-pg", "-pthread")
    for record_flags, read_flags in (flags, ""), ("-A step@arg1", flags):
        ftr.record(*record_flags.split(), program)
        calls = ftr.calls(*read_flags.split())
        assert (calls["inside"], calls.get("outside")) == (20 * 1000, None)


@pytest.mark.parametrize("options", [[], ["-T", "is_called_from_program@recover"]], ids=str)
def test_a_function_sees_its_return_address_with_or_without_recover(ftr, build, options):
    assert ftr.record(*options, build("switched.c", "-O2", "-pg", "-pthread")).stdout == ""
    assert ftr.calls()["is_called_from_program"] == 1


@pytest.mark.parametrize("flags, words", [
    ("-A main@agr1", "column 6: expected argN, fpargN or retval"),
    ("-R main@ret", "column 6: expected argN, fpargN or retval"),
    ("-f nothing", "no field 'nothing'"),
    ("--report -s nothing", "no sort key 'nothing'"),
])
def test_live_refuses_mistakes_before_the_program_starts(ftr, flags, words):
    assert words in ftr.refuses("live", *flags.split(), "touch", "started")
    assert not list(ftr.folder.iterdir())
