"""The cohort as removable chips, with its size and undo."""

from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from app.cache import cached
from app.components import aria, icon
from app.context import COHORT, SHOWN, Shown, shown_study
from app.shell.address import query
from core import phrasing
from core.analysis.selection import Census, census
from core.data.cohort import EVERYONE, Cohort
from core.workspace.study import Study

CHIPS, CHIP, SIZE, ADD, UNDO = "cohort-chips", "cohort-chip", "cohort-size", "cohort-add", "cohort-undo"
MOVE, TRAIL, REMOVAL = "cohort-move", "cohort-trail", "cohort-removal"
MAP_NAMES = {"pca": "PC1 × PC2", "lda": "PC1 × LD"}


def layout() -> list[Component]:
    return [
        dcc.Store(id=MOVE),
        dcc.Store(id=REMOVAL),
        dcc.Store(id=TRAIL, data=[], storage_type="session"),
        html.Div(
            [
                html.Span(id=CHIPS, className="chips"),
                html.Button([icon("funnel"), "Add filter"], id=ADD, className="btn btn-quiet"),
            ],
            className="cohort",
        ),
        html.Span(id=SIZE, className="cohort-size", role="status"),
        html.Button(
            [icon("arrow-counterclockwise"), "Undo"], id=UNDO, className="btn btn-quiet", disabled=True
        ),
    ]


def move_to(study: Study, cohort: Cohort) -> None:
    """Make this the cohort of every view, from within any callback. Undo comes back."""
    set_props(MOVE, {"data": query(study.record.name, study.save_cohort(cohort))})


def register(dash: Dash) -> None:
    dash.clientside_callback(
        ClientsideFunction("cohort", "move"),
        Input(MOVE, "data"),
        State(TRAIL, "data"),
        prevent_initial_call=True,
    )
    dash.clientside_callback(
        ClientsideFunction("cohort", "undo"),
        Input(UNDO, "n_clicks"),
        State(TRAIL, "data"),
        prevent_initial_call=True,
    )
    dash.clientside_callback(
        ClientsideFunction("cohort", "nothingToUndo"),
        Output(UNDO, "disabled"),
        Input(TRAIL, "data"),
        Input(COHORT, "data"),
        Input(SHOWN, "data"),
    )
    dash.clientside_callback(
        ClientsideFunction("cohort", "remove"),
        Input({"type": CHIP, "part": ALL}, "n_clicks"),
        prevent_initial_call=True,
    )

    @dash.callback(
        Output(CHIPS, "children"), Output(SIZE, "children"), Input(SHOWN, "data"), Input(COHORT, "data")
    )
    def show(shown: Shown | None, key: str | None) -> tuple[list[Component], list[Any]]:
        study = shown_study(shown)
        cohort = study.cohort(key)
        chips = [_chip(part, text) for part, (text, _) in enumerate(_parts(study, cohort))]
        return chips or [html.Span("Everyone", className="chip chip-plain")], _size(
            cached(census, study, cohort)
        )

    @dash.callback(
        Input(REMOVAL, "data"), State(SHOWN, "data"), State(COHORT, "data"), prevent_initial_call=True
    )
    def remove(removal: dict[str, int], shown: Shown | None, key: str | None) -> None:
        study = shown_study(shown)
        parts = _parts(study, study.cohort(key))
        if removal["part"] < len(parts):
            move_to(study, parts[removal["part"]][1])


def _parts(study: Study, cohort: Cohort) -> list[tuple[str, Cohort]]:
    """Each part of the cohort in words, with the cohort that is left without it."""
    parts = [
        (
            condition.describe(study.schema.columns),
            cohort.model_copy(update={"conditions": tuple(c for c in cohort.conditions if c != condition)}),
        )
        for condition in cohort.conditions
    ]
    others = {
        "region": cohort.region and f"Lasso on {MAP_NAMES[cohort.region.projection]}",
        "included": cohort.included and f"Plus {phrasing.people(len(cohort.included))}",
        "excluded": cohort.excluded and f"Less {phrasing.people(len(cohort.excluded))}",
    }
    return parts + [
        (text, cohort.model_copy(update={field: getattr(EVERYONE, field)}))
        for field, text in others.items()
        if text
    ]


def _chip(part: int, text: str) -> Component:
    return html.Button(
        [html.Span(text), icon("x-lg")],
        id={"type": CHIP, "part": part},
        className="chip",
        title=text,
        **aria(label=f"Remove: {text}"),
    )


def _size(counted: Census) -> list[Any]:
    size = html.Strong(phrasing.people(counted.people))
    if not counted.labelled:
        return [size, " · no known outcomes" if counted.people else ""]
    share = phrasing.percent(counted.cases / counted.labelled)
    return [
        size,
        f" · {phrasing.counted(counted.cases, 'case')} among {counted.labelled:,} "
        f"with a known outcome ({share})",
    ]
