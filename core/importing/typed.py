"""One column on its way into a study."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from core.base import Ints
from core.data.columns import Column, Role
from core.errors import UserError
from core.importing.suspects import Suspect

BY_CHOICE = "Left out by choice."


@dataclass(frozen=True)
class Typed:
    column: Column
    values: pd.Series
    reason: str = ""
    """Why it is left out, unless the user says otherwise."""
    barred: bool = False
    """The user cannot say otherwise."""
    remarks: tuple[str, ...] = ()
    """What was done to its values."""
    caution: str = ""
    suspects: tuple[Suspect, ...] = ()
    span: tuple[float, float, float] | None = None
    """A number's least, median and greatest value."""
    other_units: tuple[str, ...] = ()
    doubt: UserError | None = None
    """What must be settled before it can be read as what it seems to be."""
    person: Ints | None = None
    """For an id, a number for each row's person."""

    def described(self, **changes: Any) -> "Typed":
        return replace(self, column=self.column.model_copy(update=changes))

    def left_out(self, reason: str, *, barred: bool = False) -> "Typed":
        role = Role.GROUP if self.column.group and not barred else Role.IGNORED
        return replace(self.described(role=role, group=role is Role.GROUP), reason=reason, barred=barred)

    @property
    def can_be_put_back(self) -> bool:
        """Whether it is left out on evidence that the user may know better than."""
        return bool(self.reason) and not self.barred and self.reason != BY_CHOICE

    @property
    def noted(self) -> Column:
        """The column as it is stored, with everything above in its note."""
        suspects = (f"Suspect: {suspect.text}." for suspect in self.suspects)
        note = " ".join(filter(None, (self.reason, *self.remarks, self.caution, *suspects)))
        return self.column.model_copy(update={"note": note})
