"""A model for each listed group. A job measures them all; any one is trained again when it is wanted."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from core.analysis.labs.groups import Holdings, Query, holdings
from core.base import Frozen, Progress
from core.data.bitsets import count
from core.evaluation.performance import Estimate
from core.evaluation.rates import Rate
from core.labs.eclat import Group
from core.labs.training import PanelModel, Tuning, fit_panel
from core.workspace.kept import keep
from core.workspace.study import Study
from core.workspace.viewer import Viewer

MEASURE = "panels"
FOLDER = "answers"
SAVE_SECONDS = 1.0


class Panel(Frozen):
    tests: tuple[str, ...]
    patients: int
    cases: Rate
    """Among those of them whose outcome is known."""
    remark: str = ""
    """Why it has no model."""
    auroc: Estimate | None = None
    tuning: Tuning | None = None


class Panels(Frozen):
    panels: tuple[Panel, ...] = ()


class _Asked(Frozen):
    viewer: Viewer
    query: Query


def counted(held: Holdings, group: Group) -> Panel:
    people = held.having(group)
    cases = Rate(count=count(people & held.cases), total=count(people & held.labelled))
    return Panel(tests=held.names(group), patients=count(people), cases=cases, remark=held.lack(people))


def trained(held: Holdings, group: Group) -> tuple[Panel, PanelModel | None]:
    if (panel := counted(held, group)).remark:
        return panel, None
    rows = held.rows(held.having(group) & held.labelled)
    model = fit_panel(held.matrix(group, rows), held.case[rows], held.part[rows], held.query.depth)
    return panel.model_copy(update={"auroc": model.auroc, "tuning": model.tuning}), model


def measured(study: Study, query: Query) -> dict[tuple[str, ...], Panel]:
    """Those that the job has got to, by their tests."""
    with suppress(FileNotFoundError):
        return {p.tests: p for p in Panels.model_validate_json(_path(study, query).read_bytes()).panels}
    return {}


def remaining(study: Study, query: Query) -> int:
    return len(holdings(study, query).listed[0]) - len(measured(study, query))


def arguments(study: Study, query: Query) -> str:
    return _Asked(viewer=study.viewer, query=query).model_dump_json()


def work(study: Study, asked: str, progress: Progress) -> None:
    given = _Asked.model_validate_json(asked)
    measure(replace(study, viewer=given.viewer), given.query, progress)


def measure(study: Study, query: Query, progress: Progress) -> list[Panel]:
    """Goes on from wherever the last try stopped."""
    held, done = holdings(study, query), measured(study, query)
    groups = held.listed[0]
    waiting, saved = [group for group in groups if held.names(group) not in done], time.monotonic()
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            for panel in pool.map(lambda group: trained(held, group)[0], waiting):
                done[panel.tests] = panel
                if len(done) == len(groups) or time.monotonic() - saved > SAVE_SECONDS:
                    text = Panels(panels=tuple(done.values())).model_dump_json()
                    keep(study, _path(study, query), lambda draft: draft.write_bytes(text.encode()))  # noqa: B023
                    progress(len(done) / len(groups), f"Trained {len(done):,} of {len(groups):,} groups")
                    saved = time.monotonic()
        finally:
            pool.shutdown(cancel_futures=True)
    return [done[held.names(group)] for group in groups]


def _path(study: Study, query: Query) -> Path:
    return study.path(FOLDER) / f"{study.key(MEASURE, query)}.json"
