"""The public demo's workspace, and what its visitors may see and do."""

from pathlib import Path

from core.analysis.refresh import adding
from core.analysis.refresh.external import recalibrate
from core.analysis.risks import retrain
from core.base import Progress
from core.demo import simulated
from core.demo.sandbox import START, Sandbox, lay_start, sweep
from core.demo.studies import EXAMPLES, SIMULATED, train_examples
from core.reading.parquet import sheet_of_frame
from core.workspace.actor import Actor, Right
from core.workspace.folder import Workspace
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer

REFRESHED = "network"
"""The study that has a next month."""
VISITOR = Viewer(studies=tuple(example.name for example in EXAMPLES))
RIGHTS = frozenset([Right.CALL, Right.ADOPT, Right.NAME])


def open_demo(root: Path, progress: Progress) -> Workspace:
    """It is made on first use. Several processes may start together."""
    shared = Workspace(root, create=True, public=True)
    with shared.lock("demo"):
        if not (shared.root / START).exists():
            train_examples(scope := Scope(shared, actor=Actor(name="Riskmap")), progress)
            first = scope.study(REFRESHED, 1)
            extract = adding.read_extract(first, sheet_of_frame(simulated.next_month()))
            later = adding.refresh(scope, first, extract, SIMULATED)
            assert first.model is not None
            recalibrate(later.using(first.model))
            retrain(later, progress)
        lay_start(shared)
        sweep(shared)
    return shared


def visitor_scope(sandbox: Sandbox, address: str = "") -> Scope:
    actor = Actor(name="A visitor", rights=RIGHTS, address=address, token=sandbox.folder.name)
    return Scope(sandbox, VISITOR, actor)
