"""What a model relies on."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.cache import cached
from app.components import Child, card, field, loading
from app.context import SHOWN, Shown, shown_study
from core import phrasing
from core.analysis import trials
from core.models.findings import Reliance
from core.models.recipes import LEARNERS
from pages.models.links import BASIS, CONTEST_JOB, EXPERIMENT, VARIANT_JOB, offer_in, offered

OF, BODY = "reliance-of", "reliance-body"
SHOWN_AT_MOST = 8


def layout() -> Component:
    body = [
        field("Model", dbc.Select(id=OF), hidden_label=True),
        loading([html.Div(id=BODY)], {BODY: "children"}),
    ]
    return card("What it relies on", body, name="reliance")


def register(dash: Dash) -> None:
    offer_in(dash, OF, lambda _trial: True)

    @dash.callback(
        Output(BODY, "children"),
        Input(OF, "value"),
        CONTEST_JOB.advanced,
        VARIANT_JOB.advanced,
        State(BASIS, "value"),
        State(EXPERIMENT, "data"),
        State(SHOWN, "data"),
    )
    def show(
        value: str,
        _contest: object,
        _variants: object,
        basis: str | None,
        experiment: Any,
        shown: Shown | None,
    ) -> list[Child]:
        study = shown_study(shown)
        chosen = offered(study, basis, experiment).get(value)
        if chosen is None or not trials.is_done(study, chosen.trial):
            return [html.P("Not trained yet.", className="note")]
        found = cached(trials.findings, study, chosen.trial)
        used = [entry for entry in found.reliance if entry.shift]
        notes = [
            "Percentage points that a risk moves, on average, when one value is swapped with another’s, "
            "among the people it was trained for."
        ]
        if len(used) > SHOWN_AT_MOST:
            notes.append(f"Weaker ones not shown: {len(used) - SHOWN_AT_MOST:,}.")
        if unused := len(found.reliance) - len(used):
            notes.append(f"{phrasing.counted(unused, 'predictor')} made no difference.")
        if found.sampled_rows:
            notes.append(f"Each fold learned from a sample of {found.sampled_rows:,} rows.")
        return [
            html.P(found.problem or LEARNERS[chosen.trial.recipe.learner].how, className="note"),
            html.Ol([_entry(entry, used[0].shift) for entry in used[:SHOWN_AT_MOST]], className="relied"),
            html.P(" ".join(notes), className="hint", hidden=bool(found.problem)),
        ]


def _entry(entry: Reliance, longest: float) -> Component:
    points = f"{float(f'{100 * entry.shift:.2g}'):g}" if entry.shift >= 1e-4 else "<0.01"
    return html.Li(
        [
            html.Span([html.Strong(entry.label), html.Small(entry.direction)]),
            html.Span(points, className="hint"),
            html.Span(html.I(style={"width": f"{100 * entry.shift / longest:.1f}%"}), className="track"),
        ]
    )
