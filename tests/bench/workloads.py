"""The programs that the benchmarks trace."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
DUKTAPE = Path("/usr/share/duktape")


@dataclass(frozen=True)
class Program:
    """A source is a file, or a function that returns C++."""
    name: str
    sources: tuple[Path | Callable[[], str], ...]
    flags: tuple[str, ...] = ("-O2",)
    hooks: tuple[str, ...] = ("-pg",)
    compiler: str = "gcc"

    def without_hooks(self) -> "Program":
        """The baseline. Run alone, a -pg build pays for the C library's own profiler."""
        return replace(self, hooks=())


@dataclass(frozen=True)
class Workload:
    """`quick_arguments` make a small run, which only shows that a case works."""
    program: Program
    arguments: tuple[int, ...] = ()
    quick_arguments: tuple[int, ...] = ()


def many_functions() -> str:
    """50,000 methods in 500 classes, of which main calls one."""
    lines = ["struct point { int x, y; };"]
    for group in range(500):
        lines.append(f"namespace part{group % 20} {{ struct type{group} {{")
        lines += [f"__attribute__((used)) long method{i}(int n, const char *, point *)"
                  f" {{ return n + {i}; }}" for i in range(100)]
        lines.append("}; }")
    lines.append("int main() { return part0::type0().method0(0, 0, 0); }")
    return "\n".join(lines)


def called_once(count: int) -> Program:
    """So many functions, each called once. It prints the nanoseconds that this takes."""
    def source() -> str:
        return "\n".join([
            '#include <stdio.h>\n#include <time.h>\nextern "C" {',
            *(f"int f{i}(int x) {{ return x + {i}; }}" for i in range(count)),
            "void all() {", *(f"f{i}(1);" for i in range(count)), "} }",
            "int main() { timespec a, b; clock_gettime(CLOCK_MONOTONIC, &a);",
            "clock_gettime(CLOCK_MONOTONIC, &a); all(); clock_gettime(CLOCK_MONOTONIC, &b);",
            'printf("%ld", (b.tv_sec - a.tv_sec) * 1000000000 + b.tv_nsec - a.tv_nsec); }'])

    return Program("once", (source,), ("-O0",))


CALLS_C = Program("calls", (PROGRAMS / "calls.c",), ("-O2", "-pthread"))
JS_C = Program("js", (PROGRAMS / "js.c", DUKTAPE / "duktape.c"), ("-O2", f"-I{DUKTAPE}", "-lm"))
FLOOR_C = Program("floor", (PROGRAMS / "floor.c",), hooks=())
EMPTY_HOOKS_C = Program("empty_hooks.so", (PROGRAMS / "empty_hooks.c",),
                        ("-O2", "-shared", "-fPIC"), hooks=())

CALLS = Workload(CALLS_C, (22, 1), (16, 1))
CALLS_2_THREADS = Workload(CALLS_C, (21, 2), (15, 2))
CALLS_16_THREADS = Workload(CALLS_C, (18, 16), (12, 16))
CALLS_30_MILLION = Workload(CALLS_C, (23, 1), (14, 1))
CALLS_BILLION = Workload(CALLS_C, (28, 1), (19, 1))
JS = Workload(JS_C, (12000,), (120,))
PLAIN_CALLS = replace(CALLS, program=CALLS_C.without_hooks())
PLAIN_JS = replace(JS, program=JS_C.without_hooks())
JS_TENTH = Workload(JS_C, (1200,), (12,))
# For commands that write over 100 bytes a call.
JS_QUARTER = Workload(JS_C, (3000,), (60,))
LIBRARY = Workload(Program("library", (PROGRAMS / "library.c",), ("-O2", "-fno-builtin")),
                   (10_000_000,), (200_000,))
SIEVE = Workload(Program("sieve", (PROGRAMS / "sieve.c",)), (12_000_000,), (200_000,))
EMPTY = Workload(Program("empty", (PROGRAMS.parents[1] / "programs" / "empty.c",)))
LARGE_PROGRAM = Workload(Program("large", (many_functions,), ("-O0",), compiler="g++"))
ONCE_200 = Workload(called_once(200))
ONCE_20000 = Workload(called_once(20_000))
