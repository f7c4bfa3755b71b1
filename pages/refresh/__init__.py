"""What the newest extract changed: first its columns, then the list, then how the model does on it."""

from urllib.parse import urlencode

from dash import Dash, Input, State, dcc, html
from dash.development.base_component import Component

from app.components import aria, button, icon, state
from app.context import SHOWN, Shown, shown_study
from app.page import Page
from app.shell import training
from app.shell.address import link, query, reopen
from core import phrasing
from core.analysis.calls.ledger import NO_IDS
from core.analysis.refresh.external import is_external
from core.data.columns import Role
from core.demo.public import REFRESHED
from core.workspace.actor import Right
from core.workspace.records import VersionRecord
from core.workspace.study import Study
from pages.refresh import movers_panel, shift_panel, validation_panel

NEXT_MONTH = "refresh-next-month"


def layout(study: Study) -> Component:
    add = _way_to_add(study)
    follows = (
        "Statuses, notes and opt-outs follow each person’s id." if study.schema.having(Role.ID) else NO_IDS
    )
    first, held = study.before() is None, study.version.held
    if first and not is_external(study):
        how = "It needs the same columns, but its outcomes may be blank. The model in use scores it."
        may = study.workspace.public or study.actor.can(Right.MANAGE)
        title = f"When the next extract comes, {'add' if may else 'an administrator adds'} it here"
        return state("arrow-repeat", title, html.P(f"{how} {follows}"), add)
    if study.model is None and study.policy is None and not held:
        return training.layout(study)
    words = [
        html.P(
            f"Version {study.version.number}: the extract of {phrasing.day(study.version.day)}.",
            className="lead-sentence",
        ),
        html.P(f"Source: {study.version.source}. {follows}", className="hint"),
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


def _way_to_add(study: Study) -> Component:
    if not study.workspace.public:
        address = link("/import", f"?{urlencode({'into': study.record.name, 'refresh': 1})}")
        look = "btn btn-primary" + " d-none" * (not study.actor.can(Right.MANAGE))
        return dcc.Link([icon("upload"), "Add a new extract"], href=address, className=look)
    if study.record.name != REFRESHED:
        return dcc.Link(
            "Try it on the simulated practices",
            href=link("/refresh", query(REFRESHED)),
            className="btn btn-primary",
        )
    return button(
        "Add next month’s simulated extract",
        NEXT_MONTH,
        sign="calendar-plus",
        look="primary",
        hidden=study.version.refreshed,
    )


def register(dash: Dash) -> None:
    @dash.callback(Input(NEXT_MONTH, "n_clicks"), State(SHOWN, "data"), prevent_initial_call=True)
    def add_next_month(_clicks: int, shown: Shown | None) -> None:
        study = shown_study(shown)
        study.workspace.take_prepared(VersionRecord, study_id=study.record.id, refreshed=True)
        reopen()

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
