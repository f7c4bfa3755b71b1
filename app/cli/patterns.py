"""The command that finds patterns."""

from typing import Annotated, Any

import typer

from app.cli.discovery import NOTE_SECONDS, OutOption, UseOption, WithoutOption, variables_of
from app.cli.groups import with_options
from app.cli.options import JsonOption, Whom, share
from app.cli.output import progress, report
from core import phrasing


@with_options(whom=Whom)
def patterns(
    whom: Whom,
    no_outcome: Annotated[bool, typer.Option("--no-outcome", help="Look at the variables alone.")] = False,
    strength: Annotated[
        float | None,
        typer.Option(callback=share, help="The least association, as a correlation. Default: 0.1."),
    ] = None,
    use: UseOption = None,
    without: WithoutOption = None,
    person: Annotated[
        str | None, typer.Option(help="Also give the evidence for the person with this id.")
    ] = None,
    out: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find values that go together, and measure how well they tell cases apart."""
    from core.analysis import patterns as analysis
    from core.analysis import trials
    from core.analysis.evidence import evidence
    from core.analysis.lengthy import now_and_then
    from core.data.conditions import describe_all
    from core.data.exporting import write_table
    from core.patterns.settings import STRENGTH, Settings

    study, cohort = whom.open()
    schema, told = study.schema, now_and_then(progress, NOTE_SECONDS)
    settings = Settings(
        columns=variables_of(schema, use, without), strength=STRENGTH if strength is None else strength
    )
    query = analysis.checked(
        study, analysis.Query(cohort=cohort, settings=settings, with_outcome=not no_outcome)
    )
    found, auroc = analysis.find_patterns(study, query, told), None
    lines = [found.why_none or f"{phrasing.counted(len(found.patterns), 'pattern')}."]

    def text(members: tuple[int, ...]) -> str:
        return describe_all(found.conditions(members), schema.columns)

    def conditions(members: tuple[int, ...]) -> list[dict[str, Any]]:
        return [condition.model_dump() for condition in found.conditions(members)]

    if found.with_outcome:
        trials.run(study, trials.Order.of(study, query.trial()), told)
        standing = analysis.standing(study, query)
        auroc = standing.performance and standing.performance.auroc
        lines.append(
            f"As a classifier, out of fold: AUROC {phrasing.estimate(auroc, 3)}."
            if auroc
            else standing.remark
        )
    levels = schema.outcome_column.levels
    result: dict[str, object] = {
        "patterns": [
            {
                "conditions": conditions(pattern.members),
                **pattern.model_dump(exclude={"members", "link", "space"}),
                "linked_class": None if pattern.link is None else levels[pattern.link],
                "space": pattern.space + 1,
            }
            for pattern in found.patterns
        ],
        "auroc": auroc and auroc.value,
        "auroc_interval": auroc and auroc.interval,
        "classes": levels if found.with_outcome else (),
        "least_residual": found.least,
        "sampled_people": found.sampled,
        "note": lines[0],
    }
    if person is not None:
        theirs = evidence(study, cohort, found, person)
        result["person"] = [
            {"conditions": conditions(m.members), **m.model_dump(exclude={"members"})} for m in theirs.matches
        ]
        lines += [
            f"{person} has {text(m.members)}" + (f": {m.weight:+.2f}" if m.counts else "")
            for m in theirs.matches
        ]
    if out is not None:
        write_table(analysis.table_of(found, schema), out)
    rows = [
        (
            text(pattern.members),
            f"{pattern.covered:,}",
            "" if pattern.link is None else schema.class_names[pattern.link],
            "" if pattern.weight is None else f"{pattern.weight:+.2f}",
            f"{pattern.recurs} of {analysis.FOLDS}",
        )
        for pattern in found.patterns
    ]
    report(result, as_json, lines, ("Pattern", "People", "Linked to", "Evidence", "Folds"), rows)
