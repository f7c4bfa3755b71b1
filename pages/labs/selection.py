"""The tests as an icicle: all of them, their categories, and each one."""

from itertools import groupby
from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Dash, Input, Output, State, ctx, html
from dash.development.base_component import Component

from app.components import Child, aria, button, card, field
from app.presses import Presses
from core import phrasing
from core.analysis.labs.tests import LabTest
from core.data.bitsets import count
from core.data.columns import fold
from core.labs.catalogue import known
from pages.labs.links import HELD, VALUE, VIEWING, View, typed_values

ICICLE, SEARCH, CLEAR = "labs-icicle", "labs-search", "labs-clear"
TOGGLE = Presses("labs-toggle", ("slot",))


def layout() -> Component:
    search = dbc.Input(id=SEARCH, type="search", size="sm", placeholder="Find a test", autocomplete="off")
    body = [
        field("Find a test", search, hidden_label=True),
        html.Div(id=ICICLE, className="awaited"),
        TOGGLE.store(),
    ]
    return card("Tests", body, tools=[button("Clear", CLEAR, sign="x-lg")], name="test-picker")


def register(dash: Dash) -> None:
    @dash.callback(Output(ICICLE, "children"), Input(SEARCH, "value"), *VIEWING)
    def draw(search: str | None, *viewing: Any) -> list[Child]:
        view, wanted = View.of(*viewing), fold(search or "")
        usual = known(wanted)
        wanted = fold(usual.name) if usual and len(wanted) > 2 else wanted
        matching = [
            t for t in view.tests.values() if wanted and wanted in fold(f"{t.name}\n{t.column}\n{t.category}")
        ]
        shown = [t for t in view.tests.values() if not wanted or t in matching or t.column in view.values]
        categories = []
        for category, members in groupby(shown, lambda test: test.category):
            tests = list(members)
            title = html.Span(category, title=f"{category}: {', '.join(test.name for test in tests)}")
            leaves = html.Div([_test(view, test, found=test in matching) for test in tests])
            categories.append(html.Div([title, leaves], role="group", key=category, **aria(label=category)))
        root = html.Span(html.Span(phrasing.counted(len(view.tests), "test")))
        hint = (
            "No test has that name." if wanted and not matching else "A bar is the share who have the test."
        )
        return [html.Div([root, html.Div(categories)], className="icicle"), html.P(hint, className="hint")]

    @TOGGLE.on(dash, State({"type": VALUE, "slot": ALL}, "value"), *HELD)
    def toggle(pressed: dict[str, Any], _values: object, *viewing: Any) -> None:
        view = View.of(*viewing)
        name, typed = view.study.schema.columns[pressed["slot"]].name, typed_values(view, ctx.states_list[0])
        values = {test: typed.get(test, value) for test, value in view.values.items() if test != name}
        view.pick(values if name in view.values else values | {name: None}, view.person)

    @dash.callback(Input(CLEAR, "n_clicks"), *HELD, prevent_initial_call=True)
    def clear(_clicks: int, *viewing: Any) -> None:
        View.of(*viewing).pick({}, None)


def _test(view: View, test: LabTest, *, found: bool) -> Component:
    held, chosen = view.held, test.column in view.values
    own = held.holders[view.query.tests.index(test.column)]
    share, together = count(own) / max(1, held.size), own & held.having(view.group)
    usable = chosen or held.is_frequent(together)
    told = (
        f"{test.name}{f' ({test.unit})' * bool(test.unit)}: "
        f"{phrasing.people(count(own))} have it ({phrasing.percent(share)})."
    )
    if view.values and not chosen:
        told += f" {count(together):,} have it with the chosen tests{'' if usable else ', which is too few'}."
    return html.Button(
        [html.I(className="bi bi-check-lg", **aria(hidden="true")), html.Span(test.name)],
        id=TOGGLE.id(view.study.schema.columns.index(view.study.schema.column(test.column))),
        disabled=not usable,
        title=told,
        className="found" * found,
        style={"backgroundSize": f"{100 * share:.1f}% 3px"},
        **aria(pressed=str(chosen).lower()),
    )
