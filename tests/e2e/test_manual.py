"""Help, man pages and shell completion, which ftr writes from its tables."""

import re
import shlex

import pytest

from harness import FACTORIAL, FTR, NEEDS_PT_TRACE, ROOT, require, run

COMMANDS = run(FTR, "help", "--format=names").stdout.split()
MANUAL = FTR.parent / "build/manual"


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]+", text))


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_is_clean_and_has_the_options_of_help(ftr, command):
    require("groff")
    page = run("groff", "-man", "-Tascii", "-P-cbou", "-ww", MANUAL / f"ftr-{command}.1")
    text = ftr("help", command).stdout
    assert page.stderr == ""
    assert options_in(page.stdout) == options_in(text) != set()
    assert ftr(command, "--help").stdout == text
    assert max(map(len, text.splitlines())) < 80


def test_every_example_runs(ftr, build):
    (ftr.folder / "prog").symlink_to(build(FACTORIAL))
    for command in COMMANDS:
        examples = re.findall(r"^  ftr (.*)", ftr("help", command).stdout, re.MULTILINE)
        assert examples
        if command == "replay":
            ftr.record("./prog", input="5")
        for example in filter(lambda line: not NEEDS_PT_TRACE.search(line), examples):
            if command == "tui":
                assert "'ftr graph' or 'ftr report'" in ftr.refuses(*shlex.split(example))
                continue
            assert "matches no" not in ftr(*shlex.split(example), input="5").stderr


def test_every_choice_of_fields_keys_and_formats_is_accepted(ftr, build):
    ftr.record(build(FACTORIAL), input="5")
    rows = re.findall(r"^\t(\w+):(--\S+).*\) value='([a-z].*)'", (MANUAL / "ftr").read_text(),
                      re.MULTILINE)
    rows = [row for row in rows if row[1] in ("--output-fields", "--sort", "--format")]
    assert len(rows) > 5
    for command, option, choices in rows:
        for choice in choices.split() if command not in ("live", "tui") else []:
            if not NEEDS_PT_TRACE.search(choice):
                ftr(command, f"{option}={choice}")


def test_the_page_of_commands_lists_them_all():
    page = (ROOT / "doc/commands.md").read_text()
    assert set(re.findall(r"^\| `ftr (\w+)", page, re.MULTILINE)) == set(COMMANDS)


@pytest.mark.parametrize("words, expected", [
    (["rep"], ["replay", "report"]),
    (["help", "gr"], ["graph"]),
    (["report", "--avg"], ["--avg-total", "--avg-self"]),
    (["replay", "--avg"], []),
    (["-d", "report", "--fol"], ["--fold", "--follow"]),
    (["replay", "--color", "=", "y"], ["yes"]),
    (["replay", "--match", "="], ["regex", "glob"]),
    (["replay", "-f", "+time,el"], ["+time,elapsed"]),
    (["dump", "--format", "gr"], ["graphviz"]),
    (["record", "./prog", "--a"], []),
    (["record", "-F", "ns", "::", "f", "--no-libc"], ["--no-libcall"]),
    (["record", "-T", "f", "@", "depth", "=", "2", "--no-libc"], ["--no-libcall"]),
    (["graph", "-f", "total", "ns", "::", "t"], []),
    (["record", "--pt", "--no-libc"], ["--no-libcall"]),
    (["record", "--pt", "./prog", "--no-libc"], []),
    (["record", "--pt", "=", "em"], ["emu"]),
])
def test_bash_completion(words, expected):
    require("bash")
    script = ('source "$0"; COMP_WORDS=(ftr "$@"); COMP_CWORD=$#; _ftr; '
              'printf "%s\\n" "${COMPREPLY[@]}"')
    assert run("bash", "-c", script, MANUAL / "ftr", *words).stdout.split() == expected


ZSH_SESSION = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D; ftr() { echo \"<\$*>\" }"
for typed in "${@:2}"; do
    zpty -w shell "ftr $typed"$'\t'
done
zpty -w shell exit
zpty -r shell
"""


def test_zsh_completion(tmp_path):
    require("zsh")
    completed = {"slo": "slowest", "report --avg-t": "report --avg-total",
                 "replay -f tid,el": "replay -f tid,elapsed", "--match=g": "--match=glob"}
    shown = run("zsh", "-fc", ZSH_SESSION, "zsh", MANUAL, *completed, cwd=tmp_path,
                env={"TERM": "dumb"}, status=None).stdout
    assert re.findall(r"^<([^$]*?),?>", shown, re.MULTILINE) == list(completed.values())
