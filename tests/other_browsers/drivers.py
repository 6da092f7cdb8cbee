"""Drives the system's Firefox and WebKitGTK, which Playwright cannot, by WebDriver's commands."""

import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from glob import glob
from http.client import HTTPConnection

import pytest

PATIENCE = 90
# The middle of an element, if a click there would reach it.
MIDDLE = """const target = document.querySelector(arguments[0]);
if (!target) return null;
const box = target.getBoundingClientRect();
const middle = [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
return target.contains(document.elementFromPoint(...middle)) ? middle : null"""
# Marionette's name for a command, and WebDriver's path.
PATHS = {
    "Navigate": "url",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
    "TakeScreenshot": "screenshot",
}


def until(check, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := check()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return found


class Tab:
    def __init__(self, command):
        self.command = command

    def go(self, url):
        self.command("Navigate", url=url)

    def run(self, script, *args):
        return self.command("ExecuteScript", script=script, args=args)

    def wait(self, selector):
        until(lambda: self.run("return !!document.querySelector(arguments[0])", selector), selector)

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0]).textContent", selector)

    def click(self, selector):
        places = [None]

        def at_rest():
            places.append(self.run(MIDDLE, selector))
            return places[-1] == places[-2] and places[-1]

        x, y = until(at_rest, f"{selector} to stand still, uncovered")
        moves = [{"type": "pointerMove", "x": x, "y": y}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.command(
            "PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}]
        )

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.command("TakeScreenshot", full=False)))


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.fail(f"{names[0]} is not installed: see docs/browsers.md", pytrace=False)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _started(command, port, home):
    """Runs a program in a home of its own, and connects once it listens."""
    settings = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    process = subprocess.Popen(
        command,
        env=settings | {"HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )

    def connect():
        try:
            return socket.create_connection(("127.0.0.1", port), PATIENCE)
        except ConnectionRefusedError:
            return None

    try:
        with until(connect, command[0]) as connection:
            yield connection
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@contextmanager
def firefox(home):
    port = _free_port()
    preferences = {
        "marionette.port": port,
        "remote.prefs.recommended": True,
        # Firefox's own look-ups of updates and settings go nowhere.
        "network.dns.disabled": True,
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (home / "user.js").write_text("".join(lines))
    options = ["--headless", "--marionette", "--width=1366", "--height=900", "--profile", home]
    with _started([_program("firefox-esr", "firefox"), *options], port, home) as connection:
        stream = connection.makefile("rb")

        def receive():
            return json.loads(stream.read(int(b"".join(iter(lambda: stream.read(1), b":")))))

        def command(name, **parameters):
            message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
            connection.sendall(b"%d:%s" % (len(message), message))
            _, _, error, result = receive()
            assert error is None, error
            return result and result.get("value")

        receive()
        command("NewSession")
        yield Tab(command)


@contextmanager
def webkit(home):
    port = _free_port()
    # Xvfb's GPU is emulated, and its driver can crash when a second thread paints with it.
    driver = ["env", "WEBKIT_SKIA_ENABLE_CPU_RENDERING=1"]
    driver += [_program("xvfb-run"), "-a", "-s", "-screen 0 1440x1000x24"]
    driver += [_program("WebKitWebDriver"), f"--port={port}"]
    binary = _program("MiniBrowser", *glob("/usr/lib/*/webkit2gtk-*/MiniBrowser"))

    def request(method, path, body):
        connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        connection.request(method, path, body and json.dumps(body))
        response = connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    with _started(driver, port, home):
        browser = {"binary": binary, "args": ["--automation", "--geometry=1366x900"]}
        wishes = {"capabilities": {"alwaysMatch": {"webkitgtk:browserOptions": browser}}}
        session = "/session/" + request("POST", "/session", wishes)["sessionId"]

        def command(name, **parameters):
            path = f"{session}/{PATHS[name]}"
            if name == "TakeScreenshot":
                return request("GET", path, None)
            return request("POST", path, parameters)

        yield Tab(command)
        request("DELETE", session, None)
