"""A tmux window of the tests' own, to send keys to and to read."""

import contextlib
import shlex
import subprocess
import tempfile
import time

from harness import TIMEOUT, require

ENDED = "ended with status"


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *arguments):
        return subprocess.run(["tmux", "-u", "-S", self.socket, "-f", "/dev/null", *arguments],
                              check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    def start(self, command, folder, size, env):
        """Runs the command under a shell that outlives it, and then tells how it ended."""
        settings = [f"{name}={value}" for name, value in {"LC_ALL": "C.UTF-8", **env}.items()]
        line = shlex.join(["env", "-u", "NO_COLOR", *settings, *map(str, command)])
        script = (f"trap : INT QUIT; before=$(stty -g); sh -c 'echo $$ >pid; exec \"$@\"' - {line};"
                  f" status=$?; [ $before = $(stty -g) ] && echo modes restored;"
                  f" echo {ENDED} $status; read line")
        self.tmux("new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), "-c", folder,
                  "sh", "-c", script)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def state(self, *names):
        """The values of tmux's variables, such as alternate_on."""
        return self.tmux("display", "-p", " ".join(f"#{{{name}}}" for name in names)).split()

    def wait_for(self, condition):
        """Returns the first screen that fulfils it, and is not in the middle of a redraw."""
        deadline = time.monotonic() + TIMEOUT / 3
        while not condition(screen := self.screen()) or screen != self.screen():
            assert time.monotonic() < deadline, f"the screen stays at\n{screen}"
            time.sleep(0.01)
        return screen

    def shows(self, *texts, without=()):
        return self.wait_for(lambda screen: all(text in screen for text in texts) and
                             not any(text in screen for text in without))

    def selects(self, text):
        """Waits until the cursor's row has the text, and returns the row."""
        return cursor_row(self.wait_for(lambda screen: text in cursor_row(screen)))

    def press(self, *keys):
        self.tmux("send-keys", "--", *keys)
        return self

    def enter(self, key, text):
        """Answers the prompt that the key opens."""
        self.tmux("send-keys", key, ";", "send-keys", "-l", "--", text, ";", "send-keys", "Enter")
        return self

    def mouse_codes(self, button, x, y):
        """What the terminal reports for a button: 0 is the left, 64 and 65 the wheel."""
        is_sgr = self.state("mouse_sgr_flag") == ["1"]
        codes = b""
        for is_press in [True, False] if button == 0 else [True]:
            if is_sgr:
                codes += f"\033[<{button};{x + 1};{y + 1}{'M' if is_press else 'm'}".encode()
            else:
                codes += b"\033[M" + bytes([32 + (button if is_press else 3), 33 + x, 33 + y])
        return codes

    def mouse(self, button, x, y, times=1):
        self.tmux("send-keys", "-H", *(self.mouse_codes(button, x, y) * times).hex(" ").split())
        return self

    def click(self, text):
        lines = self.shows(text).splitlines()
        y = next(y for y, line in enumerate(lines) if text in line)
        return self.mouse(0, lines[y].index(text), y)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", str(width), "-y", str(height))
        return self


def cursor_row(screen):
    return next((line for line in screen.splitlines() if line.startswith(">")), "")


@contextlib.contextmanager
def terminal(command, folder, size=(80, 24), env=None):
    require("tmux")
    # A socket's path must be short, and the tests' own folders are not.
    with tempfile.TemporaryDirectory() as sockets:
        window = Terminal(f"{sockets}/tmux")
        window.start(command, folder, size, env or {})
        try:
            yield window
        finally:
            window.tmux("kill-server")
