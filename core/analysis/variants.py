"""One learner under each correction for rare classes, for a cohort or for each of its parts."""

from collections.abc import Mapping, Sequence

import numpy as np

from core import phrasing
from core.analysis.contest import measured_rows
from core.analysis.partitions import MAX_PARTS, TOO_FEW, partitions
from core.analysis.selection import describe, members, within
from core.analysis.trials import Order, Trial, predictions
from core.base import Frozen
from core.data.cohort import Cohort
from core.errors import UserError
from core.evaluation.bands import Band, calibration
from core.evaluation.performance import Estimate, Performance, Ranking, measure
from core.evaluation.rates import Rate
from core.models.recipes import (
    MAX_COST,
    MAX_RATE,
    VARIANT_TITLES,
    Costs,
    LearnerName,
    Naive,
    Recipe,
    Selection,
    Smote,
    Variant,
)
from core.workspace.cohorts import named_cohort
from core.workspace.study import Study

MOST_DEFAULT_COST = 20
INFLATED = 1.1


class Settings(Frozen):
    keep: float
    rates: tuple[float, ...]
    costs: tuple[tuple[float, ...], ...]


class Result(Frozen):
    """The rates are those of the model's own choice of class, with all the classes of cases as one."""

    sensitivity: Rate
    specificity: Rate
    f_measure: Estimate
    recalls: tuple[Rate, ...]
    """For each class, those given that very class."""
    performance: Performance
    raw_mean_risk: float
    raw_calibration: tuple[Band, ...]
    calibration: tuple[Band, ...]
    moved_threshold: Rate | None
    """The specificity of the uncorrected model, with its threshold moved to find as many cases."""
    beats_threshold: bool
    """Whether its specificity is higher than that, even if its sensitivity is at its lower bound."""


class Verdict(Frozen):
    result: Result | None = None
    problem: str = ""


def suggested_settings(study: Study, cohort: Cohort) -> Settings:
    """Half the predictors; each class raised to half the largest; a miss as costly as cases are rare."""
    people, schema = study.people, study.schema
    levels, chosen = schema.outcome_column.levels, members(study, cohort) & people.labelled
    counts = np.bincount(people.classes[chosen], minlength=len(levels)).clip(1)
    rates = (50 * np.round(counts.max() / counts - 2)).clip(100, MAX_RATE) * (counts < counts.max() / 1.5)
    case = np.isin(levels, schema.outcome.positive)
    miss = np.clip(round(counts[~case].sum() / max(1, counts[case].sum())), 2, MOST_DEFAULT_COST)
    costs = np.where(case[:, None] & ~case, miss, 1 - np.eye(len(levels)))
    return Settings(keep=(len(schema.predictors) + 1) // 2, rates=rates.tolist(), costs=costs.tolist())


def four_variants(study: Study, settings: Settings) -> tuple[Variant, ...]:
    levels, predictors = study.schema.outcome_column.levels, len(study.schema.predictors)
    if not (1 <= settings.keep <= predictors and settings.keep.is_integer()):
        raise UserError(f"Keep a whole number of predictors, from 1 to {predictors}.")
    for k, (level, rate, costs) in enumerate(zip(levels, settings.rates, settings.costs, strict=True)):
        if not 0 <= rate <= MAX_RATE:
            raise UserError(f"The rate of oversampling for '{level}' must be from 0 to {MAX_RATE:,}%.")
        if min(costs) < 0 or max(costs) > MAX_COST or costs[k] or not any(costs):
            raise UserError(
                f"Mistakes about '{level}' must cost from 0 to {MAX_COST:,}, and one of them more than 0. "
                "A right answer costs nothing."
            )
    return (
        Naive(),
        Selection(keep=int(settings.keep)),
        Smote(rates=settings.rates),
        Costs(matrix=settings.costs),
    )


def parts_by(study: Study, cohort: Cohort, column: str) -> dict[str, Cohort]:
    """The suggested parts of the cohort by one column, each under its description."""
    name = study.schema.column(column).name
    for partition in partitions(study, cohort).ranked:
        if partition.column.name == name:
            conditions = (part.condition for part in partition.parts)
            pooled = f"All but the {MAX_PARTS - 1} commonest values of {partition.column.label}"
            return {
                pooled if c.op == "not in" else c.describe(study.schema.columns): within(study, cohort, [c])
                for c in conditions
            }
    raise UserError(f"These people cannot be parted by '{name}'. {TOO_FEW}")


def named_parts(study: Study, names: Sequence[str]) -> dict[str, Cohort]:
    if len(names) > MAX_PARTS:
        raise UserError(f"Choose at most {MAX_PARTS} cohorts.")
    return {name: named_cohort(study, name) for name in names}


def whole(study: Study, cohort: Cohort) -> dict[str, Cohort]:
    return {describe(study, cohort): cohort}


def experiment(study: Study, learner: LearnerName, settings: Settings, parts: Mapping[str, Cohort]) -> Order:
    recipes = tuple(Recipe(learner=learner, variant=variant) for variant in four_variants(study, settings))
    return Order(viewer=study.viewer, recipes=recipes, cohorts=tuple(parts.values()))


def verdict(study: Study, cohort: Cohort, trial: Trial) -> Verdict:
    """On those of the trial's people who are in the cohort."""
    naive = trial.model_copy(update={"recipe": trial.recipe.model_copy(update={"variant": Naive()})})
    try:
        found, known = predictions(study, trial), measured_rows(study, cohort, trial)
        uncorrected = predictions(study, naive).risk[known]
    except UserError as error:
        return Verdict(problem=str(error))
    rows, schema = study.rows, study.schema
    case, classes, decided = rows.case[known], rows.classes[known], found.decided[known]
    flagged = np.isin(schema.outcome_column.levels, schema.outcome.positive)[decided]
    tp, cases, others = int(np.sum(flagged & case)), int(case.sum()), int(np.sum(~case))
    sensitivity, alarms = Rate(count=tp, total=cases), int(np.sum(flagged & ~case))
    moved, surely = Ranking.of(case, uncorrected), int(cases * (sensitivity.interval or (0, 1))[0])
    left = others - round(moved.false_alarms_to_find(tp))
    return Verdict(
        result=Result(
            sensitivity=sensitivity,
            specificity=Rate(count=others - alarms, total=others),
            f_measure=_f_measure(tp, int(np.sum(flagged | case))),
            recalls=tuple(
                Rate(count=int(np.sum(decided[classes == k] == k)), total=int(np.sum(classes == k)))
                for k in range(len(schema.outcome_column.levels))
            ),
            performance=measure(case, found.risk[known], rows.kin[known]),
            raw_mean_risk=found.raw[known].mean(),
            raw_calibration=calibration(found.raw[known], case),
            calibration=calibration(found.risk[known], case),
            moved_threshold=None if trial == naive else Rate(count=left, total=others),
            beats_threshold=trial != naive and alarms < moved.false_alarms_to_find(surely),
        )
    )


def _f_measure(found: int, flagged_or_cases: int) -> Estimate:
    """It is 2J / (1 + J) of the share J that is both, so it takes its interval from that share's."""
    both = Rate(count=found, total=flagged_or_cases)
    value, low, high = (2 * j / (1 + j) for j in (found / flagged_or_cases, *(both.interval or (0, 1))))
    return Estimate(value=value, interval=(low, high))


def summary(results: Mapping[str, Result]) -> str:
    """Of one cohort's variants, by name."""
    most = max(results, key=lambda name: results[name].raw_mean_risk)
    inflated = results[most]
    prevalence = inflated.performance.cases / inflated.performance.rows
    better = [f"“{VARIANT_TITLES[name]}”" for name, found in results.items() if found.beats_threshold]
    text = (
        "None of the corrections does clearly better than moving the threshold." if len(results) > 1 else ""
    )
    if better:
        text = f"{' and '.join(better)} gave fewer false alarms than a threshold that finds as many cases."
    if inflated.raw_mean_risk > INFLATED * prevalence and most in ("smote", "costs"):
        text += (
            f" “{VARIANT_TITLES[most]}” pushed the average risk to "
            f"{phrasing.percent(inflated.raw_mean_risk)}, though {phrasing.percent(prevalence)} are "
            f"cases; recalibrated, it is {phrasing.percent(inflated.performance.mean_risk)}."
        )
    return text
