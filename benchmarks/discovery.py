"""Times the rule searches beside SubDisc and pysubgroup, patterns beside training, and both pages.

python -m benchmarks.discovery [peers] [pages]

SubDisc needs Java, and pysubgroup takes minutes.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from playwright.sync_api import Page, expect

from benchmarks.peers import run_peer
from benchmarks.timings import print_columns, seconds, shown
from core.demo.population import people
from core.rules.grid import Grid
from core.rules.ranks import Ranks
from core.rules.settings import Settings
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

ROWS = 229_620
TABLES = ((500, 24), (ROWS, 24), (1_000_000, 24), (5_000, 200), (ROWS, 200))
LONG_MS = 240_000
ANSWERED = """([selector, before]) => {
    const text = document.querySelector(selector)?.innerText;
    return text && text !== before && !text.includes("No list yet");
}"""


def population(rows: int, width: int = 24) -> pd.DataFrame:
    """Past 24, the predictors are noisy copies of the numbers, so that wide tables are hard to prune."""
    table = people(rows, seed=11).drop(
        columns=["patient_id", "aki", "liver_fat", "true_diabetes", "true_aki"]
    )
    # Under its own name, the practice would be taken for no predictor.
    table = table.rename(columns={"diabetes": "outcome", "practice": "area"})
    rng, numbers = np.random.default_rng(0), table.drop(columns="outcome").select_dtypes("number")
    sources = [numbers.iloc[:, k % numbers.shape[1]] for k in range(width - 24)]
    copies = {f"x{k}": (x + rng.normal(0, 2 * x.std(), rows)).round(1) for k, x in enumerate(sources)}
    return pd.concat([table, pd.DataFrame(copies)], axis=1)


def imported(folder: Path, table: pd.DataFrame) -> Callable[[str], dict]:
    def run(command: str) -> dict:
        words = [RISKMAP, *command.split(), "--workspace", "w", "--json"]
        return json.loads(subprocess.run(words, cwd=folder, check=True, capture_output=True).stdout)

    table.to_csv(folder / "people.csv", index=False)
    columns = run("import people.csv --study s --outcome outcome")["columns"]
    assert sum(column["role"] == "predictor" for column in columns) == table.shape[1] - 1
    return run


def peers(folder: Path) -> None:
    run = imported(folder, population(ROWS))
    table = Scope(Workspace(folder / "w")).study("s").people
    grid = Grid.of(Ranks.of(table), np.arange(len(table)), Settings().bins).conditions
    # The peer's ranges are for numbers, so an ordered category goes to it as the places of its levels.
    ordered = {c.name: c.levels for c in table.schema.predictors if c.ordered and len(c.levels) > 2}
    frame = pd.read_csv(folder / "people.csv")
    frame.assign(**{name: table.frame[name].cat.codes for name in ordered}).to_csv(
        folder / "coded.csv", index=False
    )
    conditions = [
        c.model_dump() | ({"value": ordered[c.column].index(c.value)} if c.column in ordered else {})
        for c in grid
    ]
    (folder / "grid.json").write_text(json.dumps(conditions))

    def ours(options: str) -> dict[str, float]:
        runs = [run(f"rules s --all-rows {options}") for _ in range(5)]
        return {
            "seconds": median(r["seconds"] for r in runs),
            "wracc": max(r["wracc"] for r in runs[0]["rules"]),
        }

    def theirs(tool: str, file: str) -> dict[str, float]:
        return json.loads(run_peer("subgroups", folder / file, folder / "grid.json", tool))

    found = {
        "HotSpot": ours(""),
        "Exact, by WRAcc, no limits": ours(
            "--method exact --best-by wracc --min-support 1 --min-improvement 0"
        ),
        "Exact, its defaults": ours("--method exact"),
        "SubDisc": theirs("subdisc", "people.csv"),
        "pysubgroup": theirs("pysubgroup", "coded.csv"),
    }
    print(
        f"{len(grid)} conditions\n\n"
        "| Search | Time | SubDisc / it | pysubgroup / it | Best WRAcc |\n|---|---|---|---|---|"
    )
    for name, own in found.items():
        ratios = (f"{found[peer]['seconds'] / own['seconds']:,.1f}" for peer in ("SubDisc", "pysubgroup"))
        print(f"| {name} | {shown(own['seconds'])} | {' | '.join(ratios)} | {own['wracc']:.6f} |", flush=True)


def in_browser(page: Page, address: str) -> dict[str, str]:
    def until_changed(selector: str, act: Callable[[], object]) -> float:
        before = "".join(page.locator(selector).all_inner_texts())
        start = time.perf_counter()
        act()
        page.wait_for_function(ANSWERED, arg=[selector, before], timeout=LONG_MS)
        duration = time.perf_counter() - start
        page.wait_for_timeout(1_000)
        return duration

    page.goto(f"{address}/rules?study=s")
    expect(page.locator(".tiles")).to_be_visible(timeout=LONG_MS)
    page.wait_for_timeout(1_000)
    page.select_option("#editor-on", "SK")
    listed, opened = "#list-of-rules-body", "#inspector-sentence"
    steps = {
        "Open a rule": (opened, page.locator(".rule-name").nth(1).click),
        "Add a condition": (opened, page.locator("#editor-add").click),
        "Change its value": (opened, partial(page.get_by_label("Value of SK").last.fill, "4.05")),
        "HotSpot for the other class": (
            listed,
            partial(page.select_option, "#search-level", label="Not a case"),
        ),
        "": (listed, partial(page.select_option, "#search-level", label="Case")),
        "The exact search": (listed, page.get_by_text("Every combination").click),
        "Where is the model wrong?": (listed, page.get_by_text("Where is the model").click),
        "Open Patterns": ("#patterns-body", page.get_by_role("link", name="Patterns").click),
    }
    figures = {label: shown(until_changed(*step)) for label, step in steps.items()}
    del figures[""]
    return figures


def pages() -> None:
    columns = {}
    for rows, width in TABLES:
        print(f"Timing {rows:,} × {width}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            run = imported(folder, population(rows, width))
            commands = ("train s", "patterns s", "rules s", "rules s --method exact")
            figures = {
                f"`riskmap {c.replace(' s', '', 1)}`": shown(seconds(partial(run, c))) for c in commands
            }
            serve = [RISKMAP, "serve", "--port", "0", "--workspace", str(folder / "w")]
            with serving(serve, folder / "log") as address, chromium() as program:
                columns[f"{rows:,} × {width}"] = figures | in_browser(Dashboard(program).page, address)
    print_columns(columns)


def main() -> None:
    wanted = sys.argv[1:] or ["peers", "pages"]
    if "peers" in wanted:
        with tempfile.TemporaryDirectory() as name:
            peers(Path(name))
    if "pages" in wanted:
        pages()


if __name__ == "__main__":
    main()
