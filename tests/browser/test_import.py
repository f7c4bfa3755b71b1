"""From a file to a study in Chromium."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from core.analysis.risks import risks
from tests.support import read_csv, simulated_patients, write_workbook

OUTCOME = "The column that says who is a case"
MARKUP = "<a href=x>y</a>"


def review(dashboard, address, path):
    dashboard.page.goto(f"{address}/import")
    dashboard.upload(path)
    dashboard.expect("#import-summary").not_to_be_empty()
    dashboard.settle()


def opened(dashboard, scope, name):
    dashboard.page.get_by_role("button", name="Open the study").click()
    dashboard.page.wait_for_url("**study=*")
    return scope.study(name)


def test_a_messy_export_and_a_workbook_give_the_figures_of_the_clean_file(
    dashboard, server, patients, tmp_path
):
    address, scope = server
    clean = patients.rename(columns={"waist": "Größe"})
    clean.to_csv(tmp_path / "clean.csv", index=False)
    write_workbook(tmp_path / "book.xlsx", {"About": "Simulated", "Patients": clean}, title="Register, March")
    messy = clean.assign(
        smoker=clean["smoker"].mask(clean.index % 7 == 3, clean["smoker"].str.upper() + " "),
        bmi=clean["bmi"].mask(clean["bmi"].isna() & (clean.index % 2 == 0), 999),
    )
    rows = messy.to_csv(sep=";", decimal=",", index=False, na_rep="NA").splitlines()
    lines = ["Register; März", "", *rows[:700], ";" * 9, "", *rows[700:], "(1500 rows affected)"]
    (tmp_path / "messy.csv").write_bytes("\r\n".join(lines).encode("cp1252"))

    seen = {}
    for name in ("clean.csv", "messy.csv", "book.xlsx"):
        review(dashboard, address, tmp_path / name)
        dashboard.expect("#import-open").to_be_disabled()
        dashboard.choose(OUTCOME, "Ill")
        if name == "messy.csv":
            expect(dashboard.card("bmi")).to_contain_text(f"{(messy['bmi'] == 999).sum()} cells of 999")
            dashboard.press("Make missing", dashboard.card("bmi"))
        study = opened(dashboard, scope, name.partition(".")[0])
        dashboard.ready()
        dashboard.settle()
        parts = ("#cohort-size", ".threshold-panel", ".ag-center-cols-container", ".infolayer")
        seen[name] = (
            [dashboard.page.locator(part).first.text_content() for part in parts],
            risks(study).tolist(),
        )

    assert seen["messy.csv"] == seen["clean.csv"] == seen["book.xlsx"]
    assert (
        f"1,500 people · {patients['ill'].sum()} cases among {patients['ill'].count():,}"
        in seen["clean.csv"][0][0]
    )
    assert list(scope.workspace.uploads_folder.iterdir()) == []


def test_every_part_of_the_review_reaches_the_study(dashboard, server, tmp_path):
    address, scope = server
    people, rng = simulated_patients(600), np.random.default_rng(1)
    fat = (people["waist"] / 9 + rng.normal(0, 6, 600)).clip(0).round(1).mask(people.index % 5 == 0)
    first = people[["id", "sex", "region", "smoker"]].assign(
        born=[f"03/04/{2026 - age}" for age in people["age"]],
        fat=fat,
        scanned=np.where(fat > 10, "biopsy", ""),
        **{MARKUP: rng.choice(["=1+1", MARKUP], 600)},
    )
    first.to_csv(tmp_path / "liver.csv", index=False)
    second = people[["id"]].assign(weight=rng.integers(50, 120, 600), height=rng.integers(150, 200, 600))[50:]
    write_workbook(tmp_path / "body.xlsx", {"Codes": people[["sex", "age"]], "Body": second})
    page = dashboard.page

    review(dashboard, address, tmp_path / "liver.csv")
    dashboard.upload(tmp_path / "body.xlsx", "Join a table")
    dashboard.press("Body")
    dashboard.expect("#import-files").to_contain_text("550 of the 600 ids")
    dashboard.press("Day first: 3 April", dashboard.card("born"))
    dashboard.choose(OUTCOME, "Fat")
    dashboard.type("Cut into classes at", "10, 20")
    expect(dashboard.card("scanned")).to_contain_text("filled in only for cases")
    dashboard.press("Put it back", dashboard.card("scanned"))
    dashboard.choose("Meaning of B", "Not a case")
    page.get_by_label("has not been diagnosed").check()
    dashboard.settle()

    page.reload()
    for formula in ("BMI from weight and height", "Age from a birth date"):
        dashboard.press("Construct a column")
        dashboard.choose("Work out", formula)
        if formula.startswith("Age"):
            page.fill("#construct-fixed", "2026-04-02")
        dashboard.press("Add")
    dashboard.press("Add a condition")
    dashboard.choose("The study is of people whose", "Age")
    page.fill("#eligible-value", "30")
    dashboard.press("Apply")
    dashboard.choose("Role", "Group only (for fairness)", dashboard.card("smoker"))
    dashboard.card("region").get_by_label("In order").check()
    dashboard.press("Move NA earlier", dashboard.card("region"))
    dashboard.type("Unit", "kg", dashboard.card("weight"))
    dashboard.type("Name", "Liver", page.locator(".import-bar"))
    assert page.locator("a[href=x]").count() == 0

    page.get_by_role("textbox", name="Cut into classes at").fill("6,5")
    dashboard.press("Open the study")
    dashboard.expect("#notice").to_contain_text("Write 6.5")
    assert not scope.has("Liver")

    # An edit that is still on its way when Open is pressed must not be lost.
    held = []
    page.route(
        "**/_dash-update-component*",
        lambda r: held.append(r) if "Body weight" in r.request.post_data and not held else r.continue_(),
    )
    dashboard.card("weight").get_by_role("textbox", name="Label").fill("Body weight")
    page.get_by_role("button", name="Open the study").click()
    page.wait_for_timeout(700)
    held[0].continue_()
    page.wait_for_url("**study=Liver")

    study = scope.study("Liver")
    schema, frame = study.schema, study.rows.frame
    body = people[["id"]].merge(second, "left")
    np.testing.assert_allclose(frame["BMI"], body["weight"] / (body["height"] / 100) ** 2, atol=0.01)
    assert frame["Age"].tolist() == (people["age"] - 1).tolist()
    assert study.people.case.tolist() == (fat > 20)[people["age"] > 30].tolist()
    assert [c.name for c in schema.predictors] == [
        "sex",
        "region",
        "scanned",
        MARKUP,
        "weight",
        "height",
        "BMI",
        "Age",
    ]
    assert (schema.column("region").levels, schema.column("smoker").role) == (("Asia", "NA", "EU"), "group")
    assert (schema.column("weight").label, schema.column("weight").unit) == ("Body weight", "kg")
    assert schema.outcome.negatives_callable


def test_a_file_that_fails_gets_an_answer_each_time_and_leaves_nothing(dashboard, server, tmp_path):
    address, scope = server
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(2 * 1024**3 + 1)
    (tmp_path / "p.xlsx").write_text("not a workbook")
    (tmp_path / "ragged.csv").write_text("x,y,class\n1,5,1\n2,3\n4,1,0\n7,2,0\n")
    dashboard.page.goto(f"{address}/import")
    for _ in range(2):
        with dashboard.page.expect_response("**/upload*"):
            dashboard.upload(tmp_path / "huge.csv")
        dashboard.expect("#upload-error").to_contain_text("over the limit of 2 GB")
    assert all("400" in error for error in dashboard.errors)
    dashboard.errors.clear()

    dashboard.upload(tmp_path / "p.xlsx")
    dashboard.expect("main").to_contain_text("'p.xlsx' holds no table")
    dashboard.page.get_by_role("link", name="Choose another file").click()
    dashboard.upload(tmp_path / "ragged.csv")
    dashboard.expect("#import-problems").to_contain_text("Line 3")
    dashboard.press("Leave out 1 line")
    dashboard.expect("#import-people").to_contain_text("1 case among 3 people")
    dashboard.press("Discard")
    dashboard.expect(".drop-zone").to_be_visible()
    assert list(scope.workspace.uploads_folder.iterdir()) == []


def test_a_large_file_goes_in_parts_with_progress_and_can_be_cancelled(dashboard, server, tmp_path):
    address, scope = server
    (tmp_path / "big.csv").write_text("x,y\n" + "1,0\n" * 5_000_000)
    dashboard.page.goto(f"{address}/import")
    dashboard.page.route("**/upload?*offset=8388608", lambda _route: None)  # the second part never ends
    dashboard.upload(tmp_path / "big.csv")
    dashboard.expect("#upload-bar").to_have_attribute("value", str(2**23 / 20_000_004))
    assert [path.stat().st_size for path in scope.workspace.uploads_folder.rglob("*.csv")] == [2**23]
    with dashboard.page.expect_response(lambda response: response.request.method == "DELETE"):
        dashboard.page.get_by_role("button", name="Cancel").click()
    assert list(scope.workspace.uploads_folder.iterdir()) == []


def test_a_study_gets_a_new_version_a_new_name_an_export_and_is_deleted(
    dashboard, server, patients, tmp_path
):
    address, scope = server
    patients[:200].to_csv(tmp_path / "first.csv", index=False)
    patients[:300].to_csv(tmp_path / "next.csv", index=False)
    page = dashboard.page
    review(dashboard, address, tmp_path / "first.csv")
    dashboard.press("Ill")
    dashboard.choose("Role", "Left out", dashboard.card("waist"))
    opened(dashboard, scope, "first")

    page.get_by_role("link", name="Studies").click()
    row = page.get_by_role("row").filter(has_text="first")
    row.get_by_role("link", name="New version").click()
    dashboard.upload(tmp_path / "next.csv")
    dashboard.expect("#import-summary").to_contain_text("300 people")
    study = opened(dashboard, scope, "first")
    assert (study.version.number, study.schema.column("waist").role) == (2, "ignored")

    page.get_by_role("link", name="Data").click()
    dashboard.press("Change the outcome, roles or labels")
    dashboard.card("region").get_by_role("button").first.dblclick(delay=80)
    expect(dashboard.card("region")).to_contain_text("made missing")
    assert opened(dashboard, scope, "first").schema.column("region").levels == ("EU", "NA")

    page.get_by_role("link", name="Studies").click()
    dashboard.press("Rename", row)
    dashboard.type("New name", "first, renamed")
    dashboard.press("Rename", page.get_by_role("dialog"))
    expect(row).to_contain_text("first, renamed")
    dashboard.press("Export", row)
    exported = read_csv(dashboard.download(row.get_by_text("CSV", exact=True)))
    pd.testing.assert_frame_equal(exported[["id", "bmi"]], patients[:300][["id", "bmi"]])
    dashboard.press("Delete", row)
    dashboard.press("Delete for good")
    expect(row).to_have_count(0)
    assert not study.path("").exists()


def test_an_empty_workspace_opens_on_the_upload_and_offers_the_examples(empty_address, dashboard):
    dashboard.page.goto(empty_address)
    dashboard.expect("main").to_contain_text("Drop a table of patients here")
    dashboard.expect("#navigation a:not(.disabled)").to_have_text(["Studies", "Import", "Accounts"])
    dashboard.page.get_by_role("button", name="Add the example studies").click()
    dashboard.expect("#cohort-size").to_contain_text("5,265 people")
    dashboard.expect("#navigation .disabled").to_have_count(0)


def test_the_demo_takes_no_uploads_and_changes_no_study(dashboard, demo_address):
    dashboard.page.goto(f"{demo_address}/import")
    dashboard.expect("main").to_contain_text("The demo has no uploads")
    dashboard.page.get_by_role("link", name="Studies").click()
    dashboard.expect(".studies").to_contain_text("Liver fat (simulated)")
    dashboard.expect(".studies").not_to_contain_text("Delete")
