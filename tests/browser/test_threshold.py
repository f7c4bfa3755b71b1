"""The Threshold page in Chromium, against plain masks on the risks of the simulated practices."""

import re

import numpy as np
import pytest

from core.analysis.risks import risks
from tests.support import read_csv


@pytest.fixture(scope="module")
def people(demo):
    study = demo.study("network")
    return study.people.frame.assign(risk=risks(study), case=study.people.case).sort_values(
        "risk", ascending=False
    )


@pytest.fixture
def board(dashboard, demo_address):
    dashboard.page.goto(f"{demo_address}/threshold?study=network")
    dashboard.page.locator("#threshold-flagged-0[data-known=true]").wait_for()
    dashboard.settle()
    return dashboard


def expect_counts(board, people, threshold):
    flagged, case = people["risk"] >= threshold, people["case"]
    for cell, who in {
        "tp": flagged & case,
        "fp": flagged & ~case,
        "fn": ~flagged & case,
        "tn": ~flagged & ~case,
    }.items():
        board.expect(f"#threshold-{cell}").to_have_text(f"{who.sum():,}")
    board.expect("#threshold-workload").to_contain_text(f"To call: {(flagged & ~case).sum():,} of")


def test_dragging_repaints_everything_and_asks_the_server_only_on_release(board, people):
    page = board.page
    assert (
        sum(len(r.response().body()) for r in board.requests if "_dash-update" in r.url and r.response())
        < 1e6
    )
    board.choose("Group by", "Practice")
    page.get_by_role("slider").hover()
    (thumb,), asked, start = board.boxes("[role=slider]"), len(board.requests), board.threshold
    page.mouse.down()
    page.mouse.move(thumb["x"] + 90, thumb["y"] + 5, steps=6)
    board.settle()
    at = board.threshold
    assert at > start
    expect_counts(board, people, at)
    flagged, case = people["risk"] >= at, people["case"]
    board.expect("#threshold-accuracy").to_have_text(f"{(flagged == case).mean():.1%}")
    board.expect("#threshold-needed").to_have_text(f"{1 / case[flagged].mean():.1f}")
    benefit = (flagged & case).mean() - (flagged & ~case).mean() * at / (1 - at)
    board.expect("#threshold-benefit").to_have_text(f"{1_000 * benefit:.1f}")
    board.expect("#threshold-flagged-23 strong").to_have_text(
        f"{flagged[people['practice'] == 'P24'].mean():.1%}"
    )

    (dot,) = board.boxes("#threshold-on-roc")
    point = board.pixel(flagged[~case].mean(), flagged[case].mean(), chart=1)
    assert np.add([dot["x"], dot["y"]], dot["width"] / 2) == pytest.approx(point, abs=1.5)
    assert len(board.requests) == asked

    page.mouse.up()
    board.expect(".rival th:nth-child(2)").to_have_text(f"At {100 * at:g}%")
    board.settle()
    assert len(board.requests) == asked + 1

    page.get_by_role("slider").press("End")
    board.expect("#threshold-ppv").to_have_text("not defined")
    board.expect("#threshold-needed").to_have_text("not defined")
    board.expect("#threshold-ppv-0").to_have_text("not defined")


def test_cells_tenths_and_a_rival_open_their_people_within_the_cohort(board, people):
    page, women = board.page, people[people["sex"] == "F"]
    board.add_filter("Sex", level="F")
    page.get_by_text("Sensitivity", exact=True).first.click()
    box = page.get_by_label("Find at least")
    box.fill("120")
    box.press("Enter")
    board.expect("#choose-error").to_have_text("Give a percentage from 0 to 100.")
    box.fill("50")
    box.press("Enter")
    cases = women[women["case"]]
    found = -(-len(cases) // 2)
    expect_counts(board, women, cases["risk"].iloc[found - 1])

    def listed(control):
        board.settle()
        control.click()
        ids = read_csv(board.download(page.get_by_role("link", name="CSV")))["id"].tolist()
        board.press("Close")
        return ids

    assert listed(page.locator(".cell-fn button")) == cases["patient_id"][found:].tolist()
    assert listed(page.locator(".tenths button").first) == women["patient_id"][-(len(women) // 10) :].tolist()

    board.choose("Compare with", "Points score")
    board.expect(".rival .lead-in").to_contain_text("Switching would gain")
    lost = int(re.search(r"lose (\d+)", page.inner_text(".rival .lead-in"))[1])
    leaving = listed(page.locator(".rival tr", has_text="Cases found").get_by_role("button").last)
    assert len(leaving) == lost
    assert set(leaving) < set(cases["patient_id"][:found])

    board.add_filter("Age", at_least=200)
    board.expect("#threshold-sentence").to_contain_text("nobody with a known outcome")
    board.expect("#workbench-charts").to_contain_text("Nobody matches")
    board.expect("#threshold-no-thousand").to_be_visible()
    board.expect("#threshold-thousand").to_be_hidden()
    board.expect("#notice").to_be_hidden()
