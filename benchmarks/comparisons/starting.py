"""How soon Riskmap answers, beside the time that its libraries take to import."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median
from urllib.request import urlopen

from benchmarks.comparisons import Ratio
from benchmarks.measuring import Bench, seconds
from tests.support import RISKMAP, serving

RUNS = 5
IMPORTS = "Importing Dash, pandas and scikit-learn"


def starts(bench: Bench) -> Iterator[Ratio]:
    environment = os.environ | {"RISKMAP_DEMO_WORKSPACE": str(bench.folder / "demo")}

    def demo() -> float:
        start = time.perf_counter()
        with (
            serving([RISKMAP, "demo", "--port", "0"], bench.folder / "log", env=environment) as address,
            urlopen(f"{address}/health"),
        ):
            return time.perf_counter() - start

    def whole(*command: str) -> float:
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True))

    first = demo()
    rounds = [
        (demo(), whole(sys.executable, "-c", "import dash, pandas, sklearn"), whole(RISKMAP, "--help"))
        for _ in range(RUNS)
    ]
    again, imports, helping = map(median, zip(*rounds, strict=True))
    yield Ratio("A second `riskmap demo`", again, IMPORTS, imports, 0.5, f"The first takes {first:.0f} s")
    yield Ratio("`riskmap --help`", helping, IMPORTS, imports, 1)
