"""Times every feature, cold and warm, through the command line and through Chromium.

RISKMAP_REFERENCE_DATA=FOLDER python -m benchmarks.features [TABLE ...]

The last two tables are real, and need the reference data.
"""

import os
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks.measuring import Bench, new_bench, print_columns, shown
from benchmarks.pages import number_of, time_pages
from benchmarks.tables import MILLION, ROWS, population, write_people
from core.analysis.labs.tests import lab_tests
from tests.browser.dashboard import chromium

SIMULATED = {"500": (500, 24), "229,620": (ROWS, 24), "1,000,000": (MILLION, 24), "5,000x300": (5_000, 300)}
REAL = {
    "diabetes_130": ("--sheet diabetic_data.csv", "--outcome readmitted --positive '<30'"),
    "ilpd": ("", "--outcome Selector --positive 1"),
}


def files(bench: Bench, table: str) -> tuple[str, str, str]:
    """This extract and the next, each with how it is read; and the outcome."""
    if table in REAL:
        (path,) = (Path(os.environ["RISKMAP_REFERENCE_DATA"]) / "raw" / table).resolve().iterdir()
        return *[f"{shlex.quote(str(path))} {REAL[table][0]}"] * 2, REAL[table][1]
    rows, width = SIMULATED[table]
    for name, first in (("first.csv", 0), ("next.csv", rows // 10)):
        write_people(bench.folder / name, rows, partial(population, width=width), first)
    return "first.csv", "next.csv", "--outcome outcome"


def measure(bench: Bench, table: str) -> list[dict[str, str]]:
    """A command is cold on a study that has only been trained, and warm when it is run again."""
    first, later, outcome = files(bench, table)
    commands = {
        "import": [bench.time(f"import {first} --study s {outcome}")],
        "train": [bench.time("train s")],
    }
    study = bench.study
    (column, values), capacity = number_of(study), max(10, len(study.people) // 50)
    where = shlex.quote(f"{column.name} >= {values[1]}")
    commands["adopt"] = [bench.time(f"adopt s --capacity {capacity} --reason timing")]
    shutil.copytree(bench.folder / "w", bench.folder / "browsed")
    asked = {
        "score": "score s --out risks.csv",
        "score FILE": f"score s {later} --out risks.csv",
        "threshold": "threshold s --at 0.2",
        "map": "map s --out places.csv",
        "map --projection umap": "map s --projection umap --out places.csv",
        "patient": f"patient s {study.people.ids.iloc[0]}",
        "rules": "rules s",
        "rules --method exact": "rules s --method exact",
        "patterns": "patterns s",
        **({"panels": "panels s"} if lab_tests(study) else {}),
        "partitions": "partitions s",
        "compare": f"compare s --where {where}",
        "calls": "calls s --out calls.csv",
        "report": "report s --out report.html",
        "export": "export s --out rows.csv",
        "backup": "backup --out backup.zip",
    }
    commands |= {name: [bench.time(command) for _ in range(2)] for name, command in asked.items()}
    with bench.serving("browsed") as address, chromium() as browser:
        cold, warm = time_pages(browser, address, study)
    if later != first:
        commands["refresh"] = [bench.time(f"refresh s {later}")]
    return [
        {f"`{name}`": " / ".join(map(shown, times)) for name, times in commands.items()},
        {step: f"{shown(cold[step])} / {shown(warm[step])}" for step in cold},
    ]


def main() -> None:
    found = {}
    for table in sys.argv[1:] or [*SIMULATED, *REAL]:
        with new_bench() as bench:
            found[table] = measure(bench, table)
        print(table, found[table], file=sys.stderr)
    for part in range(2):
        print_columns({table: figures[part] for table, figures in found.items()})


if __name__ == "__main__":
    main()
