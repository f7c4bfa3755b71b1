"""Every speed target, side by side with its peer. It takes about 40 minutes.

RISKMAP_REFERENCE_DATA=FOLDER python -m benchmarks.targets [NAME ...]

SubDisc needs Java. Only `model` needs the reference data. `accuracy` is run only when it is named.
"""

import sys

from benchmarks import accuracy
from benchmarks.comparisons import HEADER, dashboard, maps, model, panels, rules, starting
from benchmarks.measuring import new_bench

COMPARISONS = {
    "dashboard": dashboard.first_look,
    "threshold": dashboard.threshold,
    "filter": maps.filtering,
    "rules": rules.searches,
    "panels": panels.models,
    "model": model.folds,
    "umap": maps.umap,
    "start": starting.starts,
}


def main() -> None:
    wanted = sys.argv[1:] or list(COMPARISONS)
    if set(wanted) - {*COMPARISONS, "accuracy"}:
        sys.exit(f"The names are {', '.join(COMPARISONS)} and accuracy.")
    print(HEADER)
    for name in (name for name in wanted if name in COMPARISONS):
        with new_bench() as bench:
            for ratio in COMPARISONS[name](bench):
                print(ratio, flush=True)
    if "accuracy" in wanted:
        accuracy.main()


if __name__ == "__main__":
    main()
