"""Fixtures for the end-to-end tests. A test reads like this:

    def test_recursion_is_counted(ftr, build):
        ftr.record(build(FACTORIAL, "-pg", "-O0", cc="clang"), input="5")
        assert ftr.calls()["factorial"] == 5
        assert ftr("info").stderr == ""

harness.py also has run(), started() and the require() family, which skip with a reason.
"""

import os
import resource
import signal

import pytest

pytest.register_assert_rewrite("harness")

from harness import Compiler, Ftr, require, require_feature  # noqa: E402

# Many programs here crash on purpose.
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
# A script's background job starts with this ignored, and the programs here would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """build(source, *flags, cc="gcc", name=None) compiles a program and returns its path."""
    base = tmp_path_factory.getbasetemp()
    shared_by_workers = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    return Compiler(shared_by_workers / "programs")


@pytest.fixture
def ftr(tmp_path):
    """Runs ftr in the test's own folder. For a trace that tests share, make an Ftr(folder)."""
    return Ftr(tmp_path)


@pytest.fixture
def emulator():
    """Skips the test unless `ftr record --pt=emu` can run."""
    require_feature("pt")
    require("qemu-x86_64")


@pytest.fixture(params=["emu", "step"])
def pt_source(request):
    """Runs the test with each option that makes PT packets in software."""
    require_feature("pt")
    if request.param == "emu":
        require("qemu-x86_64")
    return f"--pt={request.param}"
