"""The demo in Chromium. The answers come from the bundled table and the files that the commands write."""

import re

import numpy as np
import pandas as pd
import pytest

from core.demo.derive_nhanes import TABLE
from tests.browser.dashboard import PLOT
from tests.support import meets, read_csv, winds_oddly

COLUMNS = {"Total cholesterol": "total_cholesterol", "HDL cholesterol": "hdl"}
OPERATORS = {"over": ">", "up to": "<=", "is": "="}


@pytest.fixture
def people(riskmap, demo, tmp_path):
    where = ("--workspace", demo.workspace.root)
    riskmap("score", "diabetes", "--out", tmp_path / "risks.csv", *where)
    riskmap("map", "diabetes", "--out", tmp_path / "places.csv", *where)
    return read_csv(TABLE).merge(read_csv(tmp_path / "risks.csv")).merge(read_csv(tmp_path / "places.csv"))


def cells(people, threshold):
    flagged = people["risk"] >= threshold
    return [
        int((side & (people["diabetes"] == ill)).sum())
        for side in (flagged, ~flagged)
        for ill in ("Yes", "No")
    ]


def expect_figures(dashboard, people):
    """The sentence, matrix, rates, workload and marks on the map are those of these people."""
    threshold = dashboard.threshold
    tp, fp, fn, tn = cells(people, threshold)
    dashboard.expect("#threshold-sentence").to_contain_text(
        f"t {100 * threshold:g}%, you flag {tp + fp:,} of {tp + fp + fn + tn:,} people "
        f"and find {tp:,} of {tp + fn:,} cases."
    )
    rates = {
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
    }
    shown = {name: f"{count:,}" for name, count in {"tp": tp, "fp": fp, "fn": fn, "tn": tn}.items()}
    for name, text in (shown | {name: f"{rate:.1%}" for name, rate in rates.items()}).items():
        dashboard.expect(f"#threshold-{name}").to_have_text(text)
    flagged, unknown = people["risk"] >= threshold, people["diabetes"].isna() & (people["diagnosed"] != "Yes")
    if unknown.any():
        dashboard.expect("#threshold-workload").to_contain_text(
            f"{(flagged & unknown).sum()} of the {unknown.sum()} "
        )
    dashboard.expect_drawn("flagged", people.index[flagged].tolist())
    dashboard.expect_drawn("unflagged", people.index[~flagged].tolist())


def expect_first_rule(dashboard, people):
    """Read the first rule's words, check its figures among these people, and give those that it covers."""
    row = '.ag-row[row-index="0"]'
    conditions = []
    for part in dashboard.page.inner_text(f'{row} [col-id="text"]').strip().split(" and "):
        label, words, value = re.match(r"(.+?) (over|up to|is) (\S+)", part).groups()
        column = COLUMNS.get(label, label.lower().replace(" ", "_"))
        conditions.append(
            {"column": column, "op": OPERATORS[words], "value": value if words == "is" else float(value)}
        )
    covers = meets(people, conditions)
    (d, c), (b, a) = pd.crosstab(covers, people["diabetes"]).to_numpy()
    figures = {
        "coverage": f"{a + b:,} ({(a + b) / (a + b + c + d):.1%})",
        "confidence": f"{a:,} ({a / (a + b):.1%})",
        "lift": f"{a / (a + b) / ((a + c) / (a + b + c + d)):.1f}×",
        "odds_ratio": f"{a * d / (b * c):.1f}",
    }
    for column, text in figures.items():
        dashboard.expect(f'{row} [col-id="{column}"]').to_have_text(text)
    return people[covers]


def test_slider_lasso_and_rule_show_the_right_numbers(dashboard, demo_address, people):
    page = dashboard.page
    dashboard.open(demo_address)
    start = dashboard.threshold
    tp, _, fn, _ = cells(people, start)
    assert start < 0.5
    assert 0.8 <= tp / (tp + fn) < 0.85
    expect_figures(dashboard, people)
    expect_first_rule(dashboard, people)

    # The figures follow while the button is still down, and the server hears nothing.
    dashboard.settle()
    asked = len(dashboard.requests)
    page.get_by_role("slider").hover()
    (thumb,) = dashboard.boxes("[role=slider]")
    page.mouse.down()
    for step in (-50, 35):
        before = page.inner_text("#threshold-at")
        page.mouse.move(thumb["x"] + step, thumb["y"] + 8)
        dashboard.expect("#threshold-at").not_to_have_text(before)
        expect_figures(dashboard, people)
    page.mouse.up()
    assert dashboard.threshold > start
    assert [request.post_data for request in dashboard.requests[asked:]] == []

    corners = [(-1, -2), (2.5, -2), (2.5, 2), (0.8, 0.2), (-1, 2)]
    outline = dashboard.lasso(corners)
    assert len(outline) < 20
    inside = winds_oddly(people["x"], people["y"], outline)
    assert (inside == winds_oddly(people["x"], people["y"], corners)).mean() > 0.97
    lassoed = people[inside]
    dashboard.expect("#cohort-size").to_contain_text(f"{len(lassoed):,} people")
    expect_figures(dashboard, lassoed)
    dashboard.expect_rules_of_cohort()
    covered = expect_first_rule(dashboard, lassoed)

    page.click('.ag-row[row-index="0"] [col-id="text"]')
    expect_figures(dashboard, covered)
    page.get_by_role("button", name="Clear rule").click()
    expect_figures(dashboard, lassoed)
    page.get_by_role("button", name="Undo").click()
    expect_figures(dashboard, people)


def test_every_stop_is_exact(dashboard, demo_address, people):
    with dashboard.page.expect_response(lambda r: "threshold-among" in (r.request.post_data or "")) as answer:
        dashboard.open(demo_address)
    stops = answer.value.json()["response"]['{"name":"stops","type":"threshold-frames"}']["data"]["stops"]
    assert len(stops) > 100
    ats = [re.match(r"At (.+?%)", sentence)[1] for sentence, *_ in stops]
    for at, (_sentence, _workload, tp, fn, fp, tn, *_) in zip(ats, stops, strict=True):
        assert [tp, fp, fn, tn] == [f"{count:,}" for count in cells(people, float(at.replace("%", "e-2")))]

    slider = dashboard.page.get_by_role("slider")
    slider.press("End")
    dashboard.expect("#threshold-ppv").to_have_text("not defined")
    slider.press("Home")
    slider.press("ArrowRight")
    dashboard.expect("[role=slider]").to_have_attribute("aria-valuetext", ats[1])
    dashboard.page.get_by_role("button", name="Suggested").click()
    dashboard.expect("#threshold-at").to_have_text(dashboard.page.inner_text("#threshold-reset").split()[-1])


def test_filters_reach_every_view_and_survive_a_reload(dashboard, demo_address, people):
    page = dashboard.page
    dashboard.open(demo_address)
    page.click('.ag-row[row-index="0"] [col-id="text"]')
    dashboard.expect("#threshold-among").to_contain_text("this rule")
    dashboard.add_filter("Sex", level="Female")
    women = people[people["sex"] == "Female"]
    expect_figures(dashboard, women)

    dashboard.add_filter("Age", at_least="old")
    dashboard.expect("#filter-error").to_have_text("Age needs a number such as 28.5, not 'old'.")
    page.fill("#filter-value", "50")
    page.press("#filter-value", "Enter")
    older = women[women["age"] >= 50]
    expect_figures(dashboard, older)
    dashboard.expect_rules_of_cohort()
    expect_first_rule(dashboard, older)

    page.get_by_role("slider").press("PageUp")
    dashboard.expect("#threshold-at").not_to_have_text(page.inner_text("#threshold-reset").split()[-1])
    moved = dashboard.threshold
    assert re.fullmatch(r".*/\?study=diabetes&cohort=\w{16}", page.url)
    dashboard.settle()
    page.reload()
    dashboard.ready()
    assert dashboard.threshold == moved
    expect_figures(dashboard, older)

    page.get_by_role("button", name="Remove: Sex is Female").click()
    expect_figures(dashboard, people[people["age"] >= 50])
    page.go_back()
    expect_figures(dashboard, older)

    dashboard.add_filter("Age", at_least=200)
    dashboard.expect("#map-cover").to_contain_text("Nobody matches")
    dashboard.expect("#rules-empty").to_contain_text("No group stands out")
    dashboard.expect("#threshold-sensitivity").to_have_text("not defined")


def test_a_stray_drag_changes_nothing_and_an_empty_lasso_is_no_dead_end(dashboard, demo_address):
    page = dashboard.page
    dashboard.open(demo_address)
    dashboard.settle()
    page.mouse.move(*dashboard.pixel(-2, 0))
    page.mouse.down()
    page.mouse.move(*dashboard.pixel(2, 0), steps=3)
    page.mouse.up()
    page.wait_for_function(f"!{PLOT}.layout.selections?.length && !{PLOT}.data.some((t) => t.selectedpoints)")
    dashboard.expect("#cohort-undo").to_be_disabled()

    dashboard.lasso([(-5.8, 5.8), (-4.8, 5.8), (-5.8, 4.8)])
    dashboard.expect("#map-cover").to_contain_text("Nobody matches")
    dashboard.lasso([(-1, -1), (1, -1), (0, 1)])
    dashboard.expect("#map-cover").to_be_empty()
    page.go_back()
    dashboard.expect("#cohort-size").to_have_text("0 people")
    page.get_by_role("button", name="Undo").click()
    dashboard.expect("#cohort-size").to_contain_text("5,265 people")
    dashboard.expect("#cohort-undo").to_be_disabled()


def test_a_click_shows_that_person(dashboard, demo_address, people):
    dashboard.open(demo_address)
    places = people["x"].to_numpy() + 1j * people["y"].to_numpy()
    nearest = np.sort(np.abs(places[:, None] - places), axis=1)[:, 1]
    person = people.iloc[np.where(np.abs(places) < 4.5, nearest, 0).argmax()]
    dashboard.hover(person["x"], person["y"])
    dashboard.expect(".hovertext").to_contain_text(re.compile(rf"Risk {person['risk']:.1%}.*{person['id']}"))
    for _ in range(2):
        dashboard.click()
        dashboard.expect(".offcanvas.show .offcanvas-title").to_have_text(f"Person {person['id']}")
        dashboard.expect("#person-risk").to_have_text(f"{person['risk']:.1%}")
        flag = "Flagged" if person["risk"] >= dashboard.threshold else "Not flagged"
        dashboard.expect("#person-flag").to_have_text(f"{flag} (threshold {100 * dashboard.threshold:g}%)")
        dashboard.expect(".reasons").to_contain_text(f"Age{person['age']} years")
        assert person["id"] not in dashboard.page.url
        dashboard.page.locator(".offcanvas.show .btn-close").click()
        dashboard.expect("#person-risk").to_be_hidden()
        dashboard.hover(person["x"], person["y"])

    # A quick click while the pointer is still arriving. Only a script can time it to Plotly's 50 ms.
    dashboard.settle()
    dashboard.page.evaluate(
        """async ([clientX, clientY]) => {
            const send = (type) => document.elementFromPoint(clientX, clientY)
                .dispatchEvent(new MouseEvent(type, { clientX, clientY, bubbles: true }));
            ["mousemove", "mousemove", "pointerdown", "mousedown"].forEach(send);
            await new Promise((done) => setTimeout(done, 60));
            ["pointerup", "mouseup"].forEach(send);
        }""",
        dashboard.pixel(person["x"], person["y"]),
    )
    dashboard.expect(".offcanvas.show .offcanvas-title").to_have_text(f"Person {person['id']}")


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (1920, 1080), (768, 1024), (1024, 768)])
def test_both_maps_are_round_and_legible(dashboard, demo_address, width, height):
    page = dashboard.page
    page.set_viewport_size({"width": width, "height": height})
    dashboard.open(demo_address)
    for name in ("pca", "lda"):
        page.select_option("#map-projection", name)
        page.wait_for_function(
            f"""(level) => {{
                const line = {PLOT}.layout.shapes.find((shape) => shape.name === "separator");
                return Math.abs(line.y0 - line.y1) < 1e-9 === level;
            }}""",
            arg=name == "lda",
        )
        dashboard.settle()
        dashboard.expect_legible_labels(15)
        centre = complex(*dashboard.pixel(0, 0))
        anchors = dashboard.boxes(".scatterlayer .point")
        radii = [abs(complex(a["x"] + a["width"] / 2, a["y"] + a["height"] / 2) - centre) for a in anchors]
        assert radii == pytest.approx([radii[0]] * 15, abs=1)

    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".modebar-btn").count() == 0
    assert page.evaluate(f"{PLOT}._context.showSendToCloud") is False
    assert all(box["bottom"] <= height for box in dashboard.boxes(".js-plotly-plot, [role=slider]"))


def test_the_other_study_and_its_data_page(dashboard, demo_address):
    page = dashboard.page
    dashboard.open(demo_address)
    page.get_by_role("button", name="Diabetes (NHANES)").click()
    page.get_by_text("Undiagnosed diabetes (NHANES)").click()
    dashboard.expect("#cohort-size").to_contain_text("190 cases among 4,210")
    dashboard.expect("#threshold-sentence").to_contain_text("of 190 cases")
    assert dashboard.threshold < 0.05
    page.get_by_role("link", name="Data").click()
    dashboard.expect(".data-page").to_contain_text(re.compile("Not eligible.*836.*CDC/NCHS"))

    dashboard.settle()
    page.goto(f"{demo_address}/?study=diabetes&cohort=lost")
    dashboard.expect("main").to_contain_text("This link leads nowhere")
    page.get_by_role("link", name="Start again").click()
    dashboard.expect("#threshold-sentence").to_contain_text("of 994 cases")


def test_the_factors_drawer_counts_flags_at_the_threshold_of_the_moment(dashboard, demo_address, people):
    dashboard.open(demo_address)
    slider = dashboard.page.locator("[role=slider]")
    for drawer_open in (False, True):
        before = dashboard.page.inner_text("#threshold-at")
        slider.press("ArrowRight")
        dashboard.expect("#threshold-at").not_to_have_text(before)
        if not drawer_open:
            dashboard.press("Factors")
        flagged = (people["risk"] >= dashboard.threshold).sum()
        dashboard.expect("#quality-sides").to_contain_text(f"it flags {flagged:,}, and")
