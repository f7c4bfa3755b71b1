"""Works the dashboard as a person would, and reads what it shows."""

import os
import re
import shutil
from contextlib import contextmanager
from itertools import combinations

from playwright.sync_api import expect, sync_playwright

from tests.support import PASSWORD

PLOT = "document.querySelector('.js-plotly-plot')"

MOST_TABS = 120
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=30_000)


def browser_program():
    return os.environ.get("RISKMAP_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=browser_program(), args=["--enable-unsafe-swiftshader", *flags]
        )


def sheets_of_paper(page):
    return [len(re.findall(rb"/Type /Page\b", page.pdf(format=size))) for size in ("A4", "Letter")]


class Dashboard:
    def __init__(self, browser, *, guided=False, page=None, **options):
        page = page or browser.new_page(viewport={"width": 1366, "height": 768}, **options)
        if not guided:
            page.add_init_script("try { localStorage['guide-closed'] = true } catch {}")
        self.page, self.errors, self.requests = page, [], []
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request))

    def open(self, address):
        self.page.goto(address)
        self.ready()

    def ready(self):
        for part in (".annotation", ".ag-row", "#threshold-tp:not(:empty)"):
            self.page.locator(part).first.wait_for(timeout=90_000)

    def settle(self):
        """Wait until no callback or drawing has been under way for several frames."""
        self.page.evaluate("window.quietFrames = 0")
        self.page.wait_for_function(
            """() => {
                const busy = document.querySelector("._dash-loading-callback, .dash-graph--pending");
                return (window.quietFrames = busy ? 0 : window.quietFrames + 1) > 10;
            }"""
        )

    def close(self):
        """Whatever was done, the page must have logged no error and asked no other host for anything."""
        self.page.close()
        assert self.errors == [], self.errors
        local = ("http://127.0.0.1:", "data:", "blob:")
        assert [request.url for request in self.requests if not request.url.startswith(local)] == []

    def expect(self, selector):
        return expect(self.page.locator(selector))

    @property
    def threshold(self):
        return float(self.page.inner_text("#threshold-at").replace("%", "e-2"))

    def add_filter(self, column, *, at_least=None, level=None):
        self.page.get_by_role("button", name="Add filter").click()
        self.expect("#filter-column").to_be_visible()
        self.settle()
        self.page.select_option("#filter-column", label=column)
        self.settle()
        if level:
            self.page.get_by_label(level, exact=True).check()
        else:
            self.page.fill("#filter-value", str(at_least))
        self.page.get_by_role("button", name="Apply").click()

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()
        self.settle()

    def go_to(self, link):
        self.page.get_by_role("link", name=link, exact=True).click()
        self.settle()

    def another_tab(self, address):
        """It shares the cookies, as a tab opened from a bookmark would, and nothing else."""
        with self.page.context.expect_page() as opened:
            self.page.evaluate("(address) => void window.open(address, '_blank', 'noopener')", address)
        return Dashboard(None, page=opened.value)

    def tab_to(self, control, *keys):
        """Reach it with Tab alone, see that nothing covers it, and press the keys."""
        self.settle()
        element = control.element_handle()
        for _ in range(MOST_TABS):
            if element.evaluate("(e) => e === document.activeElement"):
                break
            self.page.keyboard.press("Tab")
        expect(control).to_be_focused(timeout=1_000)
        self.page.wait_for_function(  # the page scrolls to it smoothly
            """(e) => {
                const seen = e.matches(".btn-check") ? e.labels[0] : e, box = seen.getBoundingClientRect();
                const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
                return seen.contains(top);
            }""",
            arg=element,
        )
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def sign_in(self, name):
        self.page.get_by_label("Name").fill(name)
        self.page.get_by_label("Password").fill(PASSWORD)
        self.page.get_by_role("button", name="Sign in").click()

    def adopt(self, reason, at=None):
        self.expect("#adopt-sentence").to_be_visible()
        if at is not None:
            before = self.page.inner_text("#adopt-sentence")
            self.page.get_by_label("From this risk, in %").fill(str(at))
            self.expect("#adopt-sentence").not_to_have_text(before)
        self.page.get_by_label("Reason").fill(reason)
        self.press("Adopt this policy")
        self.expect(".policy .with-actions >> nth=0").to_contain_text(reason)
        self.settle()

    def record(self, what, note=None, then="Save"):
        self.page.locator(".outcomes").get_by_text(what, exact=True).click()
        if note:
            self.page.get_by_label("Note").fill(note)
        self.press(then)

    def exclude(self, ids):
        self.press("Exclude or add")
        self.page.get_by_label("one to a line").fill(ids)
        self.press("Apply")
        self.expect("#place-done").to_contain_text("Opted out")
        self.press("Close")

    def refresh(self, path):
        self.go_to("Refresh")
        self.go_to("Add a new extract")
        self.upload(path)
        self.expect("#import-summary").to_contain_text("The next extract")
        self.press("Open the study")
        self.expect("#refresh-shifts").to_be_visible()

    def choose(self, label, option, within=None):
        (within or self.page).get_by_role("combobox", name=label).first.select_option(label=option)
        self.settle()

    def type(self, label, text, within=None):
        box = (within or self.page).get_by_role("textbox", name=label)
        box.fill(text)
        box.blur()
        self.settle()

    def upload(self, path, button="Choose a file"):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name=button).click()
        chooser.value.set_files(path)

    def card(self, column):
        return self.page.get_by_role("article", name=column, exact=True)

    def download(self, control):
        with self.page.expect_download() as arrived:
            control.click()
        return arrived.value.path()

    def pixel(self, x, y, chart=0):
        return self.page.evaluate(
            """([x, y, chart]) => {
                const plot = document.querySelectorAll(".js-plotly-plot")[chart];
                const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
                return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
            }""",
            [x, y, chart],
        )

    def lasso(self, corners):
        """Drag round the corners, and give the outline that the page sent."""
        self.settle()
        first, *rest = (self.pixel(*corner) for corner in corners)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for corner in rest:
            self.page.mouse.move(*corner, steps=2)
        with self.page.expect_request(lambda request: "map-lasso" in (request.post_data or "")) as sent:
            self.page.mouse.up()
        return sent.value.post_data_json["inputs"][0]["value"]

    def hover(self, x, y):
        self.settle()
        across, down = self.pixel(x, y)
        self.page.mouse.move(across + 1, down)
        self.page.mouse.move(across, down)
        self.expect(".hovertext").to_be_visible()

    def click(self):
        self.page.mouse.down()
        self.page.mouse.up()

    def expect_drawn(self, trace, positions):
        self.page.wait_for_function(
            f"""([name, wanted]) => {PLOT}.data.filter((trace) => trace.name === name)
                .flatMap((trace) => trace.customdata).sort((a, b) => a - b).join() === wanted.join()""",
            arg=[trace, sorted(positions)],
        )

    def expect_rules_of_cohort(self):
        self.page.wait_for_function(
            """() => {
                const key = new URLSearchParams(location.search).get("cohort");
                return document.querySelector(`.ag-row[row-id="${key}-0"]`);
            }"""
        )

    def boxes(self, selector):
        return self.page.eval_on_selector_all(
            selector, "all => all.map((e) => e.getBoundingClientRect().toJSON())"
        )

    def expect_legible_labels(self, count):
        labels, (chart,) = self.boxes(".annotation-text"), self.boxes(".js-plotly-plot")
        assert len(labels) >= count
        for a, b in combinations(labels, 2):
            assert (
                a["right"] <= b["left"]
                or b["right"] <= a["left"]
                or a["bottom"] <= b["top"]
                or b["bottom"] <= a["top"]
            )
        for box in labels:
            assert chart["left"] <= box["left"] < box["right"] <= chart["right"]
            assert chart["top"] <= box["top"] < box["bottom"] <= chart["bottom"]
