import os

from core.parallel import AHEAD, on_cores


def test_a_process_that_is_held_to_one_core_of_many_starts_work_for_one(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _process: {0}, raising=False)
    made = []

    def pieces():
        for k in range(200):
            made.append(k)
            yield lambda k=k: k

    results = on_cores(pieces())
    assert next(results) == 0
    assert len(made) == AHEAD + 1
    assert list(results) == list(range(1, 200))
