"""Traces of earlier releases read as they did. Those in tests/traces are never recorded again.

Beside each trace, NAME.txt has commands and what they print.
"""

import re

import pytest

from harness import FTR, ROOT, require_feature, run

TRACES = sorted(path.with_suffix("") for path in (ROOT / "tests/traces").glob("*/*.txt"))


@pytest.mark.parametrize("trace", TRACES, ids=[trace.name for trace in TRACES])
def test_trace_still_reads(trace):
    if trace.name.startswith("pt"):
        require_feature("pt")
    steps = re.findall(r"^\$ ftr (.*)\n((?:(?!\$ ).*\n)*)", trace.with_suffix(".txt").read_text(),
                       re.M)
    assert steps
    for command, printed in steps:
        result = run(FTR, *command.split(), "-d", trace)
        assert result.stdout + result.stderr == printed, command


def test_the_current_format_has_its_traces():
    major = re.search(r"FORMAT_MAJOR (\d+)", (ROOT / "utils/trace/format.h").read_text())[1]
    assert f"format-{major}" in {trace.parent.name for trace in TRACES}
