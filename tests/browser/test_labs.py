"""Lab panels in Chromium, on simulated people."""

from itertools import combinations

import numpy as np

from core.analysis.labs.groups import Query
from core.analysis.labs.probing import probe
from core.demo.population import LABS, long_labs, people
from core.demo.simulated import kidney_injury
from tests.support import table_of

PATHS = "document.querySelector('#labs-paths .js-plotly-plot')"


def pick(dashboard, name):
    dashboard.press(name, dashboard.page.locator(".icicle"))


def estimate(dashboard):
    dashboard.settle()
    return float(dashboard.page.inner_text("#labs-estimate").rstrip("%")) / 100


def ranges(dashboard):
    return dashboard.page.evaluate(f"{PATHS}.data.find((trace) => trace.name === 'nodes').text")


def test_raising_creatinine_changes_the_estimate_and_the_path(dashboard, demo_address, demo):
    page, study, frame = dashboard.page, demo.study("kidney"), kidney_injury()
    page.goto(f"{demo_address}/labs?study=kidney")
    dashboard.expect("#labs-sentence").to_contain_text("263 groups of tests")
    dashboard.press("Clear")
    dashboard.expect("#labs-estimate").to_have_text("No estimate")
    for name in ("Creatinine", "Potassium", "Chloride"):
        pick(dashboard, name)
    dashboard.expect(".icicle button:disabled").to_have_text(["Bicarbonate"])
    for name, value in (("Creatinine", "70"), ("Potassium", "4"), ("Chloride", "102")):
        page.get_by_role("spinbutton", name=name).fill(value)
    model, own = probe(study, Query.of(study, LABS), (0, 2, 3)), frame.dropna(subset=["SCr", "SK", "SCl"])
    dashboard.expect("#labs-estimate").to_have_text(f"{model.estimate(np.array([70, 4, 102])):.1%}")
    dashboard.expect("#labs-words").to_contain_text(
        f"the {len(own):,} people with these tests and a known outcome, {own['aki'].mean():.1%} are"
    )
    low, before = estimate(dashboard), ranges(dashboard)

    page.get_by_role("slider", name="Creatinine").fill("140")
    dashboard.expect("#labs-estimate").to_have_text(f"{model.estimate(np.array([140, 4, 102])):.1%}")
    assert low < own["aki"].mean() < estimate(dashboard) / 2
    assert ranges(dashboard) != before
    page.get_by_role("spinbutton", name="Chloride").fill("160")
    dashboard.expect("#labs-words").to_contain_text("Nobody in this group has results like these")

    page.select_option("#labs-depth", "10")
    dashboard.expect("#labs-paths").to_contain_text("Layer 8")
    dashboard.settle()
    for a, b in combinations(dashboard.boxes("#labs-paths .textpoint text"), 2):
        assert (
            a["right"] < b["left"]
            or b["right"] < a["left"]
            or a["bottom"] < b["top"]
            or b["bottom"] < a["top"]
        )

    person = frame[
        frame["SCl"].isna() & frame["SBC"].isna() & frame["SK"].notna() & frame["HGB"].isna()
    ].iloc[0]
    page.select_option("#labs-depth", "0")
    page.fill("#labs-id", person["patient_id"])
    dashboard.press("Load a patient")
    dashboard.expect("#labs-who").to_contain_text("has results for 3 of the 9 tests")
    expected = probe(study, Query.of(study, LABS), (0, 1, 2)).estimate(
        person[["SCr", "SNa", "SK"]].to_numpy(float)
    )
    dashboard.expect("#labs-estimate").to_have_text(f"{expected:.1%}")
    dashboard.expect("#labs-gaps").to_contain_text(f"From their own results, the estimate is {expected:.1%}")
    dashboard.expect(".gaps tbody tr").to_have_count(6)
    page.get_by_role("spinbutton", name="Creatinine").fill("200")
    dashboard.expect("#labs-words").to_contain_text(
        f"their own results: Creatinine (theirs is {person['SCr']:g}"
    )
    dashboard.press("Load a patient")
    dashboard.expect("#labs-estimate").to_have_text(f"{expected:.1%}")
    if page.is_visible("#panels-cancel"):
        page.dispatch_event("#panels-cancel", "click")  # the job may end, and hide it, at any moment
        dashboard.settle()


def test_a_long_table_is_added_in_the_browser_and_its_tests_are_named(dashboard, server, tmp_path):
    (address, scope), page, table = server, dashboard.page, people(6_000, seed=5)
    scope.add_version("ward", table_of(table[["patient_id", "age", "aki"]], outcome="aki"), source="")
    labs = long_labs(table, seed=5).query("test in ('SCr', 'HGB')").replace({"HGB": "<b>718-7</b>"})
    labs.rename(columns={"test": "What"}).to_csv(tmp_path / "labs.csv", index=False)
    page.goto(f"{address}/labs?study=ward")
    page.get_by_role("link", name="Add lab results").click()
    dashboard.upload(tmp_path / "labs.csv")
    dashboard.expect("#results-report").to_contain_text("Which column holds the test")
    dashboard.choose("Column of the test", "What")
    dashboard.expect("#results-report").to_contain_text("The study has no index date")
    page.fill("#results-index", "2025-10-01")
    page.press("#results-index", "Enter")
    counted = labs[labs["date"] <= "2025-10-01"]
    dashboard.expect("#results-report").to_contain_text(f"{len(counted):,} results of 2 tests count")
    dashboard.press("Add to the study")
    dashboard.expect("#labs-sentence").to_contain_text("3 groups")
    means = counted[counted["test"] == "SCr"].groupby("patient_id")["value"].mean()
    np.testing.assert_allclose(
        scope.study("ward").rows.frame.set_index("patient_id")["SCr"].dropna(), means, rtol=1e-6
    )

    dashboard.expect("#panels-job").to_be_hidden()
    page.locator("#labs-groups .ag-row", has_text="Creatinine, <b>718-7</b>").click()
    dashboard.expect(".lab-controls > div").to_have_count(2)
    dashboard.expect("#labs-paths").to_contain_text("<b>718-7</b>")
    dashboard.press("Name the tests")
    page.locator("#lab-tests-grid [col-id=name]", has_text="718-7").click()
    page.keyboard.press("Control+A")
    page.keyboard.type("Haemoglobin")
    dashboard.press("Save")
    dashboard.expect(".icicle button").to_have_text(["Creatinine", "Haemoglobin"])
    assert scope.uploads() == []
