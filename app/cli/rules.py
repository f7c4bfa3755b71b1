"""The command that finds and confirms rules."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from app.cli.discovery import NOTE_SECONDS, OutOption, UseOption, WithoutOption, variables_of
from app.cli.groups import with_options
from app.cli.options import JsonOption, Whom, finite, open_scope
from app.cli.output import progress, report
from core import phrasing
from core.errors import UserError

if TYPE_CHECKING:
    from core.analysis.rules.listing import Rule
    from core.analysis.rules.replication import Replica
    from core.rules.settings import Settings

UNUSED = {
    "hotspot": ("bins", "best_by"),
    "exact": ("branching",),
    "model": ("min_support", "branching", "best_by"),
}

Order = Literal["coverage", "support", "confidence", "sensitivity", "lift", "wracc", "odds_ratio", "alphabet"]


@with_options(whom=Whom)
def rules(
    whom: Whom,
    method: Annotated[Literal["hotspot", "exact"], typer.Option(help="The search.")] = "hotspot",
    level: Annotated[
        str | None, typer.Option("--class", help="The class to find. Default: any case.")
    ] = None,
    errors_of: Annotated[
        str | None, typer.Option(help="Find where this model is wrong: default, logistic or another.")
    ] = None,
    use: UseOption = None,
    without: WithoutOption = None,
    min_support: Annotated[
        float | None,
        typer.Option(
            min=0,
            callback=finite,
            help="The least cases in a rule: a share below 1, else a count. Default: 1/3.",
        ),
    ] = None,
    branching: Annotated[
        int | None, typer.Option(min=1, help="Conditions that HotSpot tries at each step. Default: 20.")
    ] = None,
    min_improvement: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1_000,
            callback=finite,
            help="The relative gain that a condition must bring. Default: 0.1.",
        ),
    ] = None,
    min_length: Annotated[int | None, typer.Option(min=1, help="The fewest conditions in a rule.")] = None,
    max_length: Annotated[
        int | None,
        typer.Option(min=-1, help="The most conditions in a rule; 0 or -1 for no limit. Default: 3."),
    ] = None,
    bins: Annotated[
        int | None, typer.Option(min=2, max=20, help="Of the exact search's grid. Default: 8.")
    ] = None,
    best_by: Annotated[
        Literal["confidence", "wracc"] | None, typer.Option(help="What the exact search maximises.")
    ] = None,
    every: Annotated[bool, typer.Option("--every", help="Test every rule, not a short list.")] = False,
    all_rows: Annotated[
        bool, typer.Option("--all-rows", help="Search everyone and list every rule, unconfirmed.")
    ] = False,
    sort: Annotated[Order | None, typer.Option(help="The order of the list.")] = None,
    check_on: Annotated[str | None, typer.Option(help="Try the rules on this other study too.")] = None,
    out: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find and confirm groups with many cases, or groups that a model gets wrong."""
    from core.analysis.lengthy import now_and_then
    from core.analysis.rules import listing, searching
    from core.analysis.rules.query import Query
    from core.analysis.rules.replication import replicate
    from core.analysis.rules.target import Target
    from core.data.conditions import describe_all
    from core.data.exporting import write_table
    from core.rules.settings import Settings

    study, cohort = whom.open()
    other = None if check_on is None else open_scope(whom.workspace).study(check_on)
    given = {
        "method": "exact" if errors_of else method,
        "columns": variables_of(study.schema, use, without),
        "min_support": min_support,
        "branching": branching,
        "min_improvement": min_improvement,
        "min_length": min_length,
        "max_length": max_length,
        "bins": bins,
        "best_by": best_by,
    }
    if idle := [key for key in UNUSED["model" if errors_of else method] if given[key] is not None]:
        raise UserError(f"This search does not use {_option(idle[0])}.")
    settings = Settings.model_validate({key: value for key, value in given.items() if value is not None})
    query = Query(cohort=cohort, target=Target(level=level, model=errors_of), settings=settings)
    told = now_and_then(progress, NOTE_SECONDS)
    if all_rows:
        found = listing.unconfirmed(study, query, searching.search_everyone(study, query, told))
    else:
        found = listing.confirm(study, query, searching.search_half(study, query, told), short=not every)
    listed = listing.in_order(found.rules, sort or listing.BEST, study.schema)
    entries = [_rule_json(rule) for rule in listed]
    rows = [[describe_all(rule.conditions, study.schema.columns), *_rule_cells(rule)] for rule in listed]
    last = "Predicted" if errors_of else "Lift"
    header = ["Rule", "People", "Hits", "Confidence", last, "Odds ratio", "On unseen people"]
    lines = [found.search.why_none or f"{phrasing.counted(len(listed), 'rule')}."]
    lines += [f"{remedy.text}{_changes(settings, remedy.settings)}." for remedy in found.search.remedies]
    lines += [found.overall] if found.overall else []
    result = {"method": settings.method, "rules": entries, "seconds": found.search.seconds}
    table = listing.table_of(listed, study.schema)
    if other is not None and listed:
        there = replicate(study, cohort, query.target, [rule.conditions for rule in listed], other)
        for entry, row, replica in zip(entries, rows, there.replicas, strict=True):
            confirmed = replica.verdict == "confirmed"
            entry["other_study"] = replica.model_dump(exclude={"verdict"}) | {"confirmed": confirmed}
            row.append(_replica_cell(replica))
        header.append(f"In {other.record.name}")
        lines.append(there.summary(other.record.title))
        result["in_both_studies"] = there.in_both
        table = table.join(there.table())
    if out is not None:
        write_table(table, out)
    report(result | {"note": " ".join(lines)}, as_json, lines, header, rows)


def _option(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def _changes(before: "Settings", after: "Settings") -> str:
    """As they would be typed, since the options take shares where the page takes percentages."""
    changed = [
        f"{_option(key)} {value}"
        for key, value in after
        if value != getattr(before, key) and key != "columns"
    ]
    return f" ({' '.join(changed)})" if changed else ""


def _rule_json(rule: "Rule") -> dict[str, Any]:
    from core.rules.measures import MEASURES

    return {
        **rule.model_dump(include={"conditions", "held_out", "p_value", "folded"}),
        **rule.cover.model_dump(include={"covered", "hits", "expected"}),
        **{measure: getattr(rule.cover, measure) for measure in MEASURES},
        "confirmed": rule.verdict == "confirmed",
    }


def _rule_cells(rule: "Rule") -> list[str]:
    cover = rule.cover
    return [
        f"{cover.covered:,}",
        f"{cover.hits:,}",
        phrasing.percent(cover.confidence),
        phrasing.decimal(cover.lift, 2) if cover.expected is None else phrasing.percent(cover.predicted),
        phrasing.decimal(cover.odds_ratio, 2),
        rule.verdict,
    ]


def _replica_cell(replica: "Replica") -> str:
    if replica.cover is None:
        return replica.problem
    return f"{replica.verdict}: {phrasing.percent(replica.cover.confidence)} of {replica.cover.covered:,}"
