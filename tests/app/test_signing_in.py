import io
import logging
import os
import subprocess
import sys
from datetime import timedelta

import pytest

from app.access.transport import require_encryption
from app.factory import create_server
from app.settings import Settings
from core.errors import UserError
from core.workspace import accounts, audit, sessions
from core.workspace.accounts import Role
from core.workspace.records import now
from tests import provider
from tests.client import CALLBACKS
from tests.support import PASSWORD, needs, signed_in

PUBLIC = "https://clinic.example/riskmap"


@pytest.fixture
def team(own_clinic, monkeypatch):
    monkeypatch.setattr(accounts, "HASHING", "scrypt:1024:8:1")
    accounts.add(own_clinic, "Admin", Role.ADMIN, (), PASSWORD)
    accounts.add(own_clinic, "desk", Role.CLINICIAN, ["North"], PASSWORD)
    return own_clinic


def attempt(browser, name="desk", password=PASSWORD, address="10.0.0.1", onward="", **more):
    form = {"name": name, "password": password}
    return browser.post(f"/sign-in?next={onward}", data=form, environ_base={"REMOTE_ADDR": address}, **more)


def inside(browser):
    return browser.get("/_dash-layout").status_code == 200


def test_other_computers_are_served_only_once_there_is_an_account(scope, riskmap, monkeypatch):
    where = ("--workspace", scope.workspace.root)
    assert "riskmap users add" in riskmap("serve", "--host", "0.0.0.0", *where, fails=True)
    desktop = create_server(scope.workspace, local_host="127.0.0.1").test_client()
    assert inside(desktop)
    assert desktop.get("/_dash-layout", headers={"X-Forwarded-For": "10.0.0.1"}).status_code == 401
    for password, role, words in (
        ("short", "admin", "15 to"),
        ("a" * 20, "admin", "too easy"),
        (PASSWORD, "officer", "first account"),
    ):
        monkeypatch.setattr("sys.stdin", io.StringIO(password + "\n"))
        assert words in riskmap("users", "add", "first", "--role", role, *where, fails=True)
    monkeypatch.setattr("sys.stdin", io.StringIO(PASSWORD + "\n"))
    riskmap(*where, "users", "add", "First", "--role", "admin")
    assert not inside(desktop)
    monkeypatch.setattr("app.cli.serving._listen", lambda *_: None)
    assert "unencrypted" in riskmap("serve", "--host", "0.0.0.0", *where, fails=True)
    for told in ({"public_url": PUBLIC}, {"plain_http": True}):
        require_encryption("0.0.0.0", Settings(**told))
    assert inside(signed_in(create_server(scope.workspace), "FIRST"))
    assert "no administrator" in riskmap("users", "remove", "first", *where, fails=True)
    assert PASSWORD.encode() not in b"".join(p.read_bytes() for p in scope.workspace.root.glob("*.sqlite*"))


def test_gunicorn_with_no_account_stops_with_one_message(scope):
    command = [sys.executable, "-m", "gunicorn", "-c", "python:app.gunicorn", "--bind", "127.0.0.1:0"]
    settings = os.environ | {"RISKMAP_WORKSPACE": str(scope.workspace.root)}
    ended = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=60, check=False)
    assert ended.returncode == 1
    assert ended.stderr.splitlines()[-1].startswith("Error: With no account")
    assert "Traceback" not in ended.stderr


def test_a_session_works_in_every_process_until_it_is_ended(team):
    one, other = create_server(team.workspace), create_server(type(team.workspace)(team.workspace.root))
    browser, name = signed_in(one, "desk"), one.config["SESSION_COOKIE_NAME"]
    copy = other.test_client()
    copy.set_cookie(name, browser.get_cookie(name).value)
    assert inside(copy)
    browser.post("/sign-out")
    assert not inside(copy)
    for end in (lambda: accounts.set_password(team, "desk", PASSWORD), lambda: accounts.remove(team, "desk")):
        browser = signed_in(one, "desk")
        end()
        assert not inside(browser)
    assert not [path for path in team.workspace.root.rglob("*") if path.stat().st_mode & 0o077]


def test_a_session_ends_when_idle_and_polling_does_not_keep_it(team, monkeypatch):
    browser, start = signed_in(create_server(team.workspace), "desk"), now()

    def at(minutes, cause="calls-view.value"):
        monkeypatch.setattr(sessions, "now", lambda: start + timedelta(minutes=minutes))
        return browser.post(CALLBACKS, json={"changedPropIds": [cause]}).status_code != 401

    assert [at(25), at(50), at(75, "calls-poll.n_intervals"), at(79, "calls-changed.data")] == [True] * 4
    assert browser.get("/alive").status_code == 200
    assert not at(81)
    monkeypatch.undo()
    browser = signed_in(browser.application, "desk")
    assert [at(minutes) for minutes in range(25, 750, 25)] == [True] * 28 + [False]


def test_guessing_is_throttled_without_locking_out_a_colleague(team, monkeypatch):
    browser = create_server(team.workspace).test_client()
    assert [attempt(browser, password="wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert attempt(browser).status_code == 429
    assert attempt(browser, address="10.0.0.2").status_code == 303
    many = [attempt(browser, "admin", "wrong", f"10.1.0.{k}").status_code for k in range(21)]
    assert many == [401] * 20 + [429]
    assert [attempt(browser, f"no{k}", address="10.2.0.1").status_code for k in range(51)] == [401] * 50 + [
        429
    ]
    later = now() + timedelta(minutes=16)
    monkeypatch.setattr(sessions, "now", lambda: later)
    assert attempt(browser, "admin").status_code == 303
    assert "no49" not in audit.trail(team.workspace, team.actor).to_csv()


def test_signing_in_leads_only_to_riskmaps_own_pages_and_only_from_them(team):
    server = create_server(team.workspace)
    assert (
        server.test_client().get("/calls?study=clinic").location == "/sign-in?next=%2Fcalls%3Fstudy%3Dclinic"
    )
    for onward, wanted in (
        ("/calls%3Fstudy=clinic", "/calls?study=clinic"),
        ("//other.example", "/"),
        ("https://other.example", "/"),
        ("/%5Cother.example", "/"),
    ):
        assert attempt(server.test_client(), onward=onward).location == wanted
    for headers in ({"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert attempt(server.test_client(), headers=headers).status_code == 403
    assert attempt(server.test_client(), headers={"Origin": "http://localhost"}).status_code == 303


def test_a_password_is_changed_only_by_someone_who_knows_it(team):
    server, new = create_server(team.workspace), "another long phrase to keep"
    browser, elsewhere = signed_in(server, "desk"), signed_in(server, "desk")
    assert browser.post("/password", data={"password": "wrong", "new": new, "again": new}).status_code == 400
    assert browser.post("/password", data={"password": PASSWORD, "new": new, "again": new}).status_code == 303
    assert (inside(browser), inside(elsewhere)) == (True, False)
    assert [attempt(elsewhere, password=word).status_code for word in (PASSWORD, new)] == [401, 303]


def test_behind_a_proxy_the_cookie_is_secure_and_the_address_is_the_users(team, monkeypatch):
    monkeypatch.setenv("RISKMAP_PUBLIC_URL", PUBLIC)
    browser = create_server(team.workspace, local_host="127.0.0.1").test_client()
    proxied = {"Host": "clinic.example", "X-Forwarded-For": "6.6.6.6, 10.9.8.7"}
    for path in ("/riskmap/sign-in", "/sign-in"):
        answer = browser.post(path, data={"name": "desk", "password": PASSWORD}, headers=proxied)
        cookie = answer.headers["Set-Cookie"]
        assert (answer.location, cookie[:9]) == ("/riskmap/", "__Secure-")
        assert cookie.split("; ")[1:] == ["Secure", "HttpOnly", "Path=/riskmap", "SameSite=Lax"]
    assert answer.headers["Strict-Transport-Security"].startswith("max-age=")
    assert audit.trail(team.workspace, team.actor)["address"][0] == "10.9.8.7"
    assert browser.get("/health", headers={"Host": "other.example"}).status_code == 400
    monkeypatch.setenv("RISKMAP_PUBLIC_URL", "http://clinic.example")
    with pytest.raises(UserError, match=r"RISKMAP_PUBLIC_URL is wrong\. Give an https"):
        create_server(team.workspace)


def test_the_trail_has_views_exports_imports_and_policies_and_the_log_has_no_patient(
    team, riskmap, patients, tmp_path, caplog, monkeypatch
):
    browser, where = signed_in(create_server(team.workspace), "desk"), ("--workspace", team.workspace.root)
    first = patients.query("practice == 'North' and ill.isna()").sort_values("age")["id"].iloc[-1]
    browser.get("/download?study=clinic&what=calls&format=html")
    browser.get("/download?study=clinic").close()
    riskmap("adopt", "clinic", "--at", 0.2, "--reason", "Why", "--by", "officer", *where)
    patients[1:].to_csv(tmp_path / "next.csv", index=False)
    riskmap("refresh", "clinic", tmp_path / "next.csv", "--by", "scheduler", *where)
    found = [(r["who"], r["action"]) for r in riskmap("audit", *where)["records"]]
    assert found[:6] == [
        ("scheduler", "imported"),
        ("officer", "adopted"),
        ("desk", "exported"),
        ("desk", "viewed"),
        ("desk", "exported"),
        ("desk", "signed in"),
    ]
    assert [r["who"] for r in riskmap("audit", first, *where)["records"]] == ["desk"]

    monkeypatch.setattr(
        "app.downloads.rows_of", lambda study, _: int(study.people.frame["phone"].iloc[0] + "x")
    )
    with caplog.at_level(logging.ERROR):
        assert browser.get("/download?study=clinic").status_code == 500
    assert ("ValueError" in caplog.text, "07700" in caplog.text) == (True, False)


def test_single_sign_on_lets_in_only_a_verified_address_that_has_an_account(team, tmp_path, monkeypatch):
    needs(provider.installed(), "glewlwyd")
    known = {
        "officer": {"email": "Officer@example.org", "email_verified": True},
        "unverified": {"email": "desk@example.org", "email_verified": False},
        "stranger": {"email": "stranger@example.org", "email_verified": True},
        "successor": {"email": "officer@example.org", "email_verified": True},
    }
    for name, role in (("officer@example.org", Role.OFFICER), ("desk@example.org", Role.CLINICIAN)):
        accounts.add(team, name, role, (), None)
    with provider.provider(tmp_path / "provider", "http://localhost/sign-in/callback", known) as real:
        for name, value in (
            ("ISSUER", real.issuer),
            ("CLIENT_ID", real.client_id),
            ("CLIENT_SECRET", real.client_secret),
        ):
            monkeypatch.setenv(f"RISKMAP_OIDC_{name}", value)
        server = create_server(team.workspace)

        def come_back(user):
            browser = server.test_client()
            return browser, real.sign_in(browser.get("/sign-in/start?next=/policy").location, user)

        browser, back = come_back("officer")
        assert server.test_client().get(back).status_code == 401  # in a browser that did not start it
        assert browser.get(back).location == "/policy"
        with browser.get("/download?study=clinic") as rows:
            assert (rows.status_code, "phone" in rows.text) == (200, False)
        for user, words in (
            ("unverified", "not verified"),
            ("stranger", "no account"),
            ("successor", "no account"),
        ):
            browser, back = come_back(user)
            assert words in browser.get(back).text
            assert not inside(browser)
        assert attempt(browser, "officer@example.org", "").status_code == 401
    assert "did not work" in create_server(team.workspace).test_client().get("/sign-in/start").text
