"""Models beside the study's own, measured on the same people."""

from collections.abc import Mapping, Sequence

import numpy as np

from core import phrasing
from core.analysis.risks import saved_risks
from core.analysis.selection import member_rows, members
from core.analysis.trials import ACTIVE, Order, Trial, findings, predictions
from core.base import Frozen, Mask
from core.data.cohort import Cohort
from core.data.table import LEAST_IN_CLASS
from core.errors import UserError
from core.evaluation.performance import Performance, Ranking, measure
from core.models.recipes import DEFAULT, line_up, named
from core.workspace.study import Study

OWN, RETRAINED = "default", "retrained"
SLIGHT = 0.01
"""In AUROC."""
TOO_FEW = f"Too few to say: measuring needs {LEAST_IN_CLASS} cases and {LEAST_IN_CLASS} who are not."


class Standing(Frozen):
    performance: Performance | None = None
    remark: str = ""
    """Why there is no performance, or something to know about it."""

    @property
    def verdict(self) -> str:
        """How it ranks people, beside the study's model."""
        gain = self.performance and self.performance.auroc_gain
        if not gain or not gain.interval:
            return ""
        if gain.interval[0] <= 0 <= gain.interval[1]:
            return "No clear difference"
        way = "better" if gain.value > 0 else "worse"
        return f"Slightly {way}" if abs(gain.value) < SLIGHT else way.capitalize()


def contest(study: Study, trained_on: Cohort) -> Order:
    return Order(viewer=study.viewer, recipes=line_up(study.schema), cohorts=(trained_on,))


def entrants(order: Order) -> list[Trial]:
    """The study's model first."""
    return [ACTIVE, *(trial for trial in order.trials if not trial.is_active_model)]


def rival(study: Study, cohort: Cohort, model: str) -> Trial:
    """By name: a model of everyone, or the default model trained on the cohort alone."""
    if model == RETRAINED:
        return Trial(recipe=DEFAULT, trained_on=cohort)
    return Trial(recipe=named(model, line_up(study.schema)))


def title(study: Study, trial: Trial) -> str:
    if trial.is_active_model:
        return "The study’s model"
    retrained = ", retrained" if trial.recipe == DEFAULT else ""
    return trial.recipe.title(study.schema) + retrained


def covers(study: Study, trained_on: Cohort, cohort: Cohort) -> bool:
    """Whether models trained on the one have a prediction for everyone in the other."""
    return not np.any(members(study, cohort) & ~members(study, trained_on))


def measured_rows(study: Study, cohort: Cohort, trial: Trial) -> Mask:
    """The labelled rows of those in the cohort whom the trial took in, or an error if they are too few."""
    rows = study.rows
    known = member_rows(study, cohort) & member_rows(study, trial.trained_on) & rows.trainable
    people = (np.count_nonzero(np.bincount(rows.kin[known & side])) for side in (rows.case, ~rows.case))
    if min(people) < LEAST_IN_CLASS:
        raise UserError(TOO_FEW)
    return np.asarray(known)


def standing(study: Study, cohort: Cohort, trial: Trial) -> Standing:
    rows = study.rows
    try:
        found, known = predictions(study, trial), measured_rows(study, cohort, trial)
    except UserError as error:
        return Standing(remark=str(error))
    case = rows.case[known]
    alone = trial.is_active_model or study.model is None
    beside = None if alone else Ranking.of(case, saved_risks(study, rows)[known])
    return Standing(
        performance=measure(case, found.risk[known], rows.kin[known], beside, found.order[known]),
        remark=_about_column(study, trial, known),
    )


def ranked(trials: Sequence[Trial], found: Mapping[Trial, Standing]) -> list[Trial]:
    """The study's model, and then the others from the best at ranking people."""

    def order(trial: Trial) -> tuple[bool, float]:
        performance = found[trial].performance if trial in found else None
        return not trial.is_active_model, -performance.auroc.value if performance else 0

    return sorted(trials, key=order)


def summary(study: Study, found: Mapping[Trial, Standing]) -> str:
    if (own := found[ACTIVE].performance) is None:
        return TOO_FEW
    text = own.caution or f"The study’s model ranks a case above a non-case {own.wins}."
    others = [trial for trial in ranked(list(found), found) if found[trial].verdict]
    for trial in others:
        if (verdict := found[trial].verdict.lower()).endswith("better"):
            return f"{text} “{title(study, trial)}” does {verdict} here."
    for trial in others:
        if trial.recipe.white_box and (verdict := found[trial].verdict) != "Worse":
            how = "only slightly" if verdict == "Slightly worse" else "not clearly"
            return f"{text} None is clearly better; a white box, “{title(study, trial)}”, is {how} worse."
    return f"{text} None is clearly better." if others else text


def _about_column(study: Study, trial: Trial, known: Mask) -> str:
    """Turning a score into a risk hides its blanks, its direction and its own calibration."""
    if trial.recipe.column is None:
        return ""
    cells, case = study.rows.frame[trial.recipe.column][known], study.rows.case[known]
    remarks = [f"Missing for {phrasing.percent(cells.isna().mean())}."] if cells.hasnans else []
    if findings(study, trial).lower_is_riskier:
        remarks.append("Lower values are riskier here.")
    if trial.recipe.learner == "score" and cells.count():
        values = cells / 100 if study.schema.column(trial.recipe.column).unit == "%" else cells
        if values.min() >= 0 and values.max() <= 1 and values.nunique() > 2:
            claimed, seen = (phrasing.percent(v.mean()) for v in (values, case[cells.notna().to_numpy()]))
            remarks.append(f"Read as a risk, it averages {claimed} where {seen} are cases.")
    return " ".join(remarks)
