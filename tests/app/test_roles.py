"""Every route and callback, as nobody, as each role, and as a clinician of another practice.

An administrator's requests are recorded as the pages make them, with every control used once. Then everyone
else sends the very same requests, after the administrator's answers have filled the caches.
"""

import json
import re
import sqlite3
from contextlib import closing
from io import BytesIO
from urllib.parse import urlencode
from zipfile import ZipFile

import numpy as np
import pytest

from app.factory import PAGES, create_server
from core.analysis import policy, review
from core.analysis.calls import working
from core.analysis.calls.line import Line
from core.analysis.labs import uploads as lab_uploads
from core.analysis.patient.subject import Subject
from core.analysis.refresh import adding
from core.analysis.risks import risks, train
from core.data.cohort import EVERYONE
from core.data.columns import Role
from core.screening.entries import Edit
from core.workspace import accounts
from core.workspace.cohorts import name_cohort, named_cohorts
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from core.workspace.supervisor import Supervisor
from core.workspace.uploads import Upload
from tests.client import CALLBACKS, Client, key_of, outputs_of
from tests.support import PASSWORD, quiet, sheet_of, signed_in, simulated_patients, table_of

OTHERS, CONTACT = r"SOUTH\d+", r"077009\d{5}|Evenings only|Cottage \w+"
DECISIONS = ("studies", "versions", "models", "policies", "calls", "cohort_names", "lab_tests", "accounts")
ACCOUNTS = {
    "clinician": ("clinician", (), {"calls"}, None),
    "north": ("clinician", ["north"], {"calls"}, OTHERS),
    "officer": ("officer", (), {"policies", "models", "cohort_names"}, CONTACT),
}
"""Role, practices, the tables that they may change, and what they must never be sent."""
TYPED = {
    "adopt-reason": "A reason",
    "entry-note": "A note",
    "place-ids": "SOUTH1",
    "assign-to": "Desk",
    "rename-name": "Renamed",
    "account-name": "new",
    "account-secret": PASSWORD,
    "named-name": "Mine",
}


def people(count):
    frame = simulated_patients(900)[:count]
    south = (frame["age"] > 50) | (frame.index < 3)
    return frame.assign(
        practice=np.where(south, "South", "North"),
        id=np.where(south, "SOUTH", "N") + frame.index.astype(str),
        remarks=[f"Cottage no{k} by the lane" for k in range(count)],
        creatinine=(80 + frame["age"] / 2 + frame.index % 11).where(frame.index % 5 > 0),
    )


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    scope = Scope(Workspace(tmp_path_factory.mktemp("team"), create=True))
    table = table_of(
        people(600), outcome="ill", negatives_callable=True, roles=(("practice", Role.PRACTICE),)
    )
    train(study := scope.add_version("s", table, source="simulated"), quiet)
    policy.adopt(study, Line(model=1, threshold=0.1), "To start", seen=None)
    working.record(
        Subject(study, int(np.where(study.people.callable, risks(study), 0).argmax())),
        Edit(note="Evenings only"),
    )
    later = adding.refresh(scope, study, adding.read_extract(study, sheet_of(people(900)[1:])), "next")
    name_cohort(later, "Some", EVERYONE.with_ids("excluded", ["SOUTH2"]))
    accounts.add(scope, "admin", accounts.Role.ADMIN, (), PASSWORD)
    for name, (role, practices, *_) in ACCOUNTS.items():
        accounts.add(scope, name, accounts.Role(role), practices, PASSWORD)
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in ((Supervisor, "_revive"), (Workspace, "purge"), (Upload, "discard")):
            patch.setattr(owner, name, lambda *_: None)
        yield scope, create_server(scope.workspace)


class Sender:
    """Sends a request, says which decisions it changed, and puts them back."""

    def __init__(self, team, name):
        scope, server = team
        self.browser = signed_in(server, name) if name else server.test_client()
        self.live, self.saved = sqlite3.connect(scope.workspace.database.path), sqlite3.connect(":memory:")
        self.live.backup(self.saved)
        self.before = self._decisions()

    def send(self, method, path, body=None):
        with self.browser.open(path, method=method, json=body) as answer:
            answer.get_data()
        changed = {table for table, rows in self._decisions().items() if rows != self.before[table]}
        if changed:
            self.saved.backup(self.live)
        return answer, changed

    def _decisions(self):
        return {table: self.live.execute(f"SELECT * FROM {table}").fetchall() for table in DECISIONS}


@pytest.fixture(scope="module")
def recorded(team):
    """The administrator's requests, each with its answer's text and what it changed."""
    (scope, server), admin, sent = team, Sender(team, "admin"), {}

    def post(bodies):
        for body in bodies:
            answer, changed = admin.send("POST", CALLBACKS, body)
            sent[json.dumps(body)] = ("POST", CALLBACKS, body, answer.text, changed)
            yield answer.json if answer.status_code == 200 else None

    def uploaded(start, frame):
        text = frame.to_csv(index=False).encode()
        upload, file = start(scope, "p.csv", len(text), "s")
        upload.path(file).write_bytes(text)
        return "/import", f"?upload={upload.token}"

    results = people(60).assign(test="K", value=4.2)[["id", "test", "value"]]
    places = [(page.path, "?study=s") for page in PAGES]
    places += [("/cohorts", f"?study=s&cohort={named_cohorts(scope.study('s'))['Some']}")]
    places += [uploaded(review.start, people(200)), uploaded(lab_uploads.start, results)]
    client = Client(lambda path: admin.browser.get(path).json, post)
    for place in places:
        client.open(*place)
        used = set()
        while fresh := [
            (c, body)
            for c in client.callbacks
            if c["output"] not in used
            for body in list(client.bodies(c))[:2]
        ]:
            for callback, body in fresh:
                used.add(callback["output"])
                for cause in (given for given in body["inputs"] if isinstance(given, dict)):
                    use(client, callback, cause)
            for link in re.findall(r'"(/download[^"]*)"', json.dumps(list(client.props.values()))):
                sent[link] = ("GET", link, None, "", set())

    for more in ({}, {"what": "list", "pick": '{"among":"everyone"}'}, {"what": "calls", "format": "html"}):
        sent[link := "/download?" + urlencode({"study": "s"} | more)] = ("GET", link, None, "", set())
    reached = {body["output"] for _, _, body, *_ in sent.values() if body}
    for callback in (c for c in client.callbacks if c["output"] not in reached):
        blank = {part: [d | {"value": None} for d in callback[part]] for part in ("inputs", "state")}
        body = blank | {"output": callback["output"], "outputs": outputs_of(callback), "changedPropIds": []}
        sent[callback["output"]] = ("POST", CALLBACKS, body, "", set())
    for rule in server.url_map.iter_rules():
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}) if rule.rule != "/sign-out" else ():
            sent[method + rule.rule] = (method, re.sub("<[^>]*>", "x", rule.rule), None, "", set())
    sent["upload"] = ("POST", "/upload", {"name": "p.csv", "size": 9}, "", set())
    sent |= {page.path: ("GET", page.path, None, "", set()) for page in PAGES}
    return list(sent.values()), len(reached) / len(client.callbacks)


def use(client, callback, cause):
    """Press it, or send what the browser would for a press, and keep the answer unless it leaves the page."""
    key, prop = key_of(cause["id"]), cause["property"]
    for box, text in TYPED.items():
        client.props.get(box, {})["value"] = text
    if key in client.props and prop == "n_clicks":
        client.props[key][prop] = 1
    elif key in client.props and (buttons := client.having(key)):
        client.props[key][prop] = buttons[0]
    elif key == "picked-person":
        client.props[key][prop] = 1
    for body in client.bodies(callback):
        if cause["id"] in [given["id"] for given in body["inputs"] if isinstance(given, dict)]:
            for answer in client.post([body | {"changedPropIds": [f"{key}.{prop}"]}]):
                if "content" not in (answer or {}).get("response", {}):
                    client.apply(answer)


def test_the_walk_reaches_patients_and_changes_every_kind_of_decision(recorded):
    sent, reached = recorded
    assert reached > 0.9
    assert set().union(*(changed for *_, changed in sent)) >= set(DECISIONS)
    for secret, least in ((OTHERS, 8), (CONTACT, 4)):
        assert len({body["output"] for _, _, body, text, _ in sent if re.search(secret, text)}) >= least


def test_nobody_gets_anything_but_the_way_to_sign_in(team, recorded):
    nobody, statuses = Sender(team, None), {}
    for method, path, body, *_ in recorded[0]:
        answer, changed = nobody.send(method, path, body)
        assert not changed
        if answer.status_code not in (401, 404) and not answer.headers.get("Location", "").startswith(
            "/sign-in"
        ):
            statuses[method, path] = answer.status_code
    assert {path for _, path in statuses} <= {"/health", "/sign-in", "/_dash-component-suites/x/x"}


@pytest.mark.parametrize("name", ACCOUNTS)
def test_each_role_sees_and_changes_only_its_own(team, recorded, name):
    (_, practices, allowed, secret), sender = ACCOUNTS[name], Sender(team, name)
    sender.live.execute("DELETE FROM jobs").connection.commit()
    sender.live.backup(sender.saved)
    changes, patients, jobs = set(), 0, set()
    for method, path, body, *_ in recorded[0]:
        answer, changed = sender.send(method, path, body)
        changes |= changed
        jobs |= set(sender.live.execute("SELECT arguments FROM jobs"))
        text = readable(answer)
        patients += bool(re.search(r"\bN\d+", text))
        if secret:
            assert set(re.findall(secret, text)) <= set(re.findall(secret, json.dumps(body))), (path, body)
        assert "scrypt" not in text
        assert "signed in" not in text
        if path == "/upload":
            assert answer.status_code == 403
    assert changes == allowed
    assert patients > 3
    viewers = [json.loads(job)["viewer"] for (job,) in jobs if "viewer" in job]
    assert viewers
    assert all(viewer["practices"] == (practices or None) for viewer in viewers)


def readable(answer):
    if answer.data.startswith(b"PK"):
        with closing(ZipFile(BytesIO(answer.data))) as archive:
            return "".join(archive.read(name).decode("latin-1") for name in archive.namelist())
    return answer.data.decode("latin-1")
