"""The simulated tables that the benchmarks share."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.exporting import write_table
from core.demo.population import people

ROWS = 229_620
MILLION = 1_000_000
ROWS_AT_ONCE = 500_000


def population(rows: int, seed: int = 11, width: int = 24) -> pd.DataFrame:
    """Predictors and `outcome`. Those past 24 are noisy copies of the numbers, which are hard to prune."""
    table = people(rows, seed).drop(columns=["patient_id", "aki", "liver_fat", "true_diabetes", "true_aki"])
    # Under its own name, the practice would be taken for no predictor.
    table = table.rename(columns={"diabetes": "outcome", "practice": "area"})
    rng, numbers = np.random.default_rng(0), table.drop(columns="outcome").select_dtypes("number")
    sources = [numbers.iloc[:, k % numbers.shape[1]] for k in range(width - 24)]
    copies = {f"x{k}": (x + rng.normal(0, 2 * x.std(), rows)).round(1) for k, x in enumerate(sources)}
    return pd.concat([table, pd.DataFrame(copies)], axis=1)


def write_people(path: Path, rows: int, make: Callable[[int, int], pd.DataFrame], first: int = 0) -> None:
    """A CSV file of any length, with ids from `first`. `make` takes a number of rows and a seed."""
    part = path.with_name("part.csv")
    with path.open("wb") as whole:
        for start in range(0, rows, ROWS_AT_ONCE):
            table = make(min(ROWS_AT_ONCE, rows - start), first + start + 23)
            table.insert(0, "patient_id", (table.index + first + start).astype("str").str.zfill(9))
            write_table(table, part)
            with part.open("rb") as lines:
                if start:
                    lines.readline()
                shutil.copyfileobj(lines, whole)
