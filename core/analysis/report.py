"""All that the validation report says. Every count is already rounded or redacted, so it cannot leak one."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from core.analysis import fairness
from core.analysis.calls.ledger import callable_now
from core.analysis.calls.line import Line, flagged, in_force, line_of
from core.analysis.calls.progress import yield_of
from core.analysis.policy import policies
from core.analysis.refresh.external import UNRECOGNISED, cannot_recognise, is_external, validated_rows
from core.analysis.risks import require_model, saved_risks
from core.analysis.selection import describe, member_rows, members
from core.analysis.sharing import Card, card_of
from core.base import Floats, Mask
from core.data.cohort import Cohort
from core.data.columns import Column, Kind, fold
from core.data.headcount import Headcount
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError
from core.evaluation.performance import Estimate, measure
from core.evaluation.rates import Rate
from core.screening.disclosure import LARGEST_REDACTED, Bin, Cells, Point, bins, curve, rounded, share
from core.workspace.records import ModelRecord, Origin, PolicyRecord
from core.workspace.study import Study

LEAST_PEOPLE = 50
LEVELS_SHOWN = 8
MOST_GROUPS = 60
MEASURES = ("auroc", "average_precision", "calibration_slope", "log_loss")


@dataclass(frozen=True)
class Predictor:
    name: str
    label: str
    values: str
    missing: int | None
    missing_share: Rate | None


@dataclass(frozen=True)
class Group:
    label: str
    people: int | None
    cases: Rate | None
    mean_risk: float
    cells: Cells


@dataclass(frozen=True)
class Sample:
    """One version's people, and how the model did on those of them whom it had not seen."""

    version: int
    flow: list[tuple[str, int | None]]
    predictors: list[Predictor]
    rows: int | None
    cases: int | None
    observed: Rate | None
    mean_risk: float | None
    withheld: str
    estimates: dict[str, Estimate | None]
    bins: list[Bin]
    curve: list[Point]
    cells: Cells | None
    groups: dict[str, list[Group]]


@dataclass(frozen=True)
class Report:
    title: str
    about: str
    cohort: str
    schema: Schema
    model: ModelRecord
    root: ModelRecord
    card: Card | None
    """Of an imported model, which has no `development` here."""
    development: Sample | None
    validation: Sample | None
    line: Line
    to_call: int | None
    policies: list[tuple[PolicyRecord, Line]]
    worked: dict[str, int | None]
    found: Rate | None
    expected: float | None
    """The mean risk of the tested."""
    versions: list[tuple[int, date, str, int | None]]


def report(study: Study, cohort: Cohort) -> Report:
    if cohort.only or cohort.included or cohort.excluded or cohort.widened:
        raise UserError("A report cannot be of a cohort that lists ids, which could single people out.")
    if members(study, cohort).sum() < LEAST_PEOPLE:
        raise UserError(
            f"A report needs {LEAST_PEOPLE} people. With fewer, even a zero could tell of one of them."
        )
    model, line = require_model(study), in_force(study)
    root, done = study.root_of(model), yield_of(study, cohort)
    # The threshold is on the active model's risks, so it says nothing of the model that this recalibrates.
    at = line.threshold if line.model == model.number else None
    imported, later = root.origin == Origin.IMPORTED, is_external(study)
    home = None if imported else _sample(study.using(root).home, cohort, None if model.base_id else at)
    many = done.tested > LARGEST_REDACTED and done.expected is not None
    return Report(
        title=study.record.title,
        about=study.record.about,
        cohort=describe(study, cohort),
        schema=study.scored,
        model=model,
        root=root,
        card=card_of(study) if imported else None,
        development=home,
        validation=_sample(study, cohort, at) if later else None,
        line=line,
        to_call=rounded(int(np.sum(members(study, cohort) & callable_now(study) & flagged(study, line)))),
        policies=[(policy, line_of(study, policy)) for policy in policies(study)],
        worked={name: rounded(getattr(done, name)) for name in ("called", "reached", "tested", "found")},
        found=share(done.found, done.tested - done.found),
        expected=(done.expected or 0) / done.tested if many else None,
        versions=[(v.number, v.day, v.source, rounded(v.rows)) for v in study.versions()],
    )


def _sample(study: Study, cohort: Cohort, at: float | None) -> Sample:
    rows, inside = study.rows, member_rows(study, cohort)
    known, withheld = inside & rows.trainable, ""
    flow = _flow(rows, inside)
    if is_external(study):
        labelled, (known, withheld) = known, validated_rows(study, cohort)
        if cannot_recognise(study):
            known, withheld = np.zeros_like(known), UNRECOGNISED
        elif withheld:  # its own words have rates from exact counts
            withheld = (
                "Mostly the people who were called were tested. "
                "The figures are of them alone, and the ranking, "
                "the decision curve and the groups are withheld, since cases among the untested are unseen."
            )
        flow.append(("Rows with an outcome that are kept out", int(np.sum(labelled & ~known))))
    case, risk = rows.case[known], saved_risks(study, rows)[known]
    cases, others = int(case.sum()), int((~case).sum())
    if not withheld and min(cases, others) <= LARGEST_REDACTED:
        withheld = "Too few cases, or too few who are not, have an outcome for any figure to be given."
    found = None if withheld else measure(case, risk, rows.kin[known])
    return Sample(
        version=study.version.number,
        flow=[(label, rounded(count)) for label, count in [*flow, ("Rows measured", len(case))]],
        predictors=[_predictor(c, rows.take(inside & rows.speaks)) for c in study.scored.predictors],
        rows=rounded(len(case)),
        cases=rounded(cases),
        observed=share(cases, others),
        mean_risk=float(risk.mean()) if len(risk) > LARGEST_REDACTED else None,
        withheld=withheld,
        estimates={name: getattr(found, name) for name in MEASURES} if found else {},
        bins=bins(case, risk),
        curve=curve(case, risk) if found else [],
        cells=Cells.of(case, risk >= at) if found and at is not None else None,
        groups=_groups(study, known, risk, at) if found and at is not None else {},
    )


def _flow(rows: Table, inside: Mask) -> list[tuple[str, int]]:
    count, chosen = Headcount.of(rows), inside & rows.speaks
    steps = [
        ("Rows in the extract", count.rows),
        (f"{rows.schema.other_rows.capitalize()} rows of the same people", count.other_rows),
        ("People who are not eligible", count.ineligible),
        ("People outside the cohort", count.people - int(chosen.sum())),
    ]
    return [
        *(step for step in steps if step[1]),
        ("People in the study", int(chosen.sum())),
        ("Outcome not known", int(np.sum(chosen & ~rows.labelled))),
        ("Cases", int(np.sum(chosen & rows.case))),
        ("Non-cases", int(np.sum(chosen & rows.labelled & ~rows.case))),
    ]


def _predictor(column: Column, people: Table) -> Predictor:
    """No least, greatest or middle value, since each is somebody's; and no rare category by name."""
    cells = people.frame[column.name].dropna()
    values = "too few to describe"
    if column.kind is Kind.CATEGORY:
        counts = cells.value_counts().head(LEVELS_SHOWN)
        shares = {level: share(n, len(cells) - n) for level, n in counts.items() if n > LARGEST_REDACTED}
        told = [f"{level} {rate.value:.0%}" if rate else str(level) for level, rate in shares.items()]
        values = ", ".join(told + ["others"] * (len(told) < cells.nunique())) if told else values
    elif cells.nunique() > 2 and len(cells) > LARGEST_REDACTED:
        values = f"mean {column.show(float(f'{cells.mean():.3g}'))}, SD {float(f'{cells.std():.2g}'):,g}"
    elif len(cells) and (rate := share(top := int((cells == cells.max()).sum()), len(cells) - top)):
        values = f"{column.show(cells.max())} in {rate.value:.0%}"  # its mean would be an exact count
    missing = len(people) - len(cells)
    return Predictor(
        fold(column.name.replace("_", " ")),
        column.label,
        values,
        rounded(missing),
        share(missing, len(cells)),
    )


def _groups(study: Study, known: Mask, risk: Floats, at: float) -> dict[str, list[Group]]:
    case, found = study.rows.case[known], {}
    for column in fairness.checked_by(study.schema):
        labels, group = fairness.grouped(study.schema, column, study.rows.frame[column.name])
        group, sizes = group[known], np.bincount(group[known])
        largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_GROUPS])
        found[column.label] = [
            Group(
                labels[k],
                rounded(int(sizes[k])),
                share(int(case[own].sum()), int((~case[own]).sum())),
                float(risk[own].mean()),
                Cells.of(case[own], risk[own] >= at),
            )
            for k, own in ((k, group == k) for k in largest[sizes[largest] > LARGEST_REDACTED])
        ]
    return found
