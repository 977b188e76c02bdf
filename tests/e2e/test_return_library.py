"""Programs that gcc builds with -minstrument-return=call, and that link with -lftr-return."""

import pytest

from harness import FTR, require, run

HOOKS = ["-pg", "-mfentry", "-minstrument-return=call"]
LINK = [f"-L{FTR.parent}", "-lftr-return"]


@pytest.mark.parametrize("flags", ["-O0 -fPIE -pie", "-O2 -fPIE -pie", "-O2 -fno-pic -no-pie",
                                   "-O2 -fcf-protection"])
def test_it_runs_alone_and_traces_as_without_the_calls(ftr, build, flags):
    common = ["counted.c", "-pthread", *flags.split()]
    program = build(*common, *HOOKS, *LINK)
    result = ftr.record(program)
    assert result.stdout == run(program, cwd=ftr.folder).stdout
    ftr.record("-d", "plain", build(*common, "-pg", "-mfentry"))
    assert ftr.edges() == ftr.edges("-d", "plain")
    assert ftr("report").stderr == ""


@pytest.mark.parametrize("strip", [[], ["-s"]])
def test_in_shared_libraries(ftr, build, strip):
    def library(name, *flags):
        return build("patching/libraries.c", "-O2", "-shared", "-fPIC", f"-D{name.upper()}",
                     *HOOKS, *flags, *LINK, *strip, name=f"lib{name}.so")

    program = build("patching/libraries.c", "-O2", *HOOKS, library("outer", library("inner")),
                    *LINK)
    command = [program, library("plugin")]
    assert ftr.record(*command).stdout == run(*command, cwd=ftr.folder).stdout == "5017\n"
    edges = ftr.edges()
    assert (edges["main", "outer"], edges["outer", "inner"]) == (1, 2)
    assert edges["main", "plugin_work"] == 3
    assert "__return__" not in ftr.calls()
    # Without its name it is a call like any other, which leaves a `ret` little room for a hook.
    assert strip or ftr("report").stderr == ""


def test_results_pass_through(ftr, build):
    program = build("patching/values.c", "-O2", *HOOKS, *LINK)
    ftr.record("-R", "same@retval", "-R", "scale@retval/f", "-F", "^(same|scale)$", "-D", "1",
               program)
    assert ftr.replay() == ["same() = 4;", "scale() = 111.0;"]


def test_a_library_keeps_its_marks_for_cet(build):
    require("readelf")
    library = build("patching/libraries.c", "-DINNER", "-shared", "-fPIC", "-nostdlib",
                    "-fcf-protection", *HOOKS, *LINK)
    assert "IBT, SHSTK" in run("readelf", "--notes", library).stdout
