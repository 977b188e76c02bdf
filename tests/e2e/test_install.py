"""configure, and the ways of shipping ftr: install, tarball and Debian package."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

import outputs
from harness import FACTORIAL, FTR, ROOT, require, run

NOBODY = 65534
# Not those of the make that runs these tests.
OWN_MAKE = {"MAKEFLAGS": "", "MAKELEVEL": ""}


def make(*arguments):
    """Runs make in the tree under test, which other tests are using and so is not rebuilt."""
    return run("make", "-C", FTR.parent, "-o", "all", "-o", "config.mk", *arguments, env=OWN_MAKE)


def configure(folder, *arguments, source=ROOT, **options):
    return run(source / "configure", *arguments, cwd=folder, **options)


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def public_folder():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def check_traces_the_example(prefix, folder):
    """As an ordinary user, with nothing but what was installed."""
    work = folder / "work"
    work.mkdir()
    options = {"cwd": work}
    if os.geteuid() == 0:
        os.chown(work, NOBODY, NOBODY)
        options.update(user=NOBODY, group=NOBODY, extra_groups=[])
    (folder / "link").symlink_to(prefix / "bin/ftr")
    run("gcc", "-pg", prefix / "share/doc/ftr/doc/examples/factorial.c", **options)
    assert run(folder / "link", "record", "./a.out", input="5", **options).stdout == "5! = 120\n"
    assert outputs.call_counts(run(folder / "link", "report", **options).stdout)["factorial"] == 5


@pytest.mark.parametrize("new_name", ["moved", "with space", "with:colon"])
def test_an_installed_tree_works_after_it_is_moved(public_folder, new_name):
    make("install", f"DESTDIR={public_folder}/staged here", "prefix=/opt/ftr")
    prefix = (public_folder / "staged here/opt/ftr").rename(public_folder / new_name)
    check_traces_the_example(prefix, public_folder)


def test_a_program_links_with_the_installed_return_library(tmp_path):
    make("install", f"prefix={tmp_path}")
    run("gcc", "-pg", "-mfentry", "-minstrument-return=call", FACTORIAL, f"-L{tmp_path}/lib",
        "-lftr-return", cwd=tmp_path)
    ftr = tmp_path / "bin/ftr"
    assert run(ftr, "record", "./a.out", input="5", cwd=tmp_path).stdout == "5! = 120\n"
    assert outputs.call_counts(run(ftr, "report", cwd=tmp_path).stdout)["factorial"] == 5


def test_ftr_without_its_library_says_so(tmp_path):
    result = run(shutil.copy(FTR, tmp_path), "record", "true", cwd=tmp_path, status=None)
    assert result.returncode and "libmcount.so" in result.stderr


def test_uninstall_removes_what_install_added_and_no_more(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/other").touch()
    make("install", f"prefix={tmp_path}")
    assert {Path("bin/ftr"), Path("lib/ftr/libmcount.so")} < files(tmp_path)
    make("uninstall", f"prefix={tmp_path}")
    assert files(tmp_path) == {Path("bin/other")}
    assert not list(tmp_path.rglob("ftr"))


def test_the_package_names_its_libraries_and_works(public_folder):
    require("dpkg-deb", "dpkg-shlibdeps")
    make("deb", f"PACKAGE_DIR={public_folder}")
    package, = public_folder.glob("ftr_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libzstd1" in depends and "libcapstone" in depends
    run("dpkg-deb", "--extract", package, public_folder / "root")
    check_traces_the_example(public_folder / "root/usr", public_folder)


def test_the_tarball_has_every_source_and_configures_elsewhere(tmp_path):
    make("dist", f"PACKAGE_DIR={tmp_path}")
    name = "ftr-" + run(FTR, "--version").stdout.split()[1].removeprefix("v")
    run("tar", "-xf", f"{name}.tar.gz", cwd=tmp_path)
    source = tmp_path / name
    shipped = files(source)
    for folder in ("arch", "cmds", "libmcount", "utils", "tests/programs"):
        assert files(source / folder) == files(ROOT / folder)
    assert not {"ftr", "config.mk", "build", ".git"} & {path.parts[0] for path in shipped}

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    configure(elsewhere, "--prefix", "/opt/there", "--without-tui", source=source)
    plan = run("make", "-n", "install", cwd=elsewhere, env=OWN_MAKE).stdout
    assert "/opt/there" in plan and "HAVE_NCURSES" not in plan
    assert files(source) == shipped


def hide_header(folder, header):
    """Returns the argument with which configure finds a broken header first."""
    (folder / "hidden" / header).parent.mkdir(parents=True)
    (folder / "hidden" / header).write_text("#error not installed\n")
    return f"CPPFLAGS=-I{folder}/hidden"


def test_a_missing_optional_library_is_named_and_left_out(tmp_path):
    result = configure(tmp_path, hide_header(tmp_path, "ncurses.h"))
    assert any("tui: off" in line and "ncurses" in line for line in result.stdout.splitlines())
    assert "HAVE_NCURSES" not in (tmp_path / "config.mk").read_text()


@pytest.mark.parametrize("name, header", [("zstd", "zstd.h"), ("capstone", "capstone/capstone.h")])
def test_a_missing_required_library_stops_configure(tmp_path, name, header):
    assert f"{name} is required" in configure(tmp_path, hide_header(tmp_path, header),
                                              status=1).stderr
    assert not (tmp_path / "config.mk").exists()


@pytest.mark.parametrize("argument, cause", [
    ("--frobnicate", "--frobnicate"), ("--without-elf", "elf"), ("--prefix", "folder"),
    ("CC=no-such-compiler", "no-such-compiler")])
def test_configure_refuses_bad_input(tmp_path, argument, cause):
    assert cause in configure(tmp_path, argument, status=1).stderr
