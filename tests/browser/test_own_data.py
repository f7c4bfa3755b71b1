"""`riskmap serve` in Chromium, on simulated tables that are awkward on purpose."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from core.analysis.plane import places
from core.analysis.risks import TRAIN
from core.data.cohort import Design
from core.workspace import jobs
from tests.browser.dashboard import sheets_of_paper
from tests.support import table_of, wait_for

MARKUP = "<a href=x>y</a>"


def test_a_new_study_trains_in_the_background_and_its_text_stays_text(dashboard, server):
    address, scope = server
    rng = np.random.default_rng(0)
    shared = rng.normal(size=600)
    frame = pd.DataFrame(
        {f"A rather long measurement name {i}": shared + rng.normal(size=600) for i in range(30)}
    ).round(2)
    ill = rng.random(600) < 1 / (1 + np.exp(1.5 - shared))
    frame[MARKUP] = np.where(rng.random(600) < np.where(ill, 0.8, 0.1), MARKUP, "=1+1")
    frame["HbA1c [%]"], frame["id"], frame["y"] = shared.round(1), [f"<b>{i}</b>" for i in range(600)], ill
    study = scope.add_version(f"{MARKUP} & co", table_of(frame, outcome="y"), source="")
    page = dashboard.page

    with scope.workspace.lock(f"train-{study.version.id}"):  # holds the job at its start
        page.goto(f"{address}/?study=%3Ca+href%3Dx%3Ey%3C%2Fa%3E+%26+co")
        dashboard.expect("#training-message").to_have_text("Waiting to start")
        wait_for(lambda: jobs.latest(study, TRAIN))
        page.get_by_role("button", name="Cancel").click()
        dashboard.expect("#training-message").to_have_text("It was cancelled.")
    page.get_by_role("button", name="Train again").click()
    dashboard.ready()

    dashboard.expect_legible_labels(20)
    dashboard.expect(".ag-center-cols-container").to_contain_text(f"{MARKUP} is {MARKUP}")
    dashboard.add_filter(MARKUP, level=MARKUP)
    dashboard.expect("#cohort-size").to_contain_text(f"{(frame[MARKUP] == MARKUP).sum()} people")
    dashboard.expect("#threshold-among").to_contain_text(f"{(frame[MARKUP] == MARKUP).sum()} people")
    person = places(study, Design())[frame[MARKUP] == MARKUP].iloc[0]
    dashboard.hover(person["x"], person["y"])
    dashboard.expect(".hovertext").to_contain_text("<b>")
    dashboard.click()
    dashboard.expect(".reasons").to_contain_text(MARKUP)
    assert page.locator("a[href=x], svg a").count() == 0

    dashboard.press("Open their page")
    dashboard.expect(".dials").to_contain_text(MARKUP)
    dashboard.expect(".who h2").to_have_text(f"Person {person['id']}")
    dashboard.expect("#patient-similar").to_contain_text("<b>")
    assert page.locator("a[href=x], svg a, main b").count() == 0
    assert sheets_of_paper(page) == [1, 1]
    for name, drawn in (("Cohorts", ".flow"), ("Compare", ".annotation-text"), ("Studies", ".studies")):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator(drawn).first).to_contain_text(MARKUP)
        assert page.locator("a[href=x], svg a").count() == 0


def test_too_few_cases_are_explained_and_the_data_page_still_works(dashboard, server):
    address, scope = server
    frame = pd.DataFrame({"x": np.arange(131) % 7, "y": np.arange(131) < 3})
    scope.add_version("few", table_of(frame, outcome="y"), source="few.csv")
    dashboard.page.goto(f"{address}/?study=few")
    dashboard.expect("#training-message").to_contain_text("3 cases among 131 people")
    dashboard.page.get_by_role("link", name="Data").click()
    dashboard.expect(".data-page").to_contain_text("few.csv")
