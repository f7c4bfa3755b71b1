"""Who may sign in, and the audit trail of what they did."""

from collections.abc import Mapping
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app.components import Child, button, card, closing_dialog, dialog, field, icon_button, open_dialog, table
from app.context import services
from app.downloads import table_download
from app.page import WorkspacePage
from app.presses import Presses
from app.shell.address import link, reopen
from core.errors import UserError
from core.workspace import accounts, audit
from core.workspace.accounts import TITLES, Role
from core.workspace.actor import Right
from core.workspace.records import AccountRecord
from core.workspace.scope import Scope

SAVE, REMOVE, NAME, ROLE, WHERE, PRACTICES, HOW, SECRET, SECRET_FIELD, EDITING = (
    f"account-{part}"
    for part in "save remove name role where practices how secret secret-field editing".split()  # noqa: SIM905
)
SEARCH, TRAIL, EXPORT, FILE = (f"audit-{part}" for part in ("search", "trail", "export", "file"))
EDIT = Presses("account-edit", ("name",))
LEAVE = "account-leave"
SHOWN_AT_MOST = 50
HOWS = {"keep": "As now", "password": "With a new password", "provider": "By single sign-on"}
MEANINGS = (
    "A clinician sees patients and works the call list. A quality officer sees every practice without "
    "contact details, and adopts policies. An administrator can do everything."
)


def layout(scope: Scope, _given: Mapping[str, str]) -> Component:
    rows = [_row(account) for account in accounts.accounts(scope)]
    header = ("Name", "Role", "Practices", "Signs in", html.Span("Actions", className="visually-hidden"))
    first = "There is no account, so Riskmap is open to this computer alone. Adding one turns on sign-in."
    people = [
        html.P(MEANINGS, className="hint"),
        table(header, rows, "with-actions") if rows else html.P(first, className="note"),
    ]
    search = dbc.Input(
        id=SEARCH, type="search", placeholder="An account, an action or a patient’s id", debounce=300
    )
    tools = [
        field("Search the trail", search, hidden_label=True),
        icon_button("download", "Download the trail", EXPORT),
    ]
    form = [
        field("Name or email address", dbc.Input(id=NAME, autocomplete="off")),
        field(
            "Role", dbc.Select([{"value": role, "label": title} for role, title in TITLES.items()], id=ROLE)
        ),
        html.Fieldset(
            [
                html.Legend("Only these practices (none ticked means all)"),
                dbc.Checklist(id=PRACTICES, class_name="practice-choice"),
            ],
            id=WHERE,
        ),
        field("Signs in", dbc.Select(id=HOW)),
        html.Div(
            field(
                f"Password, of {accounts.PASSWORD_LENGTHS[0]} characters or more",
                dbc.Input(id=SECRET, type="password", autocomplete="new-password"),
            ),
            id=SECRET_FIELD,
        ),
    ]
    return html.Div(
        [
            card(
                "Accounts",
                people,
                tools=[button("Add an account", EDIT.id(""), sign="person-plus", look="primary")],
            ),
            card("Audit trail", [html.Div(id=TRAIL, className="scrolls awaited")], tools=tools),
            dialog(
                SAVE,
                "Account",
                form,
                [button("Remove", REMOVE, look="danger"), button("Save", SAVE, look="primary")],
            ),
            EDIT.store(),
            dcc.Location(id=LEAVE, refresh=True),
            dcc.Store(id=EDITING),
            dcc.Download(id=FILE),
        ],
        className="stack accounts",
    )


def _row(account: AccountRecord) -> list[Child]:
    how = "With a password" if account.password_hash else HOWS["provider"]
    where = ", ".join(account.practices or ["All"])
    return [account.name, TITLES[Role(account.role)], where, how, button("Change", EDIT.id(account.name))]


def register(dash: Dash) -> None:
    dash.clientside_callback(
        f"(role, how) => [role !== '{Role.CLINICIAN}', how !== 'password']",
        Output(WHERE, "hidden"),
        Output(SECRET_FIELD, "hidden"),
        Input(ROLE, "value"),
        Input(HOW, "value"),
    )

    @EDIT.on(dash)
    def edit(pressed: dict[str, Any]) -> None:
        scope = services().scope
        everyone = accounts.accounts(scope)
        account = next((account for account in everyone if account.name == pressed["name"]), None)
        own = (account and account.practices) or []
        hows = ["keep"] * bool(account) + ["password"] + ["provider"] * bool(services().settings.oidc_issuer)
        props: dict[str, dict[str, Any]] = {
            EDITING: {"data": account and account.name},
            NAME: {"value": pressed["name"], "disabled": bool(account)},
            ROLE: {"value": account.role if account else Role.CLINICIAN if everyone else Role.ADMIN},
            PRACTICES: {"options": sorted({*accounts.known_practices(scope), *own}), "value": own},
            HOW: {"options": [{"value": how, "label": HOWS[how]} for how in hows], "value": hows[0]},
            SECRET: {"value": ""},
            REMOVE: {"hidden": account is None},
        }
        for part, given in props.items():
            set_props(part, given)
        open_dialog(SAVE)

    @dash.callback(
        Input(SAVE, "n_clicks"),
        State(EDITING, "data"),
        *(State(box, "value") for box in (NAME, ROLE, PRACTICES, HOW, SECRET)),
        prevent_initial_call=True,
    )
    def save(
        _clicks: int, editing: str | None, name: str, role: str, practices: list[str], how: str, secret: str
    ) -> None:
        scope, password = services().scope, None if how == "provider" else secret or ""
        with closing_dialog(SAVE):
            if editing and how == "password":
                accounts.hashed(editing, secret or "")  # refused before anything has changed
            own = practices if role == Role.CLINICIAN else []
            if editing:
                accounts.change(scope, editing, Role(role), own)
                if how != "keep":
                    accounts.set_password(scope, editing, password)
            else:
                accounts.add(scope, name or "", Role(role), own, password)
            _show_again(scope, editing)

    @dash.callback(Input(REMOVE, "n_clicks"), State(EDITING, "data"), prevent_initial_call=True)
    def remove(_clicks: int, name: str) -> None:
        with closing_dialog(SAVE):
            if name == services().scope.actor.name:
                raise UserError("Another administrator must remove your account.")
            accounts.remove(services().scope, name)
            reopen()

    @dash.callback(Output(TRAIL, "children"), Input(SEARCH, "value"))
    def show_trail(search: str | None) -> list[Child]:
        scope = services().scope
        found = audit.trail(scope.workspace, scope.actor, search or "", SHOWN_AT_MOST)
        rows = [
            [when[:19], *rest, html.Span(detail, title=detail)]
            for when, *rest, detail in found.itertuples(index=False)
        ]
        more = html.P(
            f"The latest {SHOWN_AT_MOST}. The download has them all.",
            className="hint",
            hidden=len(rows) < SHOWN_AT_MOST,
        )
        listed = table(("When", "Who", "From", "Did", "Study", "What"), rows, "trail")
        return (
            [listed, more]
            if rows
            else [html.P("Nothing is recorded." if not search else "Nothing matches.", className="hint")]
        )

    @dash.callback(
        Output(FILE, "data"), Input(EXPORT, "n_clicks"), State(SEARCH, "value"), prevent_initial_call=True
    )
    def export(_clicks: int, search: str | None) -> Any:
        scope = services().scope
        return table_download(audit.trail(scope.workspace, scope.actor, search or ""), "Audit trail.csv")


def _show_again(scope: Scope, edited: str | None) -> None:
    """After the first account, or a change to one's own, one may have to sign in."""
    if edited == scope.actor.name or len(accounts.accounts(scope)) == 1:
        set_props(LEAVE, {"href": link("/sign-in", "?next=/accounts")})
    else:
        reopen()


PAGE = WorkspacePage(
    path="/accounts",
    title="Accounts",
    group="Set up",
    icon="people",
    layout=layout,
    register=register,
    right=Right.MANAGE,
)
