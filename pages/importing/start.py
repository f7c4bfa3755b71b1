"""The first step: choosing a file."""

from dash import MATCH, Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from app.components import button, card, icon, table
from app.context import clicked, services
from app.shell.address import go_to, link, query, reopen
from core.analysis import review
from core.base import unwatched
from core.demo.studies import EXAMPLES, add_examples
from core.reading import limits
from core.reading.files import FORMATS
from core.workspace.scope import Scope
from pages.importing.links import PATH, chooser, receiving, sending, steps, upload_of

EXAMPLES_BUTTON, DISCARD = "import-examples", "import-discard"


def layout(scope: Scope, into: str, holds: str) -> Component:
    into = into if scope.has(into) else ""
    title = (
        f"Drop the new extract for {scope.study(into).record.title}"
        if into
        else "Drop a table of patients here"
    )
    needs = "As your records system saved it: a row for each patient or visit, with a column for the outcome."
    holds = holds if into else ""
    if holds == "refresh":
        needs = "It needs the study’s columns, in any order. Outcomes may be blank or absent."
    if holds == "results":
        title = f"Drop lab results for {scope.study(into).record.title}"
        needs = (
            "A row for each result, with the patient, the test, "
            "the value and the time; and the unit, if you have it."
        )
    exports = "Or a FHIR or OMOP export, as one zip. " * (holds != "results")
    zone = [
        icon("file-earmark-spreadsheet"),
        html.H2(title),
        html.P(needs),
        chooser("Choose a file", "primary"),
        *sending(),
        html.P(
            f"{FORMATS}; zipped or not. {exports}Up to {limits.MAX_BYTES / 1024**3:.3g} GB unpacked and "
            f"{limits.MAX_COLUMNS:,} columns. The file stays on this server.",
            className="hint",
        ),
    ]
    parts = [*[steps(0)] * (holds != "results"), receiving(zone, "drop-zone", into=into, holds=holds)]
    if waiting := scope.uploads():
        rows = [
            (
                dcc.Link(
                    ", ".join(file.name for file in upload.plan.files),
                    href=link(f"{PATH}?upload={upload.token}"),
                ),
                button("Discard", {"type": DISCARD, "upload": upload.token}, sign="trash"),
            )
            for upload in waiting
        ]
        kept = html.P("Each is kept for a day after its last change.", className="hint")
        parts.append(card("Left at review", [table(("File", ""), rows, "with-actions")], tools=[kept]))
    if not scope.studies():
        parts.append(
            html.P(
                ["No file to hand? ", button("Add the example studies", EXAMPLES_BUTTON)], className="aside"
            )
        )
    return html.Div(parts, className="import-start")


def register(dash: Dash) -> None:
    @dash.callback(
        Input(EXAMPLES_BUTTON, "n_clicks"),
        running=[(Output(EXAMPLES_BUTTON, "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def examples(_clicks: int) -> None:
        add_examples(services().scope, unwatched)
        go_to("/", query(EXAMPLES[0].name))

    @dash.callback(Input({"type": DISCARD, "upload": MATCH}, "n_clicks"), prevent_initial_call=True)
    def discard(_clicks: int) -> None:
        review.discard(upload_of(clicked()["upload"]))
        reopen()
