"""From a zip of FHIR bundles to a study and on to today's patients, in Chromium."""

import shutil
from collections import Counter
from datetime import date

from playwright.sync_api import expect

from tests.exports import expected, omop_tables, population, write_bundles, write_omop


def test_an_export_becomes_a_study_and_then_todays_list(dashboard, server, tmp_path):
    (address, scope), page, people = server, dashboard.page, list(population(300))
    path = write_bundles(tmp_path / "simulated-fhir.zip", people)
    page.goto(f"{address}/import")
    dashboard.upload(path)
    dashboard.expect("#export-form").to_contain_text("FHIR records of 300 people")
    dashboard.expect("#export-on").to_be_disabled()
    page.click("#export-codes")
    page.get_by_role("option", name="Type 2 diabetes").click()
    page.keyboard.press("Escape")
    page.get_by_label("Index date").fill("2023-01-01")
    dashboard.expect("#export-report").to_contain_text("Choose an earlier index date")
    dashboard.expect("#export-on").to_be_disabled()

    page.get_by_label("Index date").fill("2018-01-01")
    page.get_by_label("Horizon", exact=True).fill("4")
    wanted, fates = expected(people, date(2018, 1, 1), date(2021, 12, 31))
    counts = Counter(fates)
    dashboard.expect("#export-report").to_contain_text(f"{counts['Yes']} cases, {counts['No']} non-cases")
    expect(page.get_by_role("row", name="already had it")).to_contain_text(str(counts["already_had_it"]))
    dashboard.press("Go on to review")
    dashboard.expect("#import-summary").to_contain_text(f"{len(wanted)} people, {counts['Yes']} cases")

    dashboard.choose("Role", "Left out", dashboard.card("sbp"))
    dashboard.go_to("Change the outcome, index date or horizon")
    page.get_by_label("Days of results").fill("730")
    dashboard.press("Go on to review")
    dashboard.expect("#import-files").to_contain_text("in the 730 days before the index date")
    dashboard.press("Open the study")
    dashboard.ready()
    assert scope.study("simulated-fhir").schema.column("sbp").role == "ignored"
    dashboard.go_to("Lab panels")
    expect(page.get_by_text("Creatinine").first).to_be_visible()

    dashboard.go_to("Refresh")
    dashboard.go_to("Add a new extract")
    dashboard.upload(path)
    dashboard.expect("#export-report").to_contain_text("0 cases, 0 non-cases")
    dashboard.press("Go on to review")
    dashboard.expect("#import-summary").to_contain_text("The next extract")
    dashboard.press("Open the study")
    dashboard.expect("#refresh-shifts").to_be_visible()
    today = scope.study("simulated-fhir")
    assert today.rows.ids.tolist() == expected(people, today.version.day, date(9000, 1, 1))[0].index.tolist()
    assert today.version.day.year == 2024


def test_a_question_about_an_exports_file_is_answered_with_a_button(dashboard, server, tmp_path):
    folder = write_omop(tmp_path / "omop", omop_tables(list(population(30))))
    with (folder / "person.csv").open("a") as people:
        people.write("9,8532,1960,1,1,one,too many\n")
    dashboard.page.goto(f"{server[0]}/import")
    dashboard.upload(shutil.make_archive(str(folder), "zip", folder))
    dashboard.expect("#export-form [role=alert]").to_contain_text("person.csv")
    dashboard.page.click("#export-form [role=alert] button")
    dashboard.expect("#export-form").to_contain_text("OMOP records of 30 people")
