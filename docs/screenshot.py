"""Takes the manual's pictures from the running demo: python -m docs.screenshot"""

import tempfile
from pathlib import Path

from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

SETTLE_MS = 2_000
TRAINING_MS = 300_000


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving([RISKMAP, "demo", "--port", "0"], Path(folder) / "log") as address,
        chromium() as browser,
    ):
        dashboard = Dashboard(browser, device_scale_factor=1.5)
        page = dashboard.page

        def take(name: str, height: int) -> None:
            page.set_viewport_size({"width": 1440, "height": height})
            page.wait_for_timeout(SETTLE_MS)
            page.screenshot(path=Path(__file__).with_name(f"{name}.png"))

        dashboard.open(address)
        take("risk-map", 1010)
        page.goto(f"{address}/patient")
        page.fill("#find-id", "100847")
        dashboard.press("Find")
        dashboard.expect("#whatif-risk").to_be_visible()
        take("patient", 1400)
        page.goto(f"{address}/threshold?study=network")
        dashboard.expect("#threshold-tp").not_to_be_empty()
        dashboard.press("Set the threshold")
        take("threshold", 1195)
        dashboard.go_to("Adopt…")
        page.get_by_label("Reason").fill("40 calls a week for 12 weeks")
        take("policy", 780)
        dashboard.press("Adopt this policy")
        dashboard.go_to("Call list")
        page.locator(".call-table button").first.click()
        for status in ("No answer", "Booked", "Tested positive"):
            dashboard.record(status, then="Save and next")
        take("call-list", 820)
        dashboard.press("Close")
        dashboard.go_to("Refresh")
        dashboard.press("Add next month’s simulated extract")
        take("refresh", 950)
        page.get_by_role("button", name="Start again").click()
        page.goto(f"{address}/threshold?study=network")
        page.get_by_role("link", name="Models").click()
        page.locator(".variants .estimate").first.wait_for(timeout=TRAINING_MS)
        take("models", 1150)
        page.goto(f"{address}/rules?study=liver")
        dashboard.expect(".tiles").to_be_visible()
        take("rules", 1010)
        page.goto(f"{address}/patterns?study=diabetes")
        dashboard.expect("#patterns-verdict").to_contain_text("AUROC")
        take("patterns", 1280)
        page.goto(f"{address}/labs?study=kidney")
        for name in ("Potassium", "Chloride"):
            dashboard.press(name, page.locator(".icicle"))
        page.get_by_role("slider", name="Creatinine").fill("140")
        page.locator("#panels-job").wait_for(state="hidden", timeout=TRAINING_MS)
        take("lab-panels", 1010)
        dashboard.close()


if __name__ == "__main__":
    main()
