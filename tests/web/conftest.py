"""A real server in a process of its own, and a real browser."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import httpx
import pytest

import paremia

_SERVE = "import sys; from paremia.web.server import serve; serve(sys.argv[1], host=sys.argv[2], port=int(sys.argv[3]), open_browser=False)"  # noqa: E501
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Server:
    def __init__(self, folder, host="127.0.0.1"):
        self.folder, self.host, self.port = folder, host, 0
        self.start()

    def start(self):
        command = [sys.executable, "-c", _SERVE, self.folder, self.host, str(self.port)]
        environment = os.environ | {"TMPDIR": str(self.folder.parent), "PAREMIA_TOKEN": ""}
        self.process = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
        first = self.process.stderr.readline()
        printed = re.search(r"http://\S+:(\d+)/(?:#token=(\S+))?", first)
        assert printed, first + self.process.stderr.read()
        self.port, self.token = int(printed[1]), printed[2]
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        self.get, self.post = self.client.get, self.client.post

    def stop(self, how=signal.SIGINT):
        self.client.close()
        self.process.send_signal(how)
        assert "Traceback" not in (log := self.process.communicate(timeout=60)[1]), log

    def upload(self, name, content):
        return self.post("/api/uploads", files={"file": (name, content)}).raise_for_status().json()["id"]

    def finish(self, kind, job):
        while job["state"] == "running":
            time.sleep(0.03)
            job = self.get(f"/api/{kind}/{job['id']}").json()
        return job

    def run(self, kind, **asked):
        return self.finish(kind, self.post(f"/api/{kind}", json=asked).raise_for_status().json())


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The demo. Tests that give verdicts use a reviewer's name of their own."""
    folder = tmp_path_factory.mktemp("served") / "demo"
    paremia.demo(folder).close()
    server = Server(folder)
    yield server
    server.stop()
    assert server.process.returncode == 0


@pytest.fixture(scope="module")
def start_server(tmp_path_factory):
    """Starts a server on a folder that has no collection yet."""
    started = []

    def start(**options):
        started.append(Server(tmp_path_factory.mktemp("served") / "sayings", **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not found:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=_QUIET)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, breaks the page's policy, or asks anything of another host."""
    context = browser.new_context(locale="en-GB", viewport={"width": 1280, "height": 800})
    context.set_default_timeout(60_000)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    context.close()
    assert not faults
