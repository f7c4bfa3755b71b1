"""Takes the README's picture from the running demo: python -m docs.screenshot"""

import tempfile
from pathlib import Path

from tests.browser.dashboard import Dashboard, chromium
from tests.support import RISKMAP, serving

SETTLE_MS = 2_000


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving([RISKMAP, "demo", "--port", "0"], Path(folder) / "log") as address,
        chromium() as browser,
    ):
        dashboard = Dashboard(browser, device_scale_factor=1.5)
        dashboard.page.set_viewport_size({"width": 1440, "height": 1010})
        dashboard.open(address)
        dashboard.page.wait_for_timeout(SETTLE_MS)
        dashboard.page.screenshot(path=Path(__file__).with_name("risk-map.png"))
        dashboard.close()


if __name__ == "__main__":
    main()
