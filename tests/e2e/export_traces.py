"""Recordings that the tests of `dump` and `html` share."""

from harness import Ftr, require, run

# Each symbol, and how it must be shown. Surrogates stand for bytes that are not UTF-8.
NAMES = {
    "</script><script>alert(1)</script><!--": None,
    "<img src=x onerror=alert(1)>]]>&lt;&amp;#60;": None,
    'say "hi" \'there\' \\N\\': None,
    "std::map<int, A<B&>>::operator<<": None,
    "a;b --> c|d[e] #f; %%{g}%% `h` $$i$$ __j__": None,
    "größe_関数_😀": None,
    "line\nbreak\x1b[0m": "line\\nbreak\\x1b[0m",
    "bad\udcff\udcc3(\uffff": "bad\\xff\\xc3(\\xef\\xbf\\xbf",
}
SHOWN_NAMES = [shown or name for name, shown in NAMES.items()]
PROGRAM = '<b>"&\\'
THREAD = '</script>"\\'
# Each argument, and how it must be shown.
STRINGS = {
    THREAD: r'"</script>\"\\"',
    "one\ntwo\udcff": r'"one\ntwo\xff"',
    "é 😀": '"é 😀"',
}


def record_pictured(build, folder, *arguments):
    ftr = Ftr(folder)
    ftr.record("--srcline", "-F", "main", "-F", "worker",
               build("exports/pictured.c", "-pg", "-g", "-pthread"), *arguments)
    return ftr


def record_hostile(build, folder):
    """Function names, arguments, and the names of the thread and program that look like markup."""
    require("objcopy")
    renames = [f"--redefine-sym=name{i}={name}" for i, name in enumerate(NAMES)]
    run("objcopy", *renames, build("exports/renamed.c", "-pg"), folder / PROGRAM)
    ftr = Ftr(folder)
    ftr.record("--no-libcall", "-A", "echo@arg1/s", "-R", "echo@retval/s", folder / PROGRAM,
               *STRINGS)
    return ftr


def record_culled(build, folder, name):
    """--cull stops tracing the function of this name, which `work` calls."""
    require("objcopy")
    program = build("patching/hot.c", "-pg", "-O2", "-fno-builtin", "-pthread")
    run("objcopy", f"--redefine-sym=hot={name}", program, folder / "culled")
    ftr = Ftr(folder)
    ftr.record("--cull", "--no-libcall", folder / "culled", 1)
    return ftr


def record_family(build, folder):
    ftr = Ftr(folder)
    ftr.record("--no-libcall", build("exports/family.c"))
    return ftr


def record_nothing(build, folder):
    ftr = Ftr(folder)
    ftr.record("-t", "100s", build("empty.c"))
    return ftr
