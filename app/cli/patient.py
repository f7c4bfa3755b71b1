"""The command that explains one person's risk."""

from typing import Annotated, Any

import typer

from app.cli.options import JsonOption, StudyArgument, WorkspaceOption, open_scope
from app.cli.output import progress, report
from core import phrasing
from core.errors import UserError


def patient(
    name: StudyArgument,
    person_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Leave out for a new person.")
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option("--set", help="A value to try, as in bmi=27; bmi= makes it missing. Repeatable."),
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give one person's risk, the reasons for it, and the small changes that would move it."""
    from app.cli.columns import pairs
    from core.analysis import risks
    from core.analysis.patient.changes import CAUTION, changes
    from core.analysis.patient.company import rules_met, similar
    from core.analysis.patient.person import explain
    from core.analysis.patient.standing import standing
    from core.analysis.patient.subject import Subject
    from core.analysis.patient.what_if import curves, scenario
    from core.analysis.rules.listing import confirmed_rules
    from core.data.cohort import EVERYONE
    from core.data.conditions import describe_all

    study = open_scope(workspace).study(name)
    schema = study.schema
    subject = Subject(study) if person_id is None else Subject.named(study, person_id)
    risks.train(study, progress)
    study.viewed([] if subject.index is None else subject.row.ids)
    tried = scenario(subject, dict(pairs(given, [column.name for column in schema.columns], "bmi=27")))
    if (risk := tried.risk) is None:
        raise UserError(
            " ".join(tried.problems.values()) or "Give an id, or a new person's values with --set."
        )
    why, among, alike = (
        explain(subject, tried.values, risk),
        standing(subject, risk),
        similar(tried),
    )
    listed = None if subject.index is None else float(risks.risks(study)[subject.index])
    own = curves(tried, [column for column in study.scored.predictors if column.can_change])
    moves = {way: changes(own, risk, lower=way == "lower") for way in ("lower", "raise")}
    rules = [
        describe_all(r.conditions, schema.columns) for r in rules_met(tried, confirmed_rules(study, EVERYONE))
    ]
    result: dict[str, Any] = {
        "id": None if subject.index is None else subject.row.ids.iloc[0],
        "risk": risk,
        "listed_risk": listed,
        "start_log_odds": why.start,
        "reasons": [reason.model_dump() for reason in why.reasons],
        "missing": [reason.column for reason in why.reasons if reason.value is None],
        "scored_alike": among.alike.model_dump(),
        "similar": [entry.id for entry in alike.nearest],
        "similar_outcomes": alike.outcomes.model_dump(),
        "rules": rules,
        **{way: [change.model_dump(exclude={"value"}) for change in found] for way, found in moves.items()},
    }
    changed = f" With their own values it is {phrasing.percent(listed)}." if tried.edited and listed else ""
    lines = [
        f"Risk {phrasing.percent(risk)}, or {phrasing.frequency(risk)}.{changed} {why.sentence}",
        *tried.cautions,
        among.observed,
        *(f"In a confirmed group: {rule}." for rule in rules),
        *(
            f"To {way} it: {c.label} from {c.before} to {c.after} gives {phrasing.percent(c.risk)}."
            for way, found in moves.items()
            for c in found
        ),
        CAUTION,
    ]
    rows = [(reason.label, reason.value or "missing", f"{reason.log_odds:+z.3f}") for reason in why.reasons]
    report(
        result,
        as_json,
        lines,
        ("Reason", "Value", "Log-odds"),
        [("A typical person", "", f"{why.start:+z.3f}"), *rows],
    )
