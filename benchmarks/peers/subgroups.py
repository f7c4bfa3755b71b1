"""Subgroup discovery by SubDisc and by pysubgroup: prints each one's seconds and best WRAcc.

subgroups.py TABLE.csv CONDITIONS.json subdisc|pysubgroup, where the table has predictors and `outcome`.
pysubgroup searches the conditions given. Loading the table and starting Java are not counted.
"""

import contextlib
import json
import math
import statistics
import sys
import time
from pathlib import Path

import pandas as pd

table = pd.read_csv(sys.argv[1])
for name in table.select_dtypes(["category", "string"]):
    table[name] = table[name].astype(object)
table["outcome"] = table["outcome"].map({0: "no", 1: "yes"}).astype(object)


def subdisc() -> dict[str, float]:
    import pysubdisc

    loaded, runs = pysubdisc.loadDataFrame(table), []
    for _ in range(4):
        search = pysubdisc.singleNominalTarget(loaded, "outcome", "yes")
        search.qualityMeasure, search.qualityMeasureMinimum = "WRACC", 0
        search.searchDepth, search.searchStrategyWidth = 3, 20
        search.numericStrategy, search.nrThreads = "NUMERIC_BEST", 2
        start = time.perf_counter()
        search.run(verbose=False)
        runs.append(time.perf_counter() - start)
    return {"seconds": statistics.median(runs[1:]), "wracc": float(search.asDataFrame()["Quality"].max())}


def pysubgroup() -> dict[str, float]:
    import pysubgroup as ps

    def selector(column: str, op: str, value: float) -> object:
        if op == "=":
            return ps.EqualitySelector(column, value)
        edge = math.nextafter(value, math.inf)  # its intervals are closed on the left
        return ps.IntervalSelector(column, *((-math.inf, edge) if op == "<=" else (edge, math.inf)))

    space = [selector(**condition) for condition in json.loads(Path(sys.argv[2]).read_text())]
    task = ps.SubgroupDiscoveryTask(
        table, ps.BinaryTarget("outcome", "yes"), space, result_set_size=100, depth=3, qf=ps.WRAccQF()
    )
    start = time.perf_counter()
    found = ps.DFS(ps.BitSetRepresentation).execute(task)
    return {"seconds": time.perf_counter() - start, "wracc": float(found.results[0][0])}


with contextlib.redirect_stdout(sys.stderr):
    result = {"subdisc": subdisc, "pysubgroup": pysubgroup}[sys.argv[3]]()
print(json.dumps(result))
