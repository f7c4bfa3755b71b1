import weakref

import pandas as pd
import pytest

from core import worker
from core.analysis.risks import TRAIN
from core.workspace import jobs
from core.workspace.jobs import State
from core.workspace.supervisor import Supervisor
from tests.support import table_of, wait_for


@pytest.fixture
def study(scope, patients):
    return scope.add_version("s", table_of(patients, outcome="ill"), source="")


def test_the_worker_lets_go_of_a_large_table(own_clinic, monkeypatch):
    study = own_clinic.study("clinic")
    table = weakref.ref(study.again().rows)
    worker._let_go()
    assert table() is not None
    monkeypatch.setattr(worker, "KEPT_BYTES", 1_000)
    worker._let_go()
    assert table() is None


def test_a_job_survives_one_killed_worker_and_fails_visibly_after_two(study, tmp_path, monkeypatch):
    (tmp_path / "core").mkdir()
    (tmp_path / "core" / "__init__.py").write_text("raise SystemExit('the wrong core')")
    monkeypatch.chdir(tmp_path)
    supervisor = Supervisor(study.workspace)

    def kill_once_running():
        wait_for(lambda: supervisor.status(study, TRAIN).state == State.RUNNING)
        supervisor.process.kill()
        supervisor.process.wait()

    try:
        with study.workspace.lock(f"train-{study.version.id}"):  # holds the job at its start
            supervisor.submit(study, TRAIN)
            kill_once_running()
            kill_once_running()
            assert "worker stopped" in supervisor.status(study, TRAIN).message
            supervisor.submit(study, TRAIN)
            kill_once_running()
        wait_for(lambda: supervisor.status(study, TRAIN).state not in jobs.UNFINISHED)
        assert supervisor.status(study, TRAIN).state == State.DONE
        assert study.model is not None
    finally:
        supervisor.stop()
    assert supervisor.process.returncode == 0


def test_asking_twice_makes_one_job_and_cancelling_stops_it(study):
    jobs.enqueue(study, TRAIN)
    jobs.enqueue(study, TRAIN)
    job = jobs.claim(study.workspace)
    assert jobs.claim(study.workspace) is None
    jobs.cancel(study, TRAIN)
    worker.run(study.workspace, job)
    assert (jobs.latest(study, TRAIN).state, study.model) == (State.CANCELLED, None)


def run_one(study):
    jobs.enqueue(study, TRAIN)
    worker.run(study.workspace, jobs.claim(study.workspace))
    return jobs.latest(study, TRAIN)


def test_a_job_that_cannot_be_done_says_why(scope):
    job = run_one(
        scope.add_version(
            "s", table_of(pd.DataFrame({"x": [1, 5, 2], "y": [0, 1, 0]}), outcome="y"), source=""
        )
    )
    assert job.state == State.FAILED
    assert "1 case among 3 people" in job.message


def test_an_unexpected_failure_keeps_values_out_of_the_log(study, monkeypatch, caplog):
    monkeypatch.setitem(
        worker.TASKS, TRAIN, lambda study, *_: float(study.people.frame["phone"].iloc[0] + "x")
    )
    assert run_one(study).state == State.FAILED
    assert "ValueError" in caplog.text
    assert "07700900000" not in caplog.text
