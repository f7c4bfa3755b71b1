"""Signing in, and staying signed in. It is all in the database, so every web process agrees."""

import secrets
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from threading import Semaphore

from sqlalchemy import delete, select, update
from werkzeug.security import check_password_hash, generate_password_hash

from core.errors import UserError
from core.keys import content_key
from core.workspace import accounts, audit
from core.workspace.actor import Actor
from core.workspace.folder import Workspace
from core.workspace.records import AccountRecord, AttemptRecord, SessionRecord, now

LONGEST = timedelta(hours=12)
WINDOW = timedelta(minutes=15)
MOST_FAILURES = {"both": 5, "name": 20, "address": 50}
"""Within the window. One address cannot lock a colleague out, and many cannot guess freely."""
NOTED_EVERY = 30
"""Activity is written down this many times within the idle limit, and not at every request."""

_hashing = Semaphore(2)


class ThrottledError(UserError):
    def __init__(self) -> None:
        super().__init__(f"Too many tries. Wait {WINDOW.seconds // 60} minutes, or ask an administrator.")


def by_password(workspace: Workspace, name: str, password: str, address: str) -> AccountRecord:
    """The attempt is counted before it is judged, so that many at once gain nothing."""
    key = accounts.name_key(workspace, name)
    with workspace.write() as session:
        session.execute(delete(AttemptRecord).where(AttemptRecord.created < now() - WINDOW))
        theirs = (AttemptRecord.name_key == key) | (AttemptRecord.address == address)
        tried = [
            (a.name_key == key, a.address == address)
            for a in session.scalars(select(AttemptRecord).where(theirs))
        ]
        counts = {
            "both": sum(map(all, tried)),
            "name": sum(n for n, _ in tried),
            "address": sum(a for _, a in tried),
        }
        if any(counts[kind] >= most for kind, most in MOST_FAILURES.items()):
            raise ThrottledError
        session.add(AttemptRecord(name_key=key, address=address))
        account = session.get(AccountRecord, accounts.normal(name))
    with _hashing:  # an unknown name takes as long
        right = check_password_hash((account and account.password_hash) or _decoy(), password)
    if not (account and right):
        raise _refused(
            workspace, account.name if account else None, address, "The name or the password is wrong."
        )
    with workspace.write() as session:
        session.execute(delete(AttemptRecord).filter_by(name_key=key, address=address))
    return account


def by_provider(workspace: Workspace, name: str, subject: str, address: str) -> AccountRecord:
    """The first sign-in ties the account to its subject, since a provider may give a name to someone else."""
    with workspace.write() as session:
        account = session.get(AccountRecord, accounts.normal(name))
        if account and account.password_hash is None and account.subject in (None, subject):
            account.subject = subject
            return account
    raise _refused(
        workspace, name, address, f"'{name}' has no account for single sign-on here. Ask an administrator."
    )


def start(workspace: Workspace, account: AccountRecord, address: str) -> str:
    """A token for the browser. Only its hash is kept."""
    token, how = secrets.token_urlsafe(32), "password" if account.password_hash else "single sign-on"
    with workspace.write() as session:
        session.execute(delete(SessionRecord).where(SessionRecord.created < now() - LONGEST))
        session.add(SessionRecord(key=content_key(token), account=account.name))
        audit.add(session, Actor(name=account.name, address=address), audit.Action.SIGN_IN, how)
    return token


def resume(
    workspace: Workspace, token: str, idle: timedelta, active: Callable[[], bool]
) -> AccountRecord | None:
    """`active` is False for what a page asks by itself, which must not keep an unattended screen open."""
    key, moment = content_key(token), now()
    query = select(AccountRecord, SessionRecord.created, SessionRecord.seen).join(SessionRecord)
    with workspace.read() as session:
        found = session.execute(query.where(SessionRecord.key == key)).first()
    if found is None or moment - found.seen > idle or moment - found.created > LONGEST:
        return None
    if moment - found.seen > idle / NOTED_EVERY and active():
        with workspace.write() as session:
            session.execute(update(SessionRecord).filter_by(key=key).values(seen=moment))
    account: AccountRecord = found[0]
    return account


def end(workspace: Workspace, token: str, actor: Actor) -> None:
    with workspace.write() as session:
        session.execute(delete(SessionRecord).filter_by(key=content_key(token)))
        audit.add(session, actor, audit.Action.SIGN_OUT)


def _refused(workspace: Workspace, name: str | None, address: str, why: str) -> UserError:
    audit.record(workspace, Actor(name=name or "(no such account)", address=address), audit.Action.REFUSED)
    return UserError(why)


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex(), accounts.HASHING)
