"""What the map's marks mean, and what it leaves out."""

from dash import html
from dash.development.base_component import Component

from app.components import Child
from app.figures.palettes import Palette, gradient
from app.figures.theme import UNKNOWN_COLOUR
from core import phrasing
from core.analysis.risk_map import Frame, RiskMap

SEPARATOR = (
    "The map's own classifier: past it, the two axes alone give better than even odds of a case. "
    "It flags nobody. Flags come from the threshold, on the full model's risks."
)


def map_key(view: RiskMap, colours: Palette, *, by_rule: bool) -> list[Child]:
    by_flag = view.colouring.meaning == "flagged"
    marks = [*_colours(view, colours)]
    if colours.crossed is None:
        marks += [
            _entry("flagged", "Flagged", colours.flagged[0] if by_flag else None),
            _entry("unflagged", "Not flagged"),
        ]
    if view.frame.anchors:
        marks.append(
            _entry("anchor", "Anchor", title="A larger anchor pulls harder. Click one to colour by it.")
        )
    return [
        html.Div([*marks, *_line(view.frame)], className="marks"),
        html.P(" ".join(_notes(view, by_rule)), id="map-note"),
    ]


def _entry(mark: str, text: str, colour: str | None = None, title: str = "") -> Component:
    return html.Span([html.I(className=f"glyph-{mark}", style={"background": colour}), text], title=title)


def _colours(view: RiskMap, colours: Palette) -> list[Component]:
    colouring = view.colouring
    entries: list[Component] = [html.Strong(colours.title)] if colours.title else []
    if colours.scale:
        low, high = colouring.labels
        bar = html.I(className="glyph-scale", style={"background": gradient(colours.scale)})
        entries.append(html.Span([low, bar, high]))
    shapes = ("flagged", "cross", "flagged", "dot", "dot") if colours.crossed else ()
    entries += [
        _entry(shapes[k] if shapes else "level", name, colour) for k, (name, colour) in enumerate(colours.key)
    ]
    if colouring.column and colouring.shade.max() == colouring.shades:
        entries.append(_entry("level", "Missing", UNKNOWN_COLOUR))
    return entries


def _line(frame: Frame) -> list[Component]:
    if frame.separator:
        return [_entry("separator", "Map’s own separator (sets no flag)", title=SEPARATOR)]
    if frame.average_line:
        outside = "The separator lies outside the circle, and this line is parallel to it."
        return [_entry("average", "Average-risk line (sets no flag)", title=f"{outside} {SEPARATOR}")]
    return []


def _notes(view: RiskMap, by_rule: bool) -> list[str]:
    frame, drawn, notes = view.frame, len(view.people.rows), []
    if by_rule:
        notes.append(f"In colour: the {phrasing.people(view.lit)} in this group, known outcome or not.")
    if frame.lens.zoom > 1:
        notes.append(f"Zoomed {frame.lens.zoom:.3g}×: {view.in_view:,} of {view.lit:,} are in view.")
    if drawn < view.in_view:
        notes.append(
            f"The dots are a sample of {drawn:,}; the shading, counts and lassos cover all {view.in_view:,}."
        )
    elif not notes:
        how = "drawn towards the anchors of their high values" if frame.anchors else "beside those like them"
        notes.append(f"Each dot is a person, {how}. Click one, or drag to lasso.")
    if frame.design.projection == "umap":
        notes.append("Gaps and sizes mean little.")
    if view.spread:
        notes.append("People with equal values are spread out a little.")
    if view.at_edge:
        notes.append(f"{view.at_edge:,} far out {'is' if view.at_edge == 1 else 'are'} at the edge.")
    return notes
