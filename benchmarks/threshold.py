"""A move of the Threshold page's slider beside explainerdashboard's, and the data that the page loads.

python -m benchmarks.threshold [ROWS ...]
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.peers import run_peer
from benchmarks.timings import SETTLE_MS, SIZES, print_columns, seconds, shown
from core.analysis.risks import train
from core.base import unwatched
from core.demo.population import people
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving, table_of

MOVES = 30
# From the pointer's event until the browser has painted the frame that holds the new sentence.
WATCH = """() => {
    window.delays = [];
    let moved;
    document.addEventListener("pointermove", () => (moved = performance.now()), true);
    new MutationObserver(() => {
        const start = moved;
        requestAnimationFrame(() => setTimeout(() => delays.push((performance.now() - start) / 1000)));
    }).observe(document.getElementById("threshold-sentence"), {characterData: true, subtree: true});
}"""


def drag(board: Dashboard) -> float:
    page = board.page
    page.get_by_role("slider").hover()
    (thumb,) = board.boxes("[role=slider]")
    page.mouse.down()
    page.wait_for_timeout(SETTLE_MS)
    page.evaluate(WATCH)
    for step in range(1, MOVES + 1):
        page.mouse.move(thumb["x"] + 10 + 4 * step, thumb["y"] + 5)
        page.wait_for_timeout(150)
    page.mouse.up()
    return median(page.evaluate("delays"))


def measure(rows: int, folder: Path) -> dict[str, str]:
    table = table_of(
        people(rows, seed=7).drop(columns=["true_diabetes", "true_aki", "aki", "liver_fat"]),
        outcome="diabetes",
    )
    train(Scope(Workspace(folder / "w", create=True)).add_version("s", table, source="simulated"), unwatched)
    predictors = table.frame[[column.name for column in table.schema.predictors]]
    predictors.assign(outcome=table.case).to_parquet(folder / "table.parquet")
    peer = json.loads(run_peer("explainer", folder / "table.parquet"))

    command = [RISKMAP, "serve", "--port", "0", "--workspace", str(folder / "w")]
    with serving(command, folder / "log") as address, chromium() as program:
        board = Dashboard(program)
        page, start = board.page, time.perf_counter()
        page.goto(f"{address}/threshold")
        for last in (".quarters .scatterlayer path", ".gauge[data-known]", ".rival table"):
            page.locator(last).first.wait_for(state="attached")
        opened = time.perf_counter() - start
        board.settle()
        answers = [request.response() for request in board.requests if "_dash-update" in request.url]
        loaded = sum(len(answer.body()) for answer in answers if answer and answer.status == 200)
        move = drag(board)

        def set_capacity() -> None:
            page.get_by_role("button", name="Set the threshold").click()
            page.wait_for_function("/To call: (4[678]\\d|0) |call everyone/.test(document.body.innerText)")

        def compare_models() -> None:
            page.get_by_role("link", name="Models").click()
            page.locator(".variants tr:last-child .estimate").first.wait_for(timeout=3_600_000)
            board.expect("#contest-job").to_be_hidden(timeout=3_600_000)

        return {
            "Open the Threshold page, first after a start": shown(opened),
            "Data that it loads": f"{loaded / 1e6:.2f} MB",
            "Move the slider, until the page is painted": shown(move),
            "explainerdashboard's recomputing": f"{shown(peer['seconds'])}, {peer['bytes'] / 1e6:.1f} MB",
            "Ratio": f"{peer['seconds'] / move:.0f}×",
            "Set a capacity": shown(seconds(set_capacity)),
            "Open Models, until 9 models and 4 variants are trained": shown(seconds(compare_models)),
        }


def main() -> None:
    columns = {}
    for rows in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as name:
            columns[f"{rows:,}"] = measure(rows, Path(name))
    print_columns(columns)


if __name__ == "__main__":
    main()
