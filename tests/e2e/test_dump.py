"""What `ftr dump` writes, as read by the programs that it is for."""

import json
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

import export_traces as traces
from export_traces import PROGRAM, SHOWN_NAMES, STRINGS, THREAD
from harness import require, run

SVG = "{http://www.w3.org/2000/svg}"
MERMAID_BOX = r'n\d+\["((?:[\w :,.()\x80-\U0010ffff]|#\d+;)+)"\]'


@pytest.fixture(scope="module")
def pictured(build, tmp_path_factory):
    return traces.record_pictured(build, tmp_path_factory.mktemp("pictured"))


@pytest.fixture(scope="module")
def hostile(build, tmp_path_factory):
    return traces.record_hostile(build, tmp_path_factory.mktemp("hostile"))


def dump(ftr, *options):
    """The output, which must be valid UTF-8."""
    return ftr("dump", *options, encoding=None).stdout.decode()


def chrome_events(ftr, *options):
    return json.loads(dump(ftr, "--chrome", *options))["traceEvents"]


def drawn_by_dot(ftr):
    require("dot")
    image = ElementTree.fromstring(run("dot", "-Tsvg", input=dump(ftr, "--graphviz")).stdout)
    return [group.find(f"{SVG}text").text for group in image.iter(f"{SVG}g")
            if group.get("class") == "node"]


def svg_frames(ftr):
    """{name: rectangle}"""
    image = ElementTree.fromstring(dump(ftr, "--format=svg").encode())
    return {group[0].text.split("\n")[0]: group[1] for group in image.iter(f"{SVG}g")}


def test_graphviz_counts_calls(pictured):
    assert '    "main" -> "outer" [xlabel = "5"]\n' in dump(pictured, "--graphviz")
    assert pictured.edges("-F", "outer") == {("pictured", "outer"): 5, ("outer", "inner"): 40}
    assert sorted(drawn_by_dot(pictured)) == sorted(["pictured", *pictured.calls()])


def test_chrome_events_nest_on_named_threads(pictured):
    stacks, threads, calls = {}, {}, Counter()
    for event in chrome_events(pictured):
        stack = stacks.setdefault(event["tid"], [])
        if event["ph"] == "B":
            stack.append(event)
            calls[event["name"]] += 1
        elif event["ph"] == "E":
            entry = stack.pop()
            assert entry["name"] == event["name"] and entry["ts"] <= event["ts"]
        elif event["name"] == "thread_name":
            threads[event["tid"]] = event["args"]["name"]
    assert not any(stacks.values())
    assert calls == pictured.calls()
    assert sorted(name.split()[1] for name in threads.values()) == ["helper", "pictured"]


def test_chrome_names_only_the_tracks_that_it_fills(pictured):
    [entry] = [event for event in chrome_events(pictured)
               if event["name"] == "worker" and event["ph"] == "B"]
    events = chrome_events(pictured, "--tid", entry["tid"])
    assert {event["name"]: event["args"]["name"] for event in events if event["ph"] == "M"} == {
        "process_name": f"[{entry['pid']}] pictured", "thread_name": f"[{entry['tid']}] helper"}


def test_a_forked_child_is_a_process_with_its_parents_calls_open(build, tmp_path):
    ftr = traces.record_family(build, tmp_path)
    entries = {}
    for event in chrome_events(ftr):
        if event["ph"] == "B":
            entries.setdefault(event["pid"], []).append(event["name"])
    assert list(entries.values()) == [["main", "in_parent"], ["main", "in_child"]]
    assert ftr.edges() == {("family", "main"): 1, ("main", "in_parent"): 1, ("main", "in_child"): 1}


@pytest.mark.parametrize("option", [
    "-F outer", "-N outer", "-C inner", "-H outer", "-D 2", "-t 15ms", "-Z 40", "-L pictured.c",
    "-T outer@depth=1", "--no-libcall"])
def test_every_export_takes_the_filters(pictured, option):
    words = option.split()
    calls = pictured.calls(*words)
    assert calls and calls != pictured.calls()
    events = chrome_events(pictured, *words)
    assert Counter(event["name"] for event in events if event["ph"] == "B") == calls
    assert Counter(re.findall(r"\[entry\] (\w+)", dump(pictured, *words))) == calls
    assert sum(pictured.edges(*words).values()) == sum(calls.values())
    stacks = dump(pictured, "--flame-graph", "--sample-time=1ns", *words)
    assert set(re.findall(r"[a-z_]+", stacks)) == calls.keys()
    data = re.search(r'application/json">(.*?)</script>', pictured("html", *words).stdout, re.S)
    assert {row["name"]: row["calls"] for row in json.loads(data[1])["functions"]} == calls


def test_folded_stacks_add_up_to_the_report(pictured):
    lines = dump(pictured, "--flame-graph", "--sample-time=1us", "-F", "main").splitlines()
    samples = {stack: int(count) for stack, count in (line.rsplit(" ", 1) for line in lines)}
    assert samples["main;nap;usleep"] >= 20000
    total = pictured.report()["main"]["Total time"]
    assert sum(samples.values()) * 1000 == pytest.approx(total, rel=1e-3)


@pytest.mark.parametrize("name", ["chrome", "flame-graph", "graphviz", "mermaid"])
def test_each_format_has_two_spellings(pictured, name):
    pictured("dump", f"--format={name}", "-o", name)
    assert (pictured.folder / name).read_text() == dump(pictured, f"--{name}") != ""


def test_raw_records_take_one_line_each(hostile):
    text = dump(hostile)
    assert re.findall(r"\[entry\] (.*)\(\w+\) depth: 1", text) == SHOWN_NAMES + ["echo"] * 3
    assert re.findall(r"\[args \] (.*)", text) == list(STRINGS.values())
    assert re.findall(r"\[retval\] (.*)", text) == list(STRINGS.values())
    assert "[args ]" not in dump(hostile, "--no-args")


def test_hostile_text_in_json(hostile):
    events = chrome_events(hostile)
    entries = [event for event in events if event["ph"] == "B"]
    assert [event["name"] for event in entries] == ["main", *SHOWN_NAMES] + ["echo"] * 3
    assert [event["args"] for event in events if event["name"] == "echo"] == [
        args for shown in STRINGS.values()
        for args in ({"arguments": f"({shown})"}, {"retval": shown})]
    assert events[0]["args"]["name"].endswith(THREAD)
    assert all("args" not in event for event in chrome_events(hostile, "--no-args")[2:])


def test_hostile_text_in_dot(hostile):
    assert drawn_by_dot(hostile) == [PROGRAM, "main", *SHOWN_NAMES, "echo"]


def test_hostile_text_in_svg(hostile):
    assert {PROGRAM, *SHOWN_NAMES} <= svg_frames(hostile).keys()


def test_hostile_text_in_folded_stacks(hostile):
    stacks = [line.rsplit(" ", 1)[0].split(";")
              for line in dump(hostile, "--flame-graph", "-N", "echo").splitlines()]
    assert [stack for stack in stacks if stack != ["main"]] == [
        ["main", name.replace(";", ":")] for name in SHOWN_NAMES]


def test_hostile_text_in_mermaid(hostile):
    """Debian has no Mermaid, so this admits only characters that mean nothing to it."""
    arrows = [re.fullmatch(rf"  {MERMAID_BOX} -->\|\d+\| {MERMAID_BOX};", line)
              for line in dump(hostile, "--mermaid").splitlines()[2:]]
    callees = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), arrow[2]) for arrow in arrows]
    assert callees == ["main", *SHOWN_NAMES, "echo"]


def test_dot_takes_a_name_of_any_length(ftr, build):
    require("objcopy", "dot")
    name = "é" * 9000
    run("objcopy", f"--redefine-sym=name0={name}", build("exports/renamed.c", "-pg"),
        ftr.folder / "long")
    ftr.record("./long", "thread")
    graph = json.loads(run("dot", "-Tdot_json", input=dump(ftr, "--graphviz")).stdout)
    assert name in [node["name"] for node in graph["objects"]]


def test_an_empty_trace_is_valid_in_every_format(build, tmp_path):
    ftr = traces.record_nothing(build, tmp_path)
    assert "[entry]" not in dump(ftr)
    assert chrome_events(ftr) == []
    assert dump(ftr, "--flame-graph") == ""
    assert "-->" not in dump(ftr, "--mermaid")
    assert svg_frames(ftr) == {}
    assert drawn_by_dot(ftr) == []


@pytest.mark.parametrize("command", ["dump", "html"])
def test_a_full_disk_is_an_error(pictured, command):
    assert "No space left" in pictured.refuses(command, "-o", "/dev/full")
