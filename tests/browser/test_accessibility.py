"""axe-core on every page, and the signs of a broken layout that it does not look for."""

import sys
from pathlib import Path

import pytest

from app.factory import PAGES
from core.analysis.risks import train
from core.data.columns import Role
from core.workspace import accounts
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.browser.conftest import own_server
from tests.support import PASSWORD, needs, quiet, simulated_patients, table_of

AXE = Path(sys.prefix) / "axe/node_modules/axe-core/axe.min.js"
LAPTOP, TABLET = {"width": 1366, "height": 768}, {"width": 820, "height": 1180}
FAULTS = """async (within) => {
    const { violations } = await axe.run(within ?? document, { resultTypes: ["violations"] });
    return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}"""
CRAMPED = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    return [
        ...all("html, .scrolls, .ag-center-cols-viewport").filter((e) => e.scrollWidth > e.clientWidth + 1),
        ...all(".sidebar").filter((e) => e.scrollHeight > e.clientHeight),
        ...all("td").filter((e) => e.innerText.length > 8 && e.offsetWidth < 40),
    ].map((e) => `cramped at ${innerWidth}: ${e.className} ${e.innerText.slice(0, 60)}`);
}"""
DRAWN = {
    "/": ".ag-row",
    "/calls": ".call-table",
    "/patient": "main table",
    "/threshold": "#threshold-flagged-0[data-known=true]",
    "/policy": "#adopt-sentence",
    "/models": ".node",
    "/cohorts": ".part",
    "/rules": ".tiles",
    "/patterns": ".js-plotly-plot",
    "/compare": ".js-plotly-plot",
}
DIALOGS = {
    "/": ("Add filter", "Factors"),
    "/calls": ("Exclude or add",),
    "/threshold": ("List",),
    "/cohorts": ("Add a list of ids",),
    "/accounts": ("Add an account",),
}


@pytest.fixture
def faults(dashboard):
    """Looks at what is showing, or at a part of it. The test ends by finding that nothing was wrong."""
    needs(AXE.exists(), "axe-core (by `make test`, with npm)")
    page, found = dashboard.page, []

    def look(within=None):
        dashboard.settle()
        if not page.evaluate("Boolean(window.axe)"):
            page.evaluate(AXE.read_text("utf-8"))
        seen = page.evaluate(FAULTS, within)
        if not within:
            seen += page.evaluate(CRAMPED)
            page.set_viewport_size(TABLET if page.viewport_size == LAPTOP else LAPTOP)
            dashboard.settle()
            seen += page.evaluate(CRAMPED)
        found.extend(f"{page.title()}: {fault}" for fault in seen)
        return "\n".join(found)

    return look


def test_every_page_and_dialog_of_an_administrator(dashboard, faults, tmp_path):
    scope, people, page = (
        Scope(Workspace(tmp_path / "w", create=True)),
        simulated_patients(600),
        dashboard.page,
    )
    table = table_of(people, outcome="ill", roles=(("practice", Role.PRACTICE),))
    train(scope.add_version("clinic", table, source="simulated"), quiet)
    accounts.add(scope, "admin", accounts.Role.ADMIN, (), PASSWORD)
    simulated_patients(900, seed=1).to_csv(tmp_path / "next.csv", index=False)
    with own_server(tmp_path) as address:
        page.goto(address)
        faults()
        dashboard.sign_in("admin")
        for entry in PAGES:
            page.locator("#navigation").get_by_role("link", name=entry.title, exact=True).click()
            page.get_by_role("heading", level=1, name=entry.title).wait_for(state="attached")
            page.locator(DRAWN.get(entry.path, "main")).first.wait_for(timeout=120_000)
            faults()
            for opener in DIALOGS.get(entry.path, ()):
                dashboard.press(opener)
                page.get_by_role("dialog").wait_for()
                faults("[role=dialog]")
                dashboard.press("Close")

        dashboard.go_to("Call list")
        sheet = page.get_by_role("link", name="Print").get_attribute("href")
        page.locator(".call-table button").first.click()
        dashboard.expect(".to-tell").to_be_visible()
        faults("[role=dialog]")
        dashboard.press("Open their page")
        dashboard.expect(".changes.lower").to_be_visible()
        faults()
        dashboard.go_to("Refresh")
        dashboard.go_to("Add a new extract")
        dashboard.upload(tmp_path / "next.csv")
        dashboard.expect("#import-summary").to_contain_text("The next extract")
        faults()
        dashboard.press("Open the study")
        dashboard.expect("#refresh-shifts").to_be_visible()
        faults()
        dashboard.go_to("Policy")
        report = dashboard.download(page.get_by_role("link", name="Download the report")).read_text("utf-8")
        page.goto(address + sheet)
        faults()
        page.set_content(report)
        found = faults()
    assert not found, found


def test_what_only_the_demo_shows_and_that_a_fault_is_found(dashboard, demo_address, faults):
    page = dashboard.page
    page.goto(f"{demo_address}/labs?study=kidney")
    page.locator(".ag-row").first.wait_for()
    dashboard.press("Guide")
    assert faults() == ""
    page.evaluate("document.querySelector('.guide').append(document.createElement('button'))")
    assert "button-name" in faults(".guide")
