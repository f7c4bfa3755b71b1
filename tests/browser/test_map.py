"""The map's factors, colours, zoom and UMAP, and a million people on it."""

import numpy as np
import pandas as pd
import pytest

from core.analysis.risks import train
from core.demo.derive_nhanes import TABLE
from tests.browser.dashboard import PLOT
from tests.support import quiet, read_csv, table_of, winds_oddly

COLOURS = f"""() => Object.fromEntries({PLOT}.data.filter((trace) => trace.meta)
    .flatMap((trace) => trace.customdata.map((position) => [position, trace.marker.color])))"""


@pytest.fixture
def mapped(riskmap, demo, tmp_path):
    def run(*options):
        found = riskmap(
            "map", "diabetes", "--out", tmp_path / "p.csv", "--workspace", demo.workspace.root, *options
        )
        return found, read_csv(tmp_path / "p.csv")

    return run


def expect_dot(dashboard, position, place):
    dashboard.page.wait_for_function(
        f"""([position, x, y]) => {PLOT}.data.some((trace) => {{
            const k = trace.meta ? trace.customdata.indexOf(position) : -1;
            return k >= 0 && Math.hypot(trace.x[k] - x, trace.y[k] - y) < 0.002;
        }})""",
        arg=[int(position), place["x"], place["y"]],
    )


def test_a_lasso_on_a_million_people_counts_every_one(dashboard, server, riskmap, tmp_path):
    (address, scope), page, rng, n = server, dashboard.page, np.random.default_rng(0), 1_000_000
    shared = rng.normal(size=n)
    frame = pd.DataFrame({name: (k * shared + rng.normal(size=n)).round(3) for k, name in enumerate("abcd")})
    frame["y"] = (
        pd.Series(rng.random(n) < 1 / (1 + np.exp(2 - shared))).astype("Int8").where(frame.index < 20_000)
    )
    frame.to_parquet(tmp_path / "t.parquet")
    train(scope.add_version("million", table_of(tmp_path / "t.parquet", outcome="y"), source=""), quiet)
    radius = riskmap("map", "million", "--out", tmp_path / "p.parquet", "--workspace", scope.workspace.root)[
        "radius"
    ]
    at, sizes = pd.read_parquet(tmp_path / "p.parquet"), []
    page.on("requestfinished", lambda r: r.method == "POST" and sizes.append(r.sizes()["responseBodySize"]))

    dashboard.open(f"{address}/?study=million")
    dashboard.expect("#map-note").to_contain_text(
        "a sample of 2,000; the shading, counts and lassos cover all 1,000,000"
    )
    dashboard.expect(".imagelayer image").to_have_count(1)
    inside = winds_oddly(at["x"], at["y"], dashboard.lasso([(-1, -2), (2.5, -1), (0.5, 0), (1, 2)]))
    dashboard.expect("#cohort-size").to_contain_text(
        f"{inside.sum():,} people · {frame['y'][inside].sum():,} cases"
    )
    dashboard.expect("#portrait-sentence").to_contain_text(f"against the other {n - inside.sum():,}")
    assert inside.sum() > 100_000

    # Zoomed far enough, everyone in view has a dot.
    dashboard.press("Undo")
    for _ in range(5):
        dashboard.press("Zoom in")
    seen = np.hypot(at["x"], at["y"]) <= 0.93 * radius / 32
    dashboard.expect("#map-note").to_contain_text(f"Zoomed 32×: {seen.sum():,} of 1,000,000 are in view.")
    dashboard.settle()
    assert sorted(map(int, page.evaluate(COLOURS))) == np.flatnonzero(seen).tolist()
    reach = 1.1 * radius / 32
    outline = dashboard.lasso([(0, -reach), (reach, -reach), (reach, reach), (0, reach)])
    dashboard.expect("#cohort-size").to_contain_text(
        f"{winds_oddly(at['x'][seen], at['y'][seen], outline).sum():,} people"
    )
    dashboard.settle()
    assert 100_000 < max(sizes) < 2_000_000


def test_anchors_and_dots_follow_factors_weights_and_a_refit(dashboard, demo_address, mapped):
    page = dashboard.page
    dashboard.open(demo_address)
    dashboard.press("Factors")
    found, at = mapped()
    dashboard.expect("#quality-summary").to_contain_text(f"{sum(found['explained']):.1%} of the variance")
    dashboard.expect(".scores tbody tr:first-child").to_contain_text(
        f"{found['cv_error']:.1%}{found['cv_auroc']:.3f}"
    )
    dashboard.expect(".scores").to_contain_text("Nearest neighbours")

    page.get_by_role("slider", name="BMI").fill("3")
    expect_dot(dashboard, 0, mapped("--weight", "bmi=3")[1].iloc[0])
    page.click("#factors-chosen")
    page.locator("#factors").get_by_role("option", name="Ethnicity").click()
    page.click("#quality-summary")
    options = ("--weight", "bmi=3", "--without", "ethnicity")
    found, at = mapped(*options)
    expect_dot(dashboard, 0, at.iloc[0])
    dashboard.expect(".annotation").to_have_count(10)
    dashboard.expect("#quality-weights").to_contain_text(
        "BMI{:+.3f}{:+.3f}".format(*found["anchors"][0]["weights"])
    )

    dashboard.add_filter("Age", at_least=60)
    dashboard.expect("#portrait-traits").to_contain_text("Age is higher")
    expect_dot(dashboard, 0, at.iloc[0])
    dashboard.press("Refit on this cohort")
    refitted = mapped(*options, "--where", "age >= 60", "--refit")[1]
    expect_dot(dashboard, 0, refitted.iloc[0])
    page.reload()
    dashboard.ready()
    inside = winds_oddly(refitted["x"], refitted["y"], dashboard.lasso([(-1, -1), (1.5, -1), (0, 1.5)]))
    dashboard.expect("#cohort-size").to_contain_text(f"{inside.sum():,} people")

    # The lasso keeps its people when the map is put back, and then takes in more.
    dashboard.press("Factors (changed)")
    dashboard.press("Defaults")
    dashboard.expect(".annotation").to_have_count(15)
    dashboard.expect("#cohort-size").to_contain_text(f"{inside.sum():,} people")
    page.locator(".offcanvas.show .btn-close").click()
    dashboard.press("Add similar people")
    page.fill("#widen-count", "75")
    dashboard.press("Add them")
    dashboard.expect("#cohort-size").to_contain_text(f"{inside.sum() + 75:,} people")


def test_colours_mean_what_the_key_says(dashboard, demo_address, riskmap, demo, tmp_path):
    riskmap("score", "diabetes", "--out", tmp_path / "r.csv", "--workspace", demo.workspace.root)
    page, people = dashboard.page, read_csv(TABLE).merge(read_csv(tmp_path / "r.csv"))

    def expect_colours(key, meaning):
        dashboard.expect("#map-key").to_contain_text(key)
        dashboard.settle()
        colour = pd.Series(page.evaluate(COLOURS)).rename(int).sort_index()
        assert (pd.crosstab(colour, meaning) > 0).sum().max() == 1
        return colour

    dashboard.open(demo_address)
    page.select_option("#map-colour", label="Right or wrong")
    page.get_by_role("slider").press("PageUp")
    dashboard.settle()
    cell = people["diabetes"].fillna("?") + (people["risk"] >= dashboard.threshold).astype(str)
    assert expect_colours("False alarm", cell).nunique() == 5
    page.locator(".annotation", has_text="Ethnicity: Asian").click()
    assert expect_colours("Hispanic", people["ethnicity"]).nunique() == 5
    waist = page.evaluate(f"{PLOT}.data.find((trace) => trace.name === 'anchors')")
    dashboard.hover(*(waist[axis][waist["customdata"].index("waist")] for axis in "xy"))
    dashboard.click()
    assert expect_colours("Missing", people["waist"].fillna(0)).nunique() == 13


def test_a_drag_moves_the_lens_and_three_classes_have_a_map_of_their_own(dashboard, demo_address):
    page = dashboard.page
    dashboard.open(f"{demo_address}/?study=liver")
    page.select_option("#map-projection", label="Classes apart (LD1 × LD2)")
    dashboard.settle()
    for tool, (start, end), centre in (
        ("Drag a box", ((0, 0), (2, -2)), [1, -1]),
        ("Drag to move", ((1, -1), (1.5, -1)), [0.5, -1]),
    ):
        page.get_by_title(tool).click()
        dashboard.settle()
        page.mouse.move(*dashboard.pixel(*start))
        page.mouse.down()
        page.mouse.move(*dashboard.pixel(*end), steps=4)
        with page.expect_response(lambda r: "map-drawing" in (r.request.post_data or "")):
            page.mouse.up()
        dashboard.settle()
        rim = page.evaluate(f"{PLOT}.layout.shapes[0]")
        assert [(rim["x0"] + rim["x1"]) / 2, (rim["y0"] + rim["y1"]) / 2] == pytest.approx(centre, abs=0.05)
    dashboard.press("Show the whole map")
    dashboard.expect("#map-note").not_to_contain_text("Zoomed")


def test_umap_is_a_job_that_explains_its_wait_and_can_be_lassoed(dashboard, demo_address, demo, mapped):
    page = dashboard.page
    dashboard.open(demo_address)
    with demo.workspace.lock(f"umap-{demo.study('diabetes').version.id}"):  # holds the job at its start
        page.select_option("#map-projection", "umap")
        dashboard.expect("#map-cover").to_contain_text("compiled")
        dashboard.expect("#umap-cancel").to_be_visible()
    page.get_by_text("Gaps and sizes mean little").wait_for(timeout=400_000)
    found, at = mapped("--projection", "umap")
    assert found["anchors"] == []
    dashboard.expect(".scatterlayer .point").to_have_count(0)
    dashboard.settle()
    assert page.locator(".annotation-text").first.text_content() == "".join(found["regions"][0]["marks"])
    inside = winds_oddly(at["x"], at["y"], dashboard.lasso([(-2, -2), (3, -2), (0, 3)]))
    dashboard.expect("#cohort-size").to_contain_text(f"{inside.sum():,} people")
    dashboard.expect("#cohort-chips").to_have_text("Lasso on UMAP")
