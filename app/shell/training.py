"""Stands in for a page while the study's model is trained by the worker."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component

from app.components import icon
from app.context import SHOWN, Shown, services, shown_study
from app.shell.address import reopen
from core.analysis.risks import TRAIN
from core.workspace import jobs

POLL_MS = 500
POLL, TITLE, MESSAGE, BAR, CANCEL, RETRY = (
    f"training-{part}" for part in ("poll", "title", "message", "bar", "cancel", "retry")
)
WORKING = "Learning this study's risks"


def layout() -> Component:
    return html.Div(
        [
            dcc.Interval(id=POLL, interval=POLL_MS),
            icon("cpu"),
            html.H2(WORKING, id=TITLE),
            html.P("Starting", id=MESSAGE, role="status"),
            html.Progress(id=BAR, max="1", value="0"),
            html.Button("Cancel", id=CANCEL, className="btn btn-light"),
            html.Button("Train again", id=RETRY, className="btn btn-primary", hidden=True),
        ],
        className="state",
    )


def register(dash: Dash) -> None:
    @dash.callback(Input(CANCEL, "n_clicks"), State(SHOWN, "data"), prevent_initial_call=True)
    def cancel(_clicks: int, shown: Shown | None) -> None:
        jobs.cancel(shown_study(shown), TRAIN)

    @dash.callback(
        Output(TITLE, "children"),
        Output(MESSAGE, "children"),
        Output(BAR, "value"),
        Output(BAR, "hidden"),
        Output(CANCEL, "hidden"),
        Output(RETRY, "hidden"),
        Output(POLL, "disabled"),
        Input(POLL, "n_intervals"),
        Input(RETRY, "n_clicks"),
        State(SHOWN, "data"),
    )
    def watch(_polls: int | None, _retries: int | None, shown: Shown | None) -> tuple[Any, ...]:
        study, supervisor = shown_study(shown), services().supervisor
        job = supervisor.status(study, TRAIN)
        if study.model is not None:
            reopen()
            return WORKING, "Opening", "1", False, True, True, True
        if job is None or ctx.triggered_id == RETRY:
            supervisor.submit(study, TRAIN)
            return WORKING, "Starting", "0", False, False, True, False
        if job.state in jobs.UNFINISHED:
            return WORKING, job.message, str(job.progress), False, False, True, False
        if job.state == jobs.State.CANCELLED:
            return (
                "Training was cancelled",
                "This page needs the study's model.",
                "0",
                True,
                True,
                False,
                True,
            )
        return "The model could not be trained", job.message, "0", True, True, False, True
