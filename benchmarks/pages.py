"""Times the work of every page in Chromium, on any study."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from playwright.sync_api import Browser, Locator

from app.factory import PAGES
from benchmarks.measuring import LONG_MS
from core.data.columns import Column, Kind
from core.workspace.study import Study
from tests.browser.dashboard import Dashboard

# Gives the milliseconds for which the page has been still, once no callback or job is under way.
# A frame comes only when the browser has drawn the last, so drawing counts as work.
UNTIL_STILL = """() => new Promise((done) => {
    const busy = "._dash-loading-callback, .job:not([hidden]) progress:not([hidden])";
    let changed = performance.now(), framed = changed;
    const watch = new MutationObserver(() => (changed = performance.now()));
    watch.observe(document.body, {subtree: true, childList: true, characterData: true});
    (function look() {
        const now = performance.now();
        if (now - framed > 100 || document.querySelector(busy)) changed = now;
        framed = now;
        if (now - changed > 600) done(now - changed, watch.disconnect());
        else requestAnimationFrame(look);
    })();
})"""
NOT_TIMED = ("Risk map", "Accounts")

Step = tuple[str, float]


def number_of(study: Study) -> tuple[Column, list[float]]:
    """The first predictor of many values, and three of the lower ones."""
    frame = study.people.frame
    column = next(
        c for c in study.schema.predictors if c.kind is Kind.NUMBER and frame[c.name].nunique() > 20
    )
    return column, frame[column.name].quantile([0.1, 0.25, 0.4], interpolation="lower").tolist()


class Visit:
    def __init__(self, board: Dashboard, address: str, study: Study) -> None:
        self.board, self.address = board, address
        self.page, (self.column, self.values) = self.board.page, number_of(study)
        self.ids = study.people.ids.iloc[np.linspace(0, len(study.people) - 1, 2).astype(int)].tolist()

    def timed(self, act: Callable[[], object], *shows: str) -> float:
        """From the act until the page shows these, and is still."""
        start = time.perf_counter()
        act()
        for part in shows:
            self.page.wait_for_function("(part) => document.querySelector(part)", arg=part, timeout=LONG_MS)
        still = self.page.evaluate(UNTIL_STILL) / 1000
        duration = time.perf_counter() - start - still
        assert not self.board.errors, self.board.errors
        assert not self.page.locator("#notice:visible, .job:visible").count(), self.page.inner_text("main")
        return duration

    def click(self, control: Locator, *shows: str) -> float:
        """Finding the control, and waiting for it to be still, are not the page's work."""
        return self.timed(partial(control.first.element_handle().evaluate, "(e) => e.click()"), *shows)

    def press(self, name: str, *shows: str) -> float:
        return self.click(self.page.get_by_role("button", name=name), *shows)

    def go_to(self, title: str) -> float:
        duration = self.click(self.page.get_by_role("navigation").get_by_role("link", name=title, exact=True))
        assert self.page.text_content("h1") == title
        return duration

    def choose(self, control: str, value: str) -> float:
        return self.timed(partial(self.page.select_option, control, value))

    def land(self) -> float:
        shown = (".annotation", ".ag-root", "#threshold-tp:not(:empty)")
        return self.timed(partial(self.page.goto, f"{self.address}/?study=s", wait_until="commit"), *shown)

    def filter(self, turn: int) -> float:
        self.press("Add filter", "#filter-column")
        self.timed(partial(self.page.select_option, "#filter-column", label=self.column.label))
        self.timed(partial(self.page.fill, "#filter-value", str(self.values[turn])))
        return self.press("Apply")

    def on_the_map(self, turn: int) -> Iterator[Step]:
        yield "Open the risk map", self.land()
        slider = self.page.get_by_role("slider").element_handle()
        yield "Move the slider", self.timed(partial(slider.press, "PageUp"))
        yield "Filter", self.filter(turn)
        self.press("Undo")
        yield "Zoom", self.press("Zoom in")
        self.press("Show the whole map")
        yield "Colour by a column", self.choose("#map-colour", f"column:{self.column.name}")
        self.choose("#map-colour", "risk")
        self.board.lasso([(-1, -1 - turn), (2, -1), (0, 2)])
        yield "Lasso", self.timed(lambda: None, ".traits li")
        self.press("Add similar people", "#widen-apply")
        yield "Add similar people", self.click(self.page.locator("#widen-apply"))
        self.land()
        yield "UMAP", self.choose("#map-projection", "umap")
        self.choose("#map-projection", "pca")

    def elsewhere(self, turn: int) -> Iterator[Step]:
        for title in (page.title for page in PAGES if page.title not in NOT_TIMED):
            yield f"Open {title}", self.go_to(title)
            if title == "Call list":
                self.click(self.page.locator(".call-table button"), ".outcomes")
                self.click(self.page.locator(".outcomes").get_by_text("Booked"))
                yield "Save a call", self.press("Save and next")
                self.timed(partial(self.page.keyboard.press, "Escape"))
            elif title == "Patient":
                self.page.fill("#find-id", self.ids[turn])
                find = partial(self.page.press, "#find-id", "Enter")
                yield "Open a patient", self.timed(find, "#whatif-changes")
                box = self.page.locator(".dials label", has_text=self.column.label).locator("input").first
                yield "What if", self.timed(partial(box.fill, str(self.values[2])))
            elif title == "Threshold":
                yield "Set a capacity", self.press("Set the threshold")
            elif title == "Rules":
                yield "The exact search", self.click(self.page.get_by_text("Every combination"))


def time_pages(browser: Browser, address: str, study: Study) -> list[dict[str, float]]:
    """Cold, in a new browser just after a start; then warm, with another filter, lasso and patient."""
    board, turns = Dashboard(browser), []
    for turn in range(2):
        visit = Visit(board, address, study)
        turns.append(dict([*visit.on_the_map(turn), *visit.elsewhere(turn)]))
        board.page.evaluate("sessionStorage.clear()")
    return turns
