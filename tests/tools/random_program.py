"""Writes a random C++ program, and works out the call trees that running it must give.

`random_program.py SEED` prints the program. Every function takes a `state`, whose salt decides
which of its statements run. The program prints the sum of the salts that it saw, which shows that
it took the path worked out here.
"""

import random
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace

FUNCTIONS = 24
ROOT_CALLS = 30
FUEL = 7

PRELUDE = """\
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#ifdef __clang__
#define TRACED extern "C" __attribute__((noinline, weak))
#else
#define TRACED extern "C" __attribute__((noipa))
#endif
#define UNTRACED __attribute__((no_instrument_function))
#define INLINE UNTRACED inline __attribute__((always_inline))

/* Small enough for registers, so that tail calls are possible. */
struct state {
    unsigned salt;
    short fuel;
    bool can_throw;
    jmp_buf *target;
};

struct job {
    void (*function)(state);
    state start;
};

static unsigned sum;
static __thread job pending;

INLINE state next(state s, unsigned step)
{
    return {(s.salt * 1103515245 + step) & 0x7fffffff, short(s.fuel - 1), s.can_throw, s.target};
}
INLINE state catching(state s) { return {s.salt, s.fuel, true, s.target}; }
INLINE state landing(state s, jmp_buf *at) { return {s.salt, s.fuel, s.can_throw, at}; }
INLINE state no_throw(state s) { return {s.salt, s.fuel, false, s.target}; }
INLINE state sealed(state s) { return no_throw(landing(s, 0)); }

struct cleanup {
    job todo;
    INLINE ~cleanup() { todo.function(todo.start); }
};

UNTRACED static void on_signal(int) { pending.function(pending.start); }

UNTRACED static void *run_job(void *todo)
{
    ((job *)todo)->function(((job *)todo)->start);
    return 0;
}

INLINE void in_two_threads(job first, job second)
{
    pthread_t threads[2];

    pthread_create(&threads[0], 0, run_job, &first);
    pthread_create(&threads[1], 0, run_job, &second);
    pthread_join(threads[0], 0);
    pthread_join(threads[1], 0);
}
"""

MAIN = """\
int main()
{{
    struct sigaction action = {{}};

    action.sa_handler = on_signal;
    action.sa_flags = SA_NODEFER;
    sigaction(SIGUSR1, &action, 0);
{calls}
    printf("%u\\n", sum);
}}
"""

# kind: (weight, source). Program.run_statement says the same in Python.
STATEMENTS = {
    "call": (30, "{f}({next});"),
    "catch": (14, "try {{ {f}(catching({next})); }} catch (int) {{}}"),
    "rethrow": (4, "try {{ {f}({next}); }} catch (int) {{ {g}(sealed({next})); throw; }}"),
    "throw": (8, "if (s.can_throw) throw 1;"),
    "setjmp": (12, "jmp_buf here; if (!_setjmp(here)) {f}(landing({next}, &here));"),
    "longjmp": (8, "if (s.target) _longjmp(*s.target, 1);"),
    "cleanup": (6, "cleanup last{{{{{g}, sealed({next})}}}}; {f}(landing({next}, 0));"),
    "signal": (4, "pending = {{{f}, no_throw({next})}}; raise(SIGUSR1);"),
    "threads": (3, "if (s.fuel > 4) "
                   "in_two_threads({{{f}, sealed({next})}}, {{{g}, sealed({next})}});"),
    "tail": (0, "return {f}({next});"),
}


class Throw(Exception):
    pass


class Jump(Exception):
    pass


@dataclass
class Call:
    name: str
    left_by: type[Exception] | None = None
    children: list["Call"] = field(default_factory=list)


@dataclass(frozen=True)
class State:
    salt: int
    fuel: int
    can_throw: bool = False
    can_jump: bool = False

    def next(self, step: int) -> "State":
        return replace(self, salt=(self.salt * 1103515245 + step) & 0x7fffffff, fuel=self.fuel - 1)

    def sealed(self) -> "State":
        return State(self.salt, self.fuel)


@dataclass(frozen=True)
class Statement:
    """Runs if the salt has the given bit set. `first` and `second` are the functions it calls."""
    kind: str
    bit: int
    step: int
    first: int
    second: int

    def source(self) -> str:
        action = STATEMENTS[self.kind][1].format(f=f"f{self.first}", g=f"f{self.second}",
                                                 next=f"next(s, {self.step})")
        # The barrier keeps the compiler from making a tail call of any other kind.
        return f'\tif (s.salt >> {self.bit} & 1) {{ {action} asm volatile(""); }}\n'


@dataclass(frozen=True)
class Function:
    frame_size: int
    statements: list[Statement]

    def source(self, number: int) -> str:
        frame = f"\tvolatile char frame[{self.frame_size}];\n\tframe[0] = 0;\n"
        return (f"TRACED void f{number}(state s)\n{{\n{frame if self.frame_size else ''}"
                "\t__atomic_add_fetch(&sum, s.salt, __ATOMIC_RELAXED);\n"
                "\tif (!s.fuel) return;\n"
                f"{''.join(statement.source() for statement in self.statements)}}}\n")


def random_function(chance: random.Random, number: int) -> Function:
    def statement(kind: str, first: int) -> Statement:
        return Statement(kind, chance.randrange(12, 31), chance.randrange(1 << 30), first,
                         chance.randrange(FUNCTIONS))

    weights = [weight for weight, _ in STATEMENTS.values()]
    kinds = chance.choices(list(STATEMENTS), weights, k=chance.randint(1, 7))
    statements = [statement(kind, number if chance.random() < 0.2 else chance.randrange(FUNCTIONS))
                  for kind in kinds]
    # Only to later functions: a chain that comes round again is shown flat if the compiler makes
    # jumps of it and nested if not, so its tree is not known here.
    if number + 1 < FUNCTIONS:
        statements.append(statement("tail", chance.randrange(number + 1, FUNCTIONS)))
    return Function(chance.choice([0, 0, 0, 24, 200, 5000]), statements)


class Program:
    """`threads` has the outermost call of each thread, main's first."""

    def __init__(self, seed: int) -> None:
        chance = random.Random(seed)
        self.functions = [random_function(chance, number) for number in range(FUNCTIONS)]
        self.roots = [(chance.randrange(FUNCTIONS), chance.randrange(1 << 31))
                      for _ in range(ROOT_CALLS)]
        self.sum = 0
        self.threads = [Call("main")]
        for number, salt in self.roots:
            self.run(number, State(salt, FUEL), self.threads[0].children)

    def output(self) -> str:
        return f"{self.sum % (1 << 32)}\n"

    def source(self) -> str:
        declarations = "".join(f"TRACED void f{number}(state);\n" for number in range(FUNCTIONS))
        bodies = [function.source(number) for number, function in enumerate(self.functions)]
        calls = [f"\tf{number}({{{salt}, {FUEL}, false, 0}});" for number, salt in self.roots]
        return "\n".join([PRELUDE, declarations, *bodies, MAIN.format(calls="\n".join(calls))])

    def run(self, number: int, state: State, siblings: list[Call]) -> None:
        call = Call(f"f{number}")
        siblings.append(call)
        self.sum += state.salt
        try:
            for statement in self.functions[number].statements if state.fuel else []:
                if state.salt >> statement.bit & 1:
                    self.run_statement(statement, state, call.children)
        except (Throw, Jump) as way_out:
            call.left_by = type(way_out)
            raise

    def run_statement(self, statement: Statement, state: State, calls: list[Call]) -> None:
        first, second, below = statement.first, statement.second, state.next(statement.step)
        match statement.kind:
            case "call" | "tail":
                self.run(first, below, calls)
            case "catch":
                with suppress(Throw):
                    self.run(first, replace(below, can_throw=True), calls)
            case "rethrow":
                try:
                    self.run(first, below, calls)
                except Throw:
                    self.run(second, below.sealed(), calls)
                    raise
            case "throw" if state.can_throw:
                raise Throw
            case "setjmp":
                with suppress(Jump):
                    self.run(first, replace(below, can_jump=True), calls)
            case "longjmp" if state.can_jump:
                raise Jump
            case "cleanup":
                try:
                    self.run(first, replace(below, can_jump=False), calls)
                finally:
                    self.run(second, below.sealed(), calls)
            case "signal":
                self.run(first, replace(below, can_throw=False), calls)
            case "threads" if state.fuel > 4:
                self.run(first, below.sealed(), self.threads)
                self.run(second, below.sealed(), self.threads)


if __name__ == "__main__":
    print(Program(int(sys.argv[1])).source(), end="")
