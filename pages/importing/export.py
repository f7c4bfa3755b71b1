"""A FHIR or OMOP export on its way to review: its outcome, index date and horizon, and who that leaves."""

from contextlib import nullcontext, suppress
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app.components import Child, button, card, field, number_box, table
from app.context import services
from app.shell.address import go_to, reopen
from core import phrasing
from core.analysis import export_uploads, review
from core.analysis.export_flow import Flow
from core.errors import UserError
from core.importing.framing import MOST, Framing, parse_index
from core.labs.options import SUMMARIES
from core.sources.codes import Code, codes_in, meant
from core.sources.following import LEFT_OUT, UNLABELLED, Fate
from core.workspace.uploads import Upload
from pages.importing.links import PATH, steps, upload_of
from pages.importing.reader import Reader

FORM, REPORT, ON, DISCARD = (f"export-{part}" for part in ("form", "report", "on", "discard"))
BOXES = CODES, INDEX, COUNT, UNIT, DAYS, SUMMARY = tuple(
    f"export-{part}" for part in ("codes", "index", "count", "unit", "days", "summary")
)
READER = Reader("export")


def layout(upload: Upload) -> Component:
    tools = [button("Discard", DISCARD), button("Go on to review", ON, look="primary", disabled=True)]
    return html.Div(
        [
            *READER.stores(upload),
            steps(1),
            card(
                "Whom to list" if upload.plan.refresh else "What to predict",
                [READER.bar("Reading the export"), html.Div(id=FORM, className="form")],
                tools=[html.P(upload.plan.files[0].name, className="hint"), *tools],
            ),
            html.Div(id=REPORT),
        ],
        className="stack lab-import export",
    )


def register(dash: Dash) -> None:
    READER.register(dash)
    token = READER.token

    @dash.callback(Output(FORM, "children"), READER.answered, token, running=READER.running)
    def form(_answered: object, token: str) -> list[Child]:
        try:
            return _form(upload_of(token))
        except UserError as problem:
            return [READER.problem(problem)]

    @dash.callback(Output(REPORT, "children"), *(Input(box, "value") for box in BOXES), token)
    def check(*given: Any) -> Component | None:
        *values, token = given
        set_props(ON, {"disabled": True})
        if not values[0]:
            return None
        try:
            upload = upload_of(token)
            flow, obstacle = export_uploads.check(upload, _framing(upload, *values))
        except UserError as problem:
            return READER.problem(problem)
        set_props(ON, {"disabled": bool(obstacle)})
        return _report(flow, obstacle)

    @dash.callback(
        Input(ON, "n_clicks"),
        *(State(box, "value", allow_optional=True) for box in BOXES),
        token,
        prevent_initial_call=True,
    )
    def go_on(_clicks: int, *given: Any) -> None:
        *values, token = given
        export_uploads.choose(upload := upload_of(token), _framing(upload, *values))
        go_to(PATH, f"?upload={token}")
        reopen()

    @dash.callback(Input(DISCARD, "n_clicks"), token, prevent_initial_call=True)
    def discard(_clicks: int, token: str) -> None:
        review.discard(upload_of(token))
        go_to(PATH)


def _form(upload: Upload) -> list[Child]:
    staged, fixed = export_uploads.staged(upload), upload.plan.refresh
    facts, codes, said = staged.facts, codes_in(staged), export_uploads.suggested(services().scope, upload)
    chosen = []
    with nullcontext() if fixed else suppress(UserError):  # a new version may have another outcome
        chosen = [code.key for code in meant(said.codes, codes, strict=False)]
    offered = [_option(code) for code in codes if code.main or code.key in chosen]
    count, unit = said.horizon.removesuffix("s").split()
    units = [{"value": unit, "label": f"{unit}s"} for unit in MOST]
    summaries = [{"value": value, "label": label} for value, label in SUMMARIES.items()]
    pick = dcc.Dropdown(
        offered,
        chosen,
        id=CODES,
        multi=True,
        disabled=fixed,
        maxHeight=340,
        placeholder="Search by name or code",
    )
    when = [
        field("Index date", dbc.Input(id=INDEX, type="date", value=str(said.index))),
        field("Horizon", number_box(COUNT, int(count), disabled=fixed)),
        field("Unit of the horizon", dbc.Select(units, unit, id=UNIT, disabled=fixed), hidden_label=True),
        field("Days of results", number_box(DAYS, said.look_back, disabled=fixed)),
        field("Results become their", dbc.Select(summaries, said.summary, id=SUMMARY, disabled=fixed)),
    ]
    hint = (
        "Risks will be as they stood on the index date, from what was known before it."
        if fixed
        else "The model learns from the past: from what was known before the index date, who was diagnosed "
        "within the horizon? To list today’s patients afterwards, give the same export to the Refresh page."
    )
    return [
        html.P(f"{facts.words}.", className="prose"),
        field("Outcome: a first diagnosis of any of", pick),
        html.Div(when, className="boxes"),
        html.P(hint, className="hint"),
    ]


def _option(code: Code) -> Any:
    label = f"{code.name} · {code.system} {code.code} · {phrasing.people(code.people)}"
    return {"value": code.key, "label": label, "search": " ".join([label, *code.also]).replace("|", " ")}


def _framing(
    upload: Upload,
    codes: list[str],
    index: str | None,
    count: float | None,
    unit: str,
    days: float | None,
    summary: Any,
) -> Framing:
    day = parse_index(index or "")
    if upload.plan.refresh:
        return export_uploads.suggested(services().scope, upload).model_copy(update={"index": day})
    if not count or not days or count % 1 or days % 1:
        raise UserError("The horizon and the days of results must be whole numbers over 0.")
    return Framing(
        codes=tuple(codes), index=day, horizon=f"{count:.0f} {unit}", look_back=int(days), summary=summary
    )


def _report(flow: Flow, obstacle: str) -> Component:
    def rows(title: str, people: int, reasons: dict[Fate, str]) -> list[tuple[Child, Child]]:
        why = [
            (html.Span(words, className="why"), f"{flow.counts[fate]:,}")
            for fate, words in reasons.items()
            if flow.counts[fate]
        ]
        return [(html.Strong(title), html.Strong(f"{people:,}")), *why]

    listed = [
        *rows("Left out, as things stood on the index date", flow.total(LEFT_OUT), LEFT_OUT),
        *rows(f"Cases: first diagnosed by {phrasing.day(flow.framing.last_day)}", flow.counts[Fate.CASE], {}),
        *rows("Non-cases: followed to that day without it", flow.counts[Fate.FREE], {}),
        *rows("Unlabelled: given a risk, but not learned from", flow.total(UNLABELLED), UNLABELLED),
    ]
    body: list[Child] = [html.P(flow.sentence, className="lead-in", role="status")]
    body += [html.P(remark, className="note") for remark in flow.remarks]
    body += [html.P(obstacle, className="note note-ask", role="alert")] * bool(obstacle)
    return card("Who is in the study", [*body, table(("Group", "People"), listed, "figures")])
