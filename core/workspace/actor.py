"""Who is acting, and what they may change. What they may see is their `Viewer`."""

import getpass
from enum import StrEnum

from core.base import Frozen
from core.errors import UserError


class Right(StrEnum):
    """Each is worded to follow "cannot"."""

    CALL = "work the call list"
    ADOPT = "change the policy or its models"
    NAME = "name cohorts"
    MANAGE = "manage data or accounts"


class ForbiddenError(UserError):
    pass


class Actor(Frozen):
    name: str
    rights: frozenset[Right] = frozenset(Right)
    address: str = ""
    """That their request came from."""
    token: str = ""
    """Tells apart visitors, who share a name."""

    @property
    def key(self) -> str:
        return self.token or self.name

    def can(self, right: Right) -> bool:
        return right in self.rights

    def require(self, right: Right) -> None:
        if not self.can(right):
            raise ForbiddenError(f"{self.name} cannot {right}.")


def local_user() -> Actor:
    """Whoever can read the folder itself."""
    try:
        return Actor(name=getpass.getuser())
    except (KeyError, OSError):  # a container may run under a number that has no name
        return Actor(name="The owner")
