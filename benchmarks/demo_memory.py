"""The memory of the Procfile's server while a visitor opens every page, and then asks for jobs.

RISKMAP_DEMO_WORKSPACE=FOLDER riskmap demo --prepare
RISKMAP_DEMO_WORKSPACE=FOLDER python -m benchmarks.demo_memory

It is the sum over gunicorn's processes and the job worker of their resident sizes, on Linux.
"""

import os
import re
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from app.factory import PAGES
from core.demo.studies import EXAMPLES
from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

MARK = f"RISKMAP_MEASURED={os.getpid()}"


def megabytes() -> tuple[float, int]:
    """Of the processes that inherited the mark, and how many they are."""
    sizes = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if MARK.encode() in (process / "environ").read_bytes():
                sizes += map(int, re.findall(r"^Rss: +(\d+)", (process / "smaps_rollup").read_text(), re.M))
    return sum(sizes) / 1024, len(sizes)


def main() -> None:
    command = (Path(__file__).parents[1] / "Procfile").read_text().removeprefix("web: ")
    path = f"{Path(RISKMAP).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PORT": "0", "HOST": "127.0.0.1", "PATH": path} | dict([MARK.split("=")])
    seen: list[tuple[float, int]] = []

    def sample() -> None:
        while True:
            seen.append(megabytes())
            time.sleep(0.1)

    with (
        tempfile.TemporaryDirectory() as folder,
        serving(["sh", "-c", f"exec {command}"], Path(folder) / "log", env=environment) as address,
        chromium() as browser,
    ):
        threading.Thread(target=sample, daemon=True).start()
        board = Dashboard(browser)

        def visit(page: str, study: str) -> None:
            board.page.goto(f"{address}{page}?study={study}")
            board.page.locator("main h1").wait_for()
            board.settle()

        for example in EXAMPLES:
            for page in PAGES:
                visit(page.path, example.name)
            visit("/patient", example.name)
            if example.name != "kidney":
                board.page.locator("#patient-body tbody button").first.click()
            visit("/", example.name)
            board.add_filter("Age", at_least=47)
            board.settle()
        visit("/refresh", "network")
        board.press("Add next month’s simulated extract")
        print("Browsing: at most {:.0f} MB in {} processes".format(*max(seen)))

        visit("/", "kidney")
        board.add_filter("Age", at_least=30 + os.getpid() % 1000 / 100)
        board.settle()
        for page, job in (("Lab panels", "panels"), ("Models", "contest")):
            board.go_to(page)
            if job == "contest":
                board.page.locator("#models-basis").get_by_text("This cohort").click()
            board.expect(f"#{job}-job").to_be_visible()
            board.expect(f"#{job}-job").to_be_hidden(timeout=300_000)
        print("With jobs: at most {:.0f} MB in {} processes".format(*max(seen)))


if __name__ == "__main__":
    main()
