"""What a proposed policy would do to the list."""

import math

from dash import html
from dash.development.base_component import Component

from app.components import Child, icon, table
from app.downloads import address
from core import phrasing
from core.analysis.policy import Preview, moved
from core.evaluation.confusion import Confusion
from core.workspace.study import Study

NAMED = 5


def preview_body(study: Study, found: Preview) -> list[Child]:
    sides = {"Now": found.before, "Proposed": found.counts}
    counts = {name: side for name, side in sides.items() if side}
    rows = [[label, *(_figures(side)[label] for side in counts.values())] for label in _figures(found.counts)]
    figures = (
        table(["Known outcomes", *counts], rows, "numbers")
        if found.measured
        else html.P("This version’s outcomes cannot say how many cases a threshold finds.", className="note")
    )
    download = html.A(
        [icon("download"), "Everyone who enters or leaves"],
        href=address(study, None, "moved", line=found.line),
        className="btn btn-quiet",
        hidden=not (len(found.enter) or len(found.leave)),
    )
    return [
        html.P(found.sentence, id="adopt-sentence", className="lead-in", role="status"),
        *(html.P(f"Check: {doubt}.", className="note note-caution") for doubt in found.doubts),
        html.Div(
            [figures, *(_named(study, found, way) for way in ("enter", "leave") if len(getattr(found, way)))],
            className="movement",
        ),
        download,
    ]


def _figures(counts: Confusion) -> dict[str, str]:
    return {
        "Cases found": f"{counts.tp:,}",
        "Cases missed": f"{counts.fn:,}",
        "False alarms": f"{counts.fp:,}",
        "Sensitivity": phrasing.percent(counts.rates["sensitivity"].value),
        "PPV": phrasing.percent(counts.rates["ppv"].value),
    }


def _named(study: Study, found: Preview, way: str) -> Component:
    rows = getattr(found, way)
    people, by_score = moved(study, found.line, rows[:NAMED]), found.line.score is not None
    show = phrasing.number if by_score else phrasing.percent
    listed = [
        [name, "none" if math.isnan(value) else show(value)] for name, value in people.itertuples(index=False)
    ]
    more = [[f"and {len(rows) - NAMED:,} more", ""]] * (len(rows) > NAMED)
    return table(
        [f"{way.capitalize()}: {len(rows):,}", "Score" if by_score else "Risk"],
        listed + more,
        "numbers",
    )
