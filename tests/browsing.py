"""A real viewer in a real browser, for the tests and for docs/screenshots.py."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

EXAMPLES = Path(__file__).parent.parent / "examples"
PLAIN_GAMES = Path(__file__).parent / "viewer/games"
FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update", "--mute-audio"]
_KEEP_SOCKET = "WebSocket = class extends WebSocket { constructor(url) { super(url); window.socket = this } }"
# Without a graphics card, drawing every frame of a 3D race takes the cores that the server and other tests need.
_FEWER_FRAMES = """{
    const next = requestAnimationFrame;
    requestAnimationFrame = (draw) => document.querySelector("canvas[data-engine]")
        ? setTimeout(() => next(draw), 250)
        : next(draw);
}"""
_CUT_OFF = """[...document.body.querySelectorAll(":not(option, textarea)")]
    .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE))
    .filter(e => (e.clientWidth && e.scrollWidth > e.clientWidth + 1) || e.getBoundingClientRect().right > innerWidth)
    .map(e => e.textContent)"""


class Server:
    """`evoarena play` on a free port."""

    def __init__(self, *arguments, port=0):
        command = [sys.executable, "-m", "evoarena", "play", "--no-browser", f"--port={port}", *map(str, arguments)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        said = ""
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+)/", said)):
            said += (line := self.process.stderr.readline())
            assert line, said
        self.url, self.port = found[0], int(found[1])

    def stop(self):
        """Give all that it wrote to stderr since it started serving."""
        self.process.terminate()
        return self.process.communicate(timeout=60)[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            said = self.stop()
            assert "Traceback" not in said, said


def chromium_path():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=FLAGS)


class Tab:
    """A page, with the messages that it got and whatever went wrong in it."""

    def __init__(self, browser, width=1000, height=620, *, every_frame=False):
        self.page = browser.new_page(viewport={"width": width, "height": height})
        self.page.set_default_timeout(90_000)
        self.messages, self.problems, self.requests = [], [], []
        self.page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self._socket = None
        self.page.add_init_script(_KEEP_SOCKET)
        if not every_frame:
            self.page.add_init_script(_FEWER_FRAMES)
        self.page.on("request", lambda request: request.is_navigation_request() and self._listen(None))
        self.page.on("websocket", self._listen)

    def _listen(self, socket):
        self._socket = socket
        if socket:
            socket.on("framereceived", lambda text: socket is self._socket and self.messages.append(json.loads(text)))
        else:
            self.messages.clear()

    def open(self, url):
        self.messages.clear()
        self.page.goto(url)
        self.until(lambda: self.got("frame"))
        return self

    def visit(self, server, name):
        """Start at `/`, as a person does, and go on to the world or the run of that name."""
        self.page.goto(server.url)
        return self.go(name)

    def go(self, name):
        """Click a world's card or a run's row in Home."""
        self.page.locator(".brand").wait_for()
        if not self.page.locator("dialog.home").is_visible():
            self.click("evoarena")
        link = self.page.locator("dialog.home a").filter(has=self.page.get_by_text(name, exact=True))
        return self._arrive(link.click)

    def reload(self):
        return self._arrive(self.page.reload)

    def back(self):
        """To the page before. Within one view, use `page.go_back`."""
        return self._arrive(self.page.go_back)

    def _arrive(self, navigate):
        """Wait for the next page's first message. Those of the last page are forgotten."""
        with self.page.expect_event("domcontentloaded"):
            navigate()
        self.until(lambda: self._socket and self.messages)
        return self

    def click(self, name):
        """The button with just that text, in the open dialog if there is one."""
        dialog = self.page.locator("dialog[open]")
        within = dialog if dialog.count() else self.page
        within.locator("button:visible").get_by_text(name, exact=True).click()

    def type(self, label, text):
        """Click a field, and type over what it holds."""
        self.page.get_by_label(label).click()
        self.press("ControlOrMeta+a", "Delete")
        self.page.keyboard.type(text)

    def choose_file(self, label, path):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_label(label).click()
        chooser.value.set_files(path)

    @property
    def notices(self):
        return self.page.locator(".notices")

    def lose_connection(self):
        """Wait until the page says that it is back."""
        self.page.evaluate("socket.close()")
        self.notices.get_by_text("The connection was lost").wait_for()

    def cut_off(self):
        """The texts that do not fit their box or the window."""
        return self.page.evaluate(_CUT_OFF)

    def got(self, kind):
        return [message for message in self.messages if message["type"] == kind]

    @property
    def frame(self):
        return next((message for message in reversed(self.messages) if message["type"] == "frame"), None)

    def until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"waited in vain; {self.problems} {self.got('error')}"
            self.page.wait_for_timeout(30)
        return result

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def drawn(self):
        """Wait until what has arrived is on the screen."""
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


class Client:
    """A world's stream, without a page."""

    def __init__(self, server, world, **options):
        self._open = contextlib.ExitStack()
        address = f"ws://127.0.0.1:{server.port}/ws/{world}"
        self.socket = self._open.enter_context(connect(address, proxy=None, max_size=None, **options))

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def next(self, kind, *, where=lambda message: True):
        deadline = time.monotonic() + 120
        while True:
            message = json.loads(self.socket.recv(timeout=max(deadline - time.monotonic(), 0)))
            if message["type"] == "frame":
                self.send("ack")
            if message["type"] == kind and where(message):
                return message
            assert message["type"] != "error", message

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._open.close()
