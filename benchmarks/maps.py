"""Times the map beside Plotly Express, UMAP beside umap-learn's full fit, and the map and patient pages.

python -m benchmarks.maps [responses] [umap] [pages]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import plotly.express as px
from playwright.sync_api import expect
from scipy.spatial import KDTree

from app.factory import create_server
from benchmarks.discovery import ROWS, imported, population
from benchmarks.peers import run_peer
from benchmarks.timings import SIZES, print_columns, seconds, shown
from core.analysis.plane import places
from core.analysis.risks import risks
from core.base import Floats, unwatched
from core.data.cohort import Cohort, Design
from core.data.conditions import Condition
from core.data.table import Table
from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.projections.factors import find_factors, for_distances, standardise
from core.projections.umap import embed
from core.reading.files import read_sheet
from core.workspace.cohorts import save_cohort
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.browser.dashboard import PLOT, Dashboard, chromium
from tests.support import RISKMAP, serving

AGES = range(30, 52, 2)
NEIGHBOURS, JUDGED = 15, 2_000
TABLES = (*((rows, 24) for rows in SIZES), (5_000, 300))
LONG_MS = 240_000
PICTURE = f"{PLOT}.layout.shapes?.[0].x1.toString().concat({PLOT}.data.map((t) => t.marker.color))"


def responses(folder: Path) -> dict[str, str]:
    """Ours is the whole request, through Flask and Dash. The recipe's is only its three calls."""
    imported(folder, population(SIZES[-1]))("train s")
    scope = Scope(Workspace(folder / "w"))
    study, client = scope.study("s"), create_server(scope.workspace, local_host="localhost").test_client()
    frame = places(study, Design()).assign(risk=risks(study), age=study.people.frame["age"])
    frame["number"] = frame["id"].astype(int)
    drawing = next(c for c in client.get("/_dash-dependencies").json if "map-drawing.data" in c["output"])
    keys = {
        age: save_cohort(study, Cohort(conditions=(Condition(column="age", op=">=", value=age),)))
        for age in AGES
    }

    def ours(age: int) -> bytes:
        shown_study = {"path": "/", "study": "s", "version": 1}
        values = {"shown": shown_study, "cohort": keys[age], "map-projection": "pca", "map-colour": "risk"}
        parts = (output.split(".") for output in drawing["output"].strip(".").split("..."))
        request = {
            "output": drawing["output"],
            "outputs": [{"id": name, "property": part} for name, part in parts],
            "changedPropIds": ["cohort.data"],
            **{
                kind: [d | {"value": values.get(d["id"])} for d in drawing[kind]]
                for kind in ("inputs", "state")
            },
        }
        return client.post("/_dash-update-component", json=request).data

    def plain(ids: str, age: int) -> str:
        return px.scatter(frame[frame["age"] >= age], "x", "y", color="risk", hover_name=ids).to_json()

    assert f"cover all {(frame['age'] >= AGES[0]).sum():,}".encode() in ours(AGES[0])
    draws = {
        "Riskmap": ours,
        "The recipe, with ids as text": partial(plain, "id"),
        "The recipe, with ids as numbers": partial(plain, "number"),
    }
    sizes = {name: len(draw(AGES[0])) / 1e6 for name, draw in draws.items()}
    rounds = [
        {name: median(seconds(partial(draw, age)) for age in AGES) for name, draw in draws.items()}
        for _ in range(3)
    ]
    times = pd.DataFrame(rounds).median()
    return {
        n: f"{1000 * times[n]:.1f} ms ({times[n] / times['Riskmap']:.1f}×), {sizes[n]:.2f} MB" for n in draws
    }


def trustworthiness(Z: Floats, points: Floats) -> float:
    """As scikit-learn defines it, for a sample of people, with their neighbours ranked among everyone."""
    judged, lengths, excess = (
        np.random.default_rng(0).choice(len(Z), JUDGED, replace=False),
        (Z**2).sum(axis=1),
        0,
    )
    for i, near in zip(judged, KDTree(points).query(points[judged], NEIGHBOURS + 1)[1], strict=True):
        apart = lengths - 2 * Z @ Z[i]
        ranks = (apart < apart[near[near != i][:NEIGHBOURS], None]).sum(axis=1)
        excess += (ranks - NEIGHBOURS).clip(min=0).sum()
    return float(1 - 2 * excess / (JUDGED * NEIGHBOURS * (2 * len(Z) - 3 * NEIGHBOURS - 1)))


def umaps(folder: Path, table: Table) -> dict[str, str]:
    columns, X = table.schema.predictors, table.matrix()
    Z = np.ascontiguousarray(standardise(for_distances(find_factors(X, columns)), X, np.float32))
    np.save(folder / "factors.npy", Z)
    ours = partial(embed, X, columns, [1] * len(columns), np.arange(len(X)), unwatched)
    points, duration = ours()[0], median(seconds(ours) for _ in range(3))
    figures = {"Riskmap": f"{shown(duration)}, {trustworthiness(Z, points):.3f}"}
    for pipeline in ("default", "new"):
        theirs = float(run_peer("embedding", folder / "factors.npy", folder / "points.npy", pipeline))
        trust = trustworthiness(Z, np.load(folder / "points.npy"))
        figures[f"umap-learn, {pipeline}"] = f"{shown(theirs)} ({theirs / duration:.1f}×), {trust:.3f}"
    return figures


def in_browser(board: Dashboard, address: str, rows: int) -> dict[str, str]:
    page = board.page

    def until_drawn(act: Callable[[], object]) -> float:
        board.settle()
        before, start = page.evaluate(PICTURE), time.perf_counter()
        act()
        page.wait_for_function(f"(before) => ({PICTURE} ?? before) !== before", arg=before, timeout=LONG_MS)
        return time.perf_counter() - start

    def until_changed(selector: str, act: Callable[[], object]) -> float:
        board.settle()
        before = "".join(page.locator(selector).all_text_contents())
        start = time.perf_counter()
        act()
        page.wait_for_function(
            "([selector, before]) => (document.querySelector(selector)?.textContent || before) !== before",
            arg=[selector, before],
            timeout=LONG_MS,
        )
        return time.perf_counter() - start

    def find(row: int) -> float:
        page.fill("#find-id", str(row))
        return until_changed("#whatif-changes", partial(page.press, "#find-id", "Enter"))

    def zoom(name: str) -> float:
        return until_drawn(page.get_by_role("button", name=name).click)

    board.open(f"{address}/?study=s")
    times = {
        "Zoom": median(zoom(name) for name in ("Zoom in", "Zoom in", "Show the whole map")),
        "Colour by a column": until_drawn(partial(page.select_option, "#map-colour", "column:bmi")),
    }
    board.lasso([(-1, -1), (2, -1), (0, 2)])
    times["Lasso, until it is put in words"] = seconds(page.locator(".traits li").first.wait_for)
    board.press("Add similar people")
    times["Add similar people"] = until_changed("#cohort-size", page.locator("#widen-apply").click)
    page.goto(f"{address}/?study=s")
    board.ready()
    board.press("Factors")
    expect(page.locator(".scores")).to_contain_text("Nearest neighbours", timeout=LONG_MS)
    times["Re-weight a factor"] = until_drawn(partial(page.locator(".weights input").first.fill, "3"))
    times["UMAP, as a job"] = until_drawn(partial(page.select_option, "#map-projection", "umap"))
    page.get_by_role("link", name="Patient").click()
    page.locator("#patient-body table").wait_for(timeout=LONG_MS)
    times["Open the first patient"] = find(1)
    times["Open another"] = median(find(row) for row in np.linspace(2, rows, 5).astype(int))
    age = page.locator(".dials label", has_text="Age").locator("input")
    times["What if, after 300 ms for typing"] = median(
        until_changed("#whatif-changes", partial(age.fill, str(years))) for years in (33, 61, 47)
    )
    return {label: shown(duration) for label, duration in times.items()}


def pages(folder: Path, rows: int, width: int) -> dict[str, str]:
    run = imported(folder, population(rows, width))
    run("train s")
    commands = ("map s --out places.csv", "map s --projection umap --out places.csv", "patient s 1")
    figures = {f"`riskmap {c.replace(' s', '', 1)}`": shown(seconds(partial(run, c))) for c in commands}
    serve = [RISKMAP, "serve", "--port", "0", "--workspace", str(folder / "w")]
    with serving(serve, folder / "log") as address, chromium() as program:
        return figures | in_browser(Dashboard(program), address, rows)


def main() -> None:
    def in_folder(work: Callable[..., dict[str, str]], *arguments: object) -> dict[str, str]:
        with tempfile.TemporaryDirectory() as name:
            return work(Path(name), *arguments)

    def table(folder: Path, frame: pd.DataFrame) -> Table:
        frame.to_parquet(folder / "t.parquet")
        return Draft(read_sheet(folder / "t.parquet"), Choices(outcome=frame.columns[-1])).table()

    wanted = sys.argv[1:] or ["responses", "umap", "pages"]
    if "responses" in wanted:
        print_columns({f"{SIZES[-1]:,}": in_folder(responses)})
    if "umap" in wanted:
        frames = {"Simulated": population(ROWS)}
        if reference := os.environ.get("RISKMAP_REFERENCE_DATA"):
            frames["`brfss`"] = pd.read_parquet(Path(reference) / "studies" / "brfss.parquet")
        print_columns({name: in_folder(lambda f, t: umaps(f, table(f, t)), t) for name, t in frames.items()})
    if "pages" in wanted:
        print_columns({f"{rows:,} × {width}": in_folder(pages, rows, width) for rows, width in TABLES})


if __name__ == "__main__":
    main()
