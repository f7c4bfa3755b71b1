"""A card for each column: what it holds, what was done to it and what it is for."""

from collections.abc import Sequence

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from app.components import Child, aria, button, field, icon_button
from app.figures.sketches import svg
from app.figures.theme import CLEAR_COLOURS
from app.study_facts import BOTH, USES, use_of
from core import phrasing
from core.data.columns import Cleaning, Kind, Role
from core.importing.drafting import Draft
from core.importing.shapes import Shape, shape_of
from core.importing.typed import Typed
from pages.importing.links import asked, choice, doer, setter, text_box

KINDS = {Kind.NUMBER: "Number", Kind.CATEGORY: "Category", Kind.DATE: "Date", Kind.TEXT: "Text"}
BARS_HEIGHT = 40


def views(draft: Draft) -> dict[str, tuple[str, list[int]]]:
    """The positions of the columns under each heading. Those that the user made come first."""
    ranked = sorted(enumerate(draft.columns.values()), key=lambda pair: pair[1].column.formula is None)
    shown = [
        (slot, typed)
        for slot, typed in ranked
        if typed.column.name in draft.sheet.fields or typed.column.formula
    ]
    return {
        "all": ("All", [slot for slot, _ in shown]),
        "look": ("Need a look", [slot for slot, typed in shown if _needs_a_look(typed)]),
        "predictors": ("Predictors", [slot for slot, typed in shown if typed.column.role is Role.PREDICTOR]),
        "out": ("Left out", [slot for slot, typed in shown if typed.column.role is Role.IGNORED]),
    }


def matching(draft: Draft, slots: Sequence[int], search: str) -> list[int]:
    columns, wanted = [typed.column for typed in draft.columns.values()], search.strip().casefold()
    return [slot for slot in slots if wanted in f"{columns[slot].name}\n{columns[slot].label}".casefold()]


def _needs_a_look(typed: Typed) -> bool:
    return bool(typed.suspects or typed.caution or typed.doubt or typed.other_units or typed.can_be_put_back)


def card(draft: Draft, slot: int) -> Component:
    name = list(draft.columns)[slot]
    typed = draft.columns[name]
    column, shape = typed.column, shape_of(draft, name)
    missing = (
        f"{shape.missing:,} missing ({phrasing.percent(shape.missing / len(draft.sheet))})"
        if shape.missing
        else "None missing"
    )
    body = [
        field(
            f"Label of {name}",
            text_box("label", slot, column.label, class_name="card-label"),
            hidden_label=True,
        ),
        html.P([html.Code(name, title=name), html.Span(missing)], className="card-facts"),
        _levels(slot, typed, shape) if column.kind is Kind.CATEGORY else _histogram(typed, shape),
        html.Div(_notes(draft, slot, typed), className="card-notes"),
        html.Div(_controls(draft, slot, typed), className="card-controls"),
    ]
    look = "card-look" if _needs_a_look(typed) else "card-out" if column.role is Role.IGNORED else ""
    return html.Article(body, className=f"column-card {look}", key=str(slot), **aria(label=name))


def _histogram(typed: Typed, shape: Shape) -> Component:
    if typed.column.kind is Kind.TEXT or not shape.counts:
        examples = (
            [html.P(f"Such as {', '.join(shape.labels)}", className="examples")] if shape.labels else []
        )
        return html.Div(examples, className="card-shape")
    tallest = max(shape.counts)
    heights = (max(1, round(BARS_HEIGHT * count / tallest, 1)) if count else 0 for count in shape.counts)
    bars = "".join(
        f'<rect x="{k + 0.06}" y="{BARS_HEIGHT - h}" width=".88" height="{h}"/>'
        for k, h in enumerate(heights)
    )
    picture = svg(f'<g fill="{CLEAR_COLOURS[0]}">{bars}</g>', f"0 0 {len(shape.counts)} {BARS_HEIGHT}")
    low, middle, high = shape.marks
    return html.Div(
        [
            html.Img(src=picture, alt=f"Distribution from {low} to {high}"),
            html.P([html.Span(low), html.Span(f"median {middle}"), html.Span(high)], className="ends-of"),
        ],
        className="card-shape",
    )


def _levels(slot: int, typed: Typed, shape: Shape) -> Component:
    column, tallest = typed.column, max(shape.counts, default=1)
    editable = column.role is not Role.OUTCOME
    whole = shape.labels == column.levels
    rows = []
    for k, (label, count) in enumerate(zip(shape.labels, shape.counts, strict=True)):
        tools = []
        if editable and whole and column.ordered and k:
            tools.append(icon_button("arrow-up", f"Move {label} earlier", doer("earlier", slot, k)))
        if editable and (whole or k < len(shape.labels) - 1):
            tools.append(
                icon_button("x", f"Make {label} missing", doer("blank", slot, column.levels.index(label)))
            )
        bar = html.Span(
            label, title=label, style={"backgroundSize": f"{100 * count / max(1, tallest):.1f}% 100%"}
        )
        rows.append(html.Li([bar, html.Span(f"{count:,}"), html.Span(tools)]))
    return html.Ul(rows, className="card-shape card-levels")


def _notes(draft: Draft, slot: int, typed: Typed) -> list[Child]:
    def note(text: str, look: str, *actions: Component) -> Component:
        return html.Div([html.P(text), *actions], className=f"note {look}")

    notes: list[Child] = []
    if typed.doubt:
        notes.append(asked(typed.doubt, "doubt", slot))
    elif typed.can_be_put_back:
        notes.append(
            note(f"Left out. {typed.reason}", "note-caution", button("Put it back", doer("keep", slot)))
        )
    elif typed.reason:
        notes.append(note(typed.reason, ""))
    if typed.caution:
        notes.append(note(typed.caution, "note-caution"))
    notes += [
        note(f"{suspect.text}.", "note-caution", button(suspect.action, doer("suspect", slot, k)))
        for k, suspect in enumerate(typed.suspects)
    ]
    actions = [
        button(f"Keep {unit} instead", doer("only_unit", slot, k)) for k, unit in enumerate(typed.other_units)
    ]
    if draft.choices.about(typed.column.name).cleaning != Cleaning():
        actions.append(button("Restore the values", doer("restore", slot)))
    if typed.column.formula:
        actions.append(button("Remove the column", doer("unmake", slot)))
    if typed.remarks or actions:
        notes.append(note(" ".join(typed.remarks), "", *actions))
    return notes


def _controls(draft: Draft, slot: int, typed: Typed) -> list[Child]:
    column, name = typed.column, typed.column.name
    is_outcome = name == draft.choices.outcome
    uses = {use: words for use, words in USES.items() if use in _possible_uses(typed)}
    if is_outcome:
        uses = {use_of(column): "Outcome"}
    free = not is_outcome and not column.formula and column.role in (Role.PREDICTOR, Role.GROUP, Role.IGNORED)
    kinds: dict[str, str] = {
        k: words for k, words in KINDS.items() if k is column.kind or (free and k is not Kind.TEXT)
    }
    controls: list[Child] = [
        html.Div(
            field("Role", choice("role", slot, uses, use_of(column), disabled=is_outcome)), className="wide"
        ),
        field("Kind", choice("kind", slot, kinds, column.kind, disabled=len(kinds) == 1)),
    ]
    if column.kind is Kind.NUMBER:
        controls.append(field("Unit", text_box("unit", slot, column.unit)))
    elif len(column.levels) > 2 and not is_outcome:
        controls.append(dbc.Checkbox(id=setter("ordered", slot), value=column.ordered, label="In order"))
    if column.role is Role.PREDICTOR:
        box = dbc.Checkbox(
            id=setter("changeable", slot), value=column.can_change, label="A person can change it"
        )
        controls.append(html.Div(box, className="wide"))
    return controls


def _possible_uses(typed: Typed) -> set[str]:
    column = typed.column
    uses: set[str] = {use_of(column), Role.IGNORED}
    if not typed.barred:
        uses |= {Role.PREDICTOR, BOTH, Role.GROUP}
    if column.kind is Kind.NUMBER:
        uses.add(Role.SCORE)
    if column.kind is Kind.CATEGORY:
        uses.add(Role.EXCLUSION)
    if not column.formula:
        uses |= {Role.ID, Role.CONTACT, Role.PRACTICE}
        uses |= {Role.INDEX_DATE} if column.kind is not Kind.CATEGORY else set()
    return uses
