"""The study's models: training one on the newest extract, and passing them between teams."""

import base64
from typing import Any

from dash import Dash, Input, State, dcc, html, set_props
from dash.development.base_component import Component

from app.components import Child, button, card, icon, table
from app.context import SHOWN, Shown, shown_study
from app.downloads import address
from app.shell.address import reopen
from app.watch import Watch, Work
from core.analysis import policy, sharing
from core.analysis.risks import RETRAIN
from core.errors import UserError
from core.workspace.actor import Right
from core.workspace.records import ModelRecord, Origin
from core.workspace.study import Study
from pages.policy.adopting import PROPOSE

TRAIN, FILE, ERROR = "policy-train", "policy-file", "policy-file-error"
JOB = Watch("retrain")


def layout(study: Study) -> Component:
    may = study.actor.can(Right.ADOPT)
    rows = [_row(study, model, may=may) for model in study.models()]
    importer = html.Button([icon("upload"), "Import a model"], className="btn btn-quiet")
    tools = [
        button(
            f"Train on version {study.version.number}",
            TRAIN,
            sign="cpu",
            hidden=not may or study.own_model() is not None,
        ),
        html.Div(dcc.Upload(importer, id=FILE), hidden=not may or study.workspace.public),
    ]
    actions = html.Span("Actions", className="visually-hidden")
    body: list[Child] = [
        JOB.layout(),
        html.P(id=ERROR, className="error", role="alert"),
        *([table(("Model", actions), rows, "with-actions")] if rows else []),
        html.P(
            "A team with too few cases can import a model that another exported. "
            "The file holds no ids or rows.",
            className="hint",
            hidden=not may,
        ),
    ]
    return card("Models", body, tools=tools)


def _row(study: Study, model: ModelRecord, *, may: bool) -> list[Any]:
    told: list[Child] = [policy.model_words(study, model)]
    if why := study.misfit(model):
        return [[*told, html.P(f"It {why}.", className="hint")], ""]
    export = html.A(
        "Export",
        href=address(study, None, "model", model=model.number),
        className="btn btn-quiet",
        hidden=not may,
    )
    in_use = html.B("In use", className="status status-booked")
    own = in_use if model.id == study.model_key else button("Propose", PROPOSE.id(model.number))
    return [told, html.Div([own, export], className="tools")]


def register(dash: Dash) -> None:
    def training(study: Study, clicks: int | None) -> Work | None:
        if not clicks:
            return None
        study.actor.require(Right.ADOPT)
        if study.own_model() is None:
            study.workspace.take_prepared(ModelRecord, origin=Origin.TRAINED, version_id=study.version.id)
        return Work(RETRAIN, "", lambda: int(study.own_model() is None))

    JOB.register(dash, training, Input(TRAIN, "n_clicks"))

    @dash.callback(JOB.advanced, prevent_initial_call=True)
    def show_when_done(advanced: dict[str, object]) -> None:
        if not advanced["remaining"]:
            reopen()

    @dash.callback(Input(FILE, "contents"), State(SHOWN, "data"), prevent_initial_call=True)
    def import_model(contents: str | None, shown: Shown | None) -> None:
        if not contents:
            return
        study = shown_study(shown)
        try:
            with study.workspace.draft() as folder:
                (folder / "model.zip").write_bytes(base64.b64decode(contents.partition(",")[2]))
                sharing.import_model(study, folder / "model.zip")
        except UserError as error:
            set_props(ERROR, {"children": str(error)})
            set_props(FILE, {"contents": None})  # or the same file again would be no change
        else:
            reopen()
