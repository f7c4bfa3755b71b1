"""What the newest extract changed: first its columns, then the list, then how the model does on it."""

from urllib.parse import urlencode

from dash import Dash, dcc, html
from dash.development.base_component import Component

from app.components import aria, icon, state
from app.page import Page
from app.shell import training
from core import phrasing
from core.analysis.calls.ledger import NO_IDS
from core.analysis.refresh.external import is_external
from core.data.columns import Role
from core.workspace.actor import Right
from core.workspace.study import Study
from pages.refresh import movers_panel, shift_panel, validation_panel


def layout(study: Study) -> Component:
    add = dcc.Link(
        [icon("upload"), "Add a new extract"],
        href=f"/import?{urlencode({'into': study.record.name, 'refresh': 1})}",
        className="btn btn-primary" + " d-none" * (not study.actor.can(Right.MANAGE)),
    )
    follows = (
        "Statuses, notes and opt-outs follow each person’s id." if study.schema.having(Role.ID) else NO_IDS
    )
    first, held = study.before() is None, study.version.held
    if first and not is_external(study):
        how = "It needs the same columns, but its outcomes may be blank. The model in use scores it."
        return state(
            "arrow-repeat", "When the next extract comes, add it here", html.P(f"{how} {follows}"), add
        )
    if study.model is None and study.policy is None and not held:
        return training.layout(study)
    words = [
        html.P(
            f"Version {study.version.number}: the extract of {phrasing.day(study.version.day)}.",
            className="lead-sentence",
        ),
        html.P(f"From {study.version.source}. {follows}", className="hint"),
    ]
    parts: list[Component] = [
        html.Section([html.Div(words), add], className="panel headline", **aria(label="The extract"))
    ]
    if held:
        parts += [shift_panel.hold(study), shift_panel.layout(study)]
    elif not first:
        parts.append(
            html.Div([shift_panel.layout(study), movers_panel.layout(study)], className="two-columns even")
        )
    if is_external(study) and not held:
        parts.append(validation_panel.layout())
    return html.Div(parts, className="stack refresh")


def register(dash: Dash) -> None:
    for part in (shift_panel, movers_panel, validation_panel):
        part.register(dash)


PAGE = Page(
    path="/refresh",
    title="Refresh",
    group="Set up",
    icon="arrow-repeat",
    layout=layout,
    register=register,
    needs_model=False,
    while_held=True,
)
