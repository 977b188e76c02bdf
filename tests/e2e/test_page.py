"""The page of `ftr html` and the SVG flame graph, used in a browser with mouse and keys."""

import json
import os
import pty
import re

import pytest

import browser
import export_traces as traces
from export_traces import PROGRAM, SHOWN_NAMES, THREAD
from software_pmu import LEVEL_2, with_pmu

FLAME = "#flame canvas"
TIMELINE = "#timeline canvas"
NAME_CELLS = "tbody td:first-child"
MARK = [0x6d, 0x35, 0xe0]


def row(depth):
    """The middle of a chart's row, in pixels from its top."""
    return 18 * depth + 9


def write_page(ftr, *options):
    ftr("html", "-o", "trace.html", *options)
    return ftr.folder / "trace.html"


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with browser.chromium(tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture
def page(tab):
    tab.problems.clear()
    yield tab
    assert tab.problems == []


@pytest.fixture(scope="module")
def pictured(build, tmp_path_factory):
    return traces.record_pictured(build, tmp_path_factory.mktemp("pictured"))


@pytest.fixture
def by_calls(page, pictured):
    """The page sized by calls, which unlike times are the same in every run."""
    page.open(write_page(pictured))
    page.click("#search")
    page.press("Tab", "ArrowDown")
    return page


def marked_rows(page, canvas):
    """The rows of a chart that have the colour of the chosen function somewhere."""
    return page.each(canvas, f"""[...Array(node.height / 18).keys()].filter((row) => {{
        const copy = new OffscreenCanvas(node.width, 1).getContext("2d");
        copy.drawImage(node, 0, -(18 * row + 2));
        const {{ data }} = copy.getImageData(0, 0, node.width, 1);
        const isMark = (at) => {MARK}.every((value, i) => Math.abs(data[at + i] - value) < 60);
        return data.some((_, at) => at % 4 === 0 && data[at + 3] > 100 && isMark(at));
    }})""")[0]


def bubble_areas(page, selector=".bubble"):
    pairs = page.each(selector, "[node.ariaLabel, node.firstChild.r.baseVal.value]")
    return {name: radius ** 2 for name, radius in pairs}


def assert_chosen(page, name):
    assert page.text("#chosen") == name
    assert page.texts("tr[aria-selected=true] td:first-child") == [name]
    assert list(bubble_areas(page, ".bubble[aria-selected=true]")) == [name]


def pointed_at(page, *place):
    page.hover(*place)
    return page.text("#tooltip b")


def test_a_choice_in_one_view_is_marked_in_the_others(by_calls):
    page = by_calls
    assert marked_rows(page, FLAME) == marked_rows(page, TIMELINE) == []
    page.click(".bubble[aria-label=outer]")
    assert_chosen(page, "outer")
    assert marked_rows(page, FLAME) == marked_rows(page, TIMELINE) == [2]
    assert page.texts(".relatives button") == ["main ×5", "inner ×40"]
    assert re.fullmatch(r"pictured · .*pictured.c:\d+", page.text("#origin"))

    page.click("#callees button")
    assert_chosen(page, "inner")
    assert marked_rows(page, FLAME) == [2, 3]

    page.click(TIMELINE, 0.5, row(1))
    assert_chosen(page, "main")
    page.click("tbody tr")
    assert_chosen(page, page.texts(NAME_CELLS)[0])
    page.press("Escape")
    assert page.text("#chosen") == "" and marked_rows(page, FLAME) == []


def test_the_flame_graph_zooms_to_a_click(by_calls):
    page = by_calls
    assert pointed_at(page, FLAME, 0.99, row(1)) == "worker"
    page.click(FLAME, 0.5, row(2))
    assert_chosen(page, "outer")
    assert pointed_at(page, FLAME, 0.99, row(2)) == "outer"
    assert "Calls5 (" in page.text("#tooltip dl")
    page.click("#flame .zoom button:last-child")
    assert pointed_at(page, FLAME, 0.99, row(1)) == "worker"


def test_every_view_works_by_keyboard(by_calls):
    page = by_calls

    def tab_to(selector):
        for _ in range(20):
            page.press("Tab")
            if page.each(f"{selector}:focus", "true"):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("#flame .chart")
    page.press("ArrowDown", "ArrowDown", "ArrowRight")
    assert page.text("#tooltip b") == "worker"
    page.press("ArrowLeft", "ArrowDown", "Enter")
    assert_chosen(page, "outer")

    tab_to("th:nth-child(4) button")
    page.press("Enter")
    tab_to("tbody tr")
    page.press("ArrowUp")
    assert_chosen(page, "inner")

    tab_to("#bubbles svg")
    page.press("ArrowRight")
    assert_chosen(page, "outer")

    tab_to("#timeline .chart")
    page.press("ArrowDown", "ArrowDown", " ")
    assert_chosen(page, "main")
    page.press("+")
    assert page.text("#range code")
    page.press("0", "?")
    assert not page.text("#range code") and page.text("#help")


def test_search_filters_the_table_and_dims_the_rest(by_calls):
    page = by_calls
    page.press("/", *"ER")
    assert sorted(page.texts(NAME_CELLS)) == ["inner", "outer", "worker"]
    assert sorted(bubble_areas(page, ".bubble:not(.dimmed)")) == ["inner", "outer", "worker"]
    assert page.text("#flame .note") == f"Found 3 functions, spanning {48 / 53:.1%} of the graph."
    page.press("Escape", *"/^n.p$/", "Enter")
    assert_chosen(page, "nap")


def test_the_table_sorts_and_agrees_with_the_report(by_calls, pictured):
    page = by_calls
    page.click("th:nth-child(4) button")
    rows = page.each("tbody tr", "[node.cells[0].textContent, Number(node.cells[3].textContent)]")
    assert rows[:2] == [["inner", 41], ["outer", 5]] and dict(rows) == pictured.calls()
    page.click("th button")
    assert page.texts(NAME_CELLS) == sorted(dict(rows))
    page.click("th button")
    assert page.texts(NAME_CELLS) == sorted(dict(rows), reverse=True)


def test_bubbles_are_sized_by_measure_and_coloured_by_module(by_calls):
    page = by_calls
    areas = bubble_areas(page)
    assert areas["inner"] / areas["outer"] == pytest.approx(41 / 5, rel=0.05)
    fills = dict(page.each(".bubble", "[node.ariaLabel, node.getAttribute('fill')]"))
    assert fills["inner"] == fills["main"] != fills["usleep"] == fills["prctl"]

    page.click("#modules button")
    library = ["prctl", "pthread_create", "pthread_join", "usleep"]
    assert sorted(bubble_areas(page)) == sorted(page.texts(NAME_CELLS)) == library
    page.click("#modules button:last-child")
    assert bubble_areas(page) == {}


def test_the_timeline_leads_to_the_longest_call(by_calls, pictured):
    page = by_calls
    page.click(".bubble[aria-label=nap]")
    page.click("#longest")
    assert pointed_at(page, TIMELINE, 0.5, row(2)) == "nap"
    page.mouse("mouseWheel", page.point(TIMELINE), deltaX=0, deltaY=-600, modifiers=browser.CONTROL)
    page.settle()
    before = page.text("#range code")
    assert pictured.calls(*before.split()).keys() <= {"main", "nap", "usleep"}
    assert "usleep" in pictured("replay", *before.split()).stdout
    page.drag(page.point(TIMELINE, 0.6), page.point(TIMELINE, 0.4))
    assert page.text("#range code") != before
    assert_chosen(page, "nap")


def test_a_bar_spans_the_pauses_that_its_duration_leaves_out(page, ftr, build):
    ftr.record("-b", "4k", build("../bench/programs/calls.c", "-O2", "-pg", "-pthread"), "17")
    page.open(write_page(ftr, "-F", "main", "-D", "1"))
    total = json.loads(ftr("report", "--format=json", "-F", "main").stdout)["functions"][0]["total"]
    duration, length = page.evaluate(
        "(row => [row.covered[0], row.ends[0] - row.starts[0]])"
        "(new CallRow(trace.timeline.tracks[0].rows[0]))")
    assert total == duration < length


def test_each_thread_has_a_track_that_folds(by_calls):
    page = by_calls
    assert pointed_at(page, TIMELINE, 0.5, row(4)).startswith("▾ helper, thread")
    page.click(TIMELINE, 0.5, row(0))
    assert pointed_at(page, TIMELINE, 0.5, row(2)).startswith("▾ helper, thread")
    page.click("#fold")
    assert pointed_at(page, TIMELINE, 0.5, row(2)).startswith("▸ helper, thread")
    page.click("#fold")
    assert pointed_at(page, TIMELINE, 0.5, row(4)).startswith("▾ helper, thread")


def test_processes_are_told_apart(page, build, tmp_path):
    ftr = traces.record_family(build, tmp_path)
    page.open(write_page(ftr, "-D", "1"))
    assert "2 threads in 2 processes" in page.text("#summary")
    parent, child = (pointed_at(page, TIMELINE, 0.5, row(place)) for place in (0, 2))
    assert re.fullmatch(r"▾ family, thread (\d+), process \1", child) and child != parent


def test_a_name_that_does_not_fit_loses_its_qualifiers_first(by_calls):
    name = "std::vector::emplace_back()"
    assert by_calls.evaluate(f"[27, 26, 17, 6].map((room) => shortenName('{name}', room))") == [
        name, "…vector::emplace_back()", "…emplace_back()", "…empl…"]


def test_the_theme_follows_the_system_and_the_button(page, pictured):
    def is_dark():
        color = page.each("body", "getComputedStyle(node).backgroundColor")[0]
        return int(re.search(r"\d+", color)[0]) < 128

    page.open(write_page(pictured), "dark")
    assert is_dark()
    page.click("#theme")
    assert not is_dark()


def test_hostile_names_stay_text(page, build, tmp_path):
    page.open(write_page(traces.record_hostile(build, tmp_path)))
    assert page.text("h1") == page.text("#modules") == PROGRAM
    assert sorted(page.texts(NAME_CELLS)) == sorted(["main", "echo", *SHOWN_NAMES])
    assert THREAD in pointed_at(page, TIMELINE, 0.5, row(0))
    for name in SHOWN_NAMES:
        bubble = f".bubble[aria-label={json.dumps(name, ensure_ascii=False)}]"
        assert pointed_at(page, bubble) == name
        page.click(bubble)
        assert_chosen(page, name)
    assert page.each("script, img", "node.tagName") == ["SCRIPT", "SCRIPT"]


def test_a_long_trace_is_merged_and_says_so(page, build, tmp_path):
    path = write_page(traces.record_pictured(build, tmp_path, "400000"))
    assert path.stat().st_size < 10e6
    page.open(path)
    assert "2,000,014 calls" in page.text("#summary")
    assert "are merged" in page.text("#timeline .heading")
    page.hover(TIMELINE, 0.5, row(0))
    assert page.text("#tooltip dd") == "2,000,011"


def test_an_empty_trace_says_so(page, build, tmp_path):
    page.open(write_page(traces.record_nothing(build, tmp_path)))
    assert "no calls" in page.text("#empty") and page.texts("section") == []


def test_losses_are_shown(page, build, tmp_path):
    ftr = traces.record_pictured(build, tmp_path)
    (ftr.data / "status").unlink()
    page.open(write_page(ftr))
    assert "`status` file is missing" in page.text("#warnings")


def test_a_terminal_gets_a_file_name_and_not_the_page(pictured):
    controller, terminal = pty.openpty()
    assert "ftr.html" in pictured("html", stdout=terminal).stderr
    os.close(terminal)
    os.close(controller)
    assert (pictured.folder / "ftr.html").read_text() == pictured("html").stdout


def test_the_svg_zooms_and_searches(page, build, tmp_path):
    traces.record_hostile(build, tmp_path)("dump", "--format=svg", "-o", "flame.svg")
    page.open(tmp_path / "flame.svg")
    widest = ".frame:nth-of-type(3)"
    before = page.each(f"{widest} rect", "node.width.baseVal.value")
    page.click(widest)
    assert page.each(f"{widest} rect", "node.width.baseVal.value") == [1180]
    assert page.text(f"{widest} text") in SHOWN_NAMES
    page.press("Escape")
    assert page.each(f"{widest} rect", "node.width.baseVal.value") == pytest.approx(before)
    page.prompt_answer = "MAI"
    page.press("/")
    assert page.texts(".match text") == ["main"]
    page.prompt_answer = "größe"
    page.click("#search")
    assert page.texts(".match text") == ["größe_関数_😀"]


def test_topdown_is_drawn_as_stacked_bars(page, ftr, build):
    with_pmu(ftr, LEVEL_2, "record", "--topdown=2", "-F", "touch", "-T", "touch@read=proc/statm",
             build("counters/pages.c", "-pg", "-O2", "-pthread"))
    page.open(write_page(ftr))
    widths = dict(page.each(".slice", "[node.title, node.offsetWidth]"))
    [whole] = page.each(".stack", "node.offsetWidth")
    assert len(widths) == 12
    for title, width in widths.items():
        assert 100 * width / whole == pytest.approx(float(title.split()[-1][:-1]), abs=0.5)
    assert page.texts(".largest") == ["Backend Bound 50.0%"]
    page.click(".measured button")
    assert page.text("#chosen") == "touch" and "1320KB" in page.text("#figures")


def test_the_page_tells_of_a_crash_and_of_filters(page, ftr):
    ftr.record("sh", "-c", ":")
    page.open(write_page(ftr))
    assert page.each("#filters, #topdown, #warnings", "node.hidden") == [True] * 3
    ftr.record("-N", "free", "-A", "kill@arg2", "sh", "-c", "kill -SEGV $$", status=139)
    page.open(write_page(ftr, "-D", "3"))
    assert "killed by signal 11" in page.text("#warnings")
    assert page.text("#filters").startswith("Recorded with -N free. Shown with -D 3.")


def test_a_culled_function_is_marked_in_every_view(page, ftr, build):
    name = "hot" * 60
    marked = f"{name} [partial]"
    page.open(write_page(traces.record_culled(build, ftr.folder, name)))
    assert [text for text in page.texts(NAME_CELLS) if "partial" in text] == [marked]
    page.click("#search")
    page.press("Tab", "ArrowDown")
    assert pointed_at(page, FLAME, 0.5, row(2)) == marked
    assert pointed_at(page, ".bubble") == marked
    page.click(".bubble")
    assert_chosen(page, marked)
    overhang = ("node.getBoundingClientRect().right"
                " - node.closest('td, h2').getBoundingClientRect().right")
    assert [pixels < 1 for pixels in page.each(".mark", overhang)] == [True, True]
    page.click("#callers button")
    assert "… [partial] ×" in page.texts("#callees button")[0]
