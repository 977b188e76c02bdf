"""Every benchmark and its target. A new one is a row here, and perhaps a function in measures."""

from collections.abc import Callable

import measures as measure
import patching
import tui
import workloads as load
from runner import Runner

CASES: dict[str, Callable[[Runner], measure.Figures]] = {
    "record-calls": lambda run: measure.added_time(run, load.CALLS, 1 / 4, floor_aim=1.2),
    "record-js": lambda run: measure.added_time(run, load.JS, 1 / 4, floor_aim=1.2),
    "record-2-threads": lambda run: measure.added_time(run, load.CALLS_2_THREADS, 1 / 3),
    "record-16-threads": lambda run: measure.added_time(run, load.CALLS_16_THREADS, 1 / 3),
    "record-library": lambda run: measure.added_time(run, load.LIBRARY, 1 / 3),
    "record-args": lambda run: measure.added_time(run, load.CALLS, 1 / 3, ["-a"]),
    "record-scheduling": lambda run: measure.scheduling_cost(run, load.CALLS),
    "record-ring": lambda run: measure.option_cost(run, load.JS, ["--ring", "16M"]),
    "count-calls": lambda run: measure.added_time(run, load.CALLS, 1 / 10, own=["--count"]),
    "count-js": lambda run: measure.added_time(run, load.JS, 1 / 10, own=["--count"]),
    "record-args-elsewhere": lambda run: measure.option_cost(run, load.CALLS, ["-A", "main"]),

    "pt-emulator-js": lambda run: measure.emulation(run, load.JS_TENTH, 50),
    "pt-emulator-calls": lambda run: measure.emulation(run, load.CALLS, 50),
    "patch-calls": lambda run: measure.added_time(run, load.PLAIN_CALLS, 1 / 2, ["-P", "."]),
    "patch-js": lambda run: measure.added_time(run, load.PLAIN_JS, 1 / 2, ["-P", "."]),
    "patch-coverage": lambda run: patching.coverage(run, load.PLAIN_JS, 3),
    "unhook-js":
        lambda run: patching.beside_empty_hooks(run, load.JS, ["-F", "duk_js_compile"], 1.05),
    "cull-js": lambda run: patching.beside_empty_hooks(run, load.JS, ["--cull"], 1.3),

    "start-empty": lambda run: measure.recording_time(run, load.EMPTY, 1 / 4),
    "start-large": lambda run: measure.recording_time(run, load.LARGE_PROGRAM, 1),
    "start-large-args": lambda run: measure.recording_time(run, load.LARGE_PROGRAM, 1, ["-a"]),
    "start-large-one-arg":
        lambda run: measure.recording_time(run, load.LARGE_PROGRAM, 1, ["-A", "main"]),
    "first-calls": lambda run: measure.first_calls(run, load.ONCE_200),
    "first-calls-args": lambda run: measure.first_calls(run, load.ONCE_200, ["-a"]),
    "first-calls-filter": lambda run: measure.first_calls(run, load.ONCE_200, ["-F", "all"]),
    "once": lambda run: measure.recording_time(run, load.ONCE_20000, 1),
    "once-args": lambda run: measure.recording_time(run, load.ONCE_20000, 1, ["-a"]),

    "size-calls": lambda run: measure.trace_size(run, load.CALLS, 3),
    "size-js": lambda run: measure.trace_size(run, load.JS, 2, aim=1),

    "report-calls": lambda run: measure.reading_time(run, load.CALLS, ["report"], 30, aim=60),
    "report-js": lambda run: measure.reading_time(run, load.JS, ["report"], 30, aim=60),
    "graph-calls": lambda run: measure.reading_time(run, load.CALLS, ["graph"], 30, aim=60),
    # uftrace's graph of the whole of JS runs to gigabytes.
    "graph-js": lambda run: measure.reading_time(run, load.JS_QUARTER, ["graph"], 30, aim=60),
    "replay": lambda run: measure.reading_time(run, load.JS_QUARTER, ["replay"], 12, aim=25),
    "flame-graph-calls":
        lambda run: measure.reading_time(run, load.CALLS, ["dump", "--flame-graph"], 15),
    # uftrace crashes on the whole of JS.
    "flame-graph-js":
        lambda run: measure.reading_time(run, load.JS_QUARTER, ["dump", "--flame-graph"], 15),
    "chrome": lambda run: measure.reading_time(run, load.JS_QUARTER, ["dump", "--chrome"], 6),
    "window-report": lambda run: measure.window_time(run, load.JS, "report"),
    "window-replay": lambda run: measure.window_time(run, load.JS_QUARTER, "replay"),
    "html": lambda run: measure.html_page(run, load.JS),
    "tui-start": lambda run: tui.first_screen(run, load.JS),
    "tui-keys": lambda run: tui.keys(run, load.JS),
    "compensate-calls": lambda run: measure.compensation(run, load.CALLS),
    "compensate-js": lambda run: measure.compensation(run, load.JS),

    "pt-decode-js": lambda run: measure.pt_decoding(run, load.JS_TENTH, 5),
    "pt-decode-loops": lambda run: measure.pt_decoding(run, load.SIEVE, 5),

    "growth-tenfold":
        lambda run: measure.growth(run, load.JS_TENTH, load.JS, ["report", "graph", "replay"]),
    "growth-billion":
        lambda run: measure.growth(run, load.CALLS_30_MILLION, load.CALLS_BILLION, ["report"]),
}
