"""What somebody may see of a workspace."""

import numpy as np

from core.base import Frozen, Mask
from core.data.columns import Column, Kind, Role, fold
from core.data.schema import Schema
from core.data.table import Table


class Viewer(Frozen):
    """None means no limit."""

    studies: tuple[str, ...] | None = None
    practices: tuple[str, ...] | None = None
    contact_details: bool = True

    @property
    def everyone(self) -> str:
        """In words, all whom they see."""
        if self.practices is None:
            return "Everyone"
        return f"Everyone at {self.practices[0] if len(self.practices) == 1 else 'your practices'}"

    def sees_study(self, name: str) -> bool:
        return self.studies is None or name in self.studies

    def sees_rows(self, rows: Table) -> Mask:
        """A person belongs to the practice of their latest row. With no such column, to none."""
        if self.practices is None:
            return np.ones(len(rows), dtype=bool)
        if name := rows.schema.name_of(Role.PRACTICE):
            own = [
                level for level in rows.schema.column(name).levels if fold(level) in map(fold, self.practices)
            ]
            return np.asarray(rows.frame[name].isin(own))[rows.latest]
        return np.zeros(len(rows), dtype=bool)

    def sees_of(self, schema: Schema) -> Schema:
        """Free text may hold a name or a number, and a column's note may quote anybody's cells."""
        if self.contact_details and self.practices is None:
            return schema
        hidden = () if self.contact_details else [c for c in schema.columns if _may_identify(c)]
        kept = (c.model_copy(update={"note": ""}) for c in schema.columns if c not in hidden)
        return schema.model_copy(update={"columns": tuple(kept)})


def _may_identify(column: Column) -> bool:
    return column.role is Role.CONTACT or (column.kind is Kind.TEXT and column.role is not Role.ID)


OWNER = Viewer()
"""Whoever can read the folder itself."""
