"""A model for each listed group. A job measures them all; any one is trained again when it is wanted."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.analysis.labs.groups import Holdings, Query, holdings
from core.base import Floats, Frozen, Ints, Mask, Progress
from core.data.bitsets import count
from core.evaluation.performance import Estimate
from core.evaluation.rates import Rate
from core.labs.eclat import Group
from core.labs.training import PanelModel, Tuning, fit_panel
from core.parallel import Piece, on_cluster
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
    return _training(held, group)()


def _training(held: Holdings, group: Group) -> Piece[tuple[Panel, PanelModel | None]]:
    panel = counted(held, group)
    rows = held.rows(held.having(group) & held.labelled)[: 0 if panel.remark else None]
    return partial(_fit, panel, held.matrix(group, rows), held.case[rows], held.part[rows], held.query.depth)


def _fit(
    panel: Panel, X: Floats, case: Mask, part: Ints, depth: int | None
) -> tuple[Panel, PanelModel | None]:
    if panel.remark:
        return panel, None
    model = fit_panel(X, case, part, depth)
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
    for panel, _ in on_cluster(_training(held, group) for group in waiting):
        done[panel.tests] = panel
        if len(done) == len(groups) or time.monotonic() - saved > SAVE_SECONDS:
            text = Panels(panels=tuple(done.values())).model_dump_json()
            keep(study, _path(study, query), lambda draft: draft.write_bytes(text.encode()))  # noqa: B023
            progress(len(done) / len(groups), f"Trained {len(done):,} of {len(groups):,} groups")
            saved = time.monotonic()
    return [done[held.names(group)] for group in groups]


def _path(study: Study, query: Query) -> Path:
    return study.path(FOLDER) / f"{study.key(MEASURE, query)}.json"
