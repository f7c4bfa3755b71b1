"""In words, how the lassoed or filtered people differ from the rest."""

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from app import widen_dialog
from app.cache import cached
from app.components import Child, card, icon, loading
from app.context import COHORT, SHOWN, Shown, shown_study
from app.shell.address import link, query
from core import phrasing
from core.analysis.comparison import compare
from core.analysis.portrait import outcome_sentence, traits

FRAME, SENTENCE, TRAITS, FULL = (f"portrait-{part}" for part in ("frame", "sentence", "traits", "full"))


def layout() -> Component:
    tools = [
        html.P(id=SENTENCE, className="hint", role="status"),
        *widen_dialog.layout(),
        dcc.Link([icon("layout-split"), "Compare in full"], id=FULL, href="", className="btn btn-quiet"),
    ]
    body = loading([html.Ul(id=TRAITS, className="traits")], {TRAITS: "children"})
    return html.Div(card("How they differ", [body], tools=tools), id=FRAME, className="portrait", hidden=True)


def register(dash: Dash) -> None:
    dash.clientside_callback("(key) => !key", Output(FRAME, "hidden"), Input(COHORT, "data"))

    @dash.callback(
        Output(SENTENCE, "children"),
        Output(TRAITS, "children"),
        Output(FULL, "href"),
        Input(SHOWN, "data"),
        Input(COHORT, "data"),
    )
    def describe(shown: Shown | None, key: str | None) -> tuple[str, list[Child], str]:
        study = shown_study(shown)
        address = link("/compare", query(study.record.name, key))
        if not key:
            return "", [], address
        found = cached(compare, study, study.cohort(key), None)
        ours, rest = found.groups
        if not ours.people or not rest.people:
            return "", [html.Li(f"This cohort is {'everyone' if ours.people else 'empty'}.")], address
        items: list[Child] = [html.Li([html.Strong(t.what), html.Span(t.figures)]) for t in traits(found)]
        sentence = (
            f"{phrasing.people(ours.people)} against the other {rest.people:,}. {outcome_sentence(found)}"
        )
        return sentence, items or [html.Li("Nothing clearly sets them apart.")], address
