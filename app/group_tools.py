"""What can be done with a rule or a pattern: light it on the map, make it the cohort, export its people."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from dash import dcc, html
from dash.development.base_component import Component
from pydantic_core import to_json

from app.components import Child, aria, icon
from app.downloads import address
from app.shell.address import link, query
from core.data.conditions import Condition
from core.workspace.study import Study


def group_tools(
    study: Study, key: str | None, conditions: Sequence[Condition], keep_id: Any, *, worded: bool = True
) -> list[Component]:
    """`keep_id` is for the button that makes the group the cohort."""
    name, look = study.record.name, "btn btn-quiet" if worded else "btn btn-quiet btn-icon"

    def face(sign: str, text: str) -> dict[str, Any]:
        said: Child = html.Span(text, className="" if worded else "visually-hidden")
        return {"children": [icon(sign), said], "title": text, "className": look}

    return [
        dcc.Link(
            **face("bullseye", "Show on the map"),
            href=link(f"/{query(name, key)}&{urlencode({'rule': to_json(conditions)})}"),
        ),
        html.Button(**face("funnel", "Make it the cohort"), id=keep_id),
        html.A(
            **face("download", "Its people"),
            href=address(study, key, "group", rules=[conditions]),
            **aria(label="Download its people"),
        ),
    ]
