"""The Cohorts and Compare pages in Chromium."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.dashboard import Dashboard
from tests.support import read_csv, table_of


def expect_people(dashboard, count):
    dashboard.expect("#cohort-size strong").to_have_text(f"{count:,} people")
    dashboard.settle()


def test_a_cohort_is_built_undone_named_shared_and_made_a_study(browser, dashboard, server, patients):
    address, scope = server
    scope.add_version("builder", table_of(patients, outcome="ill"), source="")
    page = dashboard.page
    page.goto(f"{address}/cohorts?study=builder")
    expect_people(dashboard, 1_500)

    dashboard.press("Add a filter")
    dashboard.choose("Test", "is between")
    page.fill("#filter-value", "40")
    dashboard.press("Apply")
    dashboard.expect("#filter-error").to_contain_text("both ends")
    page.fill("#filter-upper", "70")
    dashboard.press("Apply")
    aged = patients[patients["age"].between(40, 70)]
    expect_people(dashboard, len(aged))

    dashboard.press("Add a filter")
    dashboard.choose("Keep people whose", "Smoker")
    page.get_by_label("yes", exact=True).check()
    dashboard.press("Or…")
    dashboard.choose("Keep people whose", "BMI")
    dashboard.choose("Test", "is missing")
    dashboard.press("Apply")
    either = aged[(aged["smoker"] == "yes") | aged["bmi"].isna()]
    expect_people(dashboard, len(either))

    dashboard.press("Add a list of ids")
    dashboard.type("one to a line", "\n".join([*either["id"][:4], "ZZ9"]))
    dashboard.press("Apply")
    expect_people(dashboard, len(either) - 4)
    dashboard.expect("#flow-unknown").to_contain_text("1 id: 'ZZ9'")
    removed = (1_500 - len(aged), len(aged) - len(either), 4)
    dashboard.expect(".flow .change").to_have_text(["", *(f"removes {count}" for count in removed)])
    assert not any(person in page.url for person in either["id"][:4])

    for button, count in (
        ("Undo", len(either)),
        ("Undo", len(aged)),
        ("Redo", len(either)),
        ("Redo", len(either) - 4),
    ):
        dashboard.press(button)
        expect_people(dashboard, count)
    dashboard.expect("#cohort-redo").to_be_disabled()
    dashboard.type("Name for this cohort", "To check")
    dashboard.press("Save")
    assert (
        read_csv(dashboard.download(page.get_by_role("link", name="Export")))["id"].tolist()
        == either["id"][4:].tolist()
    )

    colleague = Dashboard(browser)
    colleague.page.goto(page.url)
    expect_people(colleague, len(either) - 4)
    colleague.press("Remove step: Without 5 listed ids")
    expect_people(colleague, len(either))
    colleague.press("Named cohorts")
    colleague.press("To check", colleague.page.locator("#cohort-named"))
    expect_people(colleague, len(either) - 4)
    colleague.close()

    dashboard.press("Model it on its own")
    page.get_by_role("button", name="Make the study").click()
    dashboard.expect("#study-menu").to_contain_text("builder: To check")
    assert scope.study("builder: To check").people.ids.tolist() == either["id"][4:].tolist()


def test_women_over_52_are_found_compared_and_mined(dashboard, demo_address, demo):
    frame = demo.study("liver").people.frame
    women, page = frame[frame["sex"] == "F"], dashboard.page
    older, younger = women[women["age"] > 52], women[women["age"] <= 52]
    page.goto(f"{demo_address}/cohorts?study=liver")
    page.get_by_role("button", name="Keep: Sex is F").click()
    expect_people(dashboard, len(women))
    page.get_by_role("button", name="Keep: Age over 52 years").click()
    expect_people(dashboard, len(older))

    page.get_by_role("link", name="Compare").click()
    dashboard.expect(".table-one thead").to_contain_text(f"{len(frame) - len(older):,} people")
    dashboard.choose("with", "Women up to 52")
    page.reload()
    waist = page.locator(".table-one tbody").filter(has_text="Waist")
    a, b = older["waist"], younger["waist"]
    for figure in (f"{a.mean():.1f} ({a.std():.1f})", f"{b.mean():.1f} ({b.std():.1f})"):
        expect(waist).to_contain_text(figure)
    expect(waist.locator(".smd")).to_have_text(
        f"{(a.mean() - b.mean()) / ((a.var() + b.var()) / 2) ** 0.5:.2f}"
    )
    dashboard.expect("#compare-charts .barlayer").not_to_have_count(0)
    dashboard.settle()
    name, drawn = page.evaluate(
        """() => [document.querySelector("figcaption").textContent,
            document.querySelector(".js-plotly-plot").data
            .filter((bars) => bars.name === "Outcome not known" && bars.yaxis === "y")
            .flatMap((bars) => bars.customdata).reduce((sum, bin) => sum + bin[1], 0)]"""
    )
    column = next(c.name for c in demo.study("liver").schema.predictors if name.startswith(c.label))
    assert drawn == older[older["liver_fat"].isna()][column].count()
    table = pd.read_csv(dashboard.download(page.get_by_role("button", name="Download")))
    assert table.iloc[0, 2:4].tolist() == [f"{len(older):,}", f"{len(younger):,}"]

    page.get_by_role("link", name="Risk map").click()
    dashboard.ready()
    dashboard.expect_rules_of_cohort()
    dashboard.expect(".ag-center-cols-container").to_contain_text("Exploratory")


def test_compare_opens_on_cases_against_non_cases_and_says_when_a_group_is_empty(dashboard, demo_address):
    dashboard.page.goto(f"{demo_address}/compare")
    dashboard.expect(".table-one thead").to_contain_text("All cases994 peopleAll non-cases4,020 people")
    dashboard.add_filter("Age", at_least=200)
    dashboard.expect("#compare-table").to_contain_text("One group is empty")
