import io
import json
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import pytest

from app.cache import cached
from app.context import services
from app.factory import create_app, create_demo
from core.analysis.selection import Census, census
from core.data.cohort import EVERYONE
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer
from tests.support import RISKMAP, read_csv, serving, table_of


@pytest.fixture(scope="module")
def client(clinic):
    return create_app(clinic, local_host="127.0.0.1").test_client()


@pytest.mark.parametrize("path", ["/", "/health", "/_dash-layout", "/_dash-dependencies", "/assets/base.css"])
def test_only_a_loopback_host_is_answered(client, path):
    for host in ("localhost:8050", "127.0.0.1:8050", "[::1]:8050"):
        assert client.get(path, headers={"Host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example:8050", "[:"):
        assert client.get(path, headers={"Host": host}).status_code == 400


def test_everything_else_is_denied(client):
    assert {client.get(path).status_code for path in ("/nothing", "/_mcp", "/_reload-hash")} == {404}
    assert (
        client.post("/_dash-update-component", json={}, headers={"Sec-Fetch-Site": "cross-site"}).status_code
        == 403
    )
    assert client.post("/_dash-update-component", json="x" * 2**24).status_code == 413


def test_a_page_names_no_other_host_and_holds_no_data(client):
    page = client.get("/")
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page.text)
    assert len(addresses) > 10
    assert all(re.match("/[^/]", address) for address in addresses)
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert 'clinic"' not in page.text + client.get("/_dash-layout").text


def test_the_demo_shows_only_the_bundled_studies(demo, patients, tmp_path, monkeypatch):
    monkeypatch.setenv("RISKMAP_DEMO_WORKSPACE", str(shutil.copytree(demo.workspace.root, tmp_path / "demo")))
    Scope(Workspace(tmp_path / "demo")).add_version("private", table_of(patients, outcome="ill"), source="")
    with create_demo().app_context():
        assert [record.name for record in services().scope.studies()] == [
            "diabetes",
            "undiagnosed",
            "liver",
            "network",
            "kidney",
        ]
    assert not Path(os.environ["RISKMAP_WORKSPACE"]).exists()


def test_a_result_is_computed_once_kept_as_json_and_keyed_on_content(scope, patients):
    server, asked = create_app(scope, local_host=None), []
    changed = patients.copy()
    changed.loc[patients.index[patients["ill"] == 0][700], "ill"] = 1
    first, second = (
        scope.add_version("s", table_of(f, outcome="ill"), source="") for f in (patients, changed)
    )

    def slow_census(study) -> Census:
        asked.append(study.version.number)
        time.sleep(0.1)
        return census(study, EVERYONE)

    def ask(study):
        with server.app_context():
            return cached(slow_census, study).cases

    with ThreadPoolExecutor(8) as pool:
        assert (
            list(pool.map(ask, [first, second] * 4)) == [patients["ill"].sum(), patients["ill"].sum() + 1] * 4
        )
    assert sorted(asked) == [1, 2]

    for entry in scope.workspace.cache_folder.iterdir():
        expiry, body = entry.read_bytes()[:4], entry.read_bytes()[4:]
        assert json.loads(body)
        entry.write_bytes(expiry + body[:-3])
    assert ask(first) == patients["ill"].sum()


def test_the_procfile_serves_the_demo(demo, tmp_path):
    command = (Path(__file__).parents[2] / "Procfile").read_text().removeprefix("web: ")
    path = f"{Path(RISKMAP).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PORT": "0", "HOST": "127.0.0.1", "PATH": path}
    with serving(["sh", "-c", f"exec {command}"], tmp_path / "log", env=environment, cwd=tmp_path) as address:
        assert json.load(urlopen(f"{address}/health", timeout=60)) == {"status": "ok"}


def test_another_site_can_neither_upload_nor_start_a_download(client):
    foreign = {"Sec-Fetch-Site": "cross-site"}
    for method, path in (("POST", "/upload"), ("PUT", "/upload"), ("GET", "/download?study=clinic")):
        assert client.open(path, method=method, headers=foreign).status_code == 403


def test_an_upload_reaches_no_folder_but_its_own(client):
    answer = client.put("/upload?upload=../studies&file=x", data="x")
    assert (answer.status_code, "This review is over" in answer.json["message"]) == (400, True)
    assert client.post("/upload", data="{").status_code == 400


def test_a_download_holds_only_what_its_viewer_may_see_and_leaves_no_copy(clinic, patients):
    viewer = Viewer(practices=("North",), contact_details=False)
    limited = create_app(Scope(clinic.workspace, viewer), local_host=None).test_client()
    with limited.get("/download?study=clinic") as answer:
        rows = read_csv(io.BytesIO(answer.data))
    assert rows["id"].tolist() == patients.query("practice == 'North'")["id"].tolist()
    assert "phone" not in rows
    assert list(clinic.workspace.drafts_folder.iterdir()) == []
    assert "owner" in limited.post("/upload", json={"name": "p.csv", "size": 9}).json["message"]
