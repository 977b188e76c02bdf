"""Parsers for what ftr prints."""

import re
from collections import Counter

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9}
TIME = re.compile(r"([-+]?[\d.]+) +(ns|us|ms|s|m|h)")
EDGE = re.compile(r'"((?:[^"\\]|\\.)*)" -> "((?:[^"\\]|\\.)*)" \[xlabel = "(\d+)"')


def cell_value(text):
    """A time in nanoseconds, an integer, or else the text."""
    text = text.strip()
    if time := TIME.fullmatch(text):
        return round(float(time[1]) * NANOSECONDS[time[2]])
    return int(text) if text.isdigit() else text


def report_rows(text):
    """{last column: {heading: value}} in printed order. The row of `=` gives the columns."""
    lines = text.splitlines()
    ruler = next((i for i, line in enumerate(lines) if re.fullmatch(r" *=[= ]*", line)), None)
    if ruler is None:
        return {}
    ends = [match.end() for match in re.finditer("=+", lines[ruler])][:-1]
    spans = [slice(start, end) for start, end in zip([0] + ends, ends)]
    headings = [lines[ruler - 1][span].strip() for span in spans]
    return {
        line[max(ends, default=0):].strip():
            {heading: cell_value(line[span]) for heading, span in zip(headings, spans)}
        for line in lines[ruler + 1:] if line.strip()
    }


def call_counts(text):
    """{function: number of calls} of a report."""
    return {name: row["Calls"] for name, row in report_rows(text).items()}


def without_pause_lines(text):
    """What `replay -f none` prints if no pause is long enough for a line, as on an idle machine."""
    pause = r" */\* paused by ftr for .*\n"
    text = re.sub(rf" {{\n(?:{pause})+ *}}(?:( = .*);)? /\* (?:(?!: ).)* \*/$", r"\1;", text,
                  flags=re.M)
    return re.sub(f"^{pause}", "", text, flags=re.M)


def replay_lines(text):
    """The lines of `replay -f none`, without headings, blank lines and the common margin."""
    lines = [line.rstrip() for line in without_pause_lines(text).splitlines()
             if line.strip() and line[0] != "#"]
    margin = min((len(line) - len(line.lstrip()) for line in lines), default=0)
    return [line[margin:] for line in lines]


def graphviz_edges(text):
    edges = Counter()
    for caller, callee, count in EDGE.findall(text):
        edges[caller, callee] += int(count)
    return dict(edges)


def without_pauses(stderr):
    """What is left when a small buffer, or a busy machine, has made ftr speak of its pauses."""
    return re.sub(r"^ftr: warning: ftr paused .*\n", "", stderr, flags=re.M)
