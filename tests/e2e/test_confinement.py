"""Programs that confine themselves: seccomp, namespaces, limits and libraries loaded apart."""

import platform
import resource
import shutil

import pytest

import outputs
from harness import FACTORIAL, FTR, limit, require, run

SANDBOXED = "forbade itself what recording needs"
NOT_FOLLOWED = "1 program started by exec could not be followed"


@pytest.fixture(scope="module")
def sandbox(build):
    return build("confined/sandbox.c", "-pg", "-g", "-pthread")


def require_unshare(*options):
    require("unshare")
    if run("unshare", *options, "true", status=None).returncode:
        pytest.skip("this system does not let a user make namespaces")


@pytest.mark.parametrize("options", [[], ["-a"], ["--count"], ["-F", "work"]], ids=str)
@pytest.mark.parametrize("way", ["masks", "oddities", "code"])
def test_a_sandbox_is_recorded_without_the_calls_it_forbids(ftr, sandbox, way, options):
    result = ftr.record("-b", "4k", *options, sandbox, way)
    assert (result.stdout, outputs.without_pauses(result.stderr)) == ("alive\n", "")
    assert ftr.edges()["work", "step"] == 10000


@pytest.mark.parametrize("way", ["strict", "clock", "output", "gettid"])
def test_a_sandbox_that_ends_the_recording_is_told_of(ftr, sandbox, way):
    result = ftr.record(sandbox, way)
    assert result.stdout == "alive\n"
    assert SANDBOXED in result.stderr and SANDBOXED in ftr("report").stderr
    assert ftr.calls()["step"] == 30000


def test_the_runtime_stays_out_of_a_program_whose_sandbox_would_kill_it(ftr, sandbox):
    result = ftr.record(sandbox, "oddities", shutil.which("env"), env={"LD_PRELOAD": "libm.so.6"})
    assert "LD_PRELOAD=libm.so.6" in result.stdout.splitlines()
    assert "FTR_SESSION" not in result.stdout
    assert NOT_FOLLOWED in result.stderr


def test_a_runtime_out_of_reach_does_not_make_the_loader_complain(ftr):
    shutil.copy(FTR.parent / "libmcount.so", ftr.folder)
    result = ftr.record("--libmcount-path", ftr.folder, "sh", "-c", "rm libmcount.so; exec env")
    assert "LD_PRELOAD" not in result.stdout
    assert result.stderr == f"ftr: warning: {NOT_FOLLOWED}\n"


def test_an_exec_by_number_is_followed(ftr, build):
    ftr.record(build("confined/launcher.c"), "syscall", build(FACTORIAL), input="5")
    assert ftr.calls()["factorial"] == 5


@pytest.mark.parametrize("options", [[], ["-H", "mprotect"]], ids=str)
@pytest.mark.parametrize("way", ["data", "code", "name", "exec", "raw"])
def test_a_library_may_replace_a_function_by_way_of_syscall(ftr, build, way, options):
    library = build("confined/wrapped.c", "-pg", "-shared", "-fPIC", "-DLIBRARY")
    program = build("confined/wrapped.c", "-pg", library)
    assert ftr.record(*options, program, way).stdout == run(program, way, cwd=ftr.folder).stdout


def test_a_shell_that_cannot_reach_the_recorder_is_counted(ftr, build):
    require_unshare("-Ui")
    assert NOT_FOLLOWED in ftr.record(build("confined/launcher.c"), "system", "true").stderr


def test_a_program_in_another_pid_namespace_has_names(ftr, build):
    require_unshare("-Upf")
    assert ftr.record("unshare", "-Upf", build(FACTORIAL), input="5").stderr == ""
    assert ftr.calls()["factorial"] == 5


def test_a_pid_namespace_gives_back_the_buffers_of_ended_threads(ftr, build):
    require_unshare("-Upf")
    obedient = build("faults/obedient.c", "-pg", "-O1", "-pthread")
    result = ftr.record("--max-threads", "8", "unshare", "-Upf", obedient, input="thread 10\n" * 50)
    assert result.stderr == ""
    assert ftr.calls()["work"] == 500


def test_a_limit_that_the_program_sets_leaves_it_its_addresses(ftr, build):
    script = f"ulimit -v 50000; x=$(seq 20000); echo ${{#x}}; sh -c 'ulimit -v'; {build(FACTORIAL)}"
    result = ftr.record("bash", "-c", script, input="5")
    assert result.stdout.splitlines()[:2] == ["108893", "50000"] and result.stderr == ""
    assert ftr.calls()["factorial"] == 5


def test_a_limit_that_the_program_sets_still_holds(ftr):
    script = "ulimit -v 50000; dd if=/dev/zero of=/dev/null count=1 bs={}M"
    ftr.record("sh", "-c", script.format(30))
    ftr.record("sh", "-c", script.format(60), status=1)


def test_a_child_that_is_not_followed_gets_the_limit_that_was_set(ftr, build):
    build.require_flags("-static")
    result = ftr.record("sh", "-c", f"ulimit -v 50000; {build('inheritance.c', '-static')}")
    assert f"limit {resource.RLIMIT_AS} is {50000 << 10}\n" in result.stdout


def test_the_runtime_leaves_the_program_its_limit_on_data(ftr):
    ftr.record("bash", "-c", "ulimit -d 60000; /bin/true; x=$(seq 99999)")


def unprivileged(locked_bytes):
    """The start of a command that may lock only so much, even for root."""
    require_unshare("-U")
    if resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] in range(locked_bytes):
        pytest.skip("the limit on locked memory is too low")
    return ["unshare", "-U", "sh", "-c", f'ulimit -l {locked_bytes >> 10}; exec "$@"', "sh"]


@pytest.mark.parametrize("locked_bytes", [None, 8 << 20], ids=["as_is", "unprivileged"])
def test_mlockall_locks_the_program_and_not_the_runtime(ftr, build, locked_bytes):
    command = [*(unprivileged(locked_bytes) if locked_bytes else []), build("processes/locker.c")]
    alone = run(*command).stdout.split()
    if alone == ["refused"]:
        pytest.skip("this user may not lock memory")
    resident, *locked = ftr.record(*command).stdout.split()
    assert locked == alone[1:] == ["1", "1"]
    assert int(resident) < int(alone[0]) + (16 << 10)
    assert ftr.calls()["work"] == 21


def test_mlockall_is_still_refused_over_the_limit(ftr, build):
    assert ftr.record(*unprivileged(1 << 20), build("processes/locker.c")).stdout == "refused\n"


def test_a_limit_too_low_for_ftr_is_refused_with_one_that_works(ftr, build):
    if "libasan" in run("ldd", FTR).stdout:
        pytest.skip("ASan needs more addresses than any limit leaves")
    line = ftr.refuses("record", "true", preexec_fn=limit(resource.RLIMIT_AS, 200 << 20))
    enough = int(line.split("` of ")[1].split()[0]) << 10
    ftr.record(build(FACTORIAL), input="5", preexec_fn=limit(resource.RLIMIT_AS, enough + 1024))
    assert ftr.calls()["factorial"] == 5


@pytest.mark.parametrize("flags", ["-pg", "-pg -mfentry", "-finstrument-functions"])
def test_a_library_that_prefers_libc_is_recorded(ftr, build, flags):
    library = build("confined/plugin.c", "-DLIBRARY", "-shared", "-fPIC", *flags.split())
    assert ftr.record(build("confined/plugin.c"), "deep", library).stderr == ""
    assert ftr.calls()["inside"] == 1


@pytest.mark.parametrize("flags", ["-pg", "-pg -mfentry", "-finstrument-functions"])
def test_a_library_in_another_namespace_is_recorded(ftr, build, flags):
    if tuple(map(int, platform.libc_ver()[1].split(".")[:2])) < (2, 35):
        pytest.skip("the loader lists other namespaces only since glibc 2.35")
    library = build("confined/plugin.c", "-DLIBRARY", "-shared", "-fPIC", *flags.split())
    assert ftr.record(build("confined/plugin.c"), "apart", library).stderr == ""
    assert ftr.edges()["main", "inside"] == 1


def test_a_program_keeps_its_own_options_for_asan(ftr, build):
    build.require_flags("-fsanitize=address")
    ftr.record(build("confined/asan_options.c", "-pg", "-fsanitize=address"))
    assert ftr.calls()["malloc"] == 10


def build_with_library(build, flags):
    library = build("confined/resolver.c", "-DLIBRARY", "-shared", "-fPIC", "-Wl,-z,now", flags)
    return build("confined/resolver.c", flags, library)


@pytest.mark.parametrize("flags", ["-pg", "-finstrument-functions"])
def test_a_resolver_that_runs_before_the_runtime_is_counted(ftr, build, flags):
    result = ftr.record(build_with_library(build, flags))
    assert "1 call in a library's ifunc resolver" in result.stderr
    assert ftr.calls()["chosen"] == 1


def test_another_library_may_stand_in_for_exec_too(ftr, build):
    ftr.record(build_with_library(build, "-pg"), "exec")
