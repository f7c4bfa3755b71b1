"""One column's distribution in two groups, one above the other, stacked by outcome."""

from typing import Any

from app.figures.theme import (
    GRID,
    LINE,
    TEMPLATE,
    UNKNOWN_COLOUR,
    Figure,
    as_text,
    blank_figure,
    class_colours,
)
from core.analysis.comparison import Distribution
from core.data.schema import Schema

DOMAINS = ((0.56, 0.94), (0.0, 0.38))
LONGEST_TICK = 16
UNKNOWN = "Outcome not known"


def class_key(schema: Schema) -> list[tuple[str, str]]:
    """The name and colour of each layer, from the first class to the unlabelled."""
    colours = class_colours(schema.outcome_column.levels, schema.outcome.positive)
    return [*zip(schema.class_names, colours, strict=True), (UNKNOWN, UNKNOWN_COLOUR)]


def distribution_figure(found: Distribution, schema: Schema, groups: tuple[str, str]) -> Figure:
    """Heights are shares of each group's known values, so that groups of any size can be compared."""
    x = list(found.centres or range(len(found.labels)))
    labels, key = list(map(as_text, found.labels)), class_key(schema)
    # Cases stand on the axis, where their shape is easiest to read.
    is_case = [*(level in schema.outcome.positive for level in schema.outcome_column.levels), False]
    order = sorted(range(len(key)), key=lambda k: (not is_case[k], -k if is_case[k] else k))
    traces, titles = [], []
    for row, (name, layers) in enumerate(zip(groups, found.counts, strict=True)):
        known = sum(map(sum, layers))
        traces += [
            {
                "type": "bar",
                "name": as_text(key[k][0]),
                "x": x,
                "y": [count / max(1, known) for count in layers[k]],
                "customdata": list(zip(labels, layers[k], strict=True)),
                "hovertemplate": "%{customdata[0]}<br>%{fullData.name}: %{customdata[1]:,}<extra></extra>",
                "marker": {
                    "color": key[k][1],
                    "pattern": {
                        "shape": "/" if k == len(key) - 1 else "",
                        "size": 5,
                        "fillmode": "overlay",
                        "fgcolor": "#fff",
                    },
                },
                "yaxis": "y2" if row else "y",
            }
            for k in order
            if any(layers[k])
        ]
        missing = f", and {found.missing[row]:,} missing" if found.missing[row] else ""
        titles.append(
            {
                "text": f"<b>{as_text(name)}</b>  {known:,} people{missing}",
                "xref": "paper",
                "yref": "paper",
                "x": 0,
                "y": DOMAINS[row][1],
                "xanchor": "left",
                "yanchor": "bottom",
                "showarrow": False,
            }
        )
    if not traces:
        return blank_figure()
    share: dict[str, Any] = {
        "tickformat": ".0%",
        "fixedrange": True,
        "gridcolor": GRID,
        "nticks": 3,
        "ticklabelstandoff": 6,
        "zerolinecolor": LINE,
    }
    ticks = [
        as_text(text if len(text) <= LONGEST_TICK else text[: LONGEST_TICK - 1] + "…")
        for text in found.labels
    ]
    named = {} if found.centres else {"tickvals": x, "ticktext": ticks}
    return {
        "data": traces,
        "layout": {
            "template": TEMPLATE,
            "barmode": "stack",
            "bargap": 0.08 if found.centres else 0.35,
            "margin": {"l": 42, "r": 4, "t": 12, "b": 24},
            "annotations": titles,
            "xaxis": {
                "anchor": "y2",
                "fixedrange": True,
                "automargin": True,
                "ticklabelstandoff": 3,
                **named,
            },
            "yaxis": {**share, "domain": DOMAINS[0]},
            "yaxis2": {**share, "domain": DOMAINS[1], "matches": "y"},
        },
    }
