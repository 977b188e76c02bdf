"""The commands of the tutorial and of the README run, and print what those pages show."""

import os
import re

from harness import FTR, ROOT, require, require_feature, run

# Durations, thread ids, addresses, and counts that depend on SQLite's version.
VARYING = re.compile(r"[\d.]+ +(us|ms|s)\b|0x[0-9a-f]+|\[ *\d+\]|-\d+")


def shapes(lines):
    return [VARYING.sub("N", line).replace(" ", "") for line in lines]


def check_command(folder, command, shown):
    # On a busy machine, pre-emptions would add lines anywhere.
    command = re.sub(r"ftr (record |(?=-))", r"\g<0>--no-sched ", command)
    printed = run("sh", "-ec", command, cwd=folder,
                  env={"PATH": f"{FTR.parent}:{os.environ['PATH']}"}).stdout
    # Which callees `slowest` lists depends on their times.
    shown = shown.split("TYPICAL")[0].rpartition("\n")[0].splitlines()
    assert set(shapes(shown)) - {"..."} <= set(shapes(printed.splitlines())), command


def test_the_tutorial(tmp_path):
    require("sqlite3")
    require_feature("dwarf")
    (tmp_path / "doc").symlink_to(ROOT / "doc")
    page = (ROOT / "doc/tutorial.md").read_text()
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", page, re.M)
    assert len(steps) > 10
    for command, shown in steps:
        check_command(tmp_path, command, shown)
    assert (tmp_path / "trace.html").stat().st_size


def test_the_example_in_the_readme(tmp_path):
    require_feature("dwarf")
    (tmp_path / "doc").symlink_to(ROOT / "doc")
    (tmp_path / "ftr").symlink_to(FTR)
    example = re.search(r"&& make && (.*)\n```\n\n```\n([^`]*)", (ROOT / "README.md").read_text())
    check_command(tmp_path, *example.groups())


def test_the_readme_lists_every_page_and_no_link_is_broken():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "doc").glob("*.md")]
    linked = {page: {page.parent / target for target in
                     re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())} for page in pages}
    assert set(pages[1:]) <= linked[pages[0]]
    assert [target for page in pages for target in linked[page] if not target.exists()] == []
