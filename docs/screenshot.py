"""Takes the manual's pictures from the running dashboard: python -m docs.screenshot"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

DOCS = Path(__file__).parent
SETTLE_MS = 1_500
TRAINING_MS = 300_000


class Camera(Dashboard):
    def take(self, name: str, height: int, *, width: int = 1440, part: str = "") -> None:
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.mouse.move(0, 0)
        self.settle()
        self.page.wait_for_timeout(SETTLE_MS)
        picture = Image.open(io.BytesIO((self.page.locator(part) if part else self.page).screenshot()))
        # A palette makes the file a third of the size.
        small = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
        small.save(DOCS / f"{name}.png", optimize=True)


def first_sight(camera: Camera, address: str) -> None:
    camera.open(address)
    camera.take("guides/demo", 768, width=1366)
    camera.press("Close the guide")
    camera.page.evaluate("scrollTo({top: 0, behavior: 'instant'})")
    camera.take("risk-map", 1010)
    camera.go_to("Patient")
    camera.page.fill("#find-id", "100847")
    camera.press("Find")
    camera.expect("#whatif-risk").to_be_visible()
    camera.take("patient", 1400)


def screening(camera: Camera, address: str) -> None:
    page = camera.page
    page.goto(f"{address}/threshold?study=network")
    camera.expect("#threshold-tp").not_to_be_empty()
    camera.press("Set the threshold")
    camera.take("threshold", 1195)
    camera.take("guides/capacity", 566)
    camera.choose("Group by", "Ethnicity")
    camera.take("guides/groups", 900, part=".groups")
    camera.go_to("Adopt…")
    camera.expect("#adopt-sentence").to_be_visible()
    camera.take("policy", 780)
    camera.press("Adopt this policy")
    camera.expect("#policy-lead").to_contain_text("goes by")
    report = camera.download(page.get_by_role("link", name="Download the report")).read_text("utf-8")
    camera.go_to("Call list")
    camera.choose("Practice", "P07")
    sheet = page.get_by_role("link", name="Print").get_attribute("href")
    page.locator(".call-table button").first.click()
    for status in ("No answer", "Booked", "Tested positive"):
        camera.record(status, then="Save and next")
    camera.take("call-list", 820)
    page.goto(f"{address}{sheet}")
    camera.take("guides/sheet", 420, width=1200)
    page.goto("about:blank")
    page.set_content(report)
    camera.take("guides/report", 620, width=900)
    page.goto(f"{address}/refresh?study=network")
    camera.press("Add next month’s simulated extract")
    camera.expect("#validation-sentence").to_be_visible()
    camera.take("refresh", 950)
    page.get_by_role("button", name="Start again").click()
    camera.ready()


def discovery(camera: Camera, address: str) -> None:
    page = camera.page
    page.goto(f"{address}/models?study=network")
    page.locator(".variants .estimate").first.wait_for(timeout=TRAINING_MS)
    page.locator("#contest-job").wait_for(state="hidden", timeout=TRAINING_MS)
    camera.take("models", 1150)
    page.goto(f"{address}/rules?study=liver")
    camera.expect(".tiles").to_be_visible()
    camera.take("rules", 1010)
    page.goto(f"{address}/patterns?study=diabetes")
    camera.expect("#patterns-verdict").to_contain_text("AUROC", timeout=TRAINING_MS)
    camera.take("patterns", 1280)
    page.goto(f"{address}/labs?study=kidney")
    for name in ("Potassium", "Chloride"):
        camera.press(name, page.locator(".icicle"))
    page.get_by_role("slider", name="Creatinine").fill("140")
    page.locator("#panels-job").wait_for(state="hidden", timeout=TRAINING_MS)
    camera.take("lab-panels", 1010)


def review(camera: Camera, address: str) -> None:
    camera.page.goto(address)
    camera.upload(DOCS.parent / "core/demo/nhanes.csv")
    camera.choose("The column that says who is a case", "Diabetes")
    camera.page.locator(".segment", has_text="Need a look").click()
    camera.take("guides/review", 860)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        camera, log = Camera(browser, guided=True, device_scale_factor=1.25), Path(folder) / "log"
        with serving([RISKMAP, "demo", "--port", "0"], log) as address:
            for scenes in (first_sight, screening, discovery):
                scenes(camera, address)
            camera.page.goto("about:blank")
        with serving([RISKMAP, "serve", "--port", "0", "--workspace", Path(folder) / "own"], log) as address:
            review(camera, address)
            camera.close()


if __name__ == "__main__":
    main()
