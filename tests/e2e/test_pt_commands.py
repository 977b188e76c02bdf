"""Counts, listings, profiles and annotations of a PT trace, against each other and against perf."""

import csv
import json
import re
import shlex
import shutil
from collections import Counter

import pytest

from harness import FACTORIAL, NEEDS_PT_TRACE, Ftr, require_feature
from pt_files import ftr_lists, perf_lists, require_emulator

# What 27 takes to come down to 1.
STEPS, ODD_STEPS = 111, 41


@pytest.fixture(scope="module")
def traced(build, tmp_path_factory):
    require_emulator()
    ftr = Ftr(tmp_path_factory.mktemp("traced"))
    flags = ["-O0", "-g", "-fno-exceptions", "-Wl,--as-needed"]
    shutil.copy(build("pt_reading/flows.cc", *flags), ftr.folder)
    assert ftr.record("--pt=emu", "./flows").stdout == f"{STEPS}\n"
    ftr("dump", "--format=perf-data", "-o", "perf.data")
    return ftr


def rows(ftr, *options):
    return list(csv.DictReader(ftr("report", "--format=csv", *options).stdout.splitlines()))


def instruction_counts(ftr, *options):
    return {row["name"]: int(row["insn"]) for row in rows(ftr, "-f", "insn", *options)}


def functions_listed(ftr, *options):
    lines = ftr_lists(ftr, "--insn", "-f", "symbol", *options)
    return Counter(words[0].split("+")[0] for words in lines)


def test_perf_lists_the_same_instructions(traced):
    own = [words[0] for words in ftr_lists(traced, "--insn", "-f", "addr")]
    listed = perf_lists(traced.folder / "perf.data", "--itrace=i1ie", "-F", "ip")
    assert own == [words[0] for words in listed]
    assert len(own) == sum(instruction_counts(traced).values()) > 10000


def test_perf_lists_the_same_branches(traced):
    own = [(words[0], words[2]) for words in ftr_lists(traced, "--branches", "-f", "addr")]
    listed = perf_lists(traced.folder / "perf.data", "--itrace=b")
    assert own == [(words[5], words[words.index("=>") + 1]) for words in listed]


def test_counts_are_those_of_the_listing(traced):
    counts, listed = instruction_counts(traced), functions_listed(traced)
    for name in "main", "leaf", "collatz", "jumps", "on_signal":
        assert counts[name] == listed[name] > 0


def test_the_report_names_modules_and_addresses(traced):
    options = ["-f", "module,addr,call,insn,branch", "-s", "insn"]
    table = rows(traced, *options)
    assert list(table[0]) == ["module", "addr", "call", "insn", "branch", "name"]
    assert table == sorted(table, key=lambda row: -int(row["insn"]))
    collatz = next(row for row in table if row["name"] == "collatz")
    first = ftr_lists(traced, "--insn", "-F", "collatz", "-f", "module,addr")[0]
    assert [collatz["module"], collatz["addr"]] == ["flows", "0x" + first[1]]
    as_json = json.loads(traced("report", "--format=json", *options).stdout)["functions"]
    assert [{key: str(value) for key, value in row.items()} for row in as_json] == table
    assert traced.report(*options)["collatz"]["Instructions"] == int(collatz["insn"])


def test_flame_graphs_and_bubbles_are_sized_by_instructions(traced):
    counts, folded = instruction_counts(traced), Counter()
    for line in traced("dump", "--flame-graph", "--size-by=insn").stdout.splitlines():
        stack, count = line.rsplit(" ", 1)
        folded[stack.split(";")[-1]] += int(count)
    assert folded == +Counter(counts)
    total = sum(counts.values())
    assert f"{total} instructions" in traced("dump", "--format=svg", "--size-by=insn").stdout
    page = json.loads(re.search(r'/json">(.*?)</script>', traced("html").stdout, re.S)[1])
    measure = next(measure for measure in page["measures"] if measure["key"] == "insn")
    names = [function["name"] for function in page["functions"]]
    assert dict(zip(names, measure["functions"])) == counts
    assert measure["widths"][0] == total


def test_listings_take_filters(traced):
    counts = instruction_counts(traced)
    assert functions_listed(traced, "-F", "collatz", "-D", "1") == {"collatz": counts["collatz"]}
    assert functions_listed(traced, "-F", "collatz", "-N", "leaf") == {"collatz": counts["collatz"]}
    assert functions_listed(traced, "-F", "collatz") == instruction_counts(traced, "-F", "collatz")
    assert functions_listed(traced, "--tid", "1") == {}
    for kind in "--insn", "--branches", "--packets":
        whole = ftr_lists(traced, kind, "-F", "collatz")
        assert 20 < len(whole) < len(ftr_lists(traced, kind, "-F", "main"))
        assert ftr_lists(traced, kind, "-F", "collatz", "--skip", "7") == whole[7:]
        start, end = whole[5][0], whole[-5][0]
        assert ftr_lists(traced, kind, "-F", "collatz", "-r", f"{start}~{end}") == [
            words for words in whole if start <= words[0] <= end]


def test_branches_have_kinds(traced):
    kinds = Counter(words[-1] for words in ftr_lists(traced, "--branches", "-F", "collatz"))
    assert (kinds["call"], kinds["return"]) == (ODD_STEPS, ODD_STEPS + 1)
    assert kinds["conditional"] == STEPS + (STEPS - ODD_STEPS)


def test_sampling(traced):
    def samples(*options):
        return {row["name"]: row for row in rows(traced, "--sample", *options)}

    counts = instruction_counts(traced)
    assert int(samples("1i")["collatz"]["samples"]) == counts["collatz"]
    taken = sum(int(row["samples"]) for row in rows(traced, "--sample", "100i"))
    assert taken == sum(counts.values()) // 100
    assert samples("1i", "-F", "jumps")["jumps"]["total"] == "100.00"
    spent = traced.report("-F", "collatz", "-f", "total")["collatz"]["Total time"]
    taken = sum(int(row["samples"]) for row in samples("100ns", "-F", "collatz").values())
    assert taken * 100 == pytest.approx(spent, rel=0.01, abs=200)


def test_annotate(traced):
    text = traced("annotate", "collatz").stdout
    assert f"1 call, {instruction_counts(traced)['collatz']} instructions" in text
    outcomes = re.findall(r"^ +(\d+) +(\d+) +(\d+) +\w+  j", text, re.M)
    assert sorted(tuple(map(int, numbers)) for numbers in outcomes) == [
        (STEPS, STEPS - ODD_STEPS, ODD_STEPS), (STEPS + 1, STEPS, 1)]
    assert re.search(rf" {ODD_STEPS} +\w+  call 0x\w+ <leaf", text)
    assert re.search(r"^ +0 +\w+  call 0x\w+ ", traced("annotate", "main").stdout, re.M)
    require_feature("dwarf")
    assert re.search(rf"flows.cc:\d+  n = 3 \* n \+ 1;\n +{ODD_STEPS} ", text)


def test_a_trace_reads_without_its_binaries(ftr, build):
    require_emulator()
    shutil.copy(build(FACTORIAL, "-g"), ftr.folder)
    ftr.record("--pt=emu", "./factorial", input="5")
    commands = [["annotate", "factorial"], ["dump", "--insn", "-F", "main"]]
    before = [ftr(*command).stdout for command in commands]
    (ftr.folder / "factorial").unlink()
    assert [ftr(*command).stdout for command in commands] == before


def test_the_examples_of_help_run(ftr, build):
    require_emulator()
    shutil.copy(build(FACTORIAL, "-g"), ftr.folder)
    ftr.record("--pt=emu", "./factorial", input="5")
    ftr("dump", "--format=perf-data", "-o", "perf.data")
    for command in "annotate", "dump", "report", "import":
        examples = re.findall(r"^  ftr (.*)", ftr("help", command).stdout, re.M)
        for example in filter(NEEDS_PT_TRACE.search, examples):
            assert "matches no" not in ftr(*shlex.split(example)).stderr


@pytest.mark.parametrize("line, words", [
    ("annotate", "no function is named"), ("annotate colatz", "did you mean collatz"),
    ("annotate leaf -N leaf", "no call of 'leaf'"), ("dump --insn -t 1us", "-t does not go with"),
    ("dump --insn -f size", "no field 'size'"), ("report --sample 0i", "is not a period"),
    ("report --sample 1000", "is not a period"), ("dump --format=perf-data -F main", "filters"),
])
def test_refusals(traced, line, words):
    result = traced(*line.split(), status=2)
    assert words in result.stderr.splitlines()[-1] and result.stdout == ""


def test_other_traces_are_refused(ftr, build):
    require_feature("pt")
    ftr.record(build(FACTORIAL), input="5")
    for line in ("annotate main", "dump --insn", "dump --format=perf-data", "report -f insn",
                 "report --sample 1us", "dump --flame-graph --size-by=insn", "info --mappings"):
        assert "needs a PT trace" in ftr.refuses(*line.split())
