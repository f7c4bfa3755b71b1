"""The classes of the outcome as a bar of shares, and its key."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from app.figures.distributions import class_key
from core.data.schema import Schema


def class_bar(schema: Schema, counts: Sequence[int]) -> Component:
    """One count more than there are classes is of the unlabelled."""
    shares = [
        html.I(style={"flexGrow": count, "background": colour}, title=f"{name}: {count:,}")
        for (name, colour), count in zip(class_key(schema), counts, strict=False)
    ]
    return html.Span(shares, className="shares")


def swatch(name: str, colour: str) -> Component:
    return html.Span([html.I(className="swatch", style={"background": colour}), name])


def class_legend(schema: Schema, note: str = "") -> Component:
    return html.P([*(swatch(*entry) for entry in class_key(schema)[:-1]), note], className="legend")
