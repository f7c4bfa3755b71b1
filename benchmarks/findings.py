"""Whether rules and patterns find what was planted, and nothing in noise: python -m benchmarks.findings"""

import tempfile
from pathlib import Path

import numpy as np

from core.analysis.rules.listing import Rule, confirm
from core.analysis.rules.query import Query
from core.analysis.rules.searching import search_half
from core.analysis.rules.target import Target
from core.data.conditions import describe_all
from core.data.table import Table
from core.demo.population import people
from core.demo.studies import EXAMPLES
from core.rules.settings import Settings
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from core.workspace.study import Study
from tests.planted import COMMON, RARE, patterns_of, planted
from tests.support import table_of

SHUFFLES = 1_000
SEEDS = 200
SEARCHES = {
    "HotSpot": (Query(), True),
    "HotSpot, every rule": (Query(), False),
    "Exact": (Query(settings=Settings(method="exact")), True),
}


def rules_of(study: Study, query: Query, short: bool = True) -> tuple[Rule, ...]:
    return confirm(study, query, search_half(study, query), short=short).rules


def shuffled(scope: Scope) -> None:
    table, rng, runs = EXAMPLES[0].table(), np.random.default_rng(0), []
    name = table.schema.outcome.column
    for _ in range(SHUFFLES):
        frame = table.frame.assign(**{name: table.frame[name].array[rng.permutation(len(table))]})
        study = scope.add_version("shuffled", Table.of(table.schema, frame), source="")
        runs.append([any(r.verdict == "confirmed" for r in rules_of(study, *s)) for s in SEARCHES.values()])
    for search, confirming in zip(SEARCHES, np.array(runs).T, strict=True):
        print(f"{search} confirms in {confirming[:100].sum()} of 100, {confirming.sum()} of {SHUFFLES}")


def missed_by_an_additive_model(scope: Scope) -> None:
    frame = people(229_620, seed=11).drop(columns=["aki", "liver_fat", "true_diabetes", "true_aki"])
    study = scope.add_version("population", table_of(frame, outcome="diabetes"), source="")
    for rule in rules_of(study, Query(target=Target(model="logistic")))[:4]:
        rates = f"{rule.cover.confidence:.1%} against {rule.cover.predicted:.1%}"
        print(f"{describe_all(rule.conditions, study.schema.columns)}: {rates}, {rule.verdict}")


def planted_patterns() -> None:
    runs = [patterns_of(*planted(seed)) for seed in range(SEEDS)]
    noise = [patterns_of(*planted(seed, noise_only=True)) for seed in range(SEEDS)]
    for seeds in (20, SEEDS):
        common = sum(pattern in found for found in runs[:seeds] for pattern in COMMON)
        rare, false = sum(RARE in found for found in runs[:seeds]), sum(map(len, noise[:seeds]))
        print(f"{seeds} seeds: common {common} of {len(COMMON) * seeds}, rare {rare}, from noise {false}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scope = Scope(Workspace(Path(folder) / "w", create=True))
        shuffled(scope)
        missed_by_an_additive_model(scope)
    planted_patterns()


if __name__ == "__main__":
    main()
