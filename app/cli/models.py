"""Commands that train other models, to compare them with the study's own."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.groups import with_options
from app.cli.options import JsonOption, SchedulerOption, Whom
from app.cli.output import progress, report
from core import phrasing
from core.errors import UserError

if TYPE_CHECKING:
    from core.analysis.variants import Settings
    from core.evaluation.performance import Performance
    from core.workspace.study import Study

BOXES = {True: "white", False: "black", None: ""}


def performance_json(found: "Performance") -> dict[str, Any]:
    """Each estimate as a number, with its 95% interval under `<name>_interval`."""
    flat = found.model_dump(include={"rows", "cases", "mean_risk"}) | {"top_tenth": found.top_tenth.value}
    for name in ("auroc", "average_precision", "log_loss", "calibration_slope", "auroc_gain"):
        estimate = getattr(found, name)
        flat |= {name: estimate and estimate.value, f"{name}_interval": estimate and estimate.interval}
    return flat


@with_options(whom=Whom)
def models(
    whom: Whom,
    model: Annotated[list[str] | None, typer.Option(help="Only this model. Repeatable.")] = None,
    _scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train other models on the cohort, and compare them with the study's own."""
    from core.analysis import contest, risks, trials
    from core.models.recipes import named

    study, cohort = whom.open()
    order = contest.contest(study, cohort)
    if model:
        order = order.model_copy(
            update={"recipes": tuple(dict.fromkeys(named(m, order.recipes) for m in model))}
        )
    contest.measured_rows(study, cohort, trials.ACTIVE)
    risks.train(study, progress)
    trials.run(study, order, progress)
    found = {trial: contest.standing(study, cohort, trial) for trial in contest.entrants(order)}
    listed, rows = [], []
    for trial in contest.ranked(list(found), found):
        standing, title = found[trial], contest.title(study, trial)
        p = standing.performance
        listed.append(
            {
                "model": trial.recipe.name,
                "active": trial.is_active_model,
                "white_box": trial.recipe.white_box,
                **(performance_json(p) if p else {}),
                "remark": standing.remark,
                **trials.findings(study, trial).model_dump(include={"sampled_rows", "reliance"}),
            }
        )
        if p:
            measures = (phrasing.estimate(p.auroc, 3), standing.verdict, phrasing.estimate(p.log_loss, 3))
            rows.append(
                (title, BOXES[trial.recipe.white_box], *measures, phrasing.estimate(p.calibration_slope, 2))
            )
    remarks = [f"{contest.title(study, trial)}: {s.remark}" for trial, s in found.items() if s.remark]
    header = ("Model", "Box", "AUROC", "Beside the study's", "Log loss", "Calibration slope")
    report({"models": listed}, as_json, [contest.summary(study, found), *remarks], header, rows)


@with_options(whom=Whom)
def tree(whom: Whom, as_json: JsonOption = False) -> None:
    """Grow and prune a decision tree on the cohort, and list its leaves."""
    from core.analysis import trials
    from core.data.conditions import describe_all
    from core.models.recipes import TREE

    study, cohort = whom.open()
    trial = trials.Trial(recipe=TREE, trained_on=cohort)
    trials.run(study, trials.Order.of(study, trial), progress)
    found = trials.findings(study, trial)
    if found.tree is None:
        raise UserError(found.problem)
    leaves = [(node, path) for node, path in found.tree.walk() if not node.children]
    report(
        {
            "classes": study.schema.outcome_column.levels,
            "leaves": [
                {
                    "conditions": [c.model_dump() for c in path],
                    **node.model_dump(include={"people", "classes", "cases"}),
                }
                for node, path in leaves
            ],
        },
        as_json,
        [f"{phrasing.counted(len(leaves), 'leaf', 'leaves')}, counting people whom the tree has seen."],
        ("Leaf", "People", "Known outcomes", "Cases"),
        [
            (
                describe_all(path, study.schema.columns) or "Everyone",
                *(f"{n:,}" for n in (node.people, node.labelled, node.cases)),
            )
            for node, path in leaves
        ],
    )


@with_options(whom=Whom)
def variants(
    whom: Whom,
    model: Annotated[str, typer.Option(help="The model to correct.")] = "tree",
    keep: Annotated[int | None, typer.Option(help="Predictors that selection keeps. Default: half.")] = None,
    smote: Annotated[
        list[str] | None, typer.Option(help="A class and its rate in percent, as in 'B=100'. Repeatable.")
    ] = None,
    cost: Annotated[
        list[str] | None,
        typer.Option(help="The cost of taking one class for another, as in 'C as A=4'. Repeatable."),
    ] = None,
    part_by: Annotated[str | None, typer.Option(help="Train for each suggested part by this column.")] = None,
    part: Annotated[list[str] | None, typer.Option(help="Train for this named cohort. Repeatable.")] = None,
    _scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Cross a model with the four ways of treating rare classes."""
    from core.analysis import trials
    from core.analysis import variants as analysis
    from core.models.recipes import CROSSABLE, VARIANT_TITLES, Recipe, named

    if part and part_by:
        raise UserError("Give --part or --part-by, not both.")
    study, cohort = whom.open()
    learner = named(model, [Recipe(learner=learner) for learner in CROSSABLE]).learner
    settings = _settings(study, analysis.suggested_settings(study, cohort), keep, smote or [], cost or [])
    parts = analysis.parts_by(study, cohort, part_by) if part_by else analysis.named_parts(study, part or ())
    parts = parts or analysis.whole(study, cohort)
    order = analysis.experiment(study, learner, settings, parts)
    trials.run(study, order, progress)
    listed: list[dict[str, Any]] = []
    lines, rows = [], []
    for title, trained_on in parts.items():
        for variant, recipe in zip(VARIANT_TITLES, order.recipes, strict=True):
            verdict = analysis.verdict(study, cohort, trials.Trial(recipe=recipe, trained_on=trained_on))
            listed.append({"part": title, "variant": variant, "problem": verdict.problem})
            if (found := verdict.result) is None:
                lines.append(f"{title}: {verdict.problem}")
                continue
            p = found.performance
            rates = {"sensitivity": found.sensitivity.value, "specificity": found.specificity.value}
            listed[-1] |= (
                rates
                | {"f_measure": found.f_measure.value, "raw_mean_risk": found.raw_mean_risk}
                | performance_json(p)
            )
            risks = f"{phrasing.percent(found.raw_mean_risk)}, {phrasing.percent(p.mean_risk)}"
            scores = (
                f"{found.f_measure.value:.2f}",
                phrasing.estimate(p.auroc, 3),
                f"{p.average_precision.value:.2f}",
                phrasing.estimate(p.calibration_slope, 2),
            )
            rows.append(
                (title, VARIANT_TITLES[variant], *map(phrasing.percent, rates.values()), *scores, risks)
            )
    if not rows:
        raise UserError(lines[0])
    header = (
        "Part",
        "Variant",
        "Sensitivity",
        "Specificity",
        "F",
        "AUROC",
        "Average precision",
        "Slope",
        "Mean risk: as trained, recalibrated",
    )
    report(
        {"settings": settings.model_dump(), "variants": listed}, as_json, dict.fromkeys(lines), header, rows
    )


def _settings(
    study: "Study", usual: "Settings", keep: int | None, smote: list[str], costs: list[str]
) -> "Settings":
    from core.analysis.variants import Settings
    from core.data.conditions import parse_number

    outcome, rates, matrix = (
        study.schema.outcome_column,
        list(usual.rates),
        [list(row) for row in usual.costs],
    )

    def position(level: str) -> int:
        return outcome.levels.index(outcome.level(level))

    for text in smote:
        level, equals, rate = text.rpartition("=")
        if not equals:
            raise UserError(f"Write --smote as CLASS=PERCENT, not '{text}'.")
        rates[position(level)] = parse_number(rate.strip().removesuffix("%"), "--smote")
    for text in costs:
        pair, _, amount = text.rpartition("=")
        true, between, taken = pair.partition(" as ")
        if not between:
            raise UserError(f"Write --cost as 'CLASS as CLASS=COST', not '{text}'.")
        matrix[position(true)][position(taken)] = parse_number(amount, "--cost")
    return Settings.model_validate(
        {"keep": usual.keep if keep is None else keep, "rates": rates, "costs": matrix}
    )
