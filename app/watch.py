"""Starts a background job when its results are wanted, and shows its progress with a way to cancel it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, set_props
from dash.development.base_component import Component

from app.components import aria, button
from app.context import SHOWN, Shown, services, shown_study
from core.analysis import trials
from core.analysis.lengthy import Lengthy, Q
from core.errors import UserError
from core.workspace import jobs
from core.workspace.records import JobRecord, now
from core.workspace.study import Study

POLL_MS = (500, 2_500)
POLLS_AN_AGE = 10
"""Each poll costs the browser a redraw, so a job is asked after less often the longer it has taken."""
ENDINGS: dict[str, str] = {
    jobs.State.CANCELLED: "It was cancelled.",
    jobs.State.DONE: "Some results are no longer kept.",
}


@dataclass(frozen=True)
class Work:
    task: str
    arguments: str
    remaining: Callable[[], int]
    """How many of its results are not there yet."""
    attempt: Callable[[], None] | None = None
    """Tries it without a job. Such work is a search, which the next one makes needless."""

    @classmethod
    def asking(cls, study: Study, lengthy: Lengthy[Q, Any], question: Q) -> "Work":
        return cls(
            lengthy.task,
            lengthy.arguments(study, question),
            lambda: int(not lengthy.is_answered(study, question)),
            lambda: lengthy.attempt(study, question),
        )

    @classmethod
    def of(cls, study: Study, order: trials.Order) -> "Work":
        return cls(
            trials.TRY,
            order.model_dump_json(),
            lambda: sum(not trials.is_done(study, t) for t in order.trials),
        )


@dataclass(frozen=True)
class Watch:
    name: str
    again: str = "Train again"

    def id(self, part: str) -> str:
        return f"{self.name}-{part}"

    @property
    def advanced(self) -> Input:
        """Changes with the work that is asked for, and with each result. Its `remaining` counts down."""
        return Input(self.id("advanced"), "data")

    def layout(self) -> Component:
        bar = [
            html.Progress(id=self.id("bar"), max="1", value="0", **aria(label="Progress")),
            html.Span(id=self.id("message"), role="status"),
            button("Cancel", self.id("cancel"), look="light"),
            button(self.again, self.id("retry"), look="primary", hidden=True),
        ]
        parts = [
            dcc.Interval(id=self.id("poll"), interval=POLL_MS[0], n_intervals=0, max_intervals=0),
            dcc.Store(id=self.id("advanced")),
            html.Div(bar, id=self.id("job"), className="job", hidden=True),
        ]
        return html.Div(parts, className="apart")

    def register(self, dash: Dash, describe: Callable[..., Work | None], *given: Input | State) -> None:
        """`describe` takes the study, and then the values of `given`."""
        poll, cancel, retry = self.id("poll"), self.id("cancel"), self.id("retry")

        states = [State(value.component_id, value.component_property) for value in given]

        @dash.callback(Input(cancel, "n_clicks"), State(SHOWN, "data"), *states, prevent_initial_call=True)
        def stop(_clicks: int, shown: Shown | None, *values: Any) -> None:
            study = shown_study(shown)
            if work := describe(study, *values):
                jobs.cancel(study, work.task, work.arguments)

        # Each answer allows one more poll, because Dash drops a request that a later one overtakes.
        @dash.callback(
            Output(poll, "max_intervals"),
            inputs={
                "polls": Input(poll, "n_intervals"),
                "_retries": Input(retry, "n_clicks"),
                "values": list(given),
                "shown": State(SHOWN, "data"),
                "before": State(self.id("advanced"), "data"),
            },
        )
        def watch(polls: int, _retries: object, values: list[Any], shown: Shown | None, before: Any) -> int:
            study, job = shown_study(shown), None
            if work := describe(study, *values):
                asked = study.key(work.arguments)
                if work.attempt and before and before["job"] and before["work"] != asked:
                    jobs.withdraw(study, work.task, int(before["job"]))
                job, remaining = _follow(
                    study, work, polled=ctx.triggered_id == poll, again=ctx.triggered_id == retry
                )
                if (reached := {"work": asked, "remaining": remaining, "job": job and job.id}) != before:
                    set_props(self.id("advanced"), {"data": reached})
            running = job is not None and job.state in jobs.UNFINISHED
            if job is not None:
                set_props(self.id("bar"), {"value": str(job.progress), "hidden": not running})
                set_props(self.id("message"), {"children": ENDINGS.get(job.state, job.message)})
            if job is not None and running:
                set_props(poll, {"interval": _pause(job)})
            if not (running and ctx.triggered_id == poll):
                set_props(self.id("job"), {"hidden": job is None})
                set_props(cancel, {"hidden": not running})
                set_props(retry, {"hidden": running})
            return polls + running


def _pause(job: JobRecord) -> float:
    age = 1000 * (now() - job.created).total_seconds()
    return min(max(age / POLLS_AN_AGE, POLL_MS[0]), POLL_MS[1])


def _follow(study: Study, work: Work, *, polled: bool, again: bool) -> tuple[JobRecord | None, int]:
    """The job, started if need be, unless all its results are there; and how many are not."""
    supervisor = services().supervisor
    # In this order, so that a job is never seen as done without its last result.
    job, remaining = supervisor.status(study, work.task, work.arguments), work.remaining()
    # Results are a cache, so those of a job that was done long ago may have gone.
    lapsed = job is None or (job.state == jobs.State.DONE and not polled)
    if remaining and lapsed and work.attempt:
        work.attempt()
        remaining = work.remaining()
    if remaining and (lapsed or again):
        try:
            supervisor.submit(study, work.task, work.arguments)
        except UserError as error:  # there is no room for it, which is shown as any failure is
            return JobRecord(state=jobs.State.FAILED, progress=0, message=str(error)), remaining
        job = jobs.latest(study, work.task, work.arguments)
    return job if remaining else None, remaining
