"""The patient page in Chromium. The answers come from the bundled table and from the commands."""

import re

import numpy as np
import pytest

from core.analysis.risks import train
from core.demo.derive_nhanes import TABLE
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.browser.conftest import own_server
from tests.browser.dashboard import PLOT, sheets_of_paper
from tests.support import quiet, read_csv, table_of


@pytest.fixture
def ask(riskmap, demo):
    return lambda command, *rest: riskmap(command, "diabetes", *rest, "--workspace", demo.workspace.root)


@pytest.fixture
def people(ask, tmp_path):
    ask("score", "--out", tmp_path / "risks.csv")
    ask("map", "--out", tmp_path / "places.csv")
    return read_csv(TABLE).merge(read_csv(tmp_path / "risks.csv")).merge(read_csv(tmp_path / "places.csv"))


def box(dashboard, label):
    return dashboard.page.locator(".dials label", has_text=re.compile(f"^{label}")).locator("input, select")


def dot(dashboard):
    dashboard.settle()
    trace = dashboard.page.evaluate(f"{PLOT}.data.find((trace) => trace.name === 'person')")
    return trace["x"] + trace["y"]


def test_a_person_with_missing_values_has_one_risk_everywhere(dashboard, demo_address, people, ask):
    page, places = dashboard.page, people["x"].to_numpy() + 1j * people["y"].to_numpy()
    lacking = people[people["hdl"].isna() & (np.abs(places) < 4.5) & (people["risk"] > 0.2)]
    alone = np.sort(np.abs(places[lacking.index, None] - places), axis=1)[:, 1]
    person = lacking.iloc[alone.argmax()]
    risk, told = f"{person['risk']:.1%}", ask("patient", person["id"])
    assert (told["risk"], "hdl" in told["missing"]) == (pytest.approx(person["risk"], rel=1e-12), True)

    dashboard.open(demo_address)
    page.get_by_role("slider").press("PageDown")
    dashboard.hover(person["x"], person["y"])
    at = page.inner_text("#threshold-at")
    dashboard.expect(".hovertext").to_contain_text(re.compile(rf"Risk {risk}.*{person['id']}"))
    dashboard.click()
    dashboard.expect("#person-risk").to_have_text(risk)
    dashboard.press("Open their page")
    for place in ("#patient-risk", "#whatif-risk", ".steps-to-risk tr:last-child td:last-child"):
        dashboard.expect(place).to_have_text(risk)
    dashboard.expect(".risk .flag").to_have_text(f"Flagged (threshold {at})")
    dashboard.expect("#patient-missing").to_contain_text("HDL cholesterol")
    assert (box(dashboard, "HDL").input_value(), person["id"] in page.url) == ("", False)
    *steps, total = map(float, page.locator(".steps-to-risk td:nth-last-child(2)").all_inner_texts())
    assert sum(steps) == pytest.approx(total) == round(np.log(person["risk"] / (1 - person["risk"])), 2)
    assert dot(dashboard) == pytest.approx([person["x"], person["y"]], abs=1e-5)
    dashboard.expect("#patient-similar tbody button").to_have_text(told["similar"])
    assert sheets_of_paper(page) == [1, 1]

    box(dashboard, "Age").fill("250")
    dashboard.expect("#whatif-result").to_have_text(re.compile("^No estimate.*from 20 to 80 years"))
    box(dashboard, "Age").fill("30")
    younger = ask("patient", person["id"], "--set", "age=30")
    dashboard.expect("#whatif-risk").to_have_text(f"{younger['risk']:.1%}")
    dashboard.expect("#patient-risk").to_have_text(risk)
    assert dot(dashboard)[1] < person["y"]
    dashboard.expect(".changes.lower button").to_have_text([change["after"] for change in younger["lower"]])
    dashboard.expect(".colour-bar button").to_have_count(len(younger["lower"] + younger["raise"]))
    page.locator(".changes.lower button").first.click()
    dashboard.expect("#whatif-risk").to_have_text(f"{younger['lower'][0]['risk']:.1%}")
    box(dashboard, "Age").fill("55")
    dashboard.press("Back to their values")
    dashboard.expect("#whatif-risk").to_have_text(risk)
    page.reload()
    dashboard.expect("#whatif-risk").to_have_text(risk)
    dashboard.press(told["similar"][0])
    dashboard.expect(".who h2").to_have_text(f"Person {told['similar'][0]}")
    dashboard.expect(".who h2").to_be_in_viewport()


def test_a_matrix_cell_a_search_and_a_new_person_all_lead_to_a_page(dashboard, demo_address, people, ask):
    page = dashboard.page
    dashboard.open(demo_address)
    missed = people[(people["diabetes"] == "Yes") & (people["risk"] < dashboard.threshold)].nlargest(
        1, "risk"
    )
    page.locator(".cell-fn button").click()
    dashboard.press(missed["id"].item())
    dashboard.press("Open their page")
    dashboard.expect("#patient-risk").to_have_text(f"{missed['risk'].item():.1%}")
    dashboard.expect(".risk .flag").to_contain_text("Not flagged")

    page.fill("#find-id", "093705")
    page.press("#find-id", "Enter")
    dashboard.expect("#find-error").to_contain_text("there is '93705'")
    highest = people[people["diabetes"].isna() & (people["diagnosed"] != "Yes")].nlargest(12, "risk")
    dashboard.expect("#patient-body tbody button").to_have_text(highest["id"].tolist())
    page.fill("#find-id", "93705")
    dashboard.press("Find")
    dashboard.expect("#whatif-risk").to_have_text(f"{people['risk'][0]:.1%}")

    dashboard.press("Type in a new person")
    dashboard.expect("#whatif-risk").to_have_text("No estimate")
    box(dashboard, "Age").fill("67")
    box(dashboard, "Sex").select_option(label="Male")
    new = ask("patient", "--set", "age=67", "--set", "sex=male")
    for place in ("#whatif-risk", "#patient-risk"):
        dashboard.expect(place).to_have_text(f"{new['risk']:.1%}")
    assert sheets_of_paper(page) == [1, 1]

    dashboard.press("Type in a new person")
    dashboard.expect("#whatif-risk").to_have_text("No estimate")

    # A row of one study is somebody else in another.
    page.goto(f"{demo_address}/patient?study=liver")
    dashboard.expect("#patient-body").to_contain_text("Choose a person")


def test_a_real_record_links_out(dashboard, patients, tmp_path, monkeypatch):
    scope = Scope(Workspace(tmp_path / "w", create=True))
    train(scope.add_version("s", table_of(patients[:300], outcome="ill"), source="s.csv"), quiet)
    monkeypatch.setenv("RISKMAP_RECORD_URL", "https://records.example/p/{id}")
    with own_server(tmp_path) as address:
        dashboard.page.goto(f"{address}/patient")
        dashboard.page.fill("#find-id", "00012")
        dashboard.press("Find")
        dashboard.expect(".who a").to_have_attribute("href", "https://records.example/p/00012")
        dashboard.expect(".who").to_contain_text(patients["phone"][12])
        dashboard.expect("#patient-similar table").to_be_visible()
        dashboard.settle()
