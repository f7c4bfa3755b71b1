"""The Models page in Chromium, on simulated people with three classes."""

import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from core.analysis.risks import risks, train
from core.data.columns import Role
from tests.support import quiet, simulated_patients, table_of

MARKUP = "<a href=x>y</a>"


@pytest.fixture(scope="module")
def study(server):
    frame = simulated_patients(700).dropna(subset="ill").drop(columns=["region", "waist", "phone"])
    frame["fat"] = np.where(frame.pop("ill") == 1, np.where(frame["age"] > 75, 30, 15), 5)
    frame[MARKUP] = frame["age"] // 20
    table = table_of(frame, outcome="fat", cuts=(10, 25), roles=[(MARKUP, Role.SCORE)])
    train(study := server[1].add_version("models", table, source=""), quiet)
    return study


def test_models_train_in_the_background_a_node_becomes_the_cohort_and_variants_follow_their_settings(
    dashboard, server, study
):
    page, people = dashboard.page, study.people.frame.assign(risk=risks(study), case=study.people.case)
    page.goto(f"{server[0]}/models?study=models")
    dashboard.expect(".own").to_contain_text(f"{roc_auc_score(people['case'], people['risk']):.3f}")
    dashboard.press("Cancel", page.locator(".leaderboard"))
    dashboard.expect("#contest-message").to_have_text("It was cancelled.")
    dashboard.expect(".leaderboard").to_contain_text("Not trained yet")
    dashboard.press("Train again")
    dashboard.expect(".leaderboard .gauge").to_have_count(11)
    dashboard.expect("#contest-job").to_be_hidden()
    dashboard.expect(".leaderboard").to_contain_text(f"{MARKUP}workings not known")
    dashboard.expect(".leaderboard .box-true").to_have_count(7)
    dashboard.choose("Model", "Age alone")
    dashboard.expect(".relied strong").to_have_text(["Age"])

    dashboard.settle()
    node = page.locator(".node").last
    count = re.search(r": ([\d,]+ people)", node.get_attribute("title"))[1]
    node.click()
    dashboard.expect("#cohort-size").to_contain_text(count)
    dashboard.expect(".node >> nth=-1").to_have_attribute("aria-current", "true")
    dashboard.press("Undo")

    dashboard.add_filter("Sex", level="F")
    women = people[people["sex"] == "F"]
    dashboard.expect(".own").to_contain_text(f"{roc_auc_score(women['case'], women['risk']):.3f}")
    page.get_by_text("This cohort").click()
    dashboard.expect(".leaderboard .gauge").to_have_count(12)
    dashboard.expect(".node >> nth=0").to_contain_text(f"of {len(women)}")
    dashboard.press("Remove: Sex is F")
    dashboard.expect(".leaderboard .gauge").to_have_count(11)

    page.get_by_text("Rates of oversampling").click()
    cost = page.get_by_label("Cost of taking B (over 10 to 25): case for A")
    cost.fill("-1")
    dashboard.press("Train the four variants")
    dashboard.expect("#settings-error").to_contain_text("must cost from 0")
    cost.fill("900")
    dashboard.choose("Train for", "Each part by Sex")
    dashboard.press("Train the four variants")
    dashboard.expect(".variants h3").to_contain_text(["Sex is F", "Sex is M"])
    men = page.locator(".variants section").last
    found = men.locator("tr", has_text="Cost matrix").locator("strong").first
    assert float(found.inner_text().removesuffix("%")) > 90
    dashboard.press("Draw the tree: Cost matrix", men)
    dashboard.expect(".node >> nth=0").to_contain_text(f"of {len(people) - len(women)}")
    page.reload()
    dashboard.expect(".variants h3").to_contain_text(["Sex is F", "Sex is M"])
    dashboard.expect("#notice").to_be_hidden()
