"""--count gives the counts and edges of a full recording, and nothing that needs times."""

import pytest

from harness import FACTORIAL


def check_same_as_full_trace(ftr, *arguments):
    ftr.record("-d", "full", *arguments)
    assert "warning" not in ftr.record("--count", *arguments).stderr
    assert ftr.edges() == ftr.edges("-d", "full")
    assert ftr.calls() == ftr.calls("-d", "full")


@pytest.mark.parametrize("cc, flags", [
    ("gcc", "-pg -O2"), ("clang", "-pg -mfentry -O2"), ("gcc", "-pg -O0"),
    ("gcc", "-finstrument-functions -O2")])
def test_counts_and_edges_are_exact(ftr, build, cc, flags):
    check_same_as_full_trace(ftr, build("counted.c", "-pthread", *flags.split(), cc=cc))
    edges = ftr.edges()
    assert edges["first_hop", "second_hop"] == edges["second_hop", "leaf"] == 25_000
    assert edges["raise", "on_signal"] == 5
    assert ("qsort", "compare") in edges


@pytest.mark.parametrize("options", ["-F first_hop", "-N second_hop", "-D 2", "--no-libcall"])
def test_filters_apply_when_recording(ftr, build, options):
    check_same_as_full_trace(ftr, *options.split(), build("counted.c", "-pthread", "-pg", "-O2"))


def test_patched_functions_are_counted(ftr, build):
    check_same_as_full_trace(ftr, "-P", ".", build("counted.c", "-pthread", "-O2"))


def test_more_kinds_of_call_than_a_thread_has_counters(ftr, build):
    source = ftr.folder / "many.c"
    source.write_text("void f(void) {}\nint main(void) {" + "f();" * 1000 + "}")
    ftr.record("--count", "-b", "4K", build(source))
    assert ftr.edges()["main", "f"] == 1000


@pytest.mark.parametrize("hook", ["-pg", "-finstrument-functions"])
def test_a_call_into_an_instrumented_library_counts_once(ftr, build, hook):
    library, program = ftr.folder / "library.c", ftr.folder / "program.c"
    library.write_text("void inner(void) {}\nvoid outer(void) { inner(); }")
    program.write_text("void outer(void);\nint main(void) { outer(); outer(); }")
    check_same_as_full_trace(
        ftr, build(program, "-pg", build(library, hook, "-shared", "-fPIC", name="libouter.so")))
    assert ftr.calls()["outer"] == 2


def test_report_shows_calls_and_other_views_say_why_not(ftr, build):
    ftr.record("--count", build(FACTORIAL), input="5\n")
    assert [*ftr.report().items()][0] == ("factorial", {"Calls": ftr.calls()["factorial"]})
    assert "only counted" in ftr("info").stdout
    for command in ["replay", "graph", "slowest", "html -o page.html", "dump", "dump --chrome",
                    "report -f total", "report -s self", "report --task", "report -F main"]:
        assert "--count" in ftr.refuses(*command.split())


def test_live_prints_the_report(ftr, build):
    assert "Calls  Function" in ftr("--count", build(FACTORIAL), input="5\n").stdout


@pytest.mark.parametrize("option", ["-a", "-t 1us", "--ring 1M"])
def test_options_that_need_more_are_refused(ftr, option):
    assert option.split()[0] in ftr.refuses("record", "--count", *option.split(), "true")
