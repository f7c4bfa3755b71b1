"""The rule searches beside SubDisc and pysubgroup. Each time is the search alone."""

import json
from collections.abc import Iterator
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.comparisons import Ratio
from benchmarks.measuring import Bench
from benchmarks.peers import run_peer
from benchmarks.tables import ROWS, population
from core.rules.grid import Grid
from core.rules.ranks import Ranks
from core.rules.settings import Settings


def searches(bench: Bench) -> Iterator[Ratio]:
    bench.add(population(ROWS))
    folder, table = bench.folder, bench.study.people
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
        runs = [bench.run(f"rules s --all-rows {options}") for _ in range(5)]
        return {
            "seconds": median(r["seconds"] for r in runs),
            "wracc": max(r["wracc"] for r in runs[0]["rules"]),
        }

    def theirs(tool: str, file: str) -> dict[str, float]:
        return json.loads(run_peer("subgroups", folder / file, folder / "grid.json", tool))

    hotspot, exact = ours(""), ours("--method exact --best-by wracc --min-support 1 --min-improvement 0")
    beam, every = theirs("subdisc", "people.csv"), theirs("pysubgroup", "coded.csv")
    yield Ratio("HotSpot", hotspot["seconds"], "SubDisc", beam["seconds"], 10)
    for peer, found, target in (("pysubgroup", every, 300), ("SubDisc", beam, 2)):
        remark = f"Best WRAcc {exact['wracc']:.6f} against {found['wracc']:.6f}"
        yield Ratio("Exact best rules", exact["seconds"], peer, found["seconds"], target, remark)
