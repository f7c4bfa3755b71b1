"""A long table of lab results on its way into a study: which results count, and what was left out."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, html
from dash.development.base_component import Component

from app.components import Child, button, card, field, number_box, table
from app.context import services
from app.shell.address import go_to, query
from core.analysis.labs import uploads
from core.analysis.labs.adding import Addition
from core.data.columns import Kind, Role
from core.errors import UserError
from core.labs.options import MAX_LOOK_BACK, OPTIONAL, PARTS, SUMMARIES, LabOptions, Parts, Window
from core.workspace.uploads import Upload, UploadGoneError
from pages.importing.links import upload_of
from pages.importing.reader import Reader

COLUMNS, INDEX, DAYS, SUMMARY, REPORT, ADD, DISCARD = (
    f"results-{part}" for part in ("columns", "index", "days", "summary", "report", "add", "discard")
)
PART, DATES = "results-part", "results-dates"
READER = Reader("results")
NONE = "-"
"""Among a part's options, which are otherwise `=` and a column's name."""


def layout(upload: Upload) -> Component:
    study, window = uploads.study_of(services().scope, upload), uploads.options_of(upload).window
    dated = [html.Option(value=column.name) for column in study.schema.columns if column.kind is Kind.DATE]
    usual = study.schema.name_of(Role.INDEX_DATE) or "2026-03-31, or 48h"
    summaries = [
        {"value": value, "label": label + " (a day)" * (value == "trend")}
        for value, label in SUMMARIES.items()
    ]
    boxes = [
        field(
            "Results count up to",
            dbc.Input(
                id=INDEX, value=window.index, list=DATES, placeholder=usual, debounce=True, autocomplete="off"
            ),
        ),
        field("Days to look back", number_box(DAYS, window.look_back, debounce=True)),
        field("A person’s results become their", dbc.Select(summaries, window.summary, id=SUMMARY)),
    ]
    hint = (
        "Give a date column of the study, one date for everyone, "
        "or a cut-off on times that run from each person’s own start."
    )
    form = [
        html.Div(id=COLUMNS, className="boxes"),
        html.Div([*boxes, html.Datalist(dated, id=DATES)], className="boxes"),
        html.P(hint, className="hint"),
    ]
    tools = [button("Discard", DISCARD), button("Add to the study", ADD, look="primary", disabled=True)]
    title = f"Lab results for {study.record.title}"
    return html.Div(
        [
            *READER.stores(upload),
            card(
                title,
                [html.Div(form, className="form")],
                tools=[html.P(upload.plan.files[0].name, className="hint"), *tools],
            ),
            READER.bar(),
            html.Div(id=REPORT),
        ],
        className="stack lab-import",
    )


def register(dash: Dash) -> None:
    READER.register(dash)
    token = READER.token

    @dash.callback(Output(COLUMNS, "children"), READER.answered, token)
    def columns(_answered: object, token: str) -> list[Child]:
        try:
            names, parts = uploads.columns(upload_of(token))
        except UserError:
            return []  # the report says why
        options = [{"value": f"={name}", "label": name} for name in names]
        return [
            field(
                f"Column of the {PARTS[part].lower()}",
                dbc.Select(
                    options + [{"value": NONE, "label": "(none)"}] * (part in OPTIONAL),
                    None if name is None else f"={name}" if name else NONE,
                    id={"type": PART, "part": part},
                    placeholder="Choose…",
                ),
            )
            for part, name in parts
        ]

    @dash.callback(
        Output(REPORT, "children"),
        Output(ADD, "disabled"),
        Input({"type": PART, "part": ALL}, "value"),
        Input(INDEX, "value"),
        Input(DAYS, "value"),
        Input(SUMMARY, "value"),
        Input(COLUMNS, "children"),
        token,
        running=READER.running,
    )
    def check(
        chosen: list[str | None],
        index: str | None,
        days: float | None,
        summary: Any,
        _columns: object,
        token: str,
    ) -> tuple[Component, bool]:
        upload = upload_of(token)
        try:
            uploads.choose(upload, _options(chosen, index, days, summary))
            addition = uploads.check(services().scope, upload)
        except UploadGoneError:
            raise
        except UserError as problem:
            return READER.problem(problem), True
        return _report(addition), not any(test.people for test in addition.summed.tally.tests)

    @dash.callback(
        Input(ADD, "n_clicks"),
        State({"type": PART, "part": ALL}, "value"),
        *(State(box, "value") for box in (INDEX, DAYS, SUMMARY)),
        token,
        running=[*READER.running, (Output(ADD, "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def add(
        _clicks: int,
        chosen: list[str | None],
        index: str | None,
        days: float | None,
        summary: Any,
        token: str,
    ) -> None:
        uploads.choose(upload := upload_of(token), _options(chosen, index, days, summary))
        go_to("/labs", query(uploads.finish(services().scope, upload).record.name))

    @dash.callback(Input(DISCARD, "n_clicks"), token, prevent_initial_call=True)
    def discard(_clicks: int, token: str) -> None:
        name = uploads.study_of(services().scope, upload := upload_of(token)).record.name
        upload.discard()
        go_to("/labs", query(name))


def _options(chosen: list[str | None], index: str | None, days: float | None, summary: Any) -> LabOptions:
    if days is None or not 0 < days <= MAX_LOOK_BACK:
        raise UserError(f"The days to look back must be a number over 0 and up to {MAX_LOOK_BACK:,}.")
    parts = Parts(**{part: value and value[1:] for part, value in zip(PARTS, chosen, strict=False)})
    return LabOptions(parts=parts, window=Window(index=index or None, look_back=days, summary=summary))


def _report(addition: Addition) -> Component:
    tests = addition.summed.tally.tests
    rows = [(test.name, test.unit, f"{test.results:,}", f"{test.people:,}") for test in tests]
    after = "Each test becomes a predictor in a new version of the study, unless it gives the outcome away."
    body = [
        html.P(addition.sentence, className="lead-in", role="status"),
        html.P(after, className="hint"),
        *(html.P(note, className="note note-caution") for note in addition.notes),
        table(("Test", "Unit", "Results", "People"), rows, "figures"),
    ]
    return card("What would be added", body)
