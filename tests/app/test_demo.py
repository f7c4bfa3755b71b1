"""The public demo's sandboxes and limits."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from app.access.public import AT_WORK_FROM_ONE, MOST_FROM_ONE, Turns
from app.factory import PAGES, create_demo
from app.preparing import prepare
from core.analysis import policy
from core.analysis.calls.line import Line
from core.data.cohort import EVERYONE, Cohort
from core.data.conditions import Condition
from core.demo import sandbox
from core.demo.public import VISITOR, open_demo, visitor_scope
from core.demo.sandbox import Sandbox
from core.errors import UserError
from core.workspace import jobs
from core.workspace.cohorts import PUBLIC_COHORTS, name_cohort, named_cohort, named_cohorts, save_cohort
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.client import CALLBACKS, Client
from tests.support import quiet, wait_for


@pytest.fixture
def shared(demo, tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("sandboxes", "locks", "drafts", "maps")
    root = shutil.copytree(os.environ["RISKMAP_DEMO_WORKSPACE"], tmp_path / "demo", ignore=ignored)
    monkeypatch.setenv("RISKMAP_DEMO_WORKSPACE", str(root))
    workspace = open_demo(root, quiet)
    with workspace.write() as session:
        session.query(jobs.JobRecord).delete()
    return workspace


def visitor(shared, token="a-1"):
    return visitor_scope(Sandbox(shared, token), token[0]).study("network")


def adopt(study):
    policy.adopt(study, Line(model=1, threshold=0.3), "x" * 2_000, seen=study.policy_number)


def test_the_demo_never_opens_a_real_workspace_nor_a_command_the_demo(clinic, shared, monkeypatch):
    with pytest.raises(UserError, match="holds the public demo"):
        Workspace(shared.root, create=True)
    before = sorted(clinic.workspace.root.rglob("*"))
    monkeypatch.setenv("RISKMAP_DEMO_WORKSPACE", str(clinic.workspace.root))
    with pytest.raises(UserError, match="never opens"):
        create_demo()
    assert sorted(clinic.workspace.root.rglob("*")) == before
    assert not Path(os.environ["RISKMAP_WORKSPACE"]).exists()


def test_a_sandbox_is_its_visitors_own_and_expires(shared):
    old = Cohort(conditions=(Condition(column="age", op=">", value=77),))
    adopt(first := visitor(shared))
    name_cohort(first, "Mine", old)
    other = visitor(shared, "a-2")
    assert (first.again().policy_number, other.policy, "Mine" in named_cohorts(other)) == (1, None, False)
    assert other.cohort(save_cohort(first, old)) == old  # a link can still be shared
    assert not other.workspace.folder.exists()
    long_ago = time.time() - sandbox.IDLE_SECONDS - 1
    os.utime(first.workspace.folder, (long_ago, long_ago))
    first.workspace.visit(active=True)
    assert first.again().policy is None
    assert list((shared.root / "sandboxes").iterdir()) == []


def test_what_visitors_can_store_is_bounded(shared, monkeypatch):
    monkeypatch.setattr(sandbox, "MOST_FROM_ONE", 3)
    monkeypatch.setattr(sandbox, "MOST_PAGES", 60)
    monkeypatch.setitem(PUBLIC_COHORTS, "kept", 5)
    for token in ("a-1", *(f"b-{k}" for k in range(6))):
        adopt(visitor(shared, token))
    assert sorted(path.name for path in (shared.root / "sandboxes").iterdir()) == ["a-1", "b-3", "b-4", "b-5"]
    study = visitor(shared)
    with pytest.raises(UserError, match="sandbox is full"):
        [adopt(study.again()) for _ in range(200)]
    keys = [save_cohort(study, EVERYONE.with_ids("excluded", [str(k)])) for k in range(8)]
    assert study.cohort(keys[-1])
    assert named_cohort(study, "Practice P01")
    with pytest.raises(UserError, match="not in this study"):
        study.cohort(keys[0])
    with pytest.raises(UserError, match="too long a list"):
        save_cohort(study, EVERYONE.with_ids("only", map(str, range(20_000))))


def test_jobs_are_shared_bounded_and_taken_in_turns(shared):
    greedy, other = visitor(shared, "a-1"), visitor(shared, "b-1")
    for k in range(6):
        jobs.enqueue(greedy, "try", str(k))
    with pytest.raises(UserError, match="enough to do"):
        jobs.enqueue(greedy, "try", "6")
    with pytest.raises(UserError, match="enough to do"):  # new cookies do not help
        [jobs.enqueue(visitor(shared, f"a-{k}"), "try", f"more {k}") for k in range(2, 12)]
    for arguments in ("0", "theirs"):
        jobs.enqueue(other, "try", arguments)
    with pytest.raises(UserError, match="Somebody else"):
        jobs.cancel(greedy, "try", "theirs")
    assert [jobs.claim(shared).arguments for _ in range(3)] == ["0", "theirs", "more 2"]


def test_one_address_cannot_take_every_thread():
    turns = Turns()
    with ThreadPoolExecutor(MOST_FROM_ONE) as pool:
        asked = [pool.submit(turns.take, "greedy") for _ in range(MOST_FROM_ONE)]
        wait_for(lambda: turns._present["greedy"] == MOST_FROM_ONE)
        assert (turns.take("greedy"), turns.take("other")) == (False, True)
        for given in range(MOST_FROM_ONE):
            wait_for(
                lambda given=given: (
                    sum(own.done() for own in asked) == min(MOST_FROM_ONE, given + AT_WORK_FROM_ONE)
                )
            )
            turns.give_back("greedy")


def test_a_prepared_study_is_browsed_with_no_job_and_uploads_are_off(shared, monkeypatch):
    prepare(Scope(shared, VISITOR).study("undiagnosed"))
    monkeypatch.setenv("RISKMAP_DEMO_JOBS", "false")
    browser, answers = create_demo().test_client(), []

    def post(bodies):
        answers.extend(found := [browser.post(CALLBACKS, json=body) for body in bodies])
        return [answer.json if answer.status_code == 200 else None for answer in found]

    client = Client(lambda path: browser.get(path).json, post)
    for page in PAGES:
        client.open(page.path, "?study=undiagnosed")
    assert not [
        answer.text for answer in answers if "too small" in answer.text or "went wrong" in answer.text
    ]
    men = named_cohorts(visitor_scope(Sandbox(shared, "a-1")).study("undiagnosed"))["Men"]
    client.open("/models", f"?study=undiagnosed&cohort={men}")
    client.set("models-basis", value=men)
    assert "too small" in client.value("contest-message")
    assert browser.post("/upload", json={"name": "p.csv", "size": 9}).status_code == 403
