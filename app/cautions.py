"""The warning above a page whose figures about the model need one."""

from dash import html
from dash.development.base_component import Component

from app.cache import cached
from core.analysis.caution import caution
from core.workspace.study import Study


def caution_line(study: Study) -> Component:
    text = cached(caution, study).text if study.model else ""
    return html.P(text, className="alert alert-warning", hidden=not text)
