"""What somebody may see of a workspace."""

import numpy as np

from core.base import Frozen, Mask
from core.data.columns import Role
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError


class Viewer(Frozen):
    """None means no limit."""

    studies: tuple[str, ...] | None = None
    practices: tuple[str, ...] | None = None
    contact_details: bool = True

    def require_owner(self, action: str) -> None:
        if self != OWNER:
            raise UserError(f"Only the workspace's owner can {action}.")

    def sees_study(self, name: str) -> bool:
        return self.studies is None or name in self.studies

    def sees_rows(self, rows: Table) -> Mask:
        """A person belongs to the practice of their latest row. With no such column, to none."""
        if self.practices is None:
            return np.ones(len(rows), dtype=bool)
        if name := rows.schema.name_of(Role.PRACTICE):
            return np.asarray(rows.frame[name].isin(self.practices))[rows.latest]
        return np.zeros(len(rows), dtype=bool)

    def sees_of(self, schema: Schema) -> Schema:
        if self.contact_details:
            return schema
        return schema.model_copy(
            update={"columns": tuple(c for c in schema.columns if c.role is not Role.CONTACT)}
        )


OWNER = Viewer()
"""Whoever can read the folder itself."""
