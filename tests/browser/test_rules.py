"""The Rules and Patterns pages in Chromium."""

import re

import numpy as np
import pandas as pd
import pytest
from sqlalchemy import select

from core.analysis.risks import train
from core.demo.simulated import liver_fat
from core.workspace.records import JobRecord
from tests.support import TESTS, quiet, read_csv, simulated_patients, table_of

MARKUP = "<a href=x>y</a>"


def open_rule(page, frame, labels):
    """Who meets the conditions that the editor shows."""
    mask = np.ones(len(frame), dtype=bool)
    for row in page.locator(".conditions li:not(.start)").all():
        cells = frame[labels[row.locator(".subject strong").inner_text()]]
        test, value = (control.input_value() for control in row.locator("select, input").all())
        mask &= TESTS[test](cells, float(value) if cells.dtype.kind in "if" else value).to_numpy()
    return mask


def test_the_papers_walk_from_a_partition_to_a_rules_people_on_the_map(dashboard, demo_address, demo):
    page, frame = dashboard.page, liver_fat()
    labels = {column.label: column.name for column in demo.study("liver").schema.columns}
    page.goto(f"{demo_address}/cohorts?study=liver")
    page.get_by_role("button", name="Keep: Sex is F").click()
    dashboard.expect("#cohort-chips").to_have_text("Sex is F")
    page.get_by_role("link", name="Rules").click()
    dashboard.expect("#measure-confidence").to_be_visible()
    dashboard.choose("Class", demo.study("liver").schema.outcome_column.level("B"))
    dashboard.expect("#inspector-sentence").to_contain_text("in class B")
    dashboard.expect("#inspector-badge").to_have_text("Exploratory")
    women = frame[frame["sex"] == "F"]
    known, in_b = (
        women["liver_fat"].notna().to_numpy(),
        women["liver_fat"].between(10, 25, "right").to_numpy(),
    )

    def expect_figures(meets):
        dashboard.expect("#measure-confidence").to_have_text(f"{in_b[meets & known].mean():.1%}")
        dashboard.expect("#measure-sensitivity").to_have_text(f"{meets[in_b].mean():.1%}")
        dashboard.expect(".by-class tbody tr:nth-child(4) td >> nth=0").to_have_text(
            re.compile(f"^{(meets & ~known).sum():,}")
        )

    rule = page.locator(".rule-name").filter(has_not_text="Age").first
    rule.click()
    dashboard.expect("#inspector-sentence").to_contain_text(rule.inner_text().split(" +")[0] + ":")
    dashboard.settle()
    before = open_rule(page, women, labels)
    expect_figures(before)

    dashboard.choose("Variable to add", "Age")
    dashboard.press("Add a condition on")
    page.get_by_label("Test of Age").select_option(">")
    page.get_by_label("Value of Age").fill("56.8")
    after = before & (women["age"] > 56.8).to_numpy()
    expect_figures(after)
    assert in_b[after & known].mean() > in_b[before & known].mean()
    assert after[in_b].mean() < before[in_b].mean()
    dashboard.expect(".tiles").to_contain_text(f"was {in_b[before & known].mean():.1%}")
    dashboard.expect(".inspector .annotation >> nth=0").to_contain_text(f"This rule {after.sum():,} people")
    saved = read_csv(dashboard.download(page.get_by_role("link", name="Download its people")))
    assert saved["patient_id"].tolist() == women["patient_id"][after].astype(int).tolist()

    page.get_by_role("link", name="Show on the map").click()
    dashboard.ready()
    dashboard.expect("#map-note").to_contain_text(f"the {after.sum():,} people in this group")
    dashboard.expect("#threshold-among").to_contain_text("Age over 56.8 years")
    dashboard.press("Clear rule")
    dashboard.expect("#map-note").not_to_contain_text("in this group")
    page.go_back()
    expect_figures(after)
    page.get_by_text("Every rule", exact=True).click()
    dashboard.settle()
    expect_figures(after)
    dashboard.press("Make it the cohort")
    dashboard.expect("#cohort-size strong").to_have_text(f"{after.sum():,} people")


@pytest.fixture(scope="module")
def studies(server):
    frames = [simulated_patients(900, seed).rename(columns={"waist": MARKUP}) for seed in (1, 2)]
    for name, frame in zip(("mined", "later"), frames, strict=True):
        server[1].add_version(name, table_of(frame, outcome="ill"), source="")
    train(server[1].study("mined"), quiet)
    return frames


def test_rules_are_sorted_compared_checked_elsewhere_and_an_empty_list_offers_a_way_out(
    dashboard, server, studies
):
    page, (frame, later) = dashboard.page, studies
    labels = {column.label: column.name for column in server[1].study("mined").schema.columns}
    page.goto(f"{server[0]}/rules?study=mined")
    dashboard.expect("#inspector-badge").to_have_text("✓ Confirmed")
    dashboard.expect(".rule-list").to_contain_text(MARKUP)
    dashboard.choose("Sort by", "Odds ratio (odds)")
    odds = [float(text) for text in page.locator(".rule-list tbody td:nth-child(9)").all_inner_texts()]
    assert odds == sorted(odds, reverse=True) != []
    assert (
        pd.read_csv(dashboard.download(page.get_by_label("Download the list")))["odds_ratio"]
        .round(1)
        .tolist()
        == odds
    )

    masks = []
    for row in (page.locator(".rule-list tbody tr").nth(k) for k in (0, 3)):
        row.locator(".rule-name").click()
        dashboard.expect("#inspector-sentence").to_contain_text(
            row.locator("th").inner_text().split(" +")[0] + ":"
        )
        masks.append([open_rule(page, table, labels) for table in studies])
        row.get_by_role("checkbox").click()
        dashboard.expect(".overlap tbody tr").to_have_count(len(masks))
    dashboard.expect(".together").to_contain_text(
        f"these 2 rules cover {(masks[0][0] | masks[1][0]).sum()} people"
    )
    dashboard.choose("Check them on", "later")
    dashboard.expect(".overlap tbody .there >> nth=1").to_contain_text(
        f"Confirmed{later['ill'][masks[1][1]].mean():.1%}"
    )

    page.get_by_text("Settings").click()
    page.get_by_label("Least length").fill("0")
    dashboard.expect("#search-error").to_contain_text("whole number of 1 or more")
    page.get_by_label("Least length").fill("1")
    page.get_by_label("Improvement").fill("400")
    page.get_by_role("button", name="Lower the improvement to 100%").click()
    dashboard.expect("#search-min_improvement").to_have_value("100")
    dashboard.expect(".rule-name >> nth=0").to_be_visible()
    page.reload()
    page.get_by_text("Settings (changed)").click()
    dashboard.expect("#search-min_improvement").to_have_value("100")

    dashboard.press("Defaults")
    page.get_by_text("Where is the model wrong?").click()
    dashboard.choose("Model", "Age alone")
    dashboard.expect(".rule-list .lead-in").to_contain_text("where the model predicts")
    dashboard.expect("#inspector-badge").to_have_text("✓ Confirmed")
    known = frame["ill"][open_rule(page, frame, labels)]
    dashboard.expect("#measure-confidence").to_have_text(f"{known.mean():.1%}")


def test_a_large_search_is_a_job_that_can_be_cancelled_and_is_dropped_for_the_next(dashboard, server):
    rng, page = np.random.default_rng(0), dashboard.page
    frame = pd.DataFrame(rng.integers(0, 50, (1_500, 250))).add_prefix("v")
    frame["ill"] = rng.random(len(frame)) < frame["v7"] / 80
    server[1].add_version("wide", table_of(frame, outcome="ill"), source="")
    page.goto(f"{server[0]}/rules?study=wide")
    dashboard.expect(".rule-name >> nth=0").to_contain_text("V7 over")
    page.get_by_text("Every combination").click()
    dashboard.expect("#rules-search-message").to_have_text("Trying three conditions")
    dashboard.press("Cancel")
    dashboard.expect("#rules-search-message").to_have_text("It was cancelled.")
    dashboard.press("Search again")
    dashboard.expect("#rules-search-message").to_have_text("Trying three conditions")
    page.get_by_text("Settings").click()
    page.get_by_label("Greatest length").fill("1")
    dashboard.expect(".rule-name >> nth=0").to_have_text(re.compile(r"^V7 over \d+$"))
    own = select(JobRecord.state).filter_by(version_id=server[1].study("wide").version.id)
    with server[1].workspace.read() as session:
        assert session.scalars(own).all() == ["cancelled"]  # the second search is gone


def test_patterns_their_spaces_and_one_persons_evidence(dashboard, server, studies):
    page, frame = dashboard.page, studies[0]
    page.goto(f"{server[0]}/patterns?study=mined")
    dashboard.expect("#patterns-verdict").to_contain_text("AUROC 0.")
    dashboard.expect(".spaces .ytick >> nth=0").to_be_visible()
    dashboard.expect("#patterns-matrix-body .ytick").to_have_count(3 * 3 + 2 + 2 + 3 + 2)
    dashboard.expect("#patterns-matrix-body").to_contain_text(f"{MARKUP} over")
    assert page.locator(".js-plotly-plot a").count() == 0

    row = page.locator(".pattern-list tbody tr").filter(
        has_text=re.compile(r"^BMI over [\d.]+ and <a href=x>y</a> over \d+ space")
    )
    text = row.locator("th").inner_text().split(" space")[0]
    bmi, waist = map(float, re.findall(r"[\d.]+", text))
    meets = frame[(frame["bmi"] > bmi) & (frame[MARKUP] > waist)]
    assert row.locator("td").first.inner_text() == f"{len(meets):,}"
    page.get_by_label("Id", exact=True).fill(meets["id"].iloc[5])
    dashboard.expect(".evidence .lead-in").to_contain_text(f"Person {meets['id'].iloc[5]} matches")
    dashboard.expect(f".votes tr:has(th:text-is('{text}'))").to_contain_text(
        row.locator("td").nth(3).inner_text()
    )
    page.get_by_label("Id", exact=True).fill("nobody")
    dashboard.expect(".evidence .error").to_contain_text("Nobody in this study")

    page.get_by_text("Without it").click()
    dashboard.expect(".pattern-list thead").not_to_contain_text("Evidence")
    dashboard.expect("#patterns-verdict").to_be_hidden()
    row.get_by_role("button", name="Make it the cohort").click()
    dashboard.expect("#cohort-size strong").to_have_text(f"{len(meets):,} people")
