"""From the address to the page, the study and the cohort.

Dash Pages lays a page out again whenever the query changes, which would reset it at every filter.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any
from uuid import uuid4

import dash_bootstrap_components as dbc
from dash import ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from app.components import Child, icon, state
from app.context import COHORT, SHOWN, Shown, services
from app.page import Entry, Page, WorkspacePage
from app.shell import account, notices, training
from app.shell.address import REOPEN, URL, link, query, read_query
from core.data.columns import Role
from core.errors import UserError
from core.workspace.records import StudyRecord
from core.workspace.scope import Scope
from core.workspace.study import Study

CONTENT, NAVIGATION, STUDY_MENU, TOP_BAR = "content", "navigation", "study-menu", "top-bar"
TITLE, SKIP = "page-title", "skip"


def register(dash: Dash, pages: Sequence[Page | WorkspacePage], welcome: WorkspacePage) -> None:
    """`welcome` stands in for the pages of a study while there is none."""

    dash.clientside_callback(ClientsideFunction("shell", "opened"), Input(TITLE, "data"))
    dash.clientside_callback(
        ClientsideFunction("shell", "skip"), Input(SKIP, "n_clicks"), prevent_initial_call=True
    )

    @dash.callback(Output(account.BOX, "children"), Input(account.BOX, "id"))
    def show_account(_loaded: str) -> list[Child]:
        return account.box(services().scope)

    @dash.callback(
        output={
            "shown": Output(SHOWN, "data"),
            "cohort": Output(COHORT, "data"),
            "content": Output(CONTENT, "children"),
            "navigation": Output(NAVIGATION, "children"),
            "menu": Output(STUDY_MENU, "children"),
            "no_bar": Output(TOP_BAR, "hidden"),
            "title": Output(TITLE, "data"),
        },
        inputs=[Input(URL, "pathname"), Input(URL, "search"), Input(REOPEN, "data")],
        state=[State(SHOWN, "data")],
    )
    def route(path: str, search: str | None, _reopen: object, before: Shown | None) -> dict[str, Any]:
        scope = services().scope
        page = next((page for page in pages if link(page.path) == path), pages[0])
        offered = [page for page in pages if page.right is None or scope.actor.can(page.right)]
        given, records = read_query(search), scope.studies()
        name, key = given.get("study"), given.get("cohort")
        if not records and isinstance(page, Page):
            page = welcome
        closed = {
            "shown": None,
            "cohort": None,
            "navigation": _navigation(offered, page, "", any_study=bool(records)),
            "menu": None,
            "no_bar": True,
            "title": page.title,
        }
        if isinstance(page, WorkspacePage):
            notices.hide()
            back = query(name, key) if name and scope.has(name) else ""
            return closed | {
                "content": _framed(
                    page,
                    page.layout(scope, given) if page in offered else _refusal(scope, page, welcome),
                    uuid4().hex,
                ),
                "navigation": _navigation(offered, page, back, any_study=bool(records)),
            }
        name = name or _first(scope, records)
        stays = (
            before is not None
            and (before["path"], before["study"]) == (page.path, name)
            and ctx.triggered_id != REOPEN
        )
        try:
            study = scope.study(name, before["version"] if before and stays else None)
            study.cohort(key)
        except UserError as error:
            # Showing everyone in place of a lost selection would pass for an answer.
            known = any(record.name == name for record in records)
            way_out = dcc.Link("Start again", href=link(page.path, query(name if known else records[0].name)))
            lost = state("signpost-split", "This link leads nowhere", html.P(str(error)), way_out)
            return closed | {"content": _framed(page, lost, uuid4().hex)}

        notices.hide()
        return {
            "shown": no_update if stays else Shown(path=page.path, study=name, version=study.version.number),
            "cohort": key,
            "content": no_update if stays else _content(page, study),
            "navigation": _navigation(offered, page, query(name, key)),
            "menu": no_update if stays else _study_menu(records, study, page),
            "no_bar": False,
            "title": no_update if stays else f"{page.title} · {study.record.title}",
        }


def _first(scope: Scope, records: Sequence[StudyRecord]) -> str:
    """Somebody who is limited to practices starts in a study that has them."""
    names = [record.name for record in records]
    if scope.viewer.practices is None:
        return names[0]
    return next((name for name in names if scope.study(name).schema.having(Role.PRACTICE)), names[0])


def _refusal(scope: Scope, page: WorkspacePage, welcome: WorkspacePage) -> Component:
    back = dcc.Link("Back to the risk map", href=link("/"))
    if scope.workspace.public:
        own = html.P("Patient data belongs on your own computer. With Riskmap installed there, run:")
        return state(
            "shield-lock",
            f"The demo has no {'uploads' if page is welcome else page.title.lower()}",
            own,
            html.Pre("riskmap serve"),
            back,
        )
    if not scope.studies():
        return state("folder2-open", "There is no study yet", html.P("An administrator imports them."))
    return state("shield-lock", "This page is for administrators", back)


def _content(page: Page, study: Study) -> list[Component]:
    if study.viewer.practices is not None and not len(study.rows):
        why = html.P(
            f"Your account sees the patients of {', '.join(study.viewer.practices)}. "
            "Choose another study above, or ask an administrator."
        )
        body = state("person-lock", "None of your patients are in this study", why)
    elif study.version.held and not page.while_held:
        why = html.P(
            "Its units, words or ids may have changed, so no risk is shown until someone has looked."
        )
        look = dcc.Link(
            "See what changed", href=link("/refresh", query(study.record.name)), className="btn btn-primary"
        )
        body = state("pause-circle", "The newest extract is on hold", why, look)
    else:
        body = training.layout(study) if page.needs_model and study.model is None else page.layout(study)
    return _framed(page, body, uuid4().hex)


def _framed(page: Entry, body: Component, key: str) -> list[Component]:
    # The key makes React start afresh, so that nothing of one study lingers on the page of another.
    return [html.H1(page.title, className="visually-hidden"), html.Div(body, key=key)]


def _navigation(
    pages: Sequence[Entry], current: Entry, search: str, *, any_study: bool = True
) -> list[Component]:
    entries: list[Component] = []
    for group, members in groupby(pages, lambda page: page.group):
        entries.append(html.P(group, className="nav-group"))
        entries += [
            dbc.NavLink(
                [icon(page.icon), html.Span(page.title)],
                href=link(page.path, search),
                active=page is current,
                disabled=isinstance(page, Page) and not any_study,
            )
            for page in members
        ]
    return entries


def _study_menu(records: Sequence[StudyRecord], study: Study, page: Page) -> Component:
    items = [
        dbc.DropdownMenuItem(
            record.title, href=link(page.path, query(record.name)), active=record.id == study.record.id
        )
        for record in records
    ]
    menu: Component = dbc.DropdownMenu(
        items, label=study.record.title, color="light", class_name="study-menu"
    )
    return menu
