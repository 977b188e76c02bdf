"""-k and -K with the function_graph tracer, in a guest. guest.sh is what runs there."""

import pytest

import guest
from harness import FTR, PROGRAMS, require_feature

pytestmark = pytest.mark.matrix


def below(lines, name):
    """The lines of the first call of this function, without their margin."""
    start = next(i for i, line in enumerate(lines) if line.strip() == f"{name}() {{")
    margin = len(lines[start]) - len(lines[start].lstrip())
    end = lines.index(f"{' ' * margin}}} /* {name} */", start)
    return [line[margin + 2:] for line in lines[start + 1:end]]


def levels(lines):
    return max(len(line) - len(line.lstrip()) for line in lines if "linux:" not in line) // 2 + 1


def check_system_calls(lines):
    assert "sys_read();" in below(lines, "__isoc99_scanf")
    assert below(lines, "fflush") == ["sys_write();"]
    assert below(lines, "sys_clock_nanosleep") == ["/* linux:schedule */"]
    for name in ("getppid", "getuid", "getgid", "geteuid"):
        assert below(lines, name) == [f"sys_{name}();"]


# One test, so that one worker boots the kernel once.
@pytest.mark.parametrize("kernel", guest.KERNELS or [None], ids=lambda path: path and path.name)
def test_function_graph(kernel, build, tmp_path):
    require_feature("kernel")
    program = build("kernel/syscalls.c", "-pg", "-g", "-pthread")
    programs = [FTR, FTR.parent / "libmcount.so", program]
    libraries = (guest.libraries_used_by(FTR, "--list-event") |
                 guest.libraries_used_by(FTR, program, "repeat", cwd=tmp_path))
    sections = guest.boot(kernel, tmp_path, PROGRAMS / "kernel/guest.sh", programs, libraries)

    assert "function_graph" in sections["method"][0]
    check_system_calls(sections["shallow"])

    write = below(sections["deep"], "fflush")
    assert "ksys_write() {" in below(write, "sys_write")
    assert "vfs_write();" in below(write, "ksys_write")
    assert levels(write) == 3
    assert "/* linux:schedule */" in map(str.strip, below(sections["deep"], "sys_clock_nanosleep"))
    check_system_calls(sections["deep-cut"])

    assert below(sections["chosen"], "fflush") == ["vfs_write();"]
    assert "getppid();" in map(str.strip, sections["chosen"])

    if "top level" in sections["method"][0]:
        assert "another ftr is tracing" in sections["second"][0]
    check_system_calls(sections["beside"])
    assert "someone else is tracing" in sections["busy"][0]
    assert sections["busy"][1:] == ["sched:sched_process_exit"]

    assert sections["before"] == sections["after"] == sections["cleaned"] != sections["killed"]
