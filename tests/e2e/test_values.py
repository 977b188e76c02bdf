"""Arguments and return values of real programs. test_random_prototypes.py has many more types."""

import json
import re
from collections import Counter

import pytest

from harness import FACTORIAL, PROGRAMS, Ftr, require, require_feature, run

MATRIX = pytest.mark.matrix
KINDS = [
    "integers(-1, 255, -3, 65535, -5, 4000000000, -7, 18446744073709551615) = -5;",
    "word(-2) = -2;",
    "word(36028797018963968) = 36028797018963968;",
    "word(-9223372036854775807) = -9223372036854775807;",
    "word(-3) = -3;",
    "data(0, NULL);",
    "data(-1, &global);",
    "data(-2, 0xffffffffff600000);",
    r"negate(true, '\n') = false;",
    "paint(BLUE, BOLD|WIDE) = BLUE;",
    "reals(1.5, 2.25, 0.125) = 3.875;",
    r'text("say \"hi\"\t\x1b[1m é日本\xff") = "say \"hi\"\t\x1b[1m é日本\xff";',
    "text(NULL) = NULL;",
    "pointers(&puts, &global);",
    "structs(point{x=1, y=2}, split{real=0.5, whole=7}) = split{real=1.5, whole=9};",
    'grow(1, large{a=1, b=2, c=3, name="bob"}) = large{a=2, b=2, c=3, name="bob"};',
    "visit(ADDRESS);",
]
LIBRARY_CALLS = [
    'open("/no/such/file", O_RDONLY|O_CLOEXEC) = -1;',
    'snprintf(ADDRESS, 64, "%d %s %.1f %c %.*s", -1, "x", 2.5, \'c\', 2, "ab") = 13;',
    '__isoc99_sscanf("]1 2 3", "%*[]%]%d %*d %%", ADDRESS) = 1;',
    'getenv("NO SUCH NAME") = NULL;',
]


def shown(ftr, *flags):
    """The replay, unindented and without the addresses that change from run to run."""
    return [re.sub(r"0x[57][0-9a-f]{11}\b", "ADDRESS", line.strip()).replace("isoc23", "isoc99")
            for line in ftr.replay(*flags)]


def kinds(build, *flags, cc="gcc"):
    return build("values/kinds.c", "-fno-builtin", "-U_FORTIFY_SOURCE", *flags, cc=cc)


@pytest.fixture(autouse=True, scope="module")
def dwarf():
    require_feature("dwarf")


@pytest.fixture(scope="module")
def all_values(build, tmp_path_factory):
    ftr = Ftr(tmp_path_factory.mktemp("all_values"))
    assert ftr.record("-a", kinds(build, "-pg", "-g")).stderr == ""
    return ftr


def test_factorial(ftr, build):
    ftr.record("-a", build(FACTORIAL), input="2")
    assert ftr.replay("-F", "factorial") == [
        "factorial(2) {", "  factorial(1) = 1;", "} = 2; /* factorial */"]
    assert ftr.replay("-F", "factorial", "-D1", "--arg-names") == ["factorial(n=2) = 2;"]
    assert ftr.replay("-F", "factorial", "-D1", "--no-args") == ["factorial();"]


@pytest.mark.parametrize("cc, flags", [
    ("gcc", "-O0 -pg -gdwarf-5"),
    ("clang", "-O2 -pg -gdwarf-5"),
    pytest.param("gcc", "-O2 -pg -mfentry -gdwarf-4", marks=MATRIX),
    pytest.param("clang", "-O0 -pg -gdwarf-4", marks=MATRIX),
])
def test_each_kind_of_value(ftr, build, cc, flags):
    ftr.record("-a", kinds(build, *flags.split(), cc=cc))
    assert shown(ftr, "--no-libcall", "-H", "main|call_library") == KINDS
    assert shown(ftr, "-F", "^(open|snprintf|getenv)$|sscanf") == LIBRARY_CALLS


def test_a_separate_debug_file(ftr, build):
    require("objcopy")
    program = kinds(build, "-pg", "-g")
    run("objcopy", "--only-keep-debug", program, "kinds.debug", cwd=ftr.folder)
    run("objcopy", "--strip-all", "--add-gnu-debuglink=kinds.debug", program, "kinds",
        cwd=ftr.folder)
    ftr.record("-a", "./kinds")
    assert shown(ftr, "-F", "paint") == ["paint(BLUE, BOLD|WIDE) = BLUE;"]


def test_deref_goes_one_level_deep(ftr, build):
    ftr.record("-a", "--deref", kinds(build, "-pg", "-g"))
    assert shown(ftr, "-F", "visit") == [
        'visit(&node{name="first", next=NULL, at=point{x=3, y=4}});']


@pytest.mark.parametrize("flags, expected", [
    ("-A integers@arg1/i8,arg2/u8,arg3/x16,arg4/o,arg7/i64 -R integers@retval/i32",
     "integers(-1, 255, 0xfffd, 0177777, -7) = -5;"),
    ("-A integers@arg1/u8%rsi,arg2/i%stack+1", "integers(255, -7);"),
    ("-T negate@arg2/c,retval/u8", r"negate('\n') = 0;"),
    ("-A reals@fparg1/32,fparg2/80,fparg3 -R reals@retval/f", "reals(1.5, 2.25, 0.125) = 3.875;"),
    ("-A reals@fparg1/32,fparg2/80 -A reals@fparg2/80,fparg3", "reals(1.5, 2.25, 0.125);"),
    ("-A reals@fparg1/80 -A reals@fparg1/32,fparg2/80,fparg3", "reals(1.5, 2.25, 0.125);"),
    ("-A reals@arg1/f64%xmm1", "reals(0.125);"),
    ("-A pointers@arg1/p,arg2/p", "pointers(&puts, &global);"),
    ("-A structs@arg1/t8:point", "structs(point{0x200000001});"),
    ("-A negate@arg1/s -R negate@retval/S", "negate(0x1) = NULL;"),
    ("-A getenv@arg1/s --max-string=2", 'getenv("NO"...);'),
    ("-R getenv", "getenv() = NULL;"),
])
def test_specs_need_no_debug_information(ftr, build, flags, expected):
    assert ftr.record(*flags.split(), kinds(build, "-pg")).stderr == ""
    assert shown(ftr, "-F", expected.partition("(")[0]) == [expected]


@pytest.mark.parametrize("flags, expected", [
    ("-A paint", "paint(BLUE, BOLD|WIDE);"),
    ("-R paint", "paint() = BLUE;"),
    ("-A paint@arg2/e:color", "paint(GREEN);"),
    ("-a -A paint@arg2/x", "paint(0x5) = BLUE;"),
])
def test_specs_with_debug_information(ftr, build, flags, expected):
    ftr.record(*flags.split(), kinds(build, "-pg", "-g"))
    assert shown(ftr, "-F", "paint") == [expected]


@pytest.mark.parametrize("build_flags, flags, words", [
    ("-pg", "-a", "kinds has no debug information; build it with -g"),
    ("-pg", "-A word", "kinds has no debug information; build it with -g"),
    ("-finstrument-functions", "-a", "only library calls have values"),
    ("-finstrument-functions", "-T word@arg1 -A getenv", "only library calls have values"),
])
def test_missing_values_are_explained(ftr, build, build_flags, flags, words):
    assert words in ftr.record(*flags.split(), kinds(build, build_flags)).stderr
    assert shown(ftr, "-F", "word")[0] == "word();"


def test_conditions_work_on_recorded_values(all_values):
    assert shown(all_values, "-F", "word@if:arg1>0") == [KINDS[2]]
    assert shown(all_values, "-F", "text@if:arg1==0") == ["text(NULL) = NULL;"]
    assert shown(all_values, "-F", "integers@if:arg8>1") == [KINDS[0]]
    assert "lacks that argument" in all_values("replay", "-F", "word@if:arg2>0").stderr


@pytest.mark.parametrize("command", ["replay", "dump", "slowest text", "dump --chrome"])
def test_control_bytes_never_reach_the_output(all_values, command):
    text = all_values(*command.split(), "-F", "text").stdout
    if "--chrome" in command:
        text = json.dumps(json.loads(text), ensure_ascii=False).replace("\\\\", "\\")
    assert "\033" not in text and r"\x1b[1m é日本\xff" in text


def test_wild_pointers_are_shown_as_addresses(ftr, build):
    program = build("values/wild.c", "-pg", "-g", "-D_GNU_SOURCE")
    assert ftr.record("-A", "text|fields", "--deref", program).stdout == "unharmed\n"
    assert shown(ftr, "-F", "text|fields") == [
        "text(0x1);", "text(0xffffffffffffffff);", "text(0x8000000000000000);",
        "text(0x10001000);", "text(0x10002000);", "text(0x10000ffd);", "fields(0x10000ff8);",
        "fields(&pair{first=7016996765293437281, second=7016996765293437281});",
        f'text("{"a" * 256}"...);', 'text("aa");', "text(0x10000000);"]


def test_wrong_specs_do_no_harm(ftr, build):
    program = build("values/wild.c", "-pg", "-g", "-D_GNU_SOURCE")
    specs = ".@arg1/S,arg2/s,arg3/p,arg4/t4096,arg5/s%stack+4096,arg255/S,fparg9/80,retval/S"
    assert ftr.record("-T", specs, program).stdout == "unharmed\n"
    assert ftr.calls()["text"] == 9
    assert ftr("replay").stderr == ""


def test_values_larger_than_the_buffer(ftr, build):
    program = build("values/wild.c", "-pg", "-g", "-D_GNU_SOURCE")
    ftr.record("-A", "text", "-b", "4K", "--max-string=4000", program)
    assert f'text("{"a" * 4000}"...);' in shown(ftr, "-F", "text")


def test_no_value_is_mixed_up_among_many(ftr, build):
    ftr.record("-a", "-b", "4K", build(PROGRAMS.parent / "bench/programs/calls.c", "-O2", "-pg",
                                       "-g", "-pthread"), "12", "2")
    assert Counter(shown(ftr, "-F", "leaf", "--no-event", "--no-merge", "--no-comment")) == {
        "leaf(0) {": 8192, "leaf(1) {": 8192, "} = 1;": 8192, "} = 2;": 8192}


def test_a_handler_at_any_instruction_leaves_the_values_whole(ftr, build):
    program = build("gauntlet/sig_every_step.c", "-O2", "-pg", "-g", "-mno-red-zone")
    ftr.record("-a", program, "return")
    lines = shown(ftr, "-F", "victim", "-D1", "--no-event")
    numbers = [re.fullmatch(r"victim\((\d+)\) = (\d+);", line).groups() for line in lines]
    assert len(numbers) >= 400
    assert all(int(given) + 1 == int(returned) for given, returned in numbers)


@pytest.mark.parametrize("cc, flags", [
    ("gcc", "-O0"), pytest.param("clang", "-O2 -stdlib=libc++", marks=MATRIX)])
def test_cxx(ftr, build, cc, flags):
    build.require_flags(*flags.split(), cc=cc)
    ftr.record("-a", build("values/classes.cc", "-std=c++17", "-pg", "-g", *flags.split(), cc=cc))
    lines = shown(ftr, "-F", "^app::", "-H", "^(std|operator|_)", "--no-libcall", "-D1")
    assert lines[:4] == [
        'app::shout("hi"s) = "hi!"s;',
        'app::shout("too long to lie in the object"s) = "too long to lie in the object!"s;',
        r'app::measure("a\0b"s, Slow) = 4;',
        'app::rest("hello"sv) = "ello"sv;']
    assert re.fullmatch(r"app::nothing\(1\) = unique_ptr\{\w+=NULL\};", lines[4])
    assert lines[5:] == ["app::careful(-1) = 0;", "app::careful(7) = 7;"]
    *thrown, returned = shown(ftr, "-F", "app::risky", "-D1")
    assert thrown[0].startswith("app::risky(-1)") and "=" not in "".join(thrown)
    assert returned == "app::risky(7) = 7;"


@pytest.mark.parametrize("level", [pytest.param(0, marks=MATRIX), 2])
def test_rust(ftr, build, level):
    ftr.record("-a", build.rust("values/scalars.rs", f"-Copt-level={level}"))
    assert shown(ftr, "-F", "^scalars::(mix|measure)", "-D1") == [
        "scalars::mix(-9, 2.5, true) = -6;", 'scalars::measure("héllo", 1) = 7;']
