"""Stands in for a page while the study's model is trained by the worker."""

from dash import Dash, dcc, html
from dash.development.base_component import Component

from app.components import state
from app.shell.address import link, query, reopen
from app.watch import Watch, Work
from core.analysis.risks import TRAIN
from core.workspace.study import Study

JOB = Watch("training")


def layout(study: Study) -> Component:
    others = dcc.Link(
        "Use another model, or an existing score", href=link("/policy", query(study.record.name))
    )
    return state(
        "cpu",
        "This page needs the study’s risks",
        html.P("They come from a model, which is trained once. Training goes on if you leave this page."),
        JOB.layout(),
        html.P(others, hidden=study.whole.people.enough_to_learn),
    )


def register(dash: Dash) -> None:
    JOB.register(dash, lambda study: Work(TRAIN, "", lambda: int(study.model is None)))

    @dash.callback(JOB.advanced, prevent_initial_call=True)
    def open_when_done(advanced: dict[str, object]) -> None:
        if not advanced["remaining"]:
            reopen()
