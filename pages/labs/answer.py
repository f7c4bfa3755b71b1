"""What the chosen group's model makes of the sliders: the gauge, the paths, and what would change nothing."""

from typing import Any

import numpy as np
from dash import ALL, Dash, Input, Output, ctx, html
from dash.development.base_component import Component

from app.components import Child, card, graph, loading
from app.figures.decision_paths import paths_figure, span_words
from app.figures.gauge import estimate_colour, gauge_figure
from app.figures.theme import blank_figure
from core import phrasing
from core.analysis.labs.patient import own_results, was_trained_on
from core.analysis.labs.probing import Probe, probe
from core.analysis.labs.scales import scale
from core.analysis.patient.subject import Subject
from core.base import Floats
from pages.labs.controls import DRAWN, STEADY
from pages.labs.links import ASKING, HELD, VALUE, View, typed_values

GAUGE, ESTIMATE, WORDS, PATHS, ABOUT = (
    f"labs-{part}" for part in ("gauge", "estimate", "words", "paths", "about")
)
SHOWN_DIGITS = 4
ALONE = "It is an estimate from these tests alone. It is not the person’s risk, and it puts nobody on a list."


def gauge_card() -> Component:
    dial = html.Div([graph(GAUGE), html.Strong(id=ESTIMATE)], className="dial")
    body = loading([dial, html.Div(id=WORDS, className="awaited", role="status")], {WORDS: "children"})
    return card("Panel estimate", [body], name="lab-estimate")


def paths_card() -> Component:
    hint = html.P(id=ABOUT, className="hint")
    return card(
        "Decision paths", [html.Div(graph(PATHS), className="scrolls")], tools=[hint], name="lab-paths"
    )


def register(dash: Dash) -> None:
    @dash.callback(
        output={
            "gauge": Output(GAUGE, "figure"),
            "estimate": Output(ESTIMATE, "children"),
            "words": Output(WORDS, "children"),
            "paths": Output(PATHS, "figure"),
            "size": Output(PATHS, "style"),
            "about": Output(ABOUT, "children"),
            "steady": Output({"type": STEADY, "slot": ALL}, "children"),
        },
        inputs=[Input({"type": VALUE, "slot": ALL}, "value"), Input(DRAWN, "data"), *ASKING],
        state=[HELD[0], HELD[-1]],
    )
    def answer(_values: object, _rows: object, *given: Any) -> dict[str, Any]:
        key, support, depth, picked, shown = given
        view = View.of(picked, key, support, depth, shown)
        typed, tests = typed_values(view, ctx.inputs_list[0]), view.chosen

        def nothing(why: str) -> dict[str, Any]:
            return {
                "gauge": blank_figure(),
                "estimate": "No estimate",
                "words": html.P(why),
                "paths": blank_figure(),
                "size": {"height": 40},
                "about": "They are drawn once there is an estimate.",
                "steady": [""] * len(typed),
            }

        if not view.held.size:
            return nothing("Nobody is in this cohort. Remove a filter, or undo.")
        if not tests:
            return nothing("Choose at least one test.")
        if (found := probe(view.study, view.query, view.group)).model is None:
            return nothing(
                found.panel.remark + " Take a test away" + (", or widen the cohort." if key else ".")
            )
        if blank := [test.name for test in tests if typed.get(test.column) is None]:
            return nothing(f"Give a number for {blank[0]}, or take that test away.")
        values = np.array([typed[test.column] for test in tests], dtype=float).clip(-1e30, 1e30)
        estimate, paths, prevalence = (
            found.estimate(values),
            found.paths(values),
            found.panel.cases.value or 0,
        )
        text, scales = phrasing.percent(estimate), [scale(view.study, test.column) for test in tests]
        drawn = blank_figure()
        if paths.layers:
            drawn = paths_figure(
                paths, tests, scales, values.tolist(), text, estimate_colour(estimate, prevalence)
            )
        steady = {
            test.column: f"No change {span_words(span, SHOWN_DIGITS)}"
            for test, span in zip(tests, paths.steady, strict=True)
        }
        return {
            "gauge": gauge_figure(estimate, prevalence),
            "estimate": text,
            "words": _words(view, found, values, estimate),
            "paths": drawn,
            "size": {"height": drawn["layout"].get("height", 40), "minWidth": 200 + 92 * paths.layers},
            "about": (
                f"{len(paths.leaves)} trees each ask a few questions. "
                "A box is the range in which that layer’s "
                "answers hold, short of its upper end; a ribbon shows what is asked next."
                if paths.layers
                else "The trees found nothing worth asking about these tests."
            ),
            "steady": [steady.get(name, "") for name in typed],
        }


def _not_their_own(view: View, values: Floats) -> list[str]:
    if view.person is None:
        return []
    own = own_results(Subject.at(view.study, view.person), view.query)
    changed = [
        f"{test.name} "
        f"({f'theirs is {test.show(own[test.column])}' if test.column in own else 'they have none'})"
        for test, value in zip(view.chosen, values.tolist(), strict=True)
        if own.get(test.column) != value
    ]
    return [f"These are not all their own results: {', '.join(changed)}. Load them again to go back."] * bool(
        changed
    )


def _words(view: View, found: Probe, values: Floats, estimate: float) -> list[Child]:
    panel, prevalence = found.panel, found.panel.cases.value or 0
    assert panel.auroc is not None
    ratio, outcome = estimate / prevalence, view.study.schema.outcome_column.label
    against = "about the same" if 0.9 < ratio < 1.1 else f"{ratio:.1f} times that" if ratio > 1 else "lower"
    interval = (
        f", 95% interval {phrasing.decimal_range(panel.auroc.interval, 2)}" if panel.auroc.interval else ""
    )
    notes = _not_their_own(view, values)
    if found.is_unusual(values):
        notes.append("Nobody in this group has results like these together, so the estimate is a guess.")
    if not panel.auroc.interval or panel.auroc.interval[0] <= 0.5:
        notes.append("On unseen people, this model is not clearly better than chance.")
    trained = view.person is not None and was_trained_on(
        Subject.at(view.study, view.person), view.query, view.group
    )
    if trained:
        notes.append(
            "This person was in the model’s training data, so it may lean towards their known outcome."
        )
    return [
        html.P(
            f"{outcome}: of the {panel.cases.total:,} people with these tests and a known outcome, "
            f"{phrasing.percent(prevalence)} are cases. This estimate is {against}.",
            className="lead-in",
        ),
        html.P(f"{ALONE} AUROC on unseen people: {panel.auroc.value:.2f}{interval}.", className="hint"),
        *(html.P(note, className="note note-caution") for note in notes),
    ]
