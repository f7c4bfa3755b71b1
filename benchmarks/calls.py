"""Times the screening loop on simulated populations, through the command line and through Chromium.

python -m benchmarks.calls [ROWS ...]
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.timings import SIZES, print_columns, seconds, shown
from core.demo.population import people
from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

LEFT_OUT = ["true_diabetes", "true_aki", "aki", "liver_fat"]


def commands(folder: Path, rows: int) -> dict[str, str]:
    def run(command: str) -> None:
        subprocess.run(
            [RISKMAP, *command.split(), "--workspace", "w"], cwd=folder, check=True, capture_output=True
        )

    everyone = people(rows + rows // 10, seed=11).drop(columns=LEFT_OUT)
    everyone[:rows].to_csv(folder / "first.csv", index=False)
    everyone[-rows:].to_csv(folder / "next.csv", index=False)
    run("import first.csv --study s --outcome diabetes")
    run("train s")
    asked = {
        "`riskmap adopt`, for 2% of the people": f"adopt s --capacity {rows // 50} --reason timing",
        "`riskmap calls`, as CSV": "calls s --out calls.csv",
        "`riskmap calls`, as Excel": "calls s --out calls.xlsx",
        "`riskmap refresh`, a tenth of them new": "refresh s next.csv",
        "`riskmap report`": "report s --out report.html",
        "`riskmap backup`": "backup --out backup.zip",
    }
    return {label: shown(seconds(partial(run, command))) for label, command in asked.items()}


def browser(folder: Path) -> dict[str, str]:
    command = [RISKMAP, "serve", "--port", "0", "--workspace", str(folder / "w")]
    with serving(command, folder / "log") as address, chromium() as program:
        board = Dashboard(program)
        page = board.page
        page.goto(f"{address}/studies")
        board.settle()

        def visit(name: str, drawn: str) -> None:
            page.get_by_role("link", name=name, exact=True).click()
            page.locator(drawn).first.wait_for(timeout=120_000)

        def save() -> None:
            title = page.inner_text(".offcanvas-title")
            page.get_by_role("button", name="Save and next").click()
            page.wait_for_function(
                "(was) => document.querySelector('.offcanvas-title').innerText !== was", arg=title
            )

        places = {"Call list": ".call-table", "Policy": "#adopt-sentence", "Refresh": "#validation-sentence"}
        figures = {
            f"Open {name}, first after a start": shown(seconds(partial(visit, name, drawn)))
            for name, drawn in places.items()
        }
        board.settle()
        figures["Open Call list again"] = shown(seconds(partial(visit, "Call list", ".call-table")))
        page.locator(".call-table button").first.click()
        saves = []
        for _ in range(5):
            board.settle()
            page.locator(".outcomes").get_by_text("Booked").click()
            saves.append(seconds(save))
        return figures | {"Save a call, until the next person is shown": shown(median(saves))}


def main() -> None:
    columns = {}
    for rows in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as name:
            columns[f"{rows:,}"] = commands(Path(name), rows) | browser(Path(name))
    print_columns(columns)


if __name__ == "__main__":
    main()
