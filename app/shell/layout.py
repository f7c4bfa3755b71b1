"""The frame round every page. It holds no data, since Dash gives one copy of it to everybody."""

from dash import dcc, html
from dash.development.base_component import Component

from app.components import aria, button, state
from app.context import COHORT, EXACT, SHOWN
from app.map_choice import ADJUSTED
from app.shell import account, address, cohort_bar, guide, notices, patient, router

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="{prefix}/assets/logo.svg">{%css%}</head>
<body>{%app_entry%}<input type="file" id="upload-file" hidden>
<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def index(prefix: str) -> str:
    return _INDEX.replace("{prefix}", prefix)


def shell(prefix: str, *, public: bool) -> Component:
    sidebar = html.Aside(
        [
            html.Div(
                [html.Img(src=f"{prefix}/assets/logo.svg", alt=""), html.Span("Riskmap")], className="brand"
            ),
            html.Nav(id=router.NAVIGATION, **aria(label="Pages")),
            html.Div(id=account.BOX, className="who-am-i"),
            html.P("Supports clinical judgement. Not a certified medical device.", className="small-print"),
        ],
        className="sidebar",
        **aria(label="Riskmap"),
    )
    top = html.Header(
        [html.Div(id=router.STUDY_MENU), *cohort_bar.layout()], id=router.TOP_BAR, className="top-bar"
    )
    page = html.Main(state("hourglass-split", "Opening…"), id=router.CONTENT, tabIndex=-1)
    return html.Div(
        [
            dcc.Location(id=address.URL, refresh=False),
            dcc.Store(id=SHOWN),
            dcc.Store(id=COHORT),
            dcc.Store(id=EXACT, storage_type="session"),
            dcc.Store(id=ADJUSTED, storage_type="session"),
            dcc.Store(id=address.REOPEN),
            *patient.layout(),
            dcc.Store(id=router.TITLE),
            button("Skip to the page", router.SKIP, look="primary skip"),
            sidebar,
            html.Div(
                [top, notices.layout(), page, *([guide.layout(prefix)] if public else [])], className="stage"
            ),
            cohort_bar.FILTER.layout(),
        ],
        className="shell",
    )
