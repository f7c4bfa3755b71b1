"""A decision tree in real units. A click on a node makes its people the cohort."""

from collections.abc import Iterator
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.cache import cached
from app.classes import class_bar, class_legend
from app.components import Child, aria, card, field, loading, state
from app.context import COHORT, SHOWN, Shown, shown_study
from app.presses import Presses
from app.shell.cohort_bar import move_to
from core import phrasing
from core.analysis import trials
from core.analysis.selection import describe, within
from core.data.conditions import Condition, Criterion, describe_all
from core.data.schema import Schema
from core.models.findings import Node
from core.workspace.study import Study
from pages.models.links import BASIS, CONTEST_JOB, EXPERIMENT, VARIANT_JOB, offer_in, offered

OF, BODY = "tree-of", "tree-body"
KEEP = Presses("tree-keep", ("node",))


def layout(study: Study) -> Component:
    tools = [
        html.P("Read from left to right. Choose a box to make its people the cohort.", className="hint"),
        field("Tree", dbc.Select(id=OF), hidden_label=True),
    ]
    body = [
        class_legend(study.schema, "A box gives the share of cases among known outcomes."),
        KEEP.store(),
        loading([html.Div(id=BODY, className="awaited")], {BODY: "children"}),
    ]
    return card("Decision tree", body, tools=tools, name="tree-panel")


def register(dash: Dash) -> None:
    offer_in(dash, OF, lambda trial: trial.recipe.learner == "tree")
    viewing = State(BASIS, "value"), State(EXPERIMENT, "data"), State(SHOWN, "data")

    @dash.callback(
        Output(BODY, "children"),
        Input(OF, "value"),
        CONTEST_JOB.advanced,
        VARIANT_JOB.advanced,
        *viewing,
        State(COHORT, "data"),
    )
    def draw(
        value: str,
        _contest: object,
        _variants: object,
        basis: str | None,
        experiment: Any,
        shown: Shown | None,
        key: str | None,
    ) -> list[Child]:
        study = shown_study(shown)
        chosen = offered(study, basis, experiment).get(value)
        if chosen is None or not trials.is_done(study, chosen.trial):
            return [state("hourglass-split", "Not trained yet")]
        found, root = cached(trials.findings, study, chosen.trial), chosen.trial.trained_on
        if found.tree is None:
            return [state("diagram-3", "No tree", html.P(found.problem))]
        cohort, everyone = study.cohort(key), describe(study, root)
        boxes = (
            _box(study.schema, number, node, path, everyone, current=within(study, root, path) == cohort)
            for number, (node, path) in enumerate(found.tree.walk())
        )
        note = (
            "The boxes count real people, whom this tree has seen, so small ones look more extreme than "
            "they are. Its measures come from five other trees, each tried on people that it had not seen."
            if found.tree.children
            else "No question told cases apart on unseen people, so every branch was pruned away."
        )
        return [
            html.Div(
                html.Ul(_branch(found.tree, boxes), className="tree", style={"--levels": found.tree.levels}),
                className="scrolls",
            ),
            html.P(note, className="hint"),
        ]

    @KEEP.on(dash, State(OF, "value"), *viewing)
    def keep(
        pressed: dict[str, Any], value: str, basis: str | None, experiment: Any, shown: Shown | None
    ) -> None:
        study = shown_study(shown)
        trial = offered(study, basis, experiment)[value].trial
        if tree := cached(trials.findings, study, trial).tree:
            move_to(study, within(study, trial.trained_on, list(tree.walk())[pressed["node"]][1]))


def _branch(node: Node, boxes: Iterator[Component]) -> Component:
    """`boxes` come in the order of `Node.walk`."""
    box, children = next(boxes), [_branch(child, boxes) for child in node.children]
    return html.Li([box, html.Ul(children)] if children else box)


def _box(
    schema: Schema, number: int, node: Node, path: tuple[Criterion, ...], root: str, *, current: bool
) -> Component:
    label: list[Child] = [root]
    if isinstance(node.condition, Condition):
        label = [node.condition.describe(schema.columns)]
    elif node.condition:
        label = [node.condition.any_of[0].describe(schema.columns), html.Small(" or missing")]
    share = phrasing.percent(node.cases / node.labelled) if node.labelled else "none"
    told = (
        f"{describe_all(path, schema.columns) or root}: {phrasing.people(node.people)}; "
        f"{node.cases:,} of {node.labelled:,} known outcomes are cases"
    )
    return html.Button(
        [
            html.Span(label, className="question"),
            class_bar(schema, node.classes),
            html.Span([html.Strong(share), f" of {node.labelled:,}"], className="hint"),
        ],
        id=KEEP.id(number),
        className="node" if node.children else "node leaf",
        title=told,
        **aria(current=str(current).lower()),
    )
