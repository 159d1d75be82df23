"""Real browsers. Chromium is driven by Playwright; Debian's Firefox, which that can't drive, by
WebDriver BiDi."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
LAPTOP = {"width": 1366, "height": 700}
PATIENCE = 60  # seconds, for a busy machine
KEYS = {"Enter": "\ue006", "Shift": "\ue008", "Escape": "\ue00c"} | {
    f"Arrow{name}": chr(0xE012 + place)
    for place, name in enumerate(("Left", "Up", "Right", "Down"))
}


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def eventually(holds):
    deadline = time.monotonic() + PATIENCE
    while not (found := holds()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.1)
    return found


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser")
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def page_in(browser, address, **options):
    """Yields the page and the addresses that it asked for. A script error fails the test."""
    page, requests, errors = browser.new_page(**{"viewport": LAPTOP} | options), [], []
    page.set_default_timeout(1000 * PATIENCE)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    yield page, requests
    page.close()
    assert not errors


@contextmanager
def open_page(path):
    with chromium() as browser, page_in(browser, path.as_uri(), offline=True) as opened:
        yield opened


@contextmanager
def firefox_page(address):
    with TemporaryDirectory() as profile:
        preferences = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in QUIET_FIREFOX.items())
        Path(profile, "user.js").write_text("".join(preferences))
        environment = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}  # or it keeps its server
        options = ["--headless", "--profile", profile, "--remote-debugging-port", "0"]
        command = [program("firefox-esr", "firefox"), *options]
        with subprocess.Popen(
            command, env=environment, stderr=subprocess.PIPE, text=True
        ) as firefox:
            try:
                said = (re.search(r"listening on (ws://\S+)", line) for line in firefox.stderr)
                port = next(filter(None, said))[1]
                with connect(f"{port}/session", max_size=None, proxy=None) as socket:
                    page = FirefoxPage(socket)
                    page.goto(address)
                    yield page
            finally:
                firefox.terminate()
    assert not page.errors


class FirefoxPage:
    """The little of Playwright's page that the tests in both browsers use."""

    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.keyboard = self.mouse = self
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.context, viewport=LAPTOP)

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (answer := json.loads(self.socket.recv(PATIENCE)))["type"] == "event":
            if answer["params"]["type"] == "javascript" and answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        found = self.send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self.context},
            awaitPromise=False,
        )
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def screenshot(self):
        shot = self.send("browsingContext.captureScreenshot", context=self.context)
        return base64.b64decode(shot["data"])

    def press(self, chord):
        keys = [KEYS.get(name, name) for name in chord.split("+")]
        down = [{"type": "keyDown", "value": key} for key in keys]
        self._act("key", *down, *({"type": "keyUp", "value": key} for key in reversed(keys)))

    def type(self, text):
        for letter in text:
            self.press(letter)

    def move(self, x, y):
        self._act("pointer", {"type": "pointerMove", "x": round(x), "y": round(y)})

    def click(self, x, y):
        self.move(x, y)
        self._act("pointer", *({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up")))

    def _act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])
