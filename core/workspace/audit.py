"""Who did what, and when. Records are only ever added, and they outlive a deleted study or account."""

from enum import StrEnum
from threading import Lock

import pandas as pd
from cachetools import TTLCache
from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from core.workspace.actor import Actor, Right
from core.workspace.folder import Workspace
from core.workspace.records import AuditRecord, local

SAME_VIEW_SECONDS = 300
COLUMNS = ("created", "actor", "address", "action", "study", "detail")


class Action(StrEnum):
    SIGN_IN = "signed in"
    REFUSED = "sign-in refused"
    SIGN_OUT = "signed out"
    VIEW = "viewed"
    EXPORT = "exported"
    IMPORT = "imported"
    POLICY = "adopted"
    STUDY = "changed a study"
    ACCOUNT = "changed an account"


_viewed: TTLCache[tuple[object, ...], None] = TTLCache(5_000, SAME_VIEW_SECONDS)
_guard = Lock()


def add(session: Session, actor: Actor, action: Action, detail: str = "", study: str = "") -> None:
    """Within the transaction that makes the change, so that neither is kept without the other."""
    session.add(
        AuditRecord(actor=actor.name, address=actor.address, action=action, study=study, detail=detail)
    )


def record(workspace: Workspace, actor: Actor, action: Action, detail: str = "", study: str = "") -> None:
    """Before the data is handed over. One page asks for a person several times, and that is one view."""
    same = (workspace.root, actor.name, actor.address, study, detail)
    with _guard:
        if workspace.public or (action is Action.VIEW and same in _viewed):
            return
    with workspace.write() as session:
        add(session, actor, action, detail, study)
    if action is Action.VIEW:
        with _guard:
            _viewed[same] = None


def trail(workspace: Workspace, actor: Actor, search: str = "", most: int | None = None) -> pd.DataFrame:
    """Newest first: the records that hold every word."""
    actor.require(Right.MANAGE)
    columns = [getattr(AuditRecord, name) for name in COLUMNS]
    query = select(*columns).order_by(AuditRecord.id.desc()).limit(most)
    for word in search.split()[:5]:
        query = query.where(or_(*(column.icontains(word, autoescape=True) for column in columns[1:])))
    with workspace.read() as session:
        found = pd.DataFrame(session.execute(query).all(), columns=COLUMNS)
    when = [local(moment.to_pydatetime()).isoformat(" ", "seconds") for moment in found["created"]]
    return found.assign(created=when).astype("str").rename(columns={"created": "when", "actor": "who"})
