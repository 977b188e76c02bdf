"""`ftr import`, on what only hardware and perf write. The packets are spelled out here."""

import re
import shutil
import struct

import pytest

from harness import require, require_feature, run
from pt_files import (DISABLE, OVERFLOW, PID, TRANSACTION, Labels, PerfData, enable, ftr_lists, fup,
                      perf_lists, record, sync, tip, tnt, tsc)

pytestmark = pytest.mark.usefixtures("has_feature")

TREE = ["_start() {", "  main() {", "    leaf();", "    leaf();", "    outer() {", "      inner();",
        "    } /* outer */", "  } /* main */"]
COUNTS = {"_start": (1, 2, 2), "main": (1, 7, 6), "leaf": (2, 4, 2), "outer": (1, 2, 2),
          "inner": (1, 3, 2)}


@pytest.fixture
def has_feature():
    require_feature("pt")


@pytest.fixture
def small(build):
    return build("pt_reading/small.S", "-nostdlib", "-static", "-Wl,--build-id,-Ttext=0x401000")


@pytest.fixture
def at(small):
    return Labels(small)


def plain_run(at, time=1000):
    return [sync(time), enable(at._start), tnt("TTTN"), tsc(time + 1000), tip(at.outer),
            tnt("TTTT"), tsc(time + 2000), DISABLE]


def imported(ftr, data, *options):
    (ftr.folder / "perf.data").write_bytes(data.as_file())
    return ftr("import", *options).stderr


def tree(ftr, *options):
    lines = ftr.replay(*options)
    return lines[:next((i for i, line in enumerate(lines) if "stopped tracing" in line), None)]


def counts(ftr, *options):
    rows = ftr.report("-f", "call,insn,branch", *options)
    return {name: tuple(row.values()) for name, row in rows.items()}


def assert_agrees_with_perf(ftr):
    own = [words[0] for words in ftr_lists(ftr, "--insn", "-f", "addr")]
    listed = perf_lists(ftr.folder / "perf.data", "--itrace=i1i", "-F", "event,ip")
    assert own == [words[1] for words in listed if words[0].startswith("instructions")] != []


def test_a_file(ftr, small, at):
    data = PerfData(small)
    data.packets(*plain_run(at))
    assert imported(ftr, data) == ""
    assert tree(ftr) == TREE
    assert counts(ftr) == COUNTS
    assert ftr.report()["_start"]["Total time"] == 2000
    assert re.search(r"100 +small +401000 +402000 +1000 +/", ftr("info", "--mappings").stdout)
    assert_agrees_with_perf(ftr)


@pytest.mark.parametrize("start, end, is_kept", [(1009, 3001, True), (1000, 2999, False)])
def test_a_time_filter_judges_the_stored_times(ftr, small, at, start, end, is_kept):
    data = PerfData(small)
    data.packets(sync(start), enable(at._start), tnt("TTTN"), tip(at.outer), tnt("TTTT"), tsc(end),
                 DISABLE)
    imported(ftr, data)
    when_read = tree(ftr, "-t", "1995ns")
    imported(ftr, data, "-t", "1995ns")
    assert tree(ftr) == when_read
    assert bool(when_read) == is_kept


def test_a_pipe_is_read_and_exported_as_a_file(ftr, small, at):
    data = PerfData(small)
    data.packets(*plain_run(at))
    ftr("import", "-", input=data.as_pipe(), encoding=None)
    assert counts(ftr) == COUNTS
    ftr("dump", "--format=perf-data", "-o", "perf.data")
    assert_agrees_with_perf(ftr)
    ftr("import")
    assert counts(ftr) == COUNTS


def test_records_may_cut_packets_anywhere(ftr, small, at):
    data = PerfData(small)
    stream = b"".join(plain_run(at))
    for start in range(0, len(stream), 5):
        data.packets(stream[start:start + 5])
    assert imported(ftr, data) == ""
    assert counts(ftr) == COUNTS


def test_pieces_that_are_decoded_apart_join_up(ftr, small, at):
    data = PerfData(small)
    rounds = [sync(1000 + i, at.leaf_return) + tip(at.after_leaf) + tnt("T" + "TT" * 999)
              for i in range(100)]
    data.packets(sync(999), enable(at._start), *rounds, sync(2000, at.leaf_return),
                 tip(at.after_leaf), tnt("N"), tip(at.leaf), tnt("T"), tip(at.after_main), DISABLE)
    assert imported(ftr, data) == ""
    assert ftr.edges()["main", "leaf"] == 100 * 1000 + 2
    assert counts(ftr)["leaf"] == (100002, 200004, 100002)


def test_threads_that_share_cpus(ftr, small, at):
    data = PerfData(small, per_cpu=True)
    data.thread(101)
    for cpu, tid, time in (0, PID, 900), (0, 101, 2500), (1, PID, 2600):
        data.switch_in(cpu, tid, time)
    data.packets(sync(1000), enable(at._start), tnt("TT"), tsc(2000), fup(at.leaf_return), DISABLE,
                 tsc(3000), enable(at.outer), tnt("NT"), tsc(3500), fup(at.after_inner), DISABLE,
                 cpu=0)
    data.packets(sync(4000), enable(at.leaf_return), tip(at.after_leaf), tnt("N"), tip(at.outer),
                 tnt("TTT"), tip(at.after_main), tsc(5000), DISABLE, cpu=1)
    assert imported(ftr, data) == ""
    assert tree(ftr, "--tid", str(PID)) == TREE
    assert counts(ftr, "--tid", str(PID)) == COUNTS
    assert counts(ftr, "--tid", "101") == {"outer": (1, 1, 1), "inner": (1, 4, 2)}
    cpus = [words[0] for words in ftr_lists(ftr, "--branches", "--tid", str(PID), "-f", "cpu")]
    assert cpus == sorted(cpus) and set(cpus) == {"0", "1"}
    assert_agrees_with_perf(ftr)


def test_samples_of_other_events_are_events(ftr, small, at):
    data = PerfData(small)
    data.miss(at.inner_test, 2400)
    data.packets(*plain_run(at))
    imported(ftr, data)
    assert "        /* perf:branch-misses at inner+0x1 */" in tree(ftr, "-F", "_start")
    assert tree(ftr, "--no-event") == TREE


def test_the_stack_is_found_again_after_an_overflow(ftr, small, at):
    data = PerfData(small)
    data.packets(sync(1000), enable(at._start), tnt("TN"), tip(at.outer), tnt("N"), OVERFLOW,
                 tsc(2000), fup(at.after_indirect), tip(at.after_main), DISABLE)
    assert "1 gap" in imported(ftr, data)
    assert tree(ftr)[3:] == [
        "    outer() {", "      inner() {", "        /* gap: the CPU's trace queue overflowed */",
        "      } /* inner: end estimated */", "    } /* outer: end estimated */", "  } /* main */"]


def test_a_full_buffer_leaves_a_gap(ftr, small, at):
    data = PerfData(small)
    data.packets(sync(1000), enable(at._start), tnt("TT"), is_truncated=True)
    data.packets(sync(2000, at.inner_test), tnt("T"), tip(at.after_inner), tip(at.after_indirect),
                 tsc(3000), tip(at.after_main), DISABLE)
    assert "1 gap" in imported(ftr, data)
    assert [line.split("(")[0] for line in tree(ftr)[2:] if "}" not in line] == [
        "    leaf", "    /* gap: packets were lost */", "    /* inside inner */",
        "    /* inside outer */"]
    assert ftr.calls() == {"_start": 1, "main": 1, "leaf": 1, "inner": 0, "outer": 0}


def test_snapshots_that_overlap_count_once(ftr, small, at):
    data = PerfData(small, snapshots=True)
    rounds = [tsc(1001 + i) + tnt("TT") for i in range(99)]
    first = b"".join([sync(1000), enable(at._start), *rounds])
    data.packets(first)
    data.packets(first[100:], tnt("TN"), tip(at.leaf), tnt("TT"), DISABLE)
    assert imported(ftr, data) == ""
    assert ftr.calls()["leaf"] == 101


def test_a_missing_binary_is_named_and_the_rest_decoded(ftr, small, at):
    data = PerfData(small)
    data.map(b"/no/such/libgone.so", 0x7000000, 0)
    data.packets(sync(1000), enable(at._start), tnt("TN"), tip(0x7000010), tnt("NNT"),
                 tip(at.after_indirect), tip(at.after_main), DISABLE)
    assert "/no/such/libgone.so was not found" in imported(ftr, data)
    assert tree(ftr)[3:] == ["    /* gap: unknown code at libgone.so+0x10 */", "  } /* main */"]
    assert counts(ftr)["main"] == (1, 5, 4)


@pytest.mark.parametrize("place", ["elsewhere/bin/small", "small"])
def test_symfs_and_build_ids(ftr, small, at, place):
    require("readelf")
    digits = re.search(r"Build ID: (\w+)", run("readelf", "-n", small).stdout)[1]
    copy = ftr.folder / "root" / place
    copy.parent.mkdir(parents=True)
    shutil.copy(small, copy)

    def recording(build_id):
        data = PerfData(b"/elsewhere/bin/small")
        data.build_id(b"/elsewhere/bin/small", build_id)
        data.packets(*plain_run(at))
        return data

    assert "--symfs" in imported(ftr, recording(digits))
    assert "another build" in imported(ftr, recording("ab" * 20), "--symfs", "root")
    assert counts(ftr) == {}
    assert imported(ftr, recording(digits), "--symfs", "root") == ""
    assert counts(ftr) == COUNTS


def test_a_signal_between_two_instructions(ftr, small, at):
    data = PerfData(small)
    data.packets(sync(1000), enable(at._start), fup(at.leaf_return), DISABLE, enable(at.outer),
                 tnt("TT"), tip(at.restorer), DISABLE, enable(at.leaf_return), tip(at.after_leaf),
                 tnt("N"), tip(at.leaf), tnt("T"), tip(at.after_main), DISABLE)
    assert imported(ftr, data) == ""
    assert tree(ftr)[2:] == ["    leaf() {", "      outer() {", "        inner();",
                             "      } /* outer */", "      restorer();", "    } /* leaf */",
                             "    leaf();", "  } /* main */"]


def test_the_kernel_nests_under_what_it_interrupts(ftr, small, at):
    kernel = 0xffffffff81000000
    data = PerfData(small)
    data.kernel_code(kernel, bytes.fromhex("e802000000 48cf 90 c3"))  # call 1f; iretq; 1: nop; ret
    data.packets(sync(1000), enable(at._start), fup(at.leaf_return), tip(kernel), tnt("T"),
                 tip(at.leaf_return), tnt("TN"), tip(at.leaf), tnt("TT"), tip(kernel), tnt("T"),
                 tip(at.after_syscall), DISABLE)
    assert imported(ftr, data) == ""
    entry, callee = (f"[anon]+{address:#x}" for address in (kernel, kernel + 7))
    assert ftr.edges() == {("small", "_start"): 1, ("_start", "main"): 1, ("main", "leaf"): 2,
                           ("leaf", entry): 1, ("_start", entry): 1, (entry, callee): 2}
    assert counts(ftr)["leaf"] == COUNTS["leaf"]


def test_frequency_power_transactions_and_ptwrite(ftr, small, at):
    frequency = b"\x02\x03\x1d\0"
    power_entry, power_exit = b"\x02\x22\0\x50", b"\x02\xa2\x05\1\0\0\0"
    data = PerfData(small)
    data.packets(sync(1000), frequency, enable(at._start), tnt("TN"), tip(at.special),
                 TRANSACTION["begin"], fup(at.special), TRANSACTION["commit"], fup(at.at_commit),
                 b"\x02\x32" + struct.pack("<Q", 0xfeed), tnt("TT"), frequency,
                 b"\x02\xc2" + struct.pack("<II", 0x20, 1), power_entry, b"\x02\xe2",
                 fup(at.after_main), power_exit, DISABLE)
    assert imported(ftr, data) == ""
    events = ["frequency (2900 MHz)", "transaction (begin)", "transaction (commit)",
              "ptwrite (0xfeed)", "power-entry (C6.1)", "mwait (hints=0x20, extensions=0x1)",
              "execution-stop", "power-exit (last=C1, deepest=C6)"]
    for command in ["replay"], ["dump", "--branches"]:
        assert re.findall(r"/\* pt:(.*) \*/", ftr(*command).stdout) == events
    assert counts(ftr)["special"] == (1, 5, 1)
    names = [words[0] for words in ftr_lists(ftr, "--packets", "-f", "none")]
    assert " ".join(names).startswith(
        "PSB TSC MODE.Exec PSBEND CBR TIP.PGE TNT TNT TIP MODE.TSX FUP MODE.TSX FUP PTW TNT TNT "
        "CBR MWAIT PWRE EXSTOP FUP PWRX TIP.PGD")


def test_an_aborted_transaction_goes_to_its_fallback(ftr, small, at):
    data = PerfData(small)
    data.packets(sync(1000), enable(at._start), tnt("TN"), tip(at.special), TRANSACTION["begin"],
                 fup(at.special), TRANSACTION["abort"], fup(at.at_commit), tip(at.fallback),
                 tnt("TT"), DISABLE)
    assert imported(ftr, data) == ""
    assert "      /* pt:transaction (abort) */" in tree(ftr)
    assert counts(ftr)["special"] == (1, 3, 1)


def test_without_branches_the_events_are_left(ftr, small):
    data = PerfData(small, branches=False)
    data.packets(sync(1000), b"\x02\x03\x1d\0", tsc(2000), b"\x02\x32" + struct.pack("<Q", 7))
    assert "branches were not traced" in imported(ftr, data)
    assert tree(ftr) == ["/* pt:frequency (2900 MHz) */", "/* pt:ptwrite (0x7) */"]


def test_without_times_instructions_are_the_clock(ftr, small, at):
    data = PerfData(small, timed=False)
    data.packets(*plain_run(at))
    imported(ftr, data)
    assert counts(ftr) == COUNTS
    assert "no timing packets" in ftr.refuses("report", "--sample", "1us")


def test_damaged_packets_are_a_gap(ftr, small, at):
    data = PerfData(small)
    data.packets(sync(1000), enable(at._start), tnt("TT"), b"\x02\xff" * 9, *plain_run(at, 2000))
    assert "1 gap" in imported(ftr, data)
    assert ftr.calls()["inner"] == 1
    assert "bytes that are no packets" in ftr("dump", "--packets").stdout


def test_bad_files_are_refused_and_the_last_trace_is_kept(ftr, small, at):
    data = PerfData(small)
    data.packets(*plain_run(at))
    imported(ftr, data)
    whole, piped = data.as_file(), data.as_pipe()
    cases = [(b"", "empty"), (small.read_bytes(), "not a perf.data"), (whole[:50], "cut short"),
             (whole[:-1], "cut short"), (piped[:-3], "cut short"), (piped[:20], "cut short"),
             (b"2ELIFREP" + whole[8:], "big-endian"), (piped + record(81, b""), "without -z"),
             (piped.replace(data.records[:16], bytes([68]) + data.records[1:16]), "no Intel PT")]
    for content, words in cases:
        (ftr.folder / "bad").write_bytes(content)
        assert re.search(f"cannot import bad: .*{words}", ftr.refuses("import", "bad"))
    assert "No such file" in ftr.refuses("import", "absent")
    assert "directory" in ftr.refuses("import", ".")
    assert "--symfs" in ftr.refuses("import", "--symfs", "absent")
    assert counts(ftr) == COUNTS
