"""The workbench's charts, and where the threshold's mark lies on each."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from app.components import card, graph, state
from app.figures import curves
from app.figures.theme import BRAND, CASE, CLEAR_COLOURS, UNKNOWN_COLOUR
from app.people_list import opener
from app.slider import slot
from core import phrasing
from core.analysis.contest import TOO_FEW
from core.analysis.lists import Flagging, Pick
from core.analysis.workbench import Spread
from core.evaluation.bands import Band
from core.evaluation.confusion import Confusion
from core.evaluation.performance import Estimate

PLOT_AREA = {"inset": " ".join(f"{curves.MARGIN[side]}px" for side in "trbl")}
LAYERS = {"Case": CASE, "Not a case": CLEAR_COLOURS[0], "Outcome not known": UNKNOWN_COLOUR}


class Charts:
    def __init__(self, at_stops: Sequence[Confusion], spread: Spread) -> None:
        ascending = sorted(at_stops, key=lambda counts: counts.threshold)
        self.spread = spread
        self.distributions = curves.distributions(spread)
        self.roc, self.precision = curves.roc(ascending), curves.precision_recall(ascending)
        self.benefit = curves.decision_curve(ascending)
        self.calibration = curves.calibration(
            {"A tenth of the people": (spread.calibration, BRAND, "circle")}
        )

    def marks(self, counts: Confusion) -> dict[str, Any]:
        at = counts.threshold
        gain = counts.net_benefit
        simplest = max(0, counts.net_benefit_of_all or 0)
        return {
            "point:on-distributions": self.distributions.place((at, 0)),
            "point:on-tenths": [self._along_tenths(at), 0],
            "point:on-roc": self.roc.place(curves.roc_point(counts)),
            "point:on-precision": self.precision.place(curves.precision_point(counts)),
            "point:on-calibration": self.calibration.place((at, 0)),
            "point:on-benefit": self.benefit.place(curves.benefit_point(counts)),
            "benefit": phrasing.decimal(None if gain is None else 1_000 * gain, 1),
            "simplest": phrasing.decimal(None if gain is None else 1_000 * simplest, 1),
        }

    def layout(self) -> list[Component]:
        if not self.spread.tenths:
            return [card("Risks", [state("funnel", "Nobody matches", html.P("Remove a filter, or undo."))])]
        hint = html.P("The shaded side is flagged.", className="hint")
        spread = card(
            "Risks by outcome", [_marked(self.distributions, "distributions", "zone")], tools=[hint]
        )
        return [
            html.Div([spread, self._tenths()], className="two-columns even"),
            self._curves(),
            *self._on_rows(),
        ]

    def _on_rows(self) -> list[Component]:
        found, people = self.spread.performance, [band.observed for band in self.spread.tenths]
        cases, known = sum(seen.count for seen in people), sum(seen.total for seen in people)
        if found is None or not known or found.rows == known:
            return []
        told = (
            "Some people have several rows. The matrix and the curves that follow the slider count each "
            f"person’s latest, of which {phrasing.percent(cases / known)} are cases. Which row is the "
            "latest can depend on the outcome, so AUROC, average precision and calibration count all "
            f"{found.rows:,}, of which {phrasing.percent(found.cases / found.rows)} are cases. "
            "To count only first rows, press “Change the outcome, roles or labels” on the Data page."
        )
        return [html.P(told, id="threshold-rows", className="alert alert-light")]

    def _curves(self) -> Component:
        if (found := self.spread.performance) is None:
            return card("Curves", [state("graph-up", "No curves", html.P(TOO_FEW))])
        benefit: list[Any] = [
            "Net benefit ",
            html.Strong(id=slot("benefit")),
            ", against ",
            html.Strong(id=slot("simplest")),
            " for the better of flagging everyone (dotted) or nobody.",
        ]
        charts = (
            (
                "ROC curve",
                self.roc,
                "roc",
                "dot",
                _told("AUROC", found.auroc, 3, "Chance is 0.5, the dotted line."),
            ),
            (
                "Precision and recall",
                self.precision,
                "precision",
                "dot",
                _told("Average precision", found.average_precision, 2, "Chance is the dotted line."),
            ),
            (
                "Calibration",
                self.calibration,
                "calibration",
                "zone",
                _told("Slope", found.calibration_slope, 2, "The ideal is 1, on the dotted line."),
            ),
            ("Decision curve", self.benefit, "benefit", "dot", benefit),
        )
        cards = [
            card(title, [_marked(chart, name, mark), html.P(note, className="hint")])
            for title, chart, name, mark, note in charts
        ]
        return html.Div(cards, className="quarters")

    def _tenths(self) -> Component:
        bands = self.spread.tenths
        tallest = max(band.people for band in bands)
        columns = [_tenth(band, tallest) for band in bands]
        key = [html.Span([html.I(style={"background": colour}), name]) for name, colour in LAYERS.items()]
        body = [
            html.Div([*columns, html.I(id=slot("on-tenths"), className="mark-line")], className="tenths"),
            html.P(
                [*key, html.Span("Above: the share who are cases. Below: where the risks start.")],
                className="legend",
            ),
        ]
        return card(
            "Tenths by risk", body, tools=[html.P("Choose one to list its people.", className="hint")]
        )

    def _along_tenths(self, at: float) -> float:
        bands = self.spread.tenths
        for k, band in enumerate(bands):
            high = band.high or self.spread.axis[1]
            if at < high:
                return round(100 * (k + max(0, at - band.low) / (high - band.low)) / len(bands), 1)
        return 100


def _marked(chart: curves.Chart, name: str, mark: str) -> Component:
    over = html.Div(
        html.I(id=slot(f"on-{name}"), className=f"mark-{mark}"), className="plot-area", style=PLOT_AREA
    )
    return html.Div([graph(figure=chart.figure), over], className="marked")


def _told(name: str, found: Estimate | None, places: int, meaning: str) -> list[Any]:
    interval = f" ({phrasing.decimal_range(found.interval, places)})" if found and found.interval else ""
    return [
        f"{name} ",
        html.Strong(phrasing.decimal(found.value if found else None, places)),
        f"{interval}. {meaning}",
    ]


def _tenth(band: Band, tallest: int) -> Component:
    seen, risks = band.observed, curves.band_text(band)

    def layer(count: int, colour: str) -> Component:
        return html.I(style={"flexGrow": count, "background": colour})

    # The unknown stand beside the known, so that the height of the cases is their share.
    case, other, unknown = LAYERS.values()
    known = [layer(seen.count, case), layer(seen.total - seen.count, other)]
    layers = [
        html.Span(known, style={"flexGrow": seen.total}),
        html.Span(layer(1, unknown), style={"flexGrow": band.people - seen.total}),
    ]
    pick = Pick(
        among="everyone",
        flagged_by=Flagging(at=band.low),
        not_flagged_by=None if band.high is None else Flagging(at=band.high),
    )
    told = f"Risk {risks}: {phrasing.people(band.people)}; {seen.count:,} cases in {seen.total:,} known"
    return html.Button(
        [
            html.Span(f"{told}: ", className="visually-hidden"),
            html.Strong(phrasing.percent(seen.value) if seen.total else "–"),
            html.Span(layers, className="layers", style={"--size": f"{100 * band.people / tallest:.1f}%"}),
            html.Small(phrasing.threshold(float(f"{band.low:.2g}"))),
        ],
        id=opener(f"Risk {risks}", pick),
        title=told,
    )
