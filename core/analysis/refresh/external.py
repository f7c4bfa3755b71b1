"""The active model, measured on people of this version whose outcomes it never saw; and recalibrating it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import bdtr

from core import phrasing
from core.analysis.calls.ledger import ledger
from core.analysis.calls.line import in_force, order
from core.analysis.risks import (
    active_model,
    add_model,
    learned_from,
    members_of,
    require_model,
    risks,
    saved_risks,
)
from core.analysis.selection import member_rows
from core.analysis.thresholds import ladder
from core.base import Live, Mask
from core.data.cohort import EVERYONE, Cohort
from core.data.columns import Role
from core.data.table import LEAST_IN_CLASS
from core.errors import UserError
from core.evaluation.bands import Band, calibration
from core.evaluation.confusion import Confusion, sweep
from core.evaluation.performance import Performance, measure
from core.evaluation.rates import Rate
from core.models.files import MEMBERS_FILE, RECALIBRATION_FILE
from core.screening.entries import TESTED, Status
from core.workspace.actor import Right
from core.workspace.records import ModelRecord, Origin
from core.workspace.study import Study

SELECTIVE = 2
"""Testing was selective where one side was tested this many times as often as the rest."""
HIDDEN = 4
"""Or where its cases, against those expected, are this many times the rest's. Miscalibration gives less."""
ALPHA = 0.01
REPEATED = "Some people have several rows, and these figures count rows. The intervals allow for that."
UNCHECKED = "An imported model does not say whom it learned from. If some are here, these figures flatter it."
UNRECOGNISED = (
    "With no id column, the people whom the model learned from cannot be recognised in a later extract, "
    "so it cannot be validated on one."
)


class Validation(Live):
    kept_out: int
    """Labelled rows of people whom the model learned from."""
    observed: Rate
    mean_risk: float | None
    calibration: tuple[Band, ...] = ()
    withheld: str = ""
    """Why there is no performance."""
    selective: bool = False
    """Whether the figures are of those who were listed or called, and nobody else."""
    unchecked: bool = False
    """Whether the model may have learned from these people."""
    remarks: tuple[str, ...] = ()
    performance: Performance | None = None
    at_stops: tuple[Confusion, ...] = ()
    at_threshold: Confusion | None = None

    @property
    def sentence(self) -> str:
        seen, whom = self.observed, " who are new to the model" * (not self.unchecked)
        whom = " who are listed or called" if self.selective else whom
        if self.mean_risk is None or seen.interval is None:
            return self.withheld
        low, high = seen.interval
        level = (
            "about right"
            if low <= self.mean_risk <= high
            else "too low"
            if self.mean_risk < low
            else "too high"
        )
        ranks = f" It ranks a case above a non-case {self.performance.wins}." if self.performance else ""
        return (
            f"Of {seen.total:,} with an outcome{whom}, {seen.count:,} "
            f"{'is a case' if seen.count == 1 else 'are cases'} ({phrasing.percent(seen.value)}). The model "
            f"expected {phrasing.percent(self.mean_risk)}, which is {level}.{ranks}"
        )


def is_external(study: Study) -> bool:
    """Whether the active model was trained on something other than this version."""
    model = study.model
    return model is not None and (model.origin != Origin.TRAINED or model.version_id != study.version.id)


def is_selective(study: Study) -> bool:
    """Whether this version's new outcomes are mostly of those whom the list picked."""
    return is_external(study) and not study.version.held and bool(_invited(study.whole)[1])


def unseen_rows(study: Study) -> Mask:
    """Over `study.rows`. Those that a recalibration was fitted to count, as its lines leave them out."""
    model = require_model(study)
    own = model.version_id == study.version.id
    return ~learned_from(study.using(study.root_of(model)) if own else study, study.rows)


def validated_rows(study: Study, cohort: Cohort) -> tuple[Mask, str]:
    """The labelled rows to measure on and, if those are only of the called, why."""
    rows, unseen = study.rows, unseen_rows(study)
    invited, why = _invited(study.whole)
    return member_rows(study, cohort) & rows.trainable & unseen & invited[rows.positions], why


def validation(study: Study, cohort: Cohort) -> Validation:
    rows = study.rows
    kept_out = int(np.sum(member_rows(study, cohort) & rows.trainable & ~unseen_rows(study)))
    nobody = Validation(kept_out=kept_out, observed=Rate(count=0, total=0), mean_risk=None)
    if cannot_recognise(study):
        return nobody.model_copy(update={"withheld": UNRECOGNISED})
    known, why = validated_rows(study, cohort)
    if not known.any():
        none = "Nobody who is new to the model has an outcome here, so there is nothing to check it against."
        return nobody.model_copy(update={"withheld": why or none})
    risk, unchecked = saved_risks(study, rows), may_have_seen(study)
    case = rows.case[known]
    found = Validation(
        kept_out=kept_out,
        observed=Rate(count=int(case.sum()), total=len(case)),
        mean_risk=risk[known].mean(),
        calibration=calibration(risk[known], case),
        withheld=why,
        selective=bool(why),
        unchecked=unchecked,
        remarks=(REPEATED,) * (len(np.unique(rows.person[known])) < len(case)) + (UNCHECKED,) * unchecked,
    )
    if why:
        return found
    if min(len(np.unique(rows.kin[known & side])) for side in (rows.case, ~rows.case)) < LEAST_IN_CLASS:
        few = f"Measuring more needs {LEAST_IN_CLASS} cases and {LEAST_IN_CLASS} people who are not."
        return found.model_copy(update={"withheld": few})
    steps = ladder(study)
    at_stops = tuple(sweep(rows, risk, known, steps.stops))
    measured = measure(case, risk[known], rows.kin[known])
    return found.model_copy(
        update={"performance": measured, "at_stops": at_stops, "at_threshold": at_stops[steps.start]}
    )


def may_have_seen(study: Study) -> bool:
    """Whether some of these people may be scored by a part of the active model that learned from them."""
    if not is_external(study):
        return False
    if not study.schema.having(Role.ID):
        return True
    root = study.root_of(require_model(study))
    return root.origin == Origin.IMPORTED and not len(members_of(study, root))


def cannot_recognise(study: Study) -> bool:
    imported = study.root_of(require_model(study)).origin == Origin.IMPORTED
    return is_external(study) and not (imported or study.schema.having(Role.ID))


def recalibrate(study: Study) -> ModelRecord:
    """A new model, with the active one's log-odds on a new straight line. It is not used until adopted."""
    study.actor.require(Right.ADOPT)
    root = study.root_of(require_model(study))
    study.workspace.take_prepared(ModelRecord, base_id=root.id, version_id=study.version.id)
    for other in study.models():
        if (other.base_id, other.version_id) == (root.id, study.version.id):
            return other
    study = study.whole.using(root)
    if not is_external(study):
        raise UserError("The model was trained on this very version, so it is already calibrated to it.")
    if (found := validation(study, EVERYONE)).performance is None:
        raise UserError(f"It cannot be recalibrated. {found.withheld}")
    lines, members = active_model(study).recalibrated(study.rows.take(validated_rows(study, EVERYONE)[0]))

    def save(folder: Path) -> None:
        members.to_parquet(folder / MEMBERS_FILE, index=False)
        (folder / RECALIBRATION_FILE).write_text(lines.model_dump_json(), "utf-8")

    learned = study.schema_of(root).model_dump_json()
    record = ModelRecord(
        origin=Origin.RECALIBRATED, base_id=root.id, schema_json=learned, rows_limit=root.rows_limit
    )
    return add_model(study, record, save)


def _invited(study: Study) -> tuple[Mask, str]:
    """Over the extract's rows: everyone, unless the outcomes are mostly of those whom the list picked."""
    rows, people, held, line = study.rows, study.people, ledger(study), in_force(study)
    unseen = unseen_rows(study)[rows.speaks]
    called = ~held.having(Status.TO_CALL) | held.where(held.entries["round"] > 1)
    came = held.having(Status.BOOKED, *TESTED)
    # A list may have been worked on paper, so being over the threshold counts as being called.
    try:
        listed = called | (order(study, line) >= line.cut)
    except UserError:
        listed = called
    for side in (called, listed):
        inside, rest = (
            Rate(count=int(np.sum(people.labelled & own)), total=int(own.sum()))
            for own in (unseen & side, unseen & ~side)
        )
        if _far_more([inside.count, rest.count], [inside.total, rest.total], SELECTIVE):
            shares = (
                f"{phrasing.percent(inside.value)} of those listed or called have an outcome, "
                f"and {phrasing.percent(rest.value)} of the rest"
            )
            return _rows_of(study, side), _why(shares)
    # Where a negative only means "not diagnosed", everyone has an outcome, and testing shows in the cases.
    if study.schema.outcome.negatives_callable:
        cases, risk = unseen & people.case, risks(study)
        if 2 * np.sum(cases & came) > cases.sum() and 2 * np.sum(unseen & came) < unseen.sum():
            return _rows_of(study, came), _why("most of the cases are people who were called and came")
        sides = unseen & listed, unseen & ~listed
        if _far_more([int(np.sum(cases & own)) for own in sides], [risk[own].sum() for own in sides], HIDDEN):
            return _rows_of(study, listed), _why("few of the cases expected among the rest are recorded")
    return np.ones(len(rows), dtype=bool), ""


def _far_more(counts: Sequence[int], out_of: Sequence[float], times: float) -> bool:
    """Whether the first rate is so many times the second, and not by chance."""
    if not (counts[0] and out_of[1]) or counts[0] * out_of[1] < times * counts[1] * out_of[0]:
        return False
    return bool(bdtr(counts[1], sum(counts), out_of[1] / sum(out_of)) < ALPHA)


def _rows_of(study: Study, people: Mask) -> Mask:
    chosen = np.zeros(len(study.rows), dtype=bool)
    chosen[study.rows.speaks] = people
    return chosen[study.rows.speaker]


def _why(evidence: str) -> str:
    return (
        f"Mostly the people called were tested: {evidence}. "
        "Cases among the untested are unseen, so the ranking, "
        "the share of cases found and the net benefit would mislead. They are withheld, as is recalibration."
    )
