"""The Procfile's own command, and a team's server behind nginx, in Chromium."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from core.workspace import accounts
from tests.browser.dashboard import Dashboard
from tests.support import PASSWORD, RISKMAP, free_port, needs, serving

ROOT = Path(__file__).parents[2]
ON_PATH = {"PATH": f"{Path(RISKMAP).parent}{os.pathsep}{os.environ['PATH']}"}


def test_two_visitors_to_the_procfiles_server_cannot_see_each_others_changes(browser, demo, tmp_path):
    command = (ROOT / "Procfile").read_text().removeprefix("web: ")
    environment = os.environ | ON_PATH | {"PORT": "0", "HOST": "127.0.0.1"}
    with serving(["sh", "-c", f"exec {command}"], tmp_path / "log", env=environment, cwd=tmp_path) as address:
        first, second = Dashboard(browser), Dashboard(browser)
        first.page.goto(f"{address}/calls?study=network")
        first.expect("#calls-view").to_contain_text("Booked 0")
        top, waiting = (first.page.text_content(part) for part in (".call-table button", "#calls-view"))
        first.press(top)
        first.record("Booked")
        first.go_to("Policy")
        first.adopt("Only mine", at=40)
        first.go_to("Refresh")
        first.press("Add next month’s simulated extract")
        first.expect("#validation-sentence").to_contain_text("new to the model")
        first.press("Recalibrate to this extract")
        first.press("Train on version 2")
        first.expect(".policy").to_contain_text("Model 3: trained on version 2")

        second.page.goto(f"{address}/calls?study=network")
        second.expect("#calls-basis").to_contain_text(re.compile("No policy has been adopted.*version.1"))
        second.expect("#calls-view").to_have_text(waiting)
        second.press(top)
        second.record("Declined")
        second.go_to("Policy")
        second.expect(".policy").not_to_contain_text(re.compile("Only mine|Model 2"))

        first.page.goto(f"{address}/calls?study=network")
        first.expect("#calls-basis").to_contain_text(re.compile("from a risk of 40%.*version.2"))
        first.expect("#calls-view").to_contain_text("Booked 1Done 0")
        first.page.get_by_role("button", name="Start again").click()
        first.ready()
        first.page.goto(f"{address}/calls?study=network")
        first.expect("#calls-view").to_contain_text("Booked 0")
        for visitor in (first, second):
            visitor.close()


def test_a_team_signs_in_and_works_behind_the_manuals_proxy(browser, own_clinic, patients, tmp_path):
    needs(nginx := shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin"), "nginx")
    accounts.add(own_clinic, "admin", accounts.Role.ADMIN, (), PASSWORD)
    manual, port = (ROOT / "docs/deployment.md").read_text("utf-8"), free_port()
    public = f"https://127.0.0.1:{port}/riskmap"
    settings = {"RISKMAP_WORKSPACE": str(own_clinic.workspace.root), "RISKMAP_PUBLIC_URL": public}
    command = re.search(r"^gunicorn .*", manual, re.M)[0].replace(":8050", ":0")
    key = ["-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-keyout", "key", "-out", "cert"]
    subprocess.run(["openssl", "req", "-x509", *key], cwd=tmp_path, check=True, capture_output=True)
    with serving(
        ["sh", "-c", f"exec {command}"], tmp_path / "log", env=os.environ | ON_PATH | settings, cwd=tmp_path
    ) as inner:
        location = re.search(r"```nginx\n(.*?)```", manual, re.S)[1].replace("http://127.0.0.1:8050", inner)
        kept = "".join(
            f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid pid; events {{}} http {{ {kept} access_log access;"
            f"server {{ listen 127.0.0.1:{port} ssl; ssl_certificate cert;"
            f"ssl_certificate_key key; {location} }} "
            ""
            "}"
        )
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors"]) as proxy:
            try:
                walk(Dashboard(browser, ignore_https_errors=True), public, patients, tmp_path)
            finally:
                proxy.terminate()
    logs = (tmp_path / "access").read_text() + (tmp_path / "log").read_text()
    assert "/riskmap/download" in logs
    assert not re.search(r"\b0\d{4}\b|077009", re.sub(r"\w{16,}|/assets\S*|_dash-component\S*", "", logs))


def walk(board, public, patients, folder):
    page = board.page
    page.goto(public)
    board.sign_in("admin")
    board.ready()
    board.add_filter("Age", at_least=40)
    board.go_to("Accounts")
    board.press("Add an account")
    page.get_by_label("Name or email address").fill("desk")
    page.get_by_label("North").check()
    page.get_by_label("Password, of").fill(PASSWORD)
    board.press("Save")
    board.expect(".accounts").to_contain_text("deskClinicianNorth")
    patients[1:].to_csv(folder / "next.csv", index=False)
    board.refresh(folder / "next.csv")
    page.get_by_role("button", name="Sign out").click()

    page.goto(f"{public}/calls?study=clinic")
    board.sign_in("desk")
    board.expect(".call-table").to_contain_text("North")
    board.expect(".call-table").not_to_contain_text("South")
    board.expect("#navigation").not_to_contain_text("Accounts")
    board.press("Export")
    assert "North" in board.download(page.get_by_role("link", name="CSV")).read_text()
    page.locator(".call-table button").first.click()
    board.press("Open their page")
    board.expect("#patient-risk").to_be_visible()
    assert all(request.url.startswith((public, "data:", "blob:")) for request in board.requests)
    assert board.errors == []

    page.context.clear_cookies()
    page.evaluate("dash_clientside.set_props('account-clock', {n_intervals: 99})")
    board.expect(".sign-in").to_be_visible()
    page.close()
