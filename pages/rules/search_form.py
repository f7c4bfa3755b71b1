"""What to search for, and the search's settings. A change starts a new search."""

import math
from typing import Any

import dash_bootstrap_components as dbc
from dash import Dash, Input, Output, State, html, no_update, set_props
from dash.development.base_component import Component

from app import settings_fold, variable_choice
from app.components import field, number_box, remembered, segments
from app.context import SHOWN, Shown, shown_study
from core import phrasing
from core.analysis import contest
from core.analysis.rules.query import Query
from core.analysis.rules.target import Target
from core.data.cohort import EVERYONE
from core.errors import UserError
from core.rules.settings import MAX_BINS, Settings
from core.workspace.study import Study
from pages.rules.links import ASKED

CONTROLS = (
    *("aim", "level", "model", "method", "columns", "count", "unit"),
    *("min_length", "max_length", "min_improvement", "branching", "bins", "best_by"),
)
ID = {name: f"search-{name}" for name in CONTROLS}
ANY_CASE, LEVEL = "case", "level:"
THIRD = 33.3
"""How the default share is shown."""


def layout(study: Study) -> Component:
    schema, kept, start = study.schema, remembered(study), _values(study, Settings())

    def select(name: str, options: dict[str, str]) -> Component:
        listed = [{"value": value, "label": label} for value, label in options.items()]
        choice: Component = dbc.Select(id=ID[name], options=listed, value=listed[0]["value"], **kept)
        return choice

    def box(name: str, label: str, meaning: str) -> Component:
        control = number_box(ID[name], start[name], debounce=settings_fold.TYPING_MS, **kept)
        return html.Div(field(label, control), title=meaning)

    def only(used_by: str, *parts: Component) -> Component:
        return html.Div(list(parts), className=f"only for-{used_by}")

    levels = dict(zip(schema.outcome_column.levels, schema.class_names, strict=True))
    classes = {ANY_CASE: "Case" if len(schema.outcome.positive) == 1 else "Any case"} | {
        LEVEL + level: name.removesuffix(": case")
        for level, name in levels.items()
        if (level,) != schema.outcome.positive
    }
    models = {
        t.recipe.name: contest.title(study, t) for t in contest.entrants(contest.contest(study, EVERYONE))
    }
    aims = [
        {"value": "class", "label": "Risk groups"},
        {"value": "model", "label": "Where is the model wrong?"},
    ]
    methods = [
        {"value": "hotspot", "label": ["Step by step", html.Small("HotSpot")]},
        {"value": "exact", "label": ["Every combination", html.Small("exact")]},
    ]
    first = [
        segments(ID["aim"], aims, "class", **kept),
        only(
            "class",
            field("Class", select("level", classes)),
            segments(ID["method"], methods, "hotspot", **kept),
        ),
        only("model", field("Model", select("model", models))),
    ]
    more = [
        variable_choice.layout(study, ID["columns"]),
        only(
            "class",
            box(
                "count",
                "Least count",
                "A rule must hold this many of the class, in the half that is searched.",
            ),
            field("Counted in", select("unit", {"share": "% of the class", "people": "people searched"})),
        ),
        box("min_length", "Least length", "The fewest conditions in a rule."),
        box("max_length", "Greatest length", "The most conditions in a rule."),
        box("min_improvement", "Improvement, %", "How much better each condition must make a rule."),
        only("hotspot", box("branching", "Branching", "How many conditions are tried at each step.")),
        only("grid", box("bins", "Bins", "A number is cut into this many parts of equal size.")),
        only("exact", field("Best by", select("best_by", {"confidence": "Confidence", "wracc": "WRAcc"}))),
    ]
    return settings_fold.layout("search", first, more)


def register(dash: Dash) -> None:
    dash.clientside_callback(
        "(aim, method) => `panel search by-${aim === 'model' ? aim : method}`",
        Output(settings_fold.FORM, "className"),
        Input(ID["aim"], "value"),
        Input(ID["method"], "value"),
    )

    @dash.callback(
        Output(ASKED, "data"),
        inputs={
            "given": {name: Input(ID[name], "value") for name in CONTROLS},
            "shown": State(SHOWN, "data"),
        },
    )
    def ask(given: dict[str, Any], shown: Shown | None) -> Any:
        try:
            query = _query(shown_study(shown), given)
        except UserError as error:
            settings_fold.refuse(error)
            return no_update
        settings_fold.accept(changed=query.settings != Settings(method=query.settings.method))
        return query.model_dump(exclude={"cohort"})

    @dash.callback(Input("search-defaults", "n_clicks"), State(SHOWN, "data"), prevent_initial_call=True)
    def restore(_clicks: int, shown: Shown | None) -> None:
        fill(shown_study(shown), Settings())


def fill(study: Study, settings: Settings) -> None:
    """From within any callback."""
    for name, value in _values(study, settings).items():
        set_props(ID[name], {"value": value})


def _values(study: Study, settings: Settings) -> dict[str, Any]:
    support = settings.min_support
    percent = THIRD if support == 1 / 3 else round(100 * support, 8)
    return {
        **settings.model_dump(include={"min_length", "max_length", "branching", "bins", "best_by"}),
        "columns": list(settings.columns) or [column.name for column in study.schema.predictors],
        "count": percent if support < 1 else support,
        "unit": "share" if support < 1 else "people",
        "min_improvement": round(100 * settings.min_improvement, 8),
    }


def _query(study: Study, given: dict[str, Any]) -> Query:
    """Settings that the search does not use are passed over, since they are out of sight."""

    def whole(name: str, label: str, low: int = 1, high: int = 10**9) -> int:
        if not isinstance(value := given[name], int | float) or value % 1 or not low <= value <= high:
            span = f"from {low} to {high}" if high < 10**9 else f"of {low} or more"
            raise UserError(f"Give {label} as a whole number {span}.")
        return int(value)

    def share(name: str, label: str, under: float) -> float:
        if not isinstance(value := given[name], int | float) or not 0 <= value < under:
            raise UserError(f"Give {label} as a percentage, from 0 to under {under:,}.")
        return 1 / 3 if value == THIRD else phrasing.share_of(value)

    of_model = given["aim"] == "model"
    settings = {
        "method": "exact" if of_model else given["method"],
        "columns": variable_choice.names_of(study, given["columns"]),
        "min_length": whole("min_length", "the least length"),
        "max_length": whole("max_length", "the greatest length"),
        "min_improvement": share("min_improvement", "the improvement", 100_000),
    }
    if settings["method"] == "exact":
        settings["bins"] = whole("bins", "the bins", 2, MAX_BINS)
    else:
        settings["branching"] = whole("branching", "the branching")
    if of_model:
        return Query(target=Target(model=given["model"]), settings=Settings.model_validate(settings))
    label = "the least count"
    if given["unit"] == "people" and isinstance(given["count"], float):
        given = given | {"count": math.ceil(given["count"])}
    settings["min_support"] = (
        share("count", label, 100) if given["unit"] == "share" else whole("count", label)
    )
    settings |= {"best_by": given["best_by"]} if settings["method"] == "exact" else {}
    level = None if given["level"] == ANY_CASE else given["level"].removeprefix(LEVEL)
    return Query(target=Target(level=level), settings=Settings.model_validate(settings))
