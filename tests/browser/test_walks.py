"""Each of the four users' days in Chromium, against masks on the risks. The first two go by keyboard."""

import os
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from core.analysis.risks import risks, saved_risks
from tests.browser.dashboard import Dashboard, sheets_of_paper
from tests.support import read_csv

TRAINING_MS = 400_000


@pytest.fixture(scope="module")
def people(demo):
    study = demo.study("network")
    frame = study.people.frame.assign(risk=risks(study), case=study.people.case)
    return frame.sort_values("risk", ascending=False)


def named(board, role, name):
    return board.page.get_by_role(role, name=name, exact=True)


def type_into(board, control, text):
    board.tab_to(control)
    board.page.keyboard.type(text)
    board.settle()


def expect_sentence(board, people, at):
    flagged = people["risk"] >= at
    board.expect("#threshold-sentence").to_contain_text(
        f"you flag {flagged.sum():,} of {len(people):,} people "
        f"and find {people['case'][flagged].sum():,} of {people['case'].sum():,} cases."
    )


def test_a_nurse_prints_one_practices_list_and_can_say_why_someone_is_on_it(dashboard, demo_address, people):
    board, page = dashboard, dashboard.page
    board.open(f"{demo_address}/?study=network")
    wanted = people[(people["risk"] >= board.threshold) & ~people["case"] & (people["practice"] == "P07")]
    ids, first = wanted["patient_id"].tolist(), wanted.iloc[0]
    board.tab_to(named(board, "button", "Skip to the page"), "Enter")
    board.expect("main").to_be_focused()
    board.tab_to(named(board, "link", "Call list"), "Enter")
    expect(page).to_have_title(re.compile("^Call list · Diabetes in 24 practices"))
    type_into(board, page.get_by_role("combobox", name="Practice"), "P07")
    board.expect("#calls-summary").to_contain_text(
        f"{len(ids)} people to call at P07. Expect about {wanted['risk'].sum():.0f} cases"
    )
    board.expect(".call-table button").to_have_text(ids[:25])

    page.context.add_init_script("window.print = () => (document.title = 'Printing')")
    with page.expect_popup() as opened:
        board.tab_to(page.get_by_role("link", name="Print"), "Enter")
    sheet = opened.value
    expect(sheet).to_have_title("Printing")
    assert sheet.locator("td:nth-child(2) strong").all_inner_texts() == ids
    assert sheet.locator("td:nth-child(3)").all_inner_texts() == [f"{risk:.1%}" for risk in wanted["risk"]]
    reasons = sheet.locator("tbody tr:first-child li").all_inner_texts()
    assert max(sheets_of_paper(sheet)) <= 1 + len(ids) / 8
    sheet.close()

    board.tab_to(named(board, "button", ids[0]), "Enter")
    entry = named(board, "dialog", f"Person {ids[0]}")
    expect(entry).to_contain_text(f"{first['risk']:.1%} risk")
    expect(entry).to_contain_text(
        f"not a diagnosis. The average here is {100 * people['risk'].mean():.0f} in"
    )
    board.expect(".why li").to_have_text(reasons)
    assert f"BMI {first['bmi']:g} kg/m² (higher than most)" in reasons
    board.tab_to(named(board, "radio", "No answer"), "Space")
    page.context.set_offline(True)
    board.tab_to(save := named(board, "button", "Save and next"), "Enter")
    board.expect("#notice").to_contain_text("cannot reach its server")
    page.context.set_offline(False)
    board.errors[:] = [error for error in board.errors if "ERR_INTERNET_DISCONNECTED" not in error]
    board.tab_to(save, "Enter")
    expect(named(board, "dialog", f"Person {ids[1]}")).to_be_visible()
    page.keyboard.press("Escape")
    expect(named(board, "button", ids[0])).to_be_focused()
    page.keyboard.press("Enter")
    expect(entry).to_be_visible()
    board.tab_to(named(board, "button", "Open their page"), "Enter")
    board.expect("#patient-risk").to_have_text(f"{first['risk']:.1%}")
    assert ids[0] not in page.url + page.title()

    for move in (page.go_back, page.reload):
        move()
        board.expect(".call-table button").to_have_text(ids[:25])
        board.expect(".call-table tbody tr >> nth=0").to_contain_text("No answer (1 attempt)")
    page.go_forward()
    board.expect("#patient-risk").to_have_text(f"{first['risk']:.1%}")


def test_an_officer_sets_a_capacity_checks_it_by_ethnicity_adopts_it_and_reports(
    dashboard, demo_address, people
):
    board, page, waiting = dashboard, dashboard.page, people[~people["case"]]
    page.goto(f"{demo_address}/threshold?study=network")
    board.expect("#threshold-tp").not_to_be_empty()
    suggested, called = board.threshold, waiting[: 40 * 10]
    at = people["risk"][people["risk"] > waiting["risk"].iloc[len(called)]].min()
    expected, found = f"Expect about {called['risk'].sum():.0f} cases", people["risk"][people["case"]] >= at
    type_into(board, page.get_by_label("Weeks"), "10\n")
    board.expect("#threshold-workload").to_contain_text(
        f"400 of the {len(waiting):,} not yet diagnosed. {expected}"
    )
    expect_sentence(board, people, at)
    assert board.threshold == pytest.approx(at, rel=1e-3)

    board.tab_to(named(board, "button", "List"), "Enter")
    drawer = page.get_by_role("dialog")
    expect(drawer.locator("td:first-child")).to_have_text(called["patient_id"][:50].tolist())
    listed = read_csv(board.download(drawer.get_by_role("link", name="CSV")))
    assert listed["id"].tolist() == called["patient_id"].tolist()
    board.press("Next page")
    board.press(called["patient_id"].iloc[50])
    board.expect("#person-risk").to_have_text(f"{called['risk'].iloc[50]:.1%}")
    board.press("Close")

    page.reload()
    expect_sentence(board, people, at)
    expect(page.get_by_label("Weeks")).to_have_value("10")
    board.tab_to(named(board, "button", "Check by group"), "Enter")
    type_into(board, page.get_by_label("Group by"), "Eth")
    by_group = found.groupby(people["ethnicity"], observed=True).mean()
    for k, (group, share) in enumerate(by_group.items()):
        board.expect(f"#threshold-sensitivity-{k} strong").to_have_text(f"{share:.1%}")
        board.expect(f"#threshold-calls-{k}").to_have_text(str((called["ethnicity"] == group).sum()))
    board.expect("#threshold-groups").to_contain_text(f"from {by_group.min():.1%} ({by_group.idxmin()})")

    # The slider belongs to its tab, and a policy to everyone.
    other = board.another_tab(f"{demo_address}/threshold?study=network")
    expect_sentence(other, people, suggested)
    other.page.get_by_role("slider").press("Home")
    other.expect("#threshold-at").to_have_text("0%")
    page.bring_to_front()
    board.tab_to(named(board, "link", "Adopt…"), "Enter")
    board.expect("#adopt-sentence").to_contain_text("which makes 400 to call")
    reason = "Set for 40 a week for 10 weeks: 400 calls at most (Everyone)."
    expect(page.get_by_label("Reason")).to_have_value(reason)
    board.tab_to(named(board, "button", "Adopt this policy"), "Enter")
    board.expect(".policy .with-actions >> nth=0").to_contain_text(reason)
    with page.expect_download() as arrived:
        board.tab_to(page.get_by_role("link", name="Download the report"), "Enter")
    report = re.sub(r"(<[^>]*>|\s)+", " ", arrived.value.path().read_text("utf-8"))
    for words in (
        reason,
        "People left to call: 400.",
        f"Cases found {5 * round(found.sum() / 5)} ",
        "Ethnicity",
    ):
        assert words in report
    assert f"AUROC is {roc_auc_score(people['case'], people['risk']):.3f}" in report

    other.page.bring_to_front()
    other.go_to("Call list")
    other.expect("#calls-summary").to_contain_text(f"400 people to call. {expected}")
    other.close()
    board.tab_to(named(board, "link", "Risk map"), "Enter")
    expect_sentence(board, people, at)
    board.tab_to(page.get_by_role("slider"), "ArrowLeft")
    moved = board.threshold
    assert moved < at
    board.tab_to(named(board, "link", "Threshold"), "Enter")
    board.expect("#threshold-accuracy").not_to_be_empty()
    expect_sentence(board, people, moved)


def simulated_admissions(path):
    """As in the published table, whoever is readmitted has another row, unless they went elsewhere."""
    rng, rows = np.random.default_rng(0), []
    for patient in range(2_500):
        race, before = rng.choice(["AfricanAmerican", "Caucasian", "?"], p=[0.3, 0.6, 0.1]), rng.poisson(0.5)
        for earlier in range(before, before + 8):
            days = rng.integers(1, 15)
            soon = rng.random() < min(0.6, 0.02 + 0.12 * earlier + 0.012 * days)
            outcome = "<30" if soon else rng.choice([">30", "NO"], p=[0.3, 0.7])
            result = rng.choice(["None", "Norm", ">8"])
            rows.append((7_000_000 + len(rows), 100_000 + patient, race, days, earlier, result, outcome))
            if outcome == "NO" or rng.random() < 0.3:
                break
    names = "encounter_id,patient_nbr,race,time_in_hospital,number_inpatient,A1Cresult,readmitted"
    with zipfile.ZipFile(path, "w") as packed:
        table = pd.DataFrame(rows, columns=names.split(",")).to_csv(index=False)
        packed.writestr("dataset_diabetes/diabetic_data.csv", table)
        packed.writestr(
            "dataset_diabetes/IDs_mapping.csv", "admission_type_id,description\n1,Emergency\n2,Urgent\n"
        )
    return path


def test_an_analyst_takes_a_zip_of_admissions_to_a_validated_model_and_confirmed_rules(
    dashboard, server, tmp_path
):
    (address, scope), board, page = server, dashboard, dashboard.page
    path = Path(os.environ.get("RISKMAP_REFERENCE_DATA", tmp_path)) / "raw/diabetes_130/dataset_diabetes.zip"
    path = path if path.exists() else simulated_admissions(tmp_path / path.name)
    with zipfile.ZipFile(path) as packed, packed.open("dataset_diabetes/diabetic_data.csv") as table:
        rows = pd.read_csv(table, keep_default_na=False).eval("case = readmitted == '<30'")
    latest = rows.drop_duplicates("patient_nbr", keep="last")

    page.goto(f"{address}/import")
    board.upload(path)
    board.press("diabetic_data.csv")
    board.choose("The column that says who is a case", "Readmitted")
    board.choose("Meaning of <30", "Case")
    board.expect("main").to_contain_text(f"{rows['case'].mean():.1%} of all rows are cases")
    for word, counted in (("first", rows.drop_duplicates("patient_nbr")), ("latest", latest)):
        page.get_by_label(f"the {word}, ").check()
        summary = f"{len(counted):,} people, {counted['case'].sum():,} cases"
        board.expect("#import-summary").to_contain_text(summary)
        board.settle()
    board.press("Open the study")
    page.locator("#threshold-tp:not(:empty)").wait_for(timeout=TRAINING_MS)
    study = scope.study("dataset_diabetes")
    rows["risk"] = saved_risks(study, study.rows)
    latest, auroc = rows.loc[latest.index], roc_auc_score(rows["case"], rows["risk"])
    assert 0.65 < auroc < 0.8
    expect_sentence(board, latest, at := board.threshold)
    assert 0.8 <= (latest["risk"][latest["case"]] >= at).mean() < 0.85
    top = page.inner_text('.ag-row[row-index="0"] [col-id="text"]').strip()

    board.go_to("Data")
    board.expect(".data-page").to_contain_text(f"(AUROC){auroc:.3f}")
    board.go_to("Threshold")
    expect_sentence(board, latest, at)
    board.expect(".quarters").to_contain_text(f"AUROC {auroc:.3f}")
    board.expect("#threshold-rows").to_contain_text(f"latest, of which {latest['case'].mean():.1%} are cases")
    board.expect("#threshold-rows").to_contain_text(f"all {len(rows):,}, of which {rows['case'].mean():.1%}")
    # Last rows alone would make sound risks look twice too high.
    assert latest["risk"].mean() > 1.5 * latest["case"].mean()
    seen, given = rows.loc[rows["race"] == "Caucasian", ["case", "risk"]].mean()
    expect(page.get_by_role("row", name="Caucasian")).to_contain_text(f"{seen:.1%} / {given:.1%}")
    board.settle()
    drawn = page.locator("[aria-label=Calibration] .js-plotly-plot").evaluate("(plot) => plot.data.at(-1)")
    assert np.mean(drawn["y"]) == pytest.approx(rows["case"].mean(), abs=0.002)

    board.go_to("Rules")
    board.expect(".rules tbody tr >> nth=0").to_contain_text("Confirmed")
    tests = (part.lower().split(" over ") for part in top.split(" and "))
    covered = latest.query(" and ".join(f"{label.replace(' ', '_')} > {cut}" for label, cut in tests))
    assert "Number inpatient" in top
    board.expect("#inspector-sentence").to_have_text(
        f"{top}: of {len(covered):,} people with a known outcome, {covered['case'].sum():,} are cases."
    )

    board.go_to("Patient")
    person = latest.iloc[(latest["risk"] - rows["risk"].quantile(0.7)).abs().argmin()]
    page.fill("#find-id", str(person["patient_nbr"]))
    board.press("Find")
    board.expect("#patient-risk").to_have_text(f"{person['risk']:.1%}")
    observed = float(re.search(r"That is ([\d.]+)%", page.inner_text("#patient-alike"))[1]) / 100
    assert observed == pytest.approx(person["risk"], rel=0.25)


def test_a_visitor_follows_the_guide_which_hides_neither_the_map_nor_the_threshold(
    browser, demo_address, people
):
    board = Dashboard(browser, guided=True)
    page, guide = board.page, board.page.get_by_role("complementary", name="Guide")
    board.open(demo_address)
    board.expect("#cohort-size").to_contain_text("5,265 people")
    board.settle()
    (box,) = board.boxes(".guide")
    assert all(own["bottom"] <= box["top"] for own in board.boxes(".threshold-panel, .js-plotly-plot"))
    dot = page.locator(".js-plotly-plot").evaluate(
        "(plot) => plot._fullData.filter((t) => t.name === 'flagged').map((t) => [t.x[0], t.y[0]]).at(-1)"
    )
    board.hover(*dot)
    board.click()
    board.expect(".reasons").to_contain_text("raises")
    board.press("Close")

    board.go_to("Set a threshold")
    board.expect("#threshold-accuracy").not_to_be_empty()
    expect_sentence(board, people, at := board.threshold)
    board.go_to("Work the call list")
    board.expect("#calls-summary").to_contain_text(
        f"{(people['risk'][~people['case']] >= at).sum():,} people"
    )
    board.press("Next page")  # at the very foot, where the guide lies
    board.expect(".pager").to_contain_text("26–50")
    board.go_to("Add next month’s extract")
    expect(page.get_by_role("button", name="Add next month’s simulated extract")).to_be_visible()
    board.press("Close the guide")
    page.reload()
    board.expect("#cohort-size").not_to_be_empty()
    expect(guide).to_be_hidden()
    board.press("Guide")
    expect(guide).to_be_visible()
    board.close()
