"""A filter of the map beside Plotly Express, and UMAP beside umap-learn's full fit."""

from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
import plotly.express as px
from scipy.spatial import KDTree

from app.factory import create_server
from benchmarks.comparisons import Ratio
from benchmarks.measuring import Bench, seconds
from benchmarks.peers import run_peer
from benchmarks.tables import MILLION, ROWS, population
from core.analysis.plane import places
from core.analysis.risks import risks
from core.base import Floats, unwatched
from core.data.cohort import Cohort, Design
from core.data.conditions import Condition
from core.projections.factors import find_factors, for_distances, standardise
from core.projections.umap import embed
from core.workspace.cohorts import save_cohort

AGES = range(30, 52, 2)
NEIGHBOURS, JUDGED = 15, 2_000


def filtering(bench: Bench) -> Iterator[Ratio]:
    """Ours is the whole request, through Flask and Dash. The recipe's is only its three calls."""
    bench.add(population(MILLION))
    bench.run("train s")
    study = bench.study
    client = create_server(study.workspace, local_host="localhost").test_client()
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
    draws = {"Riskmap": ours, "text": partial(plain, "id"), "numbers": partial(plain, "number")}
    sizes = {name: len(draw(AGES[0])) / 1e6 for name, draw in draws.items()}
    rounds = [
        {name: median(seconds(partial(draw, age)) for age in AGES) for name, draw in draws.items()}
        for _ in range(3)
    ]
    times = pd.DataFrame(rounds).median()
    for ids in ("text", "numbers"):
        size, peer = f"{sizes['Riskmap']:.2f} MB against {sizes[ids]:.0f} MB", f"Plotly Express, ids as {ids}"
        yield Ratio(
            "Filter a map of a million", times["Riskmap"], peer, times[ids], 20, size, sizes["Riskmap"] < 2
        )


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


def umap(bench: Bench) -> Iterator[Ratio]:
    bench.add(population(ROWS))
    folder, table = bench.folder, bench.study.people
    columns, X = table.schema.predictors, table.matrix()
    Z = np.ascontiguousarray(standardise(for_distances(find_factors(X, columns)), X, np.float32))
    np.save(folder / "factors.npy", Z)
    ours = partial(embed, X, columns, [1] * len(columns), np.arange(len(X)), unwatched)
    points, duration = ours()[0], median(seconds(ours) for _ in range(3))
    own = trustworthiness(Z, points)
    for pipeline in ("default", "new"):
        theirs = float(run_peer("embedding", folder / "factors.npy", folder / "points.npy", pipeline))
        trust = trustworthiness(Z, np.load(folder / "points.npy"))
        remark = f"Trustworthiness {own:.3f} against {trust:.3f}"
        yield Ratio(
            "UMAP", duration, f"umap-learn, {pipeline} pipeline", theirs, 10, remark, own > trust - 0.03
        )
