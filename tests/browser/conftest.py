import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.dashboard import Dashboard
from tests.support import RISKMAP, serving

BROWSERS = ("chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("RISKMAP_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH or in RISKMAP_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--enable-unsafe-swiftshader"])


@pytest.fixture(scope="session")
def demo_address(browser, demo, tmp_path_factory):
    with serving([RISKMAP, "demo", "--port", "0"], tmp_path_factory.mktemp("log") / "log") as address:
        yield address


@pytest.fixture
def dashboard(browser):
    """Whatever a test does, the page must log no error and ask no other host for anything."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    board = Dashboard(context.new_page())
    yield board
    context.close()
    assert board.errors == []
    assert [
        r.url for r in board.requests if not r.url.startswith(("http://127.0.0.1:", "data:", "blob:"))
    ] == []
