"""Thirty clinicians on a team's server, while models train and a web worker is killed.

python -m benchmarks.load [USERS [SECONDS]]

Each has an account and acts every three seconds or so: a filter, a lasso, opening a patient, or recording a
call. An action is all the requests that the page would make for it, and is timed until the last is answered.
Every filter and lasso is new to the server. The users run on the same machine as the server.
"""

import http.client
import os
import random
import re
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import orjson

from core.analysis.plane import plane
from core.analysis.risks import risks, train
from core.base import unwatched
from core.data.cohort import Design
from core.data.columns import Role
from core.demo.population import people
from core.workspace import accounts, calls
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from core.workspace.study import Study
from tests.client import CALLBACKS, Client
from tests.support import PASSWORD, RISKMAP, serving, table_of

ROWS, PAUSE = 229_620, (2, 4)
UNTRAINED = 8
"""More than can be trained in the time, so that one is always training."""
ACTIONS = {"filter": 3, "lasso": 2, "patient": 4, "call": 1}
NUMBERS = ("age", "bmi", "waist", "systolic_bp")
SERVER = "-c python:app.gunicorn --bind 127.0.0.1:0"


@dataclass
class Results:
    seconds: dict[str, list[float]] = field(default_factory=lambda: {name: [] for name in ACTIONS})
    checks: list[Callable[[], bool]] = field(default_factory=list)
    """Run afterwards, so that they take nothing from the server."""
    written: list[tuple[str, str]] = field(default_factory=list)
    failures: list[tuple[float, float]] = field(default_factory=list)
    """When each request that failed was sent, and when it failed."""

    def line(self, name: str | None = None) -> tuple[float, str]:
        times = self.seconds[name] if name else [t for own in self.seconds.values() for t in own]
        middle, high = np.quantile(times, [0.5, 0.95])
        return (
            high,
            f"{len(times):,} actions, median {1000 * middle:.0f} ms, 95th percentile {1000 * high:.0f} ms",
        )


class User:
    def __init__(self, port: int, name: str, study: Study) -> None:
        self.port, self.name, self.study, self.cookie = port, name, study, ""
        self.random, self.pool, self.results = random.Random(name), ThreadPoolExecutor(6), Results()
        form = urlencode({"name": name, "password": PASSWORD}).encode()
        self.cookie = self.send("POST", "/sign-in", form, "x-www-form-urlencoded")[0].split(";")[0]
        self.map, self.calls = (Client(lambda path: self.send("GET", path)[1], self.post) for _ in range(2))

    def send(self, method: str, path: str, body: bytes | None = None, kind: str = "json") -> tuple[str, Any]:
        """On a new connection, as nginx makes them."""
        connection, sent = http.client.HTTPConnection("127.0.0.1", self.port), time.monotonic()
        try:
            connection.request(
                method, path, body, {"Cookie": self.cookie, "Content-Type": f"application/{kind}"}
            )
            answer = connection.getresponse()
            data = answer.read()
            if answer.status >= 400 or b"Something went wrong" in data:
                raise http.client.HTTPException(answer.status)
        except (OSError, http.client.HTTPException):
            self.results.failures.append((sent, time.monotonic()))
            raise
        finally:
            connection.close()
        return answer.getheader("Set-Cookie", ""), orjson.loads(data) if answer.status == 200 else None

    def post(self, bodies: Iterable[dict[str, Any]]) -> list[Any]:
        return list(self.pool.map(lambda body: self.send("POST", CALLBACKS, orjson.dumps(body))[1], bodies))

    def open(self) -> None:
        self.map.open("/", "?study=s")
        self.calls.open("/calls", "?study=s")

    def work(self, seconds: float, pause: tuple[float, float]) -> None:
        end = time.monotonic() + seconds
        time.sleep(self.random.uniform(0, pause[1]))
        while (start := time.monotonic()) < end:
            (action,) = self.random.choices(list(ACTIONS), list(ACTIONS.values()))
            try:
                getattr(self, action)()
                self.results.seconds[action].append(time.monotonic() - start)
            except (OSError, http.client.HTTPException):
                pass
            time.sleep(max(0, start + self.random.uniform(*pause) - time.monotonic()))

    def move(self, inside: Callable[[], Any]) -> None:
        """To the cohort that the server has just stored, as assets/cohort.js does."""
        self.map.set("url", search=self.map.value("cohort-move", "data"))
        size = self.map.value("cohort-size")[0]["props"]["children"]
        frames = self.map.value('{"name":"stops","type":"threshold-frames"}', "data")
        ladder = self.map.value("threshold-ladder", "data")
        found, at = (
            frames["stops"][ladder["start"]][frames["slots"].index("tp")],
            ladder["stops"][ladder["start"]]["at"],
        )

        def check() -> bool:
            chosen = inside()
            cases = np.sum(chosen & self.study.people.case & (risks(self.study) >= at))
            return (size.split()[0], found) == (f"{chosen.sum():,}", f"{cases:,}")

        self.results.checks.append(check)

    def filter(self) -> None:
        name = self.random.choice(NUMBERS)
        cells = self.study.people.frame[name]
        value = round(cells.iloc[:2_000].quantile(self.random.uniform(0.1, 0.9)) + self.random.random(), 4)
        self.map.props["cohort"]["data"] = None
        for part, typed in (("column", name), ("test", ">="), ("value", str(value))):
            self.map.props[f"filter-{part}"]["value"] = typed
        self.map.set("filter-apply", n_clicks=1)
        self.move(lambda: (cells >= value).to_numpy())

    def lasso(self) -> None:
        (left, bottom), side = (self.random.uniform(-2, 0) for _ in range(2)), self.random.uniform(1, 3)
        right, top = left + side, bottom + side
        self.map.props["cohort"]["data"] = None
        self.map.set("map-lasso", data=[[left, bottom], [right, bottom], [right, top], [left, top]])
        x, y = plane(self.study, Design()).drawn.T
        self.move(
            lambda: (
                (x.astype(float) > left)
                & (x.astype(float) < right)
                & (y.astype(float) > bottom)
                & (y.astype(float) < top)
            )
        )

    def patient(self) -> None:
        self.map.set("picked-person", data={"position": (position := self.random.randrange(ROWS))})
        shown = self.map.value("person-exact-risk", "data")
        self.results.checks.append(lambda: shown == risks(self.study)[position])

    def call(self) -> None:
        position, note = self.random.randrange(ROWS), f"{self.name} {self.random.random()}"
        self.calls.set("calls-open", data={"position": position})
        self.calls.props["entry-note"]["value"] = note
        self.calls.set("entry-save", n_clicks=1)
        if not self.calls.value("entry-error"):
            self.results.written.append((self.study.people.ids.iloc[position], note))


def train_all(user: User, scope: Scope, done: threading.Event) -> None:
    """One study after another, each by opening its page, which then polls."""
    for k in range(UNTRAINED):
        page, polls = None, 0
        while not (scope.study(f"t{k}").model or done.wait(0.5)):
            try:
                if page is None:
                    user.map.open("/data", f"?study=t{k}")
                    user.map.set("url", pathname="/calls")
                    page = user.map
                elif "training-poll" in page.props:
                    page.set("training-poll", n_intervals=(polls := polls + 1))
            except (OSError, http.client.HTTPException):
                page = None


def main(count: int = 30, seconds: float = 120) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scope = Scope(Workspace(Path(folder) / "w", create=True))
        frame = people(ROWS, 0).drop(columns=["aki", "liver_fat", "true_diabetes", "true_aki"])
        table = table_of(frame, outcome="diabetes", roles=(("practice", Role.PRACTICE),))
        train(study := scope.add_version("s", table, source="simulated"), unwatched)
        for k in range(UNTRAINED):
            scope.add_version(f"t{k}", table, source="simulated")
        names = ["admin", *(f"desk{k}" for k in range(count + 1))]
        for name in names:
            accounts.add(
                scope, name, accounts.Role("admin" if name == "admin" else "clinician"), (), PASSWORD
            )
        command, log = [Path(RISKMAP).with_name("gunicorn"), *SERVER.split()], Path(folder) / "log"
        with serving(
            command, log, env=os.environ | {"RISKMAP_WORKSPACE": str(scope.workspace.root)}
        ) as address:
            admin, alone, *users = (User(int(address.rpartition(":")[2]), name, study) for name in names)
            for user in (alone, *users):
                user.open()
            alone.work(10, (0, 0))
            alone.results = Results()
            alone.work(seconds / 2, (0.3, 0.6))

            done, killed, spent = threading.Event(), [], time.process_time()

            def kill() -> None:
                killed.append(time.monotonic())
                os.kill(int(re.search(r"Booting worker with pid: (\d+)", log.read_text())[1]), signal.SIGKILL)

            threading.Timer(seconds / 2, kill).start()
            with ThreadPoolExecutor(count + 1) as pool:
                trainer = pool.submit(train_all, admin, scope, done)
                list(pool.map(lambda user: user.work(seconds, PAUSE), users))
                done.set()
                trainer.result()
            spent = time.process_time() - spent
        report(scope, alone.results, [user.results for user in users], killed[0], spent / seconds)


def report(scope: Scope, alone: Results, each: list[Results], killed: float, cores: float) -> None:
    together = Results({name: [t for own in each for t in own.seconds[name]] for name in ACTIONS})
    for name in (*ACTIONS, None):
        (one, told), (many, also) = alone.line(name), together.line(name)
        print(f"{name or 'all'}\n  alone:    {told}\n  together: {also}: {many / one:.1f}x")
    checks = [check for own in (alone, *each) for check in own.checks]
    print(f"Wrong answers: {sum(not check() for check in checks)} of {len(checks):,}")
    written, study = [pair for own in each for pair in own.written], scope.study("s")
    lost = sum(note not in [saved.note for saved in calls.history(study, person)] for person, note in written)
    print(f"Lost writes: {lost} of {len(written)}")
    failures = [pair for own in each for pair in own.failures]
    in_flight = sum(sent <= killed + 0.05 and ended >= killed for sent, ended in failures)
    print(f"Failed requests: {len(failures)}, of which {in_flight} were in flight at the kill")
    print(
        "Models trained meanwhile: "
        f"{sum(bool(scope.study(f't{k}').model) for k in range(UNTRAINED))} of {UNTRAINED}"
    )
    print(f"The simulated users themselves took {cores:.2f} cores")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
