"""The design of the study: its files, its outcome and who is in it."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html
from dash.development.base_component import Component

from app.components import Child, aria, button, card, field, icon, table
from app.shell.address import link
from app.study_facts import headcount
from core import phrasing
from core.analysis.review import Review
from core.data.columns import Column, Kind, Role
from core.data.headcount import Headcount
from core.data.schema import Schema
from core.errors import Question, UserError, listing
from core.importing.advice import row_advice, size_advice
from core.importing.drafting import Draft
from core.importing.extending import Extended
from core.importing.outcome import YES_OR_NO
from core.keys import content_key
from core.reading.layout import OTHER_ENCODINGS
from core.workspace.uploads import File
from pages.importing.dialogs import ELIGIBILITY
from pages.importing.links import PATH, asked, choice, chooser, doer, sending, setter, text_box

OUTCOME_TOPICS = ("outcome", "positive", "cuts")
CANDIDATES_SHOWN = 4
MEANINGS = {"case": "Case", "other": "Not a case", "unknown": "Not known"}
SEPARATORS = {"auto": "As the file shows", ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
ENCODINGS = {"auto": "As the file shows"} | {code: name for name, code in OTHER_ENCODINGS.items()}
DECIMALS = {"auto": "As the file shows", ".": "Point: 28.7", ",": "Comma: 28,7"}
DAY_ORDERS = {"auto": "As the file shows", "True": "Day first", "False": "Month first"}


def problems(found: Review) -> list[Component]:
    """All but the questions that the outcome's panel asks."""
    listed = []
    if found.stuck:
        file, error = found.stuck
        slot = found.plan.files.index(file)
        ways_out = [button("Start this file again", doer("reread", slot))] if file.reading.answers else []
        ways_out += [button("Remove this file", doer("unjoin", slot))] if slot else []
        listed.append(asked(error, "answer-file", slot, *ways_out))
    others = enumerate(found.draft.problems if found.draft else ())
    return listed + [asked(problem, "answer", slot) for slot, problem in others if not _of_outcome(problem)]


def files_frame(list_id: str) -> Component:
    return card("File", [html.Div(id=list_id), *sending()], tools=[chooser("Join a table", "quiet")])


def files(found: Review, token: str) -> list[Child]:
    body: list[Child] = [_file(slot, file) for slot, file in enumerate(found.plan.files)]
    if found.plan.framing:
        what = "the index date" if found.plan.refresh else "the outcome, index date or horizon"
        body[0] = html.Div(
            [
                html.P(html.Strong(found.plan.files[0].name)),
                dcc.Link(f"Change {what}", href=link(f"{PATH}?upload={token}&outcome=change")),
            ],
            className="file",
        )
    if found.draft:
        sheet = found.draft.sheet
        size = f"{phrasing.counted(len(sheet), 'row')} and {phrasing.counted(len(sheet.fields), 'column')}."
        body += [html.P(size, className="prose"), *(html.P(note, className="note") for note in sheet.notes)]
        made = found.plan.choices.constructed if found.plan.choices else ()
        if waiting := [name for name in made if name not in found.draft.columns]:
            note = f"Not constructed, for want of a column to make it from: {listing(waiting)}."
            body.append(html.P(note, className="note note-caution"))
    return body


def _file(slot: int, file: File) -> Component:
    reading = file.reading
    row = "" if reading.header_row is None else str(reading.header_row)
    options = [
        field(
            "Row of column names (0 for none)",
            text_box("header_row", slot, row, placeholder="Found by itself"),
        ),
        field("Separator", choice("separator", slot, SEPARATORS, reading.separator or "auto")),
        field("Text encoding", choice("encoding", slot, ENCODINGS, reading.encoding or "auto")),
        field("Decimal mark", choice("decimal", slot, DECIMALS, reading.decimal or "auto")),
        field(
            "Dates such as 03/04/2026",
            choice(
                "day_first", slot, DAY_ORDERS, "auto" if reading.day_first is None else str(reading.day_first)
            ),
        ),
        html.Div(
            [
                button("Forget my answers", doer("reread", slot, 1)),
                *([button("Remove", doer("unjoin", slot, 1), sign="trash")] if slot else []),
            ],
            className="tools",
        ),
    ]
    title = [html.Strong(" › ".join([file.name, *reading.sheet])), html.Span("Options")]
    return html.Details(
        [html.Summary(title), html.Div(options, className="form")], className="file", key=file.id
    )


def extract(new: Extended) -> Component:
    count = headcount(new.table.schema, Headcount.of(new.table))
    return card("People", [count, *(html.P(note, className="note") for note in new.notes)])


def outcome(draft: Draft) -> Component:
    choices = draft.choices
    offered = {
        name: typed.column.label
        for name, typed in draft.columns.items()
        if name == choices.outcome
        or (name != draft.outcome and typed.column.kind in (Kind.NUMBER, Kind.CATEGORY))
    }
    select = choice("outcome", 0, offered, choices.outcome, placeholder="Choose a column")
    body: list[Child] = [field("The column that says who is a case", select)]
    if choices.outcome is None:
        names = list(draft.columns)
        likely = [
            button(offered[name], doer("outcome", names.index(name)), look="light") for name in _likely(draft)
        ]
        body.append(
            html.Div([html.Span("Perhaps", className="hint"), *likely], className="tools", hidden=not likely)
        )
        return card("Outcome", body, name="needed")

    questions = [str(problem) for problem in draft.problems if _of_outcome(problem)]
    body += [html.P(text, className="note note-ask") for text in questions]
    if draft.outcome:
        body.append(_classes(draft))
    if choices.cuts or draft.can_cut:
        body += _cuts(draft)
    if draft.rows is not None:
        body.append(_negatives(called=draft.rows.schema.outcome.negatives_callable))
        if draft.headcount.other_rows:
            body += _several_rows(draft.rows.schema, draft.headcount)
    return card("Outcome", body, name="needed" if questions else "")


def _of_outcome(problem: UserError) -> bool:
    return isinstance(problem, Question) and problem.topic in OUTCOME_TOPICS


def _likely(draft: Draft) -> list[str]:
    """Columns of a few values, none very rare, from the right, where an outcome usually stands."""
    found: list[str] = []
    for place, (name, typed) in enumerate(reversed(draft.columns.items())):
        if len(found) < CANDIDATES_SHOWN and typed.column.role is Role.PREDICTOR and not typed.column.group:
            shares = typed.values.head(5_000).value_counts(normalize=True)
            words = {str(value).removesuffix(".0").lower() for value in shares.index}
            fits = words <= YES_OR_NO or (place == 0 and len(shares) <= 5)
            if fits and len(shares) > 1 and shares.min() > 0.005:
                found.append(name)
    return found


def outcome_values(draft: Draft) -> dict[str, str]:
    """The classes, and then the values that the user said are not known, each under a key of its own."""
    if draft.outcome is None:
        return {}
    column = draft.columns[draft.outcome].column
    return {content_key(column.name, value): value for value in (*column.levels, *column.cleaning.blanks)}


def _classes(draft: Draft) -> Component:
    typed, cut = draft.columns[str(draft.outcome)], bool(draft.choices.cuts)
    counts, positive = typed.values.value_counts(), draft.positive or draft.choices.positive
    meanings = {key: text for key, text in MEANINGS.items() if not (cut and key == "unknown")}
    rows: list[tuple[Any, ...]] = []
    for slot, value in outcome_values(draft).items():
        meaning = "unknown" if value not in counts else "case" if value in positive else "other"
        control = field(f"Meaning of {value}", choice("class", slot, meanings, meaning), hidden_label=True)
        rows.append((value, f"{counts[value]:,}" if value in counts else "", control))
    if blank := int(typed.values.isna().sum()):
        rows.append(
            (
                html.Em("No value" if not typed.column.cleaning.blanks else "All not known"),
                f"{blank:,}",
                html.Span("Not known", className="hint"),
            )
        )
    return table(("Value", "Rows", "Means"), rows, "classes")


def _cuts(draft: Draft) -> list[Child]:
    choices = draft.choices
    typed = ", ".join(cut if isinstance(cut, str) else f"{cut:.10g}" for cut in choices.cuts)
    box = field("Cut into classes at", text_box("cuts", 0, typed, placeholder="10, 25"))
    upward = dbc.Checkbox(
        id=setter("cut_upward"),
        value=choices.cut_upward,
        label="A value equal to a cut is in the higher class",
    )
    row = html.Div([box, button("The median", doer("median"))], className="tools cuts")
    return [row, upward] if choices.cuts else [row]


def _negatives(*, called: bool) -> Component:
    options = [
        {"value": "tested", "label": "tested negative, and need not be called"},
        {"value": "callable", "label": "has not been diagnosed, and can be called"},
    ]
    answers = dbc.RadioItems(
        id=setter("negatives"), options=options, value="callable" if called else "tested"
    )
    return html.Fieldset([html.Legend("Someone who is not a case"), answers])


def people(draft: Draft) -> Component:
    columns = [typed.column for typed in draft.columns.values()]
    chips = [
        html.Button(
            [html.Span(text), icon("x-lg")],
            id=doer("eligibility", slot),
            className="chip",
            title=text,
            **aria(label=f"Remove: {text}"),
        )
        for slot, text in enumerate(_eligibility(draft, columns))
    ]
    everyone = html.Span("Everyone in the file", className="chip chip-plain")
    body: list[Child] = [html.Div(chips or [everyone], className="cohort")]
    if draft.rows is not None:
        schema, count = draft.rows.schema, draft.headcount
        body.append(headcount(schema, count))
        if not schema.having(Role.ID):
            body.append(html.P("No column is the id, so each row counts as a person.", className="note"))
        if advice := size_advice(schema, count):
            body.append(html.P(advice, className="note note-caution"))
    return card("Who is eligible", body, tools=[ELIGIBILITY.opener("Add a condition", "review")])


def _several_rows(schema: Schema, count: Headcount) -> list[Component]:
    options = [
        {"value": "latest", "label": "the latest, though the model learns from all"},
        {"value": "first", "label": "the first, and no other"},
    ]
    answers = dbc.RadioItems(
        id=setter("rows"), options=options, value="first" if schema.first_rows else "latest"
    )
    order = (
        "" if schema.having(Role.INDEX_DATE) else "With no index date, rows go by their order in the file."
    )
    notes = ((order, "note"), (row_advice(count), "note note-caution"))
    return [
        html.Fieldset([html.Legend("Of a person’s several rows, count"), answers]),
        *(html.P(text, className=look) for text, look in notes if text),
    ]


def _eligibility(draft: Draft, columns: list[Column]) -> list[str]:
    """A condition that no longer fits must still be shown, so that it can be removed."""
    texts = []
    for slot, given in enumerate(draft.choices.eligibility):
        if draft.eligibility:
            texts.append(draft.eligibility[slot].describe(columns))
        else:
            texts.append(given if isinstance(given, str) else f"On {', '.join(given.columns)}")
    return texts
