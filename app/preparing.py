"""Works out, at build time, what the demo's pages would otherwise start a job for."""

from collections.abc import Callable
from contextlib import suppress

from app.settings import Settings
from core.analysis import contest, embedding, map_quality, patterns, trials, variants
from core.analysis.labs import groups, panels
from core.analysis.labs.tests import lab_tests
from core.analysis.plane import plane
from core.analysis.rules.query import Query
from core.analysis.rules.searching import SEARCH
from core.base import unwatched
from core.data.cohort import EVERYONE, Design
from core.demo.public import VISITOR, open_demo
from core.errors import UserError
from core.models.recipes import CROSSABLE
from core.workspace.kept import PINNED
from core.workspace.scope import Scope
from core.workspace.study import Study


def prepare_demo(note: Callable[[str], None]) -> None:
    workspace = open_demo(Settings.read().demo_workspace, lambda _share, message: note(message))
    scope = Scope(workspace, VISITOR)
    for record in scope.studies():
        for version in scope.study(record.name).versions():
            note(f"Preparing the pages of '{record.name}', version {version.number}")
            prepare(study := scope.study(record.name, version.number))
            embedding.make(study, Design(projection="umap"), unwatched)
    made = (
        path.name
        for path in workspace.root.glob("studies/*/*/*")
        if not path.parent.name.startswith("model-")
    )
    (workspace.root / PINNED).write_text("\n".join(made), "utf-8")


def prepare(study: Study) -> None:
    """It also compiles the loops that these use, which takes more memory than running them."""
    plane(study, Design())
    for lengthy, question in ((SEARCH, Query()), (patterns.PATTERNS, patterns.Query())):
        lengthy.work(study, lengthy.arguments(study, question), unwatched)  # type: ignore[arg-type]
    settings = variants.suggested_settings(study, EVERYONE)
    for order in (
        contest.contest(study, EVERYONE),
        variants.experiment(study, CROSSABLE[0], settings, variants.whole(study, EVERYONE)),
        map_quality.rivals(study),
    ):
        trials.run(study, order, unwatched)
    with suppress(UserError):  # a study may have no tests
        panels.measure(study, groups.Query.of(study, (test.column for test in lab_tests(study))), unwatched)
