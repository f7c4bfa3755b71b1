"""Who may sign in, and what each role may see and do."""

from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum

from sqlalchemy import delete, select
from sqlalchemy.orm import Session
from werkzeug.security import generate_password_hash

from core.data.columns import Role as ColumnRole
from core.data.columns import fold
from core.errors import UserError
from core.keys import content_key
from core.workspace import audit
from core.workspace.actor import Actor, Right
from core.workspace.folder import Workspace
from core.workspace.records import AccountRecord, AttemptRecord, SessionRecord
from core.workspace.scope import Scope
from core.workspace.study import check_name
from core.workspace.viewer import Viewer

PASSWORD_LENGTHS = (15, 256)
"""NIST SP 800-63B's least, for a password that is the only factor."""
LEAST_DIFFERENT = 6
HASHING = "scrypt:32768:8:3"
"""One of OWASP's equivalent settings, which takes 32 MB."""


class Role(StrEnum):
    CLINICIAN = "clinician"
    OFFICER = "officer"
    ADMIN = "admin"


TITLES = {Role.CLINICIAN: "Clinician", Role.OFFICER: "Quality officer", Role.ADMIN: "Administrator"}
RIGHTS = {
    Role.CLINICIAN: frozenset([Right.CALL]),
    Role.OFFICER: frozenset([Right.ADOPT, Right.NAME]),
    Role.ADMIN: frozenset(Right),
}


def scope_of(workspace: Workspace, account: AccountRecord, address: str = "") -> Scope:
    """The one place where a role becomes what a request may see and do."""
    role = Role(account.role)
    practices = None if account.practices is None else tuple(account.practices)
    viewer = Viewer(practices=practices, contact_details=role is not Role.OFFICER)
    return Scope(workspace, viewer, Actor(name=account.name, rights=RIGHTS[role], address=address))


def any_exist(workspace: Workspace) -> bool:
    """Every request asks, and the ORM would take five times as long."""
    with closing(workspace.database.engine.raw_connection()) as connection:
        return bool(
            connection.cursor().execute(f"SELECT 1 FROM {AccountRecord.__tablename__} LIMIT 1").fetchone()
        )


def accounts(scope: Scope) -> list[AccountRecord]:
    scope.require(Right.MANAGE)
    with scope.workspace.read() as session:
        return list(session.scalars(select(AccountRecord).order_by(AccountRecord.name)))


def known_practices(scope: Scope) -> list[str]:
    schemas = (scope.study(record.name).schema for record in scope.studies())
    return sorted(
        {level for schema in schemas for c in schema.having(ColumnRole.PRACTICE) for level in c.levels}
    )


def add(scope: Scope, name: str, role: Role, practices: Sequence[str], password: str | None) -> None:
    """With no password, they sign in through the OpenID Connect provider, which must give this name."""
    scope.require(Right.MANAGE)
    check_name(name := normal(name))
    account = AccountRecord(name=name, password_hash=None if password is None else hashed(name, password))
    _assign(account, role, practices)
    with scope.workspace.write() as session:
        if session.get(AccountRecord, name):
            raise UserError(f"There is already an account '{name}'.")
        if role is not Role.ADMIN and not session.scalar(select(AccountRecord.name).limit(1)):
            raise UserError("The first account must be an administrator, who can then add the others.")
        session.add(account)
        audit.add(session, scope.actor, audit.Action.ACCOUNT, f"added {described(account)}")


def change(scope: Scope, name: str, role: Role, practices: Sequence[str]) -> None:
    """It applies from their next request."""
    scope.require(Right.MANAGE)
    with scope.workspace.write() as session:
        _assign(account := _named(session, name), role, practices)
        _require_an_admin(session)
        audit.add(session, scope.actor, audit.Action.ACCOUNT, f"changed {described(account)}")


def set_password(scope: Scope, name: str, password: str | None) -> None:
    """One's own, or anybody's for an administrator. It ends their sessions, and lifts any throttling."""
    if normal(name) != scope.actor.name:
        scope.require(Right.MANAGE)
    secret = None if password is None else hashed(name, password)
    with scope.workspace.write() as session:
        account = _named(session, name)
        account.password_hash, account.subject = secret, None
        session.execute(delete(SessionRecord).filter_by(account=account.name))
        session.execute(delete(AttemptRecord).filter_by(name_key=name_key(scope.workspace, name)))
        audit.add(session, scope.actor, audit.Action.ACCOUNT, f"set how {account.name} signs in")


def remove(scope: Scope, name: str) -> None:
    scope.require(Right.MANAGE)
    with scope.workspace.write() as session:
        session.delete(account := _named(session, name))
        _require_an_admin(session)
        audit.add(session, scope.actor, audit.Action.ACCOUNT, f"removed {account.name}")


def described(account: AccountRecord) -> str:
    where = f" of {', '.join(account.practices)}" if account.practices else ""
    return f"{account.name}: {TITLES[Role(account.role)].lower()}{where}"


def normal(name: str) -> str:
    return name.strip().lower()


def name_key(workspace: Workspace, name: str) -> str:
    """A password is sometimes typed as the name, so what was typed is never stored."""
    return content_key(workspace.secret, normal(name))


def hashed(name: str, password: str) -> str:
    least, most = PASSWORD_LENGTHS
    if not least <= len(password) <= most:
        raise UserError(
            f"A password has {least} to {most} characters. A few unrelated words make a good one."
        )
    if len(set(password)) < LEAST_DIFFERENT or len(fold(password).replace(fold(name), "")) < least / 2:
        raise UserError("That password is too easy to guess. A few unrelated words make a good one.")
    return generate_password_hash(password, HASHING)


def _assign(account: AccountRecord, role: Role, practices: Sequence[str]) -> None:
    if practices and role is not Role.CLINICIAN:
        raise UserError("Only a clinician is limited to practices.")
    if not all(name.strip() for name in practices):
        raise UserError("A practice needs a name.")
    account.role, account.practices = role, sorted({name.strip() for name in practices}) or None


def _named(session: Session, name: str) -> AccountRecord:
    if (account := session.get(AccountRecord, normal(name))) is None:
        raise UserError(f"There is no account '{name}'.")
    return account


def _require_an_admin(session: Session) -> None:
    """So sign-in, once it is on, is never turned off by a slip."""
    if not session.scalar(select(AccountRecord.name).filter_by(role=Role.ADMIN).limit(1)):
        raise UserError("That would leave no administrator. Add another first.")
