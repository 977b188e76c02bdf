"""ftr tui, driven through tmux."""

import contextlib
import os
import random
import re
import shutil
import signal
from pathlib import Path

import pytest

from export_traces import record_culled
from harness import FTR, PROGRAMS, Ftr, require_feature, wait_until
from terminal import ENDED, cursor_row, terminal

TIME = r"\d+\.\d{3} +[mu]?s"
FOOTER = "q quit"
MANY = 400_000


def record(build, folder, *arguments):
    require_feature("tui")
    require_feature("dwarf")
    ftr = Ftr(folder)
    ftr.record("-a", build("browsed.c", "-pg", "-g", "-pthread"), *arguments)
    return ftr


@pytest.fixture(scope="module")
def traced(build, tmp_path_factory):
    return record(build, tmp_path_factory.mktemp("small"))


@pytest.fixture(scope="module")
def large(build, tmp_path_factory):
    """Its replay spans dozens of chunks."""
    return record(build, tmp_path_factory.mktemp("large"), MANY)


@pytest.fixture
def tui(traced, tmp_path):
    """tui(*arguments) starts ftr tui on a trace, and waits for its first screen."""
    with contextlib.ExitStack() as stack:
        def start(*arguments, trace=traced, first=FOOTER, **options):
            command = [FTR, "tui", "-d", trace.data, *arguments]
            window = stack.enter_context(terminal(command, tmp_path, **options))
            window.shows(first)
            return window
        yield start


def rows(screen):
    return [line[1:] for line in screen.splitlines()[2:-2] if line]


def names(screen):
    return [row.split()[-1] for row in rows(screen)]


def figures(text):
    """The times in a row, and the counts that stand alone."""
    return [" ".join(word.split()) for word in re.findall(rf"{TIME}|(?<= )\d+(?= )", text)]


def test_it_opens_on_the_hot_path(tui):
    screen = tui("--no-libcall").screen()
    assert names(screen) == ["browsed", "main", "serve", "handle", "stall", "parse", "prepare",
                             "work"]
    assert all(re.match(r" *\d+\.\d% ", row) for row in rows(screen))
    assert "100.0% ██████" in rows(screen)[0]
    assert "▸ prepare" in screen


@pytest.mark.parametrize("options", [[], ["-N", "prepare", "-t", "1ms"], ["-F", "handle"]])
def test_the_graph_has_the_figures_of_graph(tui, traced, options):
    options = ["-f", "total,self,max,call", "-D", "5", *options]
    printed = traced("graph", "-s", "total", *options).stdout.splitlines()
    expected = [figures(line.split(" : ")[0] + " ") for line in printed if re.search(r"\(\d", line)]
    window = tui(*options, size=(120, 40)).press("E", "End")
    screen = window.wait_for(lambda screen: "browsed" not in cursor_row(screen))
    assert [figures(row) for row in rows(screen)] == expected


@pytest.mark.parametrize("options", [[], ["-s", "self", "-f", "self,p99,call"], ["--avg-self"]])
def test_the_report_has_the_figures_of_report(tui, traced, options):
    printed = traced("report", *options).stdout.splitlines()[2:]
    screen = tui("--report", *options, size=(120, 30)).screen()
    assert [figures(row) for row in rows(screen)] == [figures(line) for line in printed]
    assert [name[:9] for name in names(screen)] == [line.split()[-1][:9] for line in printed]


def test_folding_and_moving(tui):
    window = tui("--no-libcall")
    for keys, name in [("l l", "serve"), ("n", "prepare"), ("p", "serve"), ("u", "main"),
                       ("j Down k", "serve"), ("End", "work"), ("Home", "browsed")]:
        window.press(*keys.split()).selects(name)
    window.press("j", "c").shows("▸ serve", without=["handle"])
    window.press("e").shows("▾ handle", "▸ descend")
    window.press("C", "e").shows("▸ handle")
    window.press("Enter").shows("▸ main", without=["serve"])
    window.press("Right").shows("serve")
    window.press("E", "PgDn").selects("descend")


def test_search_unfolds_and_goes_round(tui):
    window = tui()
    assert figures(window.enter("/", "PARSE").shows("Not found: PARSE"))
    assert figures(window.enter("/", "pars").selects("parse"))[-1] == "20"
    window.press("N").selects(" 1 ")
    window.press(">").selects(" 20 ")
    window.press("P").selects(" 1 ")
    window.enter("/", "本語").selects("日本語の関数")


def test_sorting_and_fields(tui):
    window = tui("--report")
    assert names(window.press("s", "s").shows("▼CALLS"))[0] == "descend"
    assert names(window.press("s").shows("▼FUNCTION"))[:2] == ["descend", "handle"]
    window.press("f").shows("[ ] total-avg")
    screen = window.click("total-avg").press("Enter").shows("TOTAL AVG", without=["Fields"])
    assert len(figures(rows(screen)[0])) == 4
    window.press("f").click("module").press("Enter").shows("MODULE", "libc.so", without=["Fields"])
    window.press("f").click("insn").shows("counting instructions")


def test_a_function_shows_its_callers_and_callees(tui):
    window = tui("--report").enter("/", "parse").press("Enter")
    screen = window.shows("Callers of parse", "Callees of parse")
    calls = {row.split()[-1]: figures(row)[-1] for row in rows(screen)}
    assert calls == {"parse": "21", "handle": "20", "work": "1"}
    window.enter("/", "handle").press("g").shows("Callees of handle", "stall")
    window.press("r").shows("[2 Report]")
    window.selects("handle")
    window.press("BSpace", "b").shows("Callers of parse")
    window.press("Escape").shows("[2 Report]")
    window.selects("parse")


@pytest.mark.parametrize("options", [[], ["--compensate"]])
def test_the_slowest_calls_are_those_of_slowest_and_lead_into_the_replay(tui, large, options):
    printed = large("slowest", "-n", "20", "handle", *options).stdout
    expected = re.findall(rf"^#\d+ +({TIME}) +(handle\(\d+\) = \d+;)", printed, re.M)
    window = tui("handle", *options, trace=large).press("L")
    screen = window.shows(f"The slowest 20 of {MANY} calls", "in serve < main")
    assert [(figures(row)[1], row[row.index("handle"):]) for row in rows(screen)] == expected
    window.press("Enter").shows("[3 Replay]")
    assert expected[0][0] in window.selects(expected[0][1].split()[0])
    window.press("Escape").shows("[Slowest]")


def test_the_replay_has_the_lines_of_replay(tui, traced):
    options = ["-F", "serve", "--arg-names"]
    screen = tui(*options, size=(100, 80)).press("3").shows("[3 Replay]", "} /* serve */")
    shown = [row.split(" | ")[1].replace("▾", " ")[2:] for row in rows(screen)]
    assert shown == traced.replay(*options)


def test_moving_and_folding_in_a_long_replay(tui, large):
    slowest = int(re.search(r"handle\((\d+)", large("slowest", "handle").stdout)[1])
    window = tui(trace=large)
    window.press("3", "End").selects("/* main */")
    window.press("c").shows("▸ prepare();", "▸ serve();", without=["handle"])
    window.press("l").selects("serve")
    window.press("c", "l").selects(f"▸ handle({slowest}) = {slowest};")
    window.press("p").selects(f"handle({slowest - 1})")
    window.press("n", "n", "Enter").shows(f'parse({slowest + 1}, "hay")')
    window.enter("/", "needle").selects('parse(7, "needle")')
    window.press("u", "u", "Left").selects("▸ serve")


def test_choosing_a_thread(tui):
    window = tui().press("3").press("]")
    window.shows("(worker)", 'parse(-1, "other")', without=["main"])
    window.press("t").shows("Thread to replay")
    window.press("Home", "Enter").shows("(browsed)", without=["Thread to replay"])
    window.press("1", "S").shows("All threads", "worker")
    window.press("End", "Enter").shows(" tid ", without=["main"])
    window.wait_for(lambda screen: set(names(screen)) == {
        "browsed", "work", "parse", "pthread_self", "pthread_setname_np"})
    window.press("t", "Home", "Enter").shows("main", without=[" tid "])


def test_changing_the_filters(tui):
    window = tui("-N", "prepare")
    window.shows("-N prepare", "parse")
    window.enter("F", "-t 500ms").shows("-N prepare -t 500ms", "stall", without=["parse"])
    window.enter("/", "handle").press("-").shows("-N handle", without=["stall"])
    window.press("Escape").selects("handle")
    window.press("+").shows("-F handle", without=["serve"])
    window.enter("F", "-t soon").shows("'soon'", "Filters:")
    window.press("C-u").enter("-", "s self").shows("-s is no filter")
    window.press("C-u").enter("-", "F hanlde").shows("No call passes", "did you mean handle")
    window.press("F", "C-u", "Enter").shows("prepare", "work")


def test_the_flame_graph(tui):
    window = tui().press("4")
    levels = [line.strip("▏> ") for line in window.shows("[4 Flame]").splitlines()[1:6]]
    assert [level.split()[0] for level in levels] == ["browsed", "main", "serve", "handle", "stall"]
    window.press("j", "j", "j").shows("20 calls: handle")
    window.enter("/", "prepare").shows("1 call: prepare", "\n>prepare", without=["serve"])
    window.press("Enter").shows("serve")
    window.press("g").shows("Callers of")


@pytest.mark.parametrize("term", ["screen", "xterm-256color"])
def test_the_mouse(tui, term):
    window = tui(env={"TERM": term})
    window.click("stall").selects("stall")
    window.click("▸ prepare").shows("descend")
    window.click("2 Report").shows("[2 Report]", "SELF TIME")
    window.click("CALLS").selects("descend")
    window.click("3 Replay").shows("line 1 of")
    window.mouse(65, 5, 5).shows("line 4 of", without=["main("])
    window.mouse(64, 5, 5).shows("line 1 of")
    window.mouse(65, 5, 5, times=5).shows("line 16 of")
    window.click("q quit").shows(f"{ENDED} 0")


def test_help_and_info(tui):
    window = tui()
    window.press("?").shows("its slowest calls", "choose the fields", without=["More below"])
    window.press("q", "I").shows("program version", "[5 Info]")


@pytest.mark.parametrize("is_stored", [True, False])
def test_the_editor_opens_at_the_function(tui, traced, ftr, build, tmp_path, is_stored):
    source = PROGRAMS / "browsed.c"
    start = source.read_text().splitlines().index("void serve(void)") + 1
    if not is_stored:
        ftr.record(build(source, "-pg", "-g", "-pthread"))
    window = tui("serve", trace=traced if is_stored else ftr, env={"EDITOR": "echo >opened"})
    window.press("O", "2").shows("[2 Report]")
    assert (tmp_path / "opened").read_text() == f"+{start} {source}\n"


def test_a_missing_editor_is_named(tui):
    tui("serve", env={"EDITOR": "no-such-editor"}).press("O").shows("cannot run 'no-such-editor'")


def test_long_and_wide_names_stay_on_their_rows(tui):
    window = tui("--report", "-s", "func")
    assert names(window.screen())[-1] == "日本語の関数"
    assert window.enter("/", "very").selects("very_long").endswith("…")
    window.press("v").shows("_end", "browsed.c:")
    window.press("Enter", *"." * 15).selects("_end")


def test_figures_that_do_not_fit_scroll_by_whole_columns(tui):
    window = tui("--report", "-f", "all")
    assert len(figures(rows(window.shows("TOTAL TIME", "…FUNCTION"))[0])) == 3
    window.press(*"." * 30).shows("OFF CPU", "main", without=["TOTAL TIME"])
    window.press(*"," * 30).shows("TOTAL TIME")


def test_any_keys_at_any_size(tui):
    keys = ("1 2 3 3 4 5 g L r b Enter Enter Up Down Down Left Right PgUp PgDn Home End c e C E n "
            "p u l l z s , . ] [ N P - H f Space t v ? Tab").split()
    window = tui().enter("/", "e")
    chance = random.Random(1)
    for size in (1, 1), (5, 2), (12, 4), (20, 6), (200, 3), (3, 50), (40, 10), (250, 70):
        window.resize(*size).press(*chance.choices(keys, k=150))
    window.resize(80, 24).press("b", "1", "?").shows("its slowest calls")
    window.press("q", "q").shows(f"{ENDED} 0")


def test_resizing_redraws(tui):
    window = tui()
    window.resize(30, 5).wait_for(lambda screen: FOOTER in screen.splitlines()[4])
    window.resize(100, 30).wait_for(lambda screen: FOOTER in screen.splitlines()[29])


def test_an_empty_trace(tui, ftr, build):
    ftr.record("-t", "1m", build("empty.c"))
    window = tui(trace=ftr)
    for key, tab in ("2", "Report"), ("3", "Replay"), ("4", "Flame"), ("1", "Graph"):
        window.press(key, *"Enter End l g L s N O ]".split()).shows(f"{tab}]", "has no calls")
    window.press("q").shows(f"{ENDED} 0")


def test_damage_is_shown(tui, ftr, large):
    shutil.copytree(large.data, ftr.data)
    events = max(ftr.data.iterdir(), key=lambda path: path.stat().st_size)
    with events.open("r+b") as file:
        file.seek(events.stat().st_size // 2)
        file.write(bytes(100))
    window = tui(trace=ftr)
    window.shows("LOSSES", "warning:")
    window.press("3").enter("/", "missing").selects("events are missing")
    window.press("q").shows("ftr: warning:")


@pytest.mark.parametrize("options, env, is_colored", [
    ([], {}, True), (["--color=no"], {}, False), ([], {"NO_COLOR": "1"}, False),
    ([], {"TERM": "vt100"}, False)])
def test_colour(tui, options, env, is_colored):
    window = tui(*options, env=env).press("4")
    window.shows("serve", "[4 Flame]")
    assert bool(re.search(r"\033\[[349]\d", window.screen("-e").replace("\033[39m\033[49m", ""))) \
        == is_colored


def test_ascii_outside_a_utf8_locale(tui):
    screen = tui(env={"LC_ALL": "C"}).enter("/", "very").shows("very_long", "??????", "######")
    assert screen.isascii()


@pytest.mark.parametrize("way, status", [
    ("q", 0), ("C-c", 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129), (signal.SIGABRT, 134)])
def test_every_way_out_restores_the_terminal(tui, tmp_path, way, status):
    flags = "alternate_on", "mouse_any_flag", "keypad_cursor_flag", "cursor_flag"
    window = tui()
    assert window.state(*flags) == ["1", "1", "1", "0"]
    if isinstance(way, str):
        window.press(way)
    else:
        os.kill(int((tmp_path / "pid").read_text()), way)
    window.shows("modes restored", f"{ENDED} {status}")
    assert window.state(*flags) == ["0", "0", "0", "1"]


def test_it_ends_with_its_terminal_even_under_nohup(traced, tmp_path):
    command = ["sh", "-c", 'trap "" HUP; exec "$@"', "-", FTR, "tui", "-d", traced.data]
    with terminal(command, tmp_path) as window:
        window.shows(FOOTER)
        status = Path(f"/proc/{(tmp_path / 'pid').read_text().strip()}/cmdline")

    def has_ended():
        with contextlib.suppress(OSError):
            return not status.read_bytes()
        return True
    wait_until(has_ended, "ftr has ended")


def test_q_stops_a_search(tui, large):
    window = tui(trace=large)
    window.press("3", "/", "x", "y", "z", "Enter", "q").shows("Stopped", FOOTER)


def test_q_stops_the_first_reading(large, tmp_path):
    """The key is typed before ftr starts, and the options make the reading a long one."""
    command = ["sh", "-c", 'echo ready; read go; exec "$@"', "-", FTR, "tui", "-d",
               large.data, "--compensate", "-t", "1ns"]
    with terminal(command, tmp_path) as window:
        window.shows("ready")
        window.tmux("pipe-pane", f"cat >{tmp_path}/drawn")
        window.press("Enter", "q").shows("modes restored", f"{ENDED} 0")
        wait_until(lambda: ENDED.encode() in (tmp_path / "drawn").read_bytes(), "all is logged")
    drawn = (tmp_path / "drawn").read_bytes()
    assert b"Reading" in drawn and b"Graph" not in drawn


def test_a_culled_function_is_marked_wherever_it_is_summed(tui, ftr, build):
    window = tui(trace=record_culled(build, ftr.folder, "hot"))
    window.enter("/", "hot").selects("hot [partial]")
    window.press("v").shows("partial: --cull stopped tracing it")
    window.press("q", "g").shows("Callers of hot [partial]")
    window.press("L").shows("The slowest", "[partial]")
    window.press("r").shows("[2 Report]", ": hot [partial]")
    assert "hot [partial]" in cursor_row(window.screen())
    assert window.screen().count("[partial]") == 2
    window.press("4", "N").shows(">hot [partial]")


def test_a_trace_without_times_is_refused(tui, ftr, build):
    ftr.record("--count", build("empty.c"))
    tui(trace=ftr, first="--count").shows(ENDED, without=[f"{ENDED} 0"])


def test_refusals(tui, traced):
    assert "'ftr graph' or 'ftr report'" in traced.refuses("tui")
    assert "no field 'nope'" in traced.refuses("tui", "-f", "nope")
    tui("hanlde", first="did you mean handle").shows(f"{ENDED} 2")
    tui(env={"TERM": "unheard-of"}, first="'unheard-of' is unknown").shows("modes restored")
