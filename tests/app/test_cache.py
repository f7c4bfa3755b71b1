import json
import multiprocessing
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import redis

from app.cache import MAX_ENTRIES, PRUNED_EVERY, cache, cached
from app.factory import create_server
from core.analysis.lists import Pick, listing
from core.analysis.selection import Census, census
from core.data.cohort import EVERYONE
from core.workspace import memory
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from tests.support import free_port, needs, table_of, wait_for


@pytest.fixture
def redis_server(tmp_path, monkeypatch):
    needs(shutil.which("redis-server"), "redis-server")
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        wait_for(lambda: b"Ready to accept" in process.stdout.readline())
        monkeypatch.setenv("RISKMAP_REDIS_URL", f"redis://127.0.0.1:{port}")
        yield process, redis.Redis(port=port)
        process.kill()


def slow_census(study) -> Census:
    with study.workspace.path(study.record.id, "asked").open("a") as asked:
        asked.write(f"{study.version.number}")
    time.sleep(0.3)
    return census(study, EVERYONE)


def ask_together(root, barrier, answers):
    workspace = Workspace(root)
    server = create_server(workspace, local_host="localhost")

    def ask(version):
        with server.app_context():
            return version, cached(slow_census, Scope(workspace).study("s", version)).cases

    barrier.wait()
    with ThreadPoolExecutor(10) as pool:
        answers.put(set(pool.map(ask, [1, 2] * 5)))


@pytest.mark.parametrize("kept_in", ["files", "redis"])
def test_ten_people_on_two_workers_cause_one_computation_of_each_result(scope, patients, kept_in, request):
    if kept_in == "redis":
        request.getfixturevalue("redis_server")
    changed, cases = patients.copy(), patients["ill"].sum()
    changed.loc[patients.index[patients["ill"] == 0][700], "ill"] = 1
    for frame in (patients, changed):
        study = scope.add_version("s", table_of(frame, outcome="ill"), source="")
    spawn = multiprocessing.get_context("spawn")
    given = (scope.workspace.root, spawn.Barrier(2), answers := spawn.Queue())
    (other := spawn.Process(target=ask_together, args=given)).start()
    ask_together(*given)
    assert [answers.get(timeout=60) for _ in range(2)] == [{(1, cases), (2, cases + 1)}] * 2
    other.join()
    assert sorted(study.path("asked").read_text()) == ["1", "2"]


def test_a_file_is_json_and_a_damaged_one_is_a_miss(own_clinic, patients):
    study = own_clinic.study("clinic")
    with create_server(study.workspace, local_host="localhost").app_context():
        cached(census, study, EVERYONE)
        for entry in study.workspace.cache_folder.iterdir():
            expiry, body = entry.read_bytes()[:4], entry.read_bytes()[4:]
            assert json.loads(body)
            entry.write_bytes(expiry + body[:-3])
        assert cached(census, study, EVERYONE).cases == patients["ill"].sum()


def test_the_oldest_files_go(own_clinic):
    with create_server(own_clinic.workspace, local_host="localhost").app_context():
        for k in range(MAX_ENTRIES + 3 * PRUNED_EVERY):
            cache.set(str(k), "kept")
        assert (cache.get("0"), cache.get(str(k))) == (None, "kept")
    assert len(list(own_clinic.workspace.cache_folder.iterdir())) <= MAX_ENTRIES + PRUNED_EVERY


def test_redis_sees_no_patient_and_answers_are_right_when_it_is_altered_lost_or_down(
    own_clinic, redis_server
):
    (process, store), study, pick = redis_server, own_clinic.study("clinic"), Pick(among="callable")
    right = listing(study, EVERYONE, pick, 0)
    with create_server(study.workspace, local_host="localhost").app_context():
        for harm in (lambda: None, lambda: store.set(store.randomkey(), b"!not a pickle"), store.flushall):
            harm()
            assert cached(listing, study, EVERYONE, pick, 0) == right
            (key,) = store.keys()
            assert 0 < store.ttl(key) <= 24 * 60 * 60
            assert b"risk" not in store.get(key)
        process.kill()
        process.wait()
        assert [cached(listing, study, EVERYONE, pick, 0) for _ in range(2)] == [right] * 2
    assert list(study.workspace.cache_folder.iterdir()) == []


def test_memory_is_bounded_in_bytes_and_a_shared_array_counts_once(monkeypatch):
    monkeypatch.setattr(memory._kept, "most_bytes", 30 * 2**20)
    memory._kept.clear()
    made, table = [], np.zeros(20 * 2**17)

    def ask(key, make):
        return memory.remember("study", str(key), lambda: made.append(key) or make())

    for key in [*range(40)] * 2:
        ask(key, lambda: {"table": table})
    assert made == [*range(40)]
    for key in range(100, 200):
        ask(key, lambda: np.ones(2**17))
    assert len(memory._kept) == 30


def test_a_table_over_the_limit_keeps_what_is_worked_out_from_it(monkeypatch):
    monkeypatch.setattr(memory._kept, "most_bytes", 2**20)
    memory._kept.clear()
    made = []
    for key, size in [*enumerate([40, *[1] * 30])] * 2:
        memory.remember("study", str(key), lambda size=size: made.append(size) or np.ones(size * 2**17))
    assert len(made) == 31
