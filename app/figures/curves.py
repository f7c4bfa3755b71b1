"""Charts of how good risks are. Their axes are fixed, so that a mark can be laid over one without Plotly."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from app.figures.theme import BRAND, CASE, CLEAR_COLOURS, GRID, LINE, MUTED, TEMPLATE, Figure
from core import phrasing
from core.analysis.workbench import Spread
from core.evaluation.bands import Band
from core.evaluation.confusion import Confusion

MARGIN = {"t": 8, "r": 14, "b": 42, "l": 54}
Point = tuple[float | None, float | None]


@dataclass(frozen=True)
class Axis:
    title: str
    low: float = 0
    high: float = 1
    log: bool = False
    format: str = "~%"

    def layout(self) -> dict[str, Any]:
        ends = [math.log10(end) if self.log else end for end in (self.low, self.high)]
        found = {
            "title": {"text": self.title, "font": {"size": 11, "color": MUTED}, "standoff": 6},
            "type": "log" if self.log else "linear",
            "range": ends,
            "fixedrange": True,
            "automargin": False,
            "tickformat": self.format,
            "tickfont": {"size": 11, "color": MUTED},
            "tickangle": 0,
            "ticklabelstandoff": 3,
            "gridcolor": GRID,
            "zerolinecolor": LINE,
        }
        return found | ({"dtick": "D2" if ends[1] - ends[0] < 3.5 else 1} if self.log else {"nticks": 6})

    def share(self, value: float) -> float:
        """How far along the axis, in percent."""
        if self.log:
            return 100 * math.log(max(value, self.low) / self.low) / math.log(self.high / self.low)
        return 100 * (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    traces: Sequence[dict[str, Any]]
    more: Mapping[str, Any] | None = None

    @property
    def figure(self) -> Figure:
        axes = {"xaxis": self.x.layout(), "yaxis": self.y.layout()}
        layout = {"template": TEMPLATE, "margin": MARGIN | {"autoexpand": False}, **axes, **(self.more or {})}
        return {"data": list(self.traces), "layout": layout}

    def place(self, point: Point) -> list[float] | None:
        """From the left and the bottom in percent, or None if the point is undefined or off the chart."""
        if point[0] is None or point[1] is None:
            return None
        shares = [round(self.x.share(point[0]), 1), round(self.y.share(point[1]), 1)]
        return shares if all(0 <= share <= 100 for share in shares) else None


def roc_point(counts: Confusion) -> Point:
    specificity = counts.rates["specificity"].value
    return None if specificity is None else 1 - specificity, counts.rates["sensitivity"].value


def precision_point(counts: Confusion) -> Point:
    return counts.rates["sensitivity"].value, counts.rates["ppv"].value


def benefit_point(counts: Confusion) -> Point:
    return counts.threshold, _per_thousand(counts.net_benefit)


def roc(at_stops: Sequence[Confusion]) -> Chart:
    curve = _curve(at_stops, [roc_point(c) for c in at_stops], "finds %{y:.1%}, flags %{x:.1%} of non-cases")
    return Chart(
        Axis("Non-cases flagged (1 − specificity)"), Axis("Cases found"), [_guide([0, 1], [0, 1]), curve]
    )


def precision_recall(at_stops: Sequence[Confusion]) -> Chart:
    prevalence = at_stops[0].rates["ppv"].value
    curve = _curve(
        at_stops, [precision_point(c) for c in at_stops], "finds %{x:.1%}; %{y:.1%} flagged are cases"
    )
    return Chart(
        Axis("Cases found (recall)"), Axis("Flagged who are cases"), [_guide([0, 1], [prevalence] * 2), curve]
    )


def decision_curve(at_stops: Sequence[Confusion]) -> Chart:
    """As far as the model has any benefit, and no less than twice the prevalence."""
    prevalence = at_stops[0].net_benefit or 0.01
    useful = [c.threshold for c in at_stops if (c.net_benefit or 0) > prevalence / 50]
    reach = min(0.99, max(2 * prevalence, 1.1 * max(useful, default=0)))
    everyone = _guide(
        [c.threshold for c in at_stops], [_per_thousand(c.net_benefit_of_all) for c in at_stops]
    )
    curve = _curve(at_stops, [benefit_point(c) for c in at_stops], "%{y:.1f} net cases per 1,000")
    top = 1_000 * prevalence
    none = {"type": "scatter", "mode": "lines", "x": [0, 1], "y": [0, 0], "hoverinfo": "skip"}
    return Chart(
        Axis("Threshold", 0, reach),
        Axis("Net cases per 1,000", -0.15 * top, 1.05 * top, format="~g"),
        [none | {"line": {"color": MUTED, "width": 1}}, everyone, curve],
    )


def calibration(lines: Mapping[str, tuple[Sequence[Band], str, str]], top: float | None = None) -> Chart:
    """Each line is its bands, its colour and its symbol. A lone line has intervals."""
    traces = []
    for name, (bands, colour, symbol) in lines.items():
        seen = [band.observed.value or 0 for band in bands]
        bounds = [band.observed.interval or (0, 0) for band in bands]
        trace = {
            "type": "scatter",
            "mode": "lines+markers" if len(lines) > 1 else "markers",
            "name": name,
            "x": [band.expected for band in bands],
            "y": seen,
            "text": [f"{b.observed.count:,} of {b.observed.total:,}" for b in bands],
            "hovertemplate": "%{fullData.name}<br>Given %{x:.1%}; cases: %{text} (%{y:.1%})<extra></extra>",
            "marker": {"color": colour, "symbol": symbol, "size": 7},
            "line": {"width": 1.5},
            "cliponaxis": False,
        }
        errors = {
            "array": [high - value for value, (_, high) in zip(seen, bounds, strict=True)],
            "arrayminus": [value - low for value, (low, _) in zip(seen, bounds, strict=True)],
            "color": colour,
            "thickness": 1,
            "width": 0,
        }
        traces.append(trace | ({"error_y": errors} if len(lines) == 1 else {}))
    top = top or calibration_top([bands for bands, *_ in lines.values()])
    return Chart(
        Axis("Risk given", 0, top), Axis("Share who are cases", 0, top), [_guide([0, 1], [0, 1]), *traces]
    )


def calibration_top(lines: Sequence[Sequence[Band]]) -> float:
    ends = (max(b.expected or 0, (b.observed.interval or (0, 0))[1]) for bands in lines for b in bands)
    return min(1, 1.05 * max(ends, default=1))


def distributions(spread: Spread) -> Chart:
    """Cases above the axis and non-cases below, each as shares of their own kind."""
    low, high = spread.axis
    edges = [max(low, bar.low) for bar in spread.bars] + [high]
    cases = [bar.observed.count for bar in spread.bars]
    others = [bar.observed.total - bar.observed.count for bar in spread.bars]
    traces, tallest = [], 0.01
    for name, counts, sign, colour in (
        ("cases", cases, 1, CASE),
        ("non-cases", others, -1, CLEAR_COLOURS[0]),
    ):
        total = max(1, sum(counts))
        tallest = max(tallest, max(counts) / total)
        traces.append(
            {
                "type": "bar",
                "x": edges[:-1],
                "offset": 0,
                "width": [0.9 * (end - start) for start, end in pairwise(edges)],
                "y": [sign * count / total for count in counts],
                "hovertext": [
                    f"{count:,} {name} at {band_text(bar)}"
                    for count, bar in zip(counts, spread.bars, strict=True)
                ],
                "hoverinfo": "text",
                "marker": {"color": colour},
            }
        )
    y = Axis("Share of each", -1.05 * tallest, 1.05 * tallest)
    labels = [
        {"text": text, "xref": "paper", "yref": "paper", "x": 0.01, "y": at, "showarrow": False}
        for text, at in (
            (f"<b>{phrasing.counted(sum(cases), 'case')}</b>", 1),
            (f"<b>{phrasing.counted(sum(others), 'non-case')}</b>", 0),
        )
    ]
    step = max(0.01, round(0.8 * tallest, 2))
    ticks = {"tickvals": [-step, 0, step], "ticktext": [f"{step:.0%}", "0", f"{step:.0%}"]}
    more = {"barmode": "overlay", "annotations": labels, "yaxis": y.layout() | ticks}
    return Chart(Axis("Risk", low, high, log=True), y, traces, more)


def band_text(band: Band) -> str:
    if band.high is None:
        return f"{_rounded(band.low)} or more"
    return f"{_rounded(band.low)} to {_rounded(band.high)}"


def _rounded(risk: float) -> str:
    return phrasing.threshold(float(f"{risk:.3g}"))


def _per_thousand(share: float | None) -> float | None:
    return None if share is None else round(1_000 * share, 3)


def _curve(at_stops: Sequence[Confusion], points: Sequence[Point], hover: str) -> dict[str, Any]:
    x, y = (
        [None if value is None else round(value, 5) for value in values]
        for values in zip(*points, strict=True)
    )
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "text": [phrasing.threshold(counts.threshold) for counts in at_stops],
        "hovertemplate": f"At %{{text}}: {hover}<extra></extra>",
        "line": {"color": BRAND, "width": 2},
    }


def _guide(x: Sequence[float | None], y: Sequence[float | None]) -> dict[str, Any]:
    line = {"color": MUTED, "width": 1, "dash": "dot"}
    return {"type": "scatter", "mode": "lines", "x": list(x), "y": list(y), "line": line, "hoverinfo": "skip"}
