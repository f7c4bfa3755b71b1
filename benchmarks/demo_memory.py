"""The memory of the Procfile's server while a visitor opens every page, and then asks for jobs.

RISKMAP_DEMO_WORKSPACE=FOLDER riskmap demo --prepare
RISKMAP_DEMO_WORKSPACE=FOLDER python -m benchmarks.demo_memory

It is the sum over gunicorn's processes and the job worker of their resident sizes, on Linux.
"""

import os
import tempfile
from pathlib import Path

from app.factory import PAGES
from benchmarks.measuring import watching_memory
from core.demo.studies import EXAMPLES
from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving


def main() -> None:
    command = (Path(__file__).parents[1] / "Procfile").read_text().removeprefix("web: ")
    path = f"{Path(RISKMAP).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PORT": "0", "HOST": "127.0.0.1", "PATH": path}
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(["sh", "-c", f"exec {command}"], Path(folder) / "log", env=environment) as address,
        chromium() as browser,
        watching_memory() as seen,
    ):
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
        print(f"Browsing: at most {max(seen):.0f} MB")

        visit("/", "kidney")
        board.add_filter("Age", at_least=30 + os.getpid() % 1000 / 100)
        board.settle()
        for page, job in (("Lab panels", "panels"), ("Models", "contest")):
            board.go_to(page)
            if job == "contest":
                board.page.locator("#models-basis").get_by_text("This cohort").click()
            board.expect(f"#{job}-job").to_be_visible()
            board.expect(f"#{job}-job").to_be_hidden(timeout=300_000)
        print(f"With jobs: at most {max(seen):.0f} MB")


if __name__ == "__main__":
    main()
