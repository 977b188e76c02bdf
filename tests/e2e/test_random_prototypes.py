"""-a prints exactly the values that random prototypes are called with. See `make test-random`."""

import itertools
import os
import re

import pytest

from harness import require_feature, run
from random_prototypes import Program

SETTINGS = list(itertools.product(
    ["-pg", "-pg -mfentry"], ["-gdwarf-5", "-gdwarf-4"], ["c", "cc"], ["-O0", "-O2", "-O3"],
    ["gcc", "clang"]))
SEEDS = int(os.environ.get("FTR_RANDOM_SEEDS", 4))
CALL = re.compile(r" *(f\d+)[\w.]*(\(.*)")
CLONE = re.compile(r" (f\d+)\b.*\.(?:constprop|isra|part)")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_values(ftr, build, seed):
    require_feature("dwarf")
    # A stride without a common factor visits every setting, and varies all its parts early.
    hook, debug, language, level, cc = SETTINGS[seed * 7 % len(SETTINGS)]
    program = Program(seed, is_cxx=language == "cc", is_optimized=level != "-O0", cc=cc)
    source = ftr.folder / f"prototypes.{language}"
    source.write_text(program.source())
    flags = ["-std=gnu++17", "-fext-numeric-literals"][:1 + (cc == "gcc")] * (language == "cc")
    if cc == "gcc":
        flags.append("-fno-ipa-icf")  # functions that came out equal would share one name
    binary = build(source, "-w", level, debug, *hook.split(), *flags, cc=cc)
    ftr.record("-a", "--no-libcall", binary)
    clones = CLONE.findall(run("nm", "--demangle", binary).stdout)

    calls = [match.groups() for line in ftr.replay() if (match := CALL.fullmatch(line))]
    assert len(calls) == len(program.expected)
    for (function, text), expected in zip(calls, program.expected):
        assert function == expected.function
        pattern = expected.clone_pattern if function in clones else expected.pattern
        assert re.fullmatch(pattern, text), function
