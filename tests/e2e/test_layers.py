"""The sources keep to the layers that doc/design.md describes."""

import re

from harness import ROOT

# Each may include those before it.
LAYERS = ["utils/base", "arch", "utils/symbols", "utils/trace", "utils/values", "utils/filter",
          "utils/reader", "utils/analysis", "utils/export", "utils/kernel", "utils/patch",
          "utils/record", "utils/pt", "cmds"]
# All that ftr may know of its runtime.
SHARED_WITH_RUNTIME = {"libmcount/shared.h", "libmcount/counter_plan.h", "libmcount/patch_plan.h",
                       "libmcount/capture_program.h", "libmcount/own_syscall.h",
                       "libmcount/layout.h", "libmcount/patch_news.h"}
CPU_DETAIL = re.compile(r"__x86_64__|X86_64|X86_[A-Z]|intrin\.h|cpuid\.h|__builtin_ia32|\bREG_R")


def sources(*folders):
    return {str(path.relative_to(ROOT)): path.read_text()
            for folder in folders for path in (ROOT / folder).rglob("*.[chS]")}


def is_runtime(path):
    return path.startswith("libmcount/") or "/runtime/" in path


def layer(path):
    return [path.startswith(folder + "/") for folder in LAYERS].index(True)


def may_include(source, header):
    if is_runtime(source):
        return header.startswith(("libmcount/", "arch/")) or header == "utils/base/macros.h"
    if is_runtime(header):
        return header in SHARED_WITH_RUNTIME
    return layer(header) <= layer(source)


def test_includes_point_one_way():
    includes = [(source, header)
                for source, text in sources("arch", "cmds", "libmcount", "utils").items()
                for header in re.findall(r'^#include "(.*)"', text, re.MULTILINE)]
    assert len(includes) > 500
    assert [pair for pair in includes if not may_include(*pair)] == []


def test_only_arch_and_pt_know_the_cpu():
    assert [source for source, text in sources("cmds", "libmcount", "utils").items()
            if not source.startswith("utils/pt/") and CPU_DETAIL.search(text)] == []
