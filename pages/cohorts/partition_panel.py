"""Suggested ways to part the cohort, with each part's outcomes. A click keeps that part."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from app.cache import cached
from app.classes import class_bar, class_legend
from app.components import card, field, loading, state
from app.context import COHORT, SHOWN, Shown, shown_study
from app.presses import Presses
from app.shell.cohort_bar import move_to
from core import phrasing
from core.analysis.partitions import TOO_FEW, Part, Partition, partitions
from core.analysis.selection import within
from core.data.columns import Role
from core.data.schema import Schema
from core.workspace.study import Study

LIST, BY = "partitions", "partition-by"
KEEP = Presses("partition-keep", ("cohort", "rank", "part"))
SHOWN_FIRST = 6


def layout(study: Study) -> Component:
    schema = study.schema
    columns = schema.having(Role.PREDICTOR, Role.GROUP, Role.PRACTICE)
    options = {column.name: column.label for column in columns}
    by = dcc.Dropdown(options, id=BY, placeholder="The strongest", className="pick")
    body = [
        html.P(
            "Groups that differ may be better studied apart. Choose one to keep it.",
            className="prose",
        ),
        class_legend(schema),
        KEEP.store(),
        loading([html.Div(id=LIST)], {LIST: "children"}),
    ]
    return card("Suggested parts", body, tools=[field("Part by", by)], name="partitions")


def register(dash: Dash) -> None:
    @dash.callback(Output(LIST, "children"), Input(SHOWN, "data"), Input(COHORT, "data"), Input(BY, "value"))
    def show(shown: Shown | None, key: str | None, by: str | None) -> list[Component]:
        study = shown_study(shown)
        found = cached(partitions, study, study.cohort(key))
        ranked = list(enumerate(found.ranked))
        chosen = [(k, p) for k, p in ranked if p.column.name == by] if by else ranked[:SHOWN_FIRST]
        if not chosen:
            return [state("signpost-split", "Nothing to suggest", html.P(TOO_FEW))]
        return [_partition(study.schema, key, rank, partition, found.target) for rank, partition in chosen]

    @KEEP.on(dash, State(SHOWN, "data"))
    def keep(control: dict[str, Any], shown: Shown | None) -> None:
        study = shown_study(shown)
        cohort = study.cohort(control["cohort"])
        part = cached(partitions, study, cohort).ranked[control["rank"]].parts[control["part"]]
        move_to(study, within(study, cohort, [part.condition]))


def _partition(schema: Schema, key: str | None, rank: int, partition: Partition, target: str) -> Component:
    column = partition.column
    at = partition.parts[0].condition.value
    cut = f", cut at {column.show(at)}" if isinstance(at, float) else ""
    how = f"Size-weighted standard deviation (SwSD) of {target}: {partition.swsd:.3g}"
    narrows = html.Span(
        f"outcomes vary {phrasing.percent(partition.gain)} less within parts", className="hint", title=how
    )
    parts = [_part(schema, part, KEEP.id(key or "", rank, k)) for k, part in enumerate(partition.parts)]
    missing = html.P(
        f"Missing for {phrasing.people(partition.missing)}.", className="hint", hidden=not partition.missing
    )
    return html.Section([html.H3([column.label + cut, narrows]), *parts, missing], className="partition")


def _part(schema: Schema, part: Part, button_id: dict[str, Any]) -> Component:
    text = part.condition.describe(schema.columns)
    short = text.removeprefix(schema.column(part.condition.column).label).strip().removeprefix("is ")
    rate = (
        f"{phrasing.percent(part.cases / part.labelled)} of {part.labelled:,}"
        if part.labelled
        else "none known"
    )
    return html.Button(
        [
            html.Span(f"Keep: {text.removesuffix(short)}", className="visually-hidden"),
            html.Span(short),
            class_bar(schema, part.classes),
            html.Span(". Cases are ", className="visually-hidden"),
            html.Span(rate, className="rate"),
        ],
        id=button_id,
        className="part",
        title=f"{text}: {phrasing.people(part.people)}, of whom {part.labelled:,} have a known outcome",
    )
