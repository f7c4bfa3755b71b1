import os

import pytest

from tests.browser.dashboard import Dashboard, browser_program, chromium
from tests.support import RISKMAP, serving


@pytest.fixture(scope="session")
def browser():
    if browser_program() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH or in RISKMAP_BROWSER")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def demo_address(browser, demo, tmp_path_factory):
    with serving([RISKMAP, "demo", "--port", "0"], tmp_path_factory.mktemp("log") / "log") as address:
        yield address


@pytest.fixture
def dashboard(browser):
    board = Dashboard(browser)
    yield board
    board.close()
