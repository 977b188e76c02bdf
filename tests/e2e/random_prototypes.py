"""Makes programs that pass known values of random types, and the lines that replay must show."""

import random
import re
from dataclasses import dataclass

MISSING = "<optimized out>"
PRELUDE = """\
#include <stdbool.h>
#define NOINLINE __attribute__((noinline))
#define WIDE(high, low) ((unsigned __int128)(high) << 64 | (low))
enum color { RED, GREEN = 5, BLUE = -7 };
typedef float floats __attribute__((vector_size(16)));
typedef int ints __attribute__((vector_size(8)));
typedef void (*callback)(void);
typedef const char *string;
typedef union { long whole; double real; } word;
typedef union { float halves[2]; double real; } reals;
volatile int round_number;
volatile long integer_sink;
volatile double real_sink;
const void *volatile address_sink;
void north(void) { integer_sink = 1; }
void south(void) { integer_sink = 2; }
"""


@dataclass
class Value:
    source: str
    shown: list  # text, and the values inside
    missing: str = MISSING

    def pattern(self, may_be_missing):
        whole = "".join(re.escape(part) if isinstance(part, str) else part.pattern(may_be_missing)
                        for part in self.shown)
        return f"(?:{whole}|{self.missing})" if may_be_missing else whole


def inner(shown):
    return Value("", [str(shown)])


@dataclass
class Scalar:
    name: str
    make: object  # from a random generator to a value's source, followed by the parts of `shown`
    use: str = "integer_sink = (long){};"

    def value(self, rng):
        source, *shown = self.make(rng)
        return Value(f"({self.name}){source}", shown)

    def declare(self, name):
        return f"{self.name} {name}"

    def uses(self, name):
        return [self.use.format(name)]


def integer(name, bits, signed):
    def make(rng):
        low = -(1 << bits - 1) if signed else 0
        number = rng.choice([low, low + (1 << bits) - 1, *(rng.randrange(1 << bits) + low
                                                           for _ in range(6))])
        high, rest = divmod(number % (1 << 128), 1 << 64)
        return f"WIDE({high}u, {rest}u)", str(number)
    return Scalar(name, make, "integer_sink = (long){0}; integer_sink = {0} / 3;" if bits > 64
                  else Scalar.use)


def quarter(rng):
    return rng.randrange(-4000, 4000) / 4


def real(name):
    return Scalar(name, lambda rng: (repr(quarter(rng)),) * 2, "real_sink = {};")


def complex_of(name):
    def make(rng):
        a, b = quarter(rng), quarter(rng)
        return f"({a} + {b}i)", inner(a), Value("", [f"{b:+}"], f"\\+{MISSING}"), "i"
    return Scalar(f"{name} _Complex", make, "real_sink = __real__ {0}; real_sink = __imag__ {0};")


def one_of(name, choices, use=Scalar.use):
    return Scalar(name, lambda rng: rng.choice(choices), use)


@dataclass
class Array:
    element: object
    count: int

    def value(self, rng):
        values = [self.element.value(rng) for _ in range(self.count)]
        return Value("{" + ", ".join(value.source for value in values) + "}",
                     ["[", *joined([value] for value in values), "]"])

    def declare(self, name):
        return self.element.declare(f"{name}[{self.count}]")

    def uses(self, name):
        return [use for i in range(self.count) for use in self.element.uses(f"{name}[{i}]")]


@dataclass
class Vector(Array):
    name: str

    def value(self, rng):
        value = super().value(rng)
        return Value(f"({self.name}){value.source}", value.shown)

    def declare(self, name):
        return f"{self.name} {name}"


@dataclass
class BitField(Scalar):
    bits: int = 0

    def declare(self, name):
        return f"{self.name} {name} : {self.bits}"


@dataclass
class Struct:
    name: str
    fields: list
    has_destructor: bool = False

    def value(self, rng):
        values = [type.value(rng) for type in self.fields]
        return Value(f"(struct {self.name}){{{', '.join(value.source for value in values)}}}",
                     [self.name + "{", *joined([f"m{i}=", value] for i, value in enumerate(values)),
                      "}"])

    def declare(self, name):
        return f"struct {self.name} {name}"

    def uses(self, name):
        return [use for i, type in enumerate(self.fields) for use in type.uses(f"{name}.m{i}")]


def make_word(rng):
    bits, number = rng.choice([(0x3ff8 << 48, 1.5), (0x4010 << 48, 4.0)])
    return f"{{{bits}}}", "{whole=", inner(bits), ", real=", inner(number), "}"


def make_reals(rng):
    high, number = rng.choice([(2.0, 2.0), (2.25, 4.0)])
    halves = Value("", ["[", inner(0.0), ", ", inner(high), "]"])
    return f"{{{{0, {high}}}}}", "{halves=", halves, ", real=", inner(number), "}"


def has_destructor(type):
    if isinstance(type, Array):
        return has_destructor(type.element)
    return isinstance(type, Struct) and (type.has_destructor
                                         or any(map(has_destructor, type.fields)))


def joined(groups):
    return [part for i, group in enumerate(groups) for part in ([", "] if i else []) + group]


INT = integer("int", 32, True)
FLOAT = real("float")
CHAR = one_of("char", [("'a'", "'a'"), ("'Z'", "'Z'"), ("10", r"'\n'")])
COMMON = [INT, FLOAT, real("double"), integer("long", 64, True)]
SCALARS = [
    *COMMON, CHAR, real("long double"),
    integer("signed char", 8, True), integer("unsigned char", 8, False),
    integer("short", 16, True), integer("unsigned short", 16, False),
    integer("unsigned int", 32, False), integer("unsigned long", 64, False),
    integer("__int128", 128, True), integer("unsigned __int128", 128, False),
    complex_of("float"), complex_of("double"), complex_of("long double"),
    one_of("bool", [("1", "true"), ("0", "false")]),
    one_of("enum color", [(name, name) for name in ["RED", "GREEN", "BLUE"]]),
    one_of("string", [('"one"', '"one"'), ('""', '""'), ("0", "NULL")]),
    one_of("callback", [("north", "&north"), ("south", "&south"), ("0", "NULL")]),
    one_of("void *", [("0x1234", "0x1234"), ("0", "NULL")]),
    Vector(FLOAT, 4, "floats"), Vector(INT, 2, "ints"),
    Scalar("word", make_word, "integer_sink = {}.whole;"),
    Scalar("reals", make_reals, "real_sink = {}.real;"),
]
# This makes a C++ class travel by its address, and the others only look as if they might.
DESTRUCTOR = "__attribute__((always_inline)) ~{0}() {{}}"
METHODS = [DESTRUCTOR, "~{0}() = default;", "static int count;", "void method();"]


@dataclass
class Expectation:
    function: str
    pattern: str
    clone_pattern: str  # for when gcc has made a changed copy of the function


class Program:
    """Values must be exact. Only where the optimiser may have dropped one can it be missing."""

    def __init__(self, seed, is_cxx, is_optimized, cc, function_count=40):
        self.rng = random.Random(seed)
        self.is_cxx = is_cxx
        self.changes_static = cc == "clang" and is_optimized
        self.drops_unused = cc == "clang" and (is_optimized or is_cxx)
        self.skips_stores = cc == "gcc" and is_optimized
        self.definitions = []
        self.calls = []
        self.expected = []
        for number in range(function_count):
            self.add_function(f"f{number}")

    def source(self):
        calls = "\n".join(f"\t{call}" for call in self.calls)
        return "\n".join([PRELUDE, *self.definitions, f"int main(void)\n{{\n{calls}\n}}\n"])

    def random_type(self, depth=0):
        if depth < 2 and self.rng.random() < 0.35 / (depth + 1):
            return self.random_struct(depth)
        return self.rng.choice(self.rng.choice([COMMON, SCALARS]))

    def random_field(self, depth):
        chance = self.rng.random()
        if chance < 0.1:
            bits, signed = self.rng.randrange(2, 33), self.rng.random() < 0.5
            plain = integer("int" if signed else "unsigned int", bits, signed)
            return BitField(plain.name, plain.make, bits=bits)
        type = self.random_type(depth + 1)
        if chance < 0.25 and type is not CHAR and getattr(type, "fields", True):
            return Array(type, self.rng.randrange(1, 4))
        return type

    def random_struct(self, depth):
        count = self.rng.choice([0, 1, 1, 2, 2, 2, 2, 3, 3, 5]) or depth
        fields = [self.random_field(depth) for _ in range(count)]
        struct = Struct(f"s{len(self.definitions)}", fields)
        members = [type.declare(f"m{i}") + ";" for i, type in enumerate(fields)]
        attribute = ""
        if self.is_cxx and self.rng.random() < 0.25:
            method = self.rng.choice(METHODS)
            struct.has_destructor = method == DESTRUCTOR
            members.append(method.format(struct.name))
        elif fields and self.rng.random() < 0.1:
            attribute = "__attribute__((aligned(16)))"
        elif self.rng.random() < 0.1 and all(type in COMMON + [CHAR] for type in fields):
            attribute = "__attribute__((packed))"
        self.definitions.append(f"struct {attribute} {struct.name} {{ {' '.join(members)} }};")
        return struct

    def random_treatment(self, type):
        how = self.rng.choice(["used"] * 6 + ["escapes", "constant", "unused"])
        if how != "escapes" and not type.uses(""):
            return "unused"
        # gcc's callers do not fill in the parts of such an object that are never read.
        return "used" if how == "unused" and self.skips_stores and has_destructor(type) else how

    def add_function(self, name):
        rng = self.rng
        is_static = rng.random() < 0.4
        types = [self.random_type() for _ in range(rng.choice([0, 1, 2, 3, 5, 8, 12, 16]))]
        result = self.random_type() if rng.random() < 0.85 else None
        treatments = [self.random_treatment(type) for type in types]
        first = [type.value(rng) for type in types]
        second = [value if how == "constant" else type.value(rng)
                  for type, how, value in zip(types, treatments, first)]
        results = [result.value(rng) for _ in range(2)] if result else [None, None]

        self.define(name, is_static, types, treatments, result, results)
        keeps_result = result and rng.random() < 0.7
        for number, (arguments, returned) in enumerate(zip([first, second], results)):
            call = f"{name}({', '.join(value.source for value in arguments)});"
            if keeps_result:
                call = f"{{ {result.declare('r')} = {call} {' '.join(result.uses('r'))} }}"
            self.calls.append(f"round_number = {number}; {call}")
            self.expect(name, is_static, arguments, treatments, returned)

    def define(self, name, is_static, types, treatments, result, results):
        parameters = ", ".join(type.declare(f"a{i}") for i, type in enumerate(types)) or "void"
        body = ["integer_sink = 0;"]
        for i, (type, how) in enumerate(zip(types, treatments)):
            if how == "escapes":
                body.append(f"address_sink = &a{i};")
            if how != "unused":
                body += type.uses(f"a{i}")
        if result:
            body.append(f"if (round_number) return {results[1].source};")
            body.append(f"return {results[0].source};")
        head = result.declare(name) if result else f"void {name}"
        self.definitions.append(f"{'static ' * is_static}NOINLINE {head}({parameters})\n{{\n\t"
                                + "\n\t".join(body) + "\n}")

    def expect(self, name, is_static, arguments, treatments, returned):
        def pattern(may_change):
            patterns = [value.pattern(may_change or (self.drops_unused and how == "unused"))
                        for value, how in zip(arguments, treatments)]
            result = f" = {returned.pattern(may_change)}" if returned else ""
            return rf"\({', '.join(patterns)}\){result};"

        self.expected.append(
            Expectation(name, pattern(self.changes_static and is_static), pattern(True)))
