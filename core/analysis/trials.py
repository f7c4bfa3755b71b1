"""Models that are trained only to be compared. What is kept is their out-of-fold predictions, as a cache."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from core.analysis.risks import active_model, saved_risks
from core.analysis.selection import member_rows
from core.base import Floats, Frozen, Ints, Progress
from core.data.cohort import EVERYONE, Cohort
from core.errors import ClusterError, UserError
from core.evaluation.performance import places
from core.models.findings import Findings
from core.models.recipes import DEFAULT, Recipe
from core.workspace.kept import keep
from core.workspace.study import Study
from core.workspace.viewer import Viewer

TRY = "try"
FOLDER = "trials"
_FINDINGS = b"findings"


class Trial(Frozen):
    recipe: Recipe
    trained_on: Cohort = EVERYONE

    @property
    def is_active_model(self) -> bool:
        """The study's own model is never trained twice, so that a person has one risk."""
        return self.recipe == DEFAULT and self.trained_on == EVERYONE


ACTIVE = Trial(recipe=DEFAULT)


class Order(Frozen):
    """Every recipe on every cohort, among the people whom the viewer may see."""

    viewer: Viewer
    recipes: tuple[Recipe, ...]
    cohorts: tuple[Cohort, ...]

    @property
    def trials(self) -> Iterator[Trial]:
        return (Trial(recipe=r, trained_on=cohort) for cohort in self.cohorts for r in self.recipes)

    @classmethod
    def of(cls, study: Study, trial: Trial) -> "Order":
        return cls(viewer=study.viewer, recipes=(trial.recipe,), cohorts=(trial.trained_on,))


@dataclass(frozen=True)
class Predictions:
    """For each of `study.rows`; NaN outside the cohort that was trained on."""

    risk: Floats
    raw: Floats
    """Before recalibration."""
    decided: Ints
    """The class that the model itself gives."""
    order: Floats
    """What ranks people: the risk or, for one column, that column itself.

    Each fold turns a score into a slightly different risk, which would part people with the same score.
    """


def is_done(study: Study, trial: Trial) -> bool:
    return trial.is_active_model or _path(study, trial).exists()


def work(study: Study, arguments: str, progress: Progress) -> None:
    order = Order.model_validate_json(arguments)
    run(replace(study, viewer=order.viewer), order, progress)


def run(study: Study, order: Order, progress: Progress) -> None:
    """Train whatever has not been trained. Each result is kept as soon as it is there."""
    trials = list(order.trials)
    for number, trial in enumerate(trials):
        if is_done(study, trial):
            continue
        title = f"{trial.recipe.title(study.schema)} ({number + 1} of {len(trials)})"

        def report(share: float, message: str, number: int = number, title: str = title) -> None:
            progress((number + share) / len(trials), f"{title}: {message.lower()}")

        _keep(study, trial, *_train(study, trial, report))


def findings(study: Study, trial: Trial) -> Findings:
    if trial.is_active_model:
        from core.models.reliance import reliance

        model, rows = active_model(study), study.whole.rows
        among = rows.trainable if rows.enough_to_learn else rows.eligible
        relied = reliance(model.log_odds, model.fold_of(rows.keys), rows, among, study.scored.predictors)
        return Findings(reliance=relied, sampled_rows=study.model and study.model.rows_limit)
    return Findings.model_validate_json(_open(study, trial).schema_arrow.metadata[_FINDINGS])


def predictions(study: Study, trial: Trial) -> Predictions:
    """Raises whatever stopped the trial."""
    if trial.is_active_model:
        risk = saved_risks(study, study.rows)
        return Predictions(risk, risk, (risk > 0.5).astype(np.int8), risk)
    found = findings(study, trial)
    if found.problem:
        raise UserError(found.problem)
    stored = _open(study, trial).read(use_threads=False)
    risk, raw, decided = (stored[name].to_numpy() for name in ("risk", "raw", "decided"))
    order = risk = risk.astype(float)
    if trial.recipe.column is not None:
        (column,), rows = trial.recipe.columns(study.schema), study.rows
        values = rows.matrix([column])[:, 0] if column.levels else rows.frame[column.name].to_numpy()
        order, scored = risk.copy(), ~np.isnan(risk)
        order[scored] = places(-values[scored] if found.lower_is_riskier else values[scored])
    return Predictions(risk, raw.astype(float), decided, order)


def _train(study: Study, trial: Trial, progress: Progress) -> tuple[Findings, pa.Table]:
    from core.models.crossing import cross_fit

    rows, chosen = study.rows, member_rows(study, trial.trained_on)
    try:
        found, answers = cross_fit(trial.recipe, rows.take(chosen), progress)
    except ClusterError:
        raise  # it says nothing of the trial, so it is not kept
    except UserError as error:
        return Findings(problem=str(error)), pa.table({"risk": pa.nulls(0)})
    spread = np.full((3, len(rows)), np.nan, dtype=np.float32)
    spread[:, chosen] = answers
    decided = np.nan_to_num(spread[2], nan=-1).astype(np.int8)
    return found, pa.table({"risk": spread[0], "raw": spread[1], "decided": decided})


def _keep(study: Study, trial: Trial, found: Findings, table: pa.Table) -> None:
    table = table.replace_schema_metadata({_FINDINGS: found.model_dump_json()})
    keep(
        study,
        _path(study, trial),
        lambda draft: pa.parquet.write_table(table, draft, use_dictionary=["decided"]),
    )


def _open(study: Study, trial: Trial) -> pa.parquet.ParquetFile:
    try:
        return pa.parquet.ParquetFile(_path(study, trial))
    except FileNotFoundError:
        raise UserError(f"{trial.recipe.title(study.schema)} has not been trained on these people.") from None


def _path(study: Study, trial: Trial) -> Path:
    return study.path(FOLDER) / f"{study.key(trial)}.parquet"
