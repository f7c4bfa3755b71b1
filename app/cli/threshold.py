"""The command that counts what a threshold does."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.groups import with_options
from app.cli.options import JsonOption, Whom, finite, share
from app.cli.output import note, progress, report
from core import phrasing
from core.errors import UserError

if TYPE_CHECKING:
    from core.analysis.fairness import Group
    from core.analysis.side_by_side import SideBySide
    from core.analysis.thresholds import Way
    from core.data.cohort import Cohort
    from core.evaluation.confusion import Confusion
    from core.workspace.study import Study

GROUP_RATES = ("flagged", "sensitivity", "ppv")


@with_options(whom=Whom)
def threshold(
    whom: Whom,
    at: Annotated[float | None, typer.Option(callback=share, help="Flag from this risk up.")] = None,
    sensitivity: Annotated[
        float | None, typer.Option(callback=share, help="Find at least this share of the cases.")
    ] = None,
    specificity: Annotated[
        float | None, typer.Option(callback=share, help="Leave at least this share of the non-cases alone.")
    ] = None,
    cost: Annotated[
        float | None,
        typer.Option(min=0, callback=finite, help="A missed case is as bad as so many false alarms."),
    ] = None,
    capacity: Annotated[int | None, typer.Option(min=0, help="Call at most this many people.")] = None,
    by: Annotated[str | None, typer.Option(help="Also count each group of this column.")] = None,
    against: Annotated[
        str | None,
        typer.Option(help="Compare with another threshold, or another model at the same workload."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Count what a threshold finds and misses. With no choice, use the adopted or the suggested one."""
    from core.analysis import risks
    from core.analysis.caution import caution
    from core.analysis.thresholds import threshold_choice

    ways: dict[Way, float | None] = {
        "at": at,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "cost": cost,
        "capacity": capacity,
    }
    given = [(way, amount) for way, amount in ways.items() if amount is not None]
    if len(given) > 1:
        raise UserError("Give only one of --at, --sensitivity, --specificity, --cost and --capacity.")
    study, cohort = whom.open()
    risks.train(study, progress)
    if told := caution(study).text:
        note(told)
    counts = threshold_choice(study, cohort, *given[0]) if given else threshold_choice(study, cohort)
    result = _json(counts)
    lines = [counts.sentence, counts.workload(negatives_callable=study.schema.outcome.negatives_callable)]
    header: tuple[str, ...] = ("Among known outcomes", "Rate", "Count", "95% interval")
    rows: list[tuple[str, ...]] = [
        (
            measure.replace("_", " "),
            phrasing.percent(rate.value),
            f"{rate.count:,} of {rate.total:,}",
            phrasing.percent_range(rate.interval),
        )
        for measure, rate in counts.rates.items()
    ]
    if against is not None:
        beside = _beside(study, cohort, counts.threshold, against)
        result["against"] = _json(beside.other) | beside.model_dump(include={"enter", "leave"})
        if beside.level is not None:  # a model has two, and a score's are not risks
            result["against"] |= {"threshold": None, "net_benefit": None}
        lines.append(beside.sentence)
    if by is not None:
        from core.analysis.fairness import by_group

        found = by_group(study, cohort, by, (counts.threshold,), None)
        result["groups"] = [
            {"group": g.label, **_json(g.at_stops[0]), "mean_risk": g.expected, "calibration": g.calibration}
            for g in found.groups
        ]
        lines.append(found.sentence(0))
        header, rows = (
            ("Group", "Flagged", "Sensitivity", "PPV", "Calibration"),
            list(map(_group_row, found.groups)),
        )
    report(result, as_json, lines, header, rows)


def _json(counts: "Confusion") -> dict[str, Any]:
    needed = counts.number_needed
    return {
        **counts.model_dump(),
        **{measure: rate.value for measure, rate in counts.rates.items()},
        "number_needed": needed and needed[0],
        "net_benefit": counts.net_benefit,
    }


def _beside(study: "Study", cohort: "Cohort", at: float, against: str) -> "SideBySide":
    from core.analysis import contest, trials
    from core.analysis.side_by_side import side_by_side

    try:
        other = float(against)
    except ValueError:
        trial = contest.rival(study, cohort, against)
        trials.run(study, trials.Order.of(study, trial), progress)
        return side_by_side(study, cohort, at, against)
    if not 0 <= other <= 1:
        raise UserError("Give --against a model, or a threshold from 0 to 1, such as 0.2 for 20%.")
    return side_by_side(study, cohort, at, other)


def _group_row(group: "Group") -> tuple[str, ...]:
    from core.analysis.fairness import worded

    texts = (worded(group.at_stops[0].rates[name]) for name in GROUP_RATES)
    return (
        group.label,
        *(f"{value} ({bounds})" if bounds else value for value, bounds in texts),
        group.calibration,
    )
