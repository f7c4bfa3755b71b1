"""The call list: whom to call and why, and what came of it."""

from dash import Dash, dcc, html
from dash.development.base_component import Component

from app.page import Page
from app.shell import training
from app.shell.address import query
from core.workspace.study import Study
from pages.calls import dialogs, entry_form, links, list_panel, summary


def layout(study: Study) -> Component:
    if study.policy is None and study.model is None:
        others = dcc.Link(
            "import a model or go by an existing score", href="/policy" + query(study.record.name)
        )
        return training.layout(html.P(["With too few cases to train on, ", others, "."]))
    parts = [
        summary.layout(study),
        list_panel.layout(study),
        entry_form.layout(study),
        *dialogs.layout(study),
    ]
    return html.Div([*links.layout(study), *parts], className="stack calls")


def register(dash: Dash) -> None:
    for part in (links, summary, list_panel, entry_form, dialogs):
        part.register(dash)


PAGE = Page(
    path="/calls",
    title="Call list",
    group="Screen",
    icon="telephone",
    layout=layout,
    register=register,
    needs_model=False,
)
