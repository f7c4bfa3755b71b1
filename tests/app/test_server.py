import io
import re

import pytest

from app.factory import create_server
from tests.support import read_csv


@pytest.fixture(scope="module")
def client(clinic):
    return create_server(clinic.workspace, local_host="127.0.0.1").test_client()


@pytest.mark.parametrize("path", ["/", "/health", "/_dash-layout", "/_dash-dependencies", "/assets/base.css"])
def test_only_a_loopback_host_is_answered(client, path):
    for host in ("localhost:8050", "127.0.0.1:8050", "[::1]:8050"):
        assert client.get(path, headers={"Host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example:8050", "[:"):
        assert client.get(path, headers={"Host": host}).status_code == 400


def test_everything_else_is_denied(client):
    assert {client.get(path).status_code for path in ("/nothing", "/_mcp", "/_reload-hash")} == {404}
    assert all(part in client.get("/nothing").text for part in ("Page not found", "base.css", 'href="/"'))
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


def test_another_site_can_neither_upload_nor_start_a_download(client):
    foreign = {"Sec-Fetch-Site": "cross-site"}
    for method, path in (("POST", "/upload"), ("PUT", "/upload"), ("GET", "/download?study=clinic")):
        assert client.open(path, method=method, headers=foreign).status_code == 403


def test_an_upload_reaches_no_folder_but_its_own(client):
    answer = client.put("/upload?upload=../studies&file=x", data="x")
    assert (answer.status_code, "This review is over" in answer.json["message"]) == (400, True)
    assert client.post("/upload", data="{").status_code == 400


def test_a_download_leaves_no_copy(client, clinic, patients):
    with client.get("/download?study=clinic") as answer:
        assert read_csv(io.BytesIO(answer.data))["id"].tolist() == patients["id"].tolist()
    assert list(clinic.workspace.drafts_folder.iterdir()) == []
