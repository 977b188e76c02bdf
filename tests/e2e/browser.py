"""Drives headless Chromium through its debugging pipe, with real mouse and key events."""

import base64
import contextlib
import json
import os
import select
import shutil
import subprocess

import pytest

from harness import TIMEOUT, started

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-startup-window",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, " ": 32,
             "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
CONTROL = 2


@contextlib.contextmanager
def chromium(profile):
    """Yields a Page. Skips the test if there is no browser."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not installed")
    flags = [*FLAGS, f"--user-data-dir={profile}"] + ["--no-sandbox"] * (os.geteuid() == 0)
    # It reads commands from descriptor 3 and answers on 4.
    with started("sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags,
                 stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding=None) as process:
        yield Page(process)


class Page:
    """One tab. `problems` collects script errors, complaints, dialogs and requests."""

    def __init__(self, process):
        self.process = process
        self.unread = b""
        self.last_id = 0
        self.session = {}
        self.problems = []
        self.is_loaded = False
        self.prompt_answer = None
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def send(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        return self.last_id

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "chromium is silent"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.notice(message.get("method"), message.get("params"))
        return message

    def notice(self, event, params):
        if event == "Page.loadEventFired":
            self.is_loaded = True
        elif event == "Page.javascriptDialogOpening":
            if self.prompt_answer is None:
                self.problems.append(params)
            self.send("Page.handleJavaScriptDialog", accept=True,
                      promptText=self.prompt_answer or "")
        elif event in ("Runtime.exceptionThrown", "Log.entryAdded"):
            self.problems.append(params)
        elif event == "Network.requestWillBeSent" and params["type"] != "Document":
            self.problems.append(params["request"]["url"])

    def call(self, method, **params):
        number = self.send(method, **params)
        while (message := self.receive()).get("id") != number:
            pass
        assert "error" not in message, (method, message)
        return message["result"]

    def open(self, path, scheme="light", width=1300, height=1500):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.is_loaded = False
        self.prompt_answer = None
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self.is_loaded:
            self.receive()
        self.settle()

    def settle(self):
        """Waits until the next frame is drawn."""
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, (expression, reply)
        return reply["result"].get("value")

    def each(self, selector, expression):
        """The value of an expression of `node`, for each element that the selector finds."""
        nodes = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"Array.from({nodes}, (node) => {expression})")

    def texts(self, selector):
        """The text of those elements that are not hidden."""
        texts = self.each(selector, "node.getClientRects().length ? node.textContent : null")
        return [text for text in texts if text is not None]

    def text(self, selector):
        return "".join(self.texts(selector))

    def point(self, selector, across=0.5, down=None):
        """A place in an element: a fraction of its width, and pixels from its top."""
        box = self.each(selector, "node.getBoundingClientRect().toJSON()")[0]
        return {"x": box["x"] + across * box["width"],
                "y": box["y"] + (box["height"] / 2 if down is None else down)}

    def mouse(self, kind, point, **more):
        self.call("Input.dispatchMouseEvent", type=kind, **point, **more)

    def hover(self, *place):
        self.mouse("mouseMoved", self.point(*place))

    def click(self, *place, times=1):
        point = self.point(*place)
        for count in range(1, times + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self.mouse(kind, point, button="left", clickCount=count)

    def drag(self, start, end):
        self.mouse("mousePressed", start, button="left", clickCount=1)
        self.mouse("mouseMoved", end, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=1)

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            event = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
