"""The call list: whom to call and why, and what came of it."""

from dash import Dash, html
from dash.development.base_component import Component

from app.page import Page
from app.shell import training
from core.workspace.study import Study
from pages.calls import dialogs, entry_form, links, list_panel, summary


def layout(study: Study) -> Component:
    if study.policy is None and study.model is None:
        return training.layout(study)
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
