import pytest

from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from core.workspace.uploads import waiting
from tests.browser.dashboard import Dashboard, browser_program, chromium
from tests.support import RISKMAP, needs, serving

# With no graphics card, compositing is cheaper in software than through an emulated one. Under Playwright,
# V8 would parse each library a second time to find the lines of its stack traces.
THRIFTY = ("--disable-gpu-compositing", "--js-flags=--no-enable-lazy-source-positions")


@pytest.fixture(scope="session")
def browser():
    needs(browser_program(), "Chromium (on PATH or in RISKMAP_BROWSER)")
    with chromium(*THRIFTY) as launched:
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


def own_server(folder):
    return serving([RISKMAP, "serve", "--port", "0", "--workspace", folder / "w"], folder / "log")


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """The address of `riskmap serve`, and its workspace."""
    folder = tmp_path_factory.mktemp("own")
    with own_server(folder) as address:
        yield address, Scope(Workspace(folder / "w"))


@pytest.fixture(autouse=True)
def _no_upload_waits(request):
    """Files share a server in no fixed order, and a test may end with an upload at review."""
    if "server" in request.fixturenames:
        for upload in waiting(request.getfixturevalue("server")[1].workspace):
            upload.discard()


@pytest.fixture
def empty_address(browser, tmp_path):
    with own_server(tmp_path) as address:
        yield address
