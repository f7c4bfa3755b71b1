import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import dask.config
import pandas as pd
import pytest

from core import cluster as connecting
from core.demo.population import people
from core.errors import ClusterError
from core.parallel import SCHEDULER, on_cluster
from tests.cluster import cluster
from tests.support import free_port, wait_for


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(riskmap, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(SCHEDULER, "")
    everyone = people(9_000, seed=3).drop(columns=["true_diabetes", "true_aki", "aki", "liver_fat"])
    everyone[:6_000].to_csv("first.csv", index=False)
    everyone[3_000:].to_parquet("later", partition_cols=["sex", "smoker"])

    def work(name, *where):
        at = ("--workspace", name, *where)
        riskmap("import", "first.csv", "--study", "s", "--outcome", "diabetes", "--workspace", name)
        trained, panels = riskmap("train", "s", *at), riskmap("panels", "s", "--tests", "SCr,SK,HGB", *at)
        riskmap("score", "s", "later", "--out", f"{name}.parquet", *at)
        return trained, panels["groups"], riskmap("models", "s", "--model", "logistic", *at)

    here = work("here")
    with cluster(tmp_path, workers=2) as (address, client, processes), ThreadPoolExecutor() as beside:
        (victim,) = (at for at, w in client.scheduler_info()["workers"].items() if w["name"] == "w0")

        def kill_at_work():
            held = wait_for(lambda: client.processing()[victim])
            processes["w0"].kill()
            return held

        client.get_task_stream()
        killed = beside.submit(kill_at_work)
        there = work("there", "--scheduler", address)
        ran = wait_for(lambda: len(tasks := client.get_task_stream()) >= 5 + 7 + 2 * 4 + 5 and tasks)

        monkeypatch.setattr(connecting, "code_key", lambda: "another version")
        with pytest.raises(ClusterError, match="this version of Riskmap"):
            list(on_cluster([os.getpid]))

    assert {task["key"] for task in ran if task["worker"] != victim} & set(killed.result())
    assert there == here
    pd.testing.assert_frame_equal(
        pd.read_parquet("there.parquet"), pd.read_parquet("here.parquet"), check_exact=True
    )


def test_tls_is_spoken_and_a_cluster_that_fails_is_named(tmp_path, monkeypatch):
    key, certificate = str(tmp_path / "key.pem"), str(tmp_path / "certificate.pem")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=riskmap -keyout"
    subprocess.run([*make.split(), key, "-out", certificate], check=True, capture_output=True)
    settings = {"ca_file": certificate}
    for role in ("scheduler", "worker", "client"):
        settings |= {f"{role}.cert": certificate, f"{role}.key": key}
    for name, value in settings.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{name.upper().replace('.', '__')}", value)
    monkeypatch.setattr(connecting, "WORKERLESS_SECONDS", 0.2)
    with (
        dask.config.set({f"distributed.comm.tls.{name}": value for name, value in settings.items()}),
        cluster(tmp_path, workers=1, scheme="tls") as (address, _, processes),
    ):
        monkeypatch.setenv(SCHEDULER, address)
        assert list(on_cluster([os.getpid])) == [processes["w0"].pid]
        with pytest.raises(ClusterError, match="has no worker"):
            list(on_cluster([lambda: os._exit(1)]))


def test_no_values_are_sent_in_the_clear_or_to_nowhere(monkeypatch):
    monkeypatch.setattr(connecting, "CONNECT_SECONDS", 0.2)
    monkeypatch.setenv(SCHEDULER, f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(ClusterError, match="Cannot reach"):
        list(on_cluster([os.getpid]))
    monkeypatch.setattr(connecting, "Client", lambda *_, **__: pytest.fail("It tried to connect"))
    for address in ("tcp://cluster.invalid:8786", "cluster.invalid:8786", "tcp://127.0.0.1.invalid:1"):
        monkeypatch.setenv(SCHEDULER, address)
        with pytest.raises(ClusterError, match="tls://HOST:PORT"):
            list(on_cluster([os.getpid]))
