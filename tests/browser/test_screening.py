"""The whole loop in Chromium: adopt, call, refresh, validate."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from core.analysis.risks import risks, train
from core.data.columns import Role
from tests.browser.dashboard import Dashboard
from tests.support import quiet, read_csv, simulated_patients, table_of

MARKUP = "<a href=x>y</a>"


def test_nhanes_from_training_to_calls_to_the_next_survey(dashboard, server, reference, tmp_path):
    (address, scope), page, outcome = server, dashboard.page, "undiagnosed_diabetes"
    surveys = (pd.read_csv(reference / f"studies/nhanes_{years}.csv") for years in ("2015_2016", "2017_2018"))
    first, second = (
        frame.dropna(subset=outcome).drop(columns=[*frame.loc[:, "SCr":"diabetes"], "ldl", "hdl"])
        for frame in surveys
    )
    scope.add_version("nhanes", table_of(first, outcome=outcome), source="2015-16")
    page.goto(f"{address}/calls?study=nhanes")
    dashboard.expect("#calls-basis").to_contain_text("No policy has been adopted", timeout=90_000)
    dashboard.go_to("Policy")
    dashboard.adopt("Six in a hundred", at=6)

    dashboard.go_to("Call list")
    ranked = first.assign(risk=risks(scope.study("nhanes"))).sort_values("risk", ascending=False)
    wanted = ranked["patient_id"][(ranked["risk"] >= 0.06) & (ranked[outcome] == 0)].astype(str).tolist()
    dashboard.expect("#calls-summary").to_contain_text(f"{len(wanted)} people to call")
    dashboard.press(wanted[0])
    dashboard.record("No answer", note="Evenings only", then="Save and next")
    dashboard.record("Booked", then="Save and next")
    dashboard.record("Tested positive")
    dashboard.exclude(wanted[3])

    back = first[first["patient_id"].astype(str).isin(wanted[:40])]
    pd.concat([second, back.assign(age=back["age"] + 2)]).to_csv(tmp_path / "next.csv", index=False)
    dashboard.refresh(tmp_path / "next.csv")
    y, risk = second[outcome].to_numpy(int), risks(scope.study("nhanes"))[: len(second)]
    slope = sm.Logit(y, sm.add_constant(logit(risk))).fit(disp=0).params[1]
    tp, fp = np.sum(y[risk >= 0.06]), np.sum(1 - y[risk >= 0.06])
    for figure in (
        f"Of {len(y):,} with an outcome who are new to the model, {y.sum()} are cases",
        f"expected {risk.mean():.1%}",
        "learned from them: 40 rows",
        f"(AUROC){roc_auc_score(y, risk):.3f}",
        f"is ideal){slope:.2f}",
        f"at 6%{tp} of {y.sum()}",
        f"per 1,000{1_000 * (tp - fp * 0.06 / 0.94) / len(y):.1f}",
    ):
        dashboard.expect("#validation-body").to_contain_text(figure)
    dashboard.expect("#movers-which").to_contain_text(f"New to the list {fp}Left the list {len(wanted) - 40}")

    dashboard.go_to("Call list")
    dashboard.expect("#calls-view").to_have_text(f"To call {fp + 37}Booked 1Done 1Excluded 1")
    dashboard.expect("#calls-yield").to_contain_text("1 case found in 1 test")
    page.get_by_label("Find a person").fill(wanted[0])
    dashboard.expect(".call-table tbody").to_contain_text("No answer (1 attempt)Evenings only")
    dashboard.expect(".call-table tbody tr").to_have_count(1)


def test_two_callers_share_a_list_that_only_adopting_and_confirming_change(
    dashboard, browser, server, tmp_path
):
    (address, scope), page, people = server, dashboard.page, simulated_patients(900).fillna({"ill": 0})
    table = table_of(people, outcome="ill", roles=(("practice", Role.PRACTICE),))
    train(study := scope.add_version("loop", table, source="simulated"), quiet)
    ranked = people.assign(risk=risks(study)).query("ill == 0").sort_values("risk", ascending=False)
    page.goto(f"{address}/threshold?study=loop")
    page.get_by_label("Weeks").fill("1")
    dashboard.press("Set the threshold")
    dashboard.go_to("Adopt…")
    dashboard.expect("#adopt-sentence").to_contain_text("which makes 40 to call")
    dashboard.adopt(MARKUP)
    dashboard.adopt("Stricter", at=60)
    dashboard.press("Restore")
    dashboard.expect("#adopt-sentence").to_contain_text("which makes 40 to call")
    dashboard.adopt("Back")
    report = dashboard.download(page.get_by_role("link", name="Download the report")).read_text("utf-8")
    assert "3, in force" in report

    dashboard.go_to("Call list")
    dashboard.press("Next page")
    dashboard.expect(".call-table button").to_have_text(ranked["id"][25:40].tolist())
    dashboard.choose("Practice", "North")
    north = ranked[:40].query("practice == 'North'")["id"].tolist()
    dashboard.expect(".call-table button").to_have_text(north)
    other = Dashboard(browser)
    other.page.goto(f"{address}/calls?study=loop")
    for board in (dashboard, other):
        board.press(north[0])
    other.record("No answer", note=MARKUP)
    other.close()
    page.get_by_label("Assignee").last.fill("Desk A")
    dashboard.record("Wrong number", note="Mine")
    dashboard.expect("#entry-error").to_contain_text("nothing was saved")
    dashboard.expect(".history").to_contain_text(MARKUP)
    dashboard.record("Wrong number")
    dashboard.expect(".call-table tbody tr:first-child").to_contain_text(
        f"Wrong number (2 attempts)With Desk A{MARKUP} Mine"
    )
    assert page.locator("a[href=x]").count() == 0

    dashboard.press("Export")
    assert read_csv(dashboard.download(page.get_by_role("link", name="CSV")))["id"].tolist() == north

    people.assign(waist=people["waist"] / 2.54).to_csv(tmp_path / "inches.csv", index=False)
    dashboard.refresh(tmp_path / "inches.csv")
    dashboard.go_to("Call list")
    dashboard.expect("main").to_contain_text("on hold")
    dashboard.go_to("See what changed")
    dashboard.expect(".held").to_contain_text("'waist' is typically")
    dashboard.press("Discard this extract")
    people.drop(columns="ill").to_csv(tmp_path / "blank.csv", index=False)
    dashboard.refresh(tmp_path / "blank.csv")
    dashboard.expect("#movers-which").to_have_text("New to the list 0Left the list 0Risk rose 0")
    for name, drawn in (
        ("Risk map", ".annotation"),
        ("Threshold", "#threshold-tp:not(:empty)"),
        ("Patient", ".plain-table"),
    ):
        dashboard.go_to(name)
        page.locator(drawn).first.wait_for()
        dashboard.settle()
        dashboard.expect("#notice").to_be_hidden()


def test_a_slow_answer_for_one_practice_does_not_change_what_is_printed_for_the_next(dashboard, demo_address):
    page, held = dashboard.page, []
    page.goto(f"{demo_address}/calls?study=network")
    dashboard.expect(".call-table").to_be_visible()

    def is_slow(request):
        return all(part in (request.post_data or "") for part in ("calls-body", "=P01"))

    page.route(
        lambda address: "_dash-update-component" in address,
        lambda route: held.append(route) if is_slow(route.request) else route.continue_(),
    )
    with page.expect_request(is_slow):
        page.select_option("#calls-practice", label="P01")
    page.select_option("#calls-practice", label="P07")
    dashboard.expect(".call-table td:first-child small").to_have_text(["P07"] * 25)
    counts = page.text_content("#calls-view")
    with page.expect_request_finished(is_slow):
        held[0].continue_()
    dashboard.settle()
    assert "P07" in page.get_by_role("link", name="Print").get_attribute("href")
    assert page.text_content("#calls-view") == counts
