"""Checks that the demo at the given address draws its landing page, for .ci/check-install."""

import sys

from tests.browser.dashboard import Dashboard, chromium

if __name__ == "__main__":
    with chromium() as browser:
        dashboard = Dashboard(browser)
        dashboard.open(sys.argv[1])
        dashboard.expect("#threshold-sentence").to_contain_text("of 994 cases")
        dashboard.expect_legible_labels(15)
        dashboard.close()
